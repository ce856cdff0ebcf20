//! What a device has learned, opened on the host.

use perceptron_core::{
    Checkpoint, DynClassifier, DynIntClassifier, DynModel, DynPerceptron, ErrorKind, Shape,
    newest_checkpoint,
};
use perceptron_data::{Options, Source};

use super::probe::predict_quantised;
use crate::{
    Metrics, Pipeline,
    error::{Error, Result},
};

/// A model's columns and labels, with the state that a device has gone on to learn.
///
/// ```
/// # use perceptron_core::*;
/// # use perceptron_data::*;
/// # use perceptron_pipeline::{Trainer, export::Device};
/// let (iris, options) = (Source::parse("builtin:iris")?, Options::default());
/// let data = Dataset::read(&[iris.clone()], &options)?;
/// let pipeline = Trainer::default().train(&data)?.pipeline;
/// let mut chip = MultiClassifier::<4, 3>::new();
/// chip.learn(&[5.0, 3.4, 1.5, 0.2], 0)?;
/// let device = Device::open(pipeline, chip.save(&mut [0; 512])?)?;
/// assert_eq!(device.evaluate(&iris, &options)?.right(), 50);
/// # Ok::<(), perceptron_pipeline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pipeline: Pipeline,
    /// Predicts in place of the pipeline's model.
    integer: Option<DynIntClassifier>,
}

/// The state in `bytes`, unless it is of another kind.
fn load<T: Checkpoint>(bytes: &[u8]) -> Result<Option<T>> {
    match T::load(bytes) {
        Err(error) if error.kind() == ErrorKind::OtherCheckpoint => Ok(None),
        loaded => Ok(Some(loaded?)),
    }
}

impl Device {
    /// Opens the checkpoint of a linear learner or model, `f32` or integer, or the latest one in a
    /// dump of a `FlashStore`'s region. A class that the device has added is called `class N`.
    pub fn open(mut pipeline: Pipeline, bytes: &[u8]) -> Result<Self> {
        let bytes = newest_checkpoint(bytes).unwrap_or(bytes);
        let (integer, learner) = (load::<DynIntClassifier>(bytes)?, load::<DynClassifier>(bytes)?);
        if let Some(learner) = &learner {
            pipeline.model = learner.model();
        } else if let Some(learner) = load::<DynPerceptron>(bytes)? {
            pipeline.model = learner.model();
        } else if integer.is_none() {
            pipeline.model = DynModel::load(bytes)?;
        }
        (pipeline.learner, pipeline.history) = (learner, None);

        let shape = integer.as_ref().map_or(pipeline.model.shape(), DynIntClassifier::shape);
        let (width, classes) = (pipeline.schema.width(), pipeline.schema.classes().len());
        if pipeline.landmarks.is_some() {
            return Err(Error::Unsuitable(
                "kernel models do not learn on a device, so they have no checkpoints".into(),
            ));
        } else if shape.width() != width || shape.classes() < classes {
            return Err(Error::Unsuitable(format!(
                "the checkpoint has {} features and {} classes, and the model {width} and {classes}: give the model that was exported",
                shape.width(),
                shape.classes(),
            )));
        }
        for class in classes..shape.classes() {
            let mut name = format!("class {class}");
            while pipeline.schema.add_class(&name)? as usize != class {
                name.push('\'');
            }
        }
        Ok(Self { pipeline, integer })
    }

    /// The model's classes, and then those that the device has room for.
    #[must_use]
    pub fn classes(&self) -> &[String] {
        self.pipeline.schema.classes()
    }

    /// Scores a labelled file in constant memory. An integer learner is run in integers.
    pub fn evaluate(&self, source: &Source, options: &Options) -> Result<Metrics> {
        let Some(learner) = &self.integer else { return self.pipeline.evaluate(source, options) };
        self.pipeline.evaluate_by(source, options, |features| {
            predict_quantised(features, learner.quantiser().scales(), |q| learner.predict(q))
        })
    }

    /// The state as a model that can be saved, exported or trained further, unless it is in integers.
    #[must_use]
    pub fn into_pipeline(self) -> Option<Pipeline> {
        self.integer.is_none().then_some(self.pipeline)
    }
}
