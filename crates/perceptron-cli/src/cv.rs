//! `perceptron cv`

use std::path::PathBuf;

use anyhow::Result;
use perceptron_data::Dataset;
use perceptron_pipeline::Trainer;
use serde_json::json;

use crate::{
    data_args::{DataArgs, sources},
    output::Format,
    progress,
    report::{self, field, percent},
    training_args::TrainingArgs,
};

/// Estimate accuracy on new rows by stratified cross-validation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  perceptron cv builtin:sonar --folds 10 --kernel rbf")]
pub(crate) struct Args {
    /// Labelled rows: files, `-` for standard input, builtin:sonar or builtin:iris
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
    #[command(flatten)]
    training: TrainingArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (trainer, sources, folds) =
            (Trainer::new(self.training.options())?, sources(&self.data)?, self.folds as usize);
        let data =
            progress::reading(&sources, || Dataset::read(&sources, &self.reading.options()))?;
        let result =
            progress::training(trainer, folds, |trainer| trainer.cross_validate(&data, folds))?;
        let schema = data.schema();
        let text = || {
            let mut lines = report::data(schema, data.rows() as u64, data.notes());
            lines.push(field(
                "Folds",
                result.folds.iter().map(|&fold| percent(fold)).collect::<Vec<_>>().join(", "),
            ));
            lines.push(field(
                "Accuracy",
                format!("{}, the mean of {folds} folds", percent(result.accuracy())),
            ));
            lines.extend(report::by_class(
                "On the held-out rows of all folds",
                schema.classes(),
                &result.pooled,
            ));
            lines
        };
        let summary = || json!({ "accuracy": result.accuracy(), "folds": result.folds, "classes": schema.classes(), "notes": data.notes() });
        self.report.print(text, || report::merged(report::metrics_json(&result.pooled), summary()))
    }
}
