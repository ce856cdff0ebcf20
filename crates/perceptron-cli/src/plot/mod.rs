//! `perceptron plot`

mod axis;
mod boundary;
mod figure;
mod history;
mod regions;

use std::path::PathBuf;

use anyhow::{Context, Result};
use perceptron_data::{Dataset, Source};
use perceptron_pipeline::{Error, Pipeline, write_atomically};

use crate::{
    data_args::DataArgs,
    output::{check_target, notice},
    progress,
    report::shown,
};

const EXAMPLES: &str = "\
Examples:
  perceptron plot model.json test.csv -o boundary.svg
  perceptron plot classic.json default.json builtin:iris -o both.svg
  perceptron plot --history classic.json default.json -o epochs.svg

Rows of one or two features are drawn as they are, and wider ones along the score axis.
The margin runs through the nearest row that the model gets right.";

/// Draw the data with a model's boundary, or how its training went
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    override_usage = "perceptron plot [OPTIONS] <MODEL>... <DATA> -o <FILE.svg>\n       \
                      perceptron plot --history <MODEL>... -o <FILE.svg>"
)]
pub(crate) struct Args {
    /// Models, a panel each, and then labelled rows
    #[arg(required = true, value_name = "MODEL")]
    inputs: Vec<PathBuf>,
    /// Save the picture here, as SVG
    #[arg(short, long, value_name = "FILE.svg")]
    output: PathBuf,
    /// Draw each model's mistakes and loss by epoch; takes no DATA
    #[arg(long, conflicts_with = "DataArgs")]
    history: bool,
    #[command(flatten)]
    reading: DataArgs,
}

/// A model, and what the picture calls it.
struct Named {
    name: String,
    pipeline: Pipeline,
}

fn load(paths: &[PathBuf]) -> Result<Vec<Named>> {
    let named = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        let is_shared = paths.iter().filter(|other| other.file_stem() == Some(stem)).count() > 1;
        let name = if is_shared { path.as_os_str() } else { stem }.to_string_lossy().into_owned();
        Ok(Named { name, pipeline: Pipeline::load(path)? })
    };
    paths.iter().map(named).collect()
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let usage = |message: &str| Err(Error::Options(message.into()).into());
        check_target(&self.output, &self.inputs)?;
        if self.output.extension().is_some_and(|kind| !kind.eq_ignore_ascii_case("svg")) {
            return usage("pictures are SVG: give -o a name that ends in .svg");
        }

        let figure = match &self.inputs[..] {
            models if self.history => history::figure(&load(models)?)?,
            [] | [_] => return usage("give DATA after the model, or --history"),
            [_, _, .., data] if data.as_os_str() == "-" || data.exists() && !data.is_file() => {
                return usage("each model reads DATA anew: with several, DATA must be a file");
            }
            [models @ .., data] => {
                let (sources, options) = ([Source::parse(data)?], self.reading.options());
                let mut picture = boundary::Picture::default();
                for (model, path) in load(models)?.iter().zip(models) {
                    let read = || Dataset::read_with(model.pipeline.schema(), &sources, &options);
                    let data = progress::reading(&sources, read)?;
                    data.notes().iter().for_each(|note| notice(shown(&note.to_string())));
                    progress::waiting("Drawing", || picture.add(model, &data))
                        .with_context(|| format!("cannot draw {}", path.display()))?;
                }
                picture.figure()
            }
        };
        Ok(write_atomically(&self.output, figure.svg()?)?)
    }
}
