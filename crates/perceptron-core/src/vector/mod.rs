//! Vector arithmetic, with the same bits on every target.
//!
//! [`Scalar`] is the definition. Lane `j` of 16 sums terms `j`, `j + 16`, …; lanes 8 apart are
//! added, then lanes 4 apart, then `(l0 + l1) + (l2 + l3)`. Every operation rounds on its own.
//! Only the sign of a zero sum is left open, and adding a bias removes it.

use core::{
    hint::select_unpredictable,
    ops::{Add, Mul, Sub},
};

/// Evaluates `$body` for each of a formula's inputs. A build for size would not unroll a loop.
macro_rules! for_inputs {
    ($i:ident in $count:expr => $body:expr) => {
        const { assert!($count <= 3) };
        for_inputs!($i in $count => $body; 0, 1, 2)
    };
    ($i:ident in $count:expr => $body:expr; $($index:literal),*) => {$(
        if $index < $count {
            let $i = $index % $count;
            $body;
        }
    )*};
}

pub(crate) mod integer;
mod scalar;
#[cfg(feature = "simd")]
pub(crate) mod simd;
#[cfg(all(test, feature = "simd"))]
mod tests;

#[cfg(any(test, not(feature = "simd")))]
pub(crate) use scalar::Scalar;
#[cfg(feature = "simd")]
pub(crate) use simd::{dispatch, dispatch_if_modern, prefetch};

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

/// IEEE 754 fixes every bit of a root, so hosts can take the form that the compiler vectorises.
#[inline(always)]
pub(crate) fn sqrt(value: f32) -> f32 {
    #[cfg(feature = "simd")]
    return value.sqrt();
    #[cfg(not(feature = "simd"))]
    libm::sqrtf(value)
}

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
/// Whatever a slice has beyond that length is padding, which may be read and written. It must be
/// zero, or finite where the formula multiplies it by another input's zeros.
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

    /// The [`Race`] of at least four scores, which `four` gives from any of them on.
    #[inline(always)]
    fn race(self, count: usize, apart: usize, four: impl Fn(usize) -> [f32; 4]) -> Race {
        Race::among(
            count,
            apart,
            |_| true,
            |entrant| {
                let first = entrant.min(count - 4);
                four(first)[(entrant - first) % 4]
            },
        )
    }

    /// The sum of terms that come with their elements' places, which ascend.
    #[inline(always)]
    fn sum_scattered(self, terms: impl Iterator<Item = (usize, f32)>) -> f32 {
        let mut lanes = [0.0; LANES];
        for (index, term) in terms {
            lanes[index % LANES] += term;
        }
        sum_lanes(&mut lanes, LANES)
    }

    /// A place from `start` on, before which each `sign·(sum + bias)` is finite and above `margin`.
    /// Vectors find the last such place sooner than a loop could test those before it.
    #[inline(always)]
    fn clear_until(
        self,
        _sums_and_signs: [&[f32]; 2],
        _bias: f32,
        _margin: f32,
        start: usize,
    ) -> usize {
        start
    }

    #[inline(always)]
    fn dot(self, a: &[f32], b: &[f32]) -> f32 {
        self.sum::<Product, 2>([a, b])
    }
}

/// Sums the lanes, of which only the first `used` hold anything.
#[inline(always)]
fn sum_lanes(lanes: &mut [f32; LANES], used: usize) -> f32 {
    // One loop with no bounds check, which is what a build for size needs.
    let mut j = used.min(LANES);
    while j > 4 {
        j -= 1;
        lanes[(j - if j < 8 { 4 } else { 8 }) % LANES] += lanes[j % LANES];
    }
    (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
}

/// The best of several scores, with one set apart.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// The later of those that tie, or `usize::MAX` if none took part.
    pub(crate) leader: usize,
    pub(crate) best: f32,
    /// The score set apart, or 0 if there is none. NaN if any score is not finite.
    pub(crate) apart: f32,
}

impl Race {
    #[inline(always)]
    pub(crate) fn among(
        count: usize,
        apart: usize,
        takes_part: impl Fn(usize) -> bool,
        score: impl Fn(usize) -> f32,
    ) -> Self {
        let mut race = Self { leader: usize::MAX, best: f32::NEG_INFINITY, apart: 0.0 };
        let mut all_finite = true;
        for entrant in 0..count {
            let score = score(entrant);
            let is_ahead = (entrant != apart) & takes_part(entrant) & (score >= race.best);
            race.leader = select_unpredictable(is_ahead, entrant, race.leader);
            race.best = select_unpredictable(is_ahead, score, race.best);
            race.apart = select_unpredictable(entrant == apart, score, race.apart);
            all_finite &= score.is_finite();
        }
        Self { apart: if all_finite { race.apart } else { f32::NAN }, ..race }
    }
}

#[inline(always)]
fn shortest<const M: usize>(inputs: &[&[f32]; M]) -> usize {
    let mut len = usize::MAX;
    for_inputs!(i in M => len = len.min(inputs[i].len()));
    len
}

/// Whether these are too many values to stay in a chip's floating-point registers.
#[inline(always)]
fn is_spilled(values: &[f32]) -> bool {
    cfg!(all(target_abi = "eabihf", not(feature = "simd"))) && values.len() > LANES
}

/// The same slice, which the compiler must load anew. It would otherwise keep what a score has
/// loaded for the update that may follow, at the cost of a copy on the stack.
#[allow(unsafe_code)]
#[inline(always)]
pub(crate) fn afresh(values: &[f32]) -> &[f32] {
    if is_spilled(values) {
        let start = core::hint::black_box(values.as_ptr());
        // SAFETY: `black_box` returns its argument, so this is the slice that was given.
        unsafe { core::slice::from_raw_parts(start, values.len()) }
    } else {
        values
    }
}
