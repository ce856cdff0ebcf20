//! Training data that is larger than memory.

use std::io::{Read, Seek, SeekFrom};

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::blocks::Block;
use crate::decode::{Decoded, Decoder, Labelling};
use crate::error::error;
use crate::load::{self, Loaded, Sink};
use crate::matrix::Matrix;
use crate::{Features, Map, Note, Options, Result, Schema, Source};

/// The memory that the rows of one batch take, roughly.
const BATCH_BYTES: usize = 16 << 20;
/// Pieces that are decoded side by side.
const PIECES_AT_ONCE: usize = 8;

/// Labelled rows that stay on disk and are read in passes.
///
/// Opening reads the data through, as [`Dataset::read`](crate::Dataset::read) does, and gives the
/// same schema. Pipes, gzip and UTF-16 are copied to a temporary file, which goes with the stream.
///
/// ```
/// use perceptron_data::{Options, Source, Stream};
///
/// let mut stream = Stream::open(&[Source::parse("builtin:iris")?], &Options::default())?;
/// assert_eq!(stream.class_counts(), [50, 50, 50]);
/// let (mut pass, mut rows) = (stream.shuffled(7), 0);
/// while let Some(batch) = pass.next_batch()? {
///     rows += batch.labels.len();
/// }
/// assert_eq!(rows, 150);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream {
    schema: Schema,
    notes: Vec<Note>,
    counts: Vec<u64>,
    /// The class of each label in the data.
    classes: Map<String, u32>,
    /// Each file's decoder, and the offset at which its text starts.
    files: Vec<(Decoder, u64)>,
    index: Index,
}

/// Where the blocks of rows are.
#[derive(Debug, Default)]
struct Index {
    pieces: Vec<Piece>,
    /// The memory that all the rows would take.
    bytes: u64,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    offset: u64,
    line: u64,
    file: u32,
    length: u32,
    rows: u32,
}

impl Sink for Index {
    fn new(_: &Schema) -> Self {
        Self::default()
    }

    fn add(&mut self, file: usize, block: &Block, decoded: &Decoded) -> Result<()> {
        let (&Block { offset, line, .. }, rows) = (block, decoded.labels.len());
        if rows > 0 {
            let (file, length) = (file as u32, block.text.len() as u32);
            self.pieces.push(Piece { offset, line, file, length, rows: rows as u32 });
            self.bytes += decoded.matrix.bytes() + 8 * rows as u64;
        }
        Ok(())
    }
}

impl Stream {
    /// Works out the schema of one or more files, as [`Dataset::read`](crate::Dataset::read) does.
    pub fn open(sources: &[Source], options: &Options) -> Result<Self> {
        Self::new(sources, options, |sources| load::infer(sources, options))
    }

    /// Opens files under a model's schema. Gaps take its means, and new classes are appended.
    pub fn open_with(schema: &Schema, sources: &[Source], options: &Options) -> Result<Self> {
        Self::new(sources, options, |sources| load::with_schema(schema, sources, options))
    }

    fn new(
        sources: &[Source],
        options: &Options,
        load: impl Fn(&[Source]) -> Result<Loaded<Index>>,
    ) -> Result<Self> {
        let seekable = |source: &Source| source.seekable().map_err(|error| source.blame(error));
        let (sources, starts): (Vec<_>, Vec<_>) =
            sources.iter().map(seekable).collect::<Result<_>>()?;
        let Loaded { sink: index, schema, notes, inputs, labels, classes, counts, .. } =
            load(&sources)?;
        let decoder = |input| Decoder::new(&schema, input, options, Labelling::Require);
        let files = inputs.into_iter().map(decoder).zip(starts).collect();
        let classes = labels.names().map(str::to_owned).zip(classes).collect();
        Ok(Self { schema, notes, counts, classes, files, index })
    }

    /// How the columns become features and classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What was decided and repaired, for the report.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The number of rows, at least 1.
    pub fn rows(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The number of rows of each class.
    pub fn class_counts(&self) -> &[u64] {
        &self.counts
    }

    /// A pass over every row, in file order.
    pub fn in_order(&mut self) -> Pass<'_> {
        let pieces = self.index.pieces.chunks(PIECES_AT_ONCE);
        Pass::new(self, pieces.map(<[Piece]>::to_vec).collect(), None)
    }

    /// A pass over every row. Each batch draws evenly on all parts of the data, and is shuffled.
    pub fn shuffled(&mut self, seed: u64) -> Pass<'_> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let count = self.index.bytes.div_ceil(BATCH_BYTES as u64).max(1) as usize;
        let (mut batches, mut turns) = (vec![Vec::new(); count], Vec::from_iter(0..count));
        // Like dealing cards: each stretch of the data gives one piece to each batch.
        for stretch in self.index.pieces.chunks(count) {
            turns.shuffle(&mut random);
            stretch.iter().zip(&turns).for_each(|(&piece, &batch)| batches[batch].push(piece));
        }
        batches.retain(|pieces| !pieces.is_empty());
        Pass::new(self, batches, Some(random))
    }

    fn fetch(&self, piece: Piece, block: &mut Block) -> Result<()> {
        let (decoder, start) = &self.files[piece.file as usize];
        let source = &decoder.input.source;
        block.text.resize(piece.length as usize, 0);
        block.line = piece.line;
        let read = source.raw().and_then(|mut raw| {
            raw.seek(SeekFrom::Start(start + piece.offset))?;
            raw.read_exact(&mut block.text)
        });
        read.map_err(|error| match error.kind() {
            std::io::ErrorKind::UnexpectedEof => self.changed(piece),
            _ => source.blame(error),
        })
    }

    fn decode(&self, piece: Piece, block: &Block, rows: &mut Decoded) -> Result<()> {
        self.files[piece.file as usize].0.decode(block, rows)?;
        let classes = rows.names.values().map(|(name, _)| self.classes.get(name).copied());
        let classes = classes.collect::<Option<Vec<u32>>>();
        let classes = classes.filter(|_| rows.labels.len() == piece.rows as usize);
        let classes = classes.ok_or_else(|| self.changed(piece))?;
        rows.labels.iter_mut().for_each(|label| *label = classes[*label as usize]);
        Ok(())
    }

    fn changed(&self, piece: Piece) -> crate::Error {
        let error = error!(Invalid, "the file changed during training; train on a copy");
        self.files[piece.file as usize].0.input.source.blame(error)
    }
}

/// One pass over a [`Stream`].
#[derive(Debug)]
pub struct Pass<'a> {
    stream: &'a Stream,
    batches: std::vec::IntoIter<Vec<Piece>>,
    random: Option<Xoshiro256PlusPlus>,
    slots: Vec<(Block, Decoded)>,
    /// The batch in file order, and shuffled.
    gathered: (Matrix, Vec<u32>),
    mixed: (Matrix, Vec<u32>),
}

/// Some rows of a [`Pass`], at least one, in the order in which to learn them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamBatch<'a> {
    /// The rows. Every value is finite.
    pub features: Features<'a>,
    /// Each row's position in [`Schema::classes`].
    pub labels: &'a [u32],
}

impl<'a> Pass<'a> {
    fn new(
        stream: &'a Stream,
        batches: Vec<Vec<Piece>>,
        random: Option<Xoshiro256PlusPlus>,
    ) -> Self {
        let slots = std::iter::repeat_with(Default::default).take(PIECES_AT_ONCE).collect();
        let empty = || (Matrix::new(&stream.schema), Vec::new());
        Self {
            stream,
            batches: batches.into_iter(),
            random,
            slots,
            gathered: empty(),
            mixed: empty(),
        }
    }

    /// The next rows, or `None` at the end.
    pub fn next_batch(&mut self) -> Result<Option<StreamBatch<'_>>> {
        let Some(pieces) = self.batches.next() else { return Ok(None) };
        let (stream, (matrix, labels)) = (self.stream, &mut self.gathered);
        matrix.reset_like(&self.mixed.0);
        labels.clear();
        for pieces in pieces.chunks(PIECES_AT_ONCE) {
            let slots = &mut self.slots[..pieces.len()];
            slots
                .iter_mut()
                .zip(pieces)
                .try_for_each(|(slot, &piece)| stream.fetch(piece, &mut slot.0))?;
            let decoded = slots
                .par_iter_mut()
                .zip(pieces)
                .map(|((block, rows), &piece)| stream.decode(piece, block, rows));
            decoded.collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
            for (_, rows) in slots {
                matrix.extend(&rows.matrix, 0..rows.labels.len())?;
                labels.extend_from_slice(&rows.labels);
            }
        }
        let Some(random) = &mut self.random else {
            return Ok(Some(StreamBatch { features: matrix.view(), labels }));
        };
        let mut order = Vec::from_iter(0..labels.len() as u32);
        order.shuffle(random);
        self.mixed.0.reset_like(matrix);
        self.mixed.1.clear();
        for row in order.into_iter().map(|row| row as usize) {
            self.mixed.0.extend(matrix, row..row + 1)?;
            self.mixed.1.push(labels[row]);
        }
        Ok(Some(StreamBatch { features: self.mixed.0.view(), labels: &self.mixed.1 }))
    }
}
