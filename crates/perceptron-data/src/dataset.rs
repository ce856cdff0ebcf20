//! Labelled rows in memory.

use std::borrow::Cow;

use crate::blocks::Block;
use crate::classes::Labels;
use crate::decode::Decoded;
use crate::error::error;
use crate::load::{self, Loaded, Sink};
use crate::matrix::Matrix;
use crate::schema::{Column, Inputs, Role};
use crate::{Features, LabelCase, Note, Options, Result, Schema, Source, limits, number};

/// Rows of features, each with a class.
///
/// ```
/// use perceptron_data::{Dataset, Options, Source};
///
/// let file = Source::bytes("and.csv", b"a;b;out\n0;0;no\n0;1;no\n1;0;no\n1;1;yes\n");
/// let data = Dataset::read(&[file], &Options::default())?;
/// assert_eq!(data.schema().classes(), ["no", "yes"]);
/// assert_eq!(data.labels(), [0, 0, 0, 1]);
/// assert_eq!(data.arrays::<2>()?[2], [1.0, 0.0]);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    schema: Schema,
    rows: Rows,
    notes: Vec<Note>,
    files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Rows {
    matrix: Matrix,
    labels: Vec<u32>,
    /// A bit for each value of the matrix, set where it was missing. Trailing zeros are left off.
    gaps: Vec<u64>,
    /// The first row of each run of rows on consecutive lines, with its file and line.
    runs: Vec<(u32, u32, u64)>,
}

impl Sink for Rows {
    fn new(schema: &Schema) -> Self {
        Self { matrix: Matrix::new(schema), ..Self::default() }
    }

    fn expect(&mut self, rows: u64) -> Result<()> {
        let width = self.matrix.width;
        // With a spare row or more, so that the last block does not make the buffer grow.
        let values = usize::try_from(rows + 32).unwrap_or(usize::MAX).saturating_mul(width);
        if rows > 0 && self.matrix.values.reserve(values).is_err() {
            let advice = "train with --stream, or --ignore columns with many categories";
            return Err(error!(
                Limit,
                "{rows} rows of {width} features do not fit in memory; {advice}"
            ));
        }
        Ok(())
    }

    fn add(&mut self, file: usize, _: &Block, rows: &Decoded) -> Result<()> {
        if rows.labels.len() > limits::ROWS - self.labels.len() {
            return Err(error!(Limit, "more than {} rows; train with --stream", limits::ROWS));
        }
        for gap in rows.gaps.iter().map(|gap| self.matrix.values.len() + gap) {
            self.gaps.resize(gap / 64 + 1, 0);
            self.gaps[gap / 64] |= 1 << (gap % 64);
        }
        for (&line, row) in rows.lines.iter().zip(self.labels.len() as u32..) {
            let goes_on = |run: &(u32, u32, u64)| {
                run.1 as usize == file && run.2 + u64::from(row - run.0) == line
            };
            if !self.runs.last().is_some_and(goes_on) {
                self.runs.push((row, file as u32, line));
            }
        }
        self.labels.try_reserve(rows.labels.len())?;
        self.labels.extend_from_slice(&rows.labels);
        self.matrix.extend(&rows.matrix, 0..rows.labels.len())
    }
}

impl Dataset {
    /// Reads one or more files and works out their schema. There must be two classes or more.
    ///
    /// Several files without a label column are labelled by their names.
    pub fn read(sources: &[Source], options: &Options) -> Result<Self> {
        let again = |source: &Source| source.rereadable().map_err(|error| source.blame(error));
        let sources: Vec<Source> = sources.iter().map(again).collect::<Result<_>>()?;
        let mut data = Self::new(load::infer(&sources, options)?);
        data.fill_gaps();
        Ok(data)
    }

    /// Reads files under a model's schema. Gaps take its means, and new classes are appended.
    pub fn read_with(schema: &Schema, sources: &[Source], options: &Options) -> Result<Self> {
        let mut data = Self::new(load::with_schema(schema, sources, options)?);
        data.rows.gaps = Vec::new();
        Ok(data)
    }

    fn new(loaded: Loaded<Rows>) -> Self {
        let Loaded { sink: mut rows, schema, notes, inputs, classes, index_shift, .. } = loaded;
        rows.labels.iter_mut().for_each(|label| *label = classes[*label as usize]);
        rows.matrix.indices.iter_mut().for_each(|index| *index -= index_shift);
        rows.matrix.width = schema.width();
        let files = inputs.iter().map(|input| input.source.name().to_owned()).collect();
        Self { schema, rows, notes, files }
    }

    /// Takes `width` values for each of `labels`, row after row. The columns are `x1`, `x2`, ….
    pub fn from_values(values: &[f32], width: usize, labels: &[impl ToString]) -> Result<Self> {
        let count = labels.len();
        if count == 0 || count > limits::ROWS || count.checked_mul(width) != Some(values.len()) {
            let values = values.len();
            return Err(error!(Usage, "{values} values do not make {count} rows of {width}"));
        } else if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            let error = error!(Invalid, "{} is not a finite number", values[at]);
            return Err(error.at_line((at / width + 1) as u64).at_column(at % width, ""));
        }
        let column = |n| Column { name: format!("x{n}"), role: Role::Number { mean: 0.0 } };
        let label = Column { name: "label".into(), role: Role::Label };
        let mut schema =
            Schema::new(Inputs::Table((1..=width).map(column).chain([label]).collect()))?;
        let (mut rows, mut met) = (Rows::new(&schema), Labels::default());
        for (label, line) in labels.iter().zip(1..) {
            let label = number::canonical(label.to_string().as_bytes(), b'.')?;
            rows.labels.push(met.number(&label, "", line)?);
        }
        let classes = met.settle(&mut schema, Some(LabelCase::Distinct))?;
        rows.labels.iter_mut().for_each(|label| *label = classes[*label as usize]);
        rows.matrix.values.reserve(values.len())?.extend_from_slice(values);
        rows.runs.push((0, 0, 1));
        let mut data = Self { schema, rows, notes: Vec::new(), files: vec!["memory".into()] };
        data.fit_means(0..count);
        Ok(data)
    }

    /// How the columns became features and classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows, at least 1.
    pub fn rows(&self) -> usize {
        self.rows.labels.len()
    }

    /// All the rows. Every value is finite.
    pub fn features(&self) -> Features<'_> {
        self.rows.matrix.view()
    }

    /// Each row's position in [`Schema::classes`].
    pub fn labels(&self) -> &[u32] {
        &self.rows.labels
    }

    /// The rows as slices, unless they are sparse.
    pub fn slices(&self) -> Result<std::slice::ChunksExact<'_, f32>> {
        match self.features() {
            Features::Dense(dense) => Ok(dense.values.chunks_exact(dense.width)),
            Features::Sparse(_) => Err(error!(Usage, "the rows are sparse; use `features`")),
        }
    }

    /// The rows as arrays, if they are dense and have `N` features.
    pub fn arrays<const N: usize>(&self) -> Result<&[[f32; N]]> {
        match self.slices().map(|_| self.schema.width())? {
            width if width == N => Ok(self.rows.matrix.values.as_chunks().0),
            width => Err(error!(Usage, "the rows have {width} features, not {N}")),
        }
    }

    /// The file that a row came from and its line there, or `None` if there is no such row.
    pub fn origin(&self, row: usize) -> Option<(&str, u64)> {
        let runs = &self.rows.runs;
        let (first, file, line) = runs[runs.partition_point(|run| run.0 as usize <= row) - 1];
        (row < self.rows())
            .then(|| (&*self.files[file as usize], line + (row - first as usize) as u64))
    }

    /// What was decided and repaired, for the report.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The same rows, with gaps filled by the means of `training_rows` alone, so that held-out rows
    /// do not leak into them. Copies nothing if there are no gaps.
    #[must_use]
    pub fn fitted_to(&self, training_rows: &[u32]) -> Cow<'_, Self> {
        let mut data = Cow::Borrowed(self);
        if !self.rows.gaps.is_empty() {
            data.to_mut().fit_to(training_rows);
        }
        data
    }

    /// [`Self::fitted_to`] in place.
    pub fn fit_to(&mut self, training_rows: &[u32]) {
        if !self.rows.gaps.is_empty() {
            let count = self.rows();
            self.fit_means(
                training_rows.iter().map(|&row| row as usize).filter(|&row| row < count),
            );
            self.fill_gaps();
        }
    }

    fn fit_means(&mut self, rows: impl Iterator<Item = usize>) {
        let Rows { matrix, gaps, .. } = &self.rows;
        let mut totals = vec![(0.0, 0.0); matrix.width];
        for row in rows {
            for ((sum, count), at) in totals.iter_mut().zip(row * matrix.width..) {
                if gaps.get(at / 64).is_none_or(|bits| bits >> (at % 64) & 1 == 0) {
                    (*sum, *count) = (*sum + f64::from(matrix.values[at]), *count + 1.0);
                }
            }
        }
        for (feature, mean) in self.schema.means_mut() {
            *mean = (totals[feature].0 / f64::max(totals[feature].1, 1.0)) as f32;
        }
    }

    fn fill_gaps(&mut self) {
        let Rows { matrix, gaps, .. } = &mut self.rows;
        let mut means = vec![0.0; if matrix.is_sparse() { 0 } else { matrix.width }];
        self.schema.means_mut().for_each(|(feature, mean)| means[feature] = *mean);
        for (word, &bits) in gaps.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            for at in (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| 64 * word + bit) {
                matrix.values[at] = means[at % matrix.width];
            }
        }
    }
}
