//! What must hold of any file that the readers accept.

use perceptron_data::{Dataset, Features, Label, Options, Reader, Schema, Source, Stream};

/// Rows as their non-zero values, so that dense and sparse ones compare.
type Rows = Vec<Vec<(u32, f32)>>;

fn rows(features: Features<'_>, schema: &Schema) -> Rows {
    let rows: Rows = match features {
        Features::Dense(dense) => {
            assert_eq!((dense.width, dense.values.len() % dense.width), (schema.width(), 0));
            let entries = |row: &[f32]| (0..).zip(row.to_vec()).filter(|e| e.1 != 0.0).collect();
            dense.values.chunks(dense.width).map(entries).collect()
        }
        Features::Sparse(sparse) => {
            let entry = |at: usize| (sparse.indices[at], sparse.values[at]);
            sparse.starts.windows(2).map(|ends| (ends[0]..ends[1]).map(entry).collect()).collect()
        }
    };
    for row in &rows {
        assert!(row.is_sorted_by(|a, b| a.0 < b.0));
        assert!(row.iter().all(|&(index, x)| (index as usize) < schema.width() && x.is_finite()));
    }
    rows
}

/// Reads `bytes` for training, in memory and as a stream. Both must give the same.
pub fn read_for_training(bytes: &[u8], options: &Options) -> Option<Schema> {
    let sources = [Source::bytes("data", bytes.to_vec())];
    let (data, stream) = (Dataset::read(&sources, options), Stream::open(&sources, options));
    assert_eq!(data.is_ok(), stream.is_ok(), "{data:?}\n{stream:?}");
    let (data, mut stream) = (data.ok()?, stream.ok()?);
    let schema = data.schema();
    assert_eq!((schema, data.notes()), (stream.schema(), stream.notes()));
    let stored = serde_json::to_string(schema).unwrap();
    assert_eq!(&serde_json::from_str::<Schema>(&stored).unwrap(), schema);

    let (mut pass, mut streamed, mut labels) = (stream.in_order(), Rows::new(), Vec::<u32>::new());
    while let Some(batch) = pass.next_batch().unwrap() {
        streamed.extend(rows(batch.features, schema));
        labels.extend(batch.labels);
    }
    assert_eq!((streamed, &labels[..]), (rows(data.features(), schema), data.labels()));
    assert!(labels.iter().all(|&class| (class as usize) < schema.classes().len()));
    Some(schema.clone())
}

/// Reads `bytes` under a schema, as `predict`, `evaluate` and `train --resume` do.
pub fn read_new_rows(schema: &Schema, bytes: &[u8], options: &Options) {
    let source = Source::bytes("new", bytes.to_vec());
    for open in [Reader::open, Reader::open_labelled] {
        let Ok(mut reader) = open(schema, &source, options) else { continue };
        let mut lines = Vec::<u64>::new();
        while let Ok(Some(batch)) = reader.next_batch() {
            let count = rows(batch.features(), schema).len();
            assert_eq!((batch.lines().len(), batch.labels().len()), (count, count));
            let classes = schema.classes().len() as u32;
            assert!(!batch.labels().any(|label| matches!(label, Label::Known(k) if k >= classes)));
            lines.extend(batch.lines());
        }
        assert!(lines.is_sorted_by(|a, b| a < b));
    }
    if let Ok(data) = Dataset::read_with(schema, &[source], options) {
        assert_eq!(rows(data.features(), data.schema()).len(), data.rows());
    }
}

/// Reads `bytes` in every way: for training, under their own schema, and under others.
pub fn read(bytes: &[u8], options: &Options, others: &[Schema]) {
    for schema in read_for_training(bytes, options).iter().chain(others) {
        read_new_rows(schema, bytes, options);
    }
}

/// A table of numbers.
pub const NUMBERS: &[u8] = include_bytes!("../seeds/table/numbers.csv");
/// A table with an ID, categories and gaps.
pub const MIXED: &[u8] = include_bytes!("../seeds/table/mixed.csv");
/// A LIBSVM file.
pub const SPARSE: &[u8] = include_bytes!("../seeds/libsvm/plain.svm");

/// One of those as a data set.
pub fn dataset(bytes: &'static [u8]) -> Dataset {
    Dataset::read(&[Source::bytes("seed", bytes)], &Options::default()).unwrap()
}

/// The schemas of all three.
pub static SCHEMAS: std::sync::LazyLock<[Schema; 3]> = std::sync::LazyLock::new(|| {
    [NUMBERS, MIXED, SPARSE].map(|bytes| dataset(bytes).schema().clone())
});
