//! `perceptron predict`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use perceptron_data::{Reader, Source};
use perceptron_pipeline::Pipeline;

use crate::{data_args::DataArgs, output::notice, report::counted};

/// Print the class of each row, as CSV
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  perceptron predict model.json new.csv --probabilities\n  perceptron predict model.json /dev/ttyUSB0     a line at a time"
)]
pub(crate) struct Args {
    /// A model saved by `train`
    model: PathBuf,
    /// Rows, with or without labels: a file, or `-` for standard input
    data: PathBuf,
    /// Add each class's probability, in a column headed by the class
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    reading: DataArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (pipeline, source) = (Pipeline::load(&self.model)?, Source::parse(&self.data)?);
        let schema = pipeline.schema();
        let mut reader = Reader::open(schema, &source, &self.reading.options())?;
        let labels: Vec<String> = schema.classes().iter().map(|class| cell(class)).collect();
        let columns = if self.probabilities { &labels[..] } else { &[] };
        let heading = [&[cell(schema.label_name().unwrap_or("label"))], columns].concat().join(",");

        let (mut out, mut lines, mut gaps) = (io::stdout().lock(), String::new(), 0);
        writeln!(out, "{heading}")?;
        while let Some(batch) = reader.next_batch()? {
            let features = batch.features();
            let answers = if self.probabilities {
                pipeline.probabilities(features)
            } else {
                pipeline.predict(features).map(|classes| (classes, Vec::new()))
            };
            let (classes, probabilities) =
                answers.map_err(|error| error.in_batch(&source, &batch))?;
            lines.clear();
            for (row, &class) in classes.iter().enumerate() {
                lines += &labels[class as usize];
                for &probability in &probabilities[row * columns.len()..][..columns.len()] {
                    lines.push(',');
                    lines += zmij::Buffer::new().format(probability);
                }
                lines.push('\n');
            }
            out.write_all(lines.as_bytes())?;
            out.flush()?;
            gaps += batch.gaps();
        }
        if gaps > 0 {
            notice(format_args!("{} took the training mean", counted(gaps, "missing number")));
        }
        reader.notes().into_iter().for_each(notice);
        Ok(())
    }
}

/// A user's text as a CSV cell. One that a spreadsheet would run as a formula gets a `'` in front.
fn cell(text: &str) -> String {
    let is_word = |rest: &str| rest.chars().all(|c| c.is_alphanumeric() || " ._".contains(c));
    let is_formula = match text.split_at_checked(1) {
        Some(("=" | "@" | "\t" | "\r", rest)) => !rest.is_empty(),
        Some(("+" | "-", rest)) => !is_word(rest) && text.parse::<f64>().is_err(),
        _ => false,
    };
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[test]
fn labels_stay_text() {
    for plain in ["-1", "+1", "-1e-3", "-", "+ve", "<=50K", "=", "né"] {
        assert_eq!(cell(plain), plain);
    }
    assert_eq!(cell("a,\"b\""), "\"a,\"\"b\"\"\"");
    assert_eq!(["=1+1", "@SUM(A1)", "-2+3"].map(cell), ["'=1+1", "'@SUM(A1)", "'-2+3"]);
}
