//! What the training rows looked like, for exports that are made without them.

use perceptron_data::Features;
use serde::{Deserialize, Serialize};

use crate::part::Part;

/// Wider models fit no chip, so they keep no profile.
const MAX_WIDTH: usize = 1 << 16;

/// The least and the greatest value of each feature. Empty for very wide models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) least: Vec<f32>,
    pub(crate) greatest: Vec<f32>,
}

impl Profile {
    /// Widens the ranges to take in these rows.
    pub(crate) fn add(&mut self, part: Part<'_>, width: usize) {
        if width > MAX_WIDTH {
            return;
        }
        let widen = |(least, greatest): (&mut f32, &mut f32), x: f32| {
            *least = if x < *least { x } else { *least };
            *greatest = if x > *greatest { x } else { *greatest };
        };
        let start = if let Features::Sparse(_) = part.features { 0.0 } else { f32::MAX };
        self.least.resize(width, start);
        self.greatest.resize(width, -start);
        for row in part.rows() {
            match part.features {
                Features::Dense(rows) => {
                    let ranges = self.least.iter_mut().zip(&mut self.greatest);
                    ranges.zip(&rows.values[row * width..]).for_each(|(range, &x)| widen(range, x));
                }
                Features::Sparse(rows) => {
                    for entry in rows.starts[row]..rows.starts[row + 1] {
                        let index = rows.indices[entry] as usize;
                        widen(
                            (&mut self.least[index], &mut self.greatest[index]),
                            rows.values[entry],
                        );
                    }
                }
            }
        }
    }

    pub(crate) fn is_sound(&self, width: usize) -> bool {
        let is_range = |(least, greatest): (&f32, &f32)| {
            least <= greatest && least.is_finite() && greatest.is_finite()
        };
        [0, width].contains(&self.least.len())
            && self.least.len() == self.greatest.len()
            && self.least.iter().zip(&self.greatest).all(is_range)
    }
}
