//! Why something was refused.

use core::fmt;

/// A refusal: its cause and, within a set, the row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Error {
    kind: ErrorKind,
    row: Option<usize>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ErrorKind {
    /// A feature is NaN or infinite, or so large that the score overflows.
    NotFinite,
    /// The update would make a weight overflow.
    Overflow,
    /// The weights of an integer model are so large that some input would overflow its score.
    WeightsTooLarge,
    /// A slice has the wrong length.
    Length {
        /// What was counted.
        of: &'static str,
        /// How many there should be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// A class or a row number does not exist.
    Index {
        /// What was numbered.
        of: &'static str,
        /// The number given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A setting is out of its range.
    Setting {
        /// Which setting.
        name: &'static str,
        /// The value given.
        value: f32,
        /// The values allowed.
        allowed: &'static str,
    },
    /// No class has been taught yet, so none can be predicted.
    Untaught,
    /// The set has no rows.
    NoRows,
    /// The indices or the row starts of sparse rows do not ascend.
    SparseOrder,
    /// A sparse row met scaling that subtracts a centre, which would make it dense.
    SparseCentred,
    /// The memory lent is too small.
    BufferTooSmall {
        /// The elements needed.
        needed: usize,
    },
    /// The bytes are not a whole, sound checkpoint.
    DamagedCheckpoint,
    /// The checkpoint is in a later format.
    NewerCheckpoint,
    /// The checkpoint is of another kind of learner, width or number of classes.
    OtherCheckpoint,
}

impl Error {
    /// The cause.
    #[must_use]
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The row, from 0, when one row of a set was at fault.
    #[must_use]
    pub const fn row(&self) -> Option<usize> {
        self.row
    }
}

impl ErrorKind {
    /// The error that `row` of a set has this fault.
    #[inline]
    #[must_use]
    pub const fn at(self, row: usize) -> Error {
        Error { kind: self, row: Some(row) }
    }

    #[inline]
    pub(crate) const fn into_error(self) -> Error {
        Error { kind: self, row: None }
    }
}

impl From<ErrorKind> for Error {
    #[inline]
    fn from(kind: ErrorKind) -> Self {
        kind.into_error()
    }
}

#[inline(always)]
pub(crate) fn check_length(
    of: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), ErrorKind> {
    if expected == found { Ok(()) } else { Err(ErrorKind::Length { of, expected, found }) }
}

#[inline(always)]
pub(crate) fn check_index(
    of: &'static str,
    index: usize,
    count: usize,
) -> Result<usize, ErrorKind> {
    if index < count { Ok(index) } else { Err(ErrorKind::Index { of, index, count }) }
}

#[inline(always)]
pub(crate) fn check_finite(value: f32) -> Result<f32, ErrorKind> {
    if value.is_finite() { Ok(value) } else { Err(ErrorKind::NotFinite) }
}

#[inline]
pub(crate) fn check_positive(name: &'static str, value: f32) -> Result<f32, ErrorKind> {
    check_setting(name, value, value > 0.0, "finite and above 0")
}

#[inline]
pub(crate) fn check_not_negative(name: &'static str, value: f32) -> Result<f32, ErrorKind> {
    check_setting(name, value, value >= 0.0, "finite and at least 0")
}

#[inline]
pub(crate) fn check_setting(
    name: &'static str,
    value: f32,
    in_range: bool,
    allowed: &'static str,
) -> Result<f32, ErrorKind> {
    if in_range && value.is_finite() {
        Ok(value)
    } else {
        Err(ErrorKind::Setting { name, value, allowed })
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Length { of, expected, found } => {
                return write!(f, "expected {expected} {of}, found {found}");
            }
            Self::Index { of, index, count } => {
                return write!(f, "{of} {index} does not exist: there are {count}, counted from 0");
            }
            Self::Setting { name, value, allowed } => {
                return write!(f, "the {name} must be {allowed}, not {value}");
            }
            Self::BufferTooSmall { needed } => {
                return write!(f, "the buffer is too small: {needed} elements are needed");
            }
            Self::NotFinite => "a feature is NaN or infinite, or so large that the score overflows",
            Self::Overflow => {
                "the update would overflow: scale the features or lower the learning rate"
            }
            Self::WeightsTooLarge => {
                "the weights could overflow: 32768·Σ|w| + |b| must be below 2^31"
            }
            Self::Untaught => "no class has been taught yet",
            Self::NoRows => "there are no rows",
            Self::SparseOrder => "the indices and the starts of sparse rows must ascend",
            Self::SparseCentred => {
                "sparse rows cannot be centred: fit the scaling on sparse rows, or use none"
            }
            Self::DamagedCheckpoint => "the checkpoint is damaged or cut short",
            Self::NewerCheckpoint => "the checkpoint was written by a newer version",
            Self::OtherCheckpoint => {
                "the checkpoint is of another learner, width or number of classes"
            }
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.row {
            Some(row) => write!(f, "row {row} (from 0): {}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
