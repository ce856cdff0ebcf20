//! The passes over training data that give its schema and classes, for any place the rows go to.

use std::io::{Seek, SeekFrom};

use crate::blocks::{BLOCK_BYTES, Block, Blocks};
use crate::cells::Cells;
use crate::choose::Chooser;
use crate::classes::{Labels, are_measurements};
use crate::decode::{self, Decoded, Decoder, Labelling};
use crate::error::{describe_column, error};
use crate::layout::{Input, Table, is_label_name, no_rows};
use crate::note::Misfits;
use crate::schema::{Inputs, Role};
use crate::survey::{Profile, Surveyor};
use crate::{Feature, Note, Options, Result, Schema, Source, limits, matching};

/// The memory that working out one column takes, on one thread.
const SURVEY_BYTES: usize = 1_600;

/// Takes the rows of each block, in file order.
pub(crate) trait Sink: Send + Sized {
    fn new(schema: &Schema) -> Self;

    /// Gets ready for so many rows of a table, or refuses them before any is read.
    fn expect(&mut self, _rows: u64) -> Result<()> {
        Ok(())
    }

    /// The labels of `rows` are numbers that [`Loaded::classes`] turns into classes.
    fn add(&mut self, file: usize, block: &Block, rows: &Decoded) -> Result<()>;
}

pub(crate) struct Loaded<S> {
    pub(crate) sink: S,
    pub(crate) schema: Schema,
    pub(crate) notes: Vec<Note>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) labels: Labels,
    /// The class of each label number.
    pub(crate) classes: Vec<u32>,
    /// Rows of each class.
    pub(crate) counts: Vec<u64>,
    /// What to take off the sink's sparse indices.
    pub(crate) index_shift: u32,
}

/// A sink, and the counts of what went into it.
struct Tally<S> {
    sink: S,
    labels: Labels,
    /// Rows with each label.
    counts: Vec<u64>,
    /// Gaps in each feature of a table.
    gaps: Vec<u64>,
    skipped: u64,
    misfits: Misfits,
    indices: (bool, u32),
}

impl<S: Sink> Tally<S> {
    fn new(schema: &Schema) -> Self {
        let gaps = vec![0; if schema.is_sparse() { 0 } else { schema.width() }];
        let (sink, labels, counts) = (S::new(schema), Labels::default(), Vec::new());
        Self {
            sink,
            labels,
            counts,
            gaps,
            skipped: 0,
            misfits: Misfits::default(),
            indices: (false, 0),
        }
    }

    fn add(&mut self, file: usize, name: &str, block: &Block, rows: &mut Decoded) -> Result<()> {
        let number = |(label, line): &(String, u64)| self.labels.number(label, name, *line);
        let numbers: Vec<u32> = rows.names.values().map(number).collect::<Result<_>>()?;
        self.counts.resize(self.labels.len(), 0);
        for label in &mut rows.labels {
            *label = numbers[*label as usize];
            self.counts[*label as usize] += 1;
        }
        rows.gaps.iter().for_each(|gap| self.gaps[gap % rows.matrix.width] += 1);
        self.skipped += rows.skipped;
        self.misfits.add(&rows.misfits);
        self.indices = (self.indices.0 || rows.indices.0, self.indices.1.max(rows.indices.1));
        self.sink.add(file, block, rows)
    }

    fn read(&mut self, file: usize, decoder: &Decoder, mut blocks: Blocks) -> Result<()> {
        let source = &decoder.input.source;
        blocks.size = decoder.block_bytes();
        let add = |block: &Block, rows: &mut Decoded| self.add(file, source.name(), block, rows);
        blocks.scan(|block, rows| decoder.decode(block, rows), add).map_err(|e| source.blame(e))
    }

    fn read_all(schema: &Schema, inputs: &[Input], rows: u64, options: &Options) -> Result<Self> {
        let mut tally = Self::new(schema);
        tally.sink.expect(rows)?;
        for (file, input) in inputs.iter().enumerate() {
            let mut decoder = Decoder::new(schema, input.clone(), options, Labelling::Require);
            decoder.open_ended = true;
            tally.read(file, &decoder, input.reopen()?)?;
        }
        Ok(tally)
    }

    fn finish(
        self,
        mut schema: Schema,
        mut notes: Vec<Note>,
        inputs: Vec<Input>,
        options: &Options,
    ) -> Result<Loaded<S>> {
        if self.counts.is_empty() {
            return Err(if self.skipped > 0 {
                error!(Invalid, "no row has a label")
            } else {
                no_rows()
            });
        }
        let classes = self.labels.settle(&mut schema, options.label_case)?;
        let mut counts = vec![0; schema.classes().len()];
        classes
            .iter()
            .zip(&self.counts)
            .for_each(|(&class, count)| counts[class as usize] += count);
        for (&count, feature) in self.gaps.iter().zip(schema.features()) {
            if let (1.., Feature::Number { column, name, .. }) = (count, feature) {
                notes.push(Note::GapsFilled { column, name: name.to_owned(), count });
            }
        }
        notes.extend((self.skipped > 0).then_some(Note::Unlabelled { count: self.skipped }));
        notes.extend(self.misfits.notes());
        let Self { sink, labels, .. } = self;
        Ok(Loaded { sink, schema, notes, inputs, labels, classes, counts, index_shift: 0 })
    }
}

fn first(sources: &[Source]) -> Result<&Source> {
    sources.first().ok_or_else(|| error!(Usage, "no data was given"))
}

/// Reads `sources` once, under a schema that gains any new classes.
pub(crate) fn with_schema<S: Sink>(
    schema: &Schema,
    sources: &[Source],
    options: &Options,
) -> Result<Loaded<S>> {
    let (first, mut tally, mut inputs) = (first(sources)?, Tally::new(schema), Vec::new());
    for (file, source) in sources.iter().enumerate() {
        let (input, blocks) =
            matching::open(schema, source, options, true).map_err(|e| source.blame(e))?;
        tally.read(
            file,
            &Decoder::new(schema, input.clone(), options, Labelling::Require),
            blocks,
        )?;
        inputs.push(input);
    }
    tally.finish(schema.clone(), Vec::new(), inputs, options).map_err(|error| first.blame(error))
}

/// Works out the schema of `sources`, which may be read more than once, and reads their rows.
pub(crate) fn infer<S: Sink>(sources: &[Source], options: &Options) -> Result<Loaded<S>> {
    let first = first(sources)?;
    let sniff =
        |source: &Source| Input::sniff(source.clone(), options).map_err(|e| source.blame(e));
    let inputs: Vec<Input> = sources.iter().map(sniff).collect::<Result<_>>()?;
    if let Some(odd) =
        inputs.iter().find(|input| input.table.is_some() != inputs[0].table.is_some())
    {
        return Err(odd.source.blame(error!(Invalid, "tables and LIBSVM files cannot be mixed")));
    }
    let loaded = match inputs[0].table.clone() {
        Some(table) => tables(inputs, &table.names, options),
        None => libsvm(inputs, options),
    };
    let loaded = loaded.map_err(|error| first.blame(error))?;
    if let [class] = loaded.schema.classes() {
        let (class, advice) = (crate::error::quote(class), "training needs at least two");
        return Err(first.blame(error!(Invalid, "there is only one class, {class}; {advice}")));
    }
    Ok(loaded)
}

fn libsvm<S: Sink>(inputs: Vec<Input>, options: &Options) -> Result<Loaded<S>> {
    let labelled_by_file = options.label_by_file;
    let schema = |first_index, highest: u32| {
        Schema::new(Inputs::Libsvm {
            first_index,
            width: highest + 1 - first_index,
            labelled_by_file,
        })
    };
    let tally = Tally::<S>::read_all(&schema(0, limits::SPARSE_INDEX)?, &inputs, 0, options)?;
    if are_measurements(tally.labels.names(), tally.counts.iter().sum()) {
        return Err(error!(Invalid, "the labels are measurements, not classes"));
    }
    let (first_index, highest) = (u32::from(!tally.indices.0), tally.indices.1);
    let schema = schema(first_index, highest.max(u32::from(tally.counts.is_empty())))?;
    let notes = labelled_by_file.then_some(Note::LabelledByFile).into_iter().collect();
    Ok(Loaded { index_shift: first_index, ..tally.finish(schema, notes, inputs, options)? })
}

/// Decisions hold for the whole of the data, so they wait for a survey of all of it. To spare a
/// second pass, the rows are meanwhile decoded under a guess made from the first block, and kept
/// if the guess turns out right.
fn tables<S: Sink>(
    mut inputs: Vec<Input>,
    names: &[String],
    options: &Options,
) -> Result<Loaded<S>> {
    for input in &mut inputs[1..] {
        if let Some(table) = &mut input.table {
            table.places = line_up(names, table).map_err(|error| input.source.blame(error))?;
        }
    }
    if !limits::has_room(names.len() * SURVEY_BYTES) {
        let advice = "save the data as LIBSVM";
        return Err(error!(Limit, "{} columns do not fit in memory; {advice}", names.len()));
    }
    let picked = options.pick(names)?;
    let last = (0..names.len()).rfind(|column| !picked.ignore.contains(column));
    let surveyor = |label: Option<usize>| {
        let mut surveyor = Surveyor::new(names.len(), |column| {
            let asked = picked.keep.contains(&column) || picked.categorical.contains(&column);
            asked
                || [last, picked.label, label].contains(&Some(column))
                || is_label_name(&names[column])
        });
        surveyor.label = label;
        surveyor
    };
    let chooser = Chooser { inputs: &inputs, names, profiles: &[], picked: &picked, options };

    let head = survey_head(&inputs[0], &surveyor(None))?;
    let guess = head.and_then(|head| {
        let chooser = Chooser { profiles: &head, ..chooser };
        Some(chooser.schema(chooser.label().unwrap_or(last)).ok()?.0)
    });
    let guess = guess.filter(|guess| guess.width() <= 4 * names.len());
    let (mut profiles, mut tally) = survey::<S>(&inputs, &surveyor(None), guess.as_ref(), options)?;
    if profiles.iter().all(|profile| profile.present() + profile.gaps == 0) {
        return Err(no_rows());
    }
    let label = Chooser { profiles: &profiles, ..chooser }.label()?;
    if let Some(profile) = label.map(|label| &profiles[label]).filter(|profile| profile.gaps > 0) {
        if profile.present() == 0 {
            return Err(error!(Invalid, "no row has a label"));
        }
        // Rows without a label must leave no trace in the categories and the means.
        profiles = survey::<S>(&inputs, &surveyor(label), None, options)?.0;
    }
    let (schema, notes) = Chooser { profiles: &profiles, ..chooser }.schema(label)?;

    inputs.iter_mut().for_each(|input| set_label(input, &schema));
    tally.take_if(|_| guess.is_none_or(|guess| !same_features(&guess, &schema)));
    let rows = profiles[0].present() + profiles[0].gaps;
    let tally = tally.map_or_else(|| Tally::read_all(&schema, &inputs, rows, options), Ok)?;
    tally.finish(schema, notes, inputs, options)
}

/// Where the first file's columns are in another's.
fn line_up(names: &[String], table: &Table) -> Result<Vec<Option<usize>>> {
    let headed = |names: &[String]| names.iter().any(|name| !name.is_empty());
    let (count, wanted) = (table.names.len(), names.len());
    if !headed(names) || !headed(&table.names) {
        return match count == wanted {
            true => Ok(table.places.clone()),
            false => {
                Err(error!(Invalid, "it has {count} columns, but the first file has {wanted}"))
            }
        };
    }
    let places =
        matching::by_name(&names.iter().map(String::as_str).collect::<Vec<_>>(), &table.names);
    match places.iter().position(Option::is_none) {
        Some(index) => Err(error!(
            Invalid,
            "it lacks the first file's {}",
            describe_column(index, &names[index])
        )),
        None if count > wanted => {
            Err(error!(Invalid, "it has {count} columns, but the first file has {wanted}"))
        }
        None => Ok(places),
    }
}

fn set_label(input: &mut Input, schema: &Schema) {
    if let Some(table) = &mut input.table {
        table.label = schema.label_position().and_then(|label| table.places[label]);
    }
}

fn same_features(guess: &Schema, schema: &Schema) -> bool {
    guess.columns().iter().zip(schema.columns()).all(|(a, b)| match (&a.role, &b.role) {
        (Role::Number { .. }, Role::Number { .. }) => true,
        (a, b) => a == b,
    })
}

/// The profiles of the first block, unless the file is so small that a second pass costs less.
fn survey_head(input: &Input, surveyor: &Surveyor) -> Result<Option<Vec<Profile>>> {
    let (mut block, mut cells, mut profiles) = (Block::default(), Cells::default(), Vec::new());
    let large = input.source.raw()?.seek(SeekFrom::End(0))? > BLOCK_BYTES as u64;
    let Some(table) = input.table.as_ref().filter(|_| large) else { return Ok(None) };
    input.reopen()?.next(&mut block)?;
    cells.read(&block, table.dialect, table.names.len())?;
    surveyor.survey(&block, &cells, table, 0, &mut profiles);
    Ok(Some(profiles))
}

/// The profile of each column, and the rows under `guess` if they all fit it.
fn survey<S: Sink>(
    inputs: &[Input],
    surveyor: &Surveyor,
    guess: Option<&Schema>,
    options: &Options,
) -> Result<(Vec<Profile>, Option<Tally<S>>)> {
    let (mut total, mut tally) = (Vec::new(), guess.map(Tally::<S>::new));
    for (file, input) in inputs.iter().enumerate() {
        let mut input = input.clone();
        guess.inspect(|guess| set_label(&mut input, guess));
        let Some(table) = &input.table else { continue };
        let decoder =
            guess.map(|guess| Decoder::new(guess, input.clone(), options, Labelling::Require));
        let mut blocks = input.reopen()?;
        blocks.size = decode::block_bytes(table.names.len());
        blocks.threads = blocks.threads.min((64 << 20) / (table.names.len() * SURVEY_BYTES));
        let scanned = blocks.scan(
            |block, (rows, profiles, fits): &mut (Decoded, Vec<Profile>, bool)| {
                rows.cells.read(block, table.dialect, table.names.len())?;
                surveyor.survey(block, &rows.cells, table, file, profiles);
                *fits = decoder.as_ref().is_some_and(|d| d.encode(block, table, rows).is_ok());
                Ok(())
            },
            |block, (rows, profiles, fits)| {
                surveyor.merge(&mut total, profiles);
                tally.take_if(|tally| {
                    !*fits || tally.add(file, input.source.name(), block, rows).is_err()
                });
                Ok(())
            },
        );
        scanned.map_err(|error| input.source.blame(error))?;
    }
    Ok((total, tally))
}
