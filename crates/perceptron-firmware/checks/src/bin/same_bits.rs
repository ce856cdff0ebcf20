//! Trains each learner on real rows and prints a digest of its state. Every target must print the same.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![allow(clippy::approx_constant, reason = "some measurements look like constants")]

use core::{array, fmt::Debug};

use checks::println;
use perceptron_core::*;

include!(concat!(env!("OUT_DIR"), "/data.rs"));

checks::run!(all);

const TRAINING: Training = Training {
    order: Order::Shuffle,
    seed: 7,
    epochs: Some(6),
    epochs_done: 0,
    stop_loss: None,
    stop_when_converged: true,
};

const KERNELS: [Kernel; 3] = [
    Kernel::Linear,
    Kernel::Polynomial { gamma: 0.05, offset: 1.0, degree: 3 },
    Kernel::Rbf { gamma: 0.2 },
];

/// FNV-1a.
fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xCBF2_9CE4_8422_2325, |digest, byte| {
        (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

fn show(what: &str, details: impl Debug, state: &impl Checkpoint) -> Result<(), Error> {
    println!("{:016x} {what} {details:?}", digest(state.save(&mut [0; 8192])?.iter().copied()));
    Ok(())
}

fn all() -> Result<(), Error> {
    let is_rock = SONAR_CLASSES.map(|class| class == 1);
    linear::<60, 1, bool>(&SONAR, &is_rock)?;
    linear::<4, 3, usize>(&IRIS, &IRIS_CLASSES)?;
    integer::<60, 1, bool, 208>(&SONAR, &is_rock)?;
    // An odd width leaves every other weight vector and row off a word's boundary.
    let odd = SONAR.map(|row| array::from_fn(|i| row[i]));
    integer::<27, 3, usize, 208>(&odd, &array::from_fn(|row| SONAR_CLASSES[row] + row / 160))?;
    KERNELS.into_iter().try_for_each(|kernel| kernels(kernel, &is_rock))
}

fn linear<const N: usize, const P: usize, L: Label>(
    rows: &[[f32; N]],
    labels: &[L],
) -> Result<(), Error> {
    let fresh = Learner::<Fixed<N, P, L>>::new;
    let rules = [Rule::Classic, Rule::ErrorDriven, Rule::Margin(0.5), Rule::PassiveAggressive(1.0)];
    let orders = [Order::Random, Order::Restart, Order::Given];
    let runs = rules.map(|rule| (rule, Order::Shuffle)).into_iter();
    for (rule, order) in runs.chain(orders.map(|order| (Rule::Classic, order))) {
        let mut learner = fresh().with_rule(rule)?.with_learning_rate(0.3)?.with_random_weights(1);
        let report = learner.fit(rows, labels, Training { order, ..TRAINING })?;
        show("learner", (rule, order, report), &learner)?;
    }

    let mut memory = [0.0; dual_memory(208, 3, 16)];
    let mut dual = Dual::new(fresh(), Samples::new(rows, labels), &mut memory)?;
    let report = dual.fit(TRAINING, unobserved)?;
    show("dual", report, &dual.primal()?)?;

    for keep in [Keep::Average, Keep::Pocket, Keep::Last] {
        let mut recipe = Recipe::with_settings(fresh(), Settings { keep, ..Settings::default() })?;
        let report = recipe.fit(rows, labels, TRAINING)?;
        show("recipe", (keep, report), &recipe)?;
        let (model, mut p) = (recipe.model().with_temperature(40.0), [0.0; 3]);
        model.probabilities(&rows[60], &mut p[..P.max(2)])?;
        show("model", p.map(f32::to_bits), &model)?;
    }

    let (mut recipe, mut replay) = (Recipe::<Fixed<N, P, L>>::new(), Replay::<f32, N, 3, 4>::new());
    for (x, &label) in rows.iter().zip(labels) {
        recipe.learn(x, label)?;
        replay.remember(x, label)?;
        replay.rehearse(|x, label| recipe.learn(x, label))?;
    }
    show("online recipe", recipe.predict(&rows[0])?, &recipe)?;
    show("replay", (), &replay)
}

fn integer<const N: usize, const P: usize, L: Label, const ROWS: usize>(
    rows: &[[f32; N]; ROWS],
    labels: &[L; ROWS],
) -> Result<(), Error> {
    let quantiser = Quantiser::<Fixed<N, P, L>>::fit(rows)?;
    let mut quantised = [[0; N]; ROWS];
    for (q, x) in quantised.iter_mut().zip(rows) {
        *q = quantiser.quantise(x)?;
    }
    let mut recipe = Recipe::new();
    recipe.fit(rows, labels, TRAINING)?;
    for mut learner in
        [IntLearner::new(quantiser.clone()), IntLearner::from_recipe(&recipe, quantiser)?]
    {
        let report = learner.fit(&quantised, labels, TRAINING)?;
        learner.learn(&learner.quantiser().quantise_counts(&[1; N]), labels[0])?;
        let (model, mut scores) = (learner.model(), [[0; P]; ROWS]);
        quantised.iter().zip(&mut scores).try_for_each(|(q, scores)| model.scores(q, scores))?;
        let scores = digest(scores.as_flattened().iter().flat_map(|score| score.to_le_bytes()));
        show("integer learner", (report, scores), &learner)?;
    }
    Ok(())
}

fn kernels(kernel: Kernel, is_rock: &[bool]) -> Result<(), Error> {
    let mut learner = KernelPerceptron::<60, 16>::new(kernel)?;
    let report = learner.fit(&SONAR, is_rock, Training { epochs: Some(2), ..TRAINING })?;
    show("kernel perceptron", (kernel, report, learner.score(&SONAR[0])?.to_bits()), &learner)?;

    let (centre, scale) = ([5.8, 3.1, 3.8, 1.2], [1.2, 2.3, 0.6, 1.3]);
    let rows = array::from_fn(|row| array::from_fn(|i| scale[i] * (IRIS[7 * row][i] - centre[i])));
    let landmarks = Landmarks::<4, 20> { kernel, centre, scale, rows };
    let mut recipe = MultiClassifier::<20, 3>::new();
    let report = recipe.fit(&IRIS.map(|x| landmarks.map(&x)), &IRIS_CLASSES, TRAINING)?;
    show("landmarks", (kernel, report), &recipe.model())
}
