//! How predictions compare with the truth.

use std::collections::BTreeMap;

use perceptron_data::Note;

/// Further unseen labels are counted together, so that memory stays bounded.
const MAX_UNSEEN_NAMES: usize = 20;
/// A confusion matrix grows with the square of the classes.
const MAX_CONFUSED_CLASSES: usize = 1_000;

/// Counts of predictions by true and predicted class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metrics {
    /// By class: the rows that have it, that were given it, and both.
    had: Vec<u64>,
    given: Vec<u64>,
    right: Vec<u64>,
    confusion: Vec<u64>,
    unseen_names: BTreeMap<String, u64>,
    pub(crate) unlabelled: u64,
    pub(crate) gaps: u64,
    pub(crate) notes: Vec<Note>,
}

impl Metrics {
    pub(crate) fn new(classes: usize) -> Self {
        let cells = if classes <= MAX_CONFUSED_CLASSES { classes * classes } else { 0 };
        Self {
            had: vec![0; classes],
            given: vec![0; classes],
            right: vec![0; classes],
            confusion: vec![0; cells],
            unseen_names: BTreeMap::new(),
            unlabelled: 0,
            gaps: 0,
            notes: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, truth: u32, predicted: u32) {
        let (truth, predicted) = (truth as usize, predicted as usize);
        self.had[truth] += 1;
        self.given[predicted] += 1;
        self.right[truth] += u64::from(truth == predicted);
        if let Some(count) = self.confusion.get_mut(truth * self.had.len() + predicted) {
            *count += 1;
        }
    }

    pub(crate) fn merge(&mut self, fold: &Self) {
        let totals = [&mut self.had, &mut self.given, &mut self.right, &mut self.confusion];
        let counts = [&fold.had, &fold.given, &fold.right, &fold.confusion];
        let pairs = totals.into_iter().flatten().zip(counts.into_iter().flatten());
        pairs.for_each(|(total, count)| *total += count);
    }

    pub(crate) fn add_unseen(&mut self, label: &str, predicted: u32) {
        self.given[predicted as usize] += 1;
        if self.unseen_names.len() < MAX_UNSEEN_NAMES || self.unseen_names.contains_key(label) {
            *self.unseen_names.entry(label.to_owned()).or_default() += 1;
        }
    }

    /// The rows that were scored.
    #[must_use]
    pub fn rows(&self) -> u64 {
        self.given.iter().sum()
    }

    /// The rows that have each class.
    #[must_use]
    pub fn class_rows(&self) -> &[u64] {
        &self.had
    }

    /// The rows that were predicted rightly.
    #[must_use]
    pub fn right(&self) -> u64 {
        self.right.iter().sum()
    }

    /// The share of rows that were predicted rightly, from 0 to 1.
    #[must_use]
    pub fn accuracy(&self) -> f64 {
        share(self.right(), self.rows()).unwrap_or(0.0)
    }

    /// For each true class, how many of its rows were given each class. Empty past 1,000 classes.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.confusion.chunks(self.had.len())
    }

    /// Of the rows given `class`, the share that have it. `None` if no row was given it.
    #[must_use]
    pub fn precision(&self, class: usize) -> Option<f64> {
        share(*self.right.get(class)?, self.given[class])
    }

    /// Of the rows that have `class`, the share that were given it. `None` if no row has it.
    #[must_use]
    pub fn recall(&self, class: usize) -> Option<f64> {
        share(*self.right.get(class)?, self.had[class])
    }

    /// The rows whose label the model does not have. They count as wrong.
    #[must_use]
    pub fn unseen(&self) -> u64 {
        self.rows() - self.had.iter().sum::<u64>()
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

    /// What the file held that the model does not know, such as new categories.
    #[must_use]
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
