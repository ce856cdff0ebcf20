//! Scoring on rows that training has not seen.

use perceptron_data::{Dataset, Split, k_fold, train_test_split};
use rayon::prelude::*;

use super::{Trained, Trainer};
use crate::{Metrics, Pipeline, error::Result, part::Part};

/// The result of cross-validation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The accuracy on each fold.
    pub folds: Vec<f64>,
    /// Every row's prediction by the model that did not see it.
    pub pooled: Metrics,
}

impl CrossValidation {
    /// The mean of the folds' accuracies.
    #[must_use]
    pub fn accuracy(&self) -> f64 {
        self.folds.iter().sum::<f64>() / self.folds.len() as f64
    }
}

impl Trainer<'_> {
    /// Holds out a stratified `fraction` of the rows, trains on the rest, and scores both.
    ///
    /// Gaps in `data` are filled anew, with the means of the training rows.
    pub fn hold_out(&self, data: &mut Dataset, fraction: f64) -> Result<Trained> {
        let Split { train, test } =
            train_test_split(data.labels(), fraction, self.options.training.seed)?;
        if self.start.is_none() {
            data.fit_to(&train);
        }
        let trained = self.train_on(data, Some(&train))?;
        Ok(Trained { held_out: Some(trained.pipeline.score_rows(data, &test)?), ..trained })
    }

    /// Stratified cross-validation. Folds run in parallel and share the data; each takes its
    /// scaling, landmarks and means for gaps from its own training rows.
    pub fn cross_validate(&self, data: &Dataset, folds: usize) -> Result<CrossValidation> {
        let splits = k_fold(data.labels(), folds, self.options.training.seed)?;
        let score = |Split { train, test }| {
            let data = data.fitted_to(&train);
            let fit = self.fit(data.schema(), Part::of(&data, Some(&train)));
            fit.map_err(|error| error.placed(|row| data.origin(row)))?.0.score_rows(&data, &test)
        };
        let mut scored: Vec<(usize, Result<Metrics>)> =
            splits.enumerate().par_bridge().map(|(fold, split)| (fold, score(split))).collect();
        scored.sort_by_key(|(fold, _)| *fold);

        let mut result = CrossValidation {
            folds: Vec::new(),
            pooled: Metrics::new(data.schema().classes().len()),
        };
        for (_, metrics) in scored {
            let metrics = metrics?;
            result.folds.push(metrics.accuracy());
            result.pooled.merge(&metrics);
        }
        Ok(result)
    }
}

impl Pipeline {
    fn score_rows(&self, data: &Dataset, rows: &[u32]) -> Result<Metrics> {
        let mut metrics = Metrics::new(self.schema.classes().len());
        self.score(Part::of(data, Some(rows)), &mut metrics)
            .map_err(|error| error.placed(|row| data.origin(row)))?;
        Ok(metrics)
    }
}
