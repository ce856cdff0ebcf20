//! Training on data that does not fit in memory.

use perceptron_core::{DynClassifier, Epoch, Keep, Moments, Order, Report, Stop, Training};
use perceptron_data::{Pass, Stream};

use super::{Fitted, Run, Trained, Trainer};
use crate::{
    Algorithm, Metrics, Pipeline,
    error::{Error, Result},
    part::{Part, with_samples},
};

impl Trainer<'_> {
    /// Whether the options allow [`train_stream`](Self::train_stream), to ask before opening the data.
    pub fn check_streamable(&self) -> Result<()> {
        let options = self.options;
        let needs_all_rows = match (options.algorithm, options.training.order) {
            _ if options.kernel.is_some() => "--kernel",
            (Algorithm::Pocket | Algorithm::Dual, _) => "this --algorithm",
            (_, Order::Random | Order::Restart) => "this --order",
            _ => return Ok(()),
        };
        Err(Error::Options(format!(
            "{needs_all_rows} needs all the rows in memory: leave out --stream"
        )))
    }

    /// Trains in bounded memory, a batch at a time.
    pub fn train_stream(&self, stream: &mut Stream) -> Result<Trained> {
        self.check_streamable()?;
        let schema = stream.schema().clone();
        let mut run = self.run(&schema, stream.class_counts())?;
        // Passes over a file are too dear to wait for convergence by default.
        run.options.training.epochs = self
            .options
            .training
            .epochs
            .or(Some(Keep::Average.default_epochs(stream.rows() as usize)));
        let mut learner = match self.resumed(&schema)? {
            Some(learner) => learner,
            None => {
                let mut learner = run.fresh(schema.width())?;
                let mut moments = Moments::new(learner.shape());
                each_batch(stream.in_order(), |part| {
                    Ok(with_samples!(part, samples => moments.add(samples))?)
                })?;
                learner.prepare(&moments)?;
                learner
            }
        };
        let report = run.fit_stream(&mut learner, stream)?;
        let (mut pipeline, class_weights) = self.assemble(
            &schema,
            run,
            Fitted { model: learner.model(), learner: Some(learner), report },
        );

        let mut training = Metrics::new(schema.classes().len());
        each_batch(stream.in_order(), |part| {
            pipeline.profile.add(part, schema.width());
            Pipeline::score(&pipeline, part, &mut training)
        })?;
        let mut pass = stream.shuffled(self.options.training.seed);
        let sample =
            pass.next_batch()?.ok_or(Error::Core(perceptron_core::ErrorKind::NoRows.into()))?;
        self.finish(pipeline, sample.into(), &class_weights, training)
    }
}

impl Run<'_> {
    fn fit_stream(&mut self, learner: &mut DynClassifier, stream: &mut Stream) -> Result<Report> {
        let (training, weights) = (self.options.training, self.class_weights.clone());
        let once = Training {
            order: Order::Given,
            epochs: Some(1),
            stop_when_converged: false,
            ..Training::default()
        };
        let mut report = Report { stop: Stop::EpochLimit, epochs: 0, updates: 0 };
        while Some(report.epochs) < training.epochs && report.stop == Stop::EpochLimit {
            let mut total = Epoch::default();
            total.number = training.epochs_done.wrapping_add(report.epochs + 1);
            let pass = match training.order {
                Order::Given => stream.in_order(),
                _ => stream.shuffled(training.seed.rotate_left(32) ^ u64::from(total.number)),
            };
            each_batch(pass, |part| {
                with_samples!(part, samples => learner.fit_with(samples.class_weights(&weights), once, |batch| {
                    total.mistakes = total.mistakes.saturating_add(batch.mistakes);
                    total.updates = total.updates.saturating_add(batch.updates);
                    total.loss += batch.loss;
                    perceptron_core::unobserved(batch)
                }))?;
                Ok(())
            })?;
            let wish = self.observe(&total);
            report.add(&total, training, learner.learner().rule(), wish, || {
                gets_all_right(learner, stream)
            });
        }
        Ok(report)
    }
}

fn gets_all_right(learner: &DynClassifier, stream: &mut Stream) -> bool {
    let (model, mut all_right) = (learner.model(), true);
    let pass = each_batch(stream.in_order(), |part| {
        let mut predicted = vec![0; part.len()];
        crate::part::with_rows!(part.features, rows => model.predict_all(rows, &mut predicted))?;
        all_right &= predicted == part.labels;
        Ok(())
    });
    pass.is_ok() && all_right
}

fn each_batch(mut pass: Pass<'_>, mut body: impl FnMut(Part<'_>) -> Result<()>) -> Result<()> {
    while let Some(batch) = pass.next_batch()? {
        // A row's number within a mixed batch would mislead.
        body(batch.into()).map_err(|error| match error {
            Error::Core(error) => Error::Core(error.kind().into()),
            other => other,
        })?;
    }
    Ok(())
}
