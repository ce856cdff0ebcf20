//! [`TrainOptions`] as a `linfa` algorithm, on `ndarray` data. Needs the `linfa` feature.
//!
//! ```
//! use linfa::prelude::*;
//! use ndarray::{Array1, Array2};
//! use perceptron_pipeline::{Error, TrainOptions};
//!
//! let records = Array2::from_shape_fn((60, 2), |(row, column)| (row % (3 + column)) as f64);
//! let targets = Array1::from_shape_fn(60, |row| ["low", "mid", "high"][row % 3]);
//! let mut data = Dataset::new(records, targets);
//!
//! let model = TrainOptions::default().fit(&data)?;
//! assert_eq!(model.predict(&data), data.targets);
//!
//! let scores: Result<Array1<f32>, Error> =
//!     data.cross_validate_single(5, &[TrainOptions::default()], |predicted, truth| {
//!         Ok(predicted.confusion_matrix(truth)?.accuracy())
//!     });
//! assert_eq!(scores?[0], 1.0);
//! # Ok::<(), Error>(())
//! ```

use std::collections::BTreeSet;

use linfa::{
    DatasetBase, Float, Label,
    dataset::AsSingleTargets,
    traits::{Fit, PredictInplace},
};
use ndarray::{Array1, ArrayBase, Data, Ix2};
use perceptron_core::{Dense, ErrorKind};
use perceptron_data::{Dataset, Features};

use crate::{Error, Pipeline, TrainOptions, Trainer, error::Result};

/// What [`Fit::fit`] gives: a model that predicts the labels of the data set that it learned from.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted<L> {
    pipeline: Pipeline,
    labels: Vec<L>,
}

/// The records as `f32`s, one row after another, whatever their layout.
fn values<F: Float>(records: &ArrayBase<impl Data<Elem = F>, Ix2>) -> Vec<f32> {
    records.iter().map(|value| value.to_f32().unwrap_or(f32::NAN)).collect()
}

impl<F, D, T> Fit<ArrayBase<D, Ix2>, T, Error> for TrainOptions
where
    F: Float,
    D: Data<Elem = F>,
    T: AsSingleTargets<Elem: Label>,
{
    type Object = Fitted<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        if !dataset.weights.is_empty() {
            return Err(Error::Unsuitable(
                "the data set has sample weights: give those to perceptron-core's `Samples`".into(),
            ));
        }
        let (records, targets) = (&dataset.records, dataset.targets.as_single_targets());
        let labels: Vec<_> = BTreeSet::from_iter(&targets).into_iter().cloned().collect();
        let class = |target| labels.partition_point(|label| label < target);
        let classes: Vec<_> = targets.iter().map(class).collect();
        let data = Dataset::from_values(&values(records), records.ncols(), &classes)?;
        Ok(Fitted { pipeline: Trainer::new(*self)?.train(&data)?.pipeline, labels })
    }
}

impl<L: Label> Fitted<L> {
    /// The model, to save or export. Its classes are positions in [`labels`](Self::labels).
    #[must_use]
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The labels, sorted.
    #[must_use]
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The label of each record, or an error for a wrong width or a value that is not finite.
    pub fn try_predict<F: Float>(
        &self,
        records: &ArrayBase<impl Data<Elem = F>, Ix2>,
    ) -> Result<Array1<L>> {
        let rows = Dense { values: &values(records), width: records.ncols() };
        let classes = self.pipeline.predict(Features::Dense(rows))?;
        let label = |class: u32| self.labels.get(class as usize).ok_or(ErrorKind::Untaught);
        let labels = classes.into_iter().map(|class| label(class).cloned());
        labels.collect::<Result<_, _>>().map_err(|kind| Error::Core(kind.into()))
    }
}

impl<F: Float, D: Data<Elem = F>, L: Label> PredictInplace<ArrayBase<D, Ix2>, Array1<L>>
    for Fitted<L>
{
    /// # Panics
    /// Where [`Fitted::try_predict`] gives an error, which this trait cannot return.
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<L>) {
        *targets = self.try_predict(records).unwrap_or_else(|error| panic!("{error}"));
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<L> {
        Array1::default(records.nrows())
    }
}

impl From<linfa::Error> for Error {
    fn from(error: linfa::Error) -> Self {
        Self::Unsuitable(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn layout_does_not_matter_and_bad_input_is_refused() {
        let columns = array![[0.0, 1.0, 8.0, 9.0], [5.0, 4.0, 5.0, 4.0]];
        let data = DatasetBase::new(columns.t(), array![true, true, false, false]);
        let model = TrainOptions::default().fit(&data).unwrap();
        let predicted = model.try_predict(&array![[9.5, 4.0], [0.5, 5.0]]).unwrap();
        assert_eq!(predicted, array![false, true]);
        assert!(model.try_predict(&array![[f64::NAN, 4.0]]).is_err());
        assert!(model.try_predict(&array![[1.0], [4.0]]).is_err());
        assert!(TrainOptions::default().fit(&data.with_weights(Array1::ones(4))).is_err());
    }
}
