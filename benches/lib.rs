//! What the benchmarks share: generated rows, and the loop that a user might write instead.

use perceptron_core::{Dense, Order, Training};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Rows labelled by a hidden linear model, but for one in twenty.
#[derive(Debug)]
pub struct Noisy {
    /// The rows, one after another.
    pub values: Vec<f32>,
    /// Features in a row.
    pub width: usize,
    /// Each row's class.
    pub labels: Vec<u32>,
}

impl Noisy {
    /// The same arguments give the same rows.
    pub fn new(rows: usize, width: usize, classes: u32) -> Self {
        let mut random = SplitMix64::seed_from_u64(1);
        let mut draw =
            |count| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let (values, hidden) = (draw(rows * width), draw(classes as usize * width));
        let label = |(row, x): (usize, &[f32])| {
            let scores = hidden.chunks(width).map(|w| plain_dot(w, x)).zip(0..);
            let best = scores.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, class)| class);
            (best + u32::from(row % 20 == 0)) % classes
        };
        Self { labels: values.chunks(width).enumerate().map(label).collect(), values, width }
    }

    /// The rows, as learners take them.
    pub fn rows(&self) -> Dense<'_> {
        Dense { values: &self.values, width: self.width }
    }
}

/// Exactly this many epochs, as the peers run them.
pub fn exactly(epochs: u32, order: Order) -> Training {
    Training { order, epochs: Some(epochs), stop_when_converged: false, ..Training::default() }
}

/// The dot product as an iterator loop.
#[inline]
pub fn plain_dot(w: &[f32], x: &[f32]) -> f32 {
    w.iter().zip(x).map(|(w, x)| w * x).sum()
}

/// The classic rule as iterator loops.
#[inline]
pub fn plain_learn(w: &mut [f32], b: &mut f32, x: &[f32], label: bool) {
    let y = if label { 1.0 } else { -1.0 };
    if y * (plain_dot(w, x) + *b) <= 0.0 {
        w.iter_mut().zip(x).for_each(|(w, x)| *w += y * x);
        *b += y;
    }
}
