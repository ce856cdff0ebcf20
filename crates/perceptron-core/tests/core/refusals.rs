//! Bad input is refused with its cause, and changes nothing.

use crate::common::*;
use perceptron_core::*;
use proptest::{collection::vec, prelude::*};

fn any_float() -> impl Strategy<Value = f32> {
    prop_oneof![6 => -3f32..3.0, 1 => prop::num::f32::ANY, 1 => prop::sample::select(&[f32::MAX, f32::MIN, 1e19, -1e30, f32::NAN][..])]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_refused_sample_changes_nothing(
        samples in vec(([any_float(), any_float()], 0..4usize, prop_oneof![3 => Just(1.0), 1 => any_float()]), 1..30),
        rule in rules(),
        rate in prop::sample::select(&[1.0f32, 0.1, 1e20][..]),
        scaling in prop::sample::select(&[Scaling::Standard, Scaling::None][..]),
    ) {
        let mut plain = MultiPerceptron::<2, 3>::new().with_rule(rule)?.with_learning_rate(rate)?;
        let binary = Perceptron::<2>::new().with_learning_rate(rate)?;
        let mut recipe = Recipe::with_settings(binary, Settings { scaling, horizon: 8, ..Settings::default() })?;
        let mut kernel = KernelPerceptron::<2, 4>::new(Kernel::Rbf { gamma: 1.0 })?;
        for (x, class, weight) in samples {
            let before = [bits(&plain), bits(&recipe), bits(&kernel)];
            let results = [plain.learn_weighted(&x, class, weight), recipe.learn_weighted(&x, class == 1, weight), kernel.learn(&x, class == 1)];
            for ((result, before), after) in results.iter().zip(before).zip([bits(&plain), bits(&recipe), bits(&kernel)]) {
                prop_assert!(result.is_ok() || before == after);
                prop_assert!(result.is_err() || x.iter().all(|x| x.is_finite()));
            }
            if !x.iter().all(|x| x.is_finite()) {
                prop_assert!(plain.predict(&x).is_err() && recipe.predict(&x).is_err() && kernel.predict(&x).is_err());
                prop_assert!(recipe.model().predict(&x).is_err());
            }
            // Loading refuses any value that is not finite.
            prop_assert_eq!(&MultiPerceptron::load(&bits(&plain))?, &plain);
            prop_assert_eq!(&Classifier::load(&bits(&recipe))?, &recipe);
        }
    }
}

#[test]
fn an_update_that_would_overflow_is_refused() {
    let mut learner = Perceptron::<1>::new().with_learning_rate(1e30).unwrap();
    assert_eq!(learner.learn(&[1e20], true).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(learner.model(), BinaryModel::new([0.0], 0.0));
}

#[test]
fn errors_name_the_cause_and_the_row() {
    let message = |result: Result<Report, Error>| result.unwrap_err().to_string();
    let (rows, training) = ([[1.0], [f32::NAN]], Training::default());
    assert!(
        message(Classifier::<1>::new().fit(&rows, &[true, false], training))
            .starts_with("row 1 (from 0): a feature is NaN")
    );
    assert!(
        message(Perceptron::<1>::new().fit(&rows, &[true, false], training))
            .starts_with("row 1 (from 0): a feature is NaN")
    );
    assert_eq!(
        message(Perceptron::<1>::new().fit(&rows, &[true], training)),
        "expected 2 labels, found 1"
    );
    assert_eq!(message(Perceptron::<1>::new().fit(&rows[..0], &[], training)), "there are no rows");
    assert!(
        message(MultiPerceptron::<1, 3>::new().fit(&rows, &[0, 3], training))
            .starts_with("row 1 (from 0): class 3 does not exist")
    );
    assert!(
        message(Perceptron::<1>::new().fit(&rows, &[true; 2], epochs(0, Order::Given)))
            .starts_with("the epoch limit must be")
    );
    let past_the_end = Samples::new(&rows, &[true; 2]).only(&[2]);
    assert!(
        message(Perceptron::<1>::new().fit_with(past_the_end, training, unobserved))
            .starts_with("row 2 does not exist")
    );

    let mut dynamic = DynPerceptron::new(2, 2).unwrap();
    assert_eq!(dynamic.learn(&[1.0], 0).unwrap_err().to_string(), "expected 2 features, found 1");
    let repeated = SparseRow { indices: &[1, 1], values: &[1.0, 1.0] };
    assert_eq!(dynamic.learn(repeated, 0).unwrap_err().kind(), ErrorKind::SparseOrder);
    assert!(
        DynPerceptron::new(usize::MAX, 2).is_err()
            && DynPerceptron::new(0, 2).is_err()
            && DynPerceptron::new(2, 1).is_err()
    );
    assert!(
        Perceptron::<1>::new().with_learning_rate(0.0).is_err()
            && Perceptron::<1>::new().with_rule(Rule::Margin(f32::NAN)).is_err()
    );
}
