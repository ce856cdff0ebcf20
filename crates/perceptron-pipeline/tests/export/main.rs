//! Exports, and what devices learn from them. The ignored tests need the data sets in
//! `PERCEPTRON_DATA`, and those of `compiled` also `cc`, `c++` and clippy.

mod accuracy;
mod compiled;

use std::{env, path::PathBuf};

use perceptron_core::*;
use perceptron_data::{Dataset, Options, Source};
use perceptron_pipeline::{
    KernelKind, Pipeline, TrainOptions, Trainer,
    export::{Device, Export, Language, Precision},
};

fn builtin(name: &str) -> Source {
    Source::parse(format!("builtin:{name}")).unwrap()
}

fn shared(file: &str) -> Source {
    let folder = env::var_os("PERCEPTRON_DATA").expect("PERCEPTRON_DATA names the data's folder");
    Source::parse(PathBuf::from(folder).join(file)).unwrap()
}

fn read(source: Source) -> Dataset {
    Dataset::read(&[source], &Options::default()).unwrap()
}

fn train(data: &Dataset, kernel: Option<KernelKind>) -> Pipeline {
    let options = TrainOptions { kernel, budget: 40, ..TrainOptions::default() };
    Trainer::new(options).unwrap().train(data).unwrap().pipeline
}

/// The checkpoint in a trainable export, as the device would load it.
fn exported_state(pipeline: &Pipeline, precision: Precision, spare_classes: usize) -> Vec<u8> {
    let export = Export { precision, trainable: true, spare_classes, ..Export::to(Language::Rust) };
    let code = export.run(pipeline, None).unwrap().code;
    let list = code.rsplit_once("= [").unwrap().1.split_once(']').unwrap().0;
    list.split(',').filter_map(|byte| byte.trim().parse().ok()).collect()
}

/// Names and labels that would end a string or a comment, or make a trigraph.
const AWKWARD: &str = "\"a \"\"b\"\" */ \\\",温度 /* ??/,\"NAME $X\n{x}\",label
101325.5,0.002,red,\"\"\"up\"\" \\\"
101324.5,0.004,*/,вниз??!\u{202e}1
101325.25,?,,\"\"\"up\"\" \\\"
101324.25,0.001,red,вниз??!\u{202e}1
101325.75,0.003,*/,\"\"\"up\"\" \\\"
101324.75,0.002,red,вниз??!\u{202e}1
";

#[test]
fn exports_say_how_to_fill_each_feature() {
    let table = b"kg,coat,label\n4,short,cat\n30,long,dog\n?,,cat\n2,short,cat\n";
    let sparse = b"+1 1:0.5 2:1\n-1 2:3\n";
    let [table, sparse] =
        [&table[..], sparse].map(|text| train(&read(Source::bytes("rows", text)), None));
    for language in [Language::Rust, Language::C] {
        let code = Export::to(language).run(&table, None).unwrap().code;
        assert!(code.contains("x[0]: column \"kg\", or 12.0 where it is missing\n"), "{code}");
        assert!(code.contains("]: 1 where column \"coat\" is \"long\", else 0\n"));
        assert!(code.contains("]: 1 where column \"coat\" is missing, else 0\n"));
        let code = Export::to(language).run(&sparse, None).unwrap().code;
        assert!(code.contains("x[1]: the value with LIBSVM index 2, or 0\n"));
    }
}

#[test]
fn training_rows_appear_only_when_they_are_given() {
    let iris = read(builtin("iris"));
    let pipeline = train(&iris, None);
    for language in [Language::Rust, Language::C] {
        let rows_in = |data| {
            let code = Export::to(language).run(&pipeline, data).unwrap().code;
            let code = code.replace('{', "[").replace("f}", "]").replace("f,", ",");
            iris.slices().unwrap().filter(|row| code.contains(&format!("{row:?}"))).count()
        };
        assert_eq!((rows_in(None), rows_in(Some(&iris))), (0, 4));
    }
}

#[test]
fn what_cannot_be_exported_is_refused_with_the_way_out() {
    let iris = read(builtin("iris"));
    let (linear, kernel) = (train(&iris, None), train(&iris, Some(KernelKind::Rbf)));
    let (c, rust) = (|| Export::to(Language::C), || Export::to(Language::Rust));
    for (export, pipeline, words) in [
        (Export { name: "2 doors".into(), ..c() }, &linear, "--name"),
        (Export { trainable: true, ..c() }, &linear, "--to rust"),
        (Export { spare_classes: 1, ..rust() }, &linear, "needs --trainable"),
        (Export { trainable: true, ..rust() }, &kernel, "leave out --trainable"),
        (Export { precision: Precision::I16, ..c() }, &kernel, "only in f32"),
    ] {
        let refusal = export.run(pipeline, None).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(c().run(&linear, Some(&read(builtin("sonar")))).is_err());
}

#[test]
fn a_trainable_export_is_the_learner_as_training_left_it() {
    let pipeline = train(&read(builtin("sonar")), None);
    let state = exported_state(&pipeline, Precision::F32, 0);
    assert_eq!(DynClassifier::load(&state).ok().as_ref(), pipeline.learner());
    assert!(Classifier::<60>::load(&state).is_ok());
}

#[test]
fn the_host_scores_what_a_device_learned_of_a_new_class() {
    let iris = read(builtin("iris"));
    let (rows, labels) = (iris.arrays::<4>().unwrap(), iris.labels());
    let names: Vec<_> = labels.iter().map(|&class| ["a", "b", "class 2"][class as usize]).collect();
    let pipeline =
        train(&Dataset::from_values(rows[..100].as_flattened(), 4, &names[..100]).unwrap(), None);
    let lines =
        rows.iter().zip(names).map(|([a, b, c, d], name)| format!("{a},{b},{c},{d},{name}\n"));
    let all = Source::bytes(
        "all.csv",
        format!("x1,x2,x3,x4,label\n{}", lines.collect::<String>()).into_bytes(),
    );
    let right = |state: &[u8]| {
        let device = Device::open(pipeline.clone(), state).unwrap();
        assert_eq!(device.classes(), ["a", "b", "class 2"]);
        device.evaluate(&all, &Options::default()).unwrap().right() as usize
    };

    let [float, integer] =
        [Precision::F32, Precision::I16].map(|precision| exported_state(&pipeline, precision, 1));
    assert_eq!((right(&float), right(&integer)), (100, 100));
    let mut float = MultiClassifier::<4, 3>::load(&float).unwrap();
    let mut integer = MultiIntClassifier::<4, 3>::load(&integer).unwrap();
    let quantised: Vec<_> = rows.iter().map(|x| integer.quantiser().quantise(x).unwrap()).collect();
    for row in (0..3000).map(|step| step * 67 % 150) {
        float.learn(&rows[row], labels[row] as usize).unwrap();
        integer.learn(&quantised[row], labels[row] as usize).unwrap();
    }
    let on_chip = |predict: &dyn Fn(usize) -> Result<usize, Error>| {
        let count = (0..150).filter(|&row| predict(row) == Ok(labels[row] as usize)).count();
        assert!(count >= 135, "{count}");
        count
    };
    assert_eq!(
        right(float.save(&mut [0; 512]).unwrap()),
        on_chip(&|row| float.predict(&rows[row]))
    );
    assert_eq!(
        right(integer.save(&mut [0; 512]).unwrap()),
        on_chip(&|row| integer.predict(&quantised[row]))
    );
}

#[test]
fn a_flash_dump_opens_and_what_does_not_fit_is_refused() {
    let pipeline = train(&read(builtin("iris")), None);
    let state = exported_state(&pipeline, Precision::F32, 0);
    let header = [u32::from_le_bytes(*b"PFLS"), 7, 0, state.len() as u32].map(u32::to_le_bytes);
    let record = [header.as_flattened(), &state].concat();
    let dump =
        [&[0xFF; 1024], &record[..], &crc32fast::hash(&record).to_le_bytes(), &[0xFF; 99]].concat();
    let opened = Device::open(pipeline.clone(), &dump).unwrap().into_pipeline().unwrap();
    assert_eq!(opened.learner(), pipeline.learner());

    let refusal = |bytes: &[u8]| Device::open(pipeline.clone(), bytes).unwrap_err().to_string();
    assert!(refusal(&dump[..1100]).contains("damaged") && refusal(&[]).contains("damaged"));
    assert!(refusal(Perceptron::<5>::new().save(&mut [0; 99]).unwrap()).contains("5 features"));
}
