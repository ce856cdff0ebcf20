//! What each rule, stop and scaling does.

use std::ops::ControlFlow;

use crate::common::*;
use perceptron_core::*;
use proptest::prelude::*;

type Test = Result<(), Error>;

/// Evenly spread points of the square from −1 to 1, in no simple order.
fn point(step: usize) -> [f32; 2] {
    [0.754_877_666, 0.569_840_291]
        .map(|stride: f64| ((step as f64 * stride).fract() * 2.0 - 1.0) as f32)
}

#[test]
fn xor_ends_at_the_epoch_limit() -> Test {
    for order in [Order::Shuffle, Order::Given, Order::Random, Order::Restart] {
        let plain = Perceptron::<2>::new().fit(&XOR, &XOR_LABELS, epochs(300, order))?;
        let recipe = Classifier::<2>::new().fit(&XOR, &XOR_LABELS, epochs(300, order))?;
        assert_eq!(
            [(plain.stop, plain.epochs), (recipe.stop, recipe.epochs)],
            [(Stop::EpochLimit, 300); 2]
        );
    }
    Ok(())
}

#[test]
fn defaults_get_small_separable_sets_right() -> Test {
    for seed in 0..30 {
        let training = Training { seed, ..Training::default() };
        for gate in
            [[false, false, false, true], [false, true, true, true], [true, true, true, false]]
        {
            let mut classifier = Classifier::<2>::new();
            classifier.fit(&XOR, &gate, training)?;
            assert_eq!(XOR.map(|x| classifier.model().predict(&x)), gate.map(Ok));
        }
        let (rows, labels) = (
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|x| [x]),
            [false, false, false, false, false, true],
        );
        let (mut classifier, mut classic) = (Classifier::<1>::new(), Perceptron::<1>::new());
        classifier.fit(&rows, &labels, training)?;
        classic.fit(&rows, &labels, training)?;
        assert_eq!(
            rows.map(|x| (classifier.predict(&x), classic.predict(&x))),
            labels.map(|label| (Ok(label), Ok(label)))
        );
    }
    Ok(())
}

#[test]
fn a_score_of_zero_is_positive_and_only_the_classic_rule_updates_on_it() -> Test {
    assert!(Perceptron::<1>::new().predict(&[1.0])?);
    assert!(Perceptron::<1>::new().learn(&[1.0], true)?.updated);
    let error_driven = || Perceptron::<1>::new().with_rule(Rule::ErrorDriven);
    assert!(!error_driven()?.learn(&[1.0], true)?.updated);
    assert!(error_driven()?.learn(&[1.0], false)?.mistake);
    Ok(())
}

#[test]
fn ties_go_to_the_later_class_and_an_untaught_one_never_wins() -> Test {
    assert_eq!(
        MultiModel::new([[1.0], [2.0], [2.0], [0.0], [2.0], [1.0]], [0.0; 6]).predict(&[1.0])?,
        4
    );
    let mut learner = MultiPerceptron::<1, 3>::new();
    assert_eq!(learner.predict(&[1.0]).unwrap_err().kind(), ErrorKind::Untaught);
    learner.learn(&[1.0], 0)?;
    assert_eq!(
        learner.model(),
        MultiModel::new([[1.0], [0.0], [-1.0]], [1.0, 0.0, -1.0]).without_class(1).without_class(2)
    );
    assert_eq!(learner.predict(&[-50.0])?, 0);
    Ok(())
}

#[test]
fn passive_aggressive_steps_just_reach_the_margin() -> Test {
    let mut learner = Perceptron::from_model(BinaryModel::new([-1.0, 0.0], 0.0))?
        .with_rule(Rule::PassiveAggressive(1.0))?;
    let mut capped = learner.clone().with_learning_rate(0.125)?;
    learner.learn(&[2.0, 1.0], true)?;
    assert_eq!(learner.model().score(&[2.0, 1.0])?, 1.0);
    capped.learn(&[2.0, 1.0], true)?;
    assert_eq!(capped.model(), BinaryModel::new([-0.75, 0.125], 0.125));
    Ok(())
}

#[test]
fn the_margin_rule_ends_with_every_row_past_the_margin() -> Test {
    let (labels, mut learner) =
        ([false, false, false, true], Perceptron::<2>::new().with_rule(Rule::Margin(5.0))?);
    assert_eq!(learner.fit(&XOR, &labels, Training::default())?.stop, Stop::Converged);
    for (x, label) in XOR.iter().zip(labels) {
        assert!(learner.model().score(x)? * if label { 1.0 } else { -1.0 } > 5.0);
    }
    Ok(())
}

#[test]
fn the_loss_sums_the_misclassified_rows() -> Test {
    let samples = Samples::new(&[[1.0], [-2.0], [3.0]], &[true, true, false]);
    let model = BinaryModel::new([1.0], 0.5);
    assert_eq!((model.loss(samples)?, model.loss(samples.class_weights(&[2.0, 1.0]))?), (5.0, 8.5));
    Ok(())
}

#[test]
fn an_observer_and_a_loss_threshold_stop_the_run() -> Test {
    let (samples, mut seen) = (Samples::new(&XOR, &XOR_LABELS), Vec::new());
    let report = Perceptron::<2>::new().fit_with(samples, epochs(99, Order::Given), |epoch| {
        seen.push((epoch.number, epoch.mistakes, epoch.updates, epoch.loss));
        if epoch.number == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    assert_eq!(report, Report { stop: Stop::Observer, epochs: 2, updates: 8 });
    assert_eq!(seen, [(1, 3, 4, 4.0), (2, 3, 4, 4.0)]);
    for (threshold, stop) in [(4.0, Stop::LossThreshold), (3.9, Stop::EpochLimit)] {
        let training = Training { stop_loss: Some(threshold), ..epochs(9, Order::Given) };
        assert_eq!(Perceptron::<2>::new().fit(&XOR, &XOR_LABELS, training)?.stop, stop);
    }
    Ok(())
}

#[test]
fn online_learning_follows_a_change_however_long_it_has_run() -> Test {
    let mut classifier = Classifier::<2>::new();
    let mut teach = |steps: std::ops::Range<usize>, side: f32| -> Result<usize, Error> {
        // Far from zero, as a pressure reading is.
        let sample = |step| ([101_325.0 + point(step)[0], 7.0], point(step)[0] * side > 0.0);
        steps.map(sample).try_for_each(|(x, label)| classifier.learn(&x, label).map(drop))?;
        let model = classifier.model();
        Ok((0..1000).map(sample).filter(|(x, label)| model.predict(x) == Ok(*label)).count())
    };
    assert!(teach(0..200_000, 1.0)? > 980);
    assert!(teach(0..1500, -1.0)? > 950);
    let scaler = classifier.standardiser().unwrap();
    assert!(
        (scaler.centre()[0] - 101_325.0).abs() < 0.02
            && (scaler.scale()[0] - 3f32.sqrt()).abs() < 0.02,
        "{scaler:?}"
    );
    Ok(())
}

#[test]
fn a_frozen_model_keeps_only_the_centres_that_folding_would_spoil() -> Test {
    let rows: Vec<_> = (0..2000).map(point).map(|[a, b]| [101_325.0 + a, 3.0 + b, 0.002]).collect();
    let labels: Vec<_> = (0..2000).map(point).map(|[a, b]| a + b > 0.0).collect();
    let mut classifier = Classifier::<3>::new();
    classifier.fit(&rows, &labels, Training::default())?;
    let model = classifier.model();
    assert_eq!(
        model.centre().unwrap().iter().map(|c| c.round()).collect::<Vec<_>>(),
        [101_325.0, 0.0, 0.0]
    );
    assert!(rows.iter().all(|x| model.predict(x) == classifier.predict(x)));
    assert!(
        rows.iter().zip(&labels).filter(|(x, label)| model.predict(*x) == Ok(**label)).count()
            > 1980
    );
    Ok(())
}

#[test]
fn xor_is_learned_through_a_standardised_polynomial_map() -> Test {
    let mut moments = Moments::new(Perceptron::<2>::new().shape());
    moments.add(Samples::new(&XOR, &XOR_LABELS))?;
    let phi = moments.standardiser()?.then(Polynomial::<2, 2, 5>);
    let mut learner = Perceptron::<5>::new();
    assert_eq!(
        learner.fit(&XOR.map(|x| phi.map(&x)), &XOR_LABELS, Training::default())?.stop,
        Stop::Converged
    );
    assert_eq!(XOR.map(|x| learner.predict(&phi.map(&x))), XOR_LABELS.map(Ok));
    Ok(())
}

#[test]
fn polynomial_terms_are_each_product_once() {
    let cubic = [2, 3, 5, 4, 6, 10, 9, 15, 25, 8, 12, 20, 18, 30, 50, 27, 45, 75, 125];
    assert_eq!(Polynomial::<3, 3, 19>.map(&[2.0, 3.0, 5.0]), cubic.map(|term| term as f32));
}

#[test]
fn the_kernel_perceptron_follows_a_drifting_circle_within_its_budget() -> Test {
    let mut learner = KernelPerceptron::<2, 48>::new(Kernel::Rbf { gamma: 8.0 })?;
    // The circle holds a quarter of the points, and goes round twice.
    for lap in 0..8 {
        let mut mistakes = 0;
        for step in lap * 5000..(lap + 1) * 5000 {
            let ([x, y], angle) = (point(step), step as f32 * std::f32::consts::TAU / 20_000.0);
            let inside = (x - 0.4 * angle.cos()).hypot(y - 0.4 * angle.sin()) < 0.56;
            mistakes += u32::from(learner.learn(&[x, y], inside)?.mistake);
        }
        assert!(mistakes < 500, "{mistakes} mistakes in 5,000");
    }
    assert_eq!(learner.support().count(), 48);
    Ok(())
}

#[test]
fn types_are_send_and_sync() {
    fn usable<T: Send + Sync + Clone + std::fmt::Debug + PartialEq>() {}
    usable::<(
        Perceptron<2>,
        MultiClassifier<2, 3>,
        DynClassifier,
        DynModel,
        KernelPerceptron<2, 4>,
        Error,
    )>();
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_pocket_never_gets_worse((rows, labels) in noise::<3>(3), order in orders()) {
        let trained = |keep, limit| {
            let settings = Settings { keep, relative_margin: None, ..Settings::default() };
            let mut learner = Recipe::with_settings(MultiPerceptron::<3, 3>::new(), settings).unwrap();
            learner.fit(&rows, &labels, epochs(limit, order)).unwrap();
            learner
        };
        let errors = |learner: &MultiClassifier<3, 3>| rows.iter().zip(&labels).filter(|(x, y)| learner.model().predict(*x) != Ok(**y)).count();
        let mut fewest = usize::MAX;
        for limit in 1..12 {
            let mut pocket = trained(Keep::Pocket, limit);
            prop_assert!(errors(&pocket) <= fewest.min(errors(&trained(Keep::Last, limit))));
            fewest = errors(&pocket);
            pocket.fit(&rows, &labels, epochs(1, order))?;
            prop_assert!(errors(&pocket) <= fewest);
        }
    }

    #[test]
    fn converged_means_that_every_row_is_right((rows, labels) in noise::<12>(2), order in orders(), rule in rules(), keep in keeps()) {
        let settings = Settings { keep, relative_margin: None, ..Settings::default() };
        let mut learner = Recipe::with_settings(Perceptron::<12>::new().with_rule(rule)?, settings)?;
        let report = learner.fit(&rows, &bools(&labels), epochs(60, order))?;
        let all_right = rows.iter().zip(bools(&labels)).all(|(x, y)| learner.model().predict(x) == Ok(y));
        let is_honest = if report.stop == Stop::Converged { all_right } else { report.epochs == 60 };
        prop_assert!(is_honest);
    }

    #[test]
    fn the_average_is_the_mean_of_the_weights_after_each_step((rows, labels) in noise::<3>(2)) {
        let settings = Settings { scaling: Scaling::None, relative_margin: None, ..Settings::default() };
        let (mut learner, mut sum) = (Recipe::with_settings(Perceptron::<3>::new(), settings)?, 0.0);
        for (x, y) in rows.iter().zip(bools(&labels)) {
            learner.learn(x, y)?;
            sum += learner.learner().model().score(&[1.0, -2.0, 3.0])?;
        }
        prop_assert!((learner.model().score(&[1.0, -2.0, 3.0])? - sum / rows.len() as f32).abs() < 1e-3);
    }

    #[test]
    fn appended_classes_change_no_answer((rows, labels) in noise::<3>(2)) {
        let mut two = DynClassifier::new(3, 2)?;
        two.fit(dense(&rows), &labels, epochs(3, Order::Shuffle))?;
        let five = two.clone().with_classes(3)?.with_classes(5)?;
        prop_assert!(rows.iter().all(|x| five.model().predict(x) == two.model().predict(x)));
    }

    #[test]
    fn the_most_probable_class_is_the_predicted_one(x in -2..3i8, temperature in prop::sample::select(&[1e-30f32, 1.0, 1e30][..])) {
        let model = MultiModel::new([[1.0], [1.0], [-1.0], [9.0]], [0.0; 4]).without_class(3).with_temperature(temperature);
        let (x, mut p) = ([x.into()], [0.0; 4]);
        let class = model.probabilities(&x, &mut p)?;
        prop_assert_eq!(class, model.predict(&x)?);
        prop_assert!((0..4).all(|other| other == class || p[other] < p[class]));
        prop_assert!(p[3] == 0.0 && (p.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    }
}
