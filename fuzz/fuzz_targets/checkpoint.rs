//! Real checkpoints with words replaced and the checksum repaired. Whatever loads must work on.
#![no_main]

use std::fmt::Debug;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use perceptron_core::*;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    kind: u8,
    /// Each a position and a new word.
    edits: Vec<(u8, u32)>,
    row: [f32; 2],
    counts: [i16; 2],
    /// What follows the checkpoint, and by itself a dump of flash.
    rest: &'a [u8],
}

const ROWS: [[f32; 2]; 3] = [[3.0, 3.0], [4.0, 1.0], [1.0, 1.0]];
const COUNTS: [[i16; 2]; 3] = [[300, 300], [400, 100], [100, 100]];
const CLASSES: [usize; 3] = [0, 1, 2];

fn saved(state: &impl Checkpoint) -> Vec<u8> {
    state.save(&mut vec![0; state.checkpoint_size()]).unwrap().to_vec()
}

/// Loads an edited `original`, and checks that it can be saved and loaded after `work`.
fn check<T: Checkpoint + Debug + PartialEq>(input: &Input, original: T, work: impl Fn(&mut T)) {
    let mut bytes = saved(&original);
    let words = bytes.as_chunks_mut().0;
    let (checksum, words) = words.split_last_mut().unwrap();
    for &(at, word) in &input.edits {
        words[usize::from(at) % words.len()] = word.to_le_bytes();
    }
    *checksum = crc32fast::hash(words.as_flattened()).to_le_bytes();
    bytes.extend(input.rest);
    let _ = T::load(newest_checkpoint(input.rest).unwrap_or(input.rest));
    if let Ok(mut state) = T::load(&bytes) {
        work(&mut state);
        assert_eq!(T::load(&saved(&state)).unwrap(), state);
    }
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| {
    let (Input { row, counts, .. }, input) = (&input, &input);
    let twice = Training { epochs: Some(2), ..Training::default() };
    let (classes, labels) = (2 + usize::from(input.kind / 8 % 2), [0, 1, 1]);
    let mut recipe = DynClassifier::new(2, classes).unwrap();
    ROWS.iter().zip(labels).for_each(|(x, class)| _ = recipe.learn(x, class).unwrap());
    let dense = Dense { values: ROWS.as_flattened(), width: 2 };
    match input.kind % 8 {
        0 => check(input, recipe.model(), |model| {
            let _ = (model.predict(row), model.probabilities(row, &mut vec![0.0; classes]));
            let _ = Learner::from_model(model.clone());
        }),
        1 => check(input, recipe.learner().clone(), |learner| {
            let _ =
                (learner.learn(row, 1), learner.fit(dense, &labels, twice), learner.predict(row));
        }),
        2 => check(input, recipe, |recipe| {
            let _ = (recipe.learn(row, 1), recipe.model().predict(row), recipe.predict(row));
            let _ = (recipe.fit(dense, &labels, twice), recipe.clone().with_classes(4));
        }),
        3 => check(input, MultiClassifier::<2, 3>::new(), |recipe| {
            let _ = (recipe.learn(row, 2), recipe.fit(&ROWS, &CLASSES, twice), recipe.predict(row));
            let _ = IntLearner::from_recipe(recipe, Quantiser::fit(&ROWS).unwrap());
        }),
        4 => {
            let scales = [InputScale::new(8, 0); 2];
            let quantiser = DynQuantiser::from_scales(recipe.shape(), &scales).unwrap();
            check(input, IntLearner::new(quantiser), |learner| {
                let _ = (learner.learn(counts, 1), learner.predict(counts));
                let _ = learner.model().predict(counts);
                for scale in learner.quantiser().scales() {
                    let _ = (scale.quantise(row[0]), scale.quantise_count(row[1].to_bits() as i32));
                }
                COUNTS.iter().zip(labels).for_each(|(q, class)| _ = learner.learn(q, class));
            })
        }
        5 | 6 => {
            let mut learner = KernelPerceptron::<2, 3>::new(Kernel::Rbf { gamma: 1.0 }).unwrap();
            learner.learn(&ROWS[0], true).unwrap();
            check(input, learner, |learner| {
                let _ =
                    (learner.learn(row, false), learner.fit(&ROWS, &[true, false, true], twice));
            })
        }
        _ => {
            let mut replay = Replay::<f32, 2, 3, 2>::default();
            ROWS.iter().zip(CLASSES).for_each(|(x, class)| replay.remember(x, class).unwrap());
            check(input, replay, |replay| {
                let _ = (replay.remember(row, 1_usize), replay.rehearse(|_, _: usize| Ok(())));
            })
        }
    }
});
