//! How far rows are from the decision boundary.

use perceptron_core::ErrorKind;
use perceptron_data::Features;

use crate::{Error, Pipeline, error::Result, parallel::fill_rows, part};

impl Pipeline {
    /// For each row, the lead of the class given for it over that class's best rival: `y·score`
    /// with two classes. It is 0 on the boundary, and negative where another class wins.
    ///
    /// ```
    /// # use perceptron_data::*;
    /// # use perceptron_pipeline::*;
    /// let iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
    /// let Trained { pipeline, training, .. } = Trainer::default().train(&iris)?;
    /// let leads = pipeline.leads(iris.features(), iris.labels())?;
    /// assert_eq!(leads.iter().filter(|&&lead| lead > 0.0).count() as u64, training.right());
    /// # Ok::<(), perceptron_pipeline::Error>(())
    /// ```
    pub fn leads(&self, features: Features<'_>, classes: &[u32]) -> Result<Vec<f64>> {
        self.admit(features)?;
        let (expected, found) = (part::count(features), classes.len());
        if expected != found {
            return Err(Error::Core(ErrorKind::Length { of: "classes", expected, found }.into()));
        }
        let mut leads = vec![0.0; found];
        fill_rows(&mut leads, 1, self.cost(features), |first, out| {
            out.iter_mut().zip(first..).try_for_each(|(lead, row)| {
                self.lead(features, row, classes[row] as usize).map(|found| *lead = found)
            })
        })?;
        Ok(leads)
    }

    fn lead(&self, features: Features<'_>, row: usize, class: usize) -> Result<f64> {
        let mut scores = self.scores(features, row)?;
        if let [score] = scores[..] {
            scores = vec![0.0, score];
        }
        let Some(&own) = scores.get(class) else {
            return Err(Error::Unsuitable(format!("the model has no class {class}")));
        };
        let rivals =
            (0..scores.len()).filter(|&rival| rival != class && self.model.is_taught(rival));
        let best = rivals.map(|rival| scores[rival]).reduce(f32::max).unwrap_or(own);
        Ok(f64::from(own) - f64::from(best))
    }
}
