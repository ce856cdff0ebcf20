//! The options that say how to read DATA.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use perceptron_data::{Decimal, Format, LabelCase, Options, Source};

/// Parses one of some names into the value beside it.
pub(crate) fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, value)| *value)
            .ok_or("unknown choice")
    })
}

fn delimiter(given: &str) -> Result<u8, &'static str> {
    match given {
        "tab" | "\\t" => Ok(b'\t'),
        "space" => Ok(b' '),
        _ if given.len() == 1 => Ok(given.as_bytes()[0]),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}

pub(crate) fn sources(paths: &[PathBuf]) -> Result<Vec<Source>, perceptron_data::Error> {
    paths.iter().map(Source::parse).collect()
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data options (a COLUMN is a heading, or a number from 1)")]
pub(crate) struct DataArgs {
    /// The column that holds the classes
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Take each row's class from the name of its file
    #[arg(long, conflicts_with = "label")]
    label_by_file: bool,
    /// What to do with labels that differ only in letter case or a final point
    #[arg(long, value_name = "WHAT", value_parser = one_of([("merge", LabelCase::Merge), ("distinct", LabelCase::Distinct)]))]
    label_case: Option<LabelCase>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to use though they look like counters, IDs, timestamps or free text
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Columns whose numbers are categories
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    categorical: Vec<String>,
    /// Whether the first row holds headings
    #[arg(long, value_name = "ANSWER", value_parser = one_of([("yes", true), ("no", false)]))]
    header: Option<bool>,
    /// What stands between cells: a character, `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = one_of([("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,
    /// The kind of file
    #[arg(long, value_name = "KIND", value_parser = one_of([("table", Format::Table), ("libsvm", Format::Libsvm)]))]
    format: Option<Format>,
}

impl DataArgs {
    pub(crate) fn options(self) -> Options {
        let Self {
            label,
            label_by_file,
            label_case,
            ignore,
            keep,
            categorical,
            header,
            delimiter,
            decimal,
            format,
        } = self;
        Options {
            label,
            label_by_file,
            label_case,
            ignore,
            keep,
            categorical,
            header,
            delimiter,
            decimal,
            format,
        }
    }
}
