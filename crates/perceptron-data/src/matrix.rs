//! Rows of features in memory.

use std::ops::Range;

use perceptron_core::{Dense, Sparse};

use crate::{Result, Schema};

/// Borrowed rows, in the form that the core's learners take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Features<'a> {
    /// Rows of a table. The values start on a 64-byte boundary.
    Dense(Dense<'a>),
    /// Rows of a LIBSVM file.
    Sparse(Sparse<'a>),
}

/// Floats in a cache line.
const LINE: usize = 16;

/// A growing list of floats that starts on a cache line.
#[derive(Debug, Default)]
pub(crate) struct Floats {
    buffer: Vec<f32>,
    start: usize,
}

impl Floats {
    /// Makes room for `more` values, which may then be pushed.
    pub(crate) fn reserve(&mut self, more: usize) -> Result<&mut Vec<f32>> {
        let length = self.len();
        self.buffer.try_reserve(more.saturating_add(LINE))?;
        let start = self.buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        if start != self.start {
            self.buffer.resize(self.start.max(start) + length, 0.0);
            self.buffer.copy_within(self.start..self.start + length, start);
            self.buffer.truncate(start + length);
            self.start = start;
        }
        Ok(&mut self.buffer)
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.buffer.truncate(self.start + length);
    }
}

impl std::ops::Deref for Floats {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..]
    }
}

impl std::ops::DerefMut for Floats {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..]
    }
}

impl Clone for Floats {
    fn clone(&self) -> Self {
        let mut buffer = Vec::<f32>::with_capacity(self.len() + LINE);
        let start = buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        buffer.resize(start, 0.0);
        buffer.extend_from_slice(self);
        Self { buffer, start }
    }
}

impl PartialEq for Floats {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// Dense rows, or sparse ones when `starts` is not empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Matrix {
    pub(crate) width: usize,
    pub(crate) values: Floats,
    pub(crate) indices: Vec<u32>,
    pub(crate) starts: Vec<usize>,
}

impl Matrix {
    pub(crate) fn new(schema: &Schema) -> Self {
        let starts = if schema.is_sparse() { vec![0] } else { Vec::new() };
        Self { width: schema.width(), starts, ..Self::default() }
    }

    /// Empties it for rows of the same kind as `other`'s, keeping its memory.
    pub(crate) fn reset_like(&mut self, other: &Self) {
        self.width = other.width;
        self.values.truncate(0);
        self.indices.clear();
        self.starts.clear();
        self.starts.extend(other.starts.first());
    }

    /// Ends a row whose values, zeros included, were pushed from `start` on.
    pub(crate) fn end_dense_row(&mut self, start: usize) {
        if self.is_sparse() {
            for index in 0..self.width {
                let value = self.values[start + index];
                if value != 0.0 {
                    self.values[self.indices.len()] = value;
                    self.indices.push(index as u32);
                }
            }
            self.values.truncate(self.indices.len());
            self.starts.push(self.indices.len());
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        !self.starts.is_empty()
    }

    pub(crate) fn view(&self) -> Features<'_> {
        let Self { width, values, indices, starts } = self;
        match self.is_sparse() {
            true => Features::Sparse(Sparse { starts, indices, values }),
            false => Features::Dense(Dense { values, width: *width }),
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        (4 * self.values.len() + 4 * self.indices.len() + 8 * self.starts.len()) as u64
    }

    /// Appends some of `other`'s rows.
    pub(crate) fn extend(&mut self, other: &Self, rows: Range<usize>) -> Result<()> {
        let mut entries = rows.start * self.width..rows.end * self.width;
        if self.is_sparse() {
            entries = other.starts[rows.start]..other.starts[rows.end];
            let (ends, base) = (&other.starts[rows.start + 1..=rows.end], self.indices.len());
            self.starts.try_reserve(ends.len())?;
            self.starts.extend(ends.iter().map(|end| end - entries.start + base));
            self.indices.try_reserve(entries.len())?;
            self.indices.extend_from_slice(&other.indices[entries.clone()]);
        }
        self.values.reserve(entries.len())?.extend_from_slice(&other.values[entries]);
        Ok(())
    }

    /// Appends a row that is given by its entries, whose indices ascend and are below the width.
    pub(crate) fn push(&mut self, indices: &[u32], values: &[f32]) -> Result<()> {
        if self.is_sparse() {
            self.values.reserve(values.len())?.extend_from_slice(values);
            self.indices.extend_from_slice(indices);
            self.starts.push(self.indices.len());
        } else {
            let all = self.values.reserve(self.width)?;
            let start = all.len();
            all.resize(start + self.width, 0.0);
            indices.iter().zip(values).for_each(|(&at, &value)| all[start + at as usize] = value);
        }
        Ok(())
    }
}
