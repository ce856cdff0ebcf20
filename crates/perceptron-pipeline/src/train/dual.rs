//! Training in dual form, within a memory limit.

use perceptron_core::{Dense, Dual, Samples, dual_memory};

use super::{Fitted, Run, dense_matrix, renumbered};
use crate::{error::Result, landmarks::scale_row, part::Part};

impl Run<'_> {
    pub(super) fn fit_dual(&mut self, part: Part<'_>, width: usize) -> Result<Fitted> {
        let (options, rows) = (self.options, part.len());
        let (moments, centre, scale) = self.scaling(part, width)?;
        let mut values = dense_matrix(rows, width, "the dual form")?;
        part.rows()
            .zip(values.chunks_mut(width))
            .for_each(|(row, out)| scale_row(part.features, row, (&centre, &scale), out));
        let labels: Vec<u32> = part.rows().map(|row| part.labels[row]).collect();

        let gram_rows = (options.gram_bytes / (rows * size_of::<f32>())).clamp(1, rows);
        let mut memory =
            dense_matrix(1, dual_memory(rows, self.classes, gram_rows), "the Gram matrix")?;
        let weights = self.class_weights.clone();
        let samples =
            Samples::new(Dense { values: &values, width }, &labels).class_weights(&weights);
        let mut fit = || -> Result<_> {
            let mut dual = Dual::new(options.learner(width, self.classes)?, samples, &mut memory)?;
            Ok((dual.fit(options.training, |epoch| self.observe(epoch))?, dual.primal()?))
        };
        let (report, primal) = fit().map_err(|error| renumbered(error, part))?;

        let mut learner = options.classifier(primal)?;
        learner.prepare(&moments)?;
        Ok(Fitted { model: learner.model(), learner: Some(learner), report })
    }
}
