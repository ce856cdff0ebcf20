//! Labels to classes, in an order that does not depend on the order of the rows.

use crate::error::{error, quote};
use crate::{Error, LabelCase, Map, Result, Schema, limits, number::folded};

/// The labels met so far, numbered in that order.
#[derive(Debug, Default)]
pub(crate) struct Labels(Map<String, FirstSeen>);

#[derive(Debug)]
struct FirstSeen {
    file: String,
    line: u64,
}

impl Labels {
    pub(crate) fn number(&mut self, label: &str, file: &str, line: u64) -> Result<u32> {
        if let Some(number) = self.0.get_index_of(label) {
            return Ok(number as u32);
        } else if self.0.len() == limits::CLASSES {
            return Err(too_many().at_line(line));
        }
        self.0.insert(label.to_owned(), FirstSeen { file: file.to_owned(), line });
        Ok(self.0.len() as u32 - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(String::as_str)
    }

    /// Appends the new labels to the schema's classes, and returns the class of each number.
    pub(crate) fn settle(&self, schema: &mut Schema, case: Option<LabelCase>) -> Result<Vec<u32>> {
        schema.merge_case |= case == Some(LabelCase::Merge);
        let mut exact: Map<String, u32> = schema.classes.iter().cloned().zip(0..).collect();
        let mut alike: Map<String, u32> = exact.iter().map(|(c, &at)| (folded(c), at)).collect();
        let mut new: Vec<String> =
            self.0.keys().filter(|&l| !exact.contains_key(l)).cloned().collect();
        sort(&mut new);
        for label in new {
            let mut class = schema.classes.len() as u32;
            match *alike.entry(folded(&label)).or_insert(class) {
                twin if twin != class && schema.merge_case => class = twin,
                twin if twin != class && case.is_none() => {
                    return Err(self.query_case(&schema.classes[twin as usize], &label));
                }
                _ if schema.classes.len() == limits::CLASSES => return Err(too_many()),
                _ => schema.classes.push(label.clone()),
            }
            exact.insert(label, class);
        }
        Ok(self.0.keys().map(|label| exact[label]).collect())
    }

    fn query_case(&self, one: &str, other: &str) -> Error {
        let later = self.0.get_index_of(one).max(self.0.get_index_of(other)).unwrap_or(0);
        let labels = format!("the labels {} and {}", quote(one), quote(other));
        let advice = "give --label-case merge or --label-case distinct";
        error!(Ambiguous, "{labels} differ only in letter case, width or a final point; {advice}")
            .in_file(&self.0[later].file)
            .at_line(self.0[later].line)
    }
}

pub(crate) fn too_many() -> Error {
    error!(Limit, "there are more classes than the limit of {}", limits::CLASSES)
}

fn value(name: &str) -> Option<f64> {
    name.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Sorts by value if all are numbers, and otherwise by code point.
pub(crate) fn sort(names: &mut [String]) {
    names.sort_unstable();
    if names.iter().all(|name| value(name).is_some()) {
        // Whole numbers beyond 2^53 tie as floats.
        let key = |name: &str| (value(name).unwrap_or(0.0), name.parse::<i128>().ok());
        names.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
    }
}

/// Whether the distinct `names` in `rows` rows are numbers, and too many for classes.
pub(crate) fn are_measurements<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    rows: u64,
) -> bool {
    let count = names.clone().count() as u64;
    let values = || names.clone().filter_map(value);
    let fractions = values().any(|value| value.fract() != 0.0);
    let many = if fractions {
        count > 10 || count > 2 && 2 * count > rows
    } else {
        count > 10 && 5 * count > rows
    };
    many && 2 * values().count() as u64 > count
}
