//! One epoch: which rows are visited, and what they did.

use super::random::{Random, Shuffle};
use crate::{Epoch, Error, ErrorKind, Order, rule::Update, vector::dispatch};

/// Row numbers made at a time. Hosts look ahead in them to prefetch; chips save stack.
const BLOCK: usize = if cfg!(feature = "simd") { 1024 } else { 32 };

/// An update, as an epoch counts it.
pub(crate) trait Tally {
    fn add_to(self, epoch: &mut Epoch);
}

impl Tally for Update {
    #[inline(always)]
    fn add_to(self, epoch: &mut Epoch) {
        let outcome = self.outcome();
        epoch.mistakes += u32::from(outcome.mistake);
        epoch.loss += outcome.loss;
    }
}

/// The rows of a run, in its order.
pub(crate) struct Pass<'a> {
    order: Order,
    len: u32,
    only: Option<&'a [u32]>,
    /// How many rows ahead to prefetch, or too many to reach.
    ahead: usize,
    random: Random,
    shuffle: Shuffle,
    /// The next position, for the orders that count upwards. `Restart` keeps it between epochs.
    position: u32,
    /// Visits left in this epoch.
    left: u32,
    block: [u32; BLOCK],
    pub(crate) epoch: Epoch,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(
        order: Order,
        len: u32,
        only: Option<&'a [u32]>,
        ahead: Option<usize>,
    ) -> Self {
        let mut random = Random::new(0);
        let shuffle = Shuffle::new(len, &mut random);
        let ahead = ahead.unwrap_or(BLOCK);
        Self {
            order,
            len,
            only,
            ahead,
            random,
            shuffle,
            position: 0,
            left: 0,
            block: [0; BLOCK],
            epoch: Epoch::default(),
        }
    }

    pub(super) fn begin(&mut self, seed: u64, number: u32) {
        if matches!(self.order, Order::Shuffle | Order::Random) {
            self.random = Random::for_epoch(seed, number);
            self.shuffle = Shuffle::new(self.len, &mut self.random);
        }
        self.left = self.len;
        self.epoch = Epoch { number, ..Epoch::default() };
    }

    /// Puts the next rows into the block and returns how many.
    fn fill(&mut self) -> usize {
        let mut count = BLOCK.min(self.left as usize);
        match self.order {
            Order::Shuffle => count = self.shuffle.fill(&mut self.block),
            Order::Random => {
                self.block.iter_mut().take(count).for_each(|row| *row = self.random.below(self.len))
            }
            Order::Given | Order::Restart => {
                if self.position == self.len {
                    self.position = 0;
                }
                count = count.min((self.len - self.position) as usize);
                if self.order == Order::Restart {
                    // An update discards the rest of the block, so blocks start short.
                    count = count.min(self.position as usize + 16);
                }
                let (rows, first) =
                    (self.block.get_mut(..count).unwrap_or_default(), self.position);
                dispatch!(_ => rows.iter_mut().enumerate().for_each(|(i, row)| *row = first + i as u32));
                self.position += count as u32;
            }
        }
        if let Some(only) = self.only {
            for row in self.block.iter_mut().take(count) {
                *row = only.get(*row as usize).copied().unwrap_or(0);
            }
        }
        count
    }

    /// Visits each row of the epoch, having announced it a little earlier.
    #[inline(always)]
    pub(crate) fn each<U: Tally>(
        &mut self,
        announce: impl Fn(usize),
        mut visit: impl FnMut(usize) -> Result<Option<U>, ErrorKind>,
    ) -> Result<(), Error> {
        self.each_skipping(
            announce,
            #[inline(always)]
            |row, _| Ok((visit(row)?, 0)),
        )
    }

    /// The training loop. `visit` gets a row and how many of those next to it come next, and
    /// gives its update and how many of those are sure to need none.
    #[inline(always)]
    pub(crate) fn each_skipping<U: Tally>(
        &mut self,
        announce: impl Fn(usize),
        mut visit: impl FnMut(usize, usize) -> Result<(Option<U>, usize), ErrorKind>,
    ) -> Result<(), Error> {
        let (restart, ahead) = (self.order == Order::Restart, self.ahead);
        let is_in_line = (restart || self.order == Order::Given) && self.only.is_none();
        while let count @ 1.. = self.fill() {
            let rows = self.block.get(..count).unwrap_or_default();
            if cfg!(feature = "simd") && ahead < BLOCK && !is_in_line {
                rows.iter().take(ahead).for_each(|&row| announce(row as usize));
            }
            let mut epoch = self.epoch;
            let mut visited = 0;
            while let Some(&row) = rows.get(visited) {
                if cfg!(feature = "simd")
                    && let Some(&later) = rows.get(visited + ahead)
                {
                    announce(later as usize);
                }
                visited += 1;
                let in_line = if is_in_line { count - visited } else { 0 };
                let (update, skipped) =
                    visit(row as usize, in_line).map_err(|kind| kind.at(row as usize))?;
                if let Some(update) = update {
                    update.add_to(&mut epoch);
                    epoch.updates += 1;
                    if restart {
                        self.position = 0;
                        break;
                    }
                }
                visited += skipped;
            }
            self.left -= visited as u32;
            self.epoch = epoch;
        }
        Ok(())
    }
}
