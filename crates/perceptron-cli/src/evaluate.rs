//! `perceptron evaluate`

use std::{fs::File, io::Read, path::PathBuf, slice};

use anyhow::{Context, Result, ensure};
use perceptron_data::Source;
use perceptron_pipeline::{Metrics, Pipeline, export::Device};
use serde_json::json;

use crate::{
    data_args::DataArgs,
    output::Format,
    progress,
    report::{self, counted, field},
};

/// The most bytes read from `--checkpoint`.
const MAX_DUMP: u64 = 1 << 28;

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
    /// Score a device's checkpoint or flash dump, in place of the model's weights
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let pipeline = Pipeline::load(&self.model)?;
        let open = |path: &PathBuf| {
            let mut bytes = Vec::new();
            File::open(path)
                .and_then(|file| file.take(MAX_DUMP + 1).read_to_end(&mut bytes))
                .with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(
                bytes.len() as u64 <= MAX_DUMP,
                "{} is over 256 MiB: dump only the checkpoints' region",
                path.display()
            );
            Device::open(pipeline.clone(), &bytes).with_context(|| path.display().to_string())
        };
        let device = self.checkpoint.as_ref().map(open).transpose()?;
        let (source, options) = (Source::parse(&self.data)?, self.reading.options());
        let metrics = progress::reading(slice::from_ref(&source), || match &device {
            Some(device) => device.evaluate(&source, &options),
            None => pipeline.evaluate(&source, &options),
        })?;
        let classes = device.as_ref().map_or(pipeline.schema().classes(), Device::classes);
        let more = || json!({ "classes": classes, "unseen_labels": metrics.unseen_labels(), "unlabelled": metrics.unlabelled(), "gaps": metrics.gaps(), "notes": metrics.notes() });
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
    lines.extend(metrics.notes().iter().map(|note| field("", note.to_string())));
    lines.extend(report::by_class("By class", classes, metrics));
    lines
}
