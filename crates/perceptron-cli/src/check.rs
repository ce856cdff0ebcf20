//! `perceptron check`

use std::path::PathBuf;

use anyhow::{Context, Result};
use perceptron_data::Dataset;
use perceptron_pipeline::separability::{
    Findings, Separation, Verdict, WeightedRow, Witness, check_dataset,
};
use serde_json::{Value, json};

use crate::{
    data_args::{DataArgs, sources},
    inspect::number,
    output::{Format, check_target},
    progress,
    report::{self, counted, field},
};

/// Longer lists are left to `--json`.
const MAX_LISTED: usize = 8;

/// Prove whether a straight line can get every row right
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  perceptron check builtin:iris\n  perceptron check builtin:sonar -o widest.json"
)]
pub(crate) struct Args {
    /// Labelled rows: files, `-` for standard input, builtin:sonar or builtin:iris
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Save the separating hyperplanes as a model; an error if there are none
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(output) = &self.output {
            check_target(output, &self.data)?;
        }
        let (sources, options) = (sources(&self.data)?, self.reading.options());
        let data = progress::reading(&sources, || Dataset::read(&sources, &options))?;
        let findings = progress::waiting("Checking", || check_dataset(&data))?;
        // The verdict may have taken minutes, so it is printed even if the model cannot be saved.
        let saved = self.output.map(|path| findings.to_pipeline()?.save(&path).map(|()| path));
        let text = || {
            let mut lines = text(&data, &findings, sources.len() > 1);
            if let Some(Ok(path)) = &saved {
                lines.extend([
                    String::new(),
                    field("Model", format!("saved to {}", path.display())),
                ]);
            }
            lines
        };
        let printed = self.report.print(text, || json(&data, &findings));
        saved.transpose().context("no model was saved")?;
        printed
    }
}

fn text(data: &Dataset, findings: &Findings<'_>, name_files: bool) -> Vec<String> {
    let mut lines = report::data(data.schema(), data.rows() as u64, data.notes());
    for (positive, verdict) in findings.verdicts() {
        let negative = match data.schema().classes() {
            [negative, _] => negative,
            _ => "the rest",
        };
        let (answer, details) = match verdict {
            Verdict::Separable(found) => ("yes", separation(data, found)),
            Verdict::Inseparable(found) => {
                ("no", witness(data, found, [positive, negative], name_files))
            }
            Verdict::Undecided(doubt) => ("undecided", vec![field("", doubt.to_string())]),
        };
        lines.push(String::new());
        lines.push(field("Separable", format!("{answer}: {positive} against {negative}")));
        lines.extend(details);
    }
    lines
}

fn listed(items: impl Iterator<Item = String>, count: usize) -> String {
    let shown = items.take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    if count > MAX_LISTED { format!("{shown}, … (--json has all {count})") } else { shown }
}

fn separation(data: &Dataset, found: &Separation) -> Vec<String> {
    let (margin, radius) = (number(found.margin), number(found.radius));
    let margin = match found.widest {
        true => format!("γ = {margin}, the widest there is"),
        false => format!("γ ≥ {margin}, a lower bound: a wider margin may exist"),
    };
    let bound = whole_bound(found).map_or(number(found.mistake_bound), |bound| bound.to_string());
    let mut weights: Vec<_> = data.schema().features().zip(&found.weights).collect();
    weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let terms = weights.iter().map(|&(feature, &w)| format!("{} {}", feature.name(), number(w)));
    vec![
        field("Margin", margin),
        field("Radius", format!("R = {radius}; γ and R count a constant 1 appended to each row")),
        field("Updates", format!("at most R²/γ² = {bound}, by the classic rule with --scale none")),
        field("Weights", listed(terms, weights.len())),
        field("Bias", number(found.bias)),
    ]
}

/// The mistake bound as an integer, while `f64` still holds every digit of it.
fn whole_bound(found: &Separation) -> Option<u64> {
    (found.mistake_bound < 1e15).then_some(found.mistake_bound as u64)
}

fn witness(data: &Dataset, found: &Witness, names: [&str; 2], name_files: bool) -> Vec<String> {
    let place = |row: &WeightedRow| {
        let (file, line) = data.origin(row.row).unwrap_or_default();
        if name_files { format!("{file} line {line}") } else { format!("line {line}") }
    };
    if let (true, [positive], [negative]) = (found.identical, &*found.positive, &*found.negative) {
        let label = |row: &WeightedRow| &data.schema().classes()[data.labels()[row.row] as usize];
        let [a, b] = [positive, negative].map(|row| format!("{} ({})", place(row), label(row)));
        return vec![field(
            "Witness",
            format!("{a} and {b} are identical rows with different labels"),
        )];
    }
    let rows = counted(found.positive.len() + found.negative.len(), "row");
    let mean = |(name, rows): (&str, &Vec<WeightedRow>)| {
        let terms = rows.iter().map(|row| format!("{} × {}", number(row.weight), place(row)));
        field("", format!("{name}: {}", listed(terms, rows.len())))
    };
    let mut lines =
        vec![field("Witness", format!("these two weighted means of {rows} are the same point"))];
    lines.extend(names.into_iter().zip([&found.positive, &found.negative]).map(mean));
    lines
}

fn json(data: &Dataset, findings: &Findings<'_>) -> Value {
    let row = |row: &WeightedRow| {
        let (file, line) = data.origin(row.row).unwrap_or_default();
        json!({ "file": file, "line": line, "weight": row.weight })
    };
    let rows = |rows: &[WeightedRow]| rows.iter().map(row).collect::<Vec<_>>();
    let problem = |(positive, verdict): (&str, &Verdict)| {
        let details = match verdict {
            Verdict::Separable(found) => json!({
                "separable": true,
                "margin": found.margin,
                "widest": found.widest,
                "radius": found.radius,
                "mistake_bound": whole_bound(found).map_or(json!(found.mistake_bound), Value::from),
                "weights": found.weights,
                "bias": found.bias,
            }),
            Verdict::Inseparable(found) => json!({
                "separable": false,
                "witness": {
                    "identical": found.identical,
                    "positive": rows(&found.positive),
                    "negative": rows(&found.negative),
                },
            }),
            Verdict::Undecided(doubt) => {
                json!({ "separable": null, "witness": null, "reason": doubt.to_string() })
            }
        };
        report::merged(json!({ "positive": positive }), details)
    };
    json!({
        "rows": data.rows(),
        "features": data.schema().width(),
        "classes": data.schema().classes(),
        "notes": data.notes(),
        "problems": findings.verdicts().map(problem).collect::<Vec<_>>(),
    })
}
