//! What the first lines of a training file say about it: its format, dialect and header.

use std::borrow::Cow;

use crate::blocks::{Blocks, count_lines, line_end, next_line};
use crate::cells::{Dialect, comment_sign, is_plain_comment};
use crate::error::error;
use crate::number::{self, could_be_thousands, is_gap};
use crate::options::plain_name;
use crate::{Decimal, Format, Map, Options, Result, Set, Source, libsvm, limits};

/// Rows, and cells in all, that are enough to tell a dialect by.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 2_000;
/// Rows that may stand above a header.
pub(crate) const TITLE_ROWS: usize = 30;

/// A source whose layout is known.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) source: Source,
    /// Bytes of text before the first row.
    pub(crate) start: usize,
    /// `None` for LIBSVM.
    pub(crate) table: Option<Table>,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) dialect: Dialect,
    /// Each column's heading, empty where there is none.
    pub(crate) names: Vec<String>,
    /// Where in this table each column of the schema is.
    pub(crate) places: Vec<Option<usize>>,
    /// Where the label is.
    pub(crate) label: Option<usize>,
}

impl Input {
    pub(crate) fn sniff(source: Source, options: &Options) -> Result<Self> {
        let mut blocks = Blocks::open(&source)?;
        let mut seen = 0;
        let head = loop {
            let head = blocks.head(seen)?;
            let rows = lines(head).filter(|line| !is_plain_comment(line)).take(TITLE_ROWS).count();
            let enough = rows == TITLE_ROWS || (rows > 2 && seen > 1 << 20);
            if enough || head.len() == seen || seen > 3 * limits::LINE_BYTES {
                break head;
            }
            seen = head.len();
        };
        if options
            .format
            .map_or_else(|| libsvm::detect(head) == Some(true), |f| f == Format::Libsvm)
        {
            options.check_for_libsvm()?;
            return Ok(Self { source, start: 0, table: None });
        }
        let (table, start) = sniff_table(head, options)?;
        Ok(Self { source, start, table: Some(table) })
    }

    /// Opens the source again, at its first row.
    pub(crate) fn reopen(&self) -> Result<Blocks> {
        Ok(self.enter(Blocks::open(&self.source).map_err(|error| self.source.blame(error))?))
    }

    /// Moves `blocks`, which is at the start of the source, to the first row.
    pub(crate) fn enter(&self, mut blocks: Blocks) -> Blocks {
        blocks.skip(self.start);
        blocks.dialect = self.table.as_ref().map(|table| table.dialect);
        blocks
    }
}

/// The lines that are not blank.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let (start, end) = (at, line_end(text, at));
        at = next_line(text, end);
        (start < text.len()).then(|| &text[start..end])
    });
    all.filter(|line| !line.trim_ascii().is_empty())
}

/// One row of a file's head.
pub(crate) struct Row<'a> {
    pub(crate) cells: Vec<Cow<'a, [u8]>>,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Row<'_> {
    /// Cells up to the last that is not empty.
    pub(crate) fn used(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(crate) fn line(&self, text: &[u8]) -> u64 {
        1 + count_lines(&text[..self.start])
    }

    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(crate) fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| cell)
    }

    /// The cells as `count` headings, with a suffix on any that repeats.
    pub(crate) fn names(&self, row_names: bool, count: usize) -> Vec<String> {
        let mut uses = Map::<String, usize>::default();
        let headings = (0..count - usize::from(row_names)).map(|column| {
            let name = String::from_utf8_lossy(self.cell(column)).into_owned();
            match uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(0) {
                uses if *uses == 0 || name.is_empty() => name,
                uses => format!("{name}.{uses}"),
            }
        });
        row_names.then(String::new).into_iter().chain(headings).collect()
    }
}

/// The rows from `at` on, without blank lines and comments. A row with bad quotes has no cells.
pub(crate) fn rows(text: &[u8], mut at: usize, delimiter: u8) -> impl Iterator<Item = Row<'_>> {
    let dialect = Dialect { delimiter, mark: b'.' };
    std::iter::from_fn(move || {
        while at < text.len() {
            let (start, line) = (at, &text[at..line_end(text, at)]);
            at = next_line(text, start + line.len());
            if is_plain_comment(line) || line.starts_with(b"sep=") {
                continue;
            }
            let Some((cells, end)) = dialect.split(text, start) else {
                return Some(Row { cells: Vec::new(), start, end: at });
            };
            at = end;
            if cells.iter().any(|cell| !cell.is_empty()) {
                return Some(Row { cells, start, end });
            }
        }
        None
    })
}

/// The delimiters that `text` may have, the likelier first.
pub(crate) fn delimiters(text: &[u8], options: &Options) -> Result<Vec<u8>> {
    match options.delimiter {
        Some(byte)
            if byte.is_ascii_alphanumeric() || b"\"\r\n.+-".contains(&byte) || byte > 127 =>
        {
            Err(error!(Usage, "--delimiter cannot be {:?}", char::from(byte)))
        }
        Some(delimiter) => Ok(vec![delimiter]),
        None => {
            let occurs = |byte: &u8| memchr::memchr(*byte, text).is_some();
            let tried =
                |byte: &u8| *byte == b',' || occurs(byte) || *byte == b' ' && occurs(&b'\t');
            Ok(b"\t;,| ".iter().copied().filter(tried).collect())
        }
    }
}

/// Whether a cell is a number with either decimal mark.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    !number::parse(cell, b'.').is_nan() || could_be_thousands(cell, b',')
}

pub(crate) fn is_word(cell: &[u8]) -> bool {
    !is_number(cell) && !is_gap(cell)
}

pub(crate) fn is_label_name(name: &str) -> bool {
    ["label", "class", "target"].iter().any(|label| name.eq_ignore_ascii_case(label))
}

/// The dialect of the rows from `start` on.
pub(crate) fn dialect(text: &[u8], start: usize, delimiter: u8, options: &Options) -> Dialect {
    let comma = options.decimal.map_or_else(
        || {
            let (mut commas, mut doubtful, mut points) = (0, 0, 0);
            let worth_a_look = delimiter != b',' || text[start..].contains(&b'"');
            let rows = rows(text, start, delimiter).take(SAMPLE_ROWS * usize::from(worth_a_look));
            for cell in rows.flat_map(|row| row.cells).filter(|cell| is_number(cell)) {
                match (cell.contains(&b','), could_be_thousands(&cell, b',')) {
                    (_, true) => doubtful += 1,
                    (true, _) => commas += 1,
                    _ => {
                        points +=
                            usize::from(cell.contains(&b'.') && !could_be_thousands(&cell, b'.'))
                    }
                }
            }
            commas > points || (delimiter == b';' && doubtful > 0 && points == 0)
        },
        |decimal| decimal == Decimal::Comma,
    );
    Dialect { delimiter, mark: if comma { b',' } else { b'.' } }
}

/// The most common length among `rows`, the greater of two that tie.
fn usual_length(rows: &[Row]) -> usize {
    let mut counts = Map::<usize, usize>::default();
    rows.iter().for_each(|row| *counts.entry(row.cells.len()).or_default() += 1);
    counts.into_iter().max_by_key(|&(length, count)| (count, length)).map_or(0, |usual| usual.0)
}

/// How well a delimiter does: it gives rows of one length, and cells that are numbers.
fn merit(rows: &[Row]) -> f64 {
    let length = usual_length(rows);
    let even = || rows.iter().filter(|row| row.cells.len() == length);
    let cells = || even().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
    let numbers = cells().filter(|cell| is_number(cell)).count() as f64;
    let share = even().count() as f64 / rows.len().max(1) as f64;
    if length < 2 { 0.0 } else { share * (1.0 + numbers / cells().count().max(1) as f64) }
}

fn sniff_table(text: &[u8], options: &Options) -> Result<(Table, usize)> {
    let mut best = (0.0, b',', None);
    for delimiter in delimiters(text, options)? {
        let (mut sample, mut cells) = (Vec::new(), 0);
        for row in rows(text, 0, delimiter).take(SAMPLE_ROWS) {
            if row.cells.len() > limits::COLUMNS {
                let error = error!(Limit, "more than the limit of {} columns", limits::COLUMNS);
                return Err(error.at_line(row.line(text)));
            } else if cells > SAMPLE_CELLS && sample.len() > TITLE_ROWS / (1 + cells / 200_000) + 2
            {
                break;
            }
            cells += row.cells.len();
            sample.push(row);
        }
        let merit = merit(&sample);
        if merit > best.0 || (best.0 == 0.0 && (delimiter == b',' || best.2.is_none())) {
            best = (merit, delimiter, Some(sample));
        }
    }
    let (delimiter, mut sample) = (best.1, best.2.unwrap_or_default());
    let length = usual_length(&sample).max(1);
    sample.retain(|row| row.cells.len() == length || comment_sign(&text[row.start..]).is_none());
    if sample.is_empty() {
        return Err(no_rows());
    }

    let (header, first) = find_header(&sample, length, options)?;
    let body = &sample[first..];
    let start = header.map_or_else(|| body.first().map_or(0, |row| row.start), |row| row.end);
    let mut columns = if body.is_empty() { 1 } else { usual_length(body).max(1) };
    // Separators that end every row add no columns.
    if body.iter().all(|row| row.cell(columns - 1).is_empty()) {
        let used = rows(text, start, delimiter).map(|row| row.used()).max();
        columns = columns.min(used.unwrap_or(1)).max(1);
    }
    let commented = header.is_none().then(|| commented_header(&text[..start], delimiter, columns));
    let names = match header {
        Some(header) if header.cells.len() + 1 == columns && has_row_names(body) => {
            header.names(true, columns)
        }
        Some(header) if header.cells.len() < columns => {
            let counts = format!("{} headings for {columns} columns", header.cells.len());
            let error = error!(Invalid, "there are {counts}; give each column a heading");
            return Err(error.at_line(header.line(text)));
        }
        Some(header) => header.names(false, columns.max(header.used())),
        None => (commented.flatten().filter(|_| options.header.is_none()))
            .unwrap_or_else(|| vec![String::new(); columns]),
    };
    let (dialect, places) = (dialect(text, start, delimiter, options), 0..names.len());
    Ok((Table { dialect, places: places.map(Some).collect(), names, label: None }, start))
}

pub(crate) fn no_rows() -> crate::Error {
    error!(Invalid, "there are no rows of data")
}

fn has_row_names(body: &[Row]) -> bool {
    let names: Set<&[u8]> = body.iter().map(|row| row.cell(0)).collect();
    names.len() == body.len() && !names.iter().any(|name| is_number(name) && name.contains(&b'.'))
}

/// Headings in a comment just above the rows, which is how NumPy writes them.
fn commented_header(above: &[u8], delimiter: u8, columns: usize) -> Option<Vec<String>> {
    let line = lines(above).last()?;
    let row = rows(&line[comment_sign(line)?..], 0, delimiter).next()?;
    let names = row.names(false, columns);
    let prose = delimiter == b' ' || names.iter().any(|name| name.contains(' '));
    let fits = row.used() == columns && row.cells.iter().all(|cell| is_word(cell));
    (fits && (!prose || names.iter().any(|name| is_label_name(name)))).then_some(names)
}

/// The header, if there is one, and the position in `sample` of the first row of data.
fn find_header<'a>(
    sample: &'a [Row<'a>],
    length: usize,
    options: &Options,
) -> Result<(Option<&'a Row<'a>>, usize)> {
    // A title is a lone piece of text. Other short lines pass for titles only above a header.
    let is_title = |row: &Row| length > 1 && row.filled() == 1 && is_word(row.cell(0));
    let top = sample.iter().position(|row| !is_title(row)).unwrap_or(0);
    let rest = sample.get(top + 1..).unwrap_or_default();
    let count = |column, test: fn(&[u8]) -> bool| {
        rest.iter().filter(|row| row.cells.len() >= length && test(row.cell(column))).count()
    };
    let is_numeric = |&column: &usize| match count(column, is_number) {
        numbers if 2 * numbers > rest.len() => true,
        numbers => numbers > count(column, is_word),
    };
    let numeric: Vec<usize> = (0..length).filter(is_numeric).collect();
    let over_numbers = |row: &Row, test: fn(&[u8]) -> bool| {
        numeric.iter().filter(|&&column| test(row.cell(column))).count()
    };
    let is_data = |row: &Row| {
        row.cells.len() >= length && over_numbers(row, is_number) > over_numbers(row, is_word)
    };

    let above_data = sample.iter().take(TITLE_ROWS).take_while(|row| !is_data(row)).enumerate();
    let wordy = above_data.filter(|(_, row)| {
        let words = over_numbers(row, is_word);
        words > 0 && 2 * row.filled() > length && over_numbers(row, is_number) == 0
            || 2 * words > numeric.len()
    });
    let fullest = wordy.min_by_key(|(_, row)| length.saturating_sub(row.filled()));
    let header = match (options.header, fullest) {
        (Some(false), _) => None,
        (_, Some((position, _))) => Some(position),
        (Some(true), None) => Some(top),
        (None, None) => stands_apart(&sample[top], rest, numeric.is_empty())?.then_some(top),
    };
    Ok((header.map(|position| &sample[position]), header.map_or(top, |position| position + 1)))
}

/// Whether `first` is a header, though it has no words above columns of numbers.
fn stands_apart(first: &Row, rest: &[Row], all_text: bool) -> Result<bool> {
    let recurs = |&column: &usize| rest.iter().any(|row| row.cell(column) == first.cell(column));
    let words = || (0..first.cells.len()).filter(|&column| is_word(first.cell(column)));
    let is_label =
        |column| is_label_name(&plain_name(&String::from_utf8_lossy(first.cell(column))));
    let (recurring, count) = (words().filter(recurs).count(), words().count());
    if recurring == 0 && words().any(|column| is_label(column) && count > 1) {
        return Ok(true);
    } else if all_text && count == first.filled() {
        return match recurring {
            0 => Ok(count > 0),
            _ if 2 * recurring >= count => Ok(false),
            _ => Err(error!(
                Ambiguous,
                "the first row may be headings or data; give --header yes or --header no"
            )),
        };
    }

    // Headings that are numbers: 0, 1, 2 from a data frame, or wavelengths from a spectrometer.
    let numbers = first.cells.iter().map(|cell| number::parse(cell, b'.'));
    let numbers: Vec<f32> = numbers.filter(|value| value.is_finite()).collect();
    let counts_up = numbers.first().is_some_and(|start| [0.0, 1.0].contains(start))
        && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let fractions =
        |row: &Row| row.cells.iter().any(|cell| is_number(cell) && cell.contains(&b'.'));
    let measured =
        rest.len() >= 10 && rest.iter().filter(|row| fractions(row)).count() * 10 > rest.len() * 9;
    let heads_classes = |column: usize| {
        let below: Set<&[u8]> = rest.iter().map(|row| row.cell(column)).collect();
        is_label(column) || (numbers.len() > 5 && below.len() * 5 <= rest.len())
    };
    let headed = recurring == 0 && words().any(heads_classes);
    let rising = numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b);
    Ok(rising && (headed || counts_up && (numbers.len() > 7 || measured && numbers.len() > 2)))
}
