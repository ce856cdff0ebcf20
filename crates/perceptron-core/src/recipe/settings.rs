//! What a recipe adds to its learner.

use super::average::MAX_HORIZON;
use crate::{
    ErrorKind,
    error::{check_not_negative, check_setting},
};

/// How features are scaled before the learner sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Scaling {
    /// By a [`Standardiser`](crate::Standardiser). The first `fit` measures and fixes it; until
    /// then it is estimated from the samples as they come, which must be dense.
    #[default]
    Standard,
    /// Not at all.
    None,
}

/// Which weights predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Keep {
    /// Their average over the steps taken.
    #[default]
    Average,
    /// Gallant's pocket: `fit` ends on the weights with the fewest training errors among those it
    /// started with, those that ended an epoch, and those that lasted longest so far in theirs.
    Pocket,
    /// The latest.
    Last,
}

/// The settings of a [`Recipe`](crate::Recipe). The default is the recommended one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Settings {
    /// Default: standardised.
    pub scaling: Scaling,
    /// Default: the average.
    pub keep: Keep,
    /// Replaces the learner's rule by a margin of this many times η·mean ‖x‖², taken after
    /// scaling and with the bias input. Default: 8.
    pub relative_margin: Option<f32>,
    /// The most steps, from 2 to 2²⁴, that `learn` averages over: on reaching it, the past counts
    /// for half. A shorter one follows a change sooner and is noisier. Each halving touches every
    /// weight, so give very wide sparse rows a long one. `fit` always uses 2²⁴. Default: 256.
    pub horizon: u32,
}

impl Settings {
    pub(super) const RECOMMENDED: Self = Self {
        scaling: Scaling::Standard,
        keep: Keep::Average,
        relative_margin: Some(8.0),
        horizon: 256,
    };

    pub(super) fn checked(self) -> Result<Self, ErrorKind> {
        check_not_negative("relative margin", self.relative_margin.unwrap_or(0.0))?;
        check_setting(
            "horizon",
            self.horizon as f32,
            (2..=MAX_HORIZON).contains(&self.horizon),
            "from 2 to 2^24",
        )?;
        Ok(self)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::RECOMMENDED
    }
}
