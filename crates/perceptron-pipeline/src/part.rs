//! Some labelled rows, dense or sparse, as the pipeline passes them around.

use std::ops::Range;

use perceptron_core::{Dense, Dynamic, Row, Sparse, SparseRow};
use perceptron_data::{Dataset, Features, StreamBatch};

/// Evaluates `$body` with `$rows` bound to the core's view of some [`Features`].
macro_rules! with_rows {
    ($features:expr, $rows:ident => $body:expr) => {
        match $features {
            perceptron_data::Features::Dense($rows) => $body,
            perceptron_data::Features::Sparse($rows) => $body,
        }
    };
}

/// Evaluates `$body` with `$samples` bound to the core's view of a [`Part`].
macro_rules! with_samples {
    ($part:expr, $samples:ident => $body:expr) => {
        $crate::part::with_rows!($part.features, rows => {
            let $samples = perceptron_core::Samples::new(rows, $part.labels);
            let $samples = $part.only.map_or($samples, |only| $samples.only(only));
            $body
        })
    };
}
pub(crate) use {with_rows, with_samples};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) labels: &'a [u32],
    /// The rows in use, if not all are.
    pub(crate) only: Option<&'a [u32]>,
}

impl<'a> Part<'a> {
    pub(crate) fn of(data: &'a Dataset, only: Option<&'a [u32]>) -> Self {
        Self { features: data.features(), labels: data.labels(), only }
    }

    pub(crate) fn dense(values: &'a [f32], width: usize, labels: &'a [u32]) -> Self {
        Self { features: Features::Dense(Dense { values, width }), labels, only: None }
    }

    pub(crate) fn len(self) -> usize {
        self.only.map_or(self.labels.len(), <[u32]>::len)
    }

    /// The row in use at `position`.
    pub(crate) fn row(self, position: usize) -> usize {
        self.only.map_or(position, |only| only[position] as usize)
    }

    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(move |position| self.row(position))
    }

    pub(crate) fn class_counts(self, classes: usize) -> Vec<u64> {
        let mut counts = vec![0; classes];
        self.rows().for_each(|row| counts[self.labels[row] as usize] += 1);
        counts
    }
}

impl<'a> From<StreamBatch<'a>> for Part<'a> {
    fn from(batch: StreamBatch<'a>) -> Self {
        Self { features: batch.features, labels: batch.labels, only: None }
    }
}

pub(crate) fn count(features: Features<'_>) -> usize {
    match features {
        Features::Dense(rows) => rows.values.len().checked_div(rows.width).unwrap_or(0),
        Features::Sparse(rows) => rows.starts.len().saturating_sub(1),
    }
}

/// The values stored, which is what work on the rows costs.
pub(crate) fn size(features: Features<'_>) -> usize {
    with_rows!(features, rows => rows.values.len())
}

pub(crate) fn slice(features: Features<'_>, range: Range<usize>) -> Features<'_> {
    match features {
        Features::Dense(Dense { values, width }) => Features::Dense(Dense {
            values: &values[range.start * width..range.end * width],
            width,
        }),
        Features::Sparse(rows) => {
            Features::Sparse(Sparse { starts: &rows.starts[range.start..=range.end], ..rows })
        }
    }
}

/// Writes every feature of one row, zeros included.
pub(crate) fn copy_row(features: Features<'_>, row: usize, out: &mut [f32]) {
    match features {
        Features::Dense(Dense { values, width }) => {
            out.copy_from_slice(&values[row * width..][..width])
        }
        Features::Sparse(Sparse { starts, indices, values }) => {
            out.fill(0.0);
            for entry in starts[row]..starts[row + 1] {
                out.get_mut(indices[entry] as usize)
                    .into_iter()
                    .for_each(|out| *out = values[entry]);
            }
        }
    }
}

/// Rows of which there is exactly one.
pub(crate) trait OnlyRow {
    fn only_row(self) -> impl Row<Dynamic>;
}

impl OnlyRow for Dense<'_> {
    fn only_row(self) -> impl Row<Dynamic> {
        self.values
    }
}

impl OnlyRow for Sparse<'_> {
    fn only_row(self) -> impl Row<Dynamic> {
        let entries = self.starts[0]..self.starts[1];
        SparseRow { indices: &self.indices[entries.clone()], values: &self.values[entries] }
    }
}
