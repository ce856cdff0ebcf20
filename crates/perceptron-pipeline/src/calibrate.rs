//! Fitting the temperature that turns scores into probabilities.

use crate::{Pipeline, error::Result, part::Part};

/// One number needs no more rows than this, nor more scores.
const MAX_ROWS: usize = 8192;
const MAX_SCORES: usize = 1 << 16;

/// One row's scores less the best of them, and what they should predict.
struct Scored {
    gaps: Vec<f64>,
    /// The mean gap under the target distribution.
    target: f64,
    weight: f64,
}

impl Pipeline {
    /// Sets the temperature that minimises the log loss on `part` against Platt's smoothed targets,
    /// which keep it finite where every row is right.
    pub(crate) fn calibrate(&mut self, part: Part<'_>, class_weights: &[f32]) -> Result<()> {
        let classes = self.schema.classes().len();
        let counts = part.class_counts(classes);
        let taught: Vec<usize> =
            (0..classes).filter(|&class| self.model.is_taught(class)).collect();
        let wanted = part.len().min(MAX_ROWS).min((MAX_SCORES / classes).max(256));
        // Steps of the golden ratio cover the rows evenly and fall in with no period in the labels.
        let spread = |i: usize| {
            ((u64::from((i as u32).wrapping_mul(0x9E37_79B9)) * part.len() as u64) >> 32) as usize
        };

        let mut rows = Vec::with_capacity(wanted);
        for i in 0..wanted {
            let row = part.row(if wanted == part.len() { i } else { spread(i) });
            let class = part.labels[row] as usize;
            let scores = self.scores(part.features, row)?;
            let score = |class: usize| match scores[..] {
                [score] => f64::from(score) * class as f64,
                _ => f64::from(scores[class]),
            };
            let best = taught.iter().map(|&class| score(class)).fold(f64::MIN, f64::max);
            let gaps: Vec<f64> = taught.iter().map(|&class| score(class) - best).collect();
            let (own, doubt) = (score(class) - best, 1.0 / (counts[class] as f64 + 2.0));
            let others = (gaps.iter().sum::<f64>() - own) / (taught.len().max(2) - 1) as f64;
            let weight = class_weights[class].into();
            rows.push(Scored { gaps, target: (1.0 - doubt) * own + doubt * others, weight });
        }
        let temperature = (1.0 / best_sharpness(&rows)) as f32;
        self.model.set_temperature(temperature.clamp(f32::MIN_POSITIVE, f32::MAX));
        Ok(())
    }
}

/// The inverse temperature with the least loss. The loss is convex in it, so this is Newton's
/// method, kept within a bracket.
fn best_sharpness(rows: &[Scored]) -> f64 {
    let typical =
        rows.iter().map(|row| -row.gaps.iter().sum::<f64>() / row.gaps.len() as f64).sum::<f64>()
            / rows.len() as f64;
    if typical <= 0.0 {
        return 1.0;
    }
    let (mut low, mut sharpness, mut high) = (1e-4 / typical, 2.0 / typical, 1e6 / typical);
    for _ in 0..50 {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for row in rows {
            let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
            for &gap in &row.gaps {
                let share = libm::exp(sharpness * gap);
                (total, first, second) =
                    (total + share, first + share * gap, second + share * gap * gap);
            }
            let mean = first / total;
            slope += row.weight * (mean - row.target);
            curvature += row.weight * (second / total - mean * mean);
        }
        *(if slope > 0.0 { &mut high } else { &mut low }) = sharpness;
        let newton = sharpness - slope / curvature;
        let next = if (low..=high).contains(&newton) { newton } else { libm::sqrt(low * high) };
        if (next - std::mem::replace(&mut sharpness, next)).abs() < 1e-3 * next {
            break;
        }
    }
    sharpness
}
