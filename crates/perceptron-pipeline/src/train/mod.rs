//! From a data set to a trained [`Pipeline`].

mod dual;
mod kernel;
mod stream;
mod validate;

use std::{fmt, ops::ControlFlow};

use perceptron_core::{DynClassifier, DynModel, Epoch, Moments, Report, Stop, Training};
use perceptron_data::{Dataset, Schema};
pub use validate::CrossValidation;

use crate::{
    Algorithm, History, Metrics, Pipeline, TrainOptions,
    error::{Error, Result},
    history::Curve,
    parallel::beside,
    part::{self, Part, with_samples},
    profile::Profile,
};

/// Sees each epoch of each run, with that run's epoch limit, and may stop the run.
type Observer<'a> = &'a (dyn Fn(&Epoch, u32) -> ControlFlow<()> + Sync);

/// Trains and validates models with options that have been checked.
///
/// ```
/// # use perceptron_data::*;
/// # use perceptron_pipeline::*;
/// let sonar = Dataset::read(&[Source::parse("builtin:sonar")?], &Options::default())?;
/// let options = TrainOptions { kernel: Some(KernelKind::Rbf), ..TrainOptions::default() };
/// assert!(Trainer::new(options)?.cross_validate(&sonar, 5)?.accuracy() > 0.8);
/// # Ok::<(), perceptron_pipeline::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Trainer<'a> {
    options: TrainOptions,
    observer: Option<Observer<'a>>,
    /// The model to go on from.
    start: Option<Pipeline>,
}

/// A new model, and how it does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// The model. Its [`history`](Pipeline::history) says why training stopped.
    pub pipeline: Pipeline,
    /// On the rows that it learned from.
    pub training: Metrics,
    /// On rows that were held out, if any were.
    pub held_out: Option<Metrics>,
}

/// One run of training on some rows.
struct Run<'a> {
    options: TrainOptions,
    observer: Option<Observer<'a>>,
    classes: usize,
    class_weights: Vec<f32>,
    rows: u64,
    curve: Curve,
}

/// What a run of training makes.
struct Fitted {
    model: DynModel,
    learner: Option<DynClassifier>,
    report: Report,
}

impl<'a> Trainer<'a> {
    /// A trainer with these options, if they are in range and go together.
    pub fn new(options: TrainOptions) -> Result<Self> {
        Ok(Self { options: options.checked()?, ..Self::default() })
    }

    /// Shows `observer` each epoch, with the epoch limit. Folds call it from several threads.
    pub fn observed(self, observer: &'a (dyn Fn(&Epoch, u32) -> ControlFlow<()> + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Goes on from a model, with its own algorithm and scaling; of the options, `training` and
    /// `balanced` still apply. The data must be read under the model's schema.
    pub fn resuming(mut self, start: Pipeline) -> Result<Self> {
        let Some(learner) = &start.learner else {
            return Err(Error::Unsuitable(
                "kernel models and those saved by `check` cannot go on learning: train afresh"
                    .into(),
            ));
        };
        let TrainOptions { training, balanced, .. } = self.options;
        let algorithm = match start.history.as_ref().map(|history| history.algorithm) {
            Some(Algorithm::Dual) => Algorithm::Classic,
            algorithm => algorithm.unwrap_or_default(),
        };
        let epochs_done = start
            .history
            .as_ref()
            .and_then(|history| history.curve.last())
            .map_or(0, |epoch| epoch.number);
        let (training, learning_rate) =
            (Training { epochs_done, ..training }, learner.learner().learning_rate());
        self.options = TrainOptions {
            algorithm,
            training,
            learning_rate,
            balanced,
            ..TrainOptions::default()
        };
        Ok(Self { start: Some(start), ..self })
    }

    /// Trains on every row.
    pub fn train(&self, data: &Dataset) -> Result<Trained> {
        self.train_on(data, None)
    }

    fn train_on(&self, data: &Dataset, rows: Option<&[u32]>) -> Result<Trained> {
        let part = Part::of(data, rows);
        let train = || {
            let mut profile = self.profile();
            let fitted = beside(
                part::size(part.features),
                || self.fit(data.schema(), part),
                || profile.add(part, data.schema().width()),
            );
            let (pipeline, class_weights) = fitted?;
            let mut training = Metrics::new(data.schema().classes().len());
            pipeline.score(part, &mut training)?;
            self.finish(Pipeline { profile, ..pipeline }, part, &class_weights, training)
        };
        train().map_err(|error| error.placed(|row| data.origin(row)))
    }

    /// A model that predicts, but is not yet calibrated or profiled, and the class weights used.
    fn fit(&self, schema: &Schema, part: Part<'_>) -> Result<(Pipeline, Vec<f32>)> {
        let mut run = self.run(schema, &part.class_counts(schema.classes().len()))?;
        let (fitted, landmarks) = match self.options.kernel {
            Some(kind) => run
                .fit_kernel(kind, part, schema.width())
                .map(|(fitted, landmarks)| (fitted, Some(landmarks)))?,
            None => (run.fit_linear(self.resumed(schema)?, part, schema.width())?, None),
        };
        let (pipeline, class_weights) = self.assemble(schema, run, fitted);
        Ok((Pipeline { landmarks, ..pipeline }, class_weights))
    }

    fn run(&self, schema: &Schema, class_counts: &[u64]) -> Result<Run<'a>> {
        let (rows, present) =
            (class_counts.iter().sum(), class_counts.iter().filter(|&&count| count > 0).count());
        if present < 2 && self.start.is_none() {
            return Err(Error::Unsuitable(
                "the training rows have only one class: at least two are needed".into(),
            ));
        }
        check_room(schema, self.options.kernel.is_some())?;
        let mut options = self.options;
        options
            .training
            .epochs
            .get_or_insert(options.algorithm.keep().default_epochs(rows as usize));
        let weight = |&count: &u64| {
            if options.balanced {
                (rows as f64 / (present as u64 * count.max(1)) as f64) as f32
            } else {
                1.0
            }
        };
        let class_weights = class_counts.iter().map(weight).collect();
        Ok(Run {
            options,
            observer: self.observer,
            classes: schema.classes().len(),
            class_weights,
            rows,
            curve: Curve::default(),
        })
    }

    /// The learner to go on from, with room for any new classes.
    fn resumed(&self, schema: &Schema) -> Result<Option<DynClassifier>> {
        let Some(start) = &self.start else { return Ok(None) };
        if !schema.classes().starts_with(start.schema.classes())
            || !schema.features().eq(start.schema.features())
        {
            return Err(Error::Unsuitable(
                "to go on from a model, read the data under its schema".into(),
            ));
        }
        Ok(start
            .learner
            .clone()
            .map(|learner| learner.with_classes(schema.classes().len()))
            .transpose()?)
    }

    /// What is known of the rows learned before.
    fn profile(&self) -> Profile {
        self.start.as_ref().map_or_else(Profile::default, |start| start.profile.clone())
    }

    fn assemble(
        &self,
        schema: &Schema,
        run: Run<'_>,
        Fitted { model, learner, report }: Fitted,
    ) -> (Pipeline, Vec<f32>) {
        let TrainOptions { algorithm, learning_rate, .. } = run.options;
        let history = Some(History {
            algorithm,
            learning_rate,
            rows: run.rows,
            report,
            curve: run.curve.finish(),
        });
        let profile = self.profile();
        (
            Pipeline { schema: schema.clone(), landmarks: None, model, learner, profile, history },
            run.class_weights,
        )
    }

    /// Calibrates on `sample`, and holds "converged" to the model as it will be saved.
    fn finish(
        &self,
        mut pipeline: Pipeline,
        sample: Part<'_>,
        class_weights: &[f32],
        training: Metrics,
    ) -> Result<Trained> {
        match &self.start {
            // Rows of only some classes say nothing of how sure to be.
            Some(start) if sample.class_counts(class_weights.len()).contains(&0) => {
                pipeline.model.set_temperature(start.model.temperature())
            }
            _ => pipeline.calibrate(sample, class_weights)?,
        }
        if let Some(History { report, algorithm, rows, .. }) = &mut pipeline.history
            && report.stop == Stop::Converged
            && training.right() < training.rows()
        {
            // Folding in the scaling rounded a row across the boundary. Further epochs would change nothing.
            report.stop = Stop::EpochLimit;
            report.epochs = self
                .options
                .training
                .epochs
                .unwrap_or(algorithm.keep().default_epochs(*rows as usize));
        }
        Ok(Trained { pipeline, training, held_out: None })
    }
}

impl Run<'_> {
    fn fit_linear(
        &mut self,
        resumed: Option<DynClassifier>,
        part: Part<'_>,
        width: usize,
    ) -> Result<Fitted> {
        if self.options.algorithm == Algorithm::Dual {
            return self.fit_dual(part, width);
        }
        let mut learner = resumed.map_or_else(|| self.fresh(width), Ok)?;
        let (training, weights) = (self.options.training, self.class_weights.clone());
        let report = with_samples!(part, samples => learner.fit_with(samples.class_weights(&weights), training, |epoch| self.observe(epoch)))?;
        Ok(Fitted { model: learner.model(), learner: Some(learner), report })
    }

    fn fresh(&self, width: usize) -> Result<DynClassifier> {
        Ok(self.options.classifier(self.options.learner(width, self.classes)?)?)
    }

    fn observe(&mut self, epoch: &Epoch) -> ControlFlow<()> {
        self.curve.add(*epoch);
        let limit = self.options.training.epochs.unwrap_or(0);
        self.observer.map_or(ControlFlow::Continue(()), |observer| observer(epoch, limit))
    }

    /// The sums over the rows, and the centre and scale of each feature that the options ask for.
    fn scaling(
        &self,
        part: Part<'_>,
        width: usize,
    ) -> Result<(Moments<perceptron_core::Dynamic>, Vec<f32>, Vec<f32>)> {
        let mut moments = Moments::new(self.options.learner(width, self.classes)?.shape());
        with_samples!(part, samples => moments.add(samples))?;
        Ok(match self.options.scaling {
            perceptron_core::Scaling::None => (moments, vec![0.0; width], vec![1.0; width]),
            _ => {
                let scaler = moments.standardiser()?;
                (moments, scaler.centre().to_vec(), scaler.scale().to_vec())
            }
        })
    }
}

/// Refuses a model whose learner, with the copies that training and saving make, would not fit.
fn check_room(schema: &Schema, has_kernel: bool) -> Result<()> {
    let (width, classes) = (schema.width(), schema.classes().len());
    let planes = if classes == 2 { 1 } else { classes };
    // A kernel model has few weights, but its scaling is measured through a linear learner.
    let bytes = width.saturating_mul(48 + planes * if has_kernel { 4 } else { 20 });
    if perceptron_data::limits::has_room(bytes) {
        return Ok(());
    }
    Err(Error::Unsuitable(format!(
        "{width} features and {classes} classes need about {} MB of memory, which is not free: \
         use fewer, or number sparse features afresh",
        bytes / 1_000_000
    )))
}

/// Room for `rows` dense rows, or a refusal past 8 GiB.
pub(crate) fn dense_matrix(rows: usize, width: usize, purpose: &str) -> Result<Vec<f32>> {
    let mut values = Vec::new();
    match rows
        .checked_mul(width)
        .filter(|&len| len <= 1 << 31 && values.try_reserve_exact(len).is_ok())
    {
        Some(len) => values.resize(len, 0.0),
        None => {
            return Err(Error::Unsuitable(format!(
                "{purpose} needs {rows} × {width} numbers in memory; the limit is 2^31, or the memory that is free"
            )));
        }
    }
    Ok(values)
}

/// Numbers a row at fault as `part` does, where a copy held only the rows in use.
fn renumbered(error: Error, part: Part<'_>) -> Error {
    match error {
        Error::Core(error) => {
            error.row().map_or(error, |position| error.kind().at(part.row(position))).into()
        }
        other => other,
    }
}

impl fmt::Debug for Trainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer").field("options", &self.options).finish_non_exhaustive()
    }
}
