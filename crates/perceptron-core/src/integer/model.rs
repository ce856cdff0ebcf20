//! The frozen 16-bit model.

use super::{checked, span, winner};
use crate::{
    Binary, Error, ErrorKind, Fixed, Label, Multi, Shape, error::check_length, shape::Buffer,
    vector::integer::dot,
};

/// A linear model with `i16` weights and inputs and an `i32` score. It only predicts.
///
/// No input can overflow the score, because every weight vector has `32768·Σ|w| + |b| < 2³¹`.
/// Ties go as in a [`Model`](crate::Model). A [`Quantiser`](crate::Quantiser) makes the inputs.
///
/// ```
/// # use perceptron_core::*;
/// let model = BinaryIntModel::new([[300, -400]], [1000])?;
/// assert!(model.predict(&[10, 10])?);
/// assert!(BinaryIntModel::new([[30_000; 3]], [0]).is_err()); // it could overflow
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct IntModel<S: Shape> {
    pub(super) shape: S,
    pub(super) weights: S::Matrix<i16>,
    pub(super) bias: S::PerPlane<i32>,
    pub(super) taught: S::PerPlane<bool>,
}

/// An [`IntModel`] of `N` features and two classes.
pub type BinaryIntModel<const N: usize> = IntModel<Binary<N>>;

/// An [`IntModel`] of `N` features and `K` classes.
pub type MultiIntModel<const N: usize, const K: usize> = IntModel<Multi<N, K>>;

/// An [`IntModel`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynIntModel = IntModel<crate::Dynamic>;

impl<const N: usize, const P: usize, L: Label> IntModel<Fixed<N, P, L>> {
    /// The model with these weight vectors and biases, unless some input could overflow it.
    pub const fn new(weights: [[i16; N]; P], bias: [i32; P]) -> Result<Self, Error> {
        let mut plane = 0;
        while plane < P {
            let (mut reach, mut i) = (bias[plane].unsigned_abs(), 0);
            while i < N {
                reach = reach.saturating_add((weights[plane][i].unsigned_abs() as u32) << 15);
                i += 1;
            }
            if reach > i32::MAX as u32 {
                return Err(ErrorKind::WeightsTooLarge.into_error());
            }
            plane += 1;
        }
        Ok(Self { shape: Fixed::SHAPE, weights, bias: [bias], taught: [[true; P]] })
    }

    /// Says which classes were taught: the others never win. One weight vector has no such mark.
    pub const fn with_taught(mut self, taught: [bool; P]) -> Self {
        if P > 1 {
            self.taught = [taught];
        }
        self
    }
}

impl<S: Shape> IntModel<S> {
    /// The number of features, classes and weight vectors.
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The weight vectors: one for two classes, else one a class.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = &[i16]> {
        (0..self.shape.planes()).map(|plane| self.vector(plane))
    }

    /// The bias of each weight vector.
    #[must_use]
    pub fn bias(&self) -> &[i32] {
        self.bias.flat()
    }

    /// The class of a quantised row.
    #[inline]
    pub fn predict(&self, q: &S::Values<i16>) -> Result<S::Label, Error> {
        let q = checked(self.shape, q)?;
        Ok(Label::from_index(winner(self.taught.flat(), |plane| self.score(plane, q))?))
    }

    /// The score of each weight vector, written to `scores`.
    pub fn scores(&self, q: &S::Values<i16>, scores: &mut [i32]) -> Result<(), Error> {
        check_length("places for scores", self.shape.planes(), scores.len())?;
        let q = checked(self.shape, q)?;
        scores.iter_mut().enumerate().for_each(|(plane, score)| *score = self.score(plane, q));
        Ok(())
    }

    #[inline(always)]
    fn vector(&self, plane: usize) -> &[i16] {
        self.weights.flat().get(span(self.shape, plane)).unwrap_or_default()
    }

    #[inline(always)]
    fn score(&self, plane: usize, q: &[i16]) -> i32 {
        dot(self.bias().get(plane).copied().unwrap_or(0), self.vector(plane), q)
    }
}
