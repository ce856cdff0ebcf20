//! Finding a schema's columns in a new file.
//!
//! The decision is made on the first row of data, so that a live source is answered at once.

use crate::blocks::Blocks;
use crate::cells::{Dialect, comment_sign, plural};
use crate::error::{describe_column, error, list};
use crate::layout::{self, Input, Row, TITLE_ROWS, Table, is_label_name, is_number, is_word};
use crate::options::plain_name;
use crate::schema::{Column, Role};
use crate::{
    Error, ErrorKind, Format, Map, Options, Result, Schema, Set, Source, libsvm, limits, number,
};

/// Where each column of the schema is in a table, and where the label is.
type Places = (Vec<Option<usize>>, Option<usize>);

/// Opens `source` at its first row.
pub(crate) fn open(
    schema: &Schema,
    source: &Source,
    options: &Options,
    labelled: bool,
) -> Result<(Input, Blocks)> {
    let matcher = Matcher::new(schema, options, labelled);
    let (mut blocks, mut seen) = (Blocks::open(source)?, 0);
    let (table, start) = loop {
        let head = blocks.head(seen)?;
        let ended = std::mem::replace(&mut seen, head.len()) == head.len();
        if matcher.is_libsvm(head) {
            options.check_for_libsvm()?;
            if schema.columns().iter().any(|c| !matches!(c.role, Role::Number { .. } | Role::Label))
            {
                let why = "it has categories or columns that were left out";
                return Err(error!(
                    Invalid,
                    "the model cannot read LIBSVM, as {why}; give a table"
                ));
            }
            break (None, 0);
        }
        if let Some((table, start)) = matcher.table(head, ended || seen > 3 * limits::LINE_BYTES)? {
            break (Some(table), start);
        }
    };
    let input = Input { source: source.clone(), start, table };
    let blocks = input.enter(blocks);
    Ok((input, blocks))
}

/// Where each of `wanted` is among `names`: spelled alike, or else nearly alike.
/// A column without a heading is found only in its own place.
pub(crate) fn by_name(wanted: &[&str], names: &[String]) -> Vec<Option<usize>> {
    let mut exact: Map<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let mut places: Vec<Option<usize>> = (wanted.iter().enumerate())
        .map(|(index, &name)| match name {
            "" => names.get(index).filter(|name| name.is_empty()).map(|_| index),
            _ => exact.swap_remove(name),
        })
        .collect();
    let mut near: Map<_, _> = exact.into_iter().map(|(name, at)| (plain_name(name), at)).collect();
    near.swap_remove("");
    for (place, name) in places.iter_mut().zip(wanted) {
        *place = place.or_else(|| near.swap_remove(&plain_name(name)));
    }
    places
}

struct Matcher<'a> {
    schema: &'a Schema,
    options: &'a Options,
    labelled: bool,
    /// The headings of the columns that give features.
    needed: Set<String>,
    /// Every category and class.
    values: Set<&'a [u8]>,
}

/// The outcome of trying one delimiter.
struct Attempt {
    /// Headings recognised, then how well the first row fits. The greatest wins.
    rank: (usize, usize),
    /// The table and the offset of its first row, or `None` until more text has come.
    found: Result<Option<(Table, usize)>>,
}

impl<'a> Matcher<'a> {
    fn new(schema: &'a Schema, options: &'a Options, labelled: bool) -> Self {
        let used = || schema.columns().iter().filter(|column| column.width() > 0);
        let needed = used().filter(|c| !c.name.is_empty()).map(|c| plain_name(&c.name)).collect();
        let levels = used().flat_map(Column::levels).chain(schema.classes());
        let values = levels.filter(|value| !value.is_empty()).map(String::as_bytes).collect();
        Self { schema, options, labelled, needed, values }
    }

    fn is_libsvm(&self, head: &[u8]) -> bool {
        // Labels alone are rows of zeros.
        let label_alone = || {
            let first = layout::lines(head).find(|line| comment_sign(line).is_none());
            let is_label = |line: &[u8]| {
                self.values.contains(line)
                    || number::parse(line, b'.').is_finite() && !line.contains(&b',')
            };
            self.schema.is_sparse() && first.is_some_and(|line| is_label(line.trim_ascii()))
        };
        match self.options.format {
            Some(format) => format == Format::Libsvm,
            None => libsvm::detect(head).unwrap_or_else(label_alone),
        }
    }

    fn table(&self, text: &[u8], ended: bool) -> Result<Option<(Table, usize)>> {
        let delimiters = layout::delimiters(text, self.options)?;
        let attempts = delimiters.iter().rev().map(|&byte| self.attempt(text, byte, ended));
        attempts.max_by_key(|attempt| attempt.rank).map_or(Ok(None), |best| best.found)
    }

    fn attempt(&self, text: &[u8], delimiter: u8, ended: bool) -> Attempt {
        let whole =
            if ended { text.len() } else { Dialect { delimiter, mark: b'.' }.whole_rows(text) };
        let (above, first) = self.up_to_data(&text[..whole], delimiter);
        let (header, data) = self.sort_out(&above, first.as_ref());
        let found = match (header, data) {
            (_, None) if !ended && above.len() < TITLE_ROWS => Ok(None),
            (Some(header), _) if data.is_some() || above.len() == 1 || self.is_header(header) => {
                let names = self.names(header, data);
                self.table_of(names, data, text, header, delimiter, header.end).map(Some)
            }
            (None, Some(row)) => {
                // An empty cell at the end may be a gap, or follow a separator that ends the row.
                let with = |count| {
                    self.table_of(vec![String::new(); count], data, text, row, delimiter, row.start)
                };
                let fewer = row.cells.len().saturating_sub(1).max(row.used());
                let retry = |error: Error| match error.kind() {
                    ErrorKind::Ambiguous => Err(error),
                    _ => with(fewer).or(Err(error)),
                };
                with(row.cells.len()).or_else(retry).map(Some)
            }
            _ if above.is_empty() => Err(layout::no_rows()),
            _ => Err(error!(Invalid, "none of the first rows has the model's headings or values")),
        };
        let cells = data.or(header).map_or(0, Row::used);
        let fit = match &found {
            Ok(Some((table, _))) if cells <= table.names.len() => usize::MAX,
            _ => 2 * cells + usize::from(delimiter == b','),
        };
        Attempt { rank: (header.map_or(0, |row| self.headings(row)), fit), found }
    }

    /// The rows above the first that looks like data, and that row.
    fn up_to_data<'t>(&self, text: &'t [u8], delimiter: u8) -> (Vec<Row<'t>>, Option<Row<'t>>) {
        let mut above = Vec::new();
        for row in layout::rows(text, 0, delimiter).take(TITLE_ROWS) {
            let is_data = match self.options.header {
                Some(true) if above.is_empty() => false,
                _ if self.is_comment(&row, text) => continue,
                Some(false) if row.cells.len() > 1 => true,
                _ => above.last().is_some_and(|row| self.is_header(row)) || self.is_data(&row),
            };
            if is_data {
                return (above, Some(row));
            }
            above.push(row);
        }
        (above, None)
    }

    /// Whether `row` starts with a comment sign and is neither a header nor a row of values.
    fn is_comment(&self, row: &Row, text: &[u8]) -> bool {
        comment_sign(&text[row.start..]).is_some() && self.headings(row) == 0 && !self.is_data(row)
    }

    /// The header and the first row. Without a header only a title may be passed over, because
    /// to lose a damaged row would shift every answer after it.
    fn sort_out<'r>(
        &self,
        above: &'r [Row<'r>],
        data: Option<&'r Row<'r>>,
    ) -> (Option<&'r Row<'r>>, Option<&'r Row<'r>>) {
        let named = above.iter().rev().max_by_key(|row| self.headings(row));
        let length = data.map_or(1, |row| row.used().min(2));
        let mut untitled =
            above.iter().filter(|row| row.filled() >= length || row.cells.is_empty());
        let damaged = untitled.clone().find(|row| self.evidence(row) > 0 && !has_label_name(row));
        match named.filter(|row| self.headings(row) > 0) {
            None if damaged.is_some() && data.is_some() && self.options.header != Some(true) => {
                (None, damaged)
            }
            named => (named.or(untitled.next_back()), data),
        }
    }

    /// The table with these headings, which are those of `row` or empty, and its offset.
    fn table_of(
        &self,
        names: Vec<String>,
        data: Option<&Row>,
        text: &[u8],
        row: &Row,
        delimiter: u8,
        start: usize,
    ) -> Result<(Table, usize)> {
        let (places, label) = self.places(&names, data).map_err(|e| e.at_line(row.line(text)))?;
        let dialect = layout::dialect(text, start, delimiter, self.options);
        Ok((Table { dialect, names, places, label }, start))
    }

    /// How many cells of `row` could be values of the model's columns.
    fn evidence(&self, row: &Row) -> usize {
        let known = |cell: &[u8]| !cell.is_empty() && !is_word(cell) || self.values.contains(cell);
        row.cells.iter().filter(|cell| known(cell)).count()
    }

    /// How many needed headings `row` has. A value is a heading only if all the others are there.
    fn headings(&self, row: &Row) -> usize {
        let plain = row.cells.iter().map(|cell| plain_name(&String::from_utf8_lossy(cell)));
        let found = plain.filter(|name| self.needed.contains(name)).collect::<Set<_>>().len();
        let doubtful = found < self.needed.len() && 2 * self.evidence(row) > row.filled();
        if doubtful || self.options.header == Some(false) { 0 } else { found }
    }

    fn is_header(&self, row: &Row) -> bool {
        2 * self.headings(row) > self.needed.len()
    }

    fn is_data(&self, row: &Row) -> bool {
        let features = self.schema.columns().iter().filter(|column| column.width() > 0).count();
        let enough =
            if self.schema.is_sparse() { row.filled() } else { row.filled().min(features) };
        2 * self.evidence(row) > enough
            && !self.is_header(row)
            && (!has_label_name(row)
                || self.schema.classes().iter().any(|class| is_label_name(class)))
    }

    fn names(&self, header: &Row, data: Option<&Row>) -> Vec<String> {
        let count = header.cells.len();
        let first = self.schema.columns().first();
        let trained_with_them = first.is_some_and(|c| c.name.is_empty() && !self.needed.is_empty());
        let row_names = data.is_some_and(|row| {
            let is_name = trained_with_them || row.cell(0) == b"1" && !is_number(header.cell(0));
            row.used() == count + 1 && is_name
        });
        match row_names {
            true => header.names(true, count + 1),
            false => header.names(false, header.used().max(data.map_or(0, Row::used).min(count))),
        }
    }

    fn places(&self, names: &[String], data: Option<&Row>) -> Result<Places> {
        let picked = self.options.pick(names)?;
        let columns = self.schema.columns();
        let headed_label = || names.iter().position(|name| is_label_name(name));
        let (places, label) = if self.needed.is_empty() || names.iter().all(String::is_empty) {
            let label = picked.label.or_else(headed_label);
            let free = (0..names.len()).filter(|column| !picked.ignore.contains(column));
            self.by_position(&free.collect::<Vec<_>>(), label, data)?
        } else {
            let wanted: Vec<&str> = columns.iter().map(|column| &*column.name).collect();
            let places = by_name(&wanted, names);
            let lacking = |&index: &usize| columns[index].width() > 0 && places[index].is_none();
            let missing = (0..columns.len()).filter(lacking);
            let missing = list(missing.map(|index| match wanted[index] {
                "" => describe_column(index, ""),
                name => crate::error::quote(name),
            }));
            if !missing.is_empty() {
                return Err(error!(Invalid, "the header lacks {missing}, which the model needs"));
            }
            let own = self.schema.label_position().and_then(|index| places[index]);
            let other = headed_label().filter(|&column| !places.contains(&Some(column)));
            (places, picked.label.or(own).or(other))
        };
        if self.labelled
            && label.is_none()
            && !self.schema.labelled_by_file()
            && !self.options.label_by_file
        {
            let name = self.schema.label_name().map(crate::error::quote).unwrap_or_default();
            let advice = "add it, or give --label COLUMN or --label-by-file";
            let column = format!("label column {name}");
            return Err(error!(Invalid, "there is no {}; {advice}", column.trim_end()));
        }
        Ok((places, label.filter(|_| !self.options.label_by_file)))
    }

    /// Takes `free` to be the training file's columns in their order, with or without the label
    /// and with or without those that were left out.
    fn by_position(
        &self,
        free: &[usize],
        label: Option<usize>,
        data: Option<&Row>,
    ) -> Result<Places> {
        let mut free = free.to_vec();
        free.retain(|&column| Some(column) != label);
        let (columns, count) = (self.schema.columns(), free.len());
        let wrong_count = |features: usize| {
            let has = format!("the row has {count} cell{}", plural(count));
            let needs = format!("the model needs {features}, and perhaps a label");
            error!(Invalid, "{has}, but {needs}; correct it, or leave some out with --ignore")
        };
        if self.schema.is_sparse() {
            let width = self.schema.width();
            let spare = free.pop_if(|_| label.is_none() && count == width + 1);
            self.check_label(spare, data)?;
            return match free.len() == width {
                true => Ok((free.into_iter().map(Some).collect(), label.or(spare))),
                false => Err(wrong_count(width)),
            };
        }

        let mut fits: Vec<Places> = Vec::new();
        for (with_label, with_unused) in
            [(true, true), (true, false), (false, true), (false, false)]
        {
            let present = |column: &Column| match column.role {
                Role::Label => with_label && label.is_none(),
                Role::Unused => with_unused,
                _ => true,
            };
            if columns.iter().filter(|column| present(column)).count() == count {
                let mut free = free.iter().copied();
                let mut place = |column| present(column).then(|| free.next()).flatten();
                let mut places: Vec<_> = columns.iter().map(&mut place).collect();
                let own = self.schema.label_position().and_then(|index| places[index].take());
                places
                    .iter_mut()
                    .zip(columns)
                    .filter(|(_, c)| c.width() == 0)
                    .for_each(|(place, _)| *place = None);
                if fits.iter().all(|fit| fit.0 != places) {
                    fits.push((places, label.or(own)));
                }
            }
        }
        // One spare cell may be the label, or a column that was left out.
        if let ([(_, Some(label)), _], Some(row), false) = (&fits[..], data, self.labelled) {
            match (self.is_class(row.cell(*label)), row.cell(*label)) {
                (true, cell) if !is_number(cell) => {}
                (false, cell) if !number::is_gap(cell) => drop(fits.remove(0)),
                _ => return Err(doubtful_label(*label)),
            }
        }
        let features = columns.iter().filter(|column| column.width() > 0).count();
        let fit = fits.into_iter().next().ok_or_else(|| wrong_count(features))?;
        self.check_label(fit.1.filter(|_| label.is_none()), data).map(|()| fit)
    }

    fn is_class(&self, cell: &[u8]) -> bool {
        number::canonical(cell, b'.').is_ok_and(|name| self.schema.class_index(&name).is_some())
    }

    /// Refuses to take a measurement for the label: the spare column is then another one, such
    /// as a time in front, and every feature would be read from the wrong place.
    fn check_label(&self, label: Option<usize>, data: Option<&Row>) -> Result<()> {
        let (Some(label), Some(row)) = (label, data) else { return Ok(()) };
        let cell = row.cell(label);
        let numbered = self.schema.classes().iter().any(|class| is_number(class.as_bytes()));
        let new_class = self.labelled && numbered && number::parse(cell, b'.').fract() == 0.0;
        match is_number(cell) && !self.is_class(cell) && !new_class {
            true => Err(doubtful_label(label)),
            false => Ok(()),
        }
    }
}

fn doubtful_label(label: usize) -> Error {
    let (column, advice) = (label + 1, "give --label COLUMN or --ignore COLUMN");
    error!(Ambiguous, "there is a cell to spare, and column {column} may be no label; {advice}")
}

fn has_label_name(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_label_name(&String::from_utf8_lossy(cell)))
}
