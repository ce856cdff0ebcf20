//! What a report should say about how the data was read.

use std::fmt;

use crate::Map;
use crate::error::{describe_column, quote};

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
    /// Categories that differ only in letter case or a final point were made one, such as these two.
    Merged { column: usize, name: String, kept: String, merged: String },
    /// Cells of this column, starting with `first`, held none of the model's categories.
    UnseenCategories { column: usize, name: String, count: u64, first: String },
    /// The last row was read as data, though it is headed like a spreadsheet's sums.
    TotalRow { line: u64 },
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
            Self::Merged { column, name, kept, merged } => {
                let advice = format!("--categorical {column} keeps such spellings apart");
                let (kept, merged) = (quote(kept), quote(merged));
                write!(f, "took {merged} as {kept} in {} ({advice})", at(column, name))
            }
            Self::UnseenCategories { column, name, count, first } => {
                let cells = format!("{count} cell{} of {}", s(*count), at(column, name));
                write!(
                    f,
                    "a category that the model lacks, such as {}, gave zeros in {cells}",
                    quote(first)
                )
            }
            Self::TotalRow { line } => {
                write!(f, "line {line} looks like a row of totals, but was read as data")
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

/// What did not fit the schema, in a block or in all blocks so far.
#[derive(Debug, Default)]
pub(crate) struct Misfits {
    /// By place and heading, the first unknown category and how many cells held one.
    pub(crate) categories: Map<(usize, String), (String, u64)>,
    /// LIBSVM entries that the schema has no feature for.
    pub(crate) entries: u64,
    /// The line of a closing row of sums.
    pub(crate) total: Option<u64>,
}

impl Misfits {
    pub(crate) fn add(&mut self, later: &Self) {
        for (column, (first, count)) in &later.categories {
            self.categories.entry(column.clone()).or_insert_with(|| (first.clone(), 0)).1 += count;
        }
        self.entries += later.entries;
        self.total = later.total;
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = Note> {
        let categories = self.categories.clone().into_iter();
        categories
            .map(|((place, name), (first, count))| Note::UnseenCategories {
                column: place + 1,
                name,
                count,
                first,
            })
            .chain((self.entries > 0).then_some(Note::UnknownIndices { count: self.entries }))
            .chain(self.total.map(|line| Note::TotalRow { line }))
    }
}
