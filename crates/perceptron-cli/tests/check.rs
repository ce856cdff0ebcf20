//! `perceptron check`

mod common;

use common::Folder;
use serde_json::{Value, json};

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

#[test]
fn sonar_has_its_known_margin_and_becomes_a_faultless_model() {
    let folder = Folder::with(&[]);
    let report = folder.json("check builtin:sonar -o model.json");
    let [problem] = &report["problems"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&problem["positive"], &problem["separable"]), (&json!("R"), &json!(true)));
    for (key, known) in [("margin", 0.001_079_313), ("radius", 4.053_470)] {
        assert!((problem[key].as_f64().unwrap() / known - 1.0).abs() < 1e-3, "{key}");
    }
    assert_eq!(folder.json("evaluate model.json builtin:sonar")["accuracy"], 1.0);
    let saved = folder.json("inspect model.json");
    assert!(saved["history"].is_null() && saved["checkpoint_bytes"].is_null());
    // Scores are about 0.01, so without calibration every probability would be near a half.
    assert!(saved["temperature"].as_f64().unwrap() < 0.01);
    let (saved, found) = (numbers(&saved["weights"][0]), numbers(&problem["weights"]));
    assert!(saved.len() == 60 && saved.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-7));
}

#[test]
fn tables_and_sparse_files_give_the_textbook_bound() {
    let folder = Folder::with(&[
        ("a.csv", "a,b,label\n3,3,1\n4,3,1\n1,1,-1\n"),
        ("a.svm", "1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n"),
    ]);
    for file in ["a.csv", "a.svm"] {
        assert_eq!(folder.json(&format!("check {file}"))["problems"][0]["mistake_bound"], 117);
        let text = folder.run(&format!("check {file} -o model.json"));
        assert!(text.contains("yes: 1 against -1") && text.contains("γ = 0.471405"), "{text}");
        assert_eq!(folder.json(&format!("evaluate model.json {file}"))["accuracy"], 1.0);
    }
}

#[test]
fn a_witness_goes_by_the_lines_of_the_file() {
    let folder = Folder::with(&[("xor.csv", "a,b,label\n0,0,no\n\n0,1,yes\n1,0,yes\n\n1,1,no\n")]);
    let half = |line| json!({ "file": "xor.csv", "line": line, "weight": 0.5 });
    let witness = json!({ "identical": false, "positive": [half(4), half(5)], "negative": [half(2), half(7)] });
    assert_eq!(
        folder.json("check xor.csv")["problems"],
        json!([{ "positive": "yes", "separable": false, "witness": witness }])
    );
    assert!(folder.run("check xor.csv").contains("yes: 0.5 × line 4, 0.5 × line 5"));
}

#[test]
fn identical_rows_are_named_with_their_files() {
    let folder = Folder::with(&[("p.csv", "a,b\n5,1\n2,2\n"), ("q.csv", "a,b\n2,2\n0,7\n")]);
    let text = folder.run("check p.csv q.csv --label-by-file");
    assert!(text.contains("q.csv line 2 (q) and p.csv line 3 (p) are identical rows"), "{text}");
}

#[test]
fn several_classes_are_saved_only_if_each_is_separable() {
    let folder = Folder::with(&[("model.json", "old")]);
    let report = folder.json("check builtin:iris");
    let verdicts = report["problems"].as_array().unwrap().iter();
    assert_eq!(
        verdicts
            .map(|problem| json!([problem["positive"], problem["separable"]]))
            .collect::<Value>(),
        json!([["setosa", true], ["versicolor", false], ["virginica", false]])
    );
    folder.fails("check builtin:iris -o model.json", 1, "\"versicolor\" from the rest");
    assert_eq!(folder.read("model.json"), "old");

    for offset in [0, 10_000_000] {
        let corners =
            [(0, 0, 'a'), (1, 1, 'a'), (9, 0, 'b'), (8, 1, 'b'), (0, 9, 'c'), (1, 8, 'c')];
        let rows = corners.map(|(x, y, class)| format!("{},{},{class}\n", x + offset, y + offset));
        folder.write("three.csv", format!("x,y,label\n{}", rows.concat()));
        folder.run("check three.csv -o model.json");
        assert_eq!(folder.json("evaluate model.json three.csv")["accuracy"], 1.0);
    }
}

#[test]
fn refuses_a_set_past_the_limits_and_an_output_that_is_the_input() {
    // Made dense, these rows would take 240 GB.
    let folder = Folder::with(&[("wide.svm", &"1 1:1 60000000:1\n-1 2:1\n".repeat(500))]);
    folder.fails("check wide.svm", 1, "too many to check");
    folder.fails("check wide.svm -o wide.svm", 2, "would overwrite an input");
}

#[test]
fn what_is_not_proven_is_not_claimed() {
    let rows = |gap: &str| format!("a,b,label\n1,1,p\n-1,-1,p\n0,{gap},n\n0,1,n\n");
    let folder = Folder::with(&[("narrow.csv", &rows("1e-10")), ("touching.csv", &rows("1e-30"))]);
    assert_eq!(folder.json("check narrow.csv")["problems"][0]["widest"], false);
    assert!(folder.run("check narrow.csv").contains("a lower bound"));
    let problem = &folder.json("check touching.csv")["problems"][0];
    assert_eq!(problem.get("separable"), Some(&Value::Null));
    assert!(folder.run("check touching.csv").contains("undecided: p against n"));
    folder.fails("check touching.csv -o model.json", 1, "no model was saved");
}
