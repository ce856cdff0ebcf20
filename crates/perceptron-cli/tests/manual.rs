//! Runs the `sh` blocks of the README and of each page in `docs`, a page at a time.
#![cfg(unix)]

use std::{env, fs, path::Path, process::Command};

fn shell_blocks(page: &str) -> String {
    page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

#[test]
fn the_commands_in_the_manual_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = Path::new(env!("CARGO_BIN_EXE_perceptron")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in pages.chain([root.join("README.md")]) {
        if page.extension().is_some_and(|extension| extension == "md") {
            let script = shell_blocks(&fs::read_to_string(&page).unwrap());
            let scratch = tempfile::tempdir().unwrap();
            let mut bash = Command::new("bash");
            bash.args(["-exc", &script]).env("PATH", &path).current_dir(&scratch);
            let output = bash.output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{}:\n{said}", page.display());
            commands += said.matches("+ perceptron ").count();
        }
    }
    assert!(commands > 10, "only {commands} commands were found");
}
