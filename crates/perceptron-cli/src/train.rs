//! `perceptron train`

use std::path::PathBuf;

use anyhow::Result;
use perceptron_core::Stop;
use perceptron_data::{Dataset, Note, Options, Source, Stream};
use perceptron_pipeline::{Algorithm, Pipeline, Trained, Trainer};
use serde_json::{Value, json};

use crate::{
    data_args::{DataArgs, sources},
    output::{Format, check_target},
    progress, report,
    training_args::{SETTLED, TrainingArgs},
};

const EXAMPLES: &str = "\
Examples:
  perceptron train builtin:sonar --test-fraction 0.25
  perceptron train readings.csv --label state -o model.json
  perceptron train idle.csv walk.csv run.csv -o model.json     one file a class
  perceptron train more.csv --resume model.json -o model.json";

/// Train a model and report how it does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled rows: files, `-` for standard input, builtin:sonar or builtin:iris
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Save the model here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Hold out this share of the rows, and score the model on them
    #[arg(long, value_name = "F")]
    test_fraction: Option<f64>,
    /// Learn in bounded memory, for data that does not fit
    #[arg(long, conflicts_with = "test_fraction")]
    stream: bool,
    /// Go on from this model, with its columns, scaling and algorithm
    #[arg(long, value_name = "MODEL", conflicts_with_all = SETTLED)]
    resume: Option<PathBuf>,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
    #[command(flatten)]
    training: TrainingArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let trainer = Trainer::new(self.training.options())?;
        if let Some(output) = &self.output {
            check_target(output, &self.data)?;
        }
        let start = self.resume.map(Pipeline::load).transpose()?;
        let job = Job {
            sources: sources(&self.data)?,
            options: self.reading.options(),
            schema: start.as_ref().map(|start| start.schema().clone()),
        };
        let trainer = match start {
            Some(start) => trainer.resuming(start)?,
            None => trainer,
        };
        let (trained, notes) = if self.stream {
            job.streamed(trainer)?
        } else {
            job.in_memory(trainer, self.test_fraction)?
        };
        if let Some(output) = &self.output {
            trained.pipeline.save(output)?;
        }
        self.report
            .print(|| text(&trained, &notes, self.output.as_ref()), || json(&trained, &notes))
    }
}

/// What to read, and how.
struct Job {
    sources: Vec<Source>,
    options: Options,
    /// That of the model to go on from.
    schema: Option<perceptron_data::Schema>,
}

impl Job {
    fn in_memory(
        &self,
        trainer: Trainer<'_>,
        test_fraction: Option<f64>,
    ) -> Result<(Trained, Vec<Note>)> {
        let mut data = progress::reading(&self.sources, || match &self.schema {
            Some(schema) => Dataset::read_with(schema, &self.sources, &self.options),
            None => Dataset::read(&self.sources, &self.options),
        })?;
        let trained = progress::training(trainer, 1, |trainer| match test_fraction {
            Some(fraction) => trainer.hold_out(&mut data, fraction),
            None => trainer.train(&data),
        })?;
        Ok((trained, data.notes().to_vec()))
    }

    fn streamed(&self, trainer: Trainer<'_>) -> Result<(Trained, Vec<Note>)> {
        trainer.check_streamable()?;
        let mut stream = progress::reading(&self.sources, || match &self.schema {
            Some(schema) => Stream::open_with(schema, &self.sources, &self.options),
            None => Stream::open(&self.sources, &self.options),
        })?;
        let trained = progress::training(trainer, 1, |trainer| trainer.train_stream(&mut stream))?;
        Ok((trained, stream.notes().to_vec()))
    }
}

fn rows(trained: &Trained) -> u64 {
    trained.training.rows() + trained.held_out.as_ref().map_or(0, |held_out| held_out.rows())
}

fn text(trained: &Trained, notes: &[Note], output: Option<&PathBuf>) -> Vec<String> {
    let Trained { pipeline, training, held_out, .. } = trained;
    let mut lines = report::data(pipeline.schema(), rows(trained), notes);
    lines.extend(report::training(pipeline));
    let seeks_separation = |algorithm| {
        matches!(algorithm, Algorithm::Classic | Algorithm::ErrorDriven | Algorithm::Dual)
    };
    if pipeline.history().is_some_and(|history| {
        history.report.stop == Stop::EpochLimit && seeks_separation(history.algorithm)
    }) {
        lines.push(report::field(
            "",
            "`perceptron check DATA` says whether a straight line can get every row right",
        ));
    }
    lines.push(report::accuracy("Training", training));
    lines.extend(held_out.iter().map(|held_out| report::accuracy("Held out", held_out)));
    lines.push(report::field(
        "Model",
        output.map_or("not saved: add -o MODEL".into(), |path| {
            format!("saved to {}", path.display())
        }),
    ));
    let (title, metrics) = held_out
        .as_ref()
        .map_or(("On the training rows", training), |held_out| ("On the held-out rows", held_out));
    lines.extend(report::by_class(title, pipeline.schema().classes(), metrics));
    lines
}

fn json(trained: &Trained, notes: &[Note]) -> Value {
    let (schema, held_out) = (trained.pipeline.schema(), trained.held_out.as_ref());
    let summary = json!({
        "rows": rows(trained),
        "features": schema.width(),
        "classes": schema.classes(),
        "label": schema.label_name(),
        "notes": notes,
        "simd": perceptron_core::simd_level(),
        "training_accuracy": trained.training.accuracy(),
        "test_accuracy": held_out.map(|metrics| metrics.accuracy()),
        "training": report::metrics_json(&trained.training),
        "test": held_out.map(report::metrics_json),
    });
    report::merged(json!(trained.pipeline.history().map(|history| history.report)), summary)
}
