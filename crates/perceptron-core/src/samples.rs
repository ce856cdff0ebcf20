//! Rows with their labels and weights.

use crate::{
    Error, ErrorKind, Label, Rows, Shape,
    error::{check_index, check_length, check_not_negative, check_setting},
    rows::Table,
    vector::prefetch,
};

/// Labelled rows, perhaps weighted, perhaps only some of them.
///
/// A sample's weight times its class's weight scales its update. A weight of 0 leaves it out.
///
/// ```
/// # use perceptron_core::*;
/// let (rows, labels) = ([[0.0], [1.0], [2.0], [9.0]], [false, false, true, false]);
/// let samples = Samples::new(&rows, &labels).class_weights(&[1.0, 2.0]).only(&[0, 1, 2]);
/// let report = Perceptron::<1>::new().fit_with(samples, Training::default(), unobserved)?;
/// assert_eq!(report.stop, Stop::Converged);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Samples<'a, R, L> {
    rows: R,
    labels: &'a [L],
    weights: Option<&'a [f32]>,
    class_weights: Option<&'a [f32]>,
    only: Option<&'a [u32]>,
}

impl<'a, R, L: Label> Samples<'a, R, L> {
    /// Rows with one label each.
    pub const fn new(rows: R, labels: &'a [L]) -> Self {
        Self { rows, labels, weights: None, class_weights: None, only: None }
    }

    /// Gives each row a weight.
    pub fn weights(self, weights: &'a [f32]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Gives each class a weight.
    pub fn class_weights(self, weights: &'a [f32]) -> Self {
        Self { class_weights: Some(weights), ..self }
    }

    /// Uses only these rows, in this order, so that folds can share one copy of the data.
    pub fn only(self, rows: &'a [u32]) -> Self {
        Self { only: Some(rows), ..self }
    }

    pub(crate) fn checked<S: Shape>(self, shape: S) -> Result<Set<'a, R::Table, L>, Error>
    where
        R: Rows<S>,
    {
        let Self { labels, weights, class_weights, only, .. } = self;
        let rows = self.rows.checked(shape)?;
        check_length("labels", rows.count(), labels.len())?;
        let is_weighted = weights.is_some()
            || class_weights.is_some_and(|all| all.iter().any(|&weight| weight != 1.0));
        let set =
            Set { samples: Samples { rows, labels, weights, class_weights, only }, is_weighted };
        let most = labels.len().max(set.len());
        check_setting("number of rows", most as f32, most <= i32::MAX as usize, "below 2^31")?;
        if set.len() == 0 {
            return Err(ErrorKind::NoRows.into());
        }
        if let Some(last) = only.and_then(|only| only.iter().copied().max()) {
            check_index("row", last as usize, labels.len())?;
        }
        // Without an early exit this is vectorised; the search for the place runs only on failure.
        if labels.iter().fold(false, |any, label| any | (label.index() >= shape.classes())) {
            for (row, label) in labels.iter().enumerate() {
                check_index("class", label.index(), shape.classes())
                    .map_err(|kind| kind.at(row))?;
            }
        }
        if let Some(weights) = weights {
            check_length("sample weights", labels.len(), weights.len())?;
            for (row, &weight) in weights.iter().enumerate() {
                check_not_negative("sample weight", weight).map_err(|kind| kind.at(row))?;
            }
        }
        if let Some(weights) = class_weights {
            check_length("class weights", shape.classes(), weights.len())?;
            for &weight in weights {
                check_not_negative("class weight", weight)?;
            }
        }
        Ok(set)
    }
}

/// Samples that have been checked against a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Set<'a, T, L> {
    samples: Samples<'a, T, L>,
    pub(crate) is_weighted: bool,
}

impl<'a, T: Table, L: Label> Set<'a, T, L> {
    /// The samples in use.
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.samples.only.map_or(self.samples.labels.len(), <[u32]>::len)
    }

    /// The rows, in use or not.
    pub(crate) fn table_len(self) -> usize {
        self.samples.labels.len()
    }

    pub(crate) fn only(self) -> Option<&'a [u32]> {
        self.samples.only
    }

    pub(crate) fn row_bytes(self) -> usize {
        self.samples.rows.row_bytes()
    }

    pub(crate) fn bytes(self) -> usize {
        self.samples.rows.bytes()
    }

    /// The row that is in use at `position`.
    #[inline(always)]
    pub(crate) fn row_at(self, position: usize) -> usize {
        self.samples.only.and_then(|only| only.get(position)).map_or(position, |&row| row as usize)
    }

    /// The rows in use, in order.
    #[inline(always)]
    pub(crate) fn rows(self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(move |position| self.row_at(position))
    }

    /// A row's features and class. The error cannot arise for a row in use.
    #[inline(always)]
    pub(crate) fn get(self, row: usize, width: usize) -> Result<(T::Features, usize), ErrorKind> {
        Ok((self.samples.rows.row(row, width).ok_or(ErrorKind::NoRows)?, self.class(row)?))
    }

    #[inline(always)]
    pub(crate) fn class(self, row: usize) -> Result<usize, ErrorKind> {
        self.samples.labels.get(row).map(|label| label.index()).ok_or(ErrorKind::NoRows)
    }

    #[inline(always)]
    pub(crate) fn weight(self, row: usize, class: usize) -> f32 {
        if !self.is_weighted {
            return 1.0;
        }
        let at = |weights: Option<&[f32]>, index| weights.and_then(|all| all.get(index).copied());
        at(self.samples.weights, row).unwrap_or(1.0)
            * at(self.samples.class_weights, class).unwrap_or(1.0)
    }

    #[inline(always)]
    pub(crate) fn prefetch(self, row: usize, width: usize) {
        prefetch(self.samples.labels.as_ptr().wrapping_add(row));
        self.samples.rows.prefetch(row, width);
    }
}
