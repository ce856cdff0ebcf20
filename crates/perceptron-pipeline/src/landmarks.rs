//! The kernel feature map: a row's similarities to some landmark rows.

use perceptron_core::{Dense, DynModel, Kernel};
use perceptron_data::Features;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    part::copy_row,
};

/// Landmark rows and the scaling that comes before them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Landmarks {
    /// The measure of similarity.
    pub kernel: Kernel,
    /// Subtracted from each feature.
    pub centre: Vec<f32>,
    /// What each feature is then multiplied by.
    pub scale: Vec<f32>,
    /// The landmarks, already scaled, one after another.
    pub rows: Vec<f32>,
}

impl Landmarks {
    /// The number of landmarks.
    #[must_use]
    pub fn count(&self) -> usize {
        self.rows.len().checked_div(self.centre.len()).unwrap_or(0)
    }

    pub(crate) fn is_sound(&self, width: usize) -> bool {
        let is_finite = [&self.centre, &self.scale, &self.rows]
            .into_iter()
            .flatten()
            .all(|value| value.is_finite());
        let is_shaped = self.centre.len() == width
            && self.scale.len() == width
            && self.rows.len().is_multiple_of(width);
        is_finite && is_shaped && self.kernel.checked().is_ok()
    }

    /// The similarities of each of `rows`, one row after another.
    pub(crate) fn map(
        &self,
        features: Features<'_>,
        rows: impl Iterator<Item = usize>,
    ) -> Vec<f32> {
        let (mut z, mut all) = (vec![0.0; self.centre.len()], Vec::new());
        for row in rows {
            scale_row(features, row, (&self.centre, &self.scale), &mut z);
            let start = all.len();
            all.resize(start + self.count(), 0.0);
            self.kernel.similarities(
                &z,
                Dense { values: &self.rows, width: z.len() },
                &mut all[start..],
            );
        }
        all
    }

    /// The inverse of the Cholesky factor of the landmarks' own kernel matrix, as a linear model.
    ///
    /// Raw similarities are so correlated that a perceptron crawls on them. After this map, dot
    /// products approximate the kernel itself (Nyström's method).
    pub(crate) fn whitening(&self) -> Result<DynModel> {
        let (count, width) = (self.count(), self.centre.len());
        let mut gram = vec![0.0; count * count];
        for (row, out) in self.rows.chunks(width).zip(gram.chunks_mut(count)) {
            self.kernel.similarities(row, Dense { values: &self.rows, width }, out);
        }
        // The ridge outweighs the rounding of `f32`, also where landmarks repeat.
        let largest =
            gram.iter().step_by(count + 1).fold(f32::MIN_POSITIVE, |largest, &k| largest.max(k));
        let ridge = 1e-4 * f64::from(largest);

        let (mut factor, mut inverse) =
            (vec![0.0_f64; count * count], vec![0.0_f64; count * count]);
        for i in 0..count {
            for j in 0..=i {
                let known: f64 = factor[i * count..][..j]
                    .iter()
                    .zip(&factor[j * count..])
                    .map(|(a, b)| a * b)
                    .sum();
                let rest = f64::from(gram[i * count + j]) - known;
                factor[i * count + j] = if i == j {
                    libm::sqrt(rest.max(0.0) + ridge)
                } else {
                    rest / factor[j * count + j]
                };
            }
            let (earlier, row) = inverse.split_at_mut(i * count);
            row[i] = 1.0;
            for (j, earlier) in earlier.chunks(count).enumerate() {
                row.iter_mut()
                    .zip(&earlier[..=j])
                    .for_each(|(value, earlier)| *value -= factor[i * count + j] * earlier);
            }
            row[..=i].iter_mut().for_each(|value| *value /= factor[i * count + i]);
        }
        let weights: Vec<f32> = inverse.iter().map(|&value| value as f32).collect();
        DynModel::new(&weights, &vec![0.0; count], None).map_err(|_| {
            Error::Unsuitable("the kernel overflows on these rows: use --scale standard, or a smaller --gamma or --degree".into())
        })
    }
}

/// Writes `scale·(x − centre)` for every feature of one row.
pub(crate) fn scale_row(
    features: Features<'_>,
    row: usize,
    (centre, scale): (&[f32], &[f32]),
    out: &mut [f32],
) {
    copy_row(features, row, out);
    out.iter_mut()
        .zip(centre)
        .zip(scale)
        .for_each(|((x, centre), scale)| *x = scale * (*x - centre));
}
