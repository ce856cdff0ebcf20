//! One row of features, dense or sparse.

use crate::{
    ErrorKind, Fixed, Label, Shape,
    error::check_length,
    vector::{Arithmetic, CentredProduct, LANES, Product, afresh},
};

/// One row, given by its non-zero features. Indices past a model's width carry no weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseRow<'a> {
    /// The feature of each entry, from 0, ascending.
    pub indices: &'a [u32],
    /// The value of each entry.
    pub values: &'a [f32],
}

/// What a model or learner of shape `S` takes as a row. It is sealed.
///
/// Fixed sizes take `&[f32; N]`, run-time sizes any slice, and both a [`SparseRow`].
pub trait Row<S: Shape>: Copy {
    #[doc(hidden)]
    type Features: Features;
    #[doc(hidden)]
    fn checked(self, shape: S) -> Result<Self::Features, ErrorKind>;
}

impl<'a, const N: usize, const P: usize, L: Label> Row<Fixed<N, P, L>> for &'a [f32; N] {
    type Features = &'a [f32];
    #[inline(always)]
    fn checked(self, _: Fixed<N, P, L>) -> Result<&'a [f32], ErrorKind> {
        Ok(self)
    }
}

#[cfg(feature = "alloc")]
impl<'a, T: AsRef<[f32]> + ?Sized> Row<crate::Dynamic> for &'a T {
    type Features = &'a [f32];
    #[inline(always)]
    fn checked(self, shape: crate::Dynamic) -> Result<&'a [f32], ErrorKind> {
        let row = self.as_ref();
        check_length("features", shape.width(), row.len()).map(|()| row)
    }
}

impl<S: Shape> Row<S> for SparseRow<'_> {
    type Features = Self;
    #[inline]
    fn checked(self, _: S) -> Result<Self, ErrorKind> {
        check_length("sparse values", self.indices.len(), self.values.len())?;
        // No early exit, so that this is vectorised.
        let pairs = self.indices.iter().zip(self.indices.get(1..).unwrap_or_default());
        let ascending = pairs.fold(true, |ascending, (a, b)| ascending & (a < b));
        if ascending { Ok(self) } else { Err(ErrorKind::SparseOrder) }
    }
}

/// What the learners need of a row. Dense and sparse rows give the same bits.
pub trait Features: Copy {
    const SPARSE: bool;
    /// The same kind of row, with its values held elsewhere.
    type With<'b>: Features
    where
        Self: 'b;

    fn shortened<'b>(self) -> Self::With<'b>
    where
        Self: 'b;

    /// The stored values.
    fn values(&self) -> &[f32];

    /// Each stored value with its feature.
    fn entries(self) -> impl Iterator<Item = (usize, f32)>;

    /// `w·x`, where `w` is at least `width` long.
    fn dot(self, math: impl Arithmetic, w: &[f32]) -> f32;

    fn squared_norm(self, math: impl Arithmetic, width: usize) -> f32;

    /// `w += step·x`, where `w` is `width` long and then perhaps padded.
    fn add_to(self, math: impl Arithmetic, w: &mut [f32], width: usize, step: f32);

    /// Writes `scale·(x − centre)` for each stored value. Sparse rows ignore the centre.
    fn scale<'b>(
        self,
        math: impl Arithmetic,
        centre: &[f32],
        scale: &[f32],
        out: &'b mut [f32],
    ) -> &'b [f32];

    fn with_values<'b>(self, values: &'b [f32]) -> Self::With<'b>
    where
        Self: 'b;
}

impl Features for &[f32] {
    const SPARSE: bool = false;
    type With<'b>
        = &'b [f32]
    where
        Self: 'b;

    #[inline(always)]
    fn shortened<'b>(self) -> &'b [f32]
    where
        Self: 'b,
    {
        self
    }

    #[inline(always)]
    fn values(&self) -> &[f32] {
        self
    }

    #[inline(always)]
    fn entries(self) -> impl Iterator<Item = (usize, f32)> {
        self.iter().copied().enumerate()
    }

    #[inline(always)]
    fn dot(self, math: impl Arithmetic, w: &[f32]) -> f32 {
        math.dot(w, self)
    }

    #[inline(always)]
    fn squared_norm(self, math: impl Arithmetic, _: usize) -> f32 {
        let x = afresh(self);
        math.dot(x, x)
    }

    #[inline(always)]
    fn add_to(self, math: impl Arithmetic, w: &mut [f32], _: usize, step: f32) {
        math.add_scaled(w, step, self);
    }

    #[inline(always)]
    fn with_values<'b>(self, values: &'b [f32]) -> &'b [f32]
    where
        Self: 'b,
    {
        values
    }

    #[inline(always)]
    fn scale<'b>(
        self,
        math: impl Arithmetic,
        centre: &[f32],
        scale: &[f32],
        out: &'b mut [f32],
    ) -> &'b [f32] {
        math.map::<CentredProduct, 3>(out, [scale, self, centre]);
        // With its padding, where there is any, so that it is read back in whole vectors.
        out.get(..self.len().next_multiple_of(LANES).min(out.len())).unwrap_or_default()
    }
}

impl<'a> SparseRow<'a> {
    /// The values, if there is one for each of `width` features: LIBSVM files often hold dense
    /// data. Chips spare the second copy of the code.
    #[inline(always)]
    fn as_dense(self, width: usize) -> Option<&'a [f32]> {
        let is_whole =
            self.indices.last().is_some_and(|&last| last as usize + 1 == self.values.len());
        (cfg!(feature = "simd") && is_whole && self.values.len() == width).then_some(self.values)
    }
}

#[inline(always)]
fn at_or_zero(values: &[f32], index: usize) -> f32 {
    // Cold, so that the usual way through a loop takes no jump.
    #[cold]
    fn past_the_end() -> f32 {
        0.0
    }
    values.get(index).copied().unwrap_or_else(past_the_end)
}

impl Features for SparseRow<'_> {
    const SPARSE: bool = true;
    type With<'b>
        = SparseRow<'b>
    where
        Self: 'b;

    #[inline(always)]
    fn shortened<'b>(self) -> SparseRow<'b>
    where
        Self: 'b,
    {
        self
    }

    #[inline(always)]
    fn values(&self) -> &[f32] {
        self.values
    }

    #[inline(always)]
    fn entries(self) -> impl Iterator<Item = (usize, f32)> {
        self.indices.iter().zip(self.values).map(|(&index, &value)| (index as usize, value))
    }

    #[inline(always)]
    fn dot(self, math: impl Arithmetic, w: &[f32]) -> f32 {
        if let Some(x) = self.as_dense(self.values.len().min(w.len())) {
            return x.dot(math, w);
        }
        // Multiplying by zero, not skipping, lets a NaN past the width show.
        math.sum_scattered(self.entries().map(|(at, x)| (at, at_or_zero(w, at) * x)))
    }

    #[inline(always)]
    fn squared_norm(self, math: impl Arithmetic, width: usize) -> f32 {
        math.sum_scattered(self.entries().map(|(at, x)| (at, if at < width { x * x } else { 0.0 })))
    }

    #[inline(always)]
    fn add_to(self, math: impl Arithmetic, w: &mut [f32], width: usize, step: f32) {
        if let Some(x) = self.as_dense(width) {
            return x.add_to(math, w, width, step);
        }
        let w = w.get_mut(..width).unwrap_or_default();
        for (index, value) in self.entries() {
            if let Some(w) = w.get_mut(index) {
                *w += step * value;
            }
        }
    }

    #[inline(always)]
    fn with_values<'b>(self, values: &'b [f32]) -> SparseRow<'b>
    where
        Self: 'b,
    {
        SparseRow { indices: self.indices, values }
    }

    #[inline(always)]
    fn scale<'b>(
        self,
        math: impl Arithmetic,
        _: &[f32],
        scale: &[f32],
        out: &'b mut [f32],
    ) -> &'b [f32] {
        if let Some(x) = self.as_dense(scale.len()) {
            math.map::<Product, 2>(out, [scale, x]);
        } else {
            for (out, (index, value)) in out.iter_mut().zip(self.entries()) {
                *out = at_or_zero(scale, index) * value;
            }
        }
        // Indices ascend, so entries that did not fit lie past the width.
        out.get(..self.values.len()).unwrap_or(out)
    }
}
