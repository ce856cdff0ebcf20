//! The learning rules: when to update, and by how much.

use crate::{
    ErrorKind, Shape,
    error::{check_finite, check_not_negative, check_positive},
    planes::{Contest, Scores, View, signed},
    row::Features,
    vector::Arithmetic,
};

/// When a sample changes the weights. The change is `w += η·y·x`, `b += η·y`.
///
/// With more than two classes, `y·score` is the true class's lead over its best rival, and `η·x`
/// is added to the weights of the one and taken from those of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Rule {
    /// Rosenblatt's rule: update when `y·score ≤ 0`.
    #[default]
    Classic,
    /// Update when the prediction is wrong. It differs from the classic rule at a score of 0.
    ErrorDriven,
    /// Update when `y·score ≤ margin`.
    Margin(f32),
    /// PA-I: when `y·score < margin`, take the step that just reaches the margin, but at most η.
    PassiveAggressive(f32),
}

/// What one sample did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Outcome {
    /// The working weights gave it the wrong class.
    pub mistake: bool,
    /// It changed the weights.
    pub updated: bool,
    /// Its perceptron criterion before the change, times its weight.
    pub loss: f32,
}

/// A rule and a learning rate that have been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stepper {
    pub(crate) rule: Rule,
    pub(crate) rate: f32,
    /// No sample with a greater lead causes an update.
    pub(crate) margin: f32,
    /// Whether every sample has a weight of 1, and each that falls short causes a step of η ≤ 1.
    /// Only loops that have tested [`Self::can_be_plain`] set it.
    pub(crate) is_plain: bool,
}

/// A move of `size` towards a sample's class and away from its rival.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Update {
    pub(crate) contest: Contest,
    pub(crate) size: f32,
    weight: f32,
}

impl Stepper {
    pub(crate) const CLASSIC: Self =
        Self { rule: Rule::Classic, rate: 1.0, margin: 0.0, is_plain: false };

    pub(crate) fn new(rule: Rule, rate: f32) -> Result<Self, ErrorKind> {
        let margin = match rule {
            Rule::Classic | Rule::ErrorDriven => 0.0,
            Rule::Margin(margin) => check_not_negative("margin", margin)?,
            Rule::PassiveAggressive(margin) => check_positive("passive-aggressive margin", margin)?,
        };
        Ok(Self { rule, rate: check_positive("learning rate", rate)?, margin, is_plain: false })
    }

    pub(crate) fn can_be_plain(self) -> bool {
        matches!(self.rule, Rule::Classic | Rule::Margin(_)) && self.rate <= 1.0
    }

    /// The update that a contest calls for, if any.
    ///
    /// `weight` is the sample's. `squared_norm` is that of the change that a step of 1 makes.
    #[inline(always)]
    pub(crate) fn decide(
        self,
        contest: Contest,
        weight: impl FnOnce() -> f32,
        squared_norm: impl FnOnce() -> f32,
    ) -> Result<Option<Update>, ErrorKind> {
        if contest.lead > self.margin && contest.lead <= f32::MAX {
            return Ok(None);
        }
        let lead = check_finite(contest.lead)?;
        if self.is_plain {
            return Ok(Some(Update { contest, size: self.rate, weight: 1.0 }));
        }
        let weight = weight();
        let step = self.rate * weight;
        let size = match self.rule {
            Rule::Classic | Rule::Margin(_) => step,
            Rule::PassiveAggressive(margin) => {
                ((margin - lead) / check_finite(squared_norm())?).min(step)
            }
            Rule::ErrorDriven if contest.is_mistake() => step,
            Rule::ErrorDriven => 0.0,
        };
        Ok((size > 0.0).then_some(Update { contest, size, weight }))
    }

    /// The update that a sample calls for, checked so that applying it cannot overflow.
    #[inline(always)]
    pub(crate) fn examine<S: Shape>(
        self,
        math: impl Arithmetic,
        planes: View<S, &[f32]>,
        (x, class): (impl Features, usize),
        weight: impl FnOnce() -> f32,
    ) -> Result<Option<Update>, ErrorKind> {
        let shape = planes.shape;
        let contest = planes.scores(math, x).contest(class);
        let update = self.decide(
            contest,
            weight,
            #[inline(always)]
            || squared_change(math, shape, x),
        )?;
        // A step of at most 1 overflows only where weight and feature both exceed 2^103, and then
        // their product would have made the score infinite.
        match update {
            Some(update) if !self.is_plain && update.size > 1.0 && overflows(update, planes, x) => {
                Err(ErrorKind::Overflow)
            }
            _ => Ok(update),
        }
    }
}

impl Update {
    /// Calls `add` with each plane that moves and its signed step.
    #[inline(always)]
    pub(crate) fn each(self, planes: usize, mut add: impl FnMut(usize, f32)) {
        let Contest { class, rival, .. } = self.contest;
        if planes == 1 {
            add(0, signed(self.size, class));
        } else {
            add(class, self.size);
            add(rival, -self.size);
        }
    }

    /// `w += η·y·x` and `b += η·y`.
    #[inline(always)]
    pub(crate) fn apply<S: Shape>(
        self,
        math: impl Arithmetic,
        planes: &mut View<S, &mut [f32]>,
        x: impl Features,
    ) {
        self.each(
            planes.shape.planes(),
            #[inline(always)]
            |plane, step| planes.add(math, plane, step, x),
        );
    }

    #[inline(always)]
    pub(crate) fn times(self, factor: f32) -> Self {
        Self { size: self.size * factor, ..self }
    }

    #[inline(always)]
    pub(crate) fn outcome(self) -> Outcome {
        Outcome {
            mistake: self.contest.is_mistake(),
            updated: true,
            loss: self.weight * self.contest.loss(),
        }
    }
}

/// The squared norm of the change that a step of 1 makes to the weights and biases.
#[inline(always)]
pub(crate) fn squared_change(math: impl Arithmetic, shape: impl Shape, x: impl Features) -> f32 {
    let planes_moved = if shape.planes() == 1 { 1.0 } else { 2.0 };
    planes_moved * (x.squared_norm(math, shape.width()) + 1.0)
}

#[inline(always)]
fn overflows<S: Shape>(update: Update, planes: View<S, &[f32]>, x: impl Features) -> bool {
    let mut finite = true;
    update.each(
        planes.shape.planes(),
        #[inline(always)]
        |plane, step| {
            let w = planes.vector(plane);
            finite &= (planes.bias(plane) + step).is_finite();
            for (index, x) in x.entries() {
                finite &= w.get(index).is_none_or(|w| (w + step * x).is_finite());
            }
        },
    );
    !finite
}
