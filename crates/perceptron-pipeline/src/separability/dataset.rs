//! The same question for a whole data set, with any number of classes.

use perceptron_core::Dense;
use perceptron_data::{Dataset, Features};
use rayon::prelude::*;

use super::{Error::TooNarrow, Verdict, check, check_size, roundings};
use crate::{
    Error, Pipeline,
    error::Result,
    part::{Part, copy_row},
    profile::Profile,
    train::dense_matrix,
};

/// What [`check_dataset`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings<'a> {
    data: &'a Dataset,
    verdicts: Vec<Verdict>,
}

/// Decides whether a hyperplane separates the two classes or, of more, each class from the rest.
///
/// # Errors
///
/// As [`check`], or if sparse rows do not fit in memory once they are dense.
///
/// # Examples
///
/// ```
/// use perceptron_data::{Dataset, Options, Source};
/// use perceptron_pipeline::separability::{Verdict, check_dataset};
///
/// let iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
/// let findings = check_dataset(&iris)?;
/// let separable = findings.verdicts().filter(|(_, found)| matches!(found, Verdict::Separable(_)));
/// assert!(separable.map(|(class, _)| class).eq(["setosa"]));
/// assert!(findings.to_pipeline().is_err());
/// # Ok::<(), perceptron_pipeline::Error>(())
/// ```
pub fn check_dataset(data: &Dataset) -> Result<Findings<'_>> {
    let (width, classes) = (data.schema().width(), data.schema().classes().len() as u32);
    check_size(data.rows(), width)?;
    let mut values;
    let rows = match data.features() {
        Features::Dense(rows) => rows,
        sparse => {
            values = dense_matrix(data.rows(), width, "checking sparse rows")?;
            values.chunks_mut(width).enumerate().for_each(|(row, out)| copy_row(sparse, row, out));
            Dense { values: &values, width }
        }
    };
    let against_the_rest =
        |class| check(rows, &data.labels().iter().map(|&label| label == class).collect::<Vec<_>>());
    let positives = u32::from(classes == 2)..classes;
    let verdicts = positives.into_par_iter().map(against_the_rest).collect::<Result<_, _>>()?;
    Ok(Findings { data, verdicts })
}

impl Findings<'_> {
    /// Each problem's positive class and verdict: one for two classes, else one a class.
    ///
    /// [`Dataset::origin`] gives the file and the line of a witness's rows.
    pub fn verdicts(&self) -> impl ExactSizeIterator<Item = (&str, &Verdict)> {
        let classes = self.data.schema().classes();
        let positives = &classes[classes.len() - self.verdicts.len()..];
        positives.iter().map(String::as_str).zip(&self.verdicts)
    }

    /// The hyperplanes as a calibrated model, tested to get every row right.
    ///
    /// # Errors
    ///
    /// If a class is not proven separable from the rest, or `f32` cannot hold the hyperplanes.
    pub fn to_pipeline(&self) -> Result<Pipeline> {
        let planes = self.verdicts().map(|(class, verdict)| match verdict {
            Verdict::Separable(plane) => Ok(plane),
            _ => Err(Error::Unsuitable(format!(
                "no hyperplane was found that parts {class:?} from the rest; \
                 `perceptron train` makes a model all the same"
            ))),
        });
        let planes = planes.collect::<Result<Vec<_>>>()?;
        let (schema, part) = (self.data.schema(), Part::of(self.data, None));
        let mut profile = Profile::default();
        profile.add(part, schema.width());
        // A model for sparse rows can have no centre.
        let centres = self.data.slices().into_iter().flatten();
        let mut pipeline = roundings(&planes, centres)
            .map(|model| Pipeline {
                schema: schema.clone(),
                landmarks: None,
                model,
                learner: None,
                profile: profile.clone(),
                history: None,
            })
            .find(|pipeline| pipeline.predict(part.features).is_ok_and(|got| got == part.labels))
            .ok_or(TooNarrow)?;
        pipeline.calibrate(part, &vec![1.0; schema.classes().len()])?;
        Ok(pipeline)
    }
}
