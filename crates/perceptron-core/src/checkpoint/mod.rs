//! A learner's whole state as bytes. `docs/formats.md` gives the layout.

mod crc;
#[cfg(feature = "flash")]
pub(crate) mod flash;
mod linear;
#[cfg(feature = "serde")]
mod serde;

use crate::{
    Error, ErrorKind, Fixed, Label, Shape,
    planes::Planes,
    shape::{Buffer, Storage},
};

const MAGIC: u32 = u32::from_le_bytes(*b"PCKP");
const VERSION: u32 = 1;
/// Magic, version, kind, width and planes before the state; the checksum after it.
const FRAME_WORDS: usize = 6;

/// A learner or model that can be saved as bytes and loaded again, bit for bit. It is sealed.
///
/// The format is versioned, checksummed, little-endian and the same on every target, so a host
/// can load a chip's checkpoint into a run-time size.
///
/// ```
/// # use perceptron_core::*;
/// let mut learner = Perceptron::<2>::new();
/// learner.learn(&[3.0, 3.0], true)?;
/// let mut bytes = [0; Perceptron::<2>::CHECKPOINT_SIZE];
/// learner.save(&mut bytes)?;
/// assert_eq!(Perceptron::<2>::load(&bytes)?, learner);
/// assert!(Perceptron::<3>::load(&bytes).is_err());
/// # Ok::<(), Error>(())
/// ```
pub trait Checkpoint: State {
    /// The bytes that [`save`](Self::save) writes.
    fn checkpoint_size(&self) -> usize {
        let shape = self.state_shape();
        size::<Self>(shape.width(), shape.planes())
    }

    /// Writes the state to the start of `buffer` and returns that part.
    fn save<'a>(&self, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
        let needed = self.checkpoint_size();
        let buffer = buffer.get_mut(..needed).ok_or(ErrorKind::BufferTooSmall { needed })?;
        let mut places = buffer.as_chunks_mut().0.iter_mut();
        write(self, &mut |word| {
            places.next().into_iter().for_each(|place| *place = word.to_le_bytes())
        });
        Ok(buffer)
    }

    /// Reads the checkpoint at the start of `bytes`. What follows it, such as erased flash, is ignored.
    fn load(bytes: &[u8]) -> Result<Self, Error> {
        let mut words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        Ok(read(&mut || words.next(), bytes.len())?)
    }
}

impl<T: State> Checkpoint for T {}

/// What a checkpoint holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Model = 1,
    Learner = 2,
    Recipe = 3,
    KernelPerceptron = 4,
    IntLearner = 5,
    Replay = 6,
}

/// The private half of [`Checkpoint`].
pub trait State: Sized {
    type Shape: Shape;
    const KIND: Kind;
    /// The words of the state: a fixed number, then so many a feature, a plane and a weight.
    const WORDS: [usize; 4];

    fn state_shape(&self) -> Self::Shape;
    fn write_state(&self, out: &mut Writer<'_>);
    fn read_state(shape: Self::Shape, input: &mut Reader<'_>) -> Result<Self, ErrorKind>;
}

pub(crate) const fn size<T: State>(width: usize, planes: usize) -> usize {
    let [fixed, per_feature, per_plane, per_weight] = T::WORDS;
    (FRAME_WORDS + fixed + per_feature * width + per_plane * planes + per_weight * width * planes)
        .saturating_mul(4)
}

macro_rules! checkpoint_sizes {
    ($($type:ident),*) => {$(
        impl<const N: usize, const P: usize, L: Label> crate::$type<Fixed<N, P, L>> {
            /// The bytes in a [`Checkpoint`].
            pub const CHECKPOINT_SIZE: usize = size::<Self>(N, P);
        }
    )*};
}
checkpoint_sizes!(Model, Learner, Recipe, IntLearner);

/// Hands each word of a checkpoint to `sink`, so that no buffer need hold them all.
pub(crate) fn write<T: State>(state: &T, sink: &mut dyn FnMut(u32)) {
    let (shape, mut out) = (state.state_shape(), Writer { sink, crc: 0 });
    out.words([MAGIC, VERSION, T::KIND as u32, shape.width() as u32, shape.planes() as u32]);
    state.write_state(&mut out);
    out.words([out.crc]);
}

/// Takes a checkpoint of at most `max_bytes` from `source`, a word at a time.
pub(crate) fn read<T: State>(
    source: &mut dyn FnMut() -> Option<u32>,
    max_bytes: usize,
) -> Result<T, ErrorKind> {
    let mut input = Reader { source, crc: 0 };
    sound(input.word()? == MAGIC)?;
    match input.word()? {
        0 => return Err(ErrorKind::DamagedCheckpoint),
        VERSION => {}
        _ => return Err(ErrorKind::NewerCheckpoint),
    }
    let (kind, width, planes) = (input.word()?, input.word()? as usize, input.word()? as usize);
    let shape = T::Shape::sized(width, planes)
        .ok()
        .filter(|_| kind == T::KIND as u32)
        .ok_or(ErrorKind::OtherCheckpoint)?;
    // Before a run-time size allocates what the header asks for.
    sound(size::<T>(width, planes) <= max_bytes)?;
    let state = T::read_state(shape, &mut input).map_err(|kind| match kind {
        ErrorKind::OtherCheckpoint => kind,
        _ => ErrorKind::DamagedCheckpoint,
    })?;
    let crc = input.crc;
    sound(input.word()? == crc)?;
    Ok(state)
}

#[inline]
pub(crate) fn sound(condition: bool) -> Result<(), ErrorKind> {
    if condition { Ok(()) } else { Err(ErrorKind::DamagedCheckpoint) }
}

#[expect(missing_debug_implementations, reason = "no other crate can name it")]
pub struct Writer<'a> {
    sink: &'a mut dyn FnMut(u32),
    crc: u32,
}

impl Writer<'_> {
    pub(crate) fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        for word in words {
            self.crc = crc::extend(self.crc, word);
            (self.sink)(word);
        }
    }

    pub(crate) fn floats<'a>(&mut self, values: impl IntoIterator<Item = &'a f32>) {
        self.words(values.into_iter().map(|value| value.to_bits()));
    }

    pub(crate) fn planes<S: Shape>(&mut self, planes: &Planes<S>) {
        for (w, b) in planes.vectors().zip(planes.bias.flat()) {
            self.floats(w.iter().chain([b]));
        }
    }
}

#[expect(missing_debug_implementations, reason = "no other crate can name it")]
pub struct Reader<'a> {
    source: &'a mut dyn FnMut() -> Option<u32>,
    crc: u32,
}

impl Reader<'_> {
    pub(crate) fn word(&mut self) -> Result<u32, ErrorKind> {
        let word = (self.source)().ok_or(ErrorKind::DamagedCheckpoint)?;
        self.crc = crc::extend(self.crc, word);
        Ok(word)
    }

    /// The option that the next word numbers.
    pub(crate) fn choice<T: Copy>(&mut self, options: &[T]) -> Result<T, ErrorKind> {
        options.get(self.word()? as usize).copied().ok_or(ErrorKind::DamagedCheckpoint)
    }

    pub(crate) fn flag(&mut self) -> Result<bool, ErrorKind> {
        self.choice(&[false, true])
    }

    pub(crate) fn float(&mut self) -> Result<f32, ErrorKind> {
        crate::error::check_finite(f32::from_bits(self.word()?))
    }

    pub(crate) fn floats<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a mut f32>,
    ) -> Result<(), ErrorKind> {
        values.into_iter().try_for_each(|value| self.float().map(|read| *value = read))
    }

    pub(crate) fn flags(&mut self, flags: &mut [bool]) -> Result<(), ErrorKind> {
        flags.iter_mut().try_for_each(|flag| self.flag().map(|read| *flag = read))
    }

    pub(crate) fn planes<S: Shape>(&mut self, planes: &mut Planes<S>) -> Result<(), ErrorKind> {
        planes.each_mut().try_for_each(|(w, b)| self.floats(w.iter_mut().chain([b])))
    }
}
