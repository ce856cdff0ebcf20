//! The average of the weights over time, at no cost to a step that makes no update.
//!
//! An update made after `c` steps is missing from `c` of the weights averaged. So with
//! `lag = Σ c·update`, the average over `n` steps is `w − lag / n`. Scaling `lag` and `n` alike
//! leaves the average where it is and makes the past count for less: that bounds the horizon.

use crate::{
    Shape,
    planes::{Planes, Scores, View},
    row::Features,
    rule::Update,
    vector::Arithmetic,
};

/// The longest horizon: beyond it an `f32` no longer counts steps exactly.
pub(crate) const MAX_HORIZON: u32 = 1 << 24;

/// Steps are counted in this unit, which keeps the lag below the weights, so that it cannot
/// overflow where they do not.
const STEP: f32 = 1.0 / (16 * MAX_HORIZON) as f32;

/// The averaging of a run of steps.
pub(crate) struct Averaging<'a, S> {
    pub(crate) lag: View<S, &'a mut [f32]>,
    pub(crate) steps: u32,
    pub(crate) horizon: u32,
    pub(crate) is_on: bool,
}

impl<S: Shape> Averaging<'_, S> {
    /// Counts one step and its update.
    #[inline(always)]
    pub(crate) fn record(
        &mut self,
        math: impl Arithmetic,
        update: Option<Update>,
        x: impl Features,
    ) {
        if !self.is_on {
            return;
        }
        if let Some(update) = update {
            update.times(self.steps as i32 as f32 * STEP).apply(math, &mut self.lag, x);
        }
        self.steps += 1;
        if self.steps >= self.horizon {
            let kept = self.horizon / 2;
            let factor = kept as f32 / self.steps as f32;
            self.lag.weights.iter_mut().for_each(|lag| *lag *= factor);
            self.lag.bias.iter_mut().for_each(|lag| *lag *= factor);
            self.steps = kept;
        }
    }
}

/// `1 / n`, in the unit of the lag.
#[inline]
fn per_step(steps: u32) -> f32 {
    1.0 / (steps.max(1) as f32 * STEP)
}

/// Turns working weights into their average.
pub(crate) fn average<S: Shape>(weights: &mut Planes<S>, lag: &Planes<S>, steps: u32) {
    let per_step = per_step(steps);
    weights.values_mut().zip(lag.values()).for_each(|(w, lag)| *w -= lag * per_step);
}

/// The scores of the average, without forming it.
#[derive(Clone, Copy)]
pub(crate) struct AveragedScores<T> {
    pub(crate) working: T,
    pub(crate) lag: T,
    pub(crate) steps: u32,
}

impl<T: Scores> Scores for AveragedScores<T> {
    #[inline(always)]
    fn planes(self) -> usize {
        self.working.planes()
    }

    #[inline(always)]
    fn one(self, plane: usize) -> f32 {
        self.working.one(plane) - self.lag.one(plane) * per_step(self.steps)
    }
}
