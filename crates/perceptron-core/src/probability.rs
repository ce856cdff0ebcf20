//! Probabilities from scores: a softmax with one temperature.

use crate::{
    Error, ErrorKind, Label, Model, Row, Shape,
    error::{check_length, check_positive},
    planes::Scores,
    shape::Buffer,
};

impl<S: Shape> Model<S> {
    /// Sets what scores are divided by on the way to probabilities. It starts at 1, which is not
    /// calibrated; `perceptron-pipeline` fits it.
    pub const fn with_temperature(mut self, temperature: f32) -> Self {
        self.temperature = temperature;
        self
    }

    /// [`with_temperature`](Self::with_temperature) in place.
    pub const fn set_temperature(&mut self, temperature: f32) {
        self.temperature = temperature;
    }

    /// What scores are divided by on the way to probabilities.
    #[must_use]
    pub const fn temperature(&self) -> f32 {
        self.temperature
    }

    /// Writes each class's probability, `softmax(scores / temperature)`, and returns the predicted
    /// class. No other class is given as much as that one, even on a tie.
    ///
    /// ```
    /// # use perceptron_core::*;
    /// const MODEL: BinaryModel<1> = BinaryModel::new([2.0], 0.0).with_temperature(2.0);
    /// let mut probabilities = [0.0; 2];
    /// assert!(MODEL.probabilities(&[1.0], &mut probabilities)?);
    /// assert!((probabilities[1] - 0.731).abs() < 0.001);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn probabilities(
        &self,
        x: impl Row<S>,
        probabilities: &mut [f32],
    ) -> Result<S::Label, Error> {
        let temperature = check_positive("temperature", self.temperature)?;
        check_length("places for probabilities", self.shape().classes(), probabilities.len())?;
        // With one weight vector, class 0 keeps a score of 0.
        probabilities.fill(0.0);
        let first = self.shape().classes() - self.shape().planes();
        let scores = probabilities.get_mut(first..).ok_or(ErrorKind::Untaught)?;
        self.scores(x, scores)?;
        let winner = (&*scores).predict(self.taught.flat())?;

        let best = (&*probabilities).one(winner);
        let mut total = 0.0;
        for (class, p) in probabilities.iter_mut().enumerate() {
            *p = if self.is_taught(class) { libm::expf((*p - best) / temperature) } else { 0.0 };
            total += *p;
        }
        let top = 1.0 / total;
        for (class, p) in probabilities.iter_mut().enumerate() {
            *p = if class == winner { top } else { (*p / total).min(top.next_down()) };
        }
        Ok(Label::from_index(winner))
    }
}
