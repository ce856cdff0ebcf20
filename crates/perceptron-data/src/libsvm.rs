//! LIBSVM lines: `label index:value index:value …`.

use std::mem::take;

use crate::cells::comment_sign;
use crate::error::{error, quote};
use crate::{Error, Result, layout, number};

/// Whether `head` is LIBSVM, or `None` if it has only lone words so far.
pub(crate) fn detect(head: &[u8]) -> Option<bool> {
    let is_entry = |token: &[u8]| {
        let (index, value) = token.split_at(memchr::memchr(b':', token).unwrap_or(0));
        let is_index = index == b"qid" || !index.is_empty() && index.iter().all(u8::is_ascii_digit);
        is_index && fast_float2::parse::<f32, _>(&value[1..]).is_ok()
    };
    layout::lines(head).filter(|line| comment_sign(line).is_none()).find_map(|line| {
        let tokens = line.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let tokens: Vec<&[u8]> = tokens.take_while(|token| token[0] != b'#').take(64).collect();
        let entries = tokens.iter().filter(|token| is_entry(token)).count();
        let lone = tokens.len() < 2 && !line.iter().any(|byte| b",;|".contains(byte));
        // The label is no entry, and a table may have one column of times such as 12:30.
        let mostly = entries > 0 && 2 * entries >= tokens.len();
        (entries > 0 || !lone).then_some(mostly)
    })
}

/// One line's entries, by ascending index as it is in the file.
#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// An index too large for the type is `u32::MAX`.
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<f32>,
}

fn token(text: &[u8], at: usize) -> &[u8] {
    let length = text[at..].iter().take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#');
    &text[at..at + length.count()]
}

/// One space, a short index and a plain number, and where they end.
#[inline(always)]
fn usual_entry(text: &[u8], at: usize) -> Option<(u32, f32, usize)> {
    let [b' ', digits @ .., _] = text[at..].first_chunk::<10>()? else { return None };
    let (index, length) = number::leading_digits(digits);
    let colon = at + 1 + length;
    let (value, end) = number::quick(text, colon + 1, b'.')?;
    let whole = length > 0 && text[colon] == b':' && text.get(end)?.is_ascii_whitespace();
    whole.then_some((index as u32, value, end))
}

impl Entries {
    /// Reads the line `text[at..end]` and returns its label, which may be empty.
    /// A blank line or a comment gives `None`.
    pub(crate) fn read<'a>(
        &mut self,
        text: &'a [u8],
        mut at: usize,
        end: usize,
    ) -> Result<Option<&'a [u8]>> {
        self.indices.clear();
        self.values.clear();
        at = end - text[at..end].trim_ascii_start().len();
        if at == end || comment_sign(&text[at..]).is_some() {
            return Ok(None);
        }
        let label = Some(token(text, at)).filter(|token| !token.contains(&b':')).unwrap_or(&[]);
        if label.contains(&b',') {
            return Err(error!(Invalid, "{} is several labels; give each row one", quote(label)));
        }
        at += label.len();
        while at < end {
            at = self.usual_entries(text, at, end);
            if at == end {
                break;
            } else if text[at].is_ascii_whitespace() {
                at += 1;
            } else if text[at] == b'#' {
                break;
            } else {
                let token = token(text, at);
                self.other_entry(token)?;
                at += token.len();
            }
        }
        // No early exit, so that this is vectorised.
        if self.indices.windows(2).fold(false, |any, pair| any | (pair[0] >= pair[1])) {
            self.sort()?;
        }
        Ok(Some(label))
    }

    /// Appends usual entries for as long as they come, and returns where they stop.
    #[inline(never)]
    fn usual_entries(&mut self, text: &[u8], mut at: usize, end: usize) -> usize {
        // As locals, the lists' lengths can stay in registers.
        let (mut indices, mut values) = (take(&mut self.indices), take(&mut self.values));
        while at < end
            && let Some((index, value, next)) = usual_entry(text, at)
        {
            indices.push(index);
            values.push(value);
            at = next;
        }
        (self.indices, self.values) = (indices, values);
        at
    }

    fn other_entry(&mut self, token: &[u8]) -> Result<()> {
        let malformed = || -> Error {
            error!(
                Invalid,
                "{} is not index:value; correct it, or give --format table",
                quote(token)
            )
        };
        let colon = memchr::memchr(b':', token).filter(|&colon| colon > 0).ok_or_else(malformed)?;
        let (index, text) = (&token[..colon], &token[colon + 1..]);
        if index == b"qid" {
            return Ok(());
        } else if !index.iter().all(u8::is_ascii_digit) {
            return Err(malformed());
        }
        let value = number::parse(text, b'.');
        if !value.is_finite() {
            return Err(number::not_a_number(text, b'.', &format!(" in {}", quote(token))));
        }
        let digits = index.iter().map(|digit| u32::from(digit - b'0'));
        self.indices
            .push(digits.fold(0, |sum, digit| sum.saturating_mul(10).saturating_add(digit)));
        self.values.push(value);
        Ok(())
    }

    #[cold]
    fn sort(&mut self) -> Result<()> {
        let mut pairs: Vec<(u32, f32)> =
            self.indices.drain(..).zip(self.values.drain(..)).collect();
        pairs.sort_by_key(|pair| pair.0);
        (self.indices, self.values) = pairs.into_iter().unzip();
        match self.indices.windows(2).find(|pair| pair[0] == pair[1] && pair[0] != u32::MAX) {
            Some(pair) => Err(error!(Invalid, "index {} comes twice; keep one", pair[0])),
            None => Ok(()),
        }
    }

    /// Keeps the entries that `keep` passes.
    pub(crate) fn retain(&mut self, keep: impl Fn(u32, f32) -> bool) {
        let mut kept = 0;
        for at in 0..self.indices.len() {
            (self.indices[kept], self.values[kept]) = (self.indices[at], self.values[at]);
            kept += usize::from(keep(self.indices[at], self.values[at]));
        }
        self.indices.truncate(kept);
        self.values.truncate(kept);
    }
}
