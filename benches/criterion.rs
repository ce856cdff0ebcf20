//! `cargo bench`: throughput in rows a second. `benches/peers` has the comparisons.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::{hint::black_box, time::Duration};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptron_benches::{Noisy, exactly};
use perceptron_core::*;
use perceptron_data::Dataset;
use perceptron_pipeline::{Algorithm, KernelKind, TrainOptions, Trainer};

const ROWS: usize = 4000;
const EPOCHS: u32 = 10;

fn measure<T>(
    criterion: &mut Criterion,
    (group, name): (&str, &str),
    rows: usize,
    mut work: impl FnMut() -> T,
) {
    let mut group = criterion.benchmark_group(group);
    group
        .throughput(Throughput::Elements(rows as u64))
        .bench_function(name, |bencher| bencher.iter(&mut work));
}

fn measure_fit(
    criterion: &mut Criterion,
    name: (&str, &str),
    data: &Noisy,
    learner: &DynPerceptron,
    order: Order,
) {
    let samples = Samples::new(data.rows(), &data.labels);
    measure(criterion, name, ROWS * EPOCHS as usize, || {
        learner.clone().fit_with(samples, exactly(EPOCHS, order), unobserved).unwrap()
    });
}

fn classic(criterion: &mut Criterion) {
    for width in [3, 4, 16, 17, 64, 100, 1000] {
        let learner = DynPerceptron::new(width, 2).unwrap();
        measure_fit(
            criterion,
            ("width", &width.to_string()),
            &Noisy::new(ROWS, width, 2),
            &learner,
            Order::Shuffle,
        );
    }
    for classes in [3, 10, 26] {
        let learner = DynPerceptron::new(64, classes).unwrap();
        measure_fit(
            criterion,
            ("classes", &classes.to_string()),
            &Noisy::new(ROWS, 64, classes as u32),
            &learner,
            Order::Shuffle,
        );
    }
    for order in [Order::Given, Order::Shuffle, Order::Random, Order::Restart] {
        measure_fit(
            criterion,
            ("order", &format!("{order:?}")),
            &Noisy::new(ROWS, 64, 2),
            &DynPerceptron::new(64, 2).unwrap(),
            order,
        );
    }
}

/// From a data set to a calibrated model, scaling included.
fn algorithms(criterion: &mut Criterion) {
    let noisy = Noisy::new(ROWS, 64, 2);
    let data = Dataset::from_values(&noisy.values, 64, &noisy.labels).unwrap();
    let base =
        TrainOptions { training: exactly(EPOCHS, Order::Shuffle), ..TrainOptions::default() };
    let linear = [
        Algorithm::Averaged,
        Algorithm::Classic,
        Algorithm::Pocket,
        Algorithm::PassiveAggressive,
        Algorithm::Dual,
    ];
    let linear = linear.map(|algorithm| (algorithm.name(), TrainOptions { algorithm, ..base }));
    for (name, options) in
        linear.into_iter().chain([("rbf", TrainOptions { kernel: Some(KernelKind::Rbf), ..base })])
    {
        let trainer = Trainer::new(options).unwrap();
        measure(criterion, ("train", name), ROWS * EPOCHS as usize, || {
            trainer.train(&data).unwrap()
        });
        if ["averaged", "rbf"].contains(&name) {
            let pipeline = trainer.train(&data).unwrap().pipeline;
            measure(criterion, ("predict", name), ROWS, || {
                pipeline.predict(data.features()).unwrap()
            });
        }
    }
}

fn one_sample(criterion: &mut Criterion) {
    let data = Noisy::new(500, 64, 2);
    let samples = || {
        data.values
            .as_chunks::<64>()
            .0
            .iter()
            .zip(&data.labels)
            .map(|(x, &class)| (black_box(x), class == 1))
    };
    macro_rules! learn_and_predict {
        ($name:literal, $learner:expr) => {
            let mut learner = $learner;
            measure(criterion, ("learn one", $name), 500, || {
                samples().for_each(|(x, y)| _ = black_box(learner.learn(x, y.into())))
            });
            measure(criterion, ("predict one", $name), 500, || {
                samples().for_each(|(x, _)| _ = black_box(learner.predict(x)))
            });
        };
    }
    learn_and_predict!("Perceptron", Perceptron::<64>::new());
    learn_and_predict!("DynPerceptron", DynPerceptron::new(64, 2).unwrap());
    learn_and_predict!(
        "KernelPerceptron",
        KernelPerceptron::<64, 32>::new(Kernel::Rbf { gamma: 0.05 }).unwrap()
    );
    learn_and_predict!("Classifier, scaling online", Classifier::<64>::new());
    let mut fitted = Classifier::<64>::new();
    fitted
        .fit_with(Samples::new(data.rows(), &data.labels), Training::default(), unobserved)
        .unwrap();
    learn_and_predict!("Classifier", fitted);
}

criterion_group! {
    name = all;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_millis(800)).sample_size(10);
    targets = classic, algorithms, one_sample
}
criterion_main!(all);
