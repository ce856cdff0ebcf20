//! Training a recipe on a set.

use core::ops::ControlFlow;

use super::{
    Keep, Recipe, Running,
    average::{Averaging, MAX_HORIZON},
    pocket::Pocket,
    scaled,
};
use crate::{
    Epoch, Error, Label, Moments, Report, Rows, Samples, Shape, Standardiser, Training,
    row::Features,
    rows::Table,
    samples::Set,
    shape::Buffer,
    specialise::specialise,
    train::{Pass, Trainee, patient_epochs},
    unobserved,
    vector::dispatch,
};

impl Keep {
    /// The default epoch limit for a set of this many rows.
    ///
    /// An average gains little after 60 epochs or 600,000 steps, but on a handful of rows it
    /// needs a few thousand steps to forget its start.
    #[must_use]
    pub fn default_epochs(self, rows: usize) -> u32 {
        let epochs_for = |steps: usize| steps.div_ceil(rows.max(1));
        match self {
            Self::Average => epochs_for(600_000).clamp(3, 60).max(epochs_for(6000)) as u32,
            Self::Pocket | Self::Last => patient_epochs(rows),
        }
    }
}

impl<S: Shape> Recipe<S> {
    /// Trains on a set, going on from the present state. The first call fixes the scaling and the margin.
    ///
    /// If a row is refused, the error names it and what was learned before it stays.
    pub fn fit(
        &mut self,
        rows: impl Rows<S>,
        labels: &[S::Label],
        training: Training,
    ) -> Result<Report, Error> {
        self.fit_with(Samples::new(rows, labels), training, unobserved)
    }

    /// [`fit`](Self::fit) with weighted samples, and an observer that sees each epoch and may stop the run.
    pub fn fit_with(
        &mut self,
        samples: Samples<'_, impl Rows<S>, impl Label>,
        training: Training,
        mut observer: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let (shape, keep) = (self.shape(), self.settings.keep);
        let set = samples.checked(shape)?;
        let plan = training.plan(set, keep.default_epochs(set.len()))?;
        if self.estimate.is_some() {
            let mut moments = Moments::new(shape);
            moments.add_set(set)?;
            self.prepare(&moments)?;
        }
        self.admit(set.get(set.row_at(0), shape.width())?.0)?;

        let pocket = (keep == Keep::Pocket)
            .then(|| Pocket::new(set, self.standardiser().cloned(), &self.learner));
        let rule = self.learner.rule();
        // Sparse rows are often all ones, which scaling leaves as they are.
        let changes = |scaler: &Standardiser<S>| {
            scaler.centred || scaler.scale().iter().any(|&scale| scale != 1.0)
        };
        let is_scaled = self.standardiser().is_some_and(changes);
        let mut fitting = Fitting { recipe: self, set, pocket, is_scaled, scratch: shape.vector() };
        let report = plan.run(&mut fitting, rule, &mut observer);
        if let Some(pocket) = fitting.pocket {
            self.learner = pocket.best;
        }
        report
    }
}

struct Fitting<'a, S: Shape, T, L> {
    recipe: &'a mut Recipe<S>,
    set: Set<'a, T, L>,
    pocket: Option<Pocket<'a, S, T, L>>,
    is_scaled: bool,
    scratch: S::Vector<f32>,
}

impl<S: Shape, T: Table, L: Label> Trainee for Fitting<'_, S, T, L> {
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error> {
        let (set, shape) = (self.set, self.recipe.shape());
        let is_plain =
            self.recipe.learner.stepper.can_be_plain() && !set.is_weighted && self.pocket.is_none();
        let result;
        (result, self.recipe.steps) = specialise!(S, shape, is_plain, !T::Features::SPARSE, (math, known) => {
            let (Running { learner, averaging }, columns) = self.recipe.running(MAX_HORIZON);
            let columns = columns.filter(|_| self.is_scaled);
            let Averaging { lag, steps, horizon, is_on } = averaging;
            let (set, width) = ({ set }, known.shape.width());
            // Scaling by 1 changes nothing, and leaves the narrow loops one path.
            let (centre, scale) = columns.unwrap_or((&[], &[1.0; 64]));
            let (centre, scale, mut scratch) = (known.local(centre), known.local(scale), known.local(&[]));
            let (columns, scratch) = match known.is_narrow() {
                true => (Some((&centre[..], &scale[..])), &mut scratch[..]),
                false => (columns, self.scratch.flat_mut()),
            };
            let mut pocket = self.pocket.as_mut().filter(|_| !known.is_plain);
            learner.with_known(known, #[inline(always)] |learner| known.with_planes(lag, #[inline(always)] |lag| {
                let mut run = Running { learner, averaging: Averaging { lag, steps, horizon, is_on } };
                // Checking only the weights that set a record for lasting costs about ln(rows) checks an epoch.
                let (mut streak, mut record) = (0_u32, 0);
                let result = pass.each(
                    #[inline(always)] |row| set.prefetch(row, width),
                    #[inline(always)] |row| {
                        let (x, class) = set.get(row, width)?;
                        streak += 1;
                        let sample = (scaled(math, columns, x, scratch), class);
                        run.step(math, sample, #[inline(always)] || set.weight(row, class), #[inline(always)] |planes, taught| {
                            if let Some(pocket) = &mut pocket && streak > record {
                                pocket.offer(planes, taught);
                                record = streak;
                            }
                            streak = 0;
                        })
                    },
                );
                (result, run.averaging.steps)
            }))
        });
        result?;
        if let Some(pocket) = &mut self.pocket {
            pocket.offer(self.recipe.learner.planes.view(), self.recipe.learner.taught.flat());
        }
        Ok(())
    }

    fn is_right(&mut self) -> bool {
        match &self.pocket {
            Some(pocket) => pocket.errors == 0.0,
            None => self.recipe.model().errors(self.set, 0.0) == 0.0,
        }
    }
}
