//! The one epoch loop, for every learner: order, stopping and the report.

mod pass;
mod random;

use core::ops::ControlFlow;

pub(crate) use pass::{Pass, Tally};
pub(crate) use random::Random;

use crate::{
    Error, ErrorKind, Label, Rule,
    error::check_not_negative,
    rows::{AHEAD_BYTES, LONG_ROW_BYTES, Table},
    samples::Set,
};

/// The order in which rows are visited. In every order, an epoch is as many visits as there are rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Order {
    /// Each row once, in a new order each epoch.
    #[default]
    Shuffle,
    /// Each row once, as given.
    Given,
    /// Rows drawn at random, with replacement.
    Random,
    /// As given, but back to the first row after each update, so that the first misclassified row
    /// is always the one taken. An epoch goes on where the one before it ended.
    Restart,
}

/// How `fit` goes through a set and when it stops.
///
/// ```
/// # use perceptron_core::*;
/// let training = Training { order: Order::Given, epochs: Some(50), ..Training::default() };
/// let xor = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let report = Perceptron::<2>::new().fit(&xor, &[false, true, true, false], training)?;
/// assert_eq!((report.stop, report.epochs), (Stop::EpochLimit, 50));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Training {
    /// The order of the rows. Default: shuffled.
    pub order: Order,
    /// Seeds the order. Default: 0.
    pub seed: u64,
    /// The epoch limit. By default it falls as the set grows: from 1,000 to 20, or fewer with averaging.
    pub epochs: Option<u32>,
    /// Epochs already run. With it, two runs shuffle as one long run would. Default: 0.
    pub epochs_done: u32,
    /// Stops after an epoch whose [`Epoch::loss`] is at most this. Default: none.
    pub stop_loss: Option<f32>,
    /// Stops after a clean pass, if the model then gets every row right. Default: true.
    pub stop_when_converged: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            order: Order::Shuffle,
            seed: 0,
            epochs: None,
            epochs_done: 0,
            stop_loss: None,
            stop_when_converged: true,
        }
    }
}

/// What one epoch did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Epoch {
    /// Which epoch, from 1.
    pub number: u32,
    /// Visits at which the working weights gave the wrong class.
    pub mistakes: u32,
    /// Visits that changed the weights.
    pub updates: u32,
    /// The perceptron criterion, summed over the visits as each was made.
    pub loss: f32,
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Stop {
    /// A pass was clean, and the model was then checked to get every training row right.
    Converged,
    /// The epoch limit was reached.
    EpochLimit,
    /// The loss fell to [`Training::stop_loss`].
    LossThreshold,
    /// The observer asked for it.
    Observer,
}

/// What a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Report {
    /// Why it ended.
    pub stop: Stop,
    /// Epochs run, a last clean one included.
    pub epochs: u32,
    /// Changes made to the weights.
    pub updates: u64,
}

/// The observer that lets every run go on.
pub fn unobserved(_: &Epoch) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// A learner bound to its samples.
pub(crate) trait Trainee {
    /// Learns from each row of the pass.
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error>;

    /// Whether the model that would be returned now gets every row right.
    fn is_right(&mut self) -> bool;
}

/// The default epoch limit of learners that return their last or best weights, which gain from
/// every chance to converge.
pub(crate) fn patient_epochs(rows: usize) -> u32 {
    (10_000_000 / rows.max(1)).clamp(20, 1000) as u32
}

/// [`Training`], checked and settled for one set.
pub(crate) struct Plan<'a> {
    training: Training,
    epochs: u32,
    pass: Pass<'a>,
}

/// Sets below this size stay in a core's own cache, where prefetching only costs.
const CACHED_BYTES: usize = 1 << 19;

impl Training {
    /// These settings, if they are in range. `fit` checks them too.
    pub fn checked(self) -> Result<Self, Error> {
        self.epoch_limit(1)?;
        check_not_negative("loss threshold", self.stop_loss.unwrap_or(0.0))?;
        Ok(self)
    }

    #[inline]
    fn epoch_limit(self, default: u32) -> Result<u32, ErrorKind> {
        match self.epochs.unwrap_or(default) {
            0 => Err(ErrorKind::Setting { name: "epoch limit", value: 0.0, allowed: "above 0" }),
            epochs => Ok(epochs),
        }
    }

    pub(crate) fn plan<'a>(
        self,
        set: Set<'a, impl Table, impl Label>,
        default_epochs: u32,
    ) -> Result<Plan<'a>, Error> {
        let row_bytes = set.row_bytes();
        let is_streamed = self.order == Order::Given && row_bytes >= LONG_ROW_BYTES;
        let ahead = (set.bytes() > CACHED_BYTES && !is_streamed)
            .then(|| (AHEAD_BYTES / row_bytes).clamp(1, 48));
        let pass = Pass::new(self.order, set.len() as u32, set.only(), ahead);
        self.checked()?.plan_pass(pass, default_epochs)
    }

    /// From here on nothing uses floating point, which the integer learner must not link.
    #[inline]
    pub(crate) fn plan_pass(self, pass: Pass<'_>, default_epochs: u32) -> Result<Plan<'_>, Error> {
        Ok(Plan { training: self, epochs: self.epoch_limit(default_epochs)?, pass })
    }
}

impl Plan<'_> {
    pub(crate) fn run(
        mut self,
        trainee: &mut impl Trainee,
        rule: Rule,
        observer: &mut dyn FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let mut report = Report { stop: Stop::EpochLimit, epochs: 0, updates: 0 };
        while report.epochs < self.epochs && report.stop == Stop::EpochLimit {
            self.pass.begin(
                self.training.seed,
                self.training.epochs_done.wrapping_add(report.epochs + 1),
            );
            trainee.epoch(&mut self.pass)?;
            let epoch = &self.pass.epoch;
            report.add(epoch, self.training, rule, observer(epoch), || trainee.is_right());
        }
        Ok(report)
    }
}

impl Report {
    /// Counts an epoch and sets the stop that it calls for, if any. Public for the sake of
    /// `perceptron-pipeline`, whose epochs over a stream are made of many batches.
    #[doc(hidden)]
    #[inline]
    pub fn add(
        &mut self,
        epoch: &Epoch,
        training: Training,
        rule: Rule,
        wish: ControlFlow<()>,
        is_right: impl FnOnce() -> bool,
    ) {
        self.epochs += 1;
        self.updates += u64::from(epoch.updates);
        // Passive-aggressive steps shrink without ever ending.
        let is_clean = if let Rule::PassiveAggressive(_) = rule {
            epoch.mistakes == 0
        } else {
            epoch.updates == 0
        };
        if training.stop_when_converged && is_clean && is_right() {
            self.stop = Stop::Converged;
        } else if training.stop_loss.is_some_and(|most| epoch.loss.total_cmp(&most.abs()).is_le()) {
            self.stop = Stop::LossThreshold;
        } else if wish.is_break() {
            self.stop = Stop::Observer;
        }
    }
}
