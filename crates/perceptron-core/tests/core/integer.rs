//! The quantiser, the 16-bit model and the integer learner. Tests run with overflow checks.

use perceptron_core::*;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn input() -> impl Strategy<Value = i16> {
    prop_oneof![Just(i16::MIN), Just(i16::MAX), any::<i16>()]
}

fn weight() -> impl Strategy<Value = f32> {
    prop_oneof![-1f32..1.0, prop::num::f32::NORMAL, prop::num::f32::SUBNORMAL, Just(0.0)]
}

fn unscaled<const N: usize, const P: usize, L: Label>() -> Quantiser<Fixed<N, P, L>> {
    Quantiser::new([InputScale::new(0, 0); N])
}

/// Holds the scores of the two worst rows of each weight vector against 64-bit sums.
fn assert_cannot_overflow<const N: usize, const K: usize>(model: &MultiIntModel<N, K>) {
    for (plane, (w, &b)) in model.weights().zip(model.bias()).enumerate() {
        for [low, high] in [[i16::MIN, i16::MAX], [i16::MAX, i16::MIN]] {
            let q = std::array::from_fn(|i| if w[i] < 0 { low } else { high });
            let exact: i64 = w.iter().zip(q).map(|(&w, q)| i64::from(w) * i64::from(q)).sum();
            let mut scores = [0; K];
            model.scores(&q, &mut scores).unwrap();
            assert_eq!(i64::from(scores[plane]), exact + i64::from(b));
        }
    }
    let mut vectors = model.weights();
    let weights = [(); K].map(|()| vectors.next().unwrap().try_into().unwrap());
    assert!(MultiIntModel::<N, K>::new(weights, model.bias().try_into().unwrap()).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_converted_model_can_overflow(
        weights in prop::array::uniform2(prop::array::uniform7(weight())),
        bias in [weight(), weight()],
        scales in prop::array::uniform7(any::<(i8, i32)>()),
    ) {
        let quantiser = Quantiser::new(scales.map(|(shift, zero)| InputScale::new(shift, zero)));
        let model = IntModel::from_model(&MultiModel::new(weights, bias), &quantiser).unwrap();
        assert_cannot_overflow(&model);
    }

    #[test]
    fn no_samples_can_overflow_a_learner(samples in vec((prop::array::uniform6(input()), 0..3usize), 0..200)) {
        let mut learner = MultiIntClassifier::<6, 3>::new(unscaled());
        for (q, class) in &samples {
            learner.learn(q, *class).unwrap();
        }
        assert_cannot_overflow(&learner.model());
    }

    #[test]
    fn counts_and_measurements_quantise_alike(
        count in prop_oneof![-70_000..70_000, any::<i32>(), Just(i32::MIN), Just(i32::MAX)],
        shift in prop_oneof![-20..20i8, any::<i8>()],
        zero in prop_oneof![-70_000..70_000, any::<i32>()],
    ) {
        let scale = InputScale::new(shift, zero);
        let scaled = (f64::from(count) * f64::from(scale.factor())).trunc();
        let exact = (scaled - f64::from(scale.zero())) as i16;
        prop_assert_eq!(scale.quantise_count(count), exact);
        if f64::from(count as f32) == f64::from(count) {
            prop_assert_eq!(scale.quantise(count as f32), Ok(exact));
        }
    }
}

#[test]
fn the_widest_rounding_cannot_overflow() {
    // Equal weights all round the same way.
    fn check<const N: usize>() {
        let model = MultiModel::new([[1.0; N], [-1.0; N]], [0.0, 9e4]);
        assert_cannot_overflow(&IntModel::from_model(&model, &unscaled()).unwrap());
    }
    check::<1>();
    check::<3>();
    check::<784>();
    check::<9000>();
}

#[test]
fn a_learner_with_the_largest_weights_saturates() {
    let mut bytes = [0; MultiIntClassifier::<6, 2>::CHECKPOINT_SIZE];
    MultiIntClassifier::<6, 2>::new(unscaled()).save(&mut bytes).unwrap();
    let (crc, words) = bytes.as_chunks_mut().0.split_last_mut().unwrap();
    let first_weight = words.len() - 14;
    words[first_weight..][..7].fill(i32::MIN.to_le_bytes());
    words[first_weight..][7..].fill(i32::MAX.to_le_bytes());
    *crc = crc32fast::hash(words.as_flattened()).to_le_bytes();
    let mut learner = MultiIntClassifier::<6, 2>::load(&bytes).unwrap();
    assert_cannot_overflow(&learner.model());
    // The update pushes the first weights outwards: had they wrapped, class 0 would win.
    let q = [i16::MAX, i16::MIN, i16::MIN, i16::MIN, 0, 0];
    assert!(learner.learn(&q, 1).unwrap().mistake);
    assert_eq!(learner.predict(&[i16::MAX, 0, 0, 0, 0, 0]), Ok(1));
    assert!(learner.learn(&[i16::MIN; 6], 1).unwrap().mistake);
    assert!(learner.learn(&[i16::MAX; 6], 0).unwrap().mistake);
}

#[test]
fn a_model_is_refused_from_the_first_weights_that_could_overflow() {
    assert!(BinaryIntModel::new([[i16::MIN, i16::MAX]], [32_767]).is_ok());
    for (weights, bias) in [([i16::MIN, i16::MAX], 32_768), ([i16::MIN; 2], 0), ([0; 2], i32::MIN)]
    {
        let refusal = BinaryIntModel::new([weights], [bias]).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::WeightsTooLarge);
    }
}

#[test]
fn ties_go_to_the_later_class_that_was_taught() {
    assert_eq!(BinaryIntModel::new([[1]], [0]).unwrap().predict(&[0]), Ok(true));
    let model = MultiIntModel::new([[1], [1], [1]], [0; 3]).unwrap();
    assert_eq!(model.predict(&[5]), Ok(2));
    assert_eq!(model.with_taught([true, true, false]).predict(&[5]), Ok(1));
    let untaught = MultiIntClassifier::<1, 3>::new(unscaled()).predict(&[0]);
    assert_eq!(untaught.unwrap_err().kind(), ErrorKind::Untaught);
}

#[test]
fn features_of_any_size_work_together() {
    let grid = (0..1000).map(|i| [i % 10, i / 10 % 10, i / 100].map(|step| step as f32));
    let (rows, labels): (Vec<_>, Vec<_>) = grid
        .filter(|[a, b, c]| (a + b + c - 13.5).abs() > 1.0)
        .map(|[a, b, c]| ([a / 9.0, 0.002 + b * 1e-6, 100_000.0 + c / 8.0, 7.0], a + b + c > 13.5))
        .unzip();
    let quantiser = Quantiser::fit(&rows).unwrap();
    let quantised: Vec<_> = rows.iter().map(|x| quantiser.quantise(x).unwrap()).collect();
    let mut recipe = Classifier::<4>::new();
    recipe.fit(&rows, &labels, Training::default()).unwrap();
    let mut learner = IntClassifier::new(quantiser.clone());
    learner.fit(&quantised, &labels, Training::default()).unwrap();

    let converted = IntLearner::from_recipe(&recipe, quantiser.clone()).unwrap();
    let frozen = IntModel::from_model(&recipe.model(), &quantiser).unwrap();
    for (q, &label) in quantised.iter().zip(&labels) {
        let answers = [
            frozen.predict(q),
            converted.predict(q),
            learner.predict(q),
            learner.model().predict(q),
        ];
        assert_eq!(answers, [Ok(label); 4]);
    }
    let beyond = quantiser.quantise(&[f32::MAX, 1.0, 0.0, -1e9]);
    assert_eq!(beyond, Ok([i16::MAX, i16::MAX, i16::MIN, i16::MIN]));
    assert!(quantiser.quantise(&[0.0, f32::INFINITY, 0.0, 0.0]).is_err());
}

#[test]
fn bad_sets_are_refused() {
    let mut learner = MultiIntClassifier::<1, 3>::new(unscaled());
    let (fresh, usual) = (learner.clone(), Training::default());
    assert_eq!(learner.fit(&[[1]], &[3], usual).unwrap_err().row(), Some(0));
    assert!(learner.fit(&[[1]], &[0, 1], usual).is_err());
    assert!(learner.fit(&[[1]; 0], &[], usual).is_err());
    assert!(learner.fit(&[[1]], &[0], Training { epochs: Some(0), ..usual }).is_err());
    assert!(learner.fit(&[[1]], &[0], Training { stop_loss: Some(1.0), ..usual }).is_err());
    assert_eq!(learner, fresh);
    assert_eq!(Quantiser::<Binary<1>>::fit(&[[1.0], [f32::NAN]]).unwrap_err().row(), Some(1));
}
