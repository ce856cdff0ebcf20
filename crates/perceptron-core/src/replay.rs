//! A few remembered rows of each class, to learn from again.

use heapless::Vec;

use crate::{
    Error, ErrorKind, Label, Multi,
    checkpoint::{self, Kind, Reader, State, Writer, sound},
    error::check_index,
    train::Random,
};

/// Keeps up to `ROWS` rows of `N` features (`f32` or `i16`) for each of `K` classes, so that a
/// device that is taught one class at a time does not forget the others.
///
/// The rows kept are a random sample of about the last `16·ROWS` of their class. It is a
/// [`Checkpoint`](crate::Checkpoint), and can be saved beside its learner.
///
/// ```
/// # use perceptron_core::*;
/// let mut learner = MultiClassifier::<1, 3>::new();
/// let mut replay = Replay::<f32, 1, 3, 8>::new();
/// for class in 0..3 {
///     for _ in 0..100 {
///         let x = [class as f32];
///         learner.learn(&x, class)?;
///         replay.remember(&x, class)?;
///         replay.rehearse(|x, class| learner.learn(x, class))?;
///     }
/// }
/// assert_eq!(learner.predict(&[1.0])?, 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Replay<T, const N: usize, const K: usize, const ROWS: usize> {
    rows: [Vec<[T; N], ROWS>; K],
    /// The rows offered for each class.
    seen: [u32; K],
    rehearsals: u32,
}

/// The type of a feature: `f32` or `i16`. It is sealed.
pub trait Value: Copy + Default {
    fn to_word(self) -> u32;
    /// The value, if a learner would take it.
    fn from_word(word: u32) -> Option<Self>;
}

impl Value for f32 {
    fn to_word(self) -> u32 {
        self.to_bits()
    }
    fn from_word(word: u32) -> Option<Self> {
        Some(Self::from_bits(word)).filter(|value| value.is_finite())
    }
}

impl Value for i16 {
    fn to_word(self) -> u32 {
        self as u32
    }
    fn from_word(word: u32) -> Option<Self> {
        (word as i32).try_into().ok()
    }
}

impl<T: Value, const N: usize, const K: usize, const ROWS: usize> Replay<T, N, K, ROWS> {
    /// The bytes in a [`Checkpoint`](crate::Checkpoint).
    pub const CHECKPOINT_SIZE: usize = checkpoint::size::<Self>(N, K);

    /// A buffer with no rows.
    pub const fn new() -> Self {
        Self { rows: [const { Vec::new() }; K], seen: [0; K], rehearsals: 0 }
    }

    /// Offers a row to be kept. One with NaN or infinity is refused.
    pub fn remember(&mut self, x: &[T; N], label: impl Label) -> Result<(), Error> {
        let class = check_index("class", label.index(), K)?;
        if x.iter().any(|value| T::from_word(value.to_word()).is_none()) {
            return Err(ErrorKind::NotFinite.into());
        }
        if let (Some(rows), Some(seen)) = (self.rows.get_mut(class), self.seen.get_mut(class)) {
            *seen = seen.wrapping_add(1);
            if rows.push(*x).is_err() {
                // Reservoir sampling, with a floor under the chance so that old rows give way.
                let place = Random::new((*seen).into()).below((*seen).min(16 * ROWS as u32));
                rows.get_mut(place as usize).into_iter().for_each(|row| *row = *x);
            }
        }
        Ok(())
    }

    /// Hands `learn` one kept row of each class that has any, taking a class's rows in turn.
    pub fn rehearse<L: Label, R>(
        &mut self,
        mut learn: impl FnMut(&[T; N], L) -> Result<R, Error>,
    ) -> Result<(), Error> {
        self.rehearsals = self.rehearsals.wrapping_add(1);
        for (class, rows) in self.rows.iter().enumerate() {
            let turn = (self.rehearsals as usize).checked_rem(rows.len());
            if let Some(x) = turn.and_then(|turn| rows.get(turn)) {
                learn(x, L::from_index(class))?;
            }
        }
        Ok(())
    }

    /// The rows kept for a class.
    #[must_use]
    pub fn rows(&self, label: impl Label) -> &[[T; N]] {
        self.rows.get(label.index()).map_or(&[], |rows| rows)
    }
}

impl<T: Value, const N: usize, const K: usize, const ROWS: usize> Default
    for Replay<T, N, K, ROWS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Value, const N: usize, const K: usize, const ROWS: usize> State for Replay<T, N, K, ROWS> {
    type Shape = Multi<N, K>;
    const KIND: Kind = Kind::Replay;
    const WORDS: [usize; 4] = [3, 0, 2, ROWS];

    fn state_shape(&self) -> Multi<N, K> {
        Multi::SHAPE
    }

    fn write_state(&self, out: &mut Writer<'_>) {
        out.words([ROWS as u32, size_of::<T>() as u32, self.rehearsals]);
        for (rows, &seen) in self.rows.iter().zip(&self.seen) {
            out.words([seen, rows.len() as u32]);
            let values = rows.as_flattened().iter().map(|value| value.to_word());
            out.words(values.chain(core::iter::repeat(0)).take(ROWS * N));
        }
    }

    fn read_state(_: Multi<N, K>, input: &mut Reader<'_>) -> Result<Self, ErrorKind> {
        if [input.word()?, input.word()?] != [ROWS as u32, size_of::<T>() as u32] {
            return Err(ErrorKind::OtherCheckpoint);
        }
        let mut replay = Self { rehearsals: input.word()?, ..Self::new() };
        for (rows, seen) in replay.rows.iter_mut().zip(&mut replay.seen) {
            *seen = input.word()?;
            let used = input.word()? as usize;
            sound(used <= ROWS)?;
            for slot in 0..ROWS {
                let mut row = [T::default(); N];
                for value in &mut row {
                    *value = T::from_word(input.word()?).ok_or(ErrorKind::DamagedCheckpoint)?;
                }
                if slot < used {
                    let _ = rows.push(row);
                }
            }
        }
        Ok(replay)
    }
}
