//! Training on the similarities to landmark rows.

use perceptron_core::{DynModel, Scaling, Shape};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::SplitMix64;

use super::{Fitted, Run, dense_matrix, renumbered};
use crate::{
    KernelKind, Landmarks,
    error::{Error, Result},
    landmarks::scale_row,
    parallel::fill_rows,
    part::Part,
};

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
        let mut candidates: Vec<u32> = part.rows().map(|row| row as u32).collect();
        let (chosen, _) = candidates
            .partial_shuffle(&mut SplitMix64::seed_from_u64(self.options.training.seed), count);
        let mut rows = dense_matrix(count, width, "a kernel with this --budget")?;
        for (&row, out) in chosen.iter().zip(rows.chunks_mut(width)) {
            scale_row(part.features, row as usize, (&centre, &scale), out);
        }
        let gamma = (1.0 / total_variance(&rows, width)) as f32;
        let kernel = self.options.kernel_of(kind, if gamma.is_normal() { gamma } else { 1.0 });
        Ok(Landmarks { kernel, centre, scale, rows })
    }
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
