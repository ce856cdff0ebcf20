//! The definition of the arithmetic, and what microcontrollers run.
#![cfg(any(test, not(feature = "simd")))]

use super::{Arithmetic, Formula, LANES, shortest, sum_lanes};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar;

#[inline(always)]
fn term<F: Formula<M>, const M: usize>(inputs: &[&[f32]; M], index: usize) -> f32 {
    let mut values = [0.0; M];
    for (value, input) in values.iter_mut().zip(inputs) {
        *value = input.get(index).copied().unwrap_or(0.0);
    }
    F::of(values)
}

impl Arithmetic for Scalar {
    #[inline(always)]
    fn sum<F: Formula<M>, const M: usize>(self, inputs: [&[f32]; M]) -> f32 {
        let len = shortest(&inputs);
        let mut lanes = [0.0; LANES];
        for (j, lane) in lanes.iter_mut().enumerate().take(len) {
            *lane = term::<F, M>(&inputs, j);
        }
        for block in 1..len.div_ceil(LANES) {
            for (j, lane) in lanes.iter_mut().enumerate().take(len - block * LANES) {
                *lane += term::<F, M>(&inputs, block * LANES + j);
            }
        }
        sum_lanes(lanes, len)
    }

    #[inline(always)]
    fn map<F: Formula<M>, const M: usize>(self, out: &mut [f32], inputs: [&[f32]; M]) {
        for (index, out) in out.iter_mut().enumerate().take(shortest(&inputs)) {
            *out = term::<F, M>(&inputs, index);
        }
    }

    #[inline(always)]
    fn add_scaled(self, w: &mut [f32], step: f32, x: &[f32]) {
        for (w, x) in w.iter_mut().zip(x) {
            *w += step * x;
        }
    }
}
