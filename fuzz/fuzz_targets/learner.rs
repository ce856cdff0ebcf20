//! Sequences of calls with any floats. Nothing may panic, a refused sample must change nothing,
//! and the state must stay one that can be saved and loaded.
#![no_main]

use std::fmt::Debug;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use perceptron_core::*;

#[derive(Arbitrary, Debug)]
struct Input {
    width: u8,
    classes: u8,
    rule: u8,
    margin: Float,
    rate: Float,
    /// Picks the scaling and the weights to keep.
    style: u8,
    relative_margin: Option<Float>,
    horizon: u8,
    calls: Vec<Call>,
}

/// Random bits are nearly always huge or tiny, so ordinary values get a way of their own.
#[derive(Arbitrary, Clone, Copy, Debug)]
enum Float {
    Any(f32),
    Ordinary(i8),
}

impl Float {
    fn get(self) -> f32 {
        match self {
            Self::Any(value) => value,
            Self::Ordinary(eighths) => f32::from(eighths) / 8.0,
        }
    }
}

#[derive(Arbitrary, Debug)]
enum Call {
    Learn { x: [Float; 3], class: u8, weight: Option<Float> },
    LearnSparse { entries: Vec<(u8, Float)>, class: u8 },
    Fit { samples: Vec<([Float; 3], u8)>, order: u8 },
    AddClass,
}

/// Makes one call that learns from one sample.
fn step<T: Checkpoint + Clone + Debug + PartialEq>(
    learner: &mut T,
    call: impl FnOnce(&mut T) -> Result<Outcome, Error>,
) {
    let before = learner.clone();
    if call(learner).is_err() {
        assert_eq!(*learner, before);
    }
    assert_loads(learner);
}

fn assert_loads<T: Checkpoint + Debug + PartialEq>(state: &T) {
    let loaded = T::load(state.save(&mut vec![0; state.checkpoint_size()]).unwrap());
    assert_eq!(loaded.as_ref(), Ok(state));
}

fn run(input: Input) -> Result<(), Error> {
    let (width, classes) = (1 + usize::from(input.width % 40), 2 + usize::from(input.classes % 3));
    let margin = input.margin.get();
    let rules =
        [Rule::Classic, Rule::ErrorDriven, Rule::Margin(margin), Rule::PassiveAggressive(margin)];
    let mut plain = DynPerceptron::new(width, classes)?
        .with_rule(rules[usize::from(input.rule % 4)])?
        .with_learning_rate(input.rate.get())?;
    let settings = Settings {
        scaling: [Scaling::Standard, Scaling::None][usize::from(input.style % 2)],
        keep: [Keep::Average, Keep::Pocket, Keep::Last][usize::from(input.style % 3)],
        relative_margin: input.relative_margin.map(Float::get),
        horizon: input.horizon.into(),
    };
    let mut recipe = Recipe::with_settings(plain.clone(), settings)?;
    let polynomial = Kernel::Polynomial { gamma: input.rate.get(), offset: 1.0, degree: 3 };
    let kernels = [Kernel::Linear, Kernel::Rbf { gamma: input.rate.get() }, polynomial];
    let mut kernel = KernelPerceptron::<3, 4>::new(kernels[usize::from(input.rule % 3)])?;
    let scales = vec![InputScale::new(input.style as i8, input.horizon.into()); width];
    let mut integer = IntLearner::new(DynQuantiser::from_scales(plain.shape(), &scales)?);

    let row = |x: &[Float; 3]| x.iter().cycle().take(width).map(|x| x.get()).collect::<Vec<_>>();
    for call in &input.calls {
        match call {
            Call::Learn { x: three, class, weight } => {
                let (x, class) = (row(three), usize::from(class % 5));
                let weight = weight.map_or(1.0, Float::get);
                step(&mut plain, |learner| learner.learn_weighted(&x, class, weight));
                step(&mut recipe, |learner| learner.learn_weighted(&x, class, weight));
                step(&mut kernel, |learner| learner.learn(&three.map(Float::get), class > 0));
                let counts: Vec<i16> = x.iter().map(|&x| x as i16).collect();
                step(&mut integer, |learner| learner.learn(&counts, class));
                let _ = (plain.predict(&x), recipe.predict(&x), integer.model().predict(&counts));
                let mut shares = vec![0.0; recipe.shape().classes()];
                if recipe.model().probabilities(&x, &mut shares).is_ok() {
                    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{shares:?}");
                }
            }
            Call::LearnSparse { entries, class } => {
                let (indices, values): (Vec<_>, Vec<_>) =
                    entries.iter().map(|&(index, x)| (u32::from(index), x.get())).unzip();
                let (x, class) = (SparseRow { indices: &indices, values: &values }, class % 5);
                step(&mut plain, |learner| learner.learn(x, class.into()));
                step(&mut recipe, |learner| learner.learn(x, class.into()));
            }
            Call::Fit { samples, order } => {
                let values: Vec<f32> = samples.iter().flat_map(|(x, _)| row(x)).collect();
                let labels: Vec<_> = samples.iter().map(|s| usize::from(s.1) % classes).collect();
                let orders = [Order::Shuffle, Order::Given, Order::Random, Order::Restart];
                let order = orders[usize::from(order % 4)];
                let training = Training { order, epochs: Some(3), ..Training::default() };
                let rows = Dense { values: &values, width };
                let _ = (plain.fit(rows, &labels, training), recipe.fit(rows, &labels, training));
                assert_loads(&plain);
                assert_loads(&recipe);
            }
            Call::AddClass => {
                recipe = recipe.clone().with_classes(5).unwrap_or(recipe);
                assert_loads(&recipe);
            }
        }
    }
    if let Ok(quantised) = IntLearner::from_recipe(&recipe, integer.quantiser().clone()) {
        assert_loads(&quantised);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let _ = run(input);
});
