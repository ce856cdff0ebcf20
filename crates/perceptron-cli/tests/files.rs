//! What the commands say and do about files that are not clean.

mod common;

use std::fs;

use common::Folder;

const PETS: &str =
    "name id,kg,coat,label\n7,4,Short,cat\n3,30,Long,dog\n9,5,Short,cat\n4,25,Long,dog\n";

/// What `predict` prints, and what it says beside that.
fn predict(folder: &Folder, data: &str) -> (String, String) {
    folder.write("new", data);
    let output = folder.command("predict m.json new").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn unseen_categories_are_counted_and_named() {
    let folder = Folder::with(&[("pets.csv", PETS)]);
    folder.run("train pets.csv -o m.json");
    let (answers, said) =
        predict(&folder, "coat,kg,label\ncurly,40,dog\nSHORT,4,cat\nbald,1,cat\n");
    assert_eq!(answers, "label\ndog\ncat\ncat\n");
    let words = "such as \"curly\", gave zeros in 2 cells of column 1 (\"coat\")";
    for report in [said, folder.run("evaluate m.json new"), folder.run("train new --resume m.json")]
    {
        assert!(report.contains(words), "{report}");
    }
    assert_eq!(folder.json("evaluate m.json new")["notes"][0]["count"], 2);
}

#[test]
fn indices_beyond_the_model_are_counted() {
    let folder = Folder::with(&[("a.svm", "1 1:1\n0 2:1\n")]);
    folder.run("train a.svm -o m.json");
    let (_, said) = predict(&folder, "1 1:1 3:1 9:1\n");
    for report in [said, folder.run("evaluate m.json new")] {
        assert!(report.contains("dropped 2 values whose index the model lacks"), "{report}");
    }
}

#[test]
fn a_row_of_totals_is_pointed_out() {
    let folder = Folder::with(&[("pets.csv", PETS)]);
    folder.run("train pets.csv -o m.json");
    assert_eq!(predict(&folder, PETS).1, "");
    let (_, said) = predict(&folder, &format!("{PETS}Total,64,,\n"));
    assert!(said.contains("line 6 looks like a row of totals"), "{said}");
}

#[test]
fn spellings_of_a_category_give_the_clean_model() {
    let untidy = PETS.replacen("Short", "SHORT", 1).replacen("Long", "Long.", 1);
    let folder = Folder::with(&[("pets.csv", PETS), ("untidy.csv", &untidy)]);
    folder.run("train pets.csv -o clean.json");
    let report = folder.run("train untidy.csv -o m.json");
    assert!(report.contains("took \"Long.\" as \"Long\" in column 3"), "{report}");
    assert_eq!(folder.read("m.json"), folder.read("clean.json"));

    assert_eq!(folder.json("train untidy.csv --categorical coat -o m.json")["features"], 5);
    // It could be either of two.
    assert!(predict(&folder, "kg,coat\n4,short\n").1.contains("such as \"short\""));
}

#[test]
fn a_profile_that_would_overflow_on_resuming_is_refused() {
    let folder = Folder::with(&[("pets.csv", PETS)]);
    folder.run("train pets.csv -o m.json");
    for key in ["mean", "deviation"] {
        let mut model: serde_json::Value = serde_json::from_str(&folder.read("m.json")).unwrap();
        model["profile"][key][0] = 1e200.into();
        folder.write("bad.json", model.to_string());
        folder.fails("train pets.csv --resume bad.json -o bad.json", 1, "the profile");
    }
}

#[test]
fn one_file_a_class_trains_validates_and_evaluates() {
    let log = |level: f32| -> String {
        (0..20).map(|row| format!("{},{}.5\n", level + (row % 7) as f32 / 8.0, row % 3)).collect()
    };
    let folder = Folder::with(&[("idle.csv", &log(0.0)), ("walk.csv", &log(5.0))]);
    for command in ["train -o m.json", "train --stream", "cv"] {
        let report = folder.json(&format!("{command} walk.csv idle.csv"));
        assert_eq!(report["classes"], serde_json::json!(["idle", "walk"]));
    }
    assert_eq!(folder.json("evaluate m.json walk.csv")["accuracy"], 1.0);
    assert_eq!(predict(&folder, "0.1,1.5\n5.2,0.5\n").0, "label\nidle\nwalk\n");
}

#[test]
#[cfg(unix)]
fn a_long_pipe_is_copied_to_tmpdir_and_leaves_nothing_there() {
    let rows = "0.25,1.5,down\n3.25,0.5,up\n".repeat(400_000);
    let folder = Folder::with(&[("long.csv", &rows)]);
    let train = || {
        let mut command = folder.command("train - --stream --epochs 1");
        let input = fs::File::open(folder.path("long.csv")).unwrap();
        command.env("TMPDIR", folder.path("spool")).stdin(input).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&train().stderr).contains("temporary file in"));
    fs::create_dir(folder.path("spool")).unwrap();
    assert!(String::from_utf8_lossy(&train().stdout).contains("800000 rows"));
    assert_eq!(fs::read_dir(folder.path("spool")).unwrap().count(), 0);
}
