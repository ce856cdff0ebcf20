//! The verdict on separability, on sets whose answer is known by construction or from the literature.

use std::collections::HashSet;
use std::path::Path;

use perceptron_core::{Dense, DynModel};
use perceptron_data::{Dataset, Options, Source};
use perceptron_pipeline::separability::{Error, Separation, Verdict, WeightedRow, Witness, check};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
struct Set {
    rows: Vec<Vec<f32>>,
    positive: Vec<bool>,
}

impl Set {
    fn new<const N: usize>(positive: &[[f32; N]], negative: &[[f32; N]]) -> Self {
        let rows: Vec<_> = positive.iter().chain(negative).map(|row| row.to_vec()).collect();
        Self { positive: (0..rows.len()).map(|i| i < positive.len()).collect(), rows }
    }

    /// One class of a data set against the rest.
    fn read(source: Source, class: u32) -> Self {
        let data = Dataset::read(&[source], &Options::default()).unwrap();
        let rows = data.slices().unwrap().map(<[f32]>::to_vec).collect();
        Self { rows, positive: data.labels().iter().map(|&label| label == class).collect() }
    }

    fn clean(file: &str, class: u32) -> Self {
        let folder = std::env::var_os("PERCEPTRON_DATA").expect("PERCEPTRON_DATA is not set");
        Self::read(Source::path(Path::new(&folder).join("clean").join(file)), class)
    }

    fn add(&mut self, row: Vec<f32>, positive: bool) {
        self.rows.push(row);
        self.positive.push(positive);
    }

    fn map(mut self, change: impl Fn(&[f32]) -> Vec<f32>) -> Self {
        self.rows.iter_mut().for_each(|row| *row = change(row));
        self
    }

    /// The verdict, with its evidence checked in the plainest way.
    fn verdict(&self) -> Verdict {
        let rows = Dense { values: &self.rows.concat(), width: self.rows[0].len() };
        let verdict = check(rows, &self.positive).unwrap();
        match &verdict {
            Verdict::Separable(found) => {
                assert!(found.margin > 0.0);
                for (row, &positive) in self.rows.iter().zip(&self.positive) {
                    let terms = row.iter().zip(&found.weights).map(|(&x, w)| f64::from(x) * w);
                    let score = terms.sum::<f64>() + found.bias;
                    assert!(found.margin <= if positive { score } else { -score });
                }
            }
            Verdict::Inseparable(Witness { positive, negative, .. }) => {
                assert!(positive.len() + negative.len() <= rows.width + 2);
                for (class, label) in [(positive, true), (negative, false)] {
                    assert!(class.iter().all(|p| p.weight > 0.0 && self.positive[p.row] == label));
                    assert!((class.iter().map(|p| p.weight).sum::<f64>() - 1.0).abs() < 1e-12);
                }
                for j in 0..rows.width {
                    let term = |p: &WeightedRow| p.weight * f64::from(self.rows[p.row][j]);
                    let mean = |class: &[WeightedRow]| class.iter().map(term).sum::<f64>();
                    let size: f64 = positive.iter().chain(negative).map(|p| term(p).abs()).sum();
                    assert!((mean(positive) - mean(negative)).abs() <= 1e-13 * size);
                }
            }
            Verdict::Undecided(_) => {}
        }
        verdict
    }

    #[track_caller]
    fn separation(&self) -> Separation {
        match self.verdict() {
            Verdict::Separable(found) => found,
            other => panic!("{other:?}"),
        }
    }

    /// The model of a separable set, tried on each row.
    fn model(&self) -> Result<DynModel, Error> {
        let rows = Dense { values: &self.rows.concat(), width: self.rows[0].len() };
        let model = self.separation().to_model(rows, &self.positive)?;
        for (row, &positive) in self.rows.iter().zip(&self.positive) {
            assert_eq!(model.predict(&row[..]), Ok(usize::from(positive)));
        }
        Ok(model)
    }

    #[track_caller]
    fn witness(&self) -> Witness {
        match self.verdict() {
            Verdict::Inseparable(witness) => witness,
            other => panic!("{other:?}"),
        }
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn li_hang_s_three_points() {
    let found = Set::new(&[[3.0, 3.0], [4.0, 3.0]], &[[1.0, 1.0]]).separation();
    assert_close(found.radius.powi(2), 26.0);
    assert_close(found.margin.powi(2), 2.0 / 9.0);
    assert_close(found.bias / found.weights[0], -4.0);
    assert_eq!((found.mistake_bound, found.widest), (117.0, true));
}

#[test]
fn sonar_is_barely_separable() {
    let sonar = Set::read(Source::parse("builtin:sonar").unwrap(), 1);
    let found = sonar.separation();
    assert_close(found.margin, 0.001_079_313);
    assert_close(found.radius, 4.053_470);
    assert!(found.widest);
    assert!(sonar.model().is_ok());
}

#[test]
fn only_setosa_is_separable_from_the_other_irises() {
    let iris = |class| Set::read(Source::parse("builtin:iris").unwrap(), class);
    assert!(iris(0).model().is_ok());
    assert!(!iris(1).witness().identical && !iris(2).witness().identical);
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn wdbc_is_separable() {
    let wdbc = Set::clean("wdbc.csv", 1);
    assert!(wdbc.separation().widest);
    assert!(wdbc.model().is_ok());
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn spambase_and_a9a_are_inseparable_even_without_their_identical_rows() {
    for file in ["spambase.csv", "a9a.train.csv"] {
        let set = Set::clean(file, 1);
        assert!(set.witness().identical);
        let mut seen = HashSet::new();
        let bits = |row: &[f32]| row.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
        let pairs = set.rows.into_iter().zip(set.positive);
        let (rows, positive) = pairs.filter(|(row, _)| seen.insert(bits(row))).unzip();
        assert!(!Set { rows, positive }.witness().identical);
    }
}

/// The verdicts are those of SciPy's HiGHS.
#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn six_optical_digits_are_separable_from_the_rest() {
    for digit in 0..10 {
        let set = Set::clean("optdigits.train.csv", digit);
        if [1, 3, 8, 9].contains(&digit) {
            set.witness();
        } else {
            assert!(set.separation().widest);
        }
    }
}

#[test]
fn one_row_a_class_at_any_offset_and_scale() {
    let offsets = [(0.0, 1.0), (101_324.0, 101_326.0), (16_777_215.0, 16_777_216.0)];
    let scales = [(0.0, 1e-45), (1e-30, 2e-30), (1e6, 2e6), (-f32::MAX, f32::MAX)];
    for (low, high) in offsets.into_iter().chain(scales) {
        let found = Set::new(&[[high]], &[[low]]).separation();
        // The distance from the origin to the line through (high, 1) and −(low, 1).
        let (low, high) = (f64::from(low), f64::from(high));
        assert_close(found.margin, (high - low) / (high + low).hypot(2.0));
        assert!(found.widest, "{low} and {high}");
    }
}

#[test]
fn a_margin_is_called_widest_only_if_it_is() {
    for gap in (0..38).map(|digits| 10f32.powi(-digits)) {
        let set = Set::new(&[[gap, 1e6], [gap, -3e6]], &[[-gap, 2e6], [-gap, -1e6]]);
        let found = set.separation();
        assert!(found.margin <= f64::from(gap));
        assert!(!found.widest || found.margin * 1.001 >= f64::from(gap), "{gap}");
    }
}

#[test]
fn identical_rows_are_named() {
    let witness = Set::new(&[[5.0, 1.0], [0.0, 2.0]], &[[3.0, 3.0], [-0.0, 2.0]]).witness();
    assert_eq!((witness.identical, witness.positive[0].row, witness.negative[0].row), (true, 1, 3));
    assert!(Set::new(&[[]], &[[]]).witness().identical);
}

#[test]
fn the_last_bit_decides() {
    let set = |y: f32| Set::new(&[[0.0, 0.0], [3.0, 3.0], [0.0, 3.0]], &[[1.0, y], [3.0, 0.0]]);
    set(1f32.next_down()).separation();
    set(1f32.next_up()).witness();
    let touching = set(1.0).witness();
    assert_eq!(touching.negative, [WeightedRow { row: 3, weight: 1.0 }]);
    assert_eq!(touching.positive.iter().map(|part| part.row).collect::<Vec<_>>(), [0, 1]);
    assert_close(touching.positive[1].weight, 1.0 / 3.0);
    assert!(!touching.identical);
}

#[test]
fn a_gap_below_any_tolerance_is_never_misjudged() {
    let set = |x: f32| Set::new(&[[-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]], &[[x, 0.0], [1.0, 1.0]]);
    for gap in (1..45).map(|digits| 10f64.powi(-digits) as f32) {
        assert!(!matches!(set(gap).verdict(), Verdict::Inseparable(_)), "{gap}");
        assert!(!matches!(set(-gap).verdict(), Verdict::Separable(_)), "{gap}");
    }
}

#[test]
fn a_model_has_a_centre_only_if_it_needs_one() {
    let model = |low: f32| Set::new(&[[low]], &[[low + 1.0]]).model().unwrap();
    assert_eq!(model(3.0).centre(), None);
    assert!((16_777_200..16_777_216).any(|low| model(low as f32).centre().is_some()));
}

#[test]
fn a_margin_too_narrow_for_f32_gives_no_model() {
    // Fibonacci numbers: the negative rows miss the line through the positive ones by 0.00001.
    let positive = [[0.0, 0.0], [75_025.0, 46_368.0], [150_050.0, 92_736.0]];
    let negative = [[46_368.0, 28_657.0], [121_393.0, 75_025.0]];
    assert_eq!(Set::new(&positive, &negative).model(), Err(Error::TooNarrow));
}

#[test]
fn bad_input_is_refused() {
    let refusal = |values, width, labels| check(Dense { values, width }, labels).unwrap_err();
    let both = &[true, false];
    assert_eq!(refusal(&[1.0; 3], 2, both), Error::Shape { values: 3, width: 2, labels: 2 });
    assert_eq!(
        refusal(&[1.0, 2.0, f32::NAN, 3.0], 2, both),
        Error::NotFinite { row: 1, feature: 0 }
    );
    assert_eq!(refusal(&[1.0, 2.0], 1, &[true, true]), Error::MissingClass);
    assert_eq!(refusal(&[], 0, &[]), Error::MissingClass);
    for (rows, width) in [(1025, 1025), (2, 100_001)] {
        let labels: Vec<_> = (0..rows).map(|i| i == 0).collect();
        let verdict = check(Dense { values: &vec![0.0; rows * width], width }, &labels);
        assert_eq!(verdict, Err(Error::TooLarge { rows, width }));
    }
}

/// Even whole numbers, labelled by a hyperplane. The first two rows are positive.
fn separable() -> impl Strategy<Value = Set> {
    let shape = prop_oneof![(1..8usize, 3..300usize), (8..30usize, 3..40usize)];
    let parts =
        (shape, prop::sample::select(&[1, 5, 1000])).prop_flat_map(|((width, count), size)| {
            (vec(vec(-size..=size, width), count), vec(-9..=9, width), -9..=9)
        });
    parts.prop_filter_map("too few rows of a class", |(mut rows, weights, bias)| {
        let side =
            |row: &Vec<i32>| row.iter().zip(&weights).map(|(x, w)| x * w).sum::<i32>() > bias;
        rows.sort_by_key(|row| !side(row));
        let positive: Vec<_> = rows.iter().map(side).collect();
        let rows = rows.iter().map(|row| row.iter().map(|&x| 2.0 * x as f32).collect()).collect();
        (positive[1] && positive.contains(&false)).then_some(Set { rows, positive })
    })
}

/// A negative row lies half way between two positive ones.
fn inseparable() -> impl Strategy<Value = Set> {
    separable().prop_map(|mut set| {
        set.add(set.rows[0].iter().zip(&set.rows[1]).map(|(a, b)| (a + b) / 2.0).collect(), false);
        set
    })
}

/// Exact changes of columns that cannot change the verdict.
fn disguised(sets: impl Strategy<Value = Set>) -> impl Strategy<Value = Set> {
    (sets, 0..6).prop_map(|(set, disguise)| {
        set.map(|row| match disguise {
            0 => row.to_vec(),
            1 => [row, row, &[7.0, 0.0]].concat(),
            2 => row.iter().map(|x| x + 101_325.0).collect(),
            3 => [&[row[0] + 101_325.0], &row[1..]].concat(),
            4 => {
                row.iter().zip([-8, 8, 0].iter().cycle()).map(|(x, &e)| x * 2f32.powi(e)).collect()
            }
            _ => [row, &[row.iter().sum::<f32>() + 1.0]].concat(),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn separable_sets_get_their_widest_margin(set in disguised(separable())) {
        prop_assert!(set.separation().widest);
        prop_assert!(set.model().is_ok());
    }

    #[test]
    fn sets_whose_hulls_meet_get_a_witness(set in disguised(inseparable())) {
        set.witness();
    }

    #[test]
    fn one_hot_columns_are_decided(rows in vec((vec(0..4usize, 6), any::<bool>()), 0..60)) {
        let one_hot = |levels: &[usize]| (0..24).map(|j| f32::from(levels[j / 4] == j % 4)).collect();
        let rows_of_both = vec![one_hot(&[0; 6]), one_hot(&[1; 6])];
        let mut set = Set { rows: rows_of_both, positive: vec![true, false] };
        rows.iter().for_each(|(levels, label)| set.add(one_hot(levels), *label));
        prop_assert!(!matches!(set.verdict(), Verdict::Undecided(_)));
    }

    /// Rounding leaves the computed column independent of the others, but only just.
    #[test]
    fn noise_with_a_computed_column_gets_a_witness(
        rows in vec((vec(-1f32..1.0, 4), any::<bool>()), 80..200),
    ) {
        let (rows, positive) = rows.into_iter().unzip();
        Set { rows, positive }.map(|row| [row, &[row[0] + 0.3 * row[1]]].concat()).witness();
    }
}
