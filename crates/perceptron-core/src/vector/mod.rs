//! Vector arithmetic, with the same bits on every target.
//!
//! [`Scalar`] is the definition. Lane `j` of 16 sums terms `j`, `j + 16`, …; lanes 8 apart are
//! added, then lanes 4 apart, then `(l0 + l1) + (l2 + l3)`. Every operation rounds on its own.
//! Only the sign of a zero sum is left open, and adding a bias removes it.

use core::ops::{Add, Mul, Sub};

pub(crate) mod integer;
mod scalar;
#[cfg(feature = "simd")]
pub(crate) mod simd;
#[cfg(all(test, feature = "simd"))]
mod tests;

#[cfg(any(test, not(feature = "simd")))]
pub(crate) use scalar::Scalar;
#[cfg(feature = "simd")]
pub(crate) use simd::{dispatch, prefetch};

pub(crate) const LANES: usize = 16;

/// Evaluates `$body` with `$math` bound to the best [`Arithmetic`] that the machine has.
#[cfg(not(feature = "simd"))]
macro_rules! dispatch {
    ($math:pat => $body:expr) => {{
        let $math = $crate::vector::Scalar;
        $body
    }};
}
#[cfg(not(feature = "simd"))]
pub(crate) use dispatch;

#[cfg(not(feature = "simd"))]
#[inline(always)]
pub(crate) fn prefetch<T>(_: *const T) {}

/// An `f32`, or a vector of them.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Number for T {}

/// A formula of `M` inputs that is applied element by element. Zeros must give zero.
pub trait Formula<const M: usize> {
    fn of<T: Number>(inputs: [T; M]) -> T;
}

/// `a·b`
pub(crate) struct Product;
impl Formula<2> for Product {
    #[inline(always)]
    fn of<T: Number>([a, b]: [T; 2]) -> T {
        a * b
    }
}

/// `w·(x − centre)`
pub(crate) struct CentredProduct;
impl Formula<3> for CentredProduct {
    #[inline(always)]
    fn of<T: Number>([w, x, centre]: [T; 3]) -> T {
        w * (x - centre)
    }
}

/// `(a − b)²`
pub(crate) struct SquaredDifference;
impl Formula<2> for SquaredDifference {
    #[inline(always)]
    fn of<T: Number>([a, b]: [T; 2]) -> T {
        (a - b) * (a - b)
    }
}

/// One way to compute the definition. Inputs are cut to the shortest of them.
///
/// An output that is longer than the inputs has padding, which must be zero and stays zero.
pub trait Arithmetic: Copy {
    /// The sum of the formula over all elements.
    fn sum<F: Formula<M>, const M: usize>(self, inputs: [&[f32]; M]) -> f32;

    /// Four sums at once, which lets them share loads and the final additions.
    #[inline(always)]
    fn sum4<F: Formula<M>, const M: usize>(self, inputs: [[&[f32]; M]; 4]) -> [f32; 4] {
        inputs.map(|inputs| self.sum::<F, M>(inputs))
    }

    /// Writes the formula of each element to `out`.
    fn map<F: Formula<M>, const M: usize>(self, out: &mut [f32], inputs: [&[f32]; M]);

    /// `w += step·x`, for a finite `step`.
    fn add_scaled(self, w: &mut [f32], step: f32, x: &[f32]);

    /// The sum of 16 lanes.
    fn sum_lanes(self, lanes: [f32; LANES]) -> f32;

    #[inline(always)]
    fn dot(self, a: &[f32], b: &[f32]) -> f32 {
        self.sum::<Product, 2>([a, b])
    }
}

#[inline(always)]
fn shortest<const M: usize>(inputs: &[&[f32]; M]) -> usize {
    let mut len = usize::MAX;
    for input in inputs {
        len = len.min(input.len());
    }
    len
}
