//! The integer learner: a perceptron with a margin, whose steps shrink as it learns.

use core::borrow::Borrow;

use super::{Quantiser, best, checked, quantiser::ONE, span, winner};
use crate::{
    Binary, Epoch, Error, ErrorKind, Keep, Label, Multi, Outcome, Report, Rule, Shape, Training,
    error::{check_index, check_length},
    shape::Buffer,
    train::{Pass, Tally, Trainee},
    unobserved,
    vector::integer::{add_scaled, upper_dot},
};

/// A perceptron that learns from quantised rows with no floating point at all.
///
/// A sample whose class leads by no more than a fixed margin causes the update `w += η·y·q`. In
/// place of an average, η shrinks as samples are seen: all the way in [`fit`](Self::fit), and in
/// [`learn`](Self::learn) only so far that it can still follow a change. Weights have 32 bits, of
/// which scores use the upper 16, and they saturate. No input can overflow a score.
///
/// It holds its [`Quantiser`], so that a checkpoint can never meet the wrong one.
///
/// ```
/// # use perceptron_core::*;
/// // Counts of a 12-bit converter: 2048 becomes 0, and 512 counts one deviation.
/// let mut learner = IntClassifier::new(Quantiser::new([InputScale::new(1, 4096); 2]));
/// for (counts, label) in [([3000, 2100], true), ([1200, 1900], false)] {
///     learner.learn(&learner.quantiser().quantise_counts(&counts), label)?;
/// }
/// assert!(learner.predict(&learner.quantiser().quantise_counts(&[2800, 2000]))?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct IntLearner<S: Shape> {
    pub(super) quantiser: Quantiser<S>,
    pub(super) weights: S::Matrix<i32>,
    /// In the unit of a weight's upper half times an input.
    pub(super) bias: S::PerPlane<i32>,
    pub(super) taught: S::PerPlane<bool>,
    /// Samples seen.
    pub(super) steps: u32,
}

/// An [`IntLearner`] of `N` features and two classes.
pub type IntClassifier<const N: usize> = IntLearner<Binary<N>>;

/// An [`IntLearner`] of `N` features and `K` classes. A class that was never taught never wins.
pub type MultiIntClassifier<const N: usize, const K: usize> = IntLearner<Multi<N, K>>;

/// An [`IntLearner`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynIntClassifier = IntLearner<crate::Dynamic>;

/// The η at which the margin is four updates' worth.
const UNIT_RATE: i16 = 1 << 11;
/// The least η of `learn`, which still follows a change within a few hundred samples.
const LEAST_ONLINE_RATE: i16 = UNIT_RATE / 4;
/// The least η of `fit`.
const LEAST_FIT_RATE: i16 = UNIT_RATE / 64;
/// By this many samples, the η of `learn` has reached its least.
pub(super) const SETTLED_STEPS: u32 = 1 << 14;

/// η after so many samples: it halves at 256, and again whenever their number has grown fourfold.
#[inline(always)]
fn rate_after(steps: u32, least: i16) -> i16 {
    let (mut rate, mut steps) = (4 * UNIT_RATE, steps >> 8);
    while steps > 0 && rate > least {
        (rate, steps) = (rate >> 1, steps >> 2);
    }
    rate
}

/// Every product is shifted right by this, so that all of them and the bias sum to at most 2³⁰.
#[inline(always)]
pub(super) fn score_shift(shape: impl Shape) -> u32 {
    (shape.width() + 1).ilog2() + 1
}

/// The margin, in the unit of the bias.
#[inline(always)]
pub(super) fn margin(shape: impl Shape) -> i64 {
    4 * (shape.width() as i64 + 1) * i64::from(bias_step(UNIT_RATE))
}

#[inline(always)]
fn bias_step(rate: i16) -> i32 {
    i32::from(rate) * ((ONE * ONE) >> 16)
}

impl<S: Shape> IntLearner<S> {
    /// A learner of this quantiser's rows that has seen nothing.
    pub fn new(quantiser: Quantiser<S>) -> Self {
        let shape = quantiser.shape;
        let mut taught: S::PerPlane<bool> = Buffer::zeroed(1, shape.planes());
        taught.flat_mut().fill(shape.planes() == 1);
        let weights = Buffer::zeroed(shape.planes(), shape.stride());
        Self { quantiser, weights, bias: Buffer::zeroed(1, shape.planes()), taught, steps: 0 }
    }

    /// The number of features, classes and weight vectors.
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.quantiser.shape
    }

    /// What makes this learner's rows.
    pub fn quantiser(&self) -> &Quantiser<S> {
        &self.quantiser
    }

    /// The class of a quantised row. It is [`model`](Self::model)'s answer, but for rounding on the boundary.
    #[inline]
    pub fn predict(&self, q: &S::Values<i16>) -> Result<S::Label, Error> {
        let q = checked(self.shape(), q)?;
        Ok(Label::from_index(winner(self.taught.flat(), |plane| self.score(plane, q))?))
    }

    /// Learns from one quantised sample. The outcome's `loss` is not measured, and stays 0.
    #[inline]
    pub fn learn(&mut self, q: &S::Values<i16>, label: S::Label) -> Result<Outcome, Error> {
        let update = self.step(q, label, LEAST_ONLINE_RATE)?;
        let mistake = matches!(update, Some(Update { mistake: true }));
        Ok(Outcome { mistake, updated: update.is_some(), loss: 0.0 })
    }

    /// Trains on a set of quantised rows, going on from the present state.
    ///
    /// There is no loss to stop at, so [`Training::stop_loss`] is refused.
    pub fn fit(
        &mut self,
        rows: &[impl Borrow<S::Values<i16>>],
        labels: &[S::Label],
        training: Training,
    ) -> Result<Report, Error> {
        check_length("labels", rows.len(), labels.len())?;
        check_index("row", rows.len().checked_sub(1).ok_or(ErrorKind::NoRows)?, i32::MAX as usize)?;
        if let Some(value) = training.stop_loss {
            let allowed = "unset for the integer learner";
            return Err(ErrorKind::Setting { name: "loss threshold", value, allowed }.into());
        }
        let pass = Pass::new(training.order, rows.len() as u32, None, None);
        let plan = training.plan_pass(pass, Keep::Average.default_epochs(rows.len()))?;
        plan.run(&mut Fitting { learner: self, rows, labels }, Rule::Classic, &mut unobserved)
    }

    #[inline(always)]
    fn step(
        &mut self,
        q: &S::Values<i16>,
        label: S::Label,
        least_rate: i16,
    ) -> Result<Option<Update>, ErrorKind> {
        let shape = self.shape();
        let (q, class) =
            (checked(shape, q)?, check_index("class", label.index(), shape.classes())?);
        let sign = 2 * i16::from(class != 0) - 1;
        let (rival, lead) = if shape.planes() == 1 {
            (class ^ 1, i32::from(sign) * self.score(0, q))
        } else {
            let rivals = (0..shape.planes()).filter(|&rival| rival != class);
            let (rival, score) = best(rivals, |rival| self.score(rival, q)).unwrap_or_default();
            (rival, self.score(class, q).saturating_sub(score))
        };
        self.steps = self.steps.saturating_add(1);
        self.taught.flat_mut().get_mut(class).into_iter().for_each(|taught| *taught = true);
        if lead > (margin(shape) >> score_shift(shape)) as i32 {
            return Ok(None);
        }
        let rate = rate_after(self.steps, least_rate);
        if shape.planes() == 1 {
            self.add(0, sign * rate, q);
        } else {
            self.add(class, rate, q);
            self.add(rival, -rate, q);
        }
        Ok(Some(Update { mistake: lead < 0 || (lead == 0 && rival > class) }))
    }

    #[inline(always)]
    pub(super) fn vector(&self, plane: usize) -> &[i32] {
        self.weights.flat().get(span(self.shape(), plane)).unwrap_or_default()
    }

    #[inline(always)]
    fn score(&self, plane: usize, q: &[i16]) -> i32 {
        let shift = score_shift(self.shape());
        let bias = self.bias.flat().get(plane).map_or(0, |bias| bias >> shift);
        upper_dot(self.vector(plane), q, shift) + bias
    }

    #[inline(always)]
    fn add(&mut self, plane: usize, rate: i16, q: &[i16]) {
        let w = self.weights.flat_mut().get_mut(span(self.quantiser.shape, plane));
        if let (Some(w), Some(b)) = (w, self.bias.flat_mut().get_mut(plane)) {
            add_scaled(w, rate, q);
            *b = b.saturating_add(bias_step(rate));
        }
    }
}

#[derive(Clone, Copy)]
struct Update {
    mistake: bool,
}

impl Tally for Update {
    #[inline(always)]
    fn add_to(self, epoch: &mut Epoch) {
        epoch.mistakes += u32::from(self.mistake);
    }
}

struct Fitting<'a, S: Shape, R> {
    learner: &'a mut IntLearner<S>,
    rows: &'a [R],
    labels: &'a [S::Label],
}

impl<S: Shape, R: Borrow<S::Values<i16>>> Trainee for Fitting<'_, S, R> {
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error> {
        pass.each(
            |_| (),
            |row| {
                let sample = self.rows.get(row).zip(self.labels.get(row));
                let (q, &label) = sample.ok_or(ErrorKind::NoRows)?;
                self.learner.step(q.borrow(), label, LEAST_FIT_RATE)
            },
        )
    }

    fn is_right(&mut self) -> bool {
        let mut samples = self.rows.iter().zip(self.labels);
        samples
            .all(|(q, &label)| self.learner.predict(q.borrow()).is_ok_and(|found| found == label))
    }
}
