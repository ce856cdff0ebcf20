//! Columns, features and classifier as one saved model: training, validation and export.
//!
//! ```
//! use perceptron_data::{Dataset, Options, Source};
//! use perceptron_pipeline::Trainer;
//!
//! let mut iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
//! let trained = Trainer::default().hold_out(&mut iris, 0.2)?;
//! assert!(trained.held_out.is_some_and(|metrics| metrics.accuracy() > 0.85));
//! # Ok::<(), perceptron_pipeline::Error>(())
//! ```

mod atomic;
mod calibrate;
mod error;
pub mod export;
mod file;
mod history;
mod landmarks;
mod lead;
#[cfg(feature = "linfa")]
pub mod linfa;
mod metrics;
mod options;
mod parallel;
mod part;
mod pipeline;
mod profile;
pub mod separability;
mod train;

pub use atomic::write_atomically;
pub use error::Error;
pub use history::History;
pub use landmarks::Landmarks;
pub use metrics::Metrics;
pub use options::{Algorithm, KernelKind, TrainOptions};
pub use pipeline::Pipeline;
pub use train::{CrossValidation, Trained, Trainer};
