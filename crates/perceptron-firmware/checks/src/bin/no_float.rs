//! From raw counts to a saved learner. Linked for a Cortex-M0, it must hold no floating-point routine.
#![no_std]
#![no_main]

use core::hint::black_box as keep;

use perceptron_core::*;

checks::link_without_panic!(learn::<60, 1, bool>, learn::<7, 3, usize>);

fn learn<const N: usize, const P: usize, L: Label>(
    (scales, counts, label): ([InputScale; N], &[i32; N], L),
    (rows, labels, training): (&[[i16; N]], &[L], Training),
    (replay, bytes): (&mut Replay<i16, N, 3, 4>, &mut [u8]),
) -> Result<(), Error> {
    let mut learner = IntLearner::<Fixed<N, P, L>>::load(bytes)
        .unwrap_or_else(|_| IntLearner::new(Quantiser::new(scales)));
    let q = learner.quantiser().quantise_counts(counts);
    keep(&(learner.fit(rows, labels, training), learner.learn(&q, label), learner.predict(&q)));
    keep(&(replay.remember(&q, label), replay.rehearse(|q, label| learner.learn(q, label))));
    keep(&learner.model().predict(&q));
    #[cfg(feature = "control-float")]
    keep(&learner.quantiser().quantise(keep(&[0.0; N])));
    #[cfg(feature = "control-panic")]
    keep(bytes[label.index()]);
    learner.save(bytes).map(drop)
}
