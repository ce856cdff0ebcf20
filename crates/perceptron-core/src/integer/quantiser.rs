//! From features in their own units to 16-bit inputs.

use crate::{
    Error, Fixed, Label, Moments, Samples, Shape,
    error::{check_finite, check_length},
    shape::Buffer,
};

/// One standard deviation of a quantised feature, and the input of the bias.
pub(super) const ONE: i32 = 1 << 10;

/// How one feature becomes an `i16`: `q = x·2^shift − zero`, the product cut towards 0, saturating.
///
/// The scale is a power of two, so a whole number gives the same `q` as a count and as an `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct InputScale {
    shift: i8,
    zero: i32,
}

impl InputScale {
    /// The largest `zero`. It is so far from the ends of an `i32` that what saturates there
    /// saturates as an `i16` too.
    const MAX_ZERO: i32 = 1 << 30;

    /// The scale with this `shift`, taken as at least −126, and this `zero`, taken within ±2³⁰.
    #[must_use]
    pub const fn new(shift: i8, zero: i32) -> Self {
        let zero = if zero.unsigned_abs() > Self::MAX_ZERO as u32 {
            zero.signum() * Self::MAX_ZERO
        } else {
            zero
        };
        Self { shift: if shift < -126 { -126 } else { shift }, zero }
    }

    /// The scale for a feature as it was seen in training. The mean becomes 0 and a deviation about
    /// 1,024, or less if `min` and `max` would otherwise come near saturating.
    #[must_use]
    pub fn for_feature(mean: f32, deviation: f32, min: f32, max: f32) -> Self {
        let [mean, deviation, min, max] = [mean, deviation, min, max].map(f64::from);
        let deviation = if max > min && deviation > 0.0 { deviation } else { 1.0 };
        let largest = (f64::from(ONE) * core::f64::consts::SQRT_2 / deviation)
            .min(f64::from(i16::MAX) / (1.25 * (max - mean).max(mean - min).abs()))
            .min(f64::from(Self::MAX_ZERO) / mean.abs());
        let scale = Self::new(libm::ilogb(largest).clamp(-126, 127) as i8, 0);
        Self::new(scale.shift, libm::round(mean * f64::from(scale.factor())) as i32)
    }

    /// The power of two that a feature is multiplied by.
    #[must_use]
    pub const fn shift(self) -> i8 {
        self.shift
    }

    /// What is then subtracted.
    #[must_use]
    pub const fn zero(self) -> i32 {
        self.zero
    }

    /// `2^shift`.
    #[must_use]
    pub const fn factor(self) -> f32 {
        f32::from_bits(((127 + self.shift as i32) as u32) << 23)
    }

    /// Quantises a measurement. NaN and infinity are refused.
    #[inline]
    pub fn quantise(self, x: f32) -> Result<i16, Error> {
        Ok(self.centred((check_finite(x)? * self.factor()) as i32))
    }

    /// Quantises a whole number, with no floating point.
    #[inline]
    #[must_use]
    pub fn quantise_count(self, x: i32) -> i16 {
        let by = u32::from(self.shift.unsigned_abs()).min(31);
        self.centred(if self.shift < 0 {
            // Towards 0, as a cast from `f32` goes.
            let size = x.unsigned_abs().unbounded_shr(self.shift.unsigned_abs().into()) as i32;
            if x < 0 { -size } else { size }
        } else if (x << by) >> by == x {
            x << by
        } else {
            (x >> 31) ^ i32::MAX
        })
    }

    #[inline]
    fn centred(self, scaled: i32) -> i16 {
        scaled.saturating_sub(self.zero).clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }
}

/// An [`InputScale`] for each feature.
///
/// ```
/// # use perceptron_core::*;
/// let quantiser = Quantiser::<Binary<2>>::fit(&[[101_323.0, 7.0], [101_327.0, 9.0]])?;
/// assert_eq!(quantiser.quantise(&[101_327.0, 7.5])?, [1024, -512]);
/// assert_eq!(quantiser.quantise_counts(&[0, 9]), [i16::MIN, 1024]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Quantiser<S: Shape> {
    pub(super) shape: S,
    pub(super) scales: S::Vector<InputScale>,
}

/// A [`Quantiser`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynQuantiser = Quantiser<crate::Dynamic>;

impl<const N: usize, const P: usize, L: Label> Quantiser<Fixed<N, P, L>> {
    /// The quantiser with these scales.
    pub const fn new(scales: [InputScale; N]) -> Self {
        Self { shape: Fixed::SHAPE, scales: [scales] }
    }

    /// The quantiser that these rows call for.
    pub fn fit(rows: &[[f32; N]]) -> Result<Self, Error> {
        let mut moments = Moments::new(Fixed::<N, P, L>::SHAPE);
        for (index, row) in rows.iter().enumerate() {
            let sample = Samples::new(core::slice::from_ref(row), &[false]);
            moments.add(sample).map_err(|error| error.kind().at(index))?;
        }
        let scaler = moments.standardiser()?;
        Ok(Self::new(core::array::from_fn(|i| {
            let column = || rows.iter().filter_map(|row| row.get(i).copied());
            let (min, max) = (column().fold(f32::MAX, f32::min), column().fold(f32::MIN, f32::max));
            InputScale::for_feature(scaler.centre[0][i], 1.0 / scaler.scale[0][i], min, max)
        })))
    }

    /// Quantises a row of measurements. NaN and infinity are refused.
    pub fn quantise(&self, x: &[f32; N]) -> Result<[i16; N], Error> {
        let mut q = [0; N];
        for ((q, &x), scale) in q.iter_mut().zip(x).zip(self.scales()) {
            *q = scale.quantise(x)?;
        }
        Ok(q)
    }

    /// Quantises a row of whole numbers, with no floating point.
    #[must_use]
    pub fn quantise_counts(&self, x: &[i32; N]) -> [i16; N] {
        core::array::from_fn(|i| self.scales[0][i].quantise_count(x[i]))
    }
}

impl<S: Shape> Quantiser<S> {
    /// The quantiser with these scales, for a model's or a learner's `shape`.
    pub fn from_scales(shape: S, scales: &[InputScale]) -> Result<Self, Error> {
        check_length("input scales", shape.width(), scales.len())?;
        let mut quantiser = Self { shape, scales: shape.vector() };
        quantiser.scales.flat_mut().iter_mut().zip(scales).for_each(|(to, from)| *to = *from);
        Ok(quantiser)
    }

    /// The scale of each feature.
    #[inline]
    #[must_use]
    pub fn scales(&self) -> &[InputScale] {
        self.scales.flat().get(..self.shape.width()).unwrap_or_default()
    }
}
