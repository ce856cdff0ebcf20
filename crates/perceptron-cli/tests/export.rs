//! `perceptron export`, and `evaluate --checkpoint`.

mod common;

use common::Folder;
use perceptron_core::{Checkpoint, InputScale, MultiIntClassifier, Quantiser};

fn with_model() -> Folder {
    let folder = Folder::with(&[]);
    folder.run("train builtin:iris -o iris.json");
    folder
}

#[test]
fn a_header_is_named_after_its_file() {
    let folder = with_model();
    assert!(folder.run("export iris.json --to c -o front-door.h").contains("front_door_predict"));
    assert!(folder.read("front-door.h").contains("#define front_door_FEATURES 4\n"));
    assert!(folder.run("export iris.json --to c --name gate").contains("int gate_self_test(void)"));
}

#[test]
fn quantising_reports_its_cost() {
    let (folder, export) = (with_model(), "export iris.json --to rust --precision i16 -o model.rs");
    assert!(folder.run(export).contains("add --data"));
    let report = folder.json(&format!("{export} --data builtin:iris"));
    assert_eq!(report["rows"], 150);
    assert_eq!(report["f32_accuracy"], folder.json("evaluate iris.json builtin:iris")["accuracy"]);
    assert!(report["i16_accuracy"].as_f64() > Some(0.9));
}

#[test]
fn misuse_writes_nothing() {
    let folder = with_model();
    folder.fails("export iris.json --to c --trainable -o model.h", 2, "--to rust");
    folder.fails("export iris.json --to c -o iris.json", 2, "would overwrite");
    folder.fails("export iris.json --to rust -o model.h", 2, "--to c");
    assert!(!folder.path("model.h").exists());
}

#[test]
fn an_export_that_holds_training_rows_says_so() {
    let folder = with_model();
    folder.run("train builtin:iris --kernel rbf --budget 8 -o rbf.json");
    folder.fails("export rbf.json --to c -o rbf.h", 0, "holds 8 training rows");
    assert!(folder.command("export iris.json --to c").output().unwrap().stderr.is_empty());
}

#[test]
fn evaluate_opens_an_integer_checkpoint() {
    let folder = with_model();
    let mut chip = MultiIntClassifier::<4, 3>::new(Quantiser::new([InputScale::new(10, 0); 4]));
    chip.learn(&[1; 4], 1).unwrap();
    folder.write("chip.bin", chip.save(&mut [0; 256]).unwrap());
    let report = folder.json("evaluate iris.json builtin:iris --checkpoint chip.bin");
    assert_eq!(report["confusion"].to_string(), "[[0,50,0],[0,50,0],[0,50,0]]");
    folder.fails("evaluate iris.json builtin:iris --checkpoint iris.json", 1, "damaged");
}
