//! Random sets that a known hyperplane separates.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::error;
use crate::{Dataset, Result};

/// Two classes, `0` and `1`, with the figures of the perceptron convergence theorem.
///
/// The theorem sees each row with a constant 1 appended, and the bias as one more weight. In those
/// terms the hyperplane has length 1, and the classic rule makes at most (R/γ)² updates.
///
/// ```
/// let set = perceptron_data::Separable::generate(100, 8, 0.1, 42)?;
/// assert!(set.margin >= 0.1 && set.radius <= 3.5);
/// assert_eq!(set.data.arrays::<8>()?.len(), 100);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separable {
    /// The rows and their labels. Class 1 is on the positive side.
    pub data: Dataset,
    /// The hyperplane's weights.
    pub weights: Vec<f64>,
    /// The hyperplane's bias.
    pub bias: f64,
    /// γ: the least of y·(w·x + b) over the rows.
    pub margin: f64,
    /// R: the greatest length of a row with the 1 appended.
    pub radius: f64,
}

impl Separable {
    /// Draws features from -1 to 1, and moves each row at least `margin` from the hyperplane.
    ///
    /// Both classes occur. The same arguments give the same bits on every platform.
    pub fn generate(rows: usize, width: usize, margin: f64, seed: u64) -> Result<Self> {
        if rows < 2 || width == 0 || !(1e-4..=1e6).contains(&margin) {
            let needs = "2 rows or more, a feature or more, and a margin from 0.0001 to 1000000";
            return Err(error!(Usage, "a set needs {needs}, not {rows}, {width} and {margin}"));
        }
        let mut values = Vec::new();
        values.try_reserve_exact(rows.saturating_mul(width))?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut draw = || 2.0 * random.random::<f64>() - 1.0;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut weights: Vec<f64> = (0..width).map(|_| draw()).collect();
        let bias = 0.2 * draw();
        let reach = 1.0 - bias * bias;
        let scale = libm::sqrt(reach / dot(&weights, &weights));
        weights.iter_mut().for_each(|weight| *weight *= scale);

        let (mut labels, mut row) = (Vec::with_capacity(rows), vec![0.0; width]);
        let (mut least, mut longest) = (f64::INFINITY, 0.0);
        while labels.len() < rows {
            row.fill_with(&mut draw);
            let score = dot(&weights, &row) + bias;
            let positive = if labels.len() == 1 { labels[0] == 0 } else { score >= 0.0 };
            let sign = if positive { 1.0 } else { -1.0 };
            let step = (sign * (score.abs() + margin) - score) / reach;
            row.iter_mut().zip(&weights).for_each(|(x, w)| *x = f64::from((*x + step * w) as f32));
            // Rounding to f32 can bring a row just inside the margin; it is then drawn again.
            let distance = sign * (dot(&weights, &row) + bias);
            if distance >= margin {
                (least, longest) = (least.min(distance), dot(&row, &row).max(longest));
                values.extend(row.iter().map(|&x| x as f32));
                labels.push(u8::from(positive));
            }
        }
        let data = Dataset::from_values(&values, width, &labels)?;
        Ok(Self { data, weights, bias, margin: least, radius: libm::sqrt(longest + 1.0) })
    }
}
