//! The core's public API, linked with no allocator and with a panic handler that cannot be linked.
#![no_std]
#![no_main]

use core::hint::black_box as keep;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use perceptron_core::*;

checks::link_without_panic!(
    rows::<20, 1, bool>,
    rows::<7, 3, usize>,
    sets::<Binary<20>, &[[f32; 20]]>,
    sets::<Multi<7, 3>, Dense>,
    sets::<Multi<7, 3>, Sparse>,
    row::<Binary<20>, &[f32; 20]>,
    row::<Multi<7, 3>, &[f32; 7]>,
    row::<Binary<20>, SparseRow>,
    kernels,
    stored::<BinaryModel<20>>,
    stored::<MultiPerceptron<7, 3>>,
    stored::<MultiClassifier<7, 3>>,
    stored::<IntClassifier<20>>,
    stored::<KernelPerceptron<7, 5>>,
    stored::<Replay<f32, 7, 3, 5>>,
);

type Linear<S> = (Model<S>, Learner<S>, Recipe<S>);

fn row<S: Shape, X: Row<S>>(
    (model, learner, recipe): &mut Linear<S>,
    (x, label, weight): (X, S::Label, f32),
    out: &mut [f32],
) {
    keep(&(model.predict(x), model.scores(x, out), model.distances(x, out)));
    keep(&model.probabilities(x, out));
    keep(&(learner.predict(x), learner.learn(x, label), learner.learn_weighted(x, label, weight)));
    keep(&(recipe.predict(x), recipe.learn(x, label), recipe.learn_weighted(x, label, weight)));
}

fn sets<S: Shape, R: Rows<S>>(
    (model, learner, recipe): &mut Linear<S>,
    (rows, samples, training): (R, Samples<R, S::Label>, Training),
    (labels, memory, index): (&mut [S::Label], &mut [f32], usize),
) -> Result<(), Error> {
    keep(&(model.predict_all(rows, labels), model.loss(samples)));
    keep(&(learner.fit(rows, labels, training), learner.fit_with(samples, training, unobserved)));
    keep(&(recipe.fit(rows, labels, training), recipe.fit_with(samples, training, unobserved)));
    let mut moments = Moments::new(recipe.shape());
    keep(&(moments.add(samples), recipe.prepare(&moments)));
    keep(&moments.standardiser()?.fold(model.clone()));
    let mut dual = Dual::new(learner.clone(), samples, memory)?;
    keep(&(dual.fit(training, unobserved), dual.primal(), dual.alpha().sum::<f32>()));
    keep(&dual.gram_row(index));
    Ok(())
}

/// What only fixed sizes have: building, converting, and the integer types.
fn rows<const N: usize, const P: usize, L: Label>(
    (model, learner, recipe): Linear<Fixed<N, P, L>>,
    (rule, settings, training, value, index): (Rule, Settings, Training, f32, usize),
    (rows, quantised, labels): (&[[f32; N]], &[[i16; N]], &[L]),
    (x, counts): (&[f32; N], &[i32; N]),
    (weights, bias): ([[i16; N]; P], [i32; P]),
    (integer, label): (&mut IntLearner<Fixed<N, P, L>>, L),
) -> Result<(), Error> {
    let learner =
        learner.with_rule(rule)?.with_learning_rate(value)?.with_random_weights(index as u64);
    keep(&(learner.model(), recipe.model(), Recipe::with_settings(learner, settings)));
    keep(&Learner::from_model(model.clone().without_class(index).with_temperature(value)));
    keep(&(Quantiser::<Fixed<N, P, L>>::fit(rows), integer.quantiser().quantise(x)));
    keep(&IntLearner::from_recipe(&recipe, integer.quantiser().clone()));
    keep(&IntModel::from_model(&model, integer.quantiser()));
    let q = integer.quantiser().quantise_counts(counts);
    keep(&(
        integer.predict(&q),
        integer.learn(&q, label),
        integer.fit(quantised, labels, training),
    ));
    keep(&integer.model().scores(&q, keep(&mut [0; P])));
    keep(&IntModel::<Fixed<N, P, L>>::new(weights, bias)?.predict(&q));
    Ok(())
}

fn kernels(
    (learner, landmarks): (&mut KernelPerceptron<7, 5>, &Landmarks<7, 9>),
    (replay, model): (&mut Replay<f32, 7, 2, 5>, &BinaryModel<7>),
    (x, label): (&[f32; 7], bool),
    (rows, labels, training): (&[[f32; 7]], &[bool], Training),
) {
    keep(&KernelPerceptron::<7, 5>::new(landmarks.kernel));
    keep(&(learner.predict(x), learner.learn(x, label), learner.fit(rows, labels, training)));
    keep(&(landmarks.map(x), Polynomial::<7, 2, 35>.map(x), model.score(x), model.distance(x)));
    keep(&(replay.remember(x, label), replay.rehearse(|x, label| learner.learn(x, label))));
}

fn stored<T: Checkpoint>(state: &T, bytes: &mut [u8], [start, end, id]: [u32; 3]) {
    keep(&state.save(bytes));
    keep(&(T::load(bytes), newest_checkpoint(bytes)));
    if let Ok(mut store) = FlashStore::new(Unknown, start..end, id) {
        keep(&(store.save(state), store.load::<T>()));
    }
}

/// A flash that might hold and answer anything.
struct Unknown;

impl ErrorType for Unknown {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Unknown {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        keep((offset, bytes, Ok(()))).2
    }

    fn capacity(&self) -> usize {
        keep(0)
    }
}

impl NorFlash for Unknown {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = 2048;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        keep((from, to, Ok(()))).2
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        keep((offset, bytes, Ok(()))).2
    }
}
