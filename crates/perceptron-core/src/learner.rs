//! The perceptron: weights and a rule.

use core::ops::ControlFlow;

use crate::{
    Binary, Epoch, Error, ErrorKind, Fixed, Label, Model, Multi, Outcome, Report, Row, Rows, Rule,
    Samples, Shape, Training,
    error::{check_finite, check_index, check_not_negative},
    planes::{Planes, Scores, View},
    row::Features,
    rows::Table,
    rule::{Stepper, Update},
    samples::Set,
    shape::Buffer,
    specialise::{Known, specialise},
    train::{Pass, Random, Trainee, patient_epochs},
    unobserved,
    vector::{Arithmetic, dispatch},
};

/// The textbook perceptron: it learns a sample at a time, on the features as they are.
///
/// It starts from zero weights, with [`Rule::Classic`] and a learning rate of 1. For the best
/// accuracy on real data use a [`Recipe`](crate::Recipe).
///
/// ```
/// # use perceptron_core::*;
/// let (rows, labels) = ([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]], [true, true, false]);
/// let mut learner = Perceptron::<2>::new();
/// let report = learner.fit(&rows, &labels, Training::default())?;
/// assert_eq!(report.stop, Stop::Converged);
/// learner.learn(&[4.0, 3.0], true)?;
/// assert!(learner.predict(&[3.0, 3.0])?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Learner<S: Shape> {
    pub(crate) stepper: Stepper,
    pub(crate) planes: Planes<S>,
    pub(crate) taught: S::PerPlane<bool>,
}

/// A [`Learner`] of `N` features and two classes.
pub type Perceptron<const N: usize> = Learner<Binary<N>>;

/// A [`Learner`] of `N` features and `K` classes. A class that was never taught never wins.
pub type MultiPerceptron<const N: usize, const K: usize> = Learner<Multi<N, K>>;

/// A [`Learner`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynPerceptron = Learner<crate::Dynamic>;

impl<const N: usize, const P: usize, L: Label> Learner<Fixed<N, P, L>> {
    /// A learner that has seen nothing.
    pub const fn new() -> Self {
        let planes = Planes { shape: Fixed::SHAPE, weights: [[0.0; N]; P], bias: [[0.0; P]] };
        Self { stepper: Stepper::CLASSIC, planes, taught: [[P == 1; P]] }
    }
}

impl<const N: usize, const P: usize, L: Label> Default for Learner<Fixed<N, P, L>> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl DynPerceptron {
    /// A learner of `width` features and at least two classes that has seen nothing.
    pub fn new(width: usize, classes: usize) -> Result<Self, Error> {
        crate::Dynamic::new(width, classes).map(Self::zeroed)
    }
}

impl<S: Shape> Learner<S> {
    pub(crate) fn zeroed(shape: S) -> Self {
        let mut taught: S::PerPlane<bool> = Buffer::zeroed(1, shape.planes());
        taught.flat_mut().fill(shape.planes() == 1);
        Self { stepper: Stepper::CLASSIC, planes: Planes::zeroed(shape), taught }
    }

    /// A learner that starts from a model's weights. A centre is folded into the bias.
    pub fn from_model(model: Model<S>) -> Result<Self, Error> {
        let Model { mut planes, taught, centre, .. } = model;
        if let Some(centre) = centre {
            planes
                .each_mut()
                .for_each(|(w, b)| *b -= dispatch!(math => math.dot(w, centre.flat())));
        }
        planes.values().try_for_each(|&value| check_finite(value).map(drop))?;
        Ok(Self { stepper: Stepper::CLASSIC, planes, taught })
    }

    /// Sets the rule.
    pub fn with_rule(self, rule: Rule) -> Result<Self, Error> {
        Ok(Self { stepper: Stepper::new(rule, self.stepper.rate)?, ..self })
    }

    /// Sets the learning rate η.
    pub fn with_learning_rate(self, rate: f32) -> Result<Self, Error> {
        Ok(Self { stepper: Stepper::new(self.stepper.rule, rate)?, ..self })
    }

    /// Draws each weight and bias from −0.01 to 0.01.
    pub fn with_random_weights(mut self, seed: u64) -> Self {
        let mut random = Random::new(seed);
        for (w, b) in self.planes.each_mut() {
            w.iter_mut().chain([b]).for_each(|value| *value = 0.01 * random.signed_unit());
        }
        self
    }

    /// The number of features, classes and weight vectors.
    pub fn shape(&self) -> S {
        self.planes.shape
    }

    /// The rule.
    #[must_use]
    pub fn rule(&self) -> Rule {
        self.stepper.rule
    }

    /// The learning rate η.
    #[must_use]
    pub fn learning_rate(&self) -> f32 {
        self.stepper.rate
    }

    /// A frozen copy of the weights.
    pub fn model(&self) -> Model<S> {
        Model {
            planes: self.planes.clone(),
            taught: self.taught.clone(),
            centre: None,
            temperature: 1.0,
        }
    }

    /// The class of a row.
    #[inline]
    pub fn predict(&self, x: impl Row<S>) -> Result<S::Label, Error> {
        let class = specialise!(S, self.shape(), true, false, (math, known) => {
            // Checked in here, so that the compiler knows the row's length.
            let x = x.checked(self.shape())?;
            View { shape: known.shape, ..self.planes.view() }.scores(math, x).predict(self.taught.flat())
        })?;
        Ok(Label::from_index(class))
    }

    /// Learns from one sample. One that is refused changes nothing.
    #[inline]
    pub fn learn(&mut self, x: impl Row<S>, label: S::Label) -> Result<Outcome, Error> {
        self.learn_weighted(x, label, 1.0)
    }

    /// Learns from one sample, with its update scaled by `weight`.
    #[inline]
    pub fn learn_weighted(
        &mut self,
        x: impl Row<S>,
        label: S::Label,
        weight: f32,
    ) -> Result<Outcome, Error> {
        let is_plain = self.stepper.can_be_plain() && weight == 1.0;
        Ok(specialise!(S, self.shape(), is_plain, false, (math, known) => {
            let sample = check_sample(self.shape(), x, label, if known.is_plain { 1.0 } else { weight })?;
            let mut learner = self.working();
            (learner.planes.shape, learner.stepper.is_plain) = (known.shape, known.is_plain);
            learner.step(math, sample, || weight, |_, _| ()).map(outcome)
        })?)
    }

    /// Trains on a set, going on from the present weights.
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
        let set = samples.checked(self.shape())?;
        let (plan, rule) = (training.plan(set, patient_epochs(set.len()))?, self.rule());
        plan.run(&mut Fitting { learner: self, set }, rule, &mut observer)
    }

    #[inline(always)]
    pub(crate) fn working(&mut self) -> Working<'_, S> {
        Working {
            stepper: self.stepper,
            planes: self.planes.view_mut(),
            taught: self.taught.flat_mut(),
        }
    }
}

#[inline(always)]
pub(crate) fn check_sample<S: Shape, X: Row<S>>(
    shape: S,
    x: X,
    label: S::Label,
    weight: f32,
) -> Result<(X::Features, usize), ErrorKind> {
    check_not_negative("sample weight", weight)?;
    Ok((x.checked(shape)?, check_index("class", label.index(), shape.classes())?))
}

#[inline(always)]
pub(crate) fn outcome(update: Option<Update>) -> Outcome {
    update.map_or(Outcome::default(), Update::outcome)
}

/// A learner borrowed for a run of steps.
pub(crate) struct Working<'a, S> {
    pub(crate) stepper: Stepper,
    pub(crate) planes: View<S, &'a mut [f32]>,
    taught: &'a mut [bool],
}

impl<S: Shape> Working<'_, S> {
    /// Calls `body` with this learner, as the compiler knows it.
    #[inline(always)]
    pub(crate) fn with_known<R, const STRIDE: usize>(
        self,
        known: Known<S, STRIDE>,
        body: impl FnOnce(Working<'_, S>) -> R,
    ) -> R {
        let (stepper, taught) = (Stepper { is_plain: known.is_plain, ..self.stepper }, self.taught);
        known.with_planes(
            self.planes,
            #[inline(always)]
            |planes| body(Working { stepper, planes, taught }),
        )
    }

    /// Learns from one sample.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        math: impl Arithmetic,
        (x, class): (impl Features, usize),
        weight: impl Fn() -> f32,
        before_update: impl FnOnce(View<S, &[f32]>, &[bool]),
    ) -> Result<Option<Update>, ErrorKind> {
        let update = self.stepper.examine(math, self.planes.as_ref(), (x, class), &weight)?;
        if let Some(update) = update {
            before_update(self.planes.as_ref(), self.taught);
            update.apply(math, &mut self.planes, x);
        }
        self.teach(class, weight);
        Ok(update)
    }

    /// Lets `class` win from now on, unless its sample has no weight.
    #[inline(always)]
    pub(crate) fn teach(&mut self, class: usize, weight: impl FnOnce() -> f32) {
        if self.planes.shape.planes() > 1
            && let Some(taught @ false) = self.taught.get_mut(class)
        {
            *taught = weight() > 0.0;
        }
    }
}

struct Fitting<'a, S: Shape, T, L> {
    learner: &'a mut Learner<S>,
    set: Set<'a, T, L>,
}

impl<S: Shape, T: Table, L: Label> Trainee for Fitting<'_, S, T, L> {
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error> {
        let (set, shape) = (self.set, self.learner.shape());
        let is_plain = self.learner.stepper.can_be_plain() && !set.is_weighted;
        specialise!(S, shape, is_plain, !T::Features::SPARSE, (math, known) => self.learner.working().with_known(known, #[inline(always)] |mut learner| {
            let (set, width) = ({ set }, known.shape.width());
            pass.each(
                #[inline(always)] |row| set.prefetch(row, width),
                #[inline(always)] |row| {
                    let (x, class) = set.get(row, width)?;
                    learner.step(math, (x, class), #[inline(always)] || set.weight(row, class), |_, _| ())
                },
            )
        }))
    }

    fn is_right(&mut self) -> bool {
        self.learner.model().errors(self.set, 0.0) == 0.0
    }
}
