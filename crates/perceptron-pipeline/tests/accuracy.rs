//! Held-out accuracy and log loss of the defaults on 14 public sets. `--nocapture` prints them.

use std::{fs, path::PathBuf};

use perceptron_data::{Dataset, Options, Source};
use perceptron_pipeline::{KernelKind, TrainOptions, Trainer};

/// Each set, with the accuracy of scikit-learn's logistic regression on standardised features.
const SETS: [(&str, f64); 14] = [
    ("sonar", 80.8),
    ("iris", 95.3),
    ("ionosphere", 88.3),
    ("banknote", 98.2),
    ("wdbc", 97.7),
    ("wine", 98.3),
    ("spambase", 92.7),
    ("optdigits", 95.0),
    ("pendigits", 91.6),
    ("letter", 77.2),
    ("shuttle", 96.8),
    ("occupancy", 98.5),
    ("a9a", 85.0),
    ("mnist5k", 87.9),
];

/// The set's own split, or five folds with row i held out in fold i mod 5.
fn splits(name: &str) -> Vec<[Source; 2]> {
    let folder =
        PathBuf::from(std::env::var_os("PERCEPTRON_DATA").expect("PERCEPTRON_DATA is not set"))
            .join("clean");
    let Ok(text) = fs::read_to_string(folder.join(format!("{name}.csv"))) else {
        return vec![
            ["train", "test"].map(|part| Source::path(folder.join(format!("{name}.{part}.csv")))),
        ];
    };
    let part = |fold, held_out| {
        let lines = text
            .split_inclusive('\n')
            .enumerate()
            .filter(|(line, _)| *line == 0 || ((line - 1) % 5 == fold) == held_out);
        Source::bytes(name, lines.flat_map(|(_, line)| line.bytes()).collect::<Vec<_>>())
    };
    (0..5).map(|fold| [part(fold, false), part(fold, true)]).collect()
}

/// Each set's percent right, and their mean with the mean log loss.
fn measure(options: TrainOptions) -> ([f64; 14], f64, f64) {
    let results = SETS.map(|(name, _)| {
        let (mut rows, mut right, mut loss) = (0.0, 0.0, 0.0);
        for [train, test] in splits(name) {
            let train = Dataset::read(&[train], &Options::default()).unwrap();
            let test = Dataset::read_with(train.schema(), &[test], &Options::default()).unwrap();
            let pipeline = Trainer::new(options).unwrap().train(&train).unwrap().pipeline;
            let (classes, probabilities) = pipeline.probabilities(test.features()).unwrap();
            for ((class, p), &label) in classes
                .iter()
                .zip(probabilities.chunks(train.schema().classes().len()))
                .zip(test.labels())
            {
                rows += 1.0;
                right += f64::from(*class == label);
                loss -= f64::from(p[label as usize]).max(1e-15).ln();
            }
        }
        (100.0 * right / rows, loss / rows)
    });
    let (accuracy, loss) = results
        .iter()
        .fold((0.0, 0.0), |(a, l), result| (a + result.0 / 14.0, l + result.1 / 14.0));
    let each: Vec<String> = SETS
        .iter()
        .zip(results)
        .map(|((name, _), (accuracy, _))| format!("{name} {accuracy:.1}"))
        .collect();
    println!(
        "kernel {:?}: {}; mean {accuracy:.2}, log loss {loss:.3}",
        options.kernel,
        each.join(", ")
    );
    (results.map(|result| result.0), accuracy, loss)
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn the_default_is_as_good_as_logistic_regression() {
    let (each, mean, log_loss) = measure(TrainOptions::default());
    assert!(mean >= 92.0 && log_loss <= 0.281);
    for ((name, logistic), accuracy) in SETS.into_iter().zip(each) {
        assert!(accuracy >= logistic - 1.5, "{name}");
    }
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn the_rbf_kernel_comes_close_to_an_unlimited_svm() {
    assert!(
        measure(TrainOptions {
            kernel: Some(KernelKind::Rbf),
            budget: 256,
            ..TrainOptions::default()
        })
        .1 >= 94.3
    );
}
