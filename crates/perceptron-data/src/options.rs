//! The choices that a file cannot always make for itself.

use unicode_normalization::UnicodeNormalization;

use crate::Result;
use crate::error::{describe_column, error, list, quote};

/// How to read a file. The default works everything out from the data.
///
/// A column is given by its heading or by its number, from 1. Each field names the command-line
/// option by which error messages refer to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `--label`: the column that holds the classes.
    pub label: Option<String>,
    /// `--label-by-file`: each row's class is the name of its file.
    pub label_by_file: bool,
    /// `--label-case merge|distinct`: what to do with labels that differ only in letter case or a final point.
    pub label_case: Option<LabelCase>,
    /// `--ignore`: columns to leave out.
    pub ignore: Vec<String>,
    /// `--keep`: columns to use though they look like counters, IDs, timestamps or free text.
    pub keep: Vec<String>,
    /// `--categorical`: columns whose values are categories or classes, even if they are numbers.
    pub categorical: Vec<String>,
    /// `--header yes|no`: whether the first row holds headings.
    pub header: Option<bool>,
    /// `--delimiter`: the byte between cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// `--decimal point|comma`: the decimal mark.
    pub decimal: Option<Decimal>,
    /// `--format table|libsvm`.
    pub format: Option<Format>,
}

/// What to do with labels such as `Yes` and `yes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelCase {
    /// They are one class.
    Merge,
    /// They are two classes.
    Distinct,
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited cells, one row a line.
    Table,
    /// `label index:value index:value …`
    Libsvm,
}

/// The column options, as positions in one table.
pub(crate) struct Picked {
    pub(crate) label: Option<usize>,
    pub(crate) ignore: Vec<usize>,
    pub(crate) keep: Vec<usize>,
    pub(crate) categorical: Vec<usize>,
}

impl Options {
    pub(crate) fn pick(&self, names: &[String]) -> Result<Picked> {
        let all = |option, columns: &[String]| -> Result<Vec<usize>> {
            columns.iter().map(|column| find(option, column, names)).collect()
        };
        let picked = Picked {
            label: all("--label", self.label.as_slice())?.pop(),
            ignore: all("--ignore", &self.ignore)?,
            keep: all("--keep", &self.keep)?,
            categorical: all("--categorical", &self.categorical)?,
        };
        if self.label_by_file && picked.label.is_some() {
            return Err(error!(Usage, "give either --label or --label-by-file"));
        }
        let mut wanted = picked.label.iter().chain(&picked.keep).chain(&picked.categorical);
        if let Some(&index) = wanted.find(|index| picked.ignore.contains(index)) {
            let column = describe_column(index, &names[index]);
            return Err(error!(Usage, "{column} is both asked for and given to --ignore"));
        }
        Ok(picked)
    }

    pub(crate) fn check_for_libsvm(&self) -> Result<()> {
        let lists = [&self.ignore, &self.keep, &self.categorical];
        if self.label.is_some() || lists.iter().any(|columns| !columns.is_empty()) {
            let options = "--label, --ignore, --keep and --categorical";
            return Err(error!(Usage, "a LIBSVM file has no columns: leave out {options}"));
        }
        Ok(())
    }
}

fn find(option: &str, column: &str, names: &[String]) -> Result<usize> {
    let (column, count) = (column.trim(), names.len());
    let headed = |same: &dyn Fn(&str) -> bool| names.iter().position(|n| !n.is_empty() && same(n));
    headed(&|name| name == column)
        .or_else(|| column.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count))
        .or_else(|| headed(&|name| plain_name(name) == plain_name(column)))
        .ok_or_else(|| {
            let headings = list(names.iter().filter(|name| !name.is_empty()).map(quote));
            let or = if headings.is_empty() { "" } else { " or one of " };
            let column = quote(column);
            error!(Usage, "{option} {column}: no such column; give 1 to {count}{or}{headings}")
        })
}

/// A heading without the differences that retyping it brings.
pub(crate) fn plain_name(name: &str) -> String {
    name.to_lowercase().nfc().filter(|letter| !" _-.\u{a0}".contains(*letter)).collect()
}
