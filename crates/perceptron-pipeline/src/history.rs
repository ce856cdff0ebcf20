//! A record of how a model was trained.

use perceptron_core::{Epoch, Report};
use serde::{Deserialize, Serialize};

use crate::Algorithm;

/// Enough points for a smooth curve.
const MAX_POINTS: usize = 1024;

/// How a model's latest run of training went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// η.
    pub learning_rate: f32,
    /// The rows trained on.
    pub rows: u64,
    /// Why it stopped, and after how much.
    pub report: Report,
    /// Each epoch; of a long run, evenly spaced ones and the last.
    pub curve: Vec<Epoch>,
}

/// Gathers a [`History::curve`] in bounded memory.
#[derive(Debug, Default)]
pub(crate) struct Curve {
    points: Vec<Epoch>,
    /// One epoch in `2^thinning` is kept.
    thinning: u32,
    seen: u32,
    last: Option<Epoch>,
}

impl Curve {
    pub(crate) fn add(&mut self, mut epoch: Epoch) {
        // JSON has no infinity.
        epoch.loss = epoch.loss.min(f32::MAX);
        if self.points.len() == MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.thinning += 1;
        }
        if self.seen.trailing_zeros() >= self.thinning {
            self.points.push(epoch);
        }
        (self.seen, self.last) = (self.seen + 1, Some(epoch));
    }

    pub(crate) fn finish(mut self) -> Vec<Epoch> {
        self.points.extend(self.last.filter(|last| self.points.last() != Some(last)));
        self.points
    }
}
