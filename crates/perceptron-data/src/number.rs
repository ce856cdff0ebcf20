//! What the text of one cell means: a number, a gap or a word.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::error::{error, quote};
use crate::{Error, Result};

const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const FLOAT_TENS: [f32; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// 10⁻⁶⁴ to 10⁶³, each within a hundred units of its last place.
const POWERS: [f64; 128] = {
    let (mut powers, mut at) = ([1e-64; 128], 1);
    while at < 128 {
        powers[at] = powers[at - 1] * 10.0;
        at += 1;
    }
    powers
};

/// Reads a decimal such as `-12.5` or `1.25e+01` at `text[at..]`, and returns it with its end.
///
/// This is the hot path of every reader; the caller checks that the cell ends there. The value is
/// worked out to 36 bits, which nearly always settles the nearest `f32`. Where it does not, and
/// for rarer notations, this declines and [`parse`] takes over.
#[inline(always)]
pub(crate) fn quick(text: &[u8], at: usize, mark: u8) -> Option<(f32, usize)> {
    let window: &[u8; 48] = text.get(at..)?.first_chunk()?;
    let digit = |at: usize| Some(window[at].wrapping_sub(b'0')).filter(|&digit| digit < 10);
    let negative = window[0] == b'-';
    let signed = |value: f32| f32::from_bits(value.to_bits() | u32::from(negative) << 31);
    let mut end = usize::from(negative) + 1;
    let mut digits = u64::from(digit(end - 1)?);
    while let Some(digit) = digit(end) {
        (digits, end) = (digits * 10 + u64::from(digit), end + 1);
        if end > 10 {
            return None;
        }
    }
    if window[end] != mark {
        return Some((signed(digits as i64 as f32), at + end));
    }

    let (fraction, mut count) = leading_digits(window[end + 1..].first_chunk()?);
    (digits, end) = (digits * TENS[count] + fraction, end + 1 + count);
    if count < 8 && digits < 1 << 23 && window[end] | 0x20 != b'e' {
        // Both operands are exact, so the quotient is correctly rounded.
        return Some((signed(exactly(digits as u32) / FLOAT_TENS[count]), at + end));
    }
    let mut power = 64 - count;
    while count == 8 {
        let fraction;
        (fraction, count) = leading_digits(window.get(end..40)?.first_chunk()?);
        end += count;
        // Digits after the first eleven move the value by less than the error allowed for.
        if digits < 90_000_000_000 {
            (digits, power) = (digits * TENS[count] + fraction, power - count);
        }
    }
    if window.get(end)? | 0x20 == b'e' {
        let size = usize::from(10 * digit(end.min(44) + 2)? + digit(end.min(44) + 3)?);
        power = match window.get(end + 1)? {
            b'+' => power + size,
            b'-' => power.checked_sub(size)?,
            _ => return None,
        };
        end += 4;
    }
    let wide = digits as i64 as f64 * POWERS.get(power)?;
    // The 29 bits that an f32 lacks say how close the value is to halfway between two of them.
    let doubtful = (wide.to_bits() & 0x1fff_ffff).abs_diff(0x1000_0000) < 1 << 17;
    let normal = (1e-37..1e38).contains(&wide) || digits == 0;
    (normal && !doubtful).then_some((signed(wide as f32), at + end))
}

/// A number below 2²³ as an `f32`. x86's own conversion would wait for the cell before.
#[inline(always)]
fn exactly(whole: u32) -> f32 {
    const OFFSET: f32 = (1 << 23) as f32;
    f32::from_bits(OFFSET.to_bits() | whole) - OFFSET
}

/// The value and the count of the digits that `bytes` starts with, all eight at a time.
#[inline(always)]
pub(crate) fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * 0x30);
    let above_nine = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    let ones = values.unbounded_shl(64 - 8 * count);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours & 0xffff) * 10_000 + (fours >> 32), count as usize)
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

/// The name of a class or category: `1`, `1.0` and `+1` are all `1`, and `é` has one form.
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
        _ => text.nfc().collect(),
    })
}

/// What the spellings of one category or label share: `Male`, `MALE` and `male.` are all `male`.
pub(crate) fn folded(name: &str) -> String {
    name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase()
}

/// Whether a cell heads a spreadsheet's row of sums.
pub(crate) fn is_total(cell: &[u8]) -> bool {
    const SUMS: [&[u8]; 6] = [b"total", b"totals", b"grandtotal", b"sum", b"average", b"mean"];
    let letters =
        || cell.iter().filter(|byte| !b" _-.:".contains(byte)).map(u8::to_ascii_lowercase);
    SUMS.iter().any(|word| letters().eq(word.iter().copied()))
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
