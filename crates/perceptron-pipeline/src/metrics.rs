//! How predictions compare with the truth.

use std::collections::BTreeMap;

/// Further unseen labels are counted together, so that memory stays bounded.
const MAX_UNSEEN_NAMES: usize = 20;

/// Counts of predictions by true and predicted class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metrics {
    classes: usize,
    confusion: Vec<u64>,
    /// By predicted class, the rows whose label the model does not have.
    unseen_as: Vec<u64>,
    unseen_names: BTreeMap<String, u64>,
    pub(crate) unlabelled: u64,
    pub(crate) gaps: u64,
}

impl Metrics {
    pub(crate) fn new(classes: usize) -> Self {
        let (confusion, unseen_as) = (vec![0; classes * classes], vec![0; classes]);
        Self {
            classes,
            confusion,
            unseen_as,
            unseen_names: BTreeMap::new(),
            unlabelled: 0,
            gaps: 0,
        }
    }

    pub(crate) fn add(&mut self, truth: u32, predicted: u32) {
        self.confusion[truth as usize * self.classes + predicted as usize] += 1;
    }

    pub(crate) fn merge(&mut self, fold: &Self) {
        self.confusion.iter_mut().zip(&fold.confusion).for_each(|(total, count)| *total += count);
    }

    pub(crate) fn add_unseen(&mut self, label: &str, predicted: u32) {
        self.unseen_as[predicted as usize] += 1;
        if self.unseen_names.len() < MAX_UNSEEN_NAMES || self.unseen_names.contains_key(label) {
            *self.unseen_names.entry(label.to_owned()).or_default() += 1;
        }
    }

    /// The rows that were scored.
    #[must_use]
    pub fn rows(&self) -> u64 {
        self.confusion.iter().sum::<u64>() + self.unseen()
    }

    /// The rows that were predicted rightly.
    #[must_use]
    pub fn right(&self) -> u64 {
        self.confusion.iter().step_by(self.classes + 1).sum()
    }

    /// The share of rows that were predicted rightly, from 0 to 1.
    #[must_use]
    pub fn accuracy(&self) -> f64 {
        share(self.right(), self.rows()).unwrap_or(0.0)
    }

    /// For each true class, how many of its rows were given each class.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.confusion.chunks(self.classes)
    }

    /// Of the rows given `class`, the share that have it. `None` if no row was given it.
    #[must_use]
    pub fn precision(&self, class: usize) -> Option<f64> {
        let given =
            self.unseen_as.get(class)? + self.confusion().map(|row| row[class]).sum::<u64>();
        share(self.confusion[class * (self.classes + 1)], given)
    }

    /// Of the rows that have `class`, the share that were given it. `None` if no row has it.
    #[must_use]
    pub fn recall(&self, class: usize) -> Option<f64> {
        self.confusion().nth(class).and_then(|row| share(row[class], row.iter().sum()))
    }

    /// The rows whose label the model does not have. They count as wrong.
    #[must_use]
    pub fn unseen(&self) -> u64 {
        self.unseen_as.iter().sum()
    }

    /// The first 20 such labels, with their counts.
    #[must_use]
    pub fn unseen_labels(&self) -> &BTreeMap<String, u64> {
        &self.unseen_names
    }

    /// The rows that were left out for having no label.
    #[must_use]
    pub fn unlabelled(&self) -> u64 {
        self.unlabelled
    }

    /// The missing numbers that took the training mean.
    #[must_use]
    pub fn gaps(&self) -> u64 {
        self.gaps
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
