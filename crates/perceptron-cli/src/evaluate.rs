//! `perceptron evaluate`

use std::{fs, path::PathBuf, slice};

use anyhow::{Context, Result};
use perceptron_data::Source;
use perceptron_pipeline::{Metrics, Pipeline};
use serde_json::json;

use crate::{
    data_args::DataArgs,
    output::Format,
    progress,
    report::{self, counted, field},
};

/// Score a model on labelled rows
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  perceptron evaluate model.json test.csv\n  perceptron evaluate model.json test.csv --checkpoint flash.bin"
)]
pub(crate) struct Args {
    /// A model saved by `train`
    model: PathBuf,
    /// Labelled rows: a file, or `-` for standard input
    data: PathBuf,
    /// Score the state read off a device, in place of the model's weights
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut pipeline = Pipeline::load(&self.model)?;
        if let Some(path) = &self.checkpoint {
            let bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            pipeline =
                pipeline.with_checkpoint(&bytes).with_context(|| path.display().to_string())?;
        }
        let source = Source::parse(&self.data)?;
        let metrics = progress::reading(slice::from_ref(&source), || {
            pipeline.evaluate(&source, &self.reading.options())
        })?;
        let classes = pipeline.schema().classes();
        let more = || json!({ "classes": classes, "unseen_labels": metrics.unseen_labels(), "unlabelled": metrics.unlabelled(), "gaps": metrics.gaps() });
        self.report.print(
            || text(classes, &metrics),
            || report::merged(report::metrics_json(&metrics), more()),
        )
    }
}

fn text(classes: &[String], metrics: &Metrics) -> Vec<String> {
    let mut lines = vec![report::accuracy("Accuracy", metrics)];
    let names: Vec<String> =
        metrics.unseen_labels().iter().map(|(label, count)| format!("{label} ({count})")).collect();
    let remarks = [
        (
            metrics.unseen(),
            "row",
            format!(
                "counted as wrong, with a label that the model has never seen: {}",
                names.join(", ")
            ),
        ),
        (metrics.unlabelled(), "row", "without a label left out".into()),
        (metrics.gaps(), "missing number", "took the training mean".into()),
    ];
    let remarks = remarks.into_iter().filter(|(count, ..)| *count > 0);
    lines.extend(
        remarks.map(|(count, noun, what)| field("", format!("{} {what}", counted(count, noun)))),
    );
    lines.extend(report::by_class("By class", classes, metrics));
    lines
}
