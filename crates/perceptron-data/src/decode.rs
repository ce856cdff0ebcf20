//! A block of text to rows of features under a schema. Every reader ends here.

use crate::blocks::{BLOCK_BYTES, Block, line_end, next_line};
use crate::cells::Cells;
use crate::error::error;
use crate::layout::{Input, Table};
use crate::libsvm::Entries;
use crate::matrix::Matrix;
use crate::note::Misfits;
use crate::number::{canonical, folded, is_gap, is_total, not_a_number};
use crate::schema::{Inputs, Role};
use crate::{Map, Options, Result, Schema, Set, limits};

/// Stands in [`Decoded::labels`] for a row without a label.
pub(crate) const NO_LABEL: u32 = u32::MAX;

/// The rows of one block.
#[derive(Debug, Default)]
pub(crate) struct Decoded {
    pub(crate) matrix: Matrix,
    pub(crate) lines: Vec<u64>,
    /// Positions in `names`.
    pub(crate) labels: Vec<u32>,
    /// Each label as it was spelled, with its class name and first line.
    pub(crate) names: Map<Vec<u8>, (String, u64)>,
    /// The positions in the matrix of the numbers that were missing.
    pub(crate) gaps: Vec<usize>,
    pub(crate) misfits: Misfits,
    pub(crate) skipped: u64,
    /// Whether LIBSVM index 0 occurs, and the highest that does.
    pub(crate) indices: (bool, u32),
    pub(crate) cells: Cells,
    entries: Entries,
}

/// What to do about labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Labelling {
    Ignore,
    /// Rows without one are kept.
    Read,
    /// Rows without one are skipped.
    Require,
}

#[derive(Clone, Debug)]
enum Step {
    /// Neighbouring columns of numbers, by the first one's place, and the means for their gaps.
    Numbers(usize, Vec<f32>),
    Categories(usize, Levels),
}

#[derive(Clone, Debug)]
struct Levels {
    exact: Set<Vec<u8>>,
    /// Each level by its folded name, or `None` where two share one.
    near: Map<String, Option<usize>>,
}

impl Levels {
    fn new(levels: &[String]) -> Self {
        let mut near = Map::default();
        for (index, level) in levels.iter().enumerate() {
            near.entry(folded(level)).and_modify(|twin| *twin = None).or_insert(Some(index));
        }
        Self { exact: levels.iter().map(|level| level.clone().into_bytes()).collect(), near }
    }

    fn find(&self, cell: &[u8], mark: u8) -> Result<Option<usize>> {
        if let Some(level) = self.exact.get_index_of(cell) {
            return Ok(Some(level));
        }
        let name = if is_gap(cell) { String::new() } else { canonical(cell, mark)? };
        Ok(self.exact.get_index_of(name.as_bytes()).or_else(|| *self.near.get(&folded(&name))?))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    pub(crate) input: Input,
    /// The shape of the rows, without the rest of the schema.
    empty: Matrix,
    steps: Vec<Step>,
    labelling: Labelling,
    by_file: bool,
    first_index: u32,
    /// The schema is still being learned, so an index beyond it is past the limit.
    pub(crate) open_ended: bool,
}

impl Decoder {
    pub(crate) fn new(
        schema: &Schema,
        input: Input,
        options: &Options,
        labelling: Labelling,
    ) -> Self {
        let mut steps = Vec::new();
        let places = input.table.iter().flat_map(|table| &table.places).enumerate();
        for (index, place) in places.filter_map(|(index, place)| Some((index, (*place)?))) {
            let sparse = &Role::Number { mean: 0.0 };
            match (schema.columns().get(index).map_or(sparse, |c| &c.role), steps.last_mut()) {
                (Role::Number { mean }, Some(Step::Numbers(first, means)))
                    if *first + means.len() == place =>
                {
                    means.push(*mean);
                }
                (Role::Number { mean }, _) => steps.push(Step::Numbers(place, vec![*mean])),
                (Role::Categories(levels), _) => {
                    steps.push(Step::Categories(place, Levels::new(levels)));
                }
                (Role::Label | Role::Unused, _) => {}
            }
        }
        let empty = Matrix::new(schema);
        let by_file = input.table.as_ref().map_or(options.label_by_file, |t| t.label.is_none());
        let first_index = match schema.inputs {
            Inputs::Libsvm { first_index, .. } => first_index,
            Inputs::Table(_) => 1,
        };
        Self { input, empty, steps, labelling, by_file, first_index, open_ended: false }
    }

    /// How much text to take at a time, so that it cannot swell to more than a few megabytes.
    pub(crate) fn block_bytes(&self) -> usize {
        let columns = self.input.table.as_ref().map_or(1, |table| table.names.len());
        match self.empty.width / columns {
            swell @ 9.. if !self.empty.is_sparse() => (8 * BLOCK_BYTES / swell).max(1),
            _ => block_bytes(columns),
        }
    }

    /// Replaces the rows in `out`. After an error, the rows before it are there.
    pub(crate) fn decode(&self, block: &Block, out: &mut Decoded) -> Result<()> {
        let result = match &self.input.table {
            Some(table) => {
                let read = out.cells.read(block, table.dialect, table.names.len());
                self.encode(block, table, out).and(read)
            }
            None => self.libsvm(block, out),
        };
        result.map_err(|error| self.input.source.blame(error))
    }

    fn clear(&self, out: &mut Decoded) {
        out.matrix.reset_like(&self.empty);
        out.lines.clear();
        out.labels.clear();
        out.names.clear();
        out.gaps.clear();
        (out.misfits, out.skipped, out.indices) = Default::default();
    }

    /// The label's number in this block, or `None` if its row is to be skipped.
    fn label(&self, text: &[u8], mark: u8, line: u64, out: &mut Decoded) -> Result<Option<u32>> {
        let text = if self.by_file { self.input.source.stem().as_bytes() } else { text };
        if self.labelling == Labelling::Ignore {
            Ok(Some(NO_LABEL))
        } else if let Some(number) = out.names.get_index_of(text) {
            Ok(Some(number as u32))
        } else if self.by_file || !is_gap(text) {
            let name = canonical(text, mark)?;
            Ok(Some(out.names.insert_full(text.to_vec(), (name, line)).0 as u32))
        } else {
            out.skipped += u64::from(self.labelling == Labelling::Require);
            Ok((self.labelling == Labelling::Read).then_some(NO_LABEL))
        }
    }

    /// Turns the cells that `out` holds into its rows.
    pub(crate) fn encode(&self, block: &Block, table: &Table, out: &mut Decoded) -> Result<()> {
        self.clear(out);
        let cells = std::mem::take(&mut out.cells);
        let result = (0..cells.lines.len()).try_for_each(|row| {
            let length = out.matrix.values.len();
            self.encode_row(block, table, &cells, row, out).map_err(|error| {
                out.matrix.values.truncate(length);
                error.at_line(cells.lines[row])
            })
        });
        if let Some(line) = out.lines.last().filter(|&line| Some(line) == cells.lines.last()) {
            let heading = cells.text(block, table.dialect, cells.values.len() - table.names.len());
            let is_feature = |step: &Step| matches!(step, Step::Categories(0, _));
            let is_unused = table.label != Some(0) && !self.steps.iter().any(is_feature);
            out.misfits.total = (is_unused && is_total(&heading)).then_some(*line);
        }
        out.cells = cells;
        result
    }

    fn encode_row(
        &self,
        block: &Block,
        table: &Table,
        cells: &Cells,
        row: usize,
        out: &mut Decoded,
    ) -> Result<()> {
        let (first, line, mark) = (row * table.names.len(), cells.lines[row], table.dialect.mark);
        let text = |place| cells.text(block, table.dialect, first + place);
        let at =
            |place: usize| move |error: crate::Error| error.at_column(place, &table.names[place]);
        let label = match table.label.filter(|_| self.labelling != Labelling::Ignore) {
            Some(place) => self.label(&text(place), mark, line, out).map_err(at(place))?,
            None => self.label(&[], mark, line, out)?,
        };
        let Some(label) = label else { return Ok(()) };

        let row_start = out.matrix.values.len();
        let values = out.matrix.values.reserve(self.empty.width)?;
        let origin = values.len() - row_start;
        for step in &self.steps {
            let start = values.len();
            match step {
                Step::Numbers(place, means) => {
                    let numbers = &cells.values[first + place..][..means.len()];
                    values.extend_from_slice(numbers);
                    if numbers.iter().fold(true, |all, value| all & value.is_finite()) {
                        continue;
                    }
                    for offset in (0..numbers.len()).filter(|&at| !numbers[at].is_finite()) {
                        let cell = text(place + offset);
                        if !is_gap(&cell) {
                            return Err(at(place + offset)(not_a_number(&cell, mark, "")));
                        } else if self.empty.is_sparse() {
                            let why = "a model trained on LIBSVM has no mean for it";
                            return Err(at(place + offset)(error!(
                                Invalid,
                                "fill this gap: {why}"
                            )));
                        }
                        values[start + offset] = means[offset];
                        out.gaps.push(start + offset - origin);
                    }
                }
                Step::Categories(place, levels) => {
                    let cell = text(*place);
                    values.resize(start + levels.exact.len(), 0.0);
                    if let Some(level) = levels.find(&cell, mark).map_err(at(*place))? {
                        values[start + level] = 1.0;
                    } else {
                        let column = (*place, table.names[*place].clone());
                        let first = || (String::from_utf8_lossy(&cell).into_owned(), 0);
                        out.misfits.categories.entry(column).or_insert_with(first).1 += 1;
                    }
                }
            }
        }
        out.matrix.end_dense_row(row_start);
        out.lines.push(line);
        out.labels.push(label);
        Ok(())
    }

    fn libsvm(&self, block: &Block, out: &mut Decoded) -> Result<()> {
        self.clear(out);
        let (text, mut at, mut line) = (&block.text[..], 0, block.line);
        while at < text.len() {
            let end = line_end(text, at);
            self.libsvm_row(text, at..end, line, out).map_err(|error| error.at_line(line))?;
            (at, line) = (next_line(text, end), line + 1);
        }
        Ok(())
    }

    fn libsvm_row(
        &self,
        text: &[u8],
        span: std::ops::Range<usize>,
        line: u64,
        out: &mut Decoded,
    ) -> Result<()> {
        let Some(label) = out.entries.read(text, span.start, span.end)? else { return Ok(()) };
        let Some(label) = self.label(label, b'.', line, out)? else { return Ok(()) };
        let entries = &mut out.entries;
        if let (Some(&lowest), Some(&highest)) = (entries.indices.first(), entries.indices.last()) {
            out.indices = (out.indices.0 || lowest == 0, out.indices.1.max(highest));
            let known = self.first_index..self.first_index + self.empty.width as u32;
            if !known.contains(&lowest) || !known.contains(&highest) {
                if self.open_ended {
                    let (limit, advice) = (limits::SPARSE_INDEX, "number the features afresh");
                    return Err(error!(Limit, "an index is past the limit of {limit}; {advice}"));
                } else if !self.empty.is_sparse() && lowest == 0 {
                    let why = "the model was trained on a table, whose features count from 1";
                    return Err(error!(Ambiguous, "index 0 has no meaning here: {why}"));
                }
                let count = entries.indices.len();
                entries.retain(|index, _| known.contains(&index));
                out.misfits.entries += (count - entries.indices.len()) as u64;
            }
        }
        if entries.values.contains(&0.0) && self.empty.is_sparse() {
            entries.retain(|_, value| value != 0.0);
        }
        entries.indices.iter_mut().for_each(|index| *index -= self.first_index);
        out.matrix.push(&entries.indices, &entries.values)?;
        out.lines.push(line);
        out.labels.push(label);
        Ok(())
    }
}

/// Wide tables get larger blocks, so that the work for each column of a block stays small.
pub(crate) fn block_bytes(columns: usize) -> usize {
    (columns * 256).clamp(BLOCK_BYTES, 4 * BLOCK_BYTES)
}
