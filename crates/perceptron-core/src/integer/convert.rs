//! From `f32` weights to the learner's 32 bits, and from those to the model's 16.

use core::num::NonZeroU64;

use super::{
    IntLearner, IntModel, Quantiser,
    learner::{SETTLED_STEPS, margin},
    quantiser::ONE,
    span,
};
use crate::{
    Error, Model, Recipe, Rule, Shape,
    error::{check_finite, check_length},
    shape::Buffer,
};

/// Converted weights and biases stay below this, which leaves them room to grow fourfold.
const HEADROOM: f64 = (1 << 29) as f64;

impl<S: Shape> IntModel<S> {
    /// The 16-bit form of `model`, for rows that `quantiser` makes.
    pub fn from_model(model: &Model<S>, quantiser: &Quantiser<S>) -> Result<Self, Error> {
        Ok(IntLearner::from_model(model, quantiser.clone(), None)?.model())
    }
}

impl<S: Shape> IntLearner<S> {
    /// A learner that goes on from a recipe's model, for rows that `quantiser` makes.
    pub fn from_recipe(recipe: &Recipe<S>, quantiser: Quantiser<S>) -> Result<Self, Error> {
        let margin = match recipe.learner().rule() {
            Rule::Margin(margin) | Rule::PassiveAggressive(margin) => Some(f64::from(margin)),
            Rule::Classic | Rule::ErrorDriven => None,
        };
        Self::from_model(&recipe.model(), quantiser, margin.filter(|&margin| margin > 0.0))
    }

    /// Scales the weights so that the model's margin becomes the learner's. A model without one
    /// is given half the deviation that its score would have for independent features.
    fn from_model(
        model: &Model<S>,
        quantiser: Quantiser<S>,
        model_margin: Option<f64>,
    ) -> Result<Self, Error> {
        let shape = model.shape();
        check_length("input scales", shape.width(), quantiser.shape.width())?;
        model.planes.values().try_for_each(|&value| check_finite(value).map(drop))?;
        let mut learner = Self::new(Quantiser { shape, ..quantiser.clone() });

        // x = (q + zero) / factor, put into w·(x − centre) + b.
        let weights = |plane| {
            let columns = model.planes.view().vector(plane).iter().zip(quantiser.scales());
            columns.map(|(&w, scale)| f64::from(w) / f64::from(scale.factor()))
        };
        let bias = |plane| {
            let centres = model.centre().unwrap_or_default().iter().chain(core::iter::repeat(&0.0));
            let origins = quantiser.scales().iter().zip(centres).map(|(scale, &centre)| {
                f64::from(scale.zero()) - f64::from(centre) * f64::from(scale.factor())
            });
            let shift: f64 = weights(plane).zip(origins).map(|(w, origin)| w * origin).sum();
            f64::from(model.planes.view().bias(plane)) + shift
        };

        let (mut largest, mut norm) = (1e-200_f64, 0.0_f64);
        for plane in 0..shape.planes() {
            largest = weights(plane).fold(largest, |largest, w| largest.max(w.abs() * 65536.0));
            largest = largest.max(bias(plane).abs());
            norm = norm.max(libm::sqrt(weights(plane).map(|w| w * w).sum()));
        }
        let model_margin = model_margin.unwrap_or(0.5 * norm * f64::from(ONE));
        let factor = (margin(shape) as f64 / model_margin).min(HEADROOM / largest);
        for (plane, b) in learner.bias.flat_mut().iter_mut().enumerate() {
            let vector = learner.weights.flat_mut().get_mut(span(shape, plane)).unwrap_or_default();
            for (to, w) in vector.iter_mut().zip(weights(plane)) {
                *to = libm::round(w * factor * 65536.0) as i32;
            }
            *b = libm::round(bias(plane) * factor) as i32;
        }
        (learner.taught, learner.steps) = (model.taught.clone(), SETTLED_STEPS);
        Ok(learner)
    }

    /// A frozen copy, with the weights as large as an [`IntModel`] allows. It uses no floating point.
    pub fn model(&self) -> IntModel<S> {
        let shape = self.shape();
        // The room for Σ|w| + |b| / 32768. Rounding adds at most ½ to a term, and at most doubles it.
        let room = 65_534 - (shape.width() as u64).div_ceil(2).min(32_767);
        let mut divisor = NonZeroU64::MIN;
        for (plane, b) in self.bias.flat().iter().enumerate() {
            let sizes = || self.vector(plane).iter().map(|w| u64::from(w.unsigned_abs()));
            let total = sizes().sum::<u64>() + 2 * u64::from(b.unsigned_abs());
            let least = total.div_ceil(room).max(sizes().max().unwrap_or(0).div_ceil(32_767));
            divisor = divisor.max(NonZeroU64::new(least).unwrap_or(divisor));
        }
        let divided = |value: i64| {
            value.signum() * ((value.unsigned_abs() + divisor.get() / 2) / divisor) as i64
        };

        let mut weights: S::Matrix<i16> = Buffer::zeroed(shape.planes(), shape.stride());
        for (to, &w) in weights.flat_mut().iter_mut().zip(self.weights.flat()) {
            *to = divided(w.into()) as i16;
        }
        let mut bias = self.bias.clone();
        bias.flat_mut().iter_mut().for_each(|b| *b = divided(i64::from(*b) << 16) as i32);
        IntModel { shape, weights, bias, taught: self.taught.clone() }
    }
}
