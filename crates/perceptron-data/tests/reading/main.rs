//! The crate through its public interface.

mod columns;
mod dialects;
mod large;
mod libsvm;
mod new_rows;
mod properties;
mod public_data;
mod splits;

use perceptron_data::{
    Dataset, Error, Features, Label, Note, Options, Reader, Reason, Schema, Source,
};

fn file(text: impl AsRef<[u8]>) -> Source {
    Source::bytes("test.csv", text.as_ref().to_vec())
}

fn read_as(text: impl AsRef<[u8]>, options: &Options) -> Result<Dataset, Error> {
    Dataset::read(&[file(text)], options)
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Dataset {
    let shown = String::from_utf8_lossy(text.as_ref()).chars().take(300).collect::<String>();
    match read_as(text, &Options::default()) {
        Ok(data) => data,
        Err(error) => panic!("{error}\n{shown}"),
    }
}

fn label(column: &str) -> Options {
    Options { label: Some(column.into()), ..Options::default() }
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}\nlacks one of {parts:?}");
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, parts: &[&str]) {
    assert_says(read_as(text, &Options::default()), parts);
}

/// The rows written out in full, whichever form they have.
fn dense(features: Features, width: usize) -> Vec<Vec<f32>> {
    match features {
        Features::Dense(rows) => rows.values.chunks(rows.width).map(<[f32]>::to_vec).collect(),
        Features::Sparse(rows) => Vec::from_iter(rows.starts.windows(2).map(|span| {
            let mut row = vec![0.0; width];
            (span[0]..span[1]).for_each(|at| row[rows.indices[at] as usize] = rows.values[at]);
            row
        })),
    }
}

fn rows(data: &Dataset) -> Vec<Vec<f32>> {
    dense(data.features(), data.schema().width())
}

fn names(data: &Dataset) -> Vec<String> {
    data.schema().features().map(|feature| feature.name()).collect()
}

fn left_out(data: &Dataset) -> Vec<(usize, Reason)> {
    let reason = |note: &Note| match *note {
        Note::LeftOut { column, reason, .. } => Some((column, reason)),
        _ => None,
    };
    data.notes().iter().filter_map(reason).collect()
}

fn predict_as(schema: &Schema, source: &Source, options: &Options) -> Result<Vec<Vec<f32>>, Error> {
    let (mut reader, mut all) = (Reader::open(schema, source, options)?, Vec::new());
    while let Some(batch) = reader.next_batch()? {
        all.extend(dense(batch.features(), schema.width()));
    }
    Ok(all)
}

fn predict(data: &Dataset, text: impl AsRef<[u8]>) -> Result<Vec<Vec<f32>>, Error> {
    predict_as(data.schema(), &file(text), &Options::default())
}

/// Each row's label: its class's position, `new NAME` or `none`.
fn truths(schema: &Schema, source: &Source) -> Result<Vec<String>, Error> {
    let mut reader = Reader::open_labelled(schema, source, &Options::default())?;
    let mut all = Vec::new();
    while let Some(batch) = reader.next_batch()? {
        all.extend(batch.labels().map(|label| match label {
            Label::Known(class) => class.to_string(),
            Label::Unseen(name) => format!("new {name}"),
            Label::Missing => "none".into(),
        }));
    }
    Ok(all)
}

/// `header`, and a line for each number below `count`.
fn table(header: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

/// A fraction that varies without a trend.
fn noise(row: usize) -> f32 {
    (row * 7919 % 1009) as f32 / 8.0 + 0.0625
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut zipped, text).unwrap();
    zipped.finish().unwrap()
}
