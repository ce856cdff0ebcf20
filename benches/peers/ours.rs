//! Our side of the comparison. It takes one job as JSON, and prints the best time and the accuracy.

use std::{fs, hint::black_box, time::Instant};

use perceptron_benches::{exactly, plain_dot, plain_learn};
use perceptron_core::*;
use perceptron_data::{Dataset, Features, Options, Source};
use perceptron_pipeline::{Algorithm, KernelKind, TrainOptions, Trainer};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct Job {
    task: String,
    /// A data file or, where `width` is given, raw `f32` rows that each end with their class.
    path: String,
    width: Option<usize>,
    test: Option<String>,
    epochs: u32,
    shuffle: bool,
}

/// The least time of at least three runs and a third of a second, and the last run's result.
fn best<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (began, mut least, mut runs) = (Instant::now(), f64::MAX, 0);
    loop {
        let start = Instant::now();
        let result = black_box(work());
        (least, runs) = (least.min(start.elapsed().as_secs_f64()), runs + 1);
        if runs >= 3 && began.elapsed().as_secs_f64() > 0.33 {
            return (least, result);
        }
    }
}

fn share_right(predicted: &[u32], data: &Dataset) -> f64 {
    predicted.iter().zip(data.labels()).filter(|(a, b)| a == b).count() as f64
        / predicted.len() as f64
}

/// Times `fit`, and scores the model on its training rows.
fn timed_fit<S: Shape>(
    data: &Dataset,
    rows: impl Rows<S>,
    fit: impl Fn() -> Result<Model<S>>,
) -> Result<(f64, f64)> {
    let (seconds, model) = best(fit);
    let mut predicted = vec![0; data.rows()];
    model?.predict_all(rows, &mut predicted)?;
    Ok((seconds, share_right(&predicted, data)))
}

fn classic<S: Shape>(
    learner: Learner<S>,
    data: &Dataset,
    rows: impl Rows<S>,
    training: Training,
) -> Result<(f64, f64)> {
    timed_fit(data, rows, || {
        let mut learner = learner.clone();
        learner.fit_with(Samples::new(rows, data.labels()), training, unobserved)?;
        Ok(learner.model())
    })
}

/// Times a call a row, through the fixed-size API, the run-time API or plain loops.
fn one_sample(task: &str, data: &Dataset) -> Result<(f64, f64)> {
    let samples: Vec<_> =
        data.arrays::<64>()?.iter().zip(data.labels()).map(|(x, &class)| (x, class == 1)).collect();
    macro_rules! each {
        (|$x:ident, $y:ident| $learn:expr, $predict:expr) => {{
            let learning = best(|| samples.iter().for_each(|&($x, $y)| _ = black_box($learn)));
            let predicting =
                best(|| samples.iter().filter(|&&($x, $y)| black_box($predict) == $y).count());
            (
                if task.starts_with("learn") { learning.0 } else { predicting.0 },
                predicting.1 as f64 / samples.len() as f64,
            )
        }};
    }
    let (mut fixed, mut dynamic, mut w, mut b) =
        (Perceptron::<64>::new(), DynPerceptron::new(64, 2)?, [0.0; 64], 0.0);
    Ok(match task.rsplit('-').next() {
        Some("fixed") => each!(|x, y| fixed.learn(x, y).is_ok(), fixed.predict(x) == Ok(true)),
        Some("dynamic") => each!(
            |x, y| dynamic.learn(black_box(&x[..]), y.into()).is_ok(),
            dynamic.predict(black_box(&x[..])) == Ok(1)
        ),
        _ => each!(|x, y| plain_learn(&mut w, &mut b, x, y), plain_dot(&w, x) + b >= 0.0),
    })
}

fn read(path: &str, width: Option<usize>) -> Result<Dataset> {
    let Some(width) = width else {
        return Ok(Dataset::read(&[Source::parse(path)?], &Options::default())?);
    };
    let numbers: Vec<f32> =
        fs::read(path)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let values: Vec<f32> =
        numbers.chunks(width + 1).flat_map(|row| &row[..width]).copied().collect();
    let labels: Vec<u32> = numbers.chunks(width + 1).map(|row| row[width] as u32).collect();
    Ok(Dataset::from_values(&values, width, &labels)?)
}

fn run(job: &Job) -> Result<(f64, f64)> {
    if job.task == "load" {
        let (seconds, data) = best(|| read(&job.path, None));
        return data.map(|_| (seconds, f64::NAN));
    }
    let data = read(&job.path, job.width)?;
    let (width, classes) = (data.schema().width(), data.schema().classes().len());
    let training = exactly(job.epochs, if job.shuffle { Order::Shuffle } else { Order::Given });
    let options =
        TrainOptions { algorithm: Algorithm::Classic, training, ..TrainOptions::default() };
    let rows = match data.features() {
        Features::Dense(rows) => rows,
        Features::Sparse(rows) => {
            return classic(DynPerceptron::new(width, classes)?, &data, rows, training);
        }
    };
    let samples = Samples::new(rows, data.labels());
    macro_rules! fixed_widths {
        ($($width:literal)*) => {
            match width {
                $($width => classic(Perceptron::<$width>::new(), &data, rows, training),)*
                _ => Err("no fixed-size learner of this width is compiled in".into()),
            }
        };
    }
    match job.task.as_str() {
        "classic" => classic(DynPerceptron::new(width, classes)?, &data, rows, training),
        "classic-fixed" => fixed_widths!(4 16 20 60 64 512 784),
        "default" => timed_fit(&data, rows, || {
            let mut learner = DynClassifier::new(width, classes)?;
            learner.fit_with(samples, training, unobserved)?;
            Ok(learner.model())
        }),
        "dual" => timed_fit(&data, rows, || {
            let mut memory = vec![0.0; dual_memory(data.rows(), classes, data.rows())];
            let mut dual = Dual::new(Perceptron::<60>::new(), samples, &mut memory)?;
            dual.fit(Training { stop_when_converged: true, ..training }, unobserved)?;
            Ok(dual.primal()?.model())
        }),
        "read" => Ok((best(|| rows.values.iter().fold(0, |all, x| all | x.to_bits())).0, f64::NAN)),
        "cv" => {
            let (seconds, result) = best(|| Trainer::new(options)?.cross_validate(&data, 10));
            Ok((seconds, result?.accuracy()))
        }
        "predict" | "rbf-fit" | "rbf-predict" => {
            let rbf = TrainOptions { kernel: Some(KernelKind::Rbf), ..TrainOptions::default() };
            let trainer = Trainer::new(if job.task == "predict" { options } else { rbf })?;
            let (fitting, trained) = best(|| trainer.train(&data));
            let (pipeline, test) =
                (trained?.pipeline, job.test.as_ref().map(|path| read(path, None)).transpose()?);
            let test = test.as_ref().unwrap_or(&data);
            let (predicting, predicted) = best(|| pipeline.predict(test.features()));
            Ok((
                if job.task == "rbf-fit" { fitting } else { predicting },
                share_right(&predicted?, test),
            ))
        }
        task => one_sample(task, &data),
    }
}

fn main() -> Result<()> {
    let job = std::env::args().nth(1).ok_or("run benches/peers/run, which calls this")?;
    let (seconds, accuracy) = run(&serde_json::from_str(&job)?)?;
    println!("{}", serde_json::json!({ "seconds": seconds, "accuracy": accuracy }));
    Ok(())
}
