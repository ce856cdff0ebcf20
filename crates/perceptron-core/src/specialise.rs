//! Copies of the loops for the commonest runs on hosts.
//!
//! On a narrow or sparse row, the tests and loops that serve every width, rule and weighting cost
//! more than the arithmetic. So a *plain* run, which has two classes, no weights and steps of one
//! size, gets its own copy of the same source, and so does each range of narrow widths. In each the
//! compiler sees what was tested, folds the rest away, and can hold the weights in registers.

use core::hint::black_box;

use crate::{Shape, planes::View};

/// `dispatch!` for a run whose steps are plain if `$is_plain`. Rows are dense if `$is_dense`.
///
/// `$known` is bound to a [`Known`], and `$body` is compiled for each.
#[cfg(feature = "simd")]
macro_rules! specialise {
    ($S:ty, $shape:expr, $is_plain:expr, $is_dense:expr, ($math:ident, $known:ident) => $body:expr) => {
        $crate::specialise::specialise!(
            $S, $shape, $is_plain, ($math, $known) => $body;
            ($is_dense, 1, 4, 16), ($is_dense, 1, 16, 16), ($is_dense, 17, 32, 32),
            ($is_dense, 33, 48, 48), ($is_dense, 49, 64, 64), (!$is_dense, 1, 0x1000_0000, 0)
        )
    };
    (
        $S:ty, $shape:expr, $is_plain:expr, ($math:ident, $known:ident) => $body:expr;
        $(($applies:expr, $least:literal, $most:literal, $stride:literal)),*
    ) => {{
        use $crate::specialise::{Known, may_be};
        let (shape, is_plain): ($S, bool) = ($shape, $is_plain);
        'done: {
            $(if const { $applies && may_be::<$S>($least, $most) }
                && is_plain
                && shape.planes() == 1
                && ($least..=$most).contains(&shape.width())
            {
                $crate::vector::dispatch_if_modern!('done, $math => {
                    let $known = Known::<$S, $stride> { shape: shape.known::<$least, $most>(), is_plain: true };
                    $body
                })
            })*
            dispatch!($math => {
                let $known = Known::<$S, 0> { shape, is_plain: false };
                $body
            })
        }
    }};
}
#[cfg(not(feature = "simd"))]
macro_rules! specialise {
    ($S:ty, $shape:expr, $is_plain:expr, $is_dense:expr, ($math:ident, $known:ident) => $body:expr) => {{
        let _ = ($is_plain, $is_dense);
        let $known = $crate::specialise::Known::<$S, 0> { shape: $shape, is_plain: false };
        dispatch!($math => $body)
    }};
}
pub(crate) use specialise;

/// Whether a shape can have one plane and a width in this range.
#[cfg(feature = "simd")]
pub(crate) const fn may_be<S: Shape>(least: usize, most: usize) -> bool {
    match S::FIXED {
        Some((width, planes)) => planes == 1 && least <= width && width <= most,
        None => true,
    }
}

/// What a copy of the loop knows. `STRIDE` is the padded width of narrow rows, and else 0.
#[derive(Clone, Copy)]
pub(crate) struct Known<S, const STRIDE: usize> {
    pub(crate) shape: S,
    pub(crate) is_plain: bool,
}

impl<S: Shape, const STRIDE: usize> Known<S, STRIDE> {
    #[inline(always)]
    pub(crate) fn is_narrow(self) -> bool {
        STRIDE > 0
    }

    /// A local copy of a narrow vector, with padding.
    #[inline(always)]
    pub(crate) fn local(self, original: &[f32]) -> [f32; STRIDE] {
        let mut values = [0.0; STRIDE];
        values.iter_mut().zip(original).for_each(|(to, from)| *to = *from);
        // A copy of unknown length would otherwise tie the values to memory.
        if self.is_narrow() { black_box(values) } else { values }
    }

    /// Calls `body` with `planes`, or with a local copy.
    #[inline(always)]
    pub(crate) fn with_frozen<R>(
        self,
        planes: View<S, &[f32]>,
        body: impl FnOnce(View<S, &[f32]>) -> R,
    ) -> R {
        let (local_weights, local_bias) = (self.local(planes.weights), [planes.bias(0)]);
        let (stride, weights) = match self.is_narrow() {
            true => (STRIDE, &local_weights[..]),
            false => (planes.stride, planes.weights),
        };
        let bias = if self.is_plain { &local_bias } else { planes.bias };
        body(View { shape: self.shape, stride, weights, bias })
    }

    /// The same for planes that change: a local copy is then written back.
    #[inline(always)]
    pub(crate) fn with_planes<R>(
        self,
        planes: View<S, &mut [f32]>,
        body: impl FnOnce(View<S, &mut [f32]>) -> R,
    ) -> R {
        let (mut local_weights, mut local_bias) =
            (self.local(planes.weights), [planes.as_ref().bias(0)]);
        let (stride, weights) = match self.is_narrow() {
            true => (STRIDE, &mut local_weights[..]),
            false => (planes.stride, &mut *planes.weights),
        };
        let bias = if self.is_plain { &mut local_bias } else { &mut *planes.bias };
        let result = body(View { shape: self.shape, stride, weights, bias });
        if self.is_narrow() {
            let weights = black_box(local_weights);
            planes.weights.iter_mut().zip(weights).for_each(|(to, from)| *to = from);
        }
        if self.is_plain {
            planes.bias.fill(local_bias[0]);
        }
        result
    }
}
