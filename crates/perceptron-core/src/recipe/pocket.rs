//! The pocket: the best weights met during a run.

use super::unscaled;
use crate::{
    Label, Learner, Shape, Standardiser, planes::View, rows::Table, samples::Set, shape::Buffer,
};

pub(super) struct Pocket<'a, S: Shape, T, L> {
    set: Set<'a, T, L>,
    scaler: Option<Standardiser<S>>,
    pub(super) best: Learner<S>,
    /// Those of the frozen model, which is what the user gets.
    pub(super) errors: f64,
}

impl<'a, S: Shape, T: Table, L: Label> Pocket<'a, S, T, L> {
    pub(super) fn new(
        set: Set<'a, T, L>,
        scaler: Option<Standardiser<S>>,
        learner: &Learner<S>,
    ) -> Self {
        let mut pocket = Self { set, scaler, best: learner.clone(), errors: f64::INFINITY };
        pocket.offer(learner.planes.view(), learner.taught.flat());
        pocket
    }

    /// Keeps these weights unless they are worse.
    #[inline(never)]
    pub(super) fn offer(&mut self, planes: View<S, &[f32]>, taught: &[bool]) {
        let mut candidate = self.best.clone();
        candidate
            .planes
            .values_mut()
            .zip(planes.weights.iter().chain(planes.bias))
            .for_each(|(to, from)| *to = *from);
        candidate.taught.flat_mut().iter_mut().zip(taught).for_each(|(to, from)| *to = *from);
        let errors =
            unscaled(candidate.model(), self.scaler.as_ref()).errors(self.set, self.errors);
        if errors <= self.errors {
            (self.best, self.errors) = (candidate, errors);
        }
    }
}
