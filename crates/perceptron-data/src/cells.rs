//! A table's text cut into cells.
//!
//! Numbers are read while the cell's end is still being looked for, which is what makes this
//! faster than a CSV library followed by a float parser. Quotes follow RFC 4180, with padding.

use std::borrow::Cow;
use std::mem::take;

use memchr::{memchr, memchr2, memrchr2};

use crate::blocks::{Block, count_lines, line_end, next_line};
use crate::error::error;
use crate::{Result, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub(crate) delimiter: u8,
    /// The decimal mark.
    pub(crate) mark: u8,
}

fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(text.get(at), None | Some(b'\n' | b'\r'))
}

/// The length of the comment sign that `line` starts with.
pub(crate) fn comment_sign(line: &[u8]) -> Option<usize> {
    match line {
        [b'#' | b'%', ..] => Some(1),
        [b'/', b'/', ..] => Some(2),
        _ => None,
    }
}

/// Whether `line` is a comment in any table. `#fff,1,2` is one only where it is not a full row.
pub(crate) fn is_plain_comment(line: &[u8]) -> bool {
    comment_sign(line).is_some_and(|sign| ends_line(line, sign) || b" #%/".contains(&line[sign]))
}

/// Where the quoted cell that opens at `open` closes.
fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// Drops spaces, those that do not break included, from both ends.
fn trim(cell: &[u8]) -> &[u8] {
    match cell.is_ascii() {
        true => cell.trim_ascii(),
        false => std::str::from_utf8(cell).map_or(cell.trim_ascii(), |text| text.trim().as_bytes()),
    }
}

impl Dialect {
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.delimiter != b'\t')
    }

    fn is_delimiter(self, byte: u8) -> bool {
        byte == self.delimiter || (byte == b'\t' && self.delimiter == b' ')
    }

    fn skip_padding(self, text: &[u8], at: usize) -> usize {
        at + text[at..].iter().take_while(|&&byte| self.is_padding(byte)).count()
    }

    /// The cell at `at` and where it ends, or `None` if its quotes are wrong.
    fn cell(self, text: &[u8], at: usize) -> Option<(Cow<'_, [u8]>, usize)> {
        let start = self.skip_padding(text, at);
        let ends = |at: usize| ends_line(text, at) || self.is_delimiter(text[at]);
        if text.get(start) != Some(&b'"') {
            let end = (start..).find(|&at| ends(at))?;
            return Some((trim(&text[start..end]).into(), end));
        }
        let close = closing_quote(text, start)?;
        let end = (close + 1..).find(|&at| ends(at) || !self.is_padding(text[at]))?;
        let inside = trim(&text[start + 1..close]);
        let mut second = false;
        let undoubled = inside.iter().copied().filter(|&byte| {
            second = byte == b'"' && !second;
            byte != b'"' || second
        });
        let cell = if inside.contains(&b'"') { undoubled.collect() } else { inside.into() };
        ends(end).then_some((cell, end))
    }

    /// Appends the row at `at` to `cells`, and returns its end and the line ends inside it.
    #[inline(always)]
    fn row(self, text: &[u8], mut at: usize, cells: &mut Cells) -> Option<(usize, u64)> {
        let mut breaks = 0;
        loop {
            let mut ended = false;
            // Between commas, a decimal comma can only be in quotes.
            if self.mark != self.delimiter {
                (at, ended) = self.numbers(text, at, cells);
            }
            if ended {
                return Some((at, breaks));
            } else if self.delimiter == b' ' && ends_line(text, self.skip_padding(text, at)) {
                return Some((self.skip_padding(text, at), breaks));
            }
            let (value, end) = self.other_cell(text, at, &mut breaks)?;
            cells.values.push(value);
            cells.starts.push(at as u32);
            if ends_line(text, end) {
                return Some((end, breaks));
            }
            at = end + 1;
        }
    }

    /// Appends plain numbers for as long as they come. Returns where they stop, and whether that
    /// is the end of the line.
    #[inline(never)]
    fn numbers(self, text: &[u8], mut at: usize, cells: &mut Cells) -> (usize, bool) {
        // As locals, the lists' lengths can stay in registers.
        let (mut values, mut starts) = (take(&mut cells.values), take(&mut cells.starts));
        let stop = loop {
            let Some((value, end)) = number::quick(text, at, self.mark) else {
                if text.get(at) != Some(&b' ') {
                    break (at, false);
                }
                at += 1;
                continue;
            };
            let goes_on = text.get(end) == Some(&self.delimiter);
            if !goes_on && !ends_line(text, end) {
                break (at, false);
            }
            values.push(value);
            starts.push(at as u32);
            if !goes_on {
                break (end, true);
            }
            at = end + 1;
        };
        (cells.values, cells.starts) = (values, starts);
        stop
    }

    #[inline(never)]
    fn other_cell(self, text: &[u8], at: usize, breaks: &mut u64) -> Option<(f32, usize)> {
        let (cell, end) = self.cell(text, at)?;
        if text[at..end].iter().any(|&byte| byte == b'\n' || byte == b'\r') {
            *breaks += count_lines(&text[at..end]);
        }
        Some((number::parse(&cell, self.mark), end))
    }

    /// The cells of the row at `at` as text, and where the next row starts.
    pub(crate) fn split(self, text: &[u8], at: usize) -> Option<(Vec<Cow<'_, [u8]>>, usize)> {
        let (mut cells, row_text) = (Cells::default(), reach(text, at));
        let (end, _) = self.row(row_text, at, &mut cells)?;
        let cell = |&start: &u32| Some(self.cell(row_text, start as usize)?.0);
        let starts = cells.starts.iter().take(crate::limits::COLUMNS + 1);
        Some((starts.map(cell).collect::<Option<_>>()?, next_line(text, end)))
    }

    /// The length of the whole rows that `text` starts with.
    pub(crate) fn whole_rows(self, text: &[u8]) -> usize {
        let line_start = |from: usize, to: usize| {
            memrchr2(b'\n', b'\r', &text[from..to]).map(|end| from + end + 1)
        };
        let (mut whole, mut at) = (0, 0);
        while let Some(quote) = memchr(b'"', &text[at..]).map(|distance| at + distance) {
            whole = line_start(at, quote).unwrap_or(whole);
            let mut before = text[whole..quote].iter().rev();
            let opens = before
                .find(|&&byte| self.is_delimiter(byte) || !self.is_padding(byte))
                .is_none_or(|&byte| self.is_delimiter(byte));
            at = match opens && comment_sign(&text[whole..]).is_none() {
                true => match closing_quote(text, quote) {
                    Some(close) => close + 1,
                    None => return whole,
                },
                false => quote + 1,
            };
        }
        line_start(at, text.len()).unwrap_or(whole)
    }
}

/// The text that the row at `at` may extend over: a quote in a comment ends with its line.
fn reach(text: &[u8], at: usize) -> &[u8] {
    match comment_sign(&text[at..]) {
        Some(_) => &text[..line_end(text, at)],
        None => text,
    }
}

/// The cells of one block, row after row.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    /// NaN for a cell that is no number.
    pub(crate) values: Vec<f32>,
    starts: Vec<u32>,
    /// The line of each row.
    pub(crate) lines: Vec<u64>,
}

impl Cells {
    fn truncate(&mut self, count: usize) {
        self.values.truncate(count);
        self.starts.truncate(count);
    }

    /// The text of the cell whose value is `values[index]`.
    pub(crate) fn text<'a>(
        &self,
        block: &'a Block,
        dialect: Dialect,
        index: usize,
    ) -> Cow<'a, [u8]> {
        dialect.cell(&block.text, self.starts[index] as usize).unwrap_or_default().0
    }

    /// Reads rows of `columns` cells. After an error, the rows before it are there.
    pub(crate) fn read(&mut self, block: &Block, dialect: Dialect, columns: usize) -> Result<()> {
        self.truncate(0);
        self.lines.clear();
        let (text, mut at, mut line) = (&block.text[..], 0, block.line);
        while at < text.len() {
            let first = self.values.len();
            let row = dialect.row(reach(text, at), at, self);
            let full = row.is_some() && self.values.len() - first == columns;
            let (end, breaks) = row.unwrap_or_else(|| (line_end(text, at), 0));
            let plain = full && self.values[first].is_finite();
            if !plain && self.is_no_row(block, dialect, first, at, row.map(|_| full)) {
                self.truncate(first);
            } else if row.is_some() && (full || self.fit(block, dialect, first, columns)) {
                self.lines.push(line);
            } else {
                let found = self.values.len() - first;
                self.truncate(first);
                let error = match row {
                    Some(_) => wrong_length(found, columns, memchr2(b'\n', b'\r', &text[at..end])),
                    None => error!(
                        Invalid,
                        "a quote is not closed, or text follows it; a quote inside quotes is \"\""
                    )
                    .at_column(found, ""),
                };
                return Err(error.at_line(line));
            }
            (at, line) = (next_line(text, end), line + 1 + breaks);
        }
        Ok(())
    }

    /// Whether the last row, which starts at `at`, is a comment or has nothing in it.
    fn is_no_row(
        &self,
        block: &Block,
        dialect: Dialect,
        first: usize,
        at: usize,
        full: Option<bool>,
    ) -> bool {
        let line = &block.text[at..];
        let empty = |index| self.text(block, dialect, index).is_empty();
        // 0x1a is the end-of-file mark that old DOS programs write.
        is_plain_comment(line)
            || (comment_sign(line).is_some() && full != Some(true))
            || (full.is_some() && (first..self.values.len()).all(empty))
            || line == b"\x1a"
    }

    /// Tries to bring the last row down to `columns` cells by dropping empty ones: those at its
    /// end, or between tabs that were doubled to line it up.
    fn fit(&mut self, block: &Block, dialect: Dialect, first: usize, columns: usize) -> bool {
        let filled: Vec<usize> = (first..self.values.len())
            .filter(|&index| {
                self.values[index].is_finite() || !self.text(block, dialect, index).is_empty()
            })
            .collect();
        if dialect.delimiter == b'\t' && filled.len() == columns {
            for (to, from) in (first..).zip(filled) {
                (self.values[to], self.starts[to]) = (self.values[from], self.starts[from]);
            }
        } else if self.values.len() < first + columns || filled.last() >= Some(&(first + columns)) {
            return false;
        }
        self.truncate(first + columns);
        true
    }
}

fn wrong_length(found: usize, columns: usize, line_end_inside: Option<usize>) -> crate::Error {
    let advice = match line_end_inside {
        Some(_) => "close the quote that runs on to the next line",
        None if found < columns => "complete it or remove it",
        None => "put quotes round cells that hold the delimiter, or give --delimiter",
    };
    let (state, s) = (if found < columns { "cut short" } else { "too long" }, plural(found));
    error!(Invalid, "the row is {state}: it has {found} cell{s}, not {columns}; {advice}")
}

pub(crate) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
