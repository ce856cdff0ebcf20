//! Checkpoints in NOR flash. `docs/formats.md` gives the layout.

use core::{convert::Infallible, fmt, ops::Range};

use embedded_storage::nor_flash::NorFlash;

use super::{Checkpoint, crc, read, write};
use crate::Error;

const MAGIC: u32 = u32::from_le_bytes(*b"PFLS");
/// Magic, identity, sequence number and the checkpoint's size.
const HEADER: u32 = 16;
/// The checksum of the header and the checkpoint.
const TRAILER: u32 = 4;

/// Bytes on their way to the flash, aligned because some drivers ask for it.
#[repr(align(4))]
struct Chunk([u8; 256]);

/// Keeps the latest [`Checkpoint`] in a region of NOR flash.
///
/// Whenever the power fails, the next [`load`](Self::load) finds the last state saved or the one
/// being saved. Each save erases and fills the pages after the last one, so wear is spread over the
/// region, which must hold two checkpoints. No buffer for a whole checkpoint is needed.
///
/// ```
/// # use perceptron_core::*;
/// # use embedded_storage::nor_flash::NorFlash;
/// fn start<F: NorFlash>(flash: F) -> Result<Classifier<8>, FlashError<F::Error>> {
///     let mut store = FlashStore::new(flash, 0x3_0000..0x3_2000, 1)?;
///     let mut learner: Classifier<8> = store.load()?.unwrap_or_default();
///     learner.learn(&[0.5; 8], true)?;
///     store.save(&learner)?;
///     Ok(learner)
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FlashStore<F> {
    flash: F,
    region: Range<u32>,
    id: u32,
}

/// Why a [`FlashStore`] failed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FlashError<E> {
    /// The flash reported an error.
    Flash(E),
    /// The region is not whole pages inside the flash.
    BadRegion,
    /// The region cannot hold the new checkpoint beside the last one.
    RegionTooSmall {
        /// The bytes needed.
        needed: u32,
    },
    /// What was written did not read back. The last state saved is still there.
    NotWritten,
    /// The core refused something, such as a checkpoint of another learner.
    Refused(Error),
}

/// A header, a checkpoint and a checksum, all found sound.
#[derive(Clone, Copy, PartialEq)]
struct Record {
    start: u32,
    id: u32,
    sequence: u32,
    size: u32,
}

impl Record {
    fn end(self) -> u32 {
        self.start + HEADER + self.size + TRAILER
    }

    /// The record at the start of `space`, if there is a whole one.
    fn at<E>(
        space: Range<u32>,
        word: &mut impl FnMut(u32) -> Result<u32, E>,
    ) -> Result<Option<Self>, E> {
        let start = space.start;
        let Some(room) = space.end.saturating_sub(start).checked_sub(HEADER + TRAILER) else {
            return Ok(None);
        };
        if word(start)? != MAGIC {
            return Ok(None);
        }
        let (id, sequence, size) = (word(start + 4)?, word(start + 8)?, word(start + 12)?);
        if size > room || !size.is_multiple_of(4) {
            return Ok(None);
        }
        let (record, mut sum) = (Self { start, id, sequence, size }, 0);
        for index in 0..(HEADER + size) / 4 {
            sum = crc::extend(sum, word(start + 4 * index)?);
        }
        Ok((word(record.end() - TRAILER)? == sum).then_some(record))
    }

    /// The latest of the records that start a multiple of `step` into `region`.
    fn newest<E>(
        mut region: Range<u32>,
        step: u32,
        word: &mut impl FnMut(u32) -> Result<u32, E>,
    ) -> Result<Option<Self>, E> {
        let mut newest: Option<Self> = None;
        while !region.is_empty() {
            if let Some(record) = Self::at(region.clone(), word)?
                && newest.is_none_or(|newest| record.sequence > newest.sequence)
            {
                newest = Some(record);
            }
            region.start = region.start.saturating_add(step);
        }
        Ok(newest)
    }
}

/// The latest checkpoint that a [`FlashStore`] left in a dump of its region, or of the whole flash.
#[must_use]
pub fn newest_checkpoint(dump: &[u8]) -> Option<&[u8]> {
    let words = dump.as_chunks().0;
    let Ok(record) = Record::newest(0..dump.len().try_into().ok()?, 4, &mut |address| {
        Ok::<_, Infallible>(words.get(address as usize / 4).copied().map_or(0, u32::from_le_bytes))
    });
    dump.get((record?.start + HEADER) as usize..(record?.end() - TRAILER) as usize)
}

impl<F: NorFlash> FlashStore<F> {
    const PAGE: u32 = {
        let chunk = size_of::<Chunk>();
        assert!(
            chunk.is_multiple_of(F::READ_SIZE) && chunk.is_multiple_of(F::WRITE_SIZE),
            "the flash's read and write sizes must divide 256"
        );
        assert!(F::ERASE_SIZE.is_multiple_of(4), "the flash's pages must be whole words");
        F::ERASE_SIZE as u32
    };

    /// A store in `region`, which is whole pages that nothing else uses.
    ///
    /// `id` names the model, as an export's `ID` does. What was saved under another is not loaded,
    /// so firmware with a new model does not go on from what the old one learned.
    pub fn new(flash: F, region: Range<u32>, id: u32) -> Result<Self, FlashError<F::Error>> {
        let is_paged = [region.start, region.end].iter().all(|at| at.is_multiple_of(Self::PAGE));
        if !is_paged || region.is_empty() || region.end as usize > flash.capacity() {
            return Err(FlashError::BadRegion);
        }
        Ok(Self { flash, region, id })
    }

    /// Gives the flash back.
    pub fn into_inner(self) -> F {
        self.flash
    }

    /// The state last saved, if any was.
    pub fn load<T: Checkpoint>(&mut self) -> Result<Option<T>, FlashError<F::Error>> {
        let Some(record) = self.newest()?.filter(|record| record.id == self.id) else {
            return Ok(None);
        };
        let (mut address, mut failure) = (record.start + HEADER - 4, None);
        let mut next = || {
            address += 4;
            self.word(address).map_err(|error| failure = Some(error)).ok()
        };
        let state = read(&mut next, record.size as usize);
        failure.map_or_else(|| Ok(Some(state.map_err(Error::from)?)), Err)
    }

    /// Saves `state`, and reads it back to be sure.
    pub fn save(&mut self, state: &impl Checkpoint) -> Result<(), FlashError<F::Error>> {
        let size = u32::try_from(state.checkpoint_size()).unwrap_or(u32::MAX);
        let last = self.newest()?;
        let pages = self.place(size, last.filter(|last| last.id == self.id))?;
        let sequence = last.map_or(0, |last| last.sequence.wrapping_add(1));
        let record = Record { start: pages.start, id: self.id, sequence, size };
        self.flash.erase(pages.start, pages.end).map_err(FlashError::Flash)?;
        self.program(record, state).map_err(FlashError::Flash)?;
        if self.newest()? == Some(record) { Ok(()) } else { Err(FlashError::NotWritten) }
    }

    /// The pages for a checkpoint of `size`: those after the `last` record, or else the first.
    fn place(&self, size: u32, last: Option<Record>) -> Result<Range<u32>, FlashError<F::Error>> {
        let paged = |bytes: u32| bytes.div_ceil(Self::PAGE).saturating_mul(Self::PAGE);
        let (length, region) = (paged(size.saturating_add(HEADER + TRAILER)), &self.region);
        let taken = last.map_or(region.start..region.start, |last| last.start..paged(last.end()));
        // Refusing the first save shows a region that is too small before a device depends on it.
        let needed = length.saturating_add(length.max(taken.end - taken.start));
        [taken.end..region.end, region.start..taken.start]
            .into_iter()
            .find(|free| free.end - free.start >= length && region.end - region.start >= needed)
            .map(|free| free.start..free.start + length)
            .ok_or(FlashError::RegionTooSmall { needed })
    }

    fn program(&mut self, record: Record, state: &impl Checkpoint) -> Result<(), F::Error> {
        let (mut chunk, mut result) = (Chunk([0xFF; _]), Ok(()));
        let (mut address, mut filled, mut sum) = (record.start, 0, 0);
        let mut put = |word: u32| {
            let place = chunk.0.as_chunks_mut().0.get_mut(filled / 4);
            place.into_iter().for_each(|place| *place = word.to_le_bytes());
            (sum, filled) = (crc::extend(sum, word), filled + 4);
            if filled == chunk.0.len() || address + filled as u32 == record.end() {
                if result.is_ok() {
                    let bytes = chunk.0.get(..filled.div_ceil(F::WRITE_SIZE) * F::WRITE_SIZE);
                    result = self.flash.write(address, bytes.unwrap_or_default());
                }
                (address, filled) = (address + filled as u32, 0);
                chunk.0.fill(0xFF);
            }
            sum
        };
        let mut sum = 0;
        let mut sink = |word| sum = put(word);
        [MAGIC, record.id, record.sequence, record.size].into_iter().for_each(&mut sink);
        write(state, &mut sink);
        put(sum);
        result
    }

    fn newest(&mut self) -> Result<Option<Record>, FlashError<F::Error>> {
        Record::newest(self.region.clone(), Self::PAGE, &mut |address| self.word(address))
    }

    fn word(&mut self, address: u32) -> Result<u32, FlashError<F::Error>> {
        let (mut chunk, unit) = (Chunk([0; _]), F::READ_SIZE.max(4));
        let (bytes, skip) = (chunk.0.get_mut(..unit).unwrap_or_default(), address as usize % unit);
        self.flash.read(address - skip as u32, bytes).map_err(FlashError::Flash)?;
        Ok(bytes.as_chunks().0.get(skip / 4).copied().map_or(0, u32::from_le_bytes))
    }
}

impl<E> From<Error> for FlashError<E> {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl<E: fmt::Debug> fmt::Display for FlashError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flash(error) => write!(f, "the flash failed: {error:?}"),
            Self::BadRegion => f.write_str("the region must be whole pages inside the flash"),
            Self::RegionTooSmall { needed } => {
                write!(f, "the region must hold two checkpoints: at least {needed} bytes")
            }
            Self::NotWritten => {
                f.write_str("the checkpoint did not read back: the flash may be worn")
            }
            Self::Refused(error) => error.fmt(f),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for FlashError<E> {}
