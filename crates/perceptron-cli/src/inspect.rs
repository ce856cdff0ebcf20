//! `perceptron inspect`

use std::path::PathBuf;

use anyhow::Result;
use perceptron_core::{Checkpoint, Shape};
use perceptron_pipeline::Pipeline;
use serde_json::{Value, json};

use crate::{
    output::Format,
    report::{self, counted, field, table},
};

/// Show what a model has learned, and its size on a chip
#[derive(clap::Args)]
#[command(after_help = "Example:\n  perceptron inspect model.json --top 10")]
pub(crate) struct Args {
    /// A model saved by `train`
    model: PathBuf,
    /// Show the weights of this many features
    #[arg(long, value_name = "N", default_value_t = 100)]
    top: usize,
    #[command(flatten)]
    report: Format,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let pipeline = Pipeline::load(&self.model)?;
        self.report.print(|| text(&pipeline, self.top), || json(&pipeline))
    }
}

/// The bytes of the numbers in an `f32` export.
fn model_bytes(pipeline: &Pipeline) -> usize {
    let (model, shape) = (pipeline.model(), pipeline.model().shape());
    let landmarks = pipeline
        .landmarks()
        .map_or(0, |landmarks| landmarks.rows.len() + 2 * landmarks.centre.len());
    size_of::<f32>()
        * (shape.planes() * (shape.width() + 1)
            + model.centre().map_or(0, <[f32]>::len)
            + landmarks)
}

fn text(pipeline: &Pipeline, top: usize) -> Vec<String> {
    let schema = pipeline.schema();
    let label = schema.label_name().map(|name| format!(", predicting {name}")).unwrap_or_default();
    let mut lines =
        vec![field("Model", counted(schema.width(), "feature") + &label), report::classes(schema)];
    lines.extend(report::training(pipeline));
    let learning = pipeline
        .learner()
        .map(|learner| format!("; {} to go on learning", learner.checkpoint_size()));
    lines.push(field(
        "On a chip",
        format!(
            "{} bytes of f32 constants to predict{}",
            model_bytes(pipeline),
            learning.unwrap_or_default()
        ),
    ));
    if pipeline.landmarks().is_none() {
        lines.extend([String::new(), "Weights in the units of the file, largest first:".into()]);
        lines.extend(weights(pipeline, top));
    }
    lines
}

fn weights(pipeline: &Pipeline, top: usize) -> Vec<String> {
    let (schema, weights) = (pipeline.schema(), pipeline.model().weights().collect::<Vec<_>>());
    let size = |feature: usize| weights.iter().map(|w| w[feature].abs()).fold(0.0, f32::max);
    let mut features: Vec<_> = schema
        .features()
        .enumerate()
        .map(|(index, feature)| (size(index), index, feature))
        .collect();
    features.sort_by(|a, b| b.0.total_cmp(&a.0));

    let row = |name: String, values: &mut dyn Iterator<Item = String>| {
        [name].into_iter().chain(values).collect()
    };
    let scored = &schema.classes()[schema.classes().len() - weights.len()..];
    let mut rows =
        vec![row("feature".into(), &mut scored.iter().map(|class| format!("towards {class}")))];
    rows.extend(features.iter().take(top).map(|(_, index, feature)| {
        row(feature.name(), &mut weights.iter().map(|w| number(w[*index].into())))
    }));
    rows.push(row("(bias)".into(), &mut pipeline.raw_bias().into_iter().map(number)));
    let mut lines = table(rows);
    if features.len() > top {
        lines.push(format!("… and {} more: use --top or --json", features.len() - top));
    }
    lines
}

/// Six significant digits.
pub(crate) fn number(value: f64) -> String {
    let rounded = format!("{value:.5e}");
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        rounded.parse().unwrap_or(value).to_string()
    } else {
        rounded
    }
}

fn json(pipeline: &Pipeline) -> Value {
    let schema = pipeline.schema();
    let model = match pipeline.landmarks() {
        Some(landmarks) => json!({ "kernel": landmarks.kernel, "landmarks": landmarks.count() }),
        None => {
            json!({ "weights": pipeline.model().weights().collect::<Vec<_>>(), "bias": pipeline.raw_bias() })
        }
    };
    let summary = json!({
        "classes": schema.classes(),
        "label": schema.label_name(),
        "features": schema.features().map(|feature| feature.name()).collect::<Vec<_>>(),
        "temperature": pipeline.model().temperature(),
        "model_bytes": model_bytes(pipeline),
        "checkpoint_bytes": pipeline.learner().map(Checkpoint::checkpoint_size),
        "history": pipeline.history(),
    });
    report::merged(summary, model)
}
