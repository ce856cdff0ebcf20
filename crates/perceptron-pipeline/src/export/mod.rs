//! A model as source code for a microcontroller, and the way back for what it learns there.
//!
//! ```
//! # use perceptron_data::*;
//! # use perceptron_pipeline::{Trainer, export::*};
//! let iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
//! let pipeline = Trainer::default().train(&iris)?.pipeline;
//! let export = Export { precision: Precision::I16, name: "iris".into(), ..Export::to(Language::C) };
//! let exported = export.run(&pipeline, Some(&iris))?;
//! assert!(exported.code.contains("int iris_predict(const int16_t *q)"));
//! assert!(exported.quantised.is_some_and(|cost| cost.changed <= 1));
//! # Ok::<(), perceptron_pipeline::Error>(())
//! ```

mod c;
mod device;
mod probe;
mod rust;
mod text;

pub use device::Device;
use perceptron_core::{DynIntModel, DynQuantiser, InputScale, Shape};
use perceptron_data::Dataset;
pub use probe::Quantised;

use self::probe::{Known, Probe};
use crate::{
    Pipeline,
    error::{Error, Result},
    profile::MAX_WIDTH,
};

/// 64 MiB of `f32`, which is more than any chip has and all that a compiler will bear.
const MAX_VALUES: usize = 1 << 24;

/// The language of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A `no_std` module that uses `perceptron-core`.
    Rust,
    /// A C99 header that needs nothing else, and is C++ too.
    C,
}

/// The arithmetic of an export.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Exactly the answers of [`Pipeline::predict`].
    #[default]
    F32,
    /// 16-bit weights and inputs, for chips without floating point.
    I16,
}

/// What to export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The language.
    pub language: Language,
    /// Default: `f32`.
    pub precision: Precision,
    /// Adds a learner that goes on where training stopped. Only for Rust.
    pub trainable: bool,
    /// Room in that learner for classes that first appear on the device. Default: 0.
    pub spare_classes: usize,
    /// Begins every name in a C header. Default: `model`.
    pub name: String,
}

/// Source code, and what it cost to quantise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// The whole file.
    pub code: String,
    /// Present for [`Precision::I16`].
    pub quantised: Option<Quantised>,
}

/// The 16-bit form of a model.
struct Integer {
    quantiser: DynQuantiser,
    model: DynIntModel,
}

/// What both languages write out.
struct Parts<'a> {
    pipeline: &'a Pipeline,
    integer: Option<Integer>,
    known: Vec<Known>,
}

impl Export {
    /// The default export in a language.
    #[must_use]
    pub fn to(language: Language) -> Self {
        let (precision, name) = (Precision::F32, "model".into());
        Self { language, precision, trainable: false, spare_classes: 0, name }
    }

    /// Writes `pipeline` as source code.
    ///
    /// `data`, read under the pipeline's schema, gives the self-test real rows and shows what
    /// quantising costs in accuracy. Without it, rows are made up within the training ranges.
    pub fn run(&self, pipeline: &Pipeline, data: Option<&Dataset>) -> Result<Exported> {
        self.check(pipeline)?;
        let probe = Probe::new(pipeline, data)?;
        let integer =
            (self.precision == Precision::I16).then(|| Integer::of(pipeline)).transpose()?;
        let quantised = integer.as_ref().map(|integer| probe.compare(integer)).transpose()?;
        let parts = Parts { pipeline, known: probe.known(integer.as_ref())?, integer };
        let code = match self.language {
            Language::Rust => rust::module(&parts, self)?,
            Language::C => c::header(&parts, &self.name),
        };
        Ok(Exported { code, quantised })
    }

    fn check(&self, pipeline: &Pipeline) -> Result<()> {
        let is_identifier = self.name.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let misuse = if !is_identifier {
            Some("--name must be a letter and then letters, digits and _, all ASCII")
        } else if self.trainable && self.language == Language::C {
            Some("a C export only predicts: use --to rust with --trainable")
        } else if self.spare_classes > 0 && !self.trainable {
            Some("--spare-classes is room to learn in, so it needs --trainable")
        } else if self.spare_classes > perceptron_data::limits::CLASSES {
            Some("--spare-classes is past the limit on classes")
        } else {
            None
        };
        misuse.map_or(Ok(()), |misuse| Err(Error::Options(misuse.into())))?;

        let (shape, landmarks) = (pipeline.model.shape(), pipeline.landmarks.as_ref());
        let values = (shape.planes() + self.spare_classes) * shape.width()
            + landmarks.map_or(0, |landmarks| landmarks.rows.len());
        Err(Error::Unsuitable(if pipeline.schema.width() > MAX_WIDTH || values > MAX_VALUES {
            format!(
                "the model is too large for a chip: the limits are {MAX_WIDTH} features and {MAX_VALUES} weights"
            )
        } else if pipeline.profile.mean.is_empty() {
            "the model file has lost its profile of the features: train it again".into()
        } else if landmarks.is_some() && self.precision == Precision::I16 {
            "kernel models are exported only in f32: leave out --precision, or train without --kernel".into()
        } else if self.trainable && pipeline.learner.is_none() {
            "kernel models and those saved by `check` cannot go on learning: leave out --trainable"
                .into()
        } else {
            return Ok(());
        }))
    }
}

impl Integer {
    fn of(pipeline: &Pipeline) -> Result<Self> {
        let scales = pipeline.profile.input_scales();
        let quantiser = DynQuantiser::from_scales(pipeline.model.shape(), &scales)?;
        Ok(Self { model: DynIntModel::from_model(&pipeline.model, &quantiser)?, quantiser })
    }
}

fn quantised(scales: &[InputScale], x: &[f32]) -> Result<Vec<i16>, perceptron_core::Error> {
    scales.iter().zip(x).map(|(scale, &x)| scale.quantise(x)).collect()
}

impl Parts<'_> {
    /// Whether each weight vector's class can win, unless all can.
    fn taught(&self) -> Option<Vec<bool>> {
        let model = &self.pipeline.model;
        let taught: Vec<_> =
            (0..model.shape().planes()).map(|plane| model.is_taught(plane)).collect();
        taught.contains(&false).then_some(taught)
    }
}
