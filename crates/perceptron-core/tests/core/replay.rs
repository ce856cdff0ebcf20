//! The replay buffer.

use perceptron_core::*;

/// Four overlapping stretches of a line, in two noisy features.
fn row(class: usize, step: usize) -> [f32; 2] {
    let noise = |prime: usize| (step * prime % 101) as f32 / 101.0 - 0.5;
    [class as f32 + noise(37), class as f32 + noise(59)]
}

/// The accuracy on all classes after they were taught one at a time.
fn accuracy_after_lessons(is_rehearsed: bool) -> f64 {
    let (mut learner, mut replay) = (MultiClassifier::<2, 4>::new(), Replay::<f32, 2, 4, 8>::new());
    for (class, step) in (0..4).flat_map(|class| (0..300).map(move |step| (class, step))) {
        learner.learn(&row(class, step), class).unwrap();
        if is_rehearsed {
            replay.remember(&row(class, step), class).unwrap();
            replay.rehearse(|x, class| learner.learn(x, class)).unwrap();
        }
    }
    let is_right = |step: &usize| learner.predict(&row(step % 4, *step)) == Ok(step % 4);
    (0..404).filter(is_right).count() as f64 / 404.0
}

#[test]
fn rehearsal_keeps_classes_that_are_otherwise_forgotten() {
    let [without, with] = [false, true].map(accuracy_after_lessons);
    assert!(without < 0.6 && with > 0.9, "{without} and {with}");
}

#[test]
fn the_rows_kept_are_spread_over_the_recent_ones() {
    let mut replay = Replay::<i16, 1, 2, 16>::new();
    (0..10_000).for_each(|step| replay.remember(&[step], true).unwrap());
    let ages: Vec<i16> = replay.rows(true).iter().map(|[step]| 10_000 - step).collect();
    assert_eq!((ages.len(), replay.rows(false).len()), (16, 0));
    assert!(ages.iter().all(|&age| age < 2500) && ages.iter().any(|&age| age > 200), "{ages:?}");
}

#[test]
fn bad_rows_are_refused() {
    let mut replay = Replay::<f32, 1, 2, 4>::new();
    assert!(replay.remember(&[f32::NAN], 0_usize).is_err());
    assert!(replay.remember(&[1.0], 2_usize).is_err());
    assert_eq!(replay, Replay::new());
}
