//! What can go wrong between a data set and a saved model.

use std::{io, path::PathBuf};

/// A failure, worded for the person who has to fix it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data could not be read.
    #[error(transparent)]
    Data(#[from] perceptron_data::Error),
    /// A learner or model refused something.
    #[error(transparent)]
    Core(#[from] perceptron_core::Error),
    /// A learner or model refused one row of a file.
    #[error("{file}, line {line}: {cause}")]
    Row {
        /// The file.
        file: String,
        /// The line, from 1.
        line: u64,
        /// Why.
        cause: perceptron_core::ErrorKind,
    },
    /// Separability could not be checked, or its hyperplanes not be made a model.
    #[error(transparent)]
    Separability(#[from] crate::separability::Error),
    /// Options are out of range, or do not go together.
    #[error("{0}")]
    Options(String),
    /// The job cannot be done with this data or this model.
    #[error("{0}")]
    Unsuitable(String),
    /// A model file is damaged, newer, or not a model file.
    #[error("{0}")]
    ModelFile(String),
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Replaces a row's number by its place in a file.
    pub(crate) fn placed<'a>(self, origin: impl FnOnce(usize) -> Option<(&'a str, u64)>) -> Self {
        let Self::Core(error) = self else { return self };
        match error.row().and_then(origin) {
            Some((file, line)) => Self::Row { file: file.to_owned(), line, cause: error.kind() },
            None => self,
        }
    }
}
