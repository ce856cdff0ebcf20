//! The state of the linear model and of the plain learner.

use super::{Kind, Reader, State, Writer};
use crate::{ErrorKind, Learner, Model, Rule, Shape, planes::Planes, rule::Stepper, shape::Buffer};

impl<S: Shape> State for Model<S> {
    type Shape = S;
    const KIND: Kind = Kind::Model;
    const WORDS: [usize; 4] = [2, 1, 2, 1];

    fn state_shape(&self) -> S {
        self.shape()
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        out.words([self.temperature.to_bits(), self.centre.is_some().into()]);
        out.floats(
            self.centre()
                .unwrap_or_default()
                .iter()
                .chain(core::iter::repeat(&0.0))
                .take(self.shape().width()),
        );
        out.words(self.taught.flat().iter().map(|&taught| taught.into()));
        out.planes(&self.planes);
    }

    fn read_state(shape: S, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        let mut model = Self::from_planes(Planes::zeroed(shape)).with_temperature(input.float()?);
        let (is_centred, mut centre) = (input.flag()?, shape.vector());
        input.floats(centre.flat_mut().iter_mut().take(shape.width()))?;
        model.centre = is_centred.then_some(centre);
        input.flags(model.taught.flat_mut())?;
        input.planes(&mut model.planes)?;
        Ok(model)
    }
}

impl<S: Shape> State for Learner<S> {
    type Shape = S;
    const KIND: Kind = Kind::Learner;
    const WORDS: [usize; 4] = [3, 0, 2, 1];

    fn state_shape(&self) -> S {
        self.shape()
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        let (rule, margin) = match self.rule() {
            Rule::Classic => (0, 0.0),
            Rule::ErrorDriven => (1, 0.0),
            Rule::Margin(margin) => (2, margin),
            Rule::PassiveAggressive(margin) => (3, margin),
        };
        out.floats(&[self.learning_rate(), margin]);
        out.words([rule]);
        out.words(self.taught.flat().iter().map(|&taught| taught.into()));
        out.planes(&self.planes);
    }

    fn read_state(shape: S, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        let (rate, margin) = (input.float()?, input.float()?);
        let rule = input.choice(&[
            Rule::Classic,
            Rule::ErrorDriven,
            Rule::Margin(margin),
            Rule::PassiveAggressive(margin),
        ])?;
        let mut learner = Self { stepper: Stepper::new(rule, rate)?, ..Self::zeroed(shape) };
        input.flags(learner.taught.flat_mut())?;
        input.planes(&mut learner.planes)?;
        Ok(learner)
    }
}
