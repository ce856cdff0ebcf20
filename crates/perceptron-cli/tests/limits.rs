//! Input past a limit, or too large for the memory at hand, is refused under a cap on memory and time.
#![cfg(target_os = "linux")]

mod common;

use std::process::{Command, Output};

use common::Folder;
use perceptron_data::limits;

/// Runs the command on a file `data`, with 500 MB of address space and 30 s of processor time.
fn capped(data: &str, arguments: &str) -> Output {
    let folder = Folder::with(&[("data", data), ("small", "1 1:1\n0 2:1\n")]);
    folder.run("train small -o model");
    let script = format!("ulimit -c 0; ulimit -v 500000; ulimit -t 30; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_perceptron")]).current_dir(folder.path(""));
    // Each thread sets aside address space that it never uses.
    shell.envs([("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap()
}

#[track_caller]
fn refused(data: &str, arguments: &str, words: &str) {
    let Output { status, stderr, .. } = capped(data, arguments);
    let said = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(1) && said.contains(words), "{arguments}: {status}: {said}");
}

#[track_caller]
fn accepted(data: &str, arguments: &str) -> String {
    let Output { status, stdout, stderr } = capped(data, arguments);
    assert!(status.success(), "{arguments}: {status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

#[test]
fn each_stated_limit_is_named() {
    let words = lines(limits::CATEGORIES + 1, |row| format!("0.5,w{row},{}", row % 2));
    let classes = lines(limits::CLASSES + 1, |row| format!("c{row} 1:1"));
    let cases = [
        ("1 4000000000:1\n0 1:1\n", "", "line 1: an index is past the limit of 67108864"),
        ("0 1:1\n1 67108865:1\n", "", "line 2: an index is past the limit of 67108864"),
        (&"7".repeat(limits::LINE_BYTES + 1), "", "the limit of 16 MiB"),
        (&"1,".repeat(limits::COLUMNS + 1), "", "the limit of 1000000 columns"),
        (&words, "--keep 2", "more categories than the limit of 10000"),
        (&words, "--label 2", "more classes than the limit of 10000"),
        (&classes, "", "more classes than the limit of 10000"),
    ];
    for (data, options, words) in cases {
        refused(data, &format!("train data {options}"), words);
        refused(data, &format!("train - --stream {options} < data"), words);
    }
}

#[test]
fn endless_input_that_is_no_data_is_refused() {
    for arguments in ["train /dev/zero", "train /dev/zero --stream", "predict model /dev/zero"] {
        refused("", arguments, "not a text file");
    }
    refused("", "predict /dev/zero small", "not a model file");
}

#[test]
fn an_index_beyond_the_model_costs_nothing() {
    assert_eq!(accepted("1 1:1 4000000000:-9\n", "predict model data"), "label\n1\n");
}

#[test]
fn sizes_that_multiply_beyond_memory_are_refused() {
    let sparse = |rows, classes: usize, index: u32| {
        lines(rows, |row| format!("c{} {}:1 {index}:1", row % classes, row + 1))
    };
    let not_free = "of memory, which is not free";
    for command in ["train data", "train data --stream", "cv data"] {
        refused(&sparse(20, 2, limits::SPARSE_INDEX), command, not_free);
        refused(&sparse(1_000, 100, 2_000_000), command, not_free);
        refused(&sparse(1_000, 100, 60_000_000), command, not_free);
    }
    let wide = sparse(5_000, 2, 1_000_000);
    refused(&wide, "train data --algorithm dual", "the dual form needs 5000 × 1000000");
    refused(&wide, "train data --kernel rbf", "--budget needs 5000 × 1000000");
    let tall = lines(100_000, |row| format!("{}.5,{}", row * 7 % 1_000, row % 2));
    refused(&tall, "train data --kernel rbf --budget 2048", "--budget needs 100000 × 2048");
    let categories = lines(50_000, |row| format!("0.5,w{},{}", row % 9_999, row % 2));
    refused(
        &categories,
        "train data --keep 2 --label 3",
        "50000 rows of 10000 features do not fit",
    );
    refused(&lines(3, |row| format!("{}{row}", "1,".repeat(400_000))), "train data", "do not fit");
}

#[test]
fn the_most_classes_fit_in_little_memory() {
    let data = lines(limits::CLASSES, |row| format!("c{row} 1:{row}"));
    assert!(accepted(&data, "train data --epochs 1 --json").contains("\"c9999\""));
}

#[test]
fn a_million_sparse_features_are_easy() {
    // Odd indices mark one class and even ones the other.
    let data = lines(2_000, |row| {
        let entry = |n: usize| format!(" {}:1", 10_000 * n - row % 20);
        format!("{}{}", row % 2, (1..=100).map(entry).collect::<String>())
    });
    for command in ["train data -o wide", "train data --stream -o wide"] {
        let report = accepted(&data, command);
        assert!(report.contains("1000000 features") && report.contains("100.0 % right"));
    }
}
