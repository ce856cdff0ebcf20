//! Columns, features and classifier as one model.

use std::ops::Range;

use perceptron_core::{Dense, DynClassifier, DynModel, ErrorKind, Shape};
use perceptron_data::{Batch, Dataset, Features, Label, Options, Reader, Schema, Source};

use crate::{
    History, Landmarks, Metrics,
    error::{Error, Result},
    parallel::fill_rows,
    part::{self, OnlyRow, Part, with_rows},
    profile::Profile,
};

/// A trained model with all that it needs to read new files: what a model file holds.
///
/// ```
/// # use perceptron_data::*;
/// # use perceptron_pipeline::*;
/// let iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
/// let pipeline = Trainer::default().train(&iris)?.pipeline;
/// let class = pipeline.predict_one(&[5.0, 3.4, 1.5, 0.2])?;
/// assert_eq!(pipeline.schema().classes()[class], "setosa");
/// assert_eq!(Pipeline::from_json(pipeline.to_json()?.as_bytes())?, pipeline);
/// # Ok::<(), perceptron_pipeline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    pub(crate) schema: Schema,
    pub(crate) landmarks: Option<Landmarks>,
    pub(crate) model: DynModel,
    pub(crate) learner: Option<DynClassifier>,
    pub(crate) profile: Profile,
    pub(crate) history: Option<History>,
}

impl Pipeline {
    /// How columns become features, and the classes.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The frozen model. It takes raw features or, where there are landmarks, their similarities.
    pub fn model(&self) -> &DynModel {
        &self.model
    }

    /// The landmarks of a kernel model.
    #[must_use]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        self.landmarks.as_ref()
    }

    /// The learner as training left it. Kernel models and those from `check` have none.
    #[must_use]
    pub fn learner(&self) -> Option<&DynClassifier> {
        self.learner.as_ref()
    }

    /// How training went. Models from `check` have none.
    #[must_use]
    pub fn history(&self) -> Option<&History> {
        self.history.as_ref()
    }

    /// Each weight vector's bias in the units of the input, with any centre folded in.
    #[must_use]
    pub fn raw_bias(&self) -> Vec<f64> {
        let centre = self.model.centre().unwrap_or_default();
        let offset = |w: &[f32]| {
            w.iter().zip(centre).map(|(&w, &c)| f64::from(w) * f64::from(c)).sum::<f64>()
        };
        self.model
            .weights()
            .zip(self.model.bias())
            .map(|(w, &b)| f64::from(b) - offset(w))
            .collect()
    }

    /// The class of one row of features, as a position in the schema's classes.
    pub fn predict_one(&self, x: &[f32]) -> Result<usize> {
        let classes = self.predict(Features::Dense(Dense { values: x, width: x.len() }))?;
        Ok(classes[0] as usize)
    }

    /// The class of each row. Large sets are spread over threads.
    pub fn predict(&self, features: Features<'_>) -> Result<Vec<u32>> {
        self.admit(features)?;
        let mut classes = vec![0; part::count(features)];
        fill_rows(&mut classes, 1, self.cost(features), |first, out| {
            self.predict_run(features, first, out)
        })?;
        Ok(classes)
    }

    /// The class of each row, and each class's probability, one row after another.
    pub fn probabilities(&self, features: Features<'_>) -> Result<(Vec<u32>, Vec<f32>)> {
        let (classes, count) = (self.predict(features)?, self.schema.classes().len());
        let mut probabilities = vec![0.0; classes.len() * count];
        fill_rows(&mut probabilities, count, self.cost(features) + 64 * count, |first, out| {
            out.chunks_mut(count).zip(first..).try_for_each(|(out, row)| {
                self.on_inputs(features, row..row + 1, |input| with_rows!(input, rows => self.model.probabilities(rows.only_row(), out).map(drop)))
            })
        })?;
        Ok((classes, probabilities))
    }

    /// The model's scores for one row: one for two classes, else one a class.
    pub(crate) fn scores(&self, features: Features<'_>, row: usize) -> Result<Vec<f32>> {
        let mut scores = vec![0.0; self.model.shape().planes()];
        self.on_inputs(
            features,
            row..row + 1,
            |input| with_rows!(input, rows => self.model.scores(rows.only_row(), &mut scores)),
        )?;
        Ok(scores)
    }

    /// Scores a labelled file in constant memory.
    pub fn evaluate(&self, source: &Source, options: &Options) -> Result<Metrics> {
        self.evaluate_by(source, options, |features| self.predict(features))
    }

    pub(crate) fn evaluate_by(
        &self,
        source: &Source,
        options: &Options,
        predict: impl Fn(Features<'_>) -> Result<Vec<u32>>,
    ) -> Result<Metrics> {
        let mut reader = Reader::open_labelled(&self.schema, source, options)?;
        let mut metrics = Metrics::new(self.schema.classes().len());
        while let Some(batch) = reader.next_batch()? {
            let predicted =
                predict(batch.features()).map_err(|error| error.in_batch(source, &batch))?;
            for (label, predicted) in batch.labels().zip(predicted) {
                match label {
                    Label::Known(class) => metrics.add(class, predicted),
                    Label::Unseen(label) => metrics.add_unseen(label, predicted),
                    Label::Missing => metrics.unlabelled += 1,
                }
            }
            metrics.gaps += batch.gaps() as u64;
        }
        metrics.notes = reader.notes();
        if metrics.rows() == 0 {
            return Err(Error::Unsuitable(format!(
                "{} has no labelled rows to score",
                source.name()
            )));
        }
        Ok(metrics)
    }

    pub(crate) fn score(&self, part: Part<'_>, metrics: &mut Metrics) -> Result<()> {
        let mut predicted = vec![0; part.len()];
        fill_rows(&mut predicted, 1, self.cost(part.features), |first, out| match part.only {
            None => self.predict_run(part.features, first, out),
            Some(only) => out
                .chunks_mut(1)
                .zip(&only[first..])
                .try_for_each(|(out, &row)| self.predict_run(part.features, row as usize, out)),
        })?;
        part.rows()
            .zip(predicted)
            .for_each(|(row, predicted)| metrics.add(part.labels[row], predicted));
        Ok(())
    }

    fn predict_run(&self, features: Features<'_>, first: usize, out: &mut [u32]) -> Result<()> {
        self.on_inputs(
            features,
            first..first + out.len(),
            |inputs| with_rows!(inputs, rows => self.model.predict_all(rows, out)),
        )
    }

    /// Calls `body` with what the linear model takes for some rows.
    fn on_inputs(
        &self,
        features: Features<'_>,
        rows: Range<usize>,
        body: impl FnOnce(Features<'_>) -> Result<(), perceptron_core::Error>,
    ) -> Result<()> {
        let first = rows.start;
        match &self.landmarks {
            Some(landmarks) => body(Features::Dense(Dense {
                values: &landmarks.map(features, rows),
                width: landmarks.count(),
            })),
            None => body(part::slice(features, rows)),
        }
        .map_err(|error| error.kind().at(first + error.row().unwrap_or(0)).into())
    }

    /// Refuses rows that a caller has put together wrongly.
    pub(crate) fn admit(&self, features: Features<'_>) -> Result<()> {
        let expected = self.schema.width();
        let kind = match features {
            Features::Dense(Dense { width, .. }) if width != expected => {
                ErrorKind::Length { of: "features", expected, found: width }
            }
            Features::Dense(Dense { values, .. }) if !values.len().is_multiple_of(expected) => {
                ErrorKind::Length {
                    of: "values",
                    expected: values.len().next_multiple_of(expected),
                    found: values.len(),
                }
            }
            Features::Sparse(rows)
                if !rows.starts.is_sorted()
                    || rows.starts.last() > Some(&rows.indices.len().min(rows.values.len())) =>
            {
                ErrorKind::SparseOrder
            }
            _ => return Ok(()),
        };
        Err(Error::Core(kind.into()))
    }

    /// About how many multiplications a row costs.
    pub(crate) fn cost(&self, features: Features<'_>) -> usize {
        let planes = self.model.shape().planes();
        match &self.landmarks {
            Some(landmarks) => landmarks.count() * (self.schema.width() + 64 + planes),
            None => (part::size(features) / part::count(features).max(1) + 16) * planes,
        }
    }
}

impl Error {
    /// Names the file and the line, if a row of `data` was at fault.
    #[must_use]
    pub fn in_dataset(self, data: &Dataset) -> Self {
        self.placed(|row| data.origin(row))
    }

    /// Names the file and the line, if a row of `batch` was at fault.
    #[must_use]
    pub fn in_batch(self, source: &Source, batch: &Batch<'_>) -> Self {
        self.placed(|row| Some((source.name(), *batch.lines().get(row)?)))
    }
}
