//! The online kernel perceptron, in constant memory.

use heapless::Deque;

use crate::{
    Binary, Error, ErrorKind, Kernel, Label, Outcome, Report, Rule, Samples, Training,
    checkpoint::{self, Kind, Reader, State, Writer, sound},
    error::check_finite,
    learner::outcome,
    planes::{Scores, signed},
    rule::{Stepper, Update},
    train::{Pass, Trainee, patient_epochs},
    unobserved,
    vector::{Arithmetic, dispatch},
};

/// A two-class kernel perceptron that keeps at most `BUDGET` support vectors of `N` features.
///
/// `score = Σ αᵢ·K(xᵢ, x)`, and a sample with `y·score ≤ 0` joins the support with `α = y`. Once
/// the budget is full, each update first shrinks every α by `(BUDGET + 1)^(−1 / (2·BUDGET + 2))`
/// and drops the oldest, which has by then the least weight. This is the shrinking of the basic
/// Forgetron (Dekel, Shalev-Shwartz and Singer), and it lets the boundary follow a drift.
///
/// The linear kernel gets a bias input of 1. Scale the features first.
///
/// ```
/// # use perceptron_core::*;
/// let mut learner = KernelPerceptron::<2, 16>::new(Kernel::Rbf { gamma: 2.0 })?;
/// let xor = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// learner.fit(&xor, &[false, true, true, false], Training::default())?;
/// assert!(learner.predict(&[0.9, 0.1])?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct KernelPerceptron<const N: usize, const BUDGET: usize> {
    kernel: Kernel,
    /// Each vector with its α, oldest first.
    support: Deque<([f32; N], f32), BUDGET>,
}

impl<const N: usize, const BUDGET: usize> KernelPerceptron<N, BUDGET> {
    /// The bytes in a [`Checkpoint`](crate::Checkpoint).
    pub const CHECKPOINT_SIZE: usize = checkpoint::size::<Self>(N, 1);

    /// A learner that has seen nothing.
    pub fn new(kernel: Kernel) -> Result<Self, Error> {
        Ok(Self { kernel: kernel.checked()?, support: Deque::new() })
    }

    /// The support vectors with their α, oldest first.
    pub fn support(&self) -> impl Iterator<Item = &([f32; N], f32)> {
        self.support.iter()
    }

    /// `Σ αᵢ·K(xᵢ, x)`.
    pub fn score(&self, x: &[f32; N]) -> Result<f32, Error> {
        let bias = if self.kernel == Kernel::Linear { 1.0 } else { 0.0 };
        Ok(dispatch!(math => {
            let mut score = 0.0;
            // Such a row would spoil every later score if it joined the support.
            check_finite(self.kernel.finish(self.kernel.measure(math, x, x)) + 4.0 * math.dot(x, x))?;
            for (vector, alpha) in &self.support {
                score += alpha * (self.kernel.finish(self.kernel.measure(math, x, vector)) + bias);
            }
            check_finite(score)
        })?)
    }

    /// Whether the score is at least 0.
    pub fn predict(&self, x: &[f32; N]) -> Result<bool, Error> {
        Ok(self.score(x)? >= 0.0)
    }

    /// Learns from one sample. One that is refused changes nothing.
    pub fn learn(&mut self, x: &[f32; N], label: bool) -> Result<Outcome, Error> {
        Ok(self.step(x, label).map(outcome)?)
    }

    /// Trains on a set, going on from the present state.
    pub fn fit(
        &mut self,
        rows: &[[f32; N]],
        labels: &[bool],
        training: Training,
    ) -> Result<Report, Error> {
        let set = Samples::new(rows, labels).checked(Binary::<N>::SHAPE)?;
        let plan = training.plan(set, patient_epochs(set.len()))?;
        plan.run(&mut (self, rows, labels), Rule::Classic, &mut unobserved)
    }

    fn step(&mut self, x: &[f32; N], label: bool) -> Result<Option<Update>, ErrorKind> {
        let score = [self.score(x).map_err(|error| error.kind())?];
        let update =
            Stepper::CLASSIC.decide(score.as_slice().contest(label.index()), || 1.0, || 1.0)?;
        if update.is_some() {
            if self.support.is_full() {
                let size = (BUDGET + 1) as f32;
                let shrink = libm::expf(-libm::logf(size) / (2.0 * size));
                self.support.pop_front();
                self.support.iter_mut().for_each(|(_, alpha)| *alpha *= shrink);
            }
            // There is room now.
            let _ = self.support.push_back((*x, signed(1.0, label.index())));
        }
        Ok(update)
    }
}

impl<const N: usize, const BUDGET: usize> Trainee
    for (&mut KernelPerceptron<N, BUDGET>, &[[f32; N]], &[bool])
{
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error> {
        let (learner, rows, labels) = self;
        pass.each(
            |_| (),
            |row| {
                rows.get(row)
                    .zip(labels.get(row))
                    .map_or(Ok(None), |(x, &label)| learner.step(x, label))
            },
        )
    }

    fn is_right(&mut self) -> bool {
        self.1.iter().zip(self.2).all(|(x, &label)| self.0.predict(x) == Ok(label))
    }
}

impl<const N: usize, const BUDGET: usize> State for KernelPerceptron<N, BUDGET> {
    type Shape = Binary<N>;
    const KIND: Kind = Kind::KernelPerceptron;
    const WORDS: [usize; 4] = [6 + BUDGET, BUDGET, 0, 0];

    fn state_shape(&self) -> Binary<N> {
        Binary::SHAPE
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        let (kernel, gamma, offset, degree) = match self.kernel {
            Kernel::Linear => (0, 0.0, 0.0, 0),
            Kernel::Polynomial { gamma, offset, degree } => (1, gamma, offset, degree),
            Kernel::Rbf { gamma } => (2, gamma, 0.0, 0),
        };
        out.words([
            BUDGET as u32,
            self.support.len() as u32,
            gamma.to_bits(),
            offset.to_bits(),
            degree,
            kernel,
        ]);
        let empty = ([0.0; N], 0.0);
        for (vector, alpha) in self.support.iter().chain(core::iter::repeat(&empty)).take(BUDGET) {
            out.floats(vector.iter().chain([alpha]));
        }
    }

    fn read_state(_: Binary<N>, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        if input.word()? as usize != BUDGET {
            return Err(ErrorKind::OtherCheckpoint);
        }
        let (used, gamma, offset, degree) =
            (input.word()? as usize, input.float()?, input.float()?, input.word()?);
        sound(used <= BUDGET)?;
        let kernel = input.choice(&[
            Kernel::Linear,
            Kernel::Polynomial { gamma, offset, degree },
            Kernel::Rbf { gamma },
        ])?;
        let mut learner = Self::new(kernel).map_err(|error| error.kind())?;
        for slot in 0..BUDGET {
            let (mut vector, mut alpha) = ([0.0; N], 0.0);
            input.floats(vector.iter_mut().chain([&mut alpha]))?;
            if slot < used {
                let _ = learner.support.push_back((vector, alpha));
            }
        }
        Ok(learner)
    }
}
