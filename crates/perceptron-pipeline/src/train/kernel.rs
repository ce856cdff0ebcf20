//! Training on the similarities to landmark rows.

use perceptron_core::{Dense, DynModel, Kernel, Scaling, Shape};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::SplitMix64;

use super::{Fitted, Run, dense_matrix, renumbered};
use crate::{
    KernelKind, Landmarks,
    error::{Error, Result},
    landmarks::scale_row,
    parallel::fill_rows,
    part::Part,
};

const CANDIDATES_PER_LANDMARK: usize = 32;

impl Run<'_> {
    pub(super) fn fit_kernel(
        &mut self,
        kind: KernelKind,
        part: Part<'_>,
        width: usize,
    ) -> Result<(Fitted, Landmarks)> {
        let landmarks = self.landmarks(kind, part, width)?;
        let (count, whitening) = (landmarks.count(), landmarks.whitening()?);
        let mut values = dense_matrix(part.len(), count, "a kernel with this --budget")?;
        fill_rows(&mut values, count, count * (count + width), |first, out| {
            for (position, out) in (first..).zip(out.chunks_mut(count)) {
                let row = part.row(position);
                whitening
                    .scores(&landmarks.map(part.features, row..row + 1), out)
                    .map_err(|error| error.kind().at(row))?;
            }
            Ok::<_, Error>(())
        })?;
        let labels: Vec<u32> = part.rows().map(|row| part.labels[row]).collect();

        self.options.scaling = Scaling::None;
        let fitted = self
            .fit_linear(None, Part::dense(&values, count, &labels), count)
            .map_err(|error| renumbered(error, part))?;
        Ok((
            Fitted { model: folded(&fitted.model, &whitening)?, learner: None, ..fitted },
            landmarks,
        ))
    }

    fn landmarks(&self, kind: KernelKind, part: Part<'_>, width: usize) -> Result<Landmarks> {
        let (_, centre, scale) = self.scaling(part, width)?;
        let count = self.options.budget.min(part.len());
        let mut random = SplitMix64::seed_from_u64(self.options.training.seed);
        let mut candidates: Vec<u32> = part.rows().map(|row| row as u32).collect();
        let (chosen, _) = candidates.partial_shuffle(&mut random, CANDIDATES_PER_LANDMARK * count);
        let mut rows = dense_matrix(chosen.len(), width, "a kernel with this --budget")?;
        for (&row, out) in chosen.iter().zip(rows.chunks_mut(width)) {
            scale_row(part.features, row as usize, (&centre, &scale), out);
        }
        let gamma = (1.0 / total_variance(&rows, width)) as f32;
        let kernel = self.options.kernel_of(kind, if gamma.is_normal() { gamma } else { 1.0 });
        let rows = far_apart(Dense { values: &rows, width }, count, &mut random);
        Ok(Landmarks { kernel, centre, scale, rows })
    }
}

/// Draws `count` of the rows, each with odds of its squared distance from those drawn before, as
/// k-means++ does. Uniform draws would leave rare regions without a landmark.
fn far_apart(rows: Dense<'_>, count: usize, random: &mut SplitMix64) -> Vec<f32> {
    let mut nearest = vec![f32::MAX; rows.values.len() / rows.width];
    let (mut distances, mut drawn, mut next) = (nearest.clone(), Vec::new(), 0);
    for fallback in 0..count {
        let row = &rows.values[next * rows.width..][..rows.width];
        drawn.extend(row);
        Kernel::Rbf { gamma: 1.0 }.measures(row, rows, &mut distances);
        nearest
            .iter_mut()
            .zip(&distances)
            .for_each(|(nearest, distance)| *nearest = nearest.min(*distance));
        let mut rest = random.random::<f64>() * nearest.iter().map(|&d| f64::from(d)).sum::<f64>();
        let spends_the_rest = |&distance: &f32| {
            rest -= f64::from(distance);
            rest < 0.0
        };
        // Once every distinct row is drawn, repeats do no harm.
        next = nearest.iter().position(spends_the_rest).unwrap_or(fallback);
    }
    drawn
}

fn total_variance(rows: &[f32], width: usize) -> f64 {
    let count = (rows.len() / width) as f64;
    let variance = |feature: usize| {
        let column = || rows.iter().skip(feature).step_by(width).map(|&value| f64::from(value));
        let mean = column().sum::<f64>() / count;
        column().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count
    };
    (0..width).map(variance).sum()
}

/// A model of whitened similarities as one of raw similarities, so that predicting needs no whitening.
fn folded(model: &DynModel, whitening: &DynModel) -> Result<DynModel> {
    let mut weights = Vec::new();
    for w in model.weights() {
        let mut sums = vec![0.0_f64; w.len()];
        for (&w, row) in w.iter().zip(whitening.weights()) {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &value)| *sum += f64::from(w) * f64::from(value));
        }
        weights.extend(sums.iter().map(|&sum| sum as f32));
    }
    let untaught = (0..model.shape().classes()).filter(|&class| !model.is_taught(class));
    Ok(untaught.fold(DynModel::new(&weights, model.bias(), None)?, DynModel::without_class))
}
