//! What each column of a table holds, gathered block by block in bounded memory.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::blocks::Block;
use crate::cells::Cells;
use crate::layout::Table;
use crate::number::is_gap;
use crate::{Map, limits};

/// Different numbers, and different words, that are remembered of an ordinary column.
pub(crate) const FEW_NUMBERS: usize = 32;
pub(crate) const FEW_WORDS: usize = 1_000;
/// From here on, neighbouring whole numbers share an `f32`.
const INEXACT: f32 = 16_777_216.0;

/// A file, by its position among the sources, and a line.
pub(crate) type Place = (usize, u64);

/// The different texts of one kind in a column, up to a limit, each with its first place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Distinct {
    pub(crate) texts: Map<Vec<u8>, Place>,
    /// There are more than those in `texts`.
    pub(crate) many: bool,
    /// Cells of this kind.
    pub(crate) count: u64,
}

impl Distinct {
    pub(crate) fn exceeds(&self, count: usize) -> bool {
        self.many || self.texts.len() > count
    }

    fn insert(&mut self, text: &[u8], place: Place, limit: usize) {
        if !self.many && !self.texts.contains_key(text) {
            self.many = self.texts.len() == limit;
            self.texts.extend((!self.many).then(|| (text.into(), place)));
        }
    }

    fn merge(&mut self, later: &mut Self, limit: usize) {
        if self.count == 0 {
            return std::mem::swap(self, later);
        }
        later.texts.iter().for_each(|(text, &place)| self.insert(text, place, limit));
        self.many |= later.many;
        self.count += later.count;
    }
}

/// How a column's numbers move from row to row within each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trend {
    /// Whole numbers, each one more than the last.
    #[default]
    Counts,
    /// Whole numbers, each more than the last.
    Climbs,
    NeverFalls,
    None,
}

impl Trend {
    fn of(before: f32, after: f32) -> Self {
        let whole = before as i64 as f32 == before && after as i64 as f32 == after;
        let rounded = after > INEXACT && (before..=before.next_up()).contains(&after);
        match after - before {
            step if whole && (step == 1.0 || rounded) => Self::Counts,
            step if whole && step > 0.0 => Self::Climbs,
            step if step >= 0.0 => Self::NeverFalls,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) numbers: Distinct,
    pub(crate) words: Distinct,
    pub(crate) gaps: u64,
    pub(crate) sum: f64,
    pub(crate) trend: Trend,
    /// The first value and the last, and the file of the last.
    pub(crate) ends: Option<(f32, f32, usize)>,
    /// The cell of the last row, if it is a word.
    pub(crate) last_word: Option<(Vec<u8>, Place)>,
}

impl Profile {
    pub(crate) fn present(&self) -> u64 {
        self.numbers.count + self.words.count
    }
}

/// Looks at blocks, on any thread.
pub(crate) struct Surveyor {
    columns: Vec<Watch>,
    /// Rows with a gap in this column are not looked at.
    pub(crate) label: Option<usize>,
}

struct Watch {
    /// How many different numbers and words to remember.
    limits: (usize, usize),
    /// The limits have been passed, so that no later block need look for more.
    many_numbers: AtomicBool,
    many_words: AtomicBool,
}

impl Surveyor {
    /// Remembers all the values, up to the limits, of the columns that `closely` picks.
    pub(crate) fn new(columns: usize, closely: impl Fn(usize) -> bool) -> Self {
        let all = limits::CLASSES.max(limits::CATEGORIES);
        // In a very wide table the numbers remembered would outweigh the data.
        let shared = (60_000 / columns).clamp(3, FEW_NUMBERS);
        let few = |column| if column < 4 || column + 4 >= columns { FEW_NUMBERS } else { shared };
        let watch = |column| Watch {
            limits: if closely(column) { (all, all) } else { (few(column), FEW_WORDS) },
            many_numbers: false.into(),
            many_words: false.into(),
        };
        Self { columns: (0..columns).map(watch).collect(), label: None }
    }

    /// Replaces `profiles` with those of one block of the file numbered `file`.
    pub(crate) fn survey(
        &self,
        block: &Block,
        cells: &Cells,
        table: &Table,
        file: usize,
        profiles: &mut Vec<Profile>,
    ) {
        let width = table.names.len();
        let text = |row: usize, place: usize| cells.text(block, table.dialect, row * width + place);
        let label = self.label.and_then(|label| table.places[label]);
        let labelled = |&row: &usize| label.is_none_or(|place| !is_gap(&text(row, place)));
        let rows: Vec<usize> = (0..cells.lines.len()).filter(labelled).collect();
        // Summed along the rows, which vectorises. A sum that is not finite shows gaps or words.
        let mut sums = vec![0.0; width];
        for row in &rows {
            let values = &cells.values[row * width..][..width];
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
        }

        profiles.clear();
        profiles.resize_with(self.columns.len(), Profile::default);
        for ((profile, watch), place) in profiles.iter_mut().zip(&self.columns).zip(&table.places) {
            let Some(place) = *place else { continue };
            let column = || rows.iter().map(|&row| (row, cells.values[row * width + place]));
            let Profile { numbers, words, gaps, sum, last_word, .. } = profile;
            (numbers.many, words.many) =
                (watch.many_numbers.load(Relaxed), watch.many_words.load(Relaxed));
            *sum = sums[place];
            if !sum.is_finite() {
                *sum = 0.0;
                for (row, value) in column() {
                    if value.is_finite() {
                        *sum += f64::from(value);
                        continue;
                    }
                    let cell = text(row, place);
                    if is_gap(&cell) {
                        *gaps += 1;
                    } else {
                        words.count += 1;
                        let at = (file, cells.lines[row]);
                        words.insert(&cell, at, watch.limits.1);
                        *last_word = (Some(&row) == rows.last()).then(|| (cell.into_owned(), at));
                    }
                }
            }
            numbers.count = rows.len() as u64 - words.count - *gaps;

            // The last value met in each slot, which spares most rows the look at their text.
            let mut met = [f32::NAN.to_bits(); 256];
            for (row, value) in
                column().take(if numbers.many || numbers.count == 0 { 0 } else { usize::MAX })
            {
                let slot = &mut met[(value.to_bits().wrapping_mul(0x9e37_79b1) >> 24) as usize];
                if *slot != value.to_bits() && value.is_finite() {
                    *slot = if value.abs() < INEXACT { value.to_bits() } else { *slot };
                    numbers.insert(&text(row, place), (file, cells.lines[row]), watch.limits.0);
                    if numbers.many {
                        break;
                    }
                }
            }

            let mut all = cells.values.iter().skip(place).step_by(width);
            if let (Some(&first), Some(&last)) = (all.clone().next(), all.clone().next_back()) {
                profile.ends = Some((first, last, file));
                let mut before = *all.next().unwrap_or(&first);
                while let Some(&value) = all.next().filter(|_| profile.trend != Trend::None) {
                    profile.trend = profile.trend.max(Trend::of(before, value));
                    before = value;
                }
            }
        }
    }

    /// Adds the profiles of the next block to `total`.
    pub(crate) fn merge(&self, total: &mut Vec<Profile>, next: &mut [Profile]) {
        total.resize_with(self.columns.len(), Profile::default);
        for ((total, next), watch) in total.iter_mut().zip(next).zip(&self.columns) {
            if next.present() + next.gaps > 0 {
                total.last_word = next.last_word.take();
            }
            total.numbers.merge(&mut next.numbers, watch.limits.0);
            total.words.merge(&mut next.words, watch.limits.1);
            for (flag, many) in
                [(&watch.many_numbers, total.numbers.many), (&watch.many_words, total.words.many)]
            {
                if many && !flag.load(Relaxed) {
                    flag.store(true, Relaxed);
                }
            }

            total.gaps += next.gaps;
            total.sum += next.sum;
            total.trend = total.trend.max(next.trend);
            total.ends = match (total.ends, next.ends) {
                (Some((first, before, file)), Some((after, last, next_file))) => {
                    if file == next_file {
                        total.trend = total.trend.max(Trend::of(before, after));
                    }
                    Some((first, last, next_file))
                }
                (ends, next_ends) => ends.or(next_ends),
            };
        }
    }
}
