//! A recipe's state in a checkpoint.

use super::{ESTIMATE_HORIZON, Estimate, Keep, Recipe, Scaling, Settings, average::MAX_HORIZON};
use crate::{
    ErrorKind, Learner, Shape,
    checkpoint::{Kind, Reader, State, Writer, sound},
    shape::Buffer,
};

impl<S: Shape> State for Recipe<S> {
    type Shape = S;
    const KIND: Kind = Kind::Recipe;
    const WORDS: [usize; 4] = {
        let [fixed, per_feature, per_plane, per_weight] = Learner::<S>::WORDS;
        [fixed + 10, per_feature + 3, per_plane + 1, per_weight + 1]
    };

    fn state_shape(&self) -> S {
        self.shape()
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        let Settings { scaling, keep, relative_margin, horizon } = self.settings;
        let estimate = self.estimate.unwrap_or_default();
        self.learner.write_state(out);
        let flags = [relative_margin.is_some(), self.scaler.centred, self.estimate.is_some()];
        out.words([scaling as u32, keep as u32, horizon, self.steps, estimate.rows]);
        out.words(flags.map(u32::from));
        out.floats(&[relative_margin.unwrap_or(0.0), estimate.mean_squared_norm]);
        for column in [&self.scaler.centre, &self.scaler.scale, &self.scaler.carry] {
            out.floats(column.flat().iter().take(self.shape().width()));
        }
        out.planes(&self.lag);
    }

    fn read_state(shape: S, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        let learner = Learner::read_state(shape, input)?;
        let scaling = input.choice(&[Scaling::Standard, Scaling::None])?;
        let keep = input.choice(&[Keep::Average, Keep::Pocket, Keep::Last])?;
        let (horizon, steps, rows) = (input.word()?, input.word()?, input.word()?);
        let (has_margin, centred, is_estimating) = (input.flag()?, input.flag()?, input.flag()?);
        let (relative_margin, mean_squared_norm) = (input.float()?, input.float()?);
        sound(steps < MAX_HORIZON && rows <= ESTIMATE_HORIZON && (centred || !is_estimating))?;

        let settings = Settings {
            scaling,
            keep,
            relative_margin: has_margin.then_some(relative_margin),
            horizon,
        };
        let mut recipe = Self::around(learner, settings.checked()?);
        (recipe.steps, recipe.scaler.centred) = (steps, centred);
        recipe.estimate = is_estimating.then_some(Estimate { rows, mean_squared_norm });
        for column in
            [&mut recipe.scaler.centre, &mut recipe.scaler.scale, &mut recipe.scaler.carry]
        {
            input.floats(column.flat_mut().iter_mut().take(shape.width()))?;
        }
        input.planes(&mut recipe.lag)?;
        Ok(recipe)
    }
}
