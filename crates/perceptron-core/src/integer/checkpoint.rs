//! The integer learner's state in a checkpoint.

use super::{InputScale, IntLearner, Quantiser, span};
use crate::{
    ErrorKind, Shape,
    checkpoint::{Kind, Reader, State, Writer, sound},
    shape::Buffer,
};

impl<S: Shape> State for IntLearner<S> {
    type Shape = S;
    const KIND: Kind = Kind::IntLearner;
    const WORDS: [usize; 4] = [1, 2, 2, 1];

    fn state_shape(&self) -> S {
        self.shape()
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        out.words([self.steps]);
        for scale in self.quantiser.scales() {
            out.words([scale.shift() as u32, scale.zero() as u32]);
        }
        out.words(self.taught.flat().iter().map(|&taught| taught.into()));
        for (plane, b) in self.bias.flat().iter().enumerate() {
            out.words(self.vector(plane).iter().chain([b]).map(|&value| value as u32));
        }
    }

    fn read_state(shape: S, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        let mut learner = Self::new(Quantiser { shape, scales: shape.vector() });
        learner.steps = input.word()?;
        for scale in learner.quantiser.scales.flat_mut().iter_mut().take(shape.width()) {
            let (shift, zero) = (input.word()? as i32, input.word()? as i32);
            *scale = InputScale::new(shift as i8, zero);
            sound((scale.shift().into(), scale.zero()) == (shift, zero))?;
        }
        input.flags(learner.taught.flat_mut())?;
        for (plane, b) in learner.bias.flat_mut().iter_mut().enumerate() {
            let w = learner.weights.flat_mut().get_mut(span(shape, plane)).unwrap_or_default();
            for value in w.iter_mut().chain([b]) {
                *value = input.word()? as i32;
            }
        }
        Ok(learner)
    }
}
