//! Checkpoints of every kind: their bytes, going on from them, and refusing others.

use std::fmt::Debug;

use perceptron_core::*;

use crate::common::bits as saved;

/// The checkpoint that `docs/formats.md` describes.
fn framed(kind: u32, [width, planes]: [u32; 2], state: &[&[u32]]) -> Vec<u8> {
    let words = [1, kind, width, planes].into_iter().chain(state.concat());
    let mut bytes: Vec<u8> =
        b"PCKP".iter().copied().chain(words.flat_map(u32::to_le_bytes)).collect();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn floats<const N: usize>(values: [f32; N]) -> [u32; N] {
    values.map(f32::to_bits)
}

/// Also checks that the bytes load, and that no flipped bit and no shorter part of them does.
fn assert_bytes<T: Checkpoint + Debug + PartialEq>(state: &T, size: usize, bytes: &[u8]) {
    assert_eq!((saved(state).as_slice(), size), (bytes, bytes.len()));
    assert_eq!(T::load(&[bytes, &[0xFF; 9]].concat()).as_ref(), Ok(state));
    for bit in 0..8 * size {
        let mut damaged = bytes.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(T::load(&damaged).is_err() && T::load(&bytes[..bit / 8]).is_err(), "bit {bit}");
    }
    let refusal = state.save(&mut vec![0; size - 1]).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::BufferTooSmall { needed: size });
}

#[test]
fn golden_model() {
    let model = BinaryModel::new([1.0, -2.0], 0.5).with_centre([3.0, 4.0]).with_temperature(2.0);
    let state = [&floats([2.0])[..], &[1], &floats([3.0, 4.0]), &[1], &floats([1.0, -2.0, 0.5])];
    assert_bytes(&model, BinaryModel::<2>::CHECKPOINT_SIZE, &framed(1, [2, 1], &state));
}

#[test]
fn golden_learner() {
    let mut learner = MultiPerceptron::<1, 2>::new().with_rule(Rule::Margin(0.5)).unwrap();
    learner.learn(&[3.0], 1).unwrap();
    let state = [&floats([1.0, 0.5])[..], &[2], &[0, 1], &floats([-3.0, -1.0, 3.0, 1.0])];
    assert_bytes(&learner, MultiPerceptron::<1, 2>::CHECKPOINT_SIZE, &framed(2, [1, 2], &state));
}

#[test]
fn golden_recipe() {
    let settings = Settings { relative_margin: Some(4.0), ..Settings::default() };
    let mut recipe: Classifier<1> = Recipe::with_settings(Perceptron::new(), settings).unwrap();
    let once = Training { order: Order::Given, epochs: Some(1), ..Training::default() };
    recipe.fit(&[[8.0], [12.0]], &[false, true], once).unwrap();
    let lag = 2_f32.powi(-28);
    let learner = [&floats([1.0, 8.0])[..], &[2], &[1], &floats([2.0, 0.0])].concat();
    let rest = floats([4.0, 0.0, 10.0, 0.5, 0.0, lag, lag]);
    let bytes = framed(3, [1, 1], &[&learner, &[0, 0, 256, 2, 0], &[1, 1, 0], &rest]);
    assert_bytes(&recipe, Classifier::<1>::CHECKPOINT_SIZE, &bytes);
}

#[test]
fn golden_kernel_perceptron() {
    let mut learner = KernelPerceptron::<1, 2>::new(Kernel::Rbf { gamma: 0.5 }).unwrap();
    learner.learn(&[3.0], false).unwrap();
    let state = [&[2, 1][..], &floats([0.5, 0.0]), &[0, 2], &floats([3.0, -1.0, 0.0, 0.0])];
    assert_bytes(&learner, KernelPerceptron::<1, 2>::CHECKPOINT_SIZE, &framed(4, [1, 1], &state));
}

#[test]
fn golden_integer_learner() {
    let mut learner = IntClassifier::new(Quantiser::new([InputScale::new(-2, 7)]));
    learner.learn(&[-3], true).unwrap();
    let state = [1, -2, 7, 1, -3 * 8192, 16 * 8192].map(i32::cast_unsigned);
    assert_bytes(&learner, IntClassifier::<1>::CHECKPOINT_SIZE, &framed(5, [1, 1], &[&state]));
}

#[test]
fn golden_replay() {
    let mut replay = Replay::<i16, 1, 2, 2>::new();
    replay.remember(&[-3], true).unwrap();
    let state = [2, 2, 0, 0, 0, 0, 0, 1, 1, -3, 0].map(i32::cast_unsigned);
    assert_bytes(&replay, Replay::<i16, 1, 2, 2>::CHECKPOINT_SIZE, &framed(6, [1, 2], &[&state]));
}

/// A noisy stream of three classes, with an offset that makes scaling matter.
fn sample(step: usize) -> ([f32; 3], usize) {
    let noise = |prime: usize| (step * prime % 101) as f32 / 50.0;
    let class = step * 7 % 11 % 3;
    ([1000.0 + class as f32 + noise(37), noise(59) - class as f32, noise(13)], class)
}

fn assert_resumes<T: Checkpoint + Clone, R>(
    start: T,
    learn: fn(&mut T, &[f32; 3], usize) -> Result<R, Error>,
) {
    let (mut steady, mut restarted) = (start.clone(), start.clone());
    for (x, class) in (0..1100).map(sample) {
        restarted = T::load(&saved(&restarted)).unwrap();
        learn(&mut restarted, &x, class).unwrap();
        learn(&mut steady, &x, class).unwrap();
    }
    assert_eq!(saved(&restarted), saved(&steady));
    assert_ne!(saved(&steady), saved(&start));
}

#[test]
fn restarting_before_every_sample_equals_never_stopping() {
    let (rows, labels): (Vec<_>, Vec<_>) = (2000..2100).map(sample).unzip();
    for rule in [Rule::Classic, Rule::ErrorDriven, Rule::Margin(2.0), Rule::PassiveAggressive(1.0)]
    {
        let learner = MultiPerceptron::<3, 4>::new().with_rule(rule).unwrap();
        assert_resumes(learner, |learner, x, class| learner.learn(x, class));
    }
    for keep in [Keep::Average, Keep::Pocket, Keep::Last] {
        let settings = Settings { keep, ..Settings::default() };
        let mut recipe = Recipe::with_settings(MultiPerceptron::<3, 3>::new(), settings).unwrap();
        assert_resumes(recipe.clone(), |recipe, x, class| recipe.learn(x, class));
        recipe.fit(&rows, &labels, Training::default()).unwrap();
        assert_resumes(recipe, |recipe, x, class| recipe.learn(x, class));
    }
    let kernel = KernelPerceptron::<3, 8>::new(Kernel::Rbf { gamma: 0.3 }).unwrap();
    assert_resumes(kernel, |learner, x, class| learner.learn(x, class == 1));
    assert_resumes(
        MultiIntClassifier::<3, 3>::new(Quantiser::fit(&rows).unwrap()),
        |learner, x, class| learner.learn(&learner.quantiser().quantise(x)?, class),
    );
    assert_resumes(Replay::<f32, 3, 3, 4>::new(), |replay, x, class| {
        replay.rehearse(|_, _: usize| Ok(()))?;
        replay.remember(x, class)
    });
}

#[test]
fn other_kinds_shapes_and_versions_are_named() {
    let mut bytes = saved(&MultiPerceptron::<3, 4>::new());
    let kernel = saved(&KernelPerceptron::<3, 4>::new(Kernel::Linear).unwrap());
    let replay = saved(&Replay::<f32, 3, 4, 2>::new());
    for refusal in [
        MultiPerceptron::<4, 3>::load(&bytes).err(),
        MultiPerceptron::<3, 3>::load(&bytes).err(),
        Perceptron::<3>::load(&bytes).err(),
        MultiClassifier::<3, 4>::load(&bytes).err(),
        MultiIntClassifier::<3, 4>::load(&bytes).err(),
        KernelPerceptron::<3, 2>::load(&kernel).err(),
        Replay::<i16, 3, 4, 2>::load(&replay).err(),
    ] {
        assert_eq!(refusal, Some(ErrorKind::OtherCheckpoint.into()));
    }
    bytes[4] = 2;
    assert_eq!(MultiPerceptron::<3, 4>::load(&bytes), Err(ErrorKind::NewerCheckpoint.into()));
}

#[test]
fn a_sound_checksum_does_not_pass_an_unsound_state() {
    let learner = |rate: f32, rule: u32, weight: f32| {
        let state = [&floats([rate, 0.0])[..], &[rule, 1], &floats([weight, 0.0])];
        Perceptron::<1>::load(&framed(2, [1, 1], &state)).err()
    };
    assert_eq!(learner(1.0, 0, 1.0), None);
    let wide_shift = IntClassifier::<1>::load(&framed(5, [1, 1], &[&[0, 200, 0, 1, 0, 0]])).err();
    for refusal in
        [learner(-1.0, 0, 1.0), learner(1.0, 9, 1.0), learner(1.0, 0, f32::NAN), wide_shift]
    {
        assert_eq!(refusal, Some(ErrorKind::DamagedCheckpoint.into()));
    }
}

#[cfg(feature = "alloc")]
#[test]
fn a_host_opens_a_chip_s_checkpoint() {
    let mut chip = MultiClassifier::<3, 3>::new();
    for (x, class) in (0..50).map(sample) {
        chip.learn(&x, class).unwrap();
    }
    assert_eq!(saved(&DynClassifier::load(&saved(&chip)).unwrap()), saved(&chip));
    // The header asks for a gigabyte that the bytes do not hold.
    let hollow = DynClassifier::load(&framed(3, [1 << 20, 256], &[]));
    assert_eq!(hollow, Err(ErrorKind::DamagedCheckpoint.into()));
}
