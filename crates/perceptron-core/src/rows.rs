//! Borrowed rows of features, dense or sparse.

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

/// One row, given by its non-zero features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseRow<'a> {
    /// The feature of each entry, from 0, ascending.
    pub indices: &'a [u32],
    /// The value of each entry.
    pub values: &'a [f32],
}
