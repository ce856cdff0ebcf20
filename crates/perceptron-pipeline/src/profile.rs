//! What the training rows looked like, for exports that are made without them.

use perceptron_core::InputScale;
use perceptron_data::Features;
use serde::{Deserialize, Serialize};

use crate::part::{Part, copy_row};

/// Wider models fit no chip, so they keep no profile.
pub(crate) const MAX_WIDTH: usize = 1 << 16;

/// The range, mean and standard deviation of each feature. Empty for very wide models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    rows: u64,
    pub(crate) least: Vec<f32>,
    pub(crate) greatest: Vec<f32>,
    pub(crate) mean: Vec<f64>,
    pub(crate) deviation: Vec<f64>,
}

impl Profile {
    /// Takes in these rows.
    pub(crate) fn add(&mut self, part: Part<'_>, width: usize) {
        if width > MAX_WIDTH || part.len() == 0 {
            return;
        }
        // Sums are taken from the first dense row, so that an offset cancels nothing.
        let mut origin = vec![0.0; width];
        if let Features::Dense(_) = part.features {
            copy_row(part.features, part.row(0), &mut origin);
        }
        let (mut least, mut greatest) = (origin.clone(), origin.clone());
        let (mut sums, mut squares) = (vec![0.0; width], vec![0.0; width]);
        let mut take = |i: usize, x: f32| {
            let offset = f64::from(x) - f64::from(origin[i]);
            least[i] = if x < least[i] { x } else { least[i] };
            greatest[i] = if x > greatest[i] { x } else { greatest[i] };
            sums[i] += offset;
            squares[i] += offset * offset;
        };
        for row in part.rows() {
            match part.features {
                Features::Dense(rows) => {
                    let x = &rows.values[row * width..][..width];
                    (0..width).for_each(|i| take(i, x[i]));
                }
                Features::Sparse(rows) => (rows.starts[row]..rows.starts[row + 1])
                    .for_each(|entry| take(rows.indices[entry] as usize, rows.values[entry])),
            }
        }

        self.least.resize(width, f32::MAX);
        self.greatest.resize(width, f32::MIN);
        self.mean.resize(width, 0.0);
        self.deviation.resize(width, 0.0);
        self.rows = self.rows.saturating_add(part.len() as u64);
        let (rows, share) = (part.len() as f64, part.len() as f64 / self.rows as f64);
        for i in 0..width {
            let offset = sums[i] / rows;
            let variance = (squares[i] / rows - offset * offset).max(0.0);
            let gap = f64::from(origin[i]) + offset - self.mean[i];
            let earlier = self.deviation[i] * self.deviation[i] + share * gap * gap;
            self.deviation[i] = libm::sqrt((1.0 - share) * earlier + share * variance);
            self.mean[i] += share * gap;
            self.least[i] = self.least[i].min(least[i]);
            self.greatest[i] = self.greatest[i].max(greatest[i]);
        }
    }

    /// How each feature is best quantised.
    pub(crate) fn input_scales(&self) -> Vec<InputScale> {
        let scale = |i: usize| {
            let (mean, deviation) = (self.mean[i] as f32, self.deviation[i] as f32);
            InputScale::for_feature(mean, deviation, self.least[i], self.greatest[i])
        };
        (0..self.mean.len()).map(scale).collect()
    }

    pub(crate) fn is_sound(&self, width: usize) -> bool {
        let is_range = |(least, greatest): (&f32, &f32)| {
            least <= greatest && least.is_finite() && greatest.is_finite()
        };
        [0, width].contains(&self.least.len())
            && [self.greatest.len(), self.mean.len(), self.deviation.len()] == [self.least.len(); 3]
            && self.least.iter().zip(&self.greatest).all(is_range)
            // No `f32`s give more, and its square could overflow as further rows are added.
            && self.mean.iter().chain(&self.deviation).all(|value| value.abs() < 1e39)
    }
}
