//! `perceptron export`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use perceptron_data::{Dataset, Source};
use perceptron_pipeline::{
    Error, Pipeline,
    export::{Export, Language, Precision, Quantised},
    write_atomically,
};
use serde_json::json;

use crate::{
    data_args::{DataArgs, one_of},
    output::{Format, check_target, notice},
    progress,
    report::{counted, field, percent},
};

const EXAMPLES: &str = "\
Examples:
  perceptron export model.json --to c -o door.h
  perceptron export model.json --to rust --precision i16 --trainable --data test.csv -o src/model.rs";

/// Write a model as Rust or C for a microcontroller
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A model saved by `train`
    model: PathBuf,
    /// A no_std module for perceptron-core, or a C99 header that needs nothing else
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of([("rust", Language::Rust), ("c", Language::C)]))]
    to: Language,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// f32 gives exactly the answers of `predict`; i16 needs no floating point
    #[arg(long, default_value = "f32", value_parser = one_of([("f32", Precision::F32), ("i16", Precision::I16)]))]
    precision: Precision,
    /// Add a learner that goes on where training stopped (Rust only)
    #[arg(long)]
    trainable: bool,
    /// Leave the learner room for classes that first appear on the device
    #[arg(long, value_name = "N", default_value_t = 0)]
    spare_classes: usize,
    /// Labelled rows that show what i16 costs in accuracy. Four of them go into the self-test
    #[arg(long, value_name = "DATA")]
    data: Option<PathBuf>,
    /// What every name in a C header begins with [default: the file's name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    report: Format,
    #[command(flatten)]
    reading: DataArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(output) = &self.output {
            check_target(output, self.data.iter().chain([&self.model]))?;
            check_extension(output, self.to)?;
        }
        let pipeline = Pipeline::load(&self.model)?;
        let sources = self.data.iter().map(Source::parse).collect::<Result<Vec<_>, _>>()?;
        let read = || Dataset::read_with(pipeline.schema(), &sources, &self.reading.options());
        let data = self.data.is_some().then(|| progress::reading(&sources, read)).transpose()?;

        let name = self.name.or_else(|| identifier(self.output.as_deref()?));
        let Self { to: language, precision, trainable, spare_classes, .. } = self;
        let name = name.unwrap_or(Export::to(language).name);
        let export = Export { language, precision, trainable, spare_classes, name };
        let exported = export.run(&pipeline, data.as_ref())?;
        let cost = exported.quantised;
        if let Some(landmarks) = pipeline.landmarks() {
            let rows = counted(landmarks.count(), "training row");
            notice(format_args!("the export holds {rows}, as the kernel's landmarks"));
        }
        let Some(output) = self.output else {
            cost.map(lines).into_iter().flatten().for_each(notice);
            return Ok(io::stdout().write_all(exported.code.as_bytes())?);
        };
        write_atomically(&output, exported.code)?;

        let mut text = vec![field("Wrote", output.display().to_string())];
        if language == Language::C {
            text.push(field("Call", format!("{}_predict", export.name)));
        }
        text.extend(cost.into_iter().flat_map(lines));
        let accuracy = cost.and_then(|cost| cost.accuracy);
        let json = json!({
            "output": output.to_string_lossy(),
            "name": export.name,
            "rows": cost.map(|cost| cost.rows),
            "changed": cost.map(|cost| cost.changed),
            "f32_accuracy": accuracy.map(|both| both[0]),
            "i16_accuracy": accuracy.map(|both| both[1]),
        });
        self.report.print(|| text, || json)
    }
}

/// Refuses to write one language into a file of the other.
fn check_extension(output: &Path, language: Language) -> Result<(), Error> {
    let meant = match (output.extension().and_then(|extension| extension.to_str()), language) {
        (Some("rs"), Language::C) => "rust",
        (Some("h" | "hpp" | "c" | "cpp"), Language::Rust) => "c",
        _ => return Ok(()),
    };
    let output = output.display();
    Err(Error::Options(format!("{output} is named for --to {meant}: use that, or another name")))
}

/// A file's name as a C identifier, if it starts with a letter.
fn identifier(path: &Path) -> Option<String> {
    let stem = path.file_stem()?.to_str()?;
    let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    stem.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(stem)
}

fn lines(Quantised { rows, changed, accuracy, .. }: Quantised) -> [String; 2] {
    let (rows, accuracy) = match accuracy {
        Some([before, after]) => {
            let (lost, after, before) = (100.0 * (before - after), percent(after), percent(before));
            (
                counted(rows, "row"),
                format!("{after} in i16, {before} in f32: {lost:.2} points lost"),
            )
        }
        None => (counted(rows, "made-up row"), "add --data FILE to measure it on real rows".into()),
    };
    [field("Quantised", format!("{changed} of {rows} changed class")), field("Accuracy", accuracy)]
}
