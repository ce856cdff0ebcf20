//! Results that textbooks and other implementations give.

use perceptron_core::*;
use perceptron_data::{Dataset, Options, Source};

type Test = Result<(), Box<dyn std::error::Error>>;

fn read(source: Source) -> Dataset {
    Dataset::read(&[source], &Options::default()).unwrap()
}

fn numbers(line: &str) -> Vec<u32> {
    line.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

fn in_order(epochs: u32) -> Training {
    Training { order: Order::Given, epochs: Some(epochs), ..Training::default() }
}

fn right<const N: usize>(
    model: &BinaryModel<N>,
    data: &Dataset,
    rows: impl IntoIterator<Item = usize>,
) -> usize {
    let arrays = data.arrays::<N>().unwrap();
    rows.into_iter()
        .filter(|&row| model.predict(&arrays[row]) == Ok(data.labels()[row] == 1))
        .count()
}

#[test]
fn li_hang_examples_2_1_and_2_2() -> Test {
    let (rows, labels) = ([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]], [true, true, false]);
    let (mut online, mut updated) = (Perceptron::<2>::new(), Vec::new());
    for row in (0..3).cycle().take(30) {
        if online.learn(&rows[row], labels[row])?.updated {
            updated.push(row + 1);
        }
    }
    assert_eq!(updated, [1, 3, 3, 3, 1, 3, 3]);
    assert_eq!(online.model(), BinaryModel::new([1.0, 1.0], -3.0));

    let mut memory = [0.0; dual_memory(3, 2, 3)];
    let mut dual = Dual::new(Perceptron::<2>::new(), Samples::new(&rows, &labels), &mut memory)?;
    assert_eq!(
        dual.fit(in_order(99), unobserved)?,
        Report { stop: Stop::Converged, epochs: 6, updates: 7 }
    );
    assert!(dual.alpha().eq([2.0, 0.0, 5.0]));
    for (row, products) in
        [[18.0, 21.0, 6.0], [21.0, 25.0, 7.0], [6.0, 7.0, 2.0]].iter().enumerate()
    {
        assert_eq!(dual.gram_row(row)?, products);
    }
    assert_eq!(dual.primal()?, online);
    Ok(())
}

#[test]
fn iris_petals() -> Test {
    let train = read(Source::bytes("train", include_bytes!("data/iris_petal.train.csv")));
    let test = read(Source::bytes("test", include_bytes!("data/iris_petal.test.csv")));
    let samples = Samples::new(train.arrays::<2>()?, train.labels());
    let fit = |mut learner: Perceptron<2>, samples, order, expected: [f32; 3]| {
        let report = learner
            .fit_with(samples, Training { order, ..Training::default() }, unobserved)
            .unwrap();
        let model = learner.model();
        let found = model.weights().flatten().chain(model.bias());
        assert!(
            found.zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5),
            "{model:?}"
        );
        assert_eq!(report.stop, Stop::Converged);
        (report.updates, right(&model, &test, 0..33))
    };
    let shuffle = numbers(include_str!("data/iris_petal.order.txt"));
    assert_eq!(
        fit(Perceptron::new(), samples.only(&shuffle), Order::Given, [0.8, 0.8, -2.0]).1,
        33
    );
    fit(Perceptron::new(), samples, Order::Given, [0.2, 0.4, -1.0]);
    let start =
        Perceptron::from_model(BinaryModel::new([-0.006_117_56, -0.005_281_72], 0.016_243_45))?
            .with_learning_rate(0.2)?;
    assert_eq!(
        fit(start, samples, Order::Restart, [0.133_882_44, 0.194_718_28, -0.383_756_55]),
        (6, 33)
    );
    Ok(())
}

#[test]
fn brownlees_sonar_folds() -> Test {
    let sonar = read(Source::parse("builtin:sonar")?);
    let folds: Vec<Vec<u32>> = include_str!("data/sonar.folds.txt").lines().map(numbers).collect();
    for (held_out, expected) in [53, 48, 50].into_iter().enumerate() {
        let train: Vec<u32> =
            (0..3).filter(|&fold| fold != held_out).flat_map(|fold| folds[fold].clone()).collect();
        let mut learner =
            Perceptron::<60>::new().with_rule(Rule::ErrorDriven)?.with_learning_rate(0.01)?;
        learner.fit_with(
            Samples::new(sonar.arrays::<60>()?, sonar.labels()).only(&train),
            in_order(500),
            unobserved,
        )?;
        let found =
            right(&learner.model(), &sonar, folds[held_out].iter().map(|&row| row as usize));
        // The tutorial is in f64, and the path is chaotic.
        assert!(found.abs_diff(expected) <= 2, "fold {held_out}: {found}");
    }
    Ok(())
}

#[test]
fn all_of_sonar_is_separated_in_both_forms() -> Test {
    let sonar = read(Source::parse("builtin:sonar")?);
    let samples = Samples::new(sonar.arrays::<60>()?, sonar.labels());
    let mut memory = vec![0.0; dual_memory(208, 2, 208)];
    let (mut primal, mut dual) =
        (Perceptron::<60>::new(), Dual::new(Perceptron::<60>::new(), samples, &mut memory)?);
    let reports = [
        primal.fit_with(samples, in_order(1_000_000), unobserved)?,
        dual.fit(in_order(1_000_000), unobserved)?,
    ];
    for (report, learner) in reports.into_iter().zip([primal, dual.primal()?]) {
        assert_eq!((report.stop, right(&learner.model(), &sonar, 0..208)), (Stop::Converged, 208));
        // Exact arithmetic takes 2,729,231; Novikoff's bound is 14,104,538.
        assert!(report.updates.abs_diff(2_729_231) < 270_000, "{report:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn optdigits_equals_scikit_learn() -> Test {
    let digits =
        read(Source::path(std::env::var("PERCEPTRON_DATA")? + "/clean/optdigits.train.csv"));
    let is_eight: Vec<bool> = digits.labels().iter().map(|&digit| digit == 8).collect();
    let mut learner = Perceptron::<64>::new();
    learner.fit(digits.arrays::<64>()?, &is_eight, in_order(10))?;
    let model = learner.model();
    let weights = model.weights().next().unwrap();
    assert_eq!(model.bias(), [-105.0]);
    assert_eq!(weights[..8], [0.0, 21.0, -169.0, -31.0, -11.0, -94.0, -245.0, -23.0]);
    assert_eq!(weights.iter().map(|w| w.abs()).sum::<f32>(), 6074.0);
    Ok(())
}
