//! Every way to the same training gives the same bits.

use crate::common::*;
use perceptron_core::*;
use proptest::prelude::*;

/// Two whole runs of lanes and a rest.
const N: usize = 37;

fn recipe<S: Shape>(learner: Learner<S>, rule: Rule, settings: Settings) -> Recipe<S> {
    Recipe::with_settings(learner.with_rule(rule).unwrap().with_random_weights(3), settings)
        .unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn fixed_and_run_time_widths((rows, labels) in noise::<N>(2), rule in rules(), order in orders(), keep in keeps()) {
        let (mut fixed, mut dynamic) = (Perceptron::<N>::new().with_rule(rule)?, DynPerceptron::new(N, 2)?.with_rule(rule)?);
        prop_assert_eq!(fixed.fit(&rows, &bools(&labels), epochs(5, order))?, dynamic.fit(dense(&rows), &labels, epochs(5, order))?);
        prop_assert_eq!(bits(&fixed), bits(&dynamic));

        let settings = Settings { keep, ..Settings::default() };
        let (mut fixed, mut dynamic) = (recipe(fixed, rule, settings), recipe(dynamic, rule, settings));
        prop_assert_eq!(fixed.learn(&rows[0], true)?, dynamic.learn(&rows[0], 1)?);
        prop_assert_eq!(fixed.fit(&rows, &bools(&labels), epochs(5, order))?, dynamic.fit(dense(&rows), &labels, epochs(5, order))?);
        prop_assert_eq!((bits(&fixed), bits(&fixed.model())), (bits(&dynamic), bits(&dynamic.model())));
    }

    #[test]
    fn fixed_and_run_time_classes((rows, labels) in noise::<3>(6), order in orders()) {
        let (mut fixed, mut dynamic) = (MultiClassifier::<3, 6>::new(), DynClassifier::new(3, 6)?);
        prop_assert_eq!(fixed.fit(&rows, &labels, epochs(5, order))?, dynamic.fit(dense(&rows), &labels, epochs(5, order))?);
        prop_assert_eq!(bits(&fixed), bits(&dynamic));

        let (model, mut all) = (dynamic.model(), vec![0usize; rows.len()]);
        model.predict_all(dense(&rows), &mut all)?;
        for (row, class) in rows.iter().zip(all) {
            prop_assert_eq!(fixed.model().predict(row)?, class);
        }
    }

    #[test]
    fn dense_and_sparse_rows(classes in 2..7usize, (rows, labels) in noise::<N>(7), rule in rules(), keep in keeps()) {
        let labels: Vec<usize> = labels.iter().map(|class| class % classes).collect();
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in &rows {
            let past_the_width = [(N as u32, 5.0), (u32::MAX, 5.0)];
            for (index, value) in (0..).zip(*row).filter(|(_, value)| *value != 0.0).chain(past_the_width) {
                indices.push(index);
                values.push(value);
            }
            starts.push(values.len());
        }
        let settings = Settings { scaling: Scaling::None, keep, relative_margin: None, ..Settings::default() };
        let mut from_dense = recipe(DynPerceptron::new(N, classes)?, rule, settings);
        let mut from_sparse = from_dense.clone();
        from_dense.fit(dense(&rows), &labels, epochs(4, Order::Shuffle))?;
        from_sparse.fit(Sparse { starts: &starts, indices: &indices, values: &values }, &labels, epochs(4, Order::Shuffle))?;
        prop_assert_eq!(bits(&from_dense), bits(&from_sparse));
    }

    #[test]
    fn fit_and_one_sample_at_a_time((rows, labels) in noise::<N>(3), rule in rules()) {
        let weights: Vec<f32> = (0..rows.len()).map(|row| (row % 4) as f32 / 2.0).collect();
        let samples = Samples::new(&rows, &labels).weights(&weights).class_weights(&[1.0, 4.0, 0.5]);
        let training = Training { stop_when_converged: false, ..epochs(3, Order::Given) };

        let mut plain = MultiPerceptron::<N, 3>::new().with_rule(rule)?;
        let mut averaged = MultiClassifier::<N, 3>::new();
        let mut moments = Moments::new(averaged.shape());
        moments.add(samples)?;
        let (mut plain_fitted, mut averaged_fitted) = (plain.clone(), averaged.clone());
        let report = plain_fitted.fit_with(samples, training, unobserved)?;
        averaged_fitted.fit_with(samples, training, unobserved)?;

        averaged.prepare(&moments)?;
        let mut updates = 0;
        for row in (0..3).flat_map(|_| 0..rows.len()) {
            let weight = weights[row] * [1.0, 4.0, 0.5][labels[row]];
            updates += u64::from(plain.learn_weighted(&rows[row], labels[row], weight)?.updated);
            averaged.learn_weighted(&rows[row], labels[row], weight)?;
        }
        prop_assert_eq!((bits(&plain), updates), (bits(&plain_fitted), report.updates));
        prop_assert_eq!(bits(&averaged), bits(&averaged_fitted));
    }

    #[test]
    fn the_loop_for_each_width_and_one_sample_at_a_time((rows, labels) in noise::<70>(2), scaling in prop::sample::select(&[Scaling::Standard, Scaling::None][..])) {
        let training = Training { stop_when_converged: false, ..epochs(2, Order::Given) };
        for width in 1..=70 {
            let values: Vec<f32> = rows.iter().flat_map(|row| &row[..width]).copied().collect();
            let (starts, indices): (Vec<_>, Vec<_>) = ((0..=rows.len()).map(|row| row * width).collect(), (0..width as u32).cycle().take(values.len()).collect());
            let (dense, sparse) = (Dense { values: &values, width }, Sparse { starts: &starts, indices: &indices, values: &values });

            let mut plain = DynPerceptron::new(width, 2)?;
            let mut averaged = Recipe::with_settings(plain.clone(), Settings { scaling, ..Settings::default() })?;
            let mut moments = Moments::new(plain.shape());
            moments.add(Samples::new(dense, &labels))?;
            averaged.prepare(&moments)?;
            let (mut plain_fitted, mut sparse_fitted, mut averaged_fitted) = (plain.clone(), plain.clone(), averaged.clone());
            plain_fitted.fit(dense, &labels, training)?;
            sparse_fitted.fit(sparse, &labels, training)?;
            averaged_fitted.fit(dense, &labels, training)?;
            for (x, &class) in values.chunks(width).zip(&labels).cycle().take(2 * rows.len()) {
                plain.learn(x, class)?;
                averaged.learn(x, class)?;
            }
            prop_assert_eq!([bits(&plain), bits(&plain), bits(&averaged)], [bits(&plain_fitted), bits(&sparse_fitted), bits(&averaged_fitted)], "{}", width);

            let (model, mut all) = (averaged.model(), vec![0usize; rows.len()]);
            model.predict_all(dense, &mut all)?;
            let each: Result<Vec<_>, _> = values.chunks(width).map(|x| model.predict(x)).collect();
            prop_assert_eq!(each?, all, "{}", width);
        }
    }

    #[test]
    fn two_runs_and_one_long_one((rows, labels) in noise::<3>(2), seed: u64) {
        let run = |limit, epochs_done| Training { seed, epochs_done, stop_when_converged: false, ..epochs(limit, Order::Shuffle) };
        let (mut long, mut twice) = (Classifier::<3>::new(), Classifier::<3>::new());
        long.fit(&rows, &bools(&labels), run(7, 0))?;
        twice.fit(&rows, &bools(&labels), run(3, 0))?;
        twice.fit(&rows, &bools(&labels), run(4, 3))?;
        prop_assert_eq!(&long, &twice);
        prop_assert_eq!(serde_json::from_str::<Classifier<3>>(&serde_json::to_string(&long)?)?, long);
    }

    #[test]
    fn a_subset_and_a_copy_of_it((rows, labels) in noise::<3>(2), order in orders()) {
        let only: Vec<u32> = (0..rows.len() as u32).rev().step_by(2).collect();
        let (some_rows, some_labels): (Vec<_>, Vec<_>) = only.iter().map(|&row| (rows[row as usize], labels[row as usize] == 1)).unzip();
        let (mut shared, mut copied) = (Classifier::<3>::new(), Classifier::<3>::new());
        shared.fit_with(Samples::new(&rows, &labels).only(&only), epochs(4, order), unobserved)?;
        copied.fit(&some_rows, &some_labels, epochs(4, order))?;
        prop_assert_eq!(shared, copied);
    }

    #[test]
    fn dual_and_primal_on_whole_numbers(
        (rows, labels) in noise::<5>(4), classes in 2..5usize, order in orders(), gram_rows in 1..50usize,
        rule in prop::sample::select(&[Rule::Classic, Rule::ErrorDriven, Rule::Margin(3.0)][..]),
    ) {
        let rows: Vec<_> = rows.iter().map(|row| row.map(f32::round)).collect();
        let labels: Vec<usize> = labels.iter().map(|class| class % classes).collect();
        let (samples, mut primal) = (Samples::new(dense(&rows), &labels), DynPerceptron::new(5, classes)?.with_rule(rule)?);
        let mut memory = vec![f32::NAN; dual_memory(rows.len(), classes, gram_rows)];
        let mut dual = Dual::new(primal.clone(), samples, &mut memory)?;

        let (mut primal_epochs, mut dual_epochs) = (Vec::new(), Vec::new());
        let report = primal.fit_with(samples, epochs(20, order), |epoch| { primal_epochs.push(*epoch); unobserved(epoch) })?;
        prop_assert_eq!(dual.fit(epochs(20, order), |epoch| { dual_epochs.push(*epoch); unobserved(epoch) })?, report);
        prop_assert_eq!(dual_epochs, primal_epochs);
        prop_assert!(dual.primal()?.model().weights().eq(primal.model().weights()));
        prop_assert_eq!(dual.alpha().sum::<f32>(), report.updates as f32);
    }
}
