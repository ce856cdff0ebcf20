//! Copies of the training loop for narrow rows on hosts.
//!
//! On a narrow row, the tests and loops that serve every width, rule and weighting cost more than
//! the arithmetic. So the commonest run, a plain rule on unweighted dense rows, gets a copy of the
//! same source for each range of widths. In each the compiler sees what was tested, folds the rest
//! away, and can hold the weights in registers.

use core::hint::black_box;

use crate::{Shape, planes::View};

/// `dispatch!` for a run on rows `$X` of shape `$S`, which is plain if `$is_plain`.
///
/// `$known` is bound to a [`Known`], and `$body` is compiled for each.
macro_rules! specialise {
    ($S:ty, $X:ty, $shape:expr, $is_plain:expr, ($math:ident, $known:ident) => $body:expr) => {
        $crate::narrow::specialise!(
            $S, $X, $shape, $is_plain, ($math, $known) => $body;
            (1, 4, 16), (1, 16, 16), (17, 32, 32), (33, 48, 48), (49, 64, 64)
        )
    };
    (
        $S:ty, $X:ty, $shape:expr, $is_plain:expr, ($math:ident, $known:ident) => $body:expr;
        $(($least:literal, $most:literal, $stride:literal)),*
    ) => {{
        use $crate::narrow::{Known, may_be};
        let (shape, is_plain): ($S, bool) = ($shape, $is_plain);
        $(if const { cfg!(feature = "simd") && !<$X>::SPARSE && may_be::<$S>($least, $most) }
            && is_plain
            && shape.planes() == 1
            && ($least..=$most).contains(&shape.width())
        {
            dispatch!($math => {
                let $known = Known::<$S, $stride>(shape.known::<$least, $most>());
                $body
            })
        } else)* {
            dispatch!($math => {
                let $known = Known::<$S, 0>(shape);
                $body
            })
        }
    }};
}
pub(crate) use specialise;

/// Whether a shape can have one plane and a width in this range.
pub(crate) const fn may_be<S: Shape>(least: usize, most: usize) -> bool {
    match S::FIXED {
        Some((width, planes)) => planes == 1 && least <= width && width <= most,
        None => true,
    }
}

/// A shape in a plain run on rows that pad to `STRIDE` or, where that is 0, in any run.
#[derive(Clone, Copy)]
pub(crate) struct Known<S, const STRIDE: usize>(pub(crate) S);

impl<S: Shape, const STRIDE: usize> Known<S, STRIDE> {
    #[inline(always)]
    pub(crate) fn is_plain(self) -> bool {
        STRIDE > 0
    }

    /// A local copy of a vector, with padding. It is empty unless the run is plain.
    #[inline(always)]
    pub(crate) fn local(self, original: &[f32]) -> [f32; STRIDE] {
        let mut values = [0.0; STRIDE];
        values.iter_mut().zip(original).for_each(|(to, from)| *to = *from);
        // A copy of unknown length would otherwise tie the values to memory.
        if self.is_plain() { black_box(values) } else { values }
    }

    /// Calls `body` with `planes`, or with a local copy that is then written back.
    #[inline(always)]
    pub(crate) fn with_planes<R>(
        self,
        planes: View<S, &mut [f32]>,
        body: impl FnOnce(View<S, &mut [f32]>) -> R,
    ) -> R {
        let (mut weights, mut bias) = (self.local(planes.weights), [planes.as_ref().bias(0)]);
        let result = body(match self.is_plain() {
            true => View { shape: self.0, stride: STRIDE, weights: &mut weights, bias: &mut bias },
            false => View { weights: &mut *planes.weights, bias: &mut *planes.bias, ..planes },
        });
        if self.is_plain() {
            let weights = black_box(weights);
            planes.weights.iter_mut().zip(weights).for_each(|(to, from)| *to = from);
            planes.bias.fill(bias[0]);
        }
        result
    }
}
