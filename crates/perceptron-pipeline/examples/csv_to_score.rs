//! From a CSV file, named as the argument, to a score on rows that training has not seen.

use perceptron_data::{Dataset, Options, Source};
use perceptron_pipeline::{Error, Trainer};

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or("builtin:sonar".into());
    let data = Dataset::read(&[Source::parse(path)?], &Options::default())?;
    let validation = Trainer::default().cross_validate(&data, 5)?;
    println!("{:.1} % right over 5 folds of {} rows", 100.0 * validation.accuracy(), data.rows());
    Ok(())
}
