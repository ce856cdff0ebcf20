//! Kernels: measures of how alike two rows are.

use crate::{
    Dense, Error,
    error::{check_not_negative, check_positive, check_setting},
    rows::Table,
    vector::{Arithmetic, SquaredDifference, dispatch},
};

/// A similarity of two rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Kernel {
    /// `a·b`
    Linear,
    /// `(γ·(a·b) + offset)^degree`, multiplied out one factor at a time.
    Polynomial {
        /// γ, above 0.
        gamma: f32,
        /// At least 0.
        offset: f32,
        /// From 1 to 16.
        degree: u32,
    },
    /// `exp(−γ·‖a − b‖²)`
    Rbf {
        /// γ, above 0. For standardised features, `1 / width` is a good start.
        gamma: f32,
    },
}

impl Kernel {
    /// The kernel, if its parameters are in range.
    pub fn checked(self) -> Result<Self, Error> {
        if let Self::Polynomial { gamma, .. } | Self::Rbf { gamma } = self {
            check_positive("kernel's gamma", gamma)?;
        }
        if let Self::Polynomial { offset, degree, .. } = self {
            check_not_negative("kernel's offset", offset)?;
            check_setting(
                "kernel's degree",
                degree as f32,
                (1..=16).contains(&degree),
                "from 1 to 16",
            )?;
        }
        Ok(self)
    }

    /// Writes the similarity of `x` to each landmark. It is not finite where `x` is not, where
    /// the widths differ, and past the last landmark.
    pub fn similarities(self, x: &[f32], landmarks: Dense<'_>, out: &mut [f32]) {
        self.measures(x, landmarks, out);
        out.iter_mut().for_each(|out| *out = self.finish(*out));
    }

    /// What [`similarities`](Self::similarities) start from: squared distances for `Rbf`, else dot products.
    pub fn measures(self, x: &[f32], landmarks: Dense<'_>, out: &mut [f32]) {
        dispatch!(math => for (index, out) in out.iter_mut().enumerate() {
            *out = match landmarks.row(index, landmarks.width) {
                Some(landmark) if landmark.len() == x.len() => self.measure(math, x, landmark),
                _ => f32::NAN,
            };
        });
    }

    #[inline(always)]
    pub(crate) fn measure(self, math: impl Arithmetic, a: &[f32], b: &[f32]) -> f32 {
        match self {
            Self::Rbf { .. } => math.sum::<SquaredDifference, 2>([a, b]),
            Self::Linear | Self::Polynomial { .. } => math.dot(a, b),
        }
    }

    #[inline(always)]
    pub(crate) fn finish(self, measure: f32) -> f32 {
        match self {
            Self::Linear => measure,
            Self::Polynomial { gamma, offset, degree } => {
                let base = gamma * measure + offset;
                (1..degree).fold(base, |power, _| power * base)
            }
            // An infinite distance would otherwise pass as a similarity of 0.
            Self::Rbf { gamma } if measure.is_finite() => libm::expf(-gamma * measure),
            Self::Rbf { .. } => f32::NAN,
        }
    }
}
