//! A real model file with edits. Whatever loads must predict, print, export and train without a panic.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use perceptron_data::{Dataset, Options, Source};
use perceptron_fuzz::{MIXED, NUMBERS, SPARSE, dataset};
use perceptron_pipeline::export::{Export, Language, Precision};
use perceptron_pipeline::{KernelKind, Pipeline, TrainOptions, Trainer};
use serde_json::Value;

#[derive(Arbitrary, Debug)]
struct Input {
    model: u8,
    /// Each with the steps from the root to the value that it changes.
    edits: Vec<([u8; 7], Edit)>,
    /// Bytes to write over the text, and where.
    damage: Option<(u16, Vec<u8>)>,
}

#[derive(Arbitrary, Debug)]
enum Edit {
    Null,
    Small(i8),
    Large(u64),
    Single(f32),
    Double(f64),
    Text(String),
    Remove(u8),
    Repeat,
    CopyOf([u8; 7]),
}

fn trainer(kernel: Option<KernelKind>) -> Trainer<'static> {
    let mut options = TrainOptions { kernel, budget: 3, ..TrainOptions::default() };
    options.training.epochs = Some(2);
    Trainer::new(options).unwrap()
}

/// Model files, each with the data that it was trained on.
static MODELS: LazyLock<[(Value, &[u8]); 5]> = LazyLock::new(|| {
    let (rbf, polynomial) = (Some(KernelKind::Rbf), Some(KernelKind::Polynomial));
    let kinds =
        [(NUMBERS, None), (MIXED, None), (SPARSE, None), (MIXED, rbf), (SPARSE, polynomial)];
    kinds.map(|(bytes, kernel)| {
        let json = trainer(kernel).train(&dataset(bytes)).unwrap().pipeline.to_json().unwrap();
        (serde_json::from_str(&json).unwrap(), bytes)
    })
});

/// The value that `steps` lead to. A step of 0 stops early.
fn find<'a>(value: &'a mut Value, steps: &[u8]) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|map| map.len()));
    let (Some(count @ 1..), [step @ 1..=255, rest @ ..]) = (count, steps) else { return value };
    let at = usize::from(*step) % count;
    match value {
        Value::Object(map) => find(map.values_mut().nth(at).unwrap(), rest),
        list => find(&mut list[at], rest),
    }
}

fn apply(root: &mut Value, steps: &[u8], edit: Edit) {
    let mut old = find(root, steps).clone();
    *find(root, steps) = match (edit, &mut old) {
        (Edit::Null, _) => Value::Null,
        (Edit::Small(number), _) => number.into(),
        (Edit::Large(number), _) => number.into(),
        (Edit::Single(number), _) => number.into(),
        (Edit::Double(number), _) => number.into(),
        (Edit::Text(text), _) => text.into(),
        (Edit::CopyOf(other), _) => find(root, &other).clone(),
        (Edit::Remove(keep), Value::Array(list)) => list.drain(..).take(keep.into()).collect(),
        (Edit::Remove(keep), Value::Object(map)) => {
            std::mem::take(map).into_iter().take(keep.into()).collect()
        }
        (Edit::Repeat, Value::Array(list)) => list.iter().chain(list.last()).cloned().collect(),
        (Edit::Remove(_) | Edit::Repeat, _) => vec![old].into(),
    };
}

fn exercise(pipeline: &Pipeline, bytes: &'static [u8]) {
    let again = Pipeline::from_json(pipeline.to_json().unwrap().as_bytes());
    assert_eq!(&again.unwrap(), pipeline);
    let schema = pipeline.schema();
    assert_eq!(schema.features().filter(|f| !f.name().is_empty()).count(), schema.width());
    assert!(pipeline.raw_bias().iter().all(|bias| bias.is_finite()));
    if let Ok(class) = pipeline.predict_one(&vec![1.0; schema.width()]) {
        assert!(class < schema.classes().len());
    }

    let (source, options) = (Source::bytes("data", bytes), Options::default());
    let _ = pipeline.evaluate(&source, &options);
    let data = Dataset::read_with(schema, &[source], &options).ok();
    if let Some(data) = &data {
        if let Ok((_, probabilities)) = pipeline.probabilities(data.features()) {
            assert!(probabilities.iter().all(|p| (0.0..=1.0).contains(p)));
        }
        let resumed = trainer(None).resuming(pipeline.clone());
        if let Ok(trained) = resumed.and_then(|trainer| trainer.train(data)) {
            Pipeline::from_json(trained.pipeline.to_json().unwrap().as_bytes()).unwrap();
        }
    }
    for (language, trainable, data) in
        [(Language::C, false, None), (Language::Rust, pipeline.learner().is_some(), data.as_ref())]
    {
        for precision in [Precision::F32, Precision::I16] {
            let _ = Export { precision, trainable, ..Export::to(language) }.run(pipeline, data);
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (mut model, bytes) = MODELS[usize::from(input.model) % MODELS.len()].clone();
    // Copies can double the size at each edit.
    input.edits.into_iter().take(6).for_each(|(steps, edit)| apply(&mut model, &steps, edit));
    let mut text = model.to_string().into_bytes();
    if let Some((at, damage)) = input.damage {
        text.iter_mut().skip(at.into()).zip(damage).for_each(|(byte, new)| *byte = new);
    }
    if let Ok(pipeline) = Pipeline::from_json(&text) {
        exercise(&pipeline, bytes);
    }
});
