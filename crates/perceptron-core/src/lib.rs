//! Perceptrons that need neither `std` nor an allocator, and give the same bits on every target.
//!
//! ```
//! use perceptron_core::{Perceptron, Training};
//!
//! let rows = [[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]];
//! let mut learner = Perceptron::<2>::new();
//! let report = learner.fit(&rows, &[true, true, false], Training::default())?;
//! learner.learn(&[4.0, 3.0], true)?; // one more sample, at any time
//! assert!(learner.predict(&[3.0, 3.0])?);
//! # Ok::<(), perceptron_core::Error>(())
//! ```
//!
//! | | two classes | `K` classes | run-time size (`alloc`) |
//! |---|---|---|---|
//! | the textbook [`Rule`]s | [`Perceptron`] | [`MultiPerceptron`] | `DynPerceptron` |
//! | the recommended [`Recipe`] | [`Classifier`] | [`MultiClassifier`] | `DynClassifier` |
//! | the frozen [`Model`] | [`BinaryModel`] | [`MultiModel`] | `DynModel` |
//! | with no floating point: [`IntLearner`] | [`IntClassifier`] | [`MultiIntClassifier`] | `DynIntClassifier` |
//! | and its frozen [`IntModel`] | [`BinaryIntModel`] | [`MultiIntModel`] | `DynIntModel` |
//!
//! Beyond straight lines there are [`FeatureMap`]s and the [`KernelPerceptron`]; [`Dual`] is the
//! dual form. A [`Checkpoint`] is a learner as bytes, and a [`Replay`] keeps classes from being
//! forgotten.
//!
//! Nothing here panics. A row with NaN or infinity, or an update that would overflow, gives an
//! [`Error`] and leaves the learner as it was.
//!
//! # Features
//!
//! None is on by default, and none changes a result.
//!
//! - `simd`: SSE, AVX2, AVX-512 or NEON, chosen at run time. It needs `std`. **Turn it on for hosts.**
//! - `alloc`: sizes chosen at run time.
//! - `flash`: `FlashStore`, which keeps checkpoints in NOR flash across power cuts.
//! - `serde`, `defmt`: their traits.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(test, feature = "simd"))]
extern crate std;

// Each layer uses only those above it.
mod error;
mod vector;

#[cfg(feature = "alloc")]
mod dynamic;
mod row;
mod rows;
mod samples;
mod shape;

mod feature_map;
mod kernel;
mod model;
mod planes;
mod probability;
mod scaling;

mod rule;
mod specialise;
mod train;

mod dual;
mod integer;
mod kernel_perceptron;
mod learner;
mod recipe;
mod replay;

mod checkpoint;

pub use checkpoint::Checkpoint;
#[cfg(feature = "flash")]
pub use checkpoint::flash::{FlashError, FlashStore, newest_checkpoint};
pub use dual::{Dual, dual_memory};
pub use error::{Error, ErrorKind};
pub use feature_map::{FeatureMap, Landmarks, Polynomial};
pub use integer::{
    BinaryIntModel, InputScale, IntClassifier, IntLearner, IntModel, MultiIntClassifier,
    MultiIntModel, Quantiser,
};
#[cfg(feature = "alloc")]
pub use integer::{DynIntClassifier, DynIntModel, DynQuantiser};
pub use kernel::Kernel;
pub use kernel_perceptron::KernelPerceptron;
pub use learner::{Learner, MultiPerceptron, Perceptron};
pub use model::{BinaryModel, Model, MultiModel};
pub use recipe::{Classifier, Keep, MultiClassifier, Recipe, Scaling, Settings};
pub use replay::Replay;
pub use row::{Row, SparseRow};
pub use rows::{Dense, Rows, Sparse};
pub use rule::{Outcome, Rule};
pub use samples::Samples;
pub use scaling::{Moments, Standardiser};
pub use shape::{Binary, Fixed, Label, Multi, Shape};
pub use train::{Epoch, Order, Report, Stop, Training, unobserved};
#[cfg(feature = "alloc")]
pub use {dynamic::Dynamic, learner::DynPerceptron, model::DynModel, recipe::DynClassifier};

/// The vector instructions in use: `avx512`, `avx2`, `sse2`, `neon` or `portable`.
///
/// The environment variable `PERCEPTRON_SIMD` can name a lower level than the machine's.
#[cfg(feature = "simd")]
#[must_use]
pub fn simd_level() -> &'static str {
    vector::simd::name(*vector::simd::LEVEL)
}
