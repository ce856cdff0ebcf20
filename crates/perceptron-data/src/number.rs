//! What the text of one cell means: a number, a gap or a word.

use std::borrow::Cow;

use crate::error::{error, quote};
use crate::{Error, Result};

/// Reads a plain decimal such as `-12.5` at `text[at..]`, and returns it with its end.
///
/// This is the hot path of every reader. It declines what it cannot round correctly with one
/// division, and [`parse`] takes over.
#[inline(always)]
pub(crate) fn quick(text: &[u8], at: usize, mark: u8) -> Option<(f32, usize)> {
    const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let window: &[u8; 32] = text.get(at..)?.first_chunk()?;
    let negative = window[0] == b'-';
    let first = usize::from(negative);
    let (mut digits, mut end) = (0, first);
    while end < 8 && window[end].is_ascii_digit() {
        digits = digits * 10 + u64::from(window[end] - b'0');
        end += 1;
    }
    if end == first {
        return None;
    }
    let mut value = digits as i32 as f32;
    if window[end] == mark {
        let (fraction, count) = leading_digits(window[end + 1..].first_chunk()?);
        (digits, end) = (digits * TENS[count] + fraction, end + 1 + count);
        // Both operands are exact, so the quotient is correctly rounded. Rounding it again, to
        // f32, is right unless it lies just halfway between two of those.
        let wide = digits as i64 as f64 / TENS[count] as i64 as f64;
        if digits >> 53 != 0 || wide.to_bits() & 0x1fff_ffff == 0x1000_0000 {
            return None;
        }
        value = wide as f32;
    }
    let more = window[end & 31].is_ascii_digit() || window[end & 31] | 0x20 == b'e';
    (!more).then_some((f32::from_bits(value.to_bits() | u32::from(negative) << 31), at + end))
}

/// The value and the count of the digits that `bytes` starts with, all eight at a time.
#[inline(always)]
fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * 0x30);
    let above_nine = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    let ones = values.unbounded_shl(64 - 8 * count);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours & 0xffff) * 10_000 + (fours >> 32), count as usize)
}

/// Reads the number that starts at `text[at..]`, in any notation that has a decimal point.
#[inline(always)]
pub(crate) fn prefix(text: &[u8], at: usize, mark: u8) -> Option<(f32, usize)> {
    quick(text, at, mark).or_else(|| {
        let (value, length) = fast_float2::parse_partial(&text[at..]).ok()?;
        (mark == b'.').then_some((value, at + length))
    })
}

/// The number in a cell, or NaN if there is none. Infinity stays infinity.
pub(crate) fn parse(cell: &[u8], mark: u8) -> f32 {
    with_point(cell, mark).and_then(|cell| fast_float2::parse(cell).ok()).unwrap_or(f32::NAN)
}

/// A number in the usual notation. The other decimal mark passes where it cannot mean thousands.
fn with_point(cell: &[u8], mark: u8) -> Option<Cow<'_, [u8]>> {
    if could_be_thousands(cell, if mark == b'.' { b',' } else { b'.' }) {
        return None;
    }
    let digits = cell.strip_prefix("−".as_bytes());
    if digits.is_none() && !cell.contains(&b',') {
        return Some(cell.into());
    }
    let sign = digits.map(|_| b'-');
    let rest = digits.unwrap_or(cell).iter().map(|&byte| if byte == b',' { b'.' } else { byte });
    (!cell.ends_with(b",")).then(|| sign.into_iter().chain(rest).collect())
}

/// Whether `cell` looks like `12,345`, with `mark` for the comma.
pub(crate) fn could_be_thousands(cell: &[u8], mark: u8) -> bool {
    let digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    (5..=7).contains(&cell.len()) && cell[0] != b'0' && {
        let (before, after) = cell.split_at(cell.len() - 4);
        after[0] == mark && digits(before) && digits(&after[1..])
    }
}

/// Whether a cell stands for a missing value.
pub(crate) fn is_gap(cell: &[u8]) -> bool {
    const GAPS: [&[u8]; 8] = [b"", b"?", b"NA", b"NaN", b"-NaN", b"N/A", b"#N/A", b"NULL"];
    GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}

/// The name of a class or category: `1`, `1.0` and `+1` are all `1`.
pub(crate) fn canonical(cell: &[u8], mark: u8) -> Result<String> {
    let text = std::str::from_utf8(cell)
        .map_err(|_| error!(Invalid, "{} is not UTF-8; save the file as UTF-8", quote(cell)))?;
    if let Ok(whole) = text.parse::<i128>() {
        return Ok(whole.to_string());
    }
    Ok(match with_point(cell, mark).and_then(|cell| fast_float2::parse::<f64, _>(cell).ok()) {
        Some(value) if value == 0.0 || (1e-15..1e15).contains(&value.abs()) => {
            (value + 0.0).to_string()
        }
        _ => text.to_owned(),
    })
}

/// The error for a cell that has to be a finite number and is not.
pub(crate) fn not_a_number(cell: &[u8], mark: u8, advice: &str) -> Error {
    let text = quote(cell);
    if parse(cell, mark).is_infinite() {
        error!(Invalid, "{text} is infinite or too large for a 32-bit float; correct it{advice}")
    } else if could_be_thousands(cell, b',') || could_be_thousands(cell, b'.') {
        let other = if mark == b'.' { "comma" } else { "point" };
        let advice = format!("remove thousands separators, or give --decimal {other}");
        error!(Ambiguous, "{text} could be a fraction or thousands; {advice}")
    } else {
        error!(Invalid, "{text} is not a number; correct it{advice}")
    }
}
