//! The definition of the arithmetic, and what microcontrollers run.
//!
//! Plain loops and indices are what both kinds of build need: for speed they unroll into
//! registers, and for size they stay a few dozen bytes with no bounds check left.
#![cfg(any(test, not(feature = "simd")))]

use super::{Arithmetic, Formula, LANES, afresh, is_spilled, shortest, sum_lanes};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar;

#[inline(always)]
fn term<F: Formula<M>, const M: usize>(inputs: &[&[f32]; M], index: usize) -> f32 {
    let mut values = [0.0; M];
    for_inputs!(i in M => values[i] = if index < inputs[i].len() { inputs[i][index] } else { 0.0 });
    F::of(values)
}

impl Arithmetic for Scalar {
    #[inline(always)]
    fn sum<F: Formula<M>, const M: usize>(self, inputs: [&[f32]; M]) -> f32 {
        let len = shortest(&inputs);
        // Adding to −0 changes nothing, so the compiler drops each lane's first addition.
        let mut lanes = [-0.0; LANES];
        let mut start = 0;
        while start < len {
            let mut j = 0;
            while j < LANES && start + j < len {
                lanes[j] += term::<F, M>(&inputs, start + j);
                j += 1;
            }
            start += LANES;
        }
        sum_lanes(&mut lanes, len)
    }

    #[inline(always)]
    fn map<F: Formula<M>, const M: usize>(self, out: &mut [f32], inputs: [&[f32]; M]) {
        for (index, out) in out.iter_mut().enumerate().take(shortest(&inputs)) {
            *out = term::<F, M>(&inputs, index);
        }
    }

    #[inline(always)]
    fn add_scaled(self, w: &mut [f32], step: f32, x: &[f32]) {
        if is_spilled(w) {
            // Hides the weights, as `afresh` hides the row.
            core::hint::black_box(w.as_mut_ptr());
        }
        for (w, x) in w.iter_mut().zip(afresh(x)) {
            *w += step * x;
        }
    }
}
