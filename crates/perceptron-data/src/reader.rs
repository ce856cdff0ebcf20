//! New rows under a model's schema, in constant memory.

use std::fmt;

use rayon::prelude::*;

use crate::blocks::{Block, Blocks, SERIAL_BYTES};
use crate::decode::{Decoded, Decoder, Labelling};
use crate::note::Misfits;
use crate::{
    Error, Features, LabelCase, Map, Note, Options, Result, Schema, Source, matching,
    number::folded,
};

/// Blocks that are decoded side by side, once a file has proved large.
const BLOCKS_AT_ONCE: usize = 16;

/// Gives exactly one row for each row of data, a batch at a time.
///
/// On a pipe or a serial port, a batch is the whole lines that have arrived, however few.
///
/// ```
/// use perceptron_data::{Dataset, Options, Reader, Source};
///
/// let options = Options::default();
/// let iris = Dataset::read(&[Source::parse("builtin:iris")?], &options)?;
/// let new = Source::bytes("new.csv", b"5.1,3.5,1.4,0.2\n6.3,3.3,6.0,2.5\n");
/// let mut reader = Reader::open(iris.schema(), &new, &options)?;
/// while let Some(batch) = reader.next_batch()? {
///     assert_eq!(batch.lines(), [1, 2]);
/// }
/// # Ok::<(), perceptron_data::Error>(())
/// ```
pub struct Reader {
    /// The position of each class by its name, and by that in lower case if case is merged.
    known: Map<String, u32>,
    merge_case: bool,
    decoder: Decoder,
    blocks: Blocks,
    live: bool,
    slots: Vec<Slot>,
    /// The slots that have yet to be handed over.
    ready: std::ops::Range<usize>,
    /// The class of each label of the current batch.
    classes: Vec<Option<u32>>,
    /// Held back until the rows before it have been handed over.
    failure: Option<Error>,
    ended: bool,
    misfits: Misfits,
}

#[derive(Default)]
struct Slot {
    block: Block,
    rows: Decoded,
    failure: Option<Error>,
}

/// Some rows, at least one.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    rows: &'a Decoded,
    classes: &'a [Option<u32>],
}

/// A row's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    /// A position in [`Schema::classes`].
    Known(u32),
    /// A label that is none of the schema's classes.
    Unseen(&'a str),
    /// The row has no label, or labels were not asked for.
    Missing,
}

impl<'a> Batch<'a> {
    /// The rows: sparse if the schema is, whatever the file. Every value is finite.
    pub fn features(&self) -> Features<'a> {
        self.rows.matrix.view()
    }

    /// The line of each row.
    pub fn lines(&self) -> &'a [u64] {
        &self.rows.lines
    }

    /// The label of each row.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Label<'a>> + use<'a> {
        let Self { rows, classes } = *self;
        rows.labels.iter().map(move |&label| match classes.get(label as usize) {
            Some(&Some(class)) => Label::Known(class),
            Some(None) => Label::Unseen(&rows.names[label as usize].0),
            None => Label::Missing,
        })
    }

    /// How many missing numbers took the training mean.
    pub fn gaps(&self) -> usize {
        self.rows.gaps.len()
    }
}

impl Reader {
    /// Opens `source` for its features alone. A live source is waited on until its first row.
    pub fn open(schema: &Schema, source: &Source, options: &Options) -> Result<Self> {
        Self::new(schema, source, options, Labelling::Ignore)
    }

    /// Opens `source` for features and labels. It is an error if it has no label column.
    pub fn open_labelled(schema: &Schema, source: &Source, options: &Options) -> Result<Self> {
        Self::new(schema, source, options, Labelling::Read)
    }

    fn new(
        schema: &Schema,
        source: &Source,
        options: &Options,
        labelling: Labelling,
    ) -> Result<Self> {
        let opened = matching::open(schema, source, options, labelling == Labelling::Read);
        let (input, mut blocks) = opened.map_err(|error| source.blame(error))?;
        let decoder = Decoder::new(schema, input, options, labelling);
        // A caller may keep a number for each row and class.
        blocks.size = decoder.block_bytes().min((8 << 20) / schema.classes().len());
        let merge_case = schema.merge_case || options.label_case == Some(LabelCase::Merge);
        let classes = || schema.classes().iter().zip(0..);
        let alike = classes().filter(|_| merge_case).map(|(name, at)| (folded(name), at));
        let known = alike.chain(classes().map(|(name, at)| (name.clone(), at))).collect();
        let (slots, classes, live) = (vec![Slot::default()], Vec::new(), source.is_live());
        Ok(Self {
            known,
            merge_case,
            decoder,
            blocks,
            live,
            slots,
            ready: 0..0,
            classes,
            failure: None,
            ended: false,
            misfits: Misfits::default(),
        })
    }

    /// The next rows, or `None` at the end. The rows before a bad one come before its error.
    pub fn next_batch(&mut self) -> Result<Option<Batch<'_>>> {
        let slot = loop {
            let Some(slot) = self.ready.next() else {
                if self.ended {
                    return self.failure.take().map_or(Ok(None), Err);
                }
                self.refill();
                continue;
            };
            if let Some(failure) = self.slots[slot].failure.take() {
                (self.failure, self.ended, self.ready) = (Some(failure), true, 0..0);
            }
            if !self.slots[slot].rows.lines.is_empty() {
                break slot;
            }
        };
        let rows = &self.slots[slot].rows;
        self.misfits.add(&rows.misfits);
        self.classes.clear();
        self.classes.extend(rows.names.values().map(|(name, _)| {
            let alike = || self.merge_case.then(|| self.known.get(&folded(name)))?;
            self.known.get(name).or_else(alike).copied()
        }));
        Ok(Some(Batch { rows, classes: &self.classes }))
    }

    /// What the rows so far held that the schema does not know, for the report.
    pub fn notes(&self) -> Vec<Note> {
        self.misfits.notes().collect()
    }

    fn refill(&mut self) {
        let large = !self.live && self.slots[0].block.offset >= SERIAL_BYTES;
        let wanted = if large { BLOCKS_AT_ONCE } else { 1 };
        self.slots.resize_with(wanted, Slot::default);
        let (mut count, mut bytes) = (0, 0);
        while count < wanted && bytes < 8 * SERIAL_BYTES && !self.ended {
            match self.blocks.next(&mut self.slots[count].block) {
                Ok(true) => {
                    (bytes, count) = (bytes + self.slots[count].block.text.len() as u64, count + 1)
                }
                Ok(false) => self.ended = true,
                Err(error) => {
                    (self.ended, self.failure) =
                        (true, Some(self.decoder.input.source.blame(error)))
                }
            }
        }
        let decode =
            |slot: &mut Slot| slot.failure = self.decoder.decode(&slot.block, &mut slot.rows).err();
        match &mut self.slots[..count] {
            [] => {}
            [slot] => decode(slot),
            slots => slots.par_iter_mut().for_each(decode),
        }
        self.ready = 0..count;
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("source", &self.decoder.input.source).finish_non_exhaustive()
    }
}
