//! Borrowed sets of rows, dense or sparse.

use crate::{
    Error, ErrorKind, Fixed, Label, Row, Shape, SparseRow,
    error::check_length,
    row::Features,
    vector::{LANES, prefetch},
};

/// Rows of equal width, one after another in a slice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dense<'a> {
    /// The first row, then the second, and so on.
    pub values: &'a [f32],
    /// Features in a row.
    pub width: usize,
}

/// Rows in compressed sparse row form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sparse<'a> {
    /// Row `i` is the entries `starts[i]..starts[i + 1]`.
    pub starts: &'a [usize],
    /// The feature of each entry, from 0, ascending within a row.
    pub indices: &'a [u32],
    /// The value of each entry.
    pub values: &'a [f32],
}

/// What a model or learner of shape `S` takes as a set of rows. It is sealed.
///
/// Fixed sizes take an array, slice or `Vec` of `[f32; N]`; all take a [`Dense`] or a [`Sparse`].
pub trait Rows<S: Shape>: Copy {
    #[doc(hidden)]
    type Table: Table;
    #[doc(hidden)]
    fn checked(self, shape: S) -> Result<Self::Table, Error>;
}

/// Rows that have been checked.
pub trait Table: Copy {
    type Features: Features;
    fn count(self) -> usize;
    fn bytes(self) -> usize;
    /// Row `index`. Passing the shape's width lets a fixed one reach the loops as a constant.
    fn row(self, index: usize, width: usize) -> Option<Self::Features>;
    /// Asks for a row, which need not exist, to be brought into the cache.
    fn prefetch(self, index: usize, width: usize);

    /// The mean size of a row, and at least 1.
    #[inline]
    fn row_bytes(self) -> usize {
        (self.bytes() / self.count().max(1)).max(1)
    }
}

/// How far ahead rows are asked for.
pub(crate) const AHEAD_BYTES: usize = 4096;

/// Rows this long that are read in order come sooner when the processor is left to fetch them.
pub(crate) const LONG_ROW_BYTES: usize = 2048;

#[inline(always)]
fn prefetch_run<T>(values: &[T], start: usize, len: usize) {
    let (start, per_line) = (values.as_ptr().wrapping_add(start), 64 / size_of::<T>());
    for line in 0..len.saturating_sub(1) / per_line + 1 {
        prefetch(start.wrapping_add(line * per_line));
    }
    prefetch(start.wrapping_add(len).wrapping_sub(1));
}

impl<'a> Table for Dense<'a> {
    type Features = &'a [f32];

    #[inline]
    fn count(self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    #[inline]
    fn bytes(self) -> usize {
        size_of_val(self.values)
    }

    #[inline(always)]
    fn row(self, index: usize, width: usize) -> Option<&'a [f32]> {
        let start = index.wrapping_mul(width);
        self.values.get(start..start.wrapping_add(width))
    }

    #[inline(always)]
    fn prefetch(self, index: usize, width: usize) {
        // A load waits even for the lanes that it leaves out. Unlike `next_multiple_of`, this
        // form folds to a constant in the loops for narrow rows.
        let padded = (width.wrapping_sub(1) | (LANES - 1)).wrapping_add(1);
        prefetch_run(self.values, index.wrapping_mul(width), padded);
    }
}

impl<'a> Table for Sparse<'a> {
    type Features = SparseRow<'a>;

    #[inline]
    fn count(self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    fn bytes(self) -> usize {
        2 * size_of_val(self.values)
    }

    #[inline(always)]
    fn row(self, index: usize, _: usize) -> Option<SparseRow<'a>> {
        let &[start, end] = self.starts.get(index..)?.first_chunk()?;
        Some(SparseRow {
            indices: self.indices.get(start..end)?,
            values: self.values.get(start..end)?,
        })
    }

    #[inline(always)]
    fn prefetch(self, index: usize, _: usize) {
        if let Some(&[start, end]) = self.starts.get(index..).and_then(<[usize]>::first_chunk) {
            prefetch_run(self.indices, start, end - start);
            prefetch_run(self.values, start, end - start);
        }
    }
}

impl<S: Shape> Rows<S> for Dense<'_> {
    type Table = Self;
    #[inline]
    fn checked(self, shape: S) -> Result<Self, Error> {
        check_length("features", shape.width(), self.width)?;
        check_length("values", self.count() * self.width, self.values.len())?;
        Ok(self)
    }
}

impl<S: Shape> Rows<S> for Sparse<'_> {
    type Table = Self;
    fn checked(self, shape: S) -> Result<Self, Error> {
        for index in 0..self.count() {
            let row = self.row(index, 0).ok_or(ErrorKind::SparseOrder);
            row.and_then(|row| Row::checked(row, shape)).map_err(|kind| kind.at(index))?;
        }
        Ok(self)
    }
}

impl<'a, T, const N: usize, const P: usize, L: Label> Rows<Fixed<N, P, L>> for &'a T
where
    T: AsRef<[[f32; N]]> + ?Sized,
{
    type Table = Dense<'a>;
    #[inline]
    fn checked(self, _: Fixed<N, P, L>) -> Result<Dense<'a>, Error> {
        Ok(Dense { values: self.as_ref().as_flattened(), width: N })
    }
}
