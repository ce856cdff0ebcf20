//! The `perceptron` command: arguments and reports. The learning is in the libraries.

mod check;
mod cv;
mod data_args;
mod evaluate;
mod export;
mod inspect;
mod output;
mod plot;
mod predict;
mod progress;
mod report;
mod train;
mod training_args;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};
use perceptron_pipeline::Error;

const EXAMPLES: &str = "\
Examples:
  perceptron train builtin:sonar --test-fraction 0.25
  perceptron train readings.csv -o model.json
  perceptron predict model.json new.csv
  perceptron export model.json --to c -o model.h

DATA is a table or a LIBSVM file, `-` for standard input, builtin:sonar or builtin:iris.
A table has a row a sample, a column a feature, and a column of labels:
  temperature,light,label
  21.5,430,occupied
  19.2,0,empty";

/// Train, validate and export perceptrons
#[derive(Parser)]
#[command(name = "perceptron", version, after_help = EXAMPLES)]
enum Command {
    Train(train::Args),
    Cv(cv::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),
    Inspect(inspect::Args),
    Check(check::Args),
    Plot(plot::Args),
    Export(export::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(perceptron completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Train(args) => args.run(),
        Command::Cv(args) => args.run(),
        Command::Predict(args) => args.run(),
        Command::Evaluate(args) => args.run(),
        Command::Inspect(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Plot(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "perceptron", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn is_bad_usage(error: &anyhow::Error) -> bool {
    let is_usage =
        |error: &perceptron_data::Error| error.kind() == perceptron_data::ErrorKind::Usage;
    match error.downcast_ref() {
        Some(Error::Options(_)) => true,
        Some(Error::Data(error)) => is_usage(error),
        _ => error.downcast_ref().is_some_and(is_usage),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has had enough, as `head` does.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::notice(format_args!("error: {error:#}"));
            ExitCode::from(if is_bad_usage(&error) { 2 } else { 1 })
        }
    }
}
