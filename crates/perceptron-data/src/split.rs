//! Seeded, stratified splits that drop no row.

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Result;
use crate::error::error;

/// Every row, on one side or the other. Both lists ascend, and neither is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<u32>,
    /// The rows that are held out.
    pub test: Vec<u32>,
}

impl Split {
    fn new(rows: usize, held_out: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows as u32).partition(|&row| held_out(row as usize));
        Self { train, test }
    }
}

/// The rows of each class, shuffled.
fn by_class(labels: &[u32], seed: u64) -> Vec<Vec<u32>> {
    let mut classes = std::collections::BTreeMap::<u32, Vec<u32>>::new();
    labels.iter().zip(0..).for_each(|(&label, row)| classes.entry(label).or_default().push(row));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    classes.values_mut().for_each(|rows| rows.shuffle(&mut random));
    classes.into_values().collect()
}

/// Holds out `fraction` of the rows, and of each class as nearly as can be.
///
/// At least one row is held out, and at least one of each class is kept for training.
///
/// ```
/// let split = perceptron_data::train_test_split(&[0, 0, 0, 0, 1, 1, 1, 1], 0.25, 1)?;
/// assert!(split.test[0] < 4 && split.test[1] >= 4);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
pub fn train_test_split(labels: &[u32], fraction: f64, seed: u64) -> Result<Split> {
    if !(fraction > 0.0 && fraction < 1.0) {
        return Err(error!(Usage, "--test-fraction must be above 0 and below 1, not {fraction}"));
    }
    let classes = by_class(labels, seed);
    let spare = labels.len() - classes.len();
    if spare == 0 {
        return Err(error!(Invalid, "no row can be held out, as no class has more than one"));
    }
    let wanted = ((labels.len() as f64 * fraction).round() as usize).clamp(1, spare);
    let share = |class: usize| classes[class].len() as f64 * fraction;
    let most = |class: usize| classes[class].len() - 1;
    let mut taken: Vec<usize> =
        (0..classes.len()).map(|c| (share(c) as usize).min(most(c))).collect();
    // The rows that rounding left over go to the classes that it cost most.
    let mut owed = Vec::from_iter(0..classes.len());
    owed.sort_by(|&a, &b| (share(b) - taken[b] as f64).total_cmp(&(share(a) - taken[a] as f64)));
    let mut left = wanted.saturating_sub(taken.iter().sum());
    while left > 0 {
        owed.retain(|&class| taken[class] < most(class));
        owed.iter().take(left).for_each(|&class| taken[class] += 1);
        left = left.saturating_sub(owed.len());
    }
    let mut held_out = vec![false; labels.len()];
    let test = classes.iter().zip(taken).flat_map(|(rows, taken)| &rows[..taken]);
    test.for_each(|&row| held_out[row as usize] = true);
    Ok(Split::new(labels.len(), |row| held_out[row]))
}

/// `folds` splits, made one at a time, that between them hold out each row once.
///
/// The folds differ by at most one row, in all and of each class. So a class is missing from a
/// split's training rows only if it has a single row.
///
/// ```
/// let folds = perceptron_data::k_fold(&[0, 0, 0, 1, 1, 1, 1], 3, 1)?;
/// assert_eq!(folds.map(|split| split.test.len()).collect::<Vec<_>>(), [3, 2, 2]);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
pub fn k_fold(
    labels: &[u32],
    folds: usize,
    seed: u64,
) -> Result<impl ExactSizeIterator<Item = Split> + Clone + Send + Sync + use<>> {
    let rows = labels.len();
    if !(2..=rows).contains(&folds) {
        return Err(error!(
            Usage,
            "--folds must be from 2 to the number of rows, {rows}, not {folds}"
        ));
    }
    let mut fold_of = vec![0; rows];
    for (turn, row) in by_class(labels, seed).into_iter().flatten().enumerate() {
        fold_of[row as usize] = (turn % folds) as u32;
    }
    Ok((0..folds).map(move |fold| Split::new(rows, |row| fold_of[row] as usize == fold)))
}
