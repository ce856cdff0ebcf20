//! Standardisation: measured over a set, or estimated as samples arrive.

use crate::{
    Error, ErrorKind, Label, Model, Rows, Samples, Shape,
    row::Features,
    rows::Table,
    samples::Set,
    shape::Buffer,
    vector::{dispatch, sqrt},
};

/// A spread below the inverse of this counts as none, so that folded weights stay finite.
const MAX_SCALE: f32 = 1e28;

/// A centre further from zero than this many deviations is not folded into the bias, where it
/// would cost more than 7 of a score's 24 bits.
const MAX_FOLDED_OFFSET: f32 = 128.0;

/// Sums over the columns of one or more sets, from which scaling follows.
///
/// `fit` gathers them itself. Gather them by hand for data that comes in batches, and pass them
/// to [`Recipe::prepare`](crate::Recipe::prepare).
#[derive(Clone, Debug, PartialEq)]
pub struct Moments<S: Shape> {
    shape: S,
    rows: u64,
    sparse: bool,
    /// Dense rows: the first row, which the sums are taken from so that an offset cancels
    /// nothing. Sparse rows: the largest magnitude.
    reference: S::Vector<f32>,
    sums: S::Vector<f64>,
    squares: S::Vector<f64>,
}

impl<S: Shape> Moments<S> {
    /// Sums over no rows, for a learner's [`shape`](crate::Recipe::shape).
    pub fn new(shape: S) -> Self {
        Self {
            shape,
            rows: 0,
            sparse: false,
            reference: shape.vector(),
            sums: shape.vector(),
            squares: shape.vector(),
        }
    }

    /// Adds the rows of a set. Their labels and weights play no part.
    pub fn add(&mut self, samples: Samples<'_, impl Rows<S>, impl Label>) -> Result<(), Error> {
        self.add_set(samples.checked(self.shape)?)
    }

    pub(crate) fn add_set<T: Table>(&mut self, set: Set<'_, T, impl Label>) -> Result<(), Error> {
        if self.rows > 0 && self.sparse != T::Features::SPARSE {
            return Err(ErrorKind::SparseCentred.into());
        }
        self.sparse = T::Features::SPARSE;
        dispatch!(_ => {
            for row in set.rows() {
                let (x, _) = set.get(row, self.shape.width())?;
                if !x.values().iter().fold(true, |finite, x| finite & x.is_finite()) {
                    return Err(ErrorKind::NotFinite.at(row));
                }
                self.add_row(x);
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn add_row<X: Features>(&mut self, x: X) {
        let (reference, squares) = (self.reference.flat_mut(), self.squares.flat_mut());
        if X::SPARSE {
            for (index, x) in x.entries() {
                if let (Some(largest), Some(squares)) =
                    (reference.get_mut(index), squares.get_mut(index))
                {
                    *largest = largest.max(x.abs());
                    *squares += f64::from(x) * f64::from(x);
                }
            }
        } else {
            if self.rows == 0 {
                reference.iter_mut().zip(x.values()).for_each(|(first, x)| *first = *x);
            }
            for (((sum, squares), first), x) in
                self.sums.flat_mut().iter_mut().zip(squares).zip(&*reference).zip(x.values())
            {
                let offset = f64::from(*x) - f64::from(*first);
                *sum += offset;
                *squares += offset * offset;
            }
        }
        self.rows += 1;
    }

    /// The scaling that these rows call for.
    pub fn standardiser(&self) -> Result<Standardiser<S>, Error> {
        let mut scaler = Standardiser::zeroed(self.shape);
        scaler.centred = !self.sparse;
        let outputs = scaler.centre.flat_mut().iter_mut().zip(scaler.scale.flat_mut());
        for ((centre, scale), (reference, mean, variance)) in outputs.zip(self.columns()?) {
            let spread = if self.sparse { reference.into() } else { libm::sqrt(variance) };
            let inverse = (1.0 / spread) as f32;
            (*centre, *scale) = (mean as f32, if inverse <= MAX_SCALE { inverse } else { 1.0 });
        }
        Ok(scaler)
    }

    /// The mean of `‖x‖²` over the rows, after any scaling.
    pub(crate) fn mean_squared_norm(&self, scaler: Option<&Standardiser<S>>) -> Result<f32, Error> {
        let mut total = 0.0;
        for (index, (_, mean, variance)) in self.columns()?.enumerate() {
            total += match scaler.and_then(|scaler| scaler.scale.flat().get(index)) {
                Some(&scale) => variance * f64::from(scale) * f64::from(scale),
                None => variance + mean * mean,
            };
        }
        Ok(total as f32)
    }

    /// Each column's reference, mean and variance. Sparse columns are taken to have a mean of 0.
    fn columns(&self) -> Result<impl Iterator<Item = (f32, f64, f64)>, ErrorKind> {
        if self.rows == 0 {
            return Err(ErrorKind::NoRows);
        }
        let rows = self.rows as f64;
        let columns = self.reference.flat().iter().zip(self.sums.flat()).zip(self.squares.flat());
        Ok(columns.take(self.shape.width()).map(move |((&reference, sum), squares)| {
            let (origin, offset) =
                (if self.sparse { 0.0 } else { f64::from(reference) }, sum / rows);
            (reference, origin + offset, (squares / rows - offset * offset).max(0.0))
        }))
    }
}

/// Scaling of each feature: `z = scale·(x − centre)`.
///
/// Dense columns get mean 0 and deviation 1, and a constant one keeps a scale of 1. Sparse columns
/// are divided by their largest magnitude, so that zeros stay zero.
///
/// ```
/// # use perceptron_core::*;
/// let mut moments = Moments::new(Perceptron::<2>::new().shape());
/// moments.add(Samples::new(&[[101_323.0, 7.0], [101_327.0, 7.0]], &[false, true]))?;
/// let scaler = moments.standardiser()?;
/// assert_eq!((scaler.centre(), scaler.scale()), (&[101_325.0, 7.0][..], &[0.5, 1.0][..]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Standardiser<S: Shape> {
    pub(crate) shape: S,
    pub(crate) centred: bool,
    pub(crate) centre: S::Vector<f32>,
    pub(crate) scale: S::Vector<f32>,
    /// While estimating online: what rounding has dropped from the centre.
    pub(crate) carry: S::Vector<f32>,
}

/// One column of a [`Standardiser`] that is estimating online.
#[derive(Clone, Copy)]
struct Estimate {
    centre: f32,
    carry: f32,
    /// 0 until the column has varied.
    scale: f32,
}

impl Estimate {
    /// Welford's update, in which the new value has the given `share`. It works on the inverse of
    /// the deviation and never squares a raw value, which could overflow.
    #[cfg_attr(feature = "simd", inline(always))]
    fn after(self, x: f32, share: f32) -> Self {
        let delta = (x - self.centre) - self.carry;
        let shift = self.carry + share * delta;
        let centre = self.centre + shift;
        let z = delta * self.scale;
        // Both cases share one root and one division, which lets hosts do many columns at once.
        let (above, below, growth) = if (self.scale > 0.0) & (z.abs() < 1e15) {
            (self.scale, 1.0, 1.0 + share * z * z)
        } else {
            (1.0, delta.abs(), share)
        };
        let scale = above / (below * sqrt((1.0 - share) * growth));
        Self {
            centre,
            carry: shift - (centre - self.centre),
            scale: if scale <= MAX_SCALE { scale } else { self.scale },
        }
    }
}

impl<S: Shape> Standardiser<S> {
    pub(crate) fn zeroed(shape: S) -> Self {
        Self {
            shape,
            centred: true,
            centre: shape.vector(),
            scale: shape.vector(),
            carry: shape.vector(),
        }
    }

    /// What is subtracted from each feature.
    #[inline(always)]
    #[must_use]
    pub fn centre(&self) -> &[f32] {
        self.centre.flat().get(..self.shape.width()).unwrap_or_default()
    }

    /// What each feature is then multiplied by.
    #[inline(always)]
    #[must_use]
    pub fn scale(&self) -> &[f32] {
        self.scale.flat().get(..self.shape.width()).unwrap_or_default()
    }

    /// Writes `x` as it would be scaled after [`observe`](Self::observe), and changes nothing.
    #[cfg_attr(feature = "simd", inline(always))]
    pub(crate) fn preview<'a>(
        &self,
        x: &[f32],
        share: f32,
        out: &'a mut [f32],
    ) -> Result<&'a [f32], ErrorKind> {
        let columns = self.centre.flat().iter().zip(self.carry.flat()).zip(self.scale.flat());
        let mut all_finite = true;
        for ((out, &x), ((&centre, &carry), &scale)) in out.iter_mut().zip(x).zip(columns) {
            let next = Estimate { centre, carry, scale }.after(x, share);
            all_finite &= next.carry.is_finite();
            *out = next.scale * (x - next.centre);
        }
        out.get(..x.len()).filter(|_| all_finite).ok_or(ErrorKind::NotFinite)
    }

    /// Moves the estimates towards `x`.
    #[cfg_attr(feature = "simd", inline(always))]
    pub(crate) fn observe(&mut self, x: &[f32], share: f32) {
        let columns =
            self.centre.flat_mut().iter_mut().zip(self.carry.flat_mut()).zip(self.scale.flat_mut());
        for (&x, ((centre, carry), scale)) in x.iter().zip(columns) {
            let next = Estimate { centre: *centre, carry: *carry, scale: *scale }.after(x, share);
            (*centre, *carry, *scale) = (next.centre, next.carry, next.scale);
        }
    }

    /// Turns a model of scaled rows, which has no centre of its own, into one of raw rows.
    pub fn fold(&self, mut model: Model<S>) -> Model<S> {
        let columns = || self.centre().iter().zip(self.scale());
        let is_kept = |centre: f32, scale: f32| (centre * scale).abs() > MAX_FOLDED_OFFSET;
        for (w, b) in model.planes.each_mut() {
            let mut bias = f64::from(*b);
            for (w, (&centre, &scale)) in w.iter_mut().zip(columns()) {
                *w *= scale;
                if !is_kept(centre, scale) {
                    bias -= f64::from(*w) * f64::from(centre);
                }
            }
            *b = bias as f32 + 0.0;
        }
        for (index, (&centre, &scale)) in columns().enumerate() {
            if is_kept(centre, scale)
                && let Some(kept) = model
                    .centre
                    .get_or_insert_with(|| self.shape.vector())
                    .flat_mut()
                    .get_mut(index)
            {
                *kept = centre;
            }
        }
        model
    }
}
