//! What a report should say about how the data was read.

use std::fmt;

use crate::error::describe_column;

/// One decision or repair. `Display` words it for a report.
///
/// `column` counts from 1, and `name` is empty for a column without a heading.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum Note {
    /// This column holds the classes.
    Label { column: usize, name: String },
    /// The classes are the names of the files.
    LabelledByFile,
    /// This column is not a feature.
    LeftOut { column: usize, name: String, reason: Reason },
    /// This column became one feature for each of its categories.
    Categories { column: usize, name: String, count: usize },
    /// Missing numbers in this column took the training mean.
    GapsFilled { column: usize, name: String, count: u64 },
    /// Rows without a label were skipped.
    Unlabelled { count: u64 },
    /// LIBSVM entries whose index the model does not have were dropped.
    UnknownIndices { count: u64 },
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// [`Options::ignore`](crate::Options::ignore) names it.
    Ignored,
    /// It has no values.
    Empty,
    /// It comes first, and the header has no name for it.
    RowNames,
    /// It counts the rows.
    Counter,
    /// Its heading calls it an ID.
    Id,
    /// It holds dates or times.
    Timestamp,
    /// Its values are too varied to be categories.
    FreeText,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ignored => "given to --ignore",
            Self::Empty => "empty",
            Self::RowNames => "row names",
            Self::Counter => "a row counter",
            Self::Id => "an ID",
            Self::Timestamp => "a timestamp",
            Self::FreeText => "free text",
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = |column: &usize, name| describe_column(column.saturating_sub(1), name);
        let s = |count: u64| if count == 1 { "" } else { "s" };
        match self {
            Self::Label { column, name } => write!(f, "the label is {}", at(column, name)),
            Self::LabelledByFile => f.write_str("the label is the name of each file"),
            Self::LeftOut { column, name, reason } => {
                write!(f, "left out {}: {reason}", at(column, name))?;
                match reason {
                    Reason::Ignored | Reason::Empty => Ok(()),
                    _ => write!(f, " (--keep {column} keeps it)"),
                }
            }
            Self::Categories { column, name, count } => {
                let features = format!("{count} feature{}", s(*count as u64));
                write!(f, "{} holds categories: {features}", at(column, name))
            }
            Self::GapsFilled { column, name, count } => {
                write!(f, "filled {count} gap{} in {} with the mean", s(*count), at(column, name))
            }
            Self::Unlabelled { count } => {
                write!(f, "skipped {count} row{} without a label", s(*count))
            }
            Self::UnknownIndices { count } => {
                write!(f, "dropped {count} value{} whose index the model lacks", s(*count))
            }
        }
    }
}
