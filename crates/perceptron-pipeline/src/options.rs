//! How a model is trained.

use perceptron_core::{
    DynClassifier, DynPerceptron, Keep, Kernel, Rule, Scaling, Settings, Training,
};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The learning algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Algorithm {
    /// A margin and averaged weights: the most accurate.
    #[default]
    Averaged,
    /// Rosenblatt's rule.
    Classic,
    /// Updates only on a wrong prediction.
    ErrorDriven,
    /// The classic rule, keeping the weights with the fewest training errors.
    Pocket,
    /// PA-I, with the learning rate as its greatest step.
    PassiveAggressive,
    /// The classic rule in dual form.
    Dual,
}

impl Algorithm {
    /// Its name on the command line.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Averaged => "averaged",
            Self::Classic => "classic",
            Self::ErrorDriven => "error-driven",
            Self::Pocket => "pocket",
            Self::PassiveAggressive => "passive-aggressive",
            Self::Dual => "dual",
        }
    }

    pub(crate) fn keep(self) -> Keep {
        match self {
            Self::Averaged => Keep::Average,
            Self::Pocket => Keep::Pocket,
            _ => Keep::Last,
        }
    }
}

/// The kind of similarity to landmark rows that replaces the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelKind {
    /// `a·b`
    Linear,
    /// `(γ·(a·b) + 1)^degree`
    Polynomial,
    /// `exp(−γ·‖a − b‖²)`
    Rbf,
}

/// How a model is trained. The default is the recommended recipe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrainOptions {
    /// The learning algorithm.
    pub algorithm: Algorithm,
    /// The order, the seed and the stops. The seed also draws splits, landmarks and random weights.
    pub training: Training,
    /// η. Default: 1.
    pub learning_rate: f32,
    /// The margin, in units of the score. By default `Averaged` sets it from the size of the
    /// rows, `PassiveAggressive` takes 1, and the others have none.
    pub margin: Option<f32>,
    /// Weighs each class by the inverse of its frequency.
    pub balanced: bool,
    /// Default: standardised.
    pub scaling: Scaling,
    /// Starts from small random weights, not from zero.
    pub random_start: bool,
    /// Default: none.
    pub kernel: Option<KernelKind>,
    /// The most landmark rows for a kernel, up to 2,048. Default: 256.
    pub budget: usize,
    /// The kernel's γ. Default: 1 over the sum of the scaled features' variances.
    pub gamma: Option<f32>,
    /// The polynomial kernel's degree. Default: 3.
    pub degree: u32,
    /// The most bytes that `Dual` spends on the Gram matrix. Default: 256 MiB.
    pub gram_bytes: usize,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            training: Training::default(),
            learning_rate: 1.0,
            margin: None,
            balanced: false,
            scaling: Scaling::default(),
            random_start: false,
            kernel: None,
            budget: 256,
            gamma: None,
            degree: 3,
            gram_bytes: 256 << 20,
        }
    }
}

/// Whitening costs the cube of the budget.
const MAX_BUDGET: usize = 2048;

impl TrainOptions {
    /// Finds what is wrong before any data is read.
    pub(crate) fn checked(self) -> Result<Self> {
        if self.algorithm == Algorithm::ErrorDriven && self.margin.is_some() {
            return Err(Error::Options(
                "the error-driven rule has no margin: use --algorithm classic with --margin".into(),
            ));
        }
        if !(1..=MAX_BUDGET).contains(&self.budget) {
            return Err(Error::Options(format!(
                "the budget must be from 1 to {MAX_BUDGET}, not {}",
                self.budget
            )));
        }
        let parts = self.learner(1, 2).and(self.training.checked());
        let kernel = self.kernel.map(|kind| self.kernel_of(kind, 1.0).checked()).transpose();
        parts.and(kernel).map(|_| self).map_err(|error| Error::Options(error.to_string()))
    }

    pub(crate) fn kernel_of(self, kind: KernelKind, default_gamma: f32) -> Kernel {
        let gamma = self.gamma.unwrap_or(default_gamma);
        match kind {
            KernelKind::Linear => Kernel::Linear,
            KernelKind::Polynomial => {
                Kernel::Polynomial { gamma, offset: 1.0, degree: self.degree }
            }
            KernelKind::Rbf => Kernel::Rbf { gamma },
        }
    }

    pub(crate) fn learner(
        self,
        width: usize,
        classes: usize,
    ) -> Result<DynPerceptron, perceptron_core::Error> {
        let rule = match self.algorithm {
            Algorithm::ErrorDriven => Rule::ErrorDriven,
            Algorithm::PassiveAggressive => Rule::PassiveAggressive(self.margin.unwrap_or(1.0)),
            _ => self.margin.map_or(Rule::Classic, Rule::Margin),
        };
        let learner = DynPerceptron::new(width, classes)?
            .with_rule(rule)?
            .with_learning_rate(self.learning_rate)?;
        Ok(if self.random_start {
            learner.with_random_weights(self.training.seed)
        } else {
            learner
        })
    }

    pub(crate) fn classifier(
        self,
        learner: DynPerceptron,
    ) -> Result<DynClassifier, perceptron_core::Error> {
        let defaults = Settings::default();
        let is_relative = self.algorithm == Algorithm::Averaged && self.margin.is_none();
        let (scaling, relative_margin) = match self.kernel {
            // Whitened similarities need no scaling, and their many directions leave less room for a margin.
            Some(_) => (Scaling::None, Some(1.0)),
            None => (self.scaling, defaults.relative_margin),
        };
        let relative_margin = relative_margin.filter(|_| is_relative);
        DynClassifier::with_settings(
            learner,
            Settings { scaling, keep: self.algorithm.keep(), relative_margin, ..defaults },
        )
    }
}
