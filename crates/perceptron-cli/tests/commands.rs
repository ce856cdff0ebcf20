//! Training, scoring and inspecting, as a user runs them.

mod common;

use common::Folder;
use serde_json::{Value, json};

const LI_HANG: &str = "x,y,label\n3,3,1\n4,3,1\n1,1,-1\n";
const TEXTBOOK: &str = "--order file --scale none";

fn accuracy(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap()
}

/// Rows of classes that lie along a line, sorted by class.
fn sorted_rows(classes: std::ops::Range<usize>, each: usize) -> String {
    let row = |class: usize, i: usize| {
        format!("{},{},c{class}\n", class as f32 * 2.0 + (i * 37 % 101) as f32 / 101.0, i * 13 % 17)
    };
    classes
        .flat_map(|class| (0..each).map(move |i| row(class, i)))
        .fold("a,b,label\n".into(), |all, row| all + &row)
}

#[test]
fn the_textbook_example_in_both_forms() {
    let folder = Folder::with(&[("li.csv", LI_HANG)]);
    for algorithm in ["classic", "dual", "pocket"] {
        let report =
            folder.json(&format!("train li.csv --algorithm {algorithm} {TEXTBOOK} -o m.json"));
        for (key, value) in [
            ("rows", json!(3)),
            ("features", json!(2)),
            ("classes", json!(["-1", "1"])),
            ("updates", json!(7)),
            ("stop", json!("converged")),
        ] {
            assert_eq!(report[key], value);
        }
        let model = folder.json("inspect m.json");
        assert_eq!((&model["weights"], &model["bias"]), (&json!([[1.0, 1.0]]), &json!([-3.0])));
    }
    assert_eq!(folder.run("predict m.json li.csv"), "label\n1\n1\n-1\n");
}

#[test]
fn reports_name_the_label_the_stop_and_the_axes() {
    let folder = Folder::with(&[("xor.csv", "a,b,out\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")]);
    let report = folder.run("train xor.csv --algorithm classic --epochs 9");
    for words in [
        "column 3 (\"out\")",
        "epoch limit (9 epochs",
        "perceptron check",
        "precision",
        "true \\ predicted",
    ] {
        assert!(report.contains(words), "{report}");
    }
    for kernel in ["rbf", "poly"] {
        assert_eq!(
            folder.json(&format!("train xor.csv --kernel {kernel} -o m.json"))["training_accuracy"],
            1.0
        );
        assert_eq!(folder.run("predict m.json xor.csv"), "out\nno\nyes\nyes\nno\n");
    }
}

#[test]
fn every_algorithm_and_order_learns_iris() {
    let folder = Folder::with(&[]);
    for algorithm in ["averaged", "classic", "error-driven", "pocket", "passive-aggressive", "dual"]
    {
        for more in [
            "--init random",
            "--order random --class-weight balanced",
            "--kernel rbf --budget 20",
            "--kernel linear",
        ] {
            let report = folder.json(&format!(
                "train builtin:iris --algorithm {algorithm} {more} --test-fraction 0.2"
            ));
            assert!(
                accuracy(&report, "test_accuracy") > 0.8 && report["test"]["rows"] == 30,
                "{algorithm} {more}: {report}"
            );
        }
    }
    let cv = folder.json("cv builtin:iris --folds 7");
    assert!(
        accuracy(&cv, "accuracy") > 0.9
            && cv["folds"].as_array().unwrap().len() == 7
            && cv["rows"] == 150
    );
}

#[test]
fn the_model_is_the_same_at_every_simd_level_and_thread_count() {
    let folder = Folder::with(&[]);
    for options in ["", "--kernel rbf"] {
        let train = |level, threads| {
            let mut command = folder.command(&format!("train builtin:sonar {options} -o m.json"));
            assert!(
                command
                    .env("PERCEPTRON_SIMD", level)
                    .env("RAYON_NUM_THREADS", threads)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            folder.read("m.json")
        };
        assert!(train("sse2", "1") == train("", "3") && train("avx2", "2") == train("", "1"));
    }
}

#[test]
fn inspect_gives_weights_in_the_units_of_the_file() {
    let folder = Folder::with(&[(
        "p.csv",
        "t,pressure,label\n20,101320,low\n25,101321,low\n21,101329,up\n24,101330,up\n",
    )]);
    folder.run("train p.csv -o m.json");
    let model = folder.json("inspect m.json");
    let number = |value: &Value| value.as_f64().unwrap();
    let score = |pressure: f64| {
        number(&model["weights"][0][0]) * 22.5
            + number(&model["weights"][0][1]) * pressure
            + number(&model["bias"][0])
    };
    assert!(score(101_324.0) < 0.0 && score(101_326.0) > 0.0);
    let text = folder.run("inspect m.json");
    assert!(text.find("\npressure ").unwrap() < text.find("\nt ").unwrap(), "{text}");
}

#[test]
fn probabilities_come_in_class_order_and_peak_at_the_prediction() {
    let folder = Folder::with(&[]);
    folder.run("train builtin:iris -o m.json");
    let output = folder.run("predict m.json builtin:iris --probabilities");
    let rows: Vec<Vec<&str>> = output.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        (rows.len(), &rows[0][..]),
        (151, &["label", "setosa", "versicolor", "virginica"][..])
    );
    for row in &rows[1..] {
        let p: Vec<f64> = row[1..].iter().map(|p| p.parse().unwrap()).collect();
        let best = (0..3).max_by(|&a, &b| p[a].total_cmp(&p[b])).unwrap();
        assert!(rows[0][best + 1] == row[0] && (p.iter().sum::<f64>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn evaluate_counts_an_unseen_label_as_wrong_and_names_it() {
    let folder = Folder::with(&[
        ("li.csv", LI_HANG),
        ("new.csv", "label,y,x\n1,3,3\n1,1,1\nodd,3,3\n-1,1,1\n"),
    ]);
    folder.run("train li.csv -o m.json");
    let report = folder.json("evaluate m.json new.csv");
    assert_eq!(
        (&report["rows"], &report["accuracy"], &report["confusion"]),
        (&json!(4), &json!(0.5), &json!([[1, 0], [1, 1]]))
    );
    assert_eq!((&report["precision"], &report["recall"]), (&json!([0.5, 0.5]), &json!([1.0, 0.5])));
    assert!(folder.run("evaluate m.json new.csv").contains("never seen: odd (1)"));
}

#[test]
fn csv_and_libsvm_give_the_same_unscaled_model() {
    let rows: Vec<(usize, [f32; 20])> = (0..200)
        .map(|i| {
            (
                i % 3,
                std::array::from_fn(|j| {
                    ((i * 7 + j * j * (i % 3 + 1)) % 11).saturating_sub(6) as f32 * 0.37
                }),
            )
        })
        .collect();
    let csv =
        rows.iter().map(|(class, x)| format!("{},{class}\n", x.map(|x| x.to_string()).join(",")));
    let entries = |x: &[f32; 20]| {
        (1..)
            .zip(x)
            .filter(|(_, x)| **x != 0.0)
            .map(|(index, x)| format!(" {index}:{x}"))
            .collect::<String>()
    };
    let libsvm = rows.iter().map(|(class, x)| format!("{class}{}\n", entries(x)));
    let folder = Folder::with(&[
        ("a.csv", &csv.collect::<String>()),
        ("a.svm", &libsvm.collect::<String>()),
    ]);
    for algorithm in ["averaged", "classic", "passive-aggressive", "pocket", "dual"] {
        let [table, sparse] = ["a.csv", "a.svm"].map(|data| {
            folder.run(&format!(
                "train {data} --scale none --algorithm {algorithm} --epochs 5 -o m.json"
            ));
            let model = folder.json("inspect m.json");
            [model["weights"].clone(), model["bias"].clone()]
        });
        assert_eq!(table, sparse, "{algorithm}");
    }
}

#[test]
fn a_stream_sorted_by_class_still_trains_well() {
    let folder = Folder::with(&[("sorted.csv", &sorted_rows(0..3, 20_000))]);
    let report = folder.json("train sorted.csv --stream --epochs 1 -o m.json");
    assert!(accuracy(&report, "training_accuracy") > 0.99 && report["rows"] == 60_000);
    assert_eq!(folder.json("evaluate m.json sorted.csv")["accuracy"], report["training_accuracy"]);
    folder.fails("train sorted.csv --stream --algorithm pocket", 2, "leave out --stream");
}

#[test]
fn resuming_goes_on_where_training_stopped_and_appends_classes() {
    let folder = Folder::with(&[
        ("two.csv", &sorted_rows(1..3, 100)),
        ("three.csv", &sorted_rows(0..3, 100)),
    ]);
    folder.run("train builtin:sonar --epochs 7 -o long.json");
    folder.run("train builtin:sonar --epochs 3 -o m.json");
    folder.run("train builtin:sonar --epochs 4 --resume m.json -o m.json");
    assert_eq!(
        folder.json("inspect m.json")["weights"],
        folder.json("inspect long.json")["weights"]
    );

    folder.run("train two.csv -o m.json");
    for how in ["", "--stream"] {
        let report = folder.json(&format!("train three.csv --resume m.json {how}"));
        assert_eq!(
            (&report["classes"], &report["training_accuracy"]),
            (&json!(["c1", "c2", "c0"]), &json!(1.0))
        );
    }
    folder.fails("train two.csv --resume m.json --scale none", 2, "cannot be used with");
}

#[test]
fn failures_name_their_cause_and_leave_the_output_whole() {
    let folder = Folder::with(&[
        ("li.csv", LI_HANG),
        ("one.csv", "x,label\n1,a\n5,a\n"),
        ("none.csv", "x,label\n"),
        ("huge.csv", "x,label\n1e30,a\n3e30,b\n"),
        ("m.json", "old"),
    ]);
    for (arguments, code, words) in [
        ("one.csv", 1, "class"),
        ("none.csv", 1, "no rows"),
        ("absent.csv", 1, "absent.csv"),
        ("huge.csv --algorithm classic --scale none --order file", 1, "huge.csv, line 3"),
        ("li.csv --epochs 0", 2, "epoch limit"),
        ("li.csv --learning-rate -1", 2, "learning rate"),
        ("li.csv --margin nan", 2, "margin"),
        ("li.csv --test-fraction 1.5", 2, "fraction"),
        ("li.csv --kernel rbf --budget 0", 2, "budget"),
        ("li.csv --algorithm best", 2, "possible values"),
    ] {
        folder.fails(&format!("train {arguments} -o m.json"), code, words);
        assert_eq!(folder.read("m.json"), "old");
    }
    folder.fails("train li.csv -o ./li.csv", 2, "overwrite an input");
    folder.fails("train li.csv -o nowhere/m.json", 1, "folder does not exist");
}

#[test]
fn damaged_and_newer_models_are_refused() {
    let folder = Folder::with(&[("li.csv", LI_HANG)]);
    folder.run(&format!("train li.csv --algorithm classic {TEXTBOOK} -o m.json"));
    let model = folder.read("m.json");
    for (changed, words) in [
        (model[..model.len() / 2].to_owned(), "damaged"),
        (LI_HANG.to_owned(), "not a model file"),
        (model.replace("\"version\":1", "\"version\":2"), "newer"),
        (model.replace("[[1.0,1.0]]", "[[1.0]]"), "do not match"),
        (model.replace("[[1.0,1.0]]", "[[1.0,1e60]]"), "damaged"),
        (model.replace("\"centre\"", "\"center\""), "missing field"),
    ] {
        folder.write("bad.json", changed);
        folder.fails("predict bad.json li.csv", 1, words);
    }
}

#[test]
fn completions_cover_the_options() {
    assert!(Folder::with(&[]).run("completions bash").contains("--test-fraction"));
}
