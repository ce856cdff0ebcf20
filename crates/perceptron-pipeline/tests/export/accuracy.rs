//! What integers cost in accuracy, and how exported learners follow a change. `--nocapture` shows the figures.

use super::*;

const FOLDED: [&str; 7] = ["sonar", "iris", "ionosphere", "banknote", "wdbc", "wine", "spambase"];
const SPLIT: [&str; 7] =
    ["optdigits", "pendigits", "letter", "shuttle", "occupancy", "a9a", "mnist5k"];

/// Each training set with its test set. A lone file holds row i out in fold i mod 5.
fn splits(name: &str) -> Vec<[Dataset; 2]> {
    if SPLIT.contains(&name) {
        return vec![
            ["train", "test"].map(|part| read(shared(&format!("clean/{name}.{part}.csv")))),
        ];
    }
    let all = read(shared(&format!("clean/{name}.csv")));
    let part = |fold: usize, is_test: bool| {
        let rows = all.slices().unwrap().zip(all.labels()).enumerate();
        let (rows, labels): (Vec<_>, Vec<u32>) =
            rows.filter(|(row, _)| (row % 5 == fold) == is_test).map(|(_, sample)| sample).unzip();
        Dataset::from_values(&rows.concat(), all.schema().width(), &labels).unwrap()
    };
    (0..5).map(|fold| [part(fold, false), part(fold, true)]).collect()
}

fn quantised(learner: &DynIntClassifier, x: &[f32]) -> Vec<i16> {
    let scales = learner.quantiser().scales();
    scales.iter().zip(x).map(|(scale, &x)| scale.quantise(x).unwrap()).collect()
}

fn percent(data: &Dataset, predict: impl Fn(&[f32]) -> Result<usize, Error>) -> f64 {
    let samples = data.slices().unwrap().zip(data.labels());
    let right = samples.filter(|&(x, &class)| predict(x) == Ok(class as usize)).count();
    100.0 * right as f64 / data.rows() as f64
}

/// The accuracy of the default model, of its i16 export, and of an integer learner trained afresh.
fn accuracies([training, test]: &[Dataset; 2]) -> [f64; 3] {
    let pipeline = train(training, None);
    let export = Export { precision: Precision::I16, ..Export::to(Language::C) };
    let cost = export.run(&pipeline, Some(test)).unwrap().quantised.unwrap();
    let [float, frozen] = cost.accuracy.unwrap().map(|share| 100.0 * share);

    let exported = DynIntClassifier::load(&exported_state(&pipeline, Precision::I16, 0)).unwrap();
    let mut learner = IntLearner::new(exported.quantiser().clone());
    let rows: Vec<_> = training.slices().unwrap().map(|x| quantised(&learner, x)).collect();
    let labels: Vec<_> = training.labels().iter().map(|&class| class as usize).collect();
    learner.fit(&rows, &labels, Training::default()).unwrap();
    [float, frozen, percent(test, |x| learner.predict(&quantised(&learner, x)))]
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn integers_cost_little_accuracy_on_the_clean_sets() {
    let mut means = [0.0; 3];
    for name in FOLDED.into_iter().chain(SPLIT) {
        let folds: Vec<_> = splits(name).iter().map(accuracies).collect();
        let set =
            [0, 1, 2].map(|i| folds.iter().map(|fold| fold[i]).sum::<f64>() / folds.len() as f64);
        println!("{name:12}{set:.2?}");
        assert!(set[0] - set[1] <= 1.0, "{name}: {set:?}");
        means = [0, 1, 2].map(|i| means[i] + set[i] / 14.0);
    }
    println!("f32, i16 export, integer learner: {means:.2?}");
    assert!(means[0] - means[1] <= 0.2 && means[0] - means[2] <= 1.0, "{means:?}");
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn exported_learners_recover_from_a_shifted_sensor() {
    let [training, test] = splits("occupancy").remove(0);
    let rows =
        test.arrays().unwrap().iter().map(|&[a, b, light, d, e]| [a, b, light + 400.0, d, e]);
    let rows: Vec<_> = rows.collect();
    let shifted = Dataset::from_values(rows.as_flattened(), 5, test.labels()).unwrap();
    let pipeline = train(&training, None);
    let mut float = DynClassifier::load(&exported_state(&pipeline, Precision::F32, 0)).unwrap();
    let mut integer =
        DynIntClassifier::load(&exported_state(&pipeline, Precision::I16, 0)).unwrap();
    let score = |float: &DynClassifier, integer: &DynIntClassifier| {
        [
            percent(&shifted, |x| float.predict(x)),
            percent(&shifted, |x| integer.predict(&quantised(integer, x))),
        ]
    };

    let before = score(&float, &integer);
    // 500 rows from all over the log, which a prime stride mixes.
    for row in (0..500).map(|step| step * 7919 % rows.len()) {
        let class = test.labels()[row] as usize;
        float.learn(&rows[row], class).unwrap();
        integer.learn(&quantised(&integer, &rows[row]), class).unwrap();
    }
    let after = score(&float, &integer);
    println!("f32 and integer: {before:.1?} after the shift, {after:.1?} after 500 rows");
    assert!(before.iter().all(|&right| right < 50.0) && after.iter().all(|&right| right > 97.0));
}
