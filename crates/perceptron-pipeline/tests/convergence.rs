//! Novikoff's theorem: on a set with margin γ and radius R, the classic rule makes at most (R/γ)² updates.

use perceptron_core::*;
use perceptron_data::Separable;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1962), failure_persistence: None, ..Default::default() })]

    #[test]
    fn training_converges_within_the_bound(
        (rows, width) in (2..120usize, 1..70usize),
        margin in 0.02..0.4f64,
        scale in select(&[0.1f32, 0.5, 1.0, 3.0, 10.0][..]),
        order in select(&[Order::Shuffle, Order::Given, Order::Random, Order::Restart][..]),
        rule in select(&[Rule::Classic, Rule::ErrorDriven][..]),
        rate in select(&[0.001f32, 0.3, 1.0, 50.0][..]),
        seed: u64,
    ) {
        let set = Separable::generate(rows, width, margin, seed)?;
        let values: Vec<f32> = set.data.slices()?.flatten().map(|x| x * scale).collect();
        let labels: Vec<usize> = set.data.labels().iter().map(|&class| class as usize).collect();

        // R and γ of the scaled rows, with the bias input of 1 counted in both.
        let plane: Vec<f64> = set.weights.iter().map(|w| w / f64::from(scale)).chain([set.bias]).collect();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (mut squared_radius, mut gamma) = (0.0f64, f64::MAX);
        for (row, &class) in values.chunks(width).zip(&labels) {
            let row: Vec<f64> = row.iter().map(|&x| x.into()).chain([1.0]).collect();
            squared_radius = squared_radius.max(dot(&row, &row));
            gamma = gamma.min((2.0 * class as f64 - 1.0) * dot(&plane, &row) / dot(&plane, &plane).sqrt());
        }
        prop_assert!(gamma > 0.0);
        let bound = squared_radius / (gamma * gamma);

        let mut learner = DynPerceptron::new(width, 2)?.with_rule(rule)?.with_learning_rate(rate)?;
        let training = Training { order, seed, epochs: Some(bound as u32 + 1000), ..Training::default() };
        let report = learner.fit(Dense { values: &values, width }, &labels, training)?;

        prop_assert_eq!(report.stop, Stop::Converged);
        prop_assert!(report.updates as f64 <= bound, "{} updates, bound {bound}", report.updates);
        for (row, &class) in values.chunks(width).zip(&labels) {
            prop_assert_eq!(learner.predict(row)?, class);
        }
    }
}

#[test]
fn the_bound_is_reached_on_orthogonal_rows() {
    // Each long row needs an update of its own, and (R/γ)² is just over their number.
    let rows: [[f32; 30]; 30] =
        std::array::from_fn(|i| std::array::from_fn(|j| if i == j { 100.0 } else { 0.0 }));
    let labels: [bool; 30] = std::array::from_fn(|i| i % 2 == 0);
    let report = Perceptron::<30>::new().fit(
        &rows,
        &labels,
        Training { order: Order::Given, ..Training::default() },
    );
    assert_eq!(report, Ok(Report { stop: Stop::Converged, epochs: 2, updates: 30 }));
}
