//! Where results go: standard output, standard error and files.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
};

use anyhow::{Result, ensure};
use perceptron_pipeline::Error;
use serde_json::Value;

/// The choice between a report for people and one for programs.
#[derive(clap::Args)]
pub(crate) struct Format {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Format {
    pub(crate) fn print(
        &self,
        text: impl FnOnce() -> Vec<String>,
        json: impl FnOnce() -> Value,
    ) -> Result<()> {
        let report = if self.json { json().to_string() } else { text().join("\n") };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}

/// Says something on standard error. If that is closed, there is nobody to tell.
pub(crate) fn notice(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Refuses, before any work is done, an output that has no folder or that would replace an input.
pub(crate) fn check_target(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let shown = output.display();
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "cannot write {shown}: its folder does not exist");
    ensure!(!output.is_dir(), "cannot write {shown}: it is a folder, so add a file name");
    // Opening a pipe to compare it would disturb its writer.
    let is_output = |input: &Path| {
        input.is_file()
            && output.is_file()
            && same_file::is_same_file(input, output).unwrap_or(false)
    };
    if inputs.into_iter().any(|input| is_output(input.as_ref())) {
        return Err(Error::Options(format!(
            "-o {shown} would overwrite an input: choose another name"
        ))
        .into());
    }
    Ok(())
}
