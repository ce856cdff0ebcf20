//! Live pipes, closed pipes and full disks.

mod common;

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use common::Folder;

fn trained() -> Folder {
    let folder = Folder::with(&[("li.csv", "x,y,label\n3,3,up\n4,3,up\n1,1,down\n")]);
    folder.run("train li.csv -o m.json");
    folder
}

#[test]
fn predict_answers_each_line_before_the_next_arrives() {
    let folder = trained();
    let mut child = folder
        .command("predict m.json -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (line, answers) in [("4,4\n", &["label", "up"][..]), ("0,1\n", &["down"])] {
        input.write_all(line.as_bytes()).unwrap();
        answers.iter().for_each(|answer| assert_eq!(&output.next().unwrap().unwrap(), answer));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = trained();
    for arguments in
        ["predict m.json li.csv", "train li.csv", "inspect m.json --json", "completions zsh"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_or_is_cut_off_leaves_the_old_model_whole() {
    let folder = trained();
    let old = folder.read("m.json");
    // A limit on file size stands in for a full disk and, where its signal is not ignored, for an interrupt.
    for (setup, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let script =
            format!("{setup} ulimit -c 0; ulimit -f 1; exec \"$0\" train builtin:sonar -o m.json");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_perceptron")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert_eq!((output.status.code(), folder.read("m.json")), (code, old.clone()));
    }
}
