//! Fixed feature maps φ(x), which let a linear learner draw curved boundaries.

use crate::{Dense, Fixed, Kernel, Label, Standardiser};

/// A map from `N` features to `M`. Any closure of that type is one.
///
/// A [`Classifier`](crate::Classifier) standardises what a map gives it, and a [`Standardiser`]
/// is itself a map, to go before another.
///
/// ```
/// # use perceptron_core::*;
/// let phi = |&[a, b]: &[f32; 2]| [a, b, a * b];
/// let xor = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let mut learner = Perceptron::<3>::new();
/// learner.fit(&xor.map(|x| phi.map(&x)), &[false, true, true, false], Training::default())?;
/// assert!(!learner.predict(&phi.map(&[1.0, 1.0]))?);
/// # Ok::<(), Error>(())
/// ```
pub trait FeatureMap<const N: usize, const M: usize> {
    /// φ(x). A row that is not finite should give one that is not, so that learners refuse it.
    fn map(&self, x: &[f32; N]) -> [f32; M];

    /// This map, and then `next`.
    fn then<const K: usize>(self, next: impl FeatureMap<M, K>) -> impl FeatureMap<N, K>
    where
        Self: Sized,
    {
        move |x: &[f32; N]| next.map(&self.map(x))
    }
}

impl<F: Fn(&[f32; N]) -> [f32; M], const N: usize, const M: usize> FeatureMap<N, M> for F {
    fn map(&self, x: &[f32; N]) -> [f32; M] {
        self(x)
    }
}

fn scaled<const N: usize>(x: &[f32; N], centre: &[f32; N], scale: &[f32; N]) -> [f32; N] {
    core::array::from_fn(|i| scale[i] * (x[i] - centre[i]))
}

impl<const N: usize, const P: usize, L: Label> FeatureMap<N, N> for Standardiser<Fixed<N, P, L>> {
    fn map(&self, x: &[f32; N]) -> [f32; N] {
        scaled(x, &self.centre[0], &self.scale[0])
    }
}

/// Every product of 1 to `DEGREE` of `N` features, lowest degree first. The compiler checks that
/// `M` is their number, `C(N + DEGREE, DEGREE) − 1`.
///
/// ```
/// # use perceptron_core::*;
/// // a, b, a², ab, b²
/// assert_eq!(Polynomial::<2, 2, 5>.map(&[2.0, 3.0]), [2.0, 3.0, 4.0, 6.0, 9.0]);
/// ```
///
/// ```compile_fail
/// # use perceptron_core::*;
/// Polynomial::<2, 2, 6>.map(&[2.0, 3.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Polynomial<const N: usize, const DEGREE: usize, const M: usize>;

const fn terms(features: usize, degree: usize) -> usize {
    let (mut count, mut k) = (1, 1);
    while k <= degree {
        count = count * (features + k) / k;
        k += 1;
    }
    count - 1
}

impl<const N: usize, const DEGREE: usize, const M: usize> FeatureMap<N, M>
    for Polynomial<N, DEGREE, M>
{
    fn map(&self, x: &[f32; N]) -> [f32; M] {
        const { assert!(DEGREE > 0 && M == terms(N, DEGREE), "M must be C(N + DEGREE, DEGREE) - 1") };
        let mut out = [0.0; M];
        out.iter_mut().zip(x).for_each(|(out, x)| *out = *x);
        // Where the terms of the last degree that use no feature before `i` begin.
        let mut starts: [usize; N] = core::array::from_fn(|i| i);
        let mut filled = N;
        for _ in 1..DEGREE {
            let end = filled;
            for (start, x) in starts.iter_mut().zip(x) {
                for lower in core::mem::replace(start, filled)..end {
                    let term = x * out.get(lower).copied().unwrap_or(0.0);
                    out.get_mut(filled).into_iter().for_each(|out| *out = term);
                    filled += 1;
                }
            }
        }
        out
    }
}

/// The similarities of a scaled row to `M` landmark rows, as `perceptron train --kernel` uses them.
#[derive(Clone, Debug, PartialEq)]
pub struct Landmarks<const N: usize, const M: usize> {
    /// The measure of similarity.
    pub kernel: Kernel,
    /// Subtracted from each feature.
    pub centre: [f32; N],
    /// What each feature is then multiplied by.
    pub scale: [f32; N],
    /// The landmarks, already scaled.
    pub rows: [[f32; N]; M],
}

impl<const N: usize, const M: usize> FeatureMap<N, M> for Landmarks<N, M> {
    fn map(&self, x: &[f32; N]) -> [f32; M] {
        let mut out = [0.0; M];
        let landmarks = Dense { values: self.rows.as_flattened(), width: N };
        self.kernel.similarities(&scaled(x, &self.centre, &self.scale), landmarks, &mut out);
        out
    }
}
