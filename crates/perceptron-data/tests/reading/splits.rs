//! Splits and generated sets.

use perceptron_data::{Separable, Split, k_fold, train_test_split};

use super::*;

/// 50 rows of class 0, 20 of class 1, 2 of class 2 and 1 of class 3.
fn labels() -> Vec<u32> {
    (0..70).map(|row| u32::from(row % 7 < 2)).chain([2, 2, 3]).collect()
}

fn counts(rows: &[u32]) -> [usize; 4] {
    let labels = labels();
    [0, 1, 2, 3].map(|class| rows.iter().filter(|&&row| labels[row as usize] == class).count())
}

fn assert_partition(Split { train, test }: &Split) {
    assert!(train.is_sorted() && test.is_sorted() && !train.is_empty() && !test.is_empty());
    let mut all = [&train[..], test].concat();
    all.sort();
    assert!(all.into_iter().eq(0..73));
}

#[test]
fn a_hold_out_is_stratified_and_keeps_every_class_in_training() {
    let split = |fraction, seed| train_test_split(&labels(), fraction, seed).unwrap();
    assert_eq!(counts(&split(0.2, 1).test), [10, 4, 1, 0]);
    assert_eq!(split(0.2, 1), split(0.2, 1));
    assert_ne!(split(0.2, 1), split(0.2, 2));
    for fraction in [1e-9, 0.1, 0.5, 0.9, 0.999] {
        assert_partition(&split(fraction, 3));
        assert!(!counts(&split(fraction, 3).train).contains(&0));
    }
    for fraction in [0.0, 1.0, -0.5, f64::NAN] {
        assert_says(train_test_split(&labels(), fraction, 1), &["--test-fraction"]);
    }
    assert_says(train_test_split(&[0, 1], 0.5, 1), &["no row can be held out"]);
}

#[test]
fn folds_hold_out_each_row_once() {
    let folds: Vec<Split> = k_fold(&labels(), 5, 1).unwrap().collect();
    folds.iter().for_each(assert_partition);
    assert!(folds.iter().all(|f| counts(&f.test)[..2] == [10, 4] && counts(&f.train)[2] > 0));
    let mut tested: Vec<u32> = folds.into_iter().flat_map(|fold| fold.test).collect();
    tested.sort();
    assert!(tested.into_iter().eq(0..73));
    for count in [0, 1, 74] {
        assert_says(k_fold(&labels(), count, 1).map(drop), &["--folds"]);
    }
}

#[test]
fn a_generated_set_has_the_margin_and_radius_that_it_states() {
    for (count, width, margin) in [(2, 1, 0.5), (300, 3, 1e-4), (50, 200, 1e6)] {
        let set = Separable::generate(count, width, margin, 9).unwrap();
        assert_eq!(set.data.schema().classes(), ["0", "1"]);
        let square = set.weights.iter().map(|w| w * w).sum::<f64>() + set.bias * set.bias;
        assert!((square - 1.0).abs() < 1e-12);
        let (mut least, mut radius) = (f64::MAX, 0.0f64);
        for (row, &label) in set.data.slices().unwrap().zip(set.data.labels()) {
            let row = || row.iter().map(|&x| f64::from(x));
            let score = row().zip(&set.weights).map(|(x, w)| x * w).sum::<f64>() + set.bias;
            least = least.min(score * (2.0 * f64::from(label) - 1.0));
            radius = radius.max((row().map(|x| x * x).sum::<f64>() + 1.0).sqrt());
        }
        assert_eq!((least, radius), (set.margin, set.radius));
        assert!(least >= margin);
    }
    assert_says(Separable::generate(10, 2, f64::NAN, 1), &["margin"]);
}

#[test]
fn the_bundled_sets_are_whole() {
    for (name, shape) in [("builtin:sonar", (208, 60, 2)), ("builtin:iris", (150, 4, 3))] {
        let data = Dataset::read(&[Source::parse(name).unwrap()], &Options::default()).unwrap();
        assert_eq!((data.rows(), data.schema().width(), data.schema().classes().len()), shape);
    }
}
