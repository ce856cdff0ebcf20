//! Which column is the label, and what becomes of the others.

use crate::classes::{self, are_measurements};
use crate::error::{describe_column, error, list, quote};
use crate::layout::{Input, is_label_name};
use crate::number::{self, canonical, not_a_number};
use crate::options::Picked;
use crate::schema::{Column, Inputs, Role};
use crate::survey::{Distinct, FEW_NUMBERS, FEW_WORDS, Place, Profile, Trend};
use crate::{Error, Map, Note, Options, Reason, Result, Schema, Set, limits};

/// Below this many rows, a column that counts up may well be a real feature.
const COUNTER_ROWS: u64 = 10;
/// Headings that make a column a counter, or a clock, if its numbers bear them out.
const COUNTERS: &[&str] = &["no", "nr", "row", "index", "idx", "sample"];
const CLOCKS: &[&str] =
    &["t", "ts", "time", "times", "timesec", "timems", "timeus", "ms", "us", "millis", "micros"];

/// The surveyed columns of one or more tables.
pub(crate) struct Chooser<'a> {
    pub(crate) inputs: &'a [Input],
    pub(crate) names: &'a [String],
    pub(crate) profiles: &'a [Profile],
    pub(crate) picked: &'a Picked,
    pub(crate) options: &'a Options,
}

impl Chooser<'_> {
    /// The label column, or `None` to label the rows by file.
    pub(crate) fn label(&self) -> Result<Option<usize>> {
        if self.picked.label.is_some() || self.options.label_by_file {
            return Ok(self.picked.label);
        }
        let free = || (0..self.names.len()).filter(|column| !self.picked.ignore.contains(column));
        let headed: Vec<usize> = free().filter(|&c| is_label_name(&self.names[c])).collect();
        match headed[..] {
            [] => {}
            [column] => return Ok(Some(column)),
            _ => return Err(self.ask(&headed, "")),
        }

        let last = free().rfind(|&column| self.profiles[column].present() > 0);
        let is_text =
            |column: usize| self.profiles[column].words.count > self.profiles[column].numbers.count;
        let candidates: Vec<usize> =
            free().filter(|&c| self.looks_like_classes(c, Some(c) == last)).collect();
        let last = last.filter(|last| candidates.contains(last));
        if self.inputs.len() > 1 {
            // Whole numbers may be a sensor's, but text that varies, or 0 and 1, may be classes.
            let varies = |&column: &usize| {
                self.values(column).is_ok_and(|values| {
                    values.len() > 1
                        && (is_text(column)
                            || values.iter().all(|v| ["-1", "0", "1"].contains(&&**v)))
                })
            };
            return match last.filter(varies) {
                None => Ok(None),
                Some(_) => Err(self.ask(&candidates, ", or --label-by-file")),
            };
        }
        let sure = |last| {
            self.left_out(last).is_none() && self.values(last).map_or(true, |all| all.len() > 1)
        };
        match (last, &candidates[..]) {
            (_, &[only]) => Ok(Some(only)),
            (Some(last), [others @ .., _]) if sure(last) && !others.iter().any(|&c| is_text(c)) => {
                Ok(Some(last))
            }
            _ => Err(self.ask(&candidates, "")),
        }
    }

    /// The last column gets the benefit of the doubt, so that when it has one value, or is called
    /// `species_id`, another column is not taken in its place without a word.
    fn looks_like_classes(&self, column: usize, last: bool) -> bool {
        let Profile { numbers, words, .. } = &self.profiles[column];
        if numbers.many || words.many || !last && self.left_out(column).is_some() {
            return false;
        }
        // Text that is not UTF-8 is refused later, whatever becomes of the column.
        let Ok(values) = self.values(column) else { return true };
        let (count, rows) = (values.len() as u64, numbers.count + words.count);
        let few = if self.is_numeric(column) {
            let whole = values.iter().all(|value| !value.contains('.'));
            whole && count <= 100 && count * count <= 2 * rows
        } else {
            let tiny = count <= 3 && (count < rows || last);
            (2 * count <= rows || tiny) && !is_mostly(words, is_date_or_time)
        };
        few && count > u64::from(!last)
    }

    fn ask(&self, candidates: &[usize], or: &str) -> Error {
        let describe = |&column: &usize| {
            let count = self.values(column).map_or(0, |values| values.len());
            let s = crate::cells::plural(count);
            format!("{} with {count} value{s}", describe_column(column, &self.names[column]))
        };
        let (advice, candidates) =
            (format!("give --label COLUMN{or}"), list(candidates.iter().map(describe)));
        match candidates.is_empty() {
            true => {
                error!(Ambiguous, "no column looks like classes; {advice}, or one file a class")
            }
            false => error!(
                Ambiguous,
                "which column is the label? Please {advice}. It may be {candidates}"
            ),
        }
    }

    /// The different values that were remembered, by their canonical names, sorted.
    fn values(&self, column: usize) -> Result<Vec<String>> {
        let Profile { numbers, words, .. } = &self.profiles[column];
        let name = |(text, &place): (&Vec<u8>, _)| {
            canonical(text, self.mark(place)).map_err(|error| self.blame(error, column, place))
        };
        let names: Set<String> =
            numbers.texts.iter().chain(&words.texts).map(name).collect::<Result<_>>()?;
        let mut names: Vec<String> = names.into_iter().collect();
        classes::sort(&mut names);
        Ok(names)
    }

    fn mark(&self, (file, _): Place) -> u8 {
        self.inputs[file].table.as_ref().map_or(b'.', |table| table.dialect.mark)
    }

    fn blame(&self, error: Error, column: usize, (file, line): Place) -> Error {
        let Input { source, table, .. } = &self.inputs[file];
        let place = table.as_ref().and_then(|table| table.places[column]).unwrap_or(column);
        source.blame(error.at_line(line).at_column(place, &self.names[column]))
    }

    /// The schema, as yet without classes, and what to report about it.
    pub(crate) fn schema(&self, label: Option<usize>) -> Result<(Schema, Vec<Note>)> {
        self.check_repeated_header()?;
        if label != Some(0) {
            self.check_total()?;
        }
        let mut reasons: Vec<Option<Reason>> = (0..self.names.len())
            .map(|column| self.left_out(column).filter(|_| Some(column) != label))
            .collect();
        if (0..reasons.len()).all(|column| reasons[column].is_some() || Some(column) == label) {
            // With nothing else to learn from, numbers that rise are the feature.
            for (why, profile) in reasons.iter_mut().zip(self.profiles) {
                let rising = |why: &Reason| matches!(why, Reason::Counter | Reason::Timestamp);
                *why = why.filter(|why| !rising(why) || profile.words.count > 0);
            }
        }
        let (mut columns, mut notes) = (Vec::new(), Vec::new());
        for (index, (name, reason)) in self.names.iter().cloned().zip(reasons).enumerate() {
            let role = match reason {
                _ if Some(index) == label => self.check_label(index).map(|()| Role::Label)?,
                Some(_) => Role::Unused,
                None => self.feature(index, &mut notes)?,
            };
            columns.push(Column { name: name.clone(), role });
            let (column, count) = (index + 1, columns[index].levels().len());
            match reason {
                _ if Some(index) == label => notes.insert(0, Note::Label { column, name }),
                Some(reason) => notes.push(Note::LeftOut { column, name, reason }),
                None if count > 0 => notes.push(Note::Categories { column, name, count }),
                None => {}
            }
        }
        if label.is_none() {
            notes.insert(0, Note::LabelledByFile);
        }
        if columns.iter().all(|column| column.width() == 0) {
            let decided = notes.iter().map(Note::to_string);
            let advice = if columns.len() == 1 { "; is the --delimiter right?" } else { "" };
            return Err(error!(
                Invalid,
                "no column is left as a feature: {}{advice}",
                list(decided)
            ));
        }
        Ok((Schema::new(Inputs::Table(columns))?, notes))
    }

    fn check_label(&self, column: usize) -> Result<()> {
        let Profile { numbers, words, .. } = &self.profiles[column];
        let (values, rows) = (self.values(column)?, self.profiles[column].present());
        let at = |error: Error| error.at_column(column, &self.names[column]);
        if self.picked.categorical.contains(&column) {
            Ok(())
        } else if numbers.many || are_measurements(values.iter().map(String::as_str), rows) {
            let advice =
                format!("give another --label, or --categorical {} if they are", column + 1);
            Err(at(error!(Ambiguous, "the label holds measurements, not classes; {advice}")))
        } else if words.many {
            Err(at(classes::too_many()))
        } else {
            self.check_strays(column, words.count * 20 <= rows)
        }
    }

    /// Why a column is no feature, if the data or the options say so.
    fn left_out(&self, column: usize) -> Option<Reason> {
        let (profile, name) = (&self.profiles[column], &self.names[column]);
        let Profile { numbers, words, trend, .. } = profile;
        let rows = profile.present();
        if self.picked.ignore.contains(&column) {
            return Some(Reason::Ignored);
        } else if self.picked.keep.contains(&column) || self.picked.categorical.contains(&column) {
            return (rows == 0).then_some(Reason::Empty);
        }
        let heading = heading_words(name);
        let is = |any: &[&str]| any.contains(&&*heading.concat());
        let among = |word: Option<&String>, any: &[&str]| word.is_some_and(|w| any.contains(&&**w));
        let edged = |any: &[&str]| among(heading.first(), any) || among(heading.last(), any);
        let unnamed = || name.is_empty() && self.names.iter().any(|name| !name.is_empty());

        let rises = words.count == 0 && numbers.texts.len() > 1 && *trend <= Trend::NeverFalls;
        let epoch_seconds = profile.ends.is_some_and(|(first, ..)| first > 9e8);
        let clock = rises && rows >= COUNTER_ROWS && (epoch_seconds || is(CLOCKS));
        let dates = words.count > numbers.count && is_mostly(words, is_date_or_time);
        let counts = match trend {
            Trend::Counts => rows >= COUNTER_ROWS || is(COUNTERS),
            Trend::Climbs => column == 0 && rows >= 10 * COUNTER_ROWS,
            Trend::NeverFalls | Trend::None => false,
        };
        let distinct = (numbers.texts.len() + words.texts.len()) as u64;
        let varied = distinct > 20 && 2 * distinct > rows
            || distinct == rows && rows >= 5
            || words.exceeds(FEW_WORDS)
            || numbers.exceeds(FEW_NUMBERS);

        if rows == 0 {
            Some(Reason::Empty)
        } else if column == 0 && (unnamed() || is(&["unnamed0", "rownames"])) {
            Some(Reason::RowNames)
        } else if edged(&["id", "uuid", "guid"]) || is(&["userid", "rowid", "identifier"]) {
            Some(Reason::Id)
        } else if dates || clock || edged(&["timestamp", "datetime"]) || is(&["date", "timestamp"])
        {
            Some(Reason::Timestamp)
        } else if rises && counts {
            Some(Reason::Counter)
        } else {
            (varied && !self.is_numeric(column)).then_some(Reason::FreeText)
        }
    }

    /// Whether a column is meant to hold numbers, so that any word in it is a mistake.
    fn is_numeric(&self, column: usize) -> bool {
        let Profile { numbers, words, .. } = &self.profiles[column];
        let has_mark = |text: &[u8]| text.contains(&b'.') || text.contains(&b',');
        let varied = numbers.exceeds(10) || numbers.texts.keys().any(|text| has_mark(text));
        let measured = numbers.count > words.count && varied;
        let with_units = is_mostly(words, is_quantity)
            && (measured || words.texts.len() > 10 || is_mostly(words, has_mark));
        words.count * 20 <= numbers.count + words.count
            || words.count == 1 && numbers.count >= 3
            || words.texts.len() <= 3 && measured
            || words.texts.keys().all(|text| number::parse(text, b'.').is_infinite())
            || with_units
    }

    /// Refuses a spreadsheet's closing row of sums, which would pass for an example.
    fn check_total(&self) -> Result<()> {
        let Some(Profile { words, last_word: Some((text, place)), .. }) = self.profiles.first()
        else {
            return Ok(());
        };
        let alone = words.texts.get(text).is_none_or(|first| first == place);
        if alone && number::is_total(text) {
            let error = error!(Invalid, "the last row is a {}, not data; remove it", quote(text));
            return Err(self.blame(error, 0, *place));
        }
        Ok(())
    }

    /// Refuses the second header of files that were joined, which would pass for a class.
    fn check_repeated_header(&self) -> Result<()> {
        let named = self
            .names
            .iter()
            .zip(self.profiles)
            .filter(|(name, p)| !name.is_empty() && !p.words.many);
        let mut places = named.map(|(name, profile)| profile.words.texts.get(name.as_bytes()));
        match (places.next(), places.next()) {
            (Some(Some(first)), Some(Some(second)))
                if first == second && places.all(|place| place == Some(first)) =>
            {
                let error = error!(
                    Invalid,
                    "the header comes again; remove it, or give the files one by one"
                );
                Err(self.inputs[first.0].source.blame(error.at_line(first.1)))
            }
            _ => Ok(()),
        }
    }

    fn check_strays(&self, column: usize, numeric: bool) -> Result<()> {
        match self.profiles[column].words.texts.first() {
            Some((text, &place)) if numeric => {
                let advice = format!(", or give --ignore {0} or --categorical {0}", column + 1);
                Err(self.blame(not_a_number(text, self.mark(place), &advice), column, place))
            }
            _ => Ok(()),
        }
    }

    fn feature(&self, column: usize, notes: &mut Vec<Note>) -> Result<Role> {
        let Profile { numbers, words, gaps, sum, .. } = &self.profiles[column];
        if !self.picked.categorical.contains(&column) && self.is_numeric(column) {
            self.check_strays(column, true)?;
            return Ok(Role::Number { mean: (sum / numbers.count as f64) as f32 });
        }
        let mut levels = self.values(column)?;
        if !self.picked.categorical.contains(&column)
            && let Some((kept, merged)) = merge_spellings(&mut levels)
        {
            let name = self.names[column].clone();
            notes.push(Note::Merged { column: column + 1, name, kept, merged });
        }
        levels.extend((*gaps > 0).then(String::new));
        if numbers.many || words.many || levels.len() > limits::CATEGORIES {
            let (limit, advice) = (limits::CATEGORIES, format!("give --ignore {}", column + 1));
            let error = error!(Limit, "more categories than the limit of {limit}; {advice}");
            return Err(error.at_column(column, &self.names[column]));
        }
        Ok(Role::Categories(levels))
    }
}

/// Keeps one spelling of each category. Returns a kept one and its twin, if any had one.
fn merge_spellings(levels: &mut Vec<String>) -> Option<(String, String)> {
    let mut plainest_last = levels.clone();
    plainest_last.sort_by_key(|level| std::cmp::Reverse(level.len()));
    let kept: Map<String, String> =
        plainest_last.into_iter().map(|level| (number::folded(&level), level)).collect();
    let twin = |level: &str| &kept[&number::folded(level)];
    let merged = levels.iter().find(|&level| twin(level) != level)?.clone();
    levels.retain(|level| twin(level) == level);
    Some((twin(&merged).clone(), merged))
}

/// The words of a heading, in lower case: `PassengerId` and `passenger_id` both end in `id`.
fn heading_words(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        before = letter;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn is_mostly(words: &Distinct, test: impl Fn(&[u8]) -> bool) -> bool {
    10 * words.texts.keys().filter(|text| test(text)).count() > 9 * words.texts.len()
}

/// `2015-02-04`, `4/2/15`, `4 Feb 2015`, `17:51`, or any of them with more after it.
fn is_date_or_time(text: &[u8]) -> bool {
    let mut shape: Vec<u8> = text
        .iter()
        .map(|&b| if b.is_ascii_digit() { b'0' } else { b.to_ascii_lowercase() })
        .collect();
    shape.dedup_by(|a, b| a == b && *a == b'0');
    let has = |part: &str| memchr::memmem::find(&shape, part.as_bytes()).is_some();
    let months =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let dotted = has("0.0.0") && !has("0.0.0.") && digits >= 6 && !has(",");
    text.len() <= 40
        && (has("0:0") && digits >= 3
            || has("0-0-0")
            || has("0/0/0")
            || dotted
            || digits >= 3 && months.into_iter().any(has))
}

/// A number that is dressed up: `5.1 cm`, `$12`, `45%`, `1,234.5`, `(3.5)`.
fn is_quantity(text: &[u8]) -> bool {
    let (Some(first), Some(last)) =
        (text.iter().position(u8::is_ascii_digit), text.iter().rposition(u8::is_ascii_digit))
    else {
        return false;
    };
    let in_number = |byte: &u8| byte.is_ascii_digit() || b".,' \xc2\xa0\xe2\x80\xaf".contains(byte);
    first <= 4
        && text.len() - last <= 7
        && !text[..first].iter().any(u8::is_ascii_alphabetic)
        && text[first..last].iter().all(in_number)
}
