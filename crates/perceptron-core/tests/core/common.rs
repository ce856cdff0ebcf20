//! Seeded settings and strategies that the property tests share.

use perceptron_core::*;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1958),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn orders() -> impl Strategy<Value = Order> {
    select(&[Order::Shuffle, Order::Given, Order::Random, Order::Restart][..])
}

pub(crate) fn rules() -> impl Strategy<Value = Rule> {
    select(&[Rule::Classic, Rule::ErrorDriven, Rule::Margin(2.0), Rule::PassiveAggressive(1.0)][..])
}

pub(crate) fn keeps() -> impl Strategy<Value = Keep> {
    select(&[Keep::Average, Keep::Pocket, Keep::Last][..])
}

pub(crate) fn epochs(epochs: u32, order: Order) -> Training {
    Training { epochs: Some(epochs), order, ..Training::default() }
}

/// Rows with many zeros, and labels that have nothing to do with them.
pub(crate) fn noise<const N: usize>(
    classes: usize,
) -> impl Strategy<Value = (Vec<[f32; N]>, Vec<usize>)> {
    let row = prop::array::uniform(prop_oneof![Just(0.0), -3f32..3.0]);
    vec((row, 0..classes), 2..40).prop_map(|samples| samples.into_iter().unzip())
}

pub(crate) fn bools(labels: &[usize]) -> Vec<bool> {
    labels.iter().map(|&class| class == 1).collect()
}

pub(crate) fn dense<const N: usize>(rows: &[[f32; N]]) -> Dense<'_> {
    Dense { values: rows.as_flattened(), width: N }
}

/// The whole state, bit for bit, in a form that does not depend on the storage.
pub(crate) fn bits(state: &impl Checkpoint) -> Vec<u8> {
    state.save(&mut vec![0; state.checkpoint_size()]).unwrap().to_vec()
}

pub(crate) const XOR: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
pub(crate) const XOR_LABELS: [bool; 4] = [false, true, true, false];
