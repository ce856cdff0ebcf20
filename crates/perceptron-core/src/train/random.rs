//! Seeded random numbers and shuffles that are the same on every target and need no heap.

use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng, SeedableRng},
};

use crate::vector::dispatch;

pub(crate) struct Random(SplitMix64);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// A stream of its own for each epoch, so that a run can go on from any of them.
    pub(super) fn for_epoch(seed: u64, epoch: u32) -> Self {
        Self::new(Self::new(seed).0.next_u64() ^ u64::from(epoch))
    }

    /// A number from −1 to 1.
    pub(crate) fn signed_unit(&mut self) -> f32 {
        (self.0.next_u32() as i32 >> 8) as f32 / (1 << 23) as f32
    }

    /// A number below `bound`, with a bias under 2⁻³².
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u32
    }
}

/// A shuffle of `0..len` in constant memory: a keyed bijection of the numbers below a power of
/// two, from which those that are too large are dropped.
///
/// Rows fetched one by one from all over a large set come several times slower than they are learned.
/// So such a set is shuffled as runs of 16 neighbours, and dealt from 64 to 128 runs at a time.
#[derive(Clone)]
pub(super) struct Shuffle {
    keys: [u32; 3],
    /// Those that number a run.
    bits: u32,
    /// Those that number a row in its run.
    run_bits: u32,
    len: u32,
    next: u32,
}

/// Sets of more rows are shuffled in runs.
const LARGE: u32 = 1 << 16;

/// The bits that number the runs being dealt from.
const HAND_BITS: u32 = 7;

impl Shuffle {
    /// `len` is at most 2³¹.
    pub(super) fn new(len: u32, random: &mut Random) -> Self {
        // Fewer than 8 bits mix badly.
        let run_bits = if len > LARGE { 4 } else { 0 };
        let bits = u32::BITS - (len.max(256) - 1).leading_zeros() - run_bits;
        Self { keys: core::array::from_fn(|_| random.0.next_u32()), bits, run_bits, len, next: 0 }
    }

    /// The number at a position. From its low bits up, that is a run in the hand, a turn, and the hand.
    #[inline(always)]
    fn at(&self, position: u32) -> u32 {
        let turn = position >> HAND_BITS;
        let run = ((turn >> self.run_bits) << HAND_BITS) | (position % (1 << HAND_BITS));
        let mixed = self.mix(run);
        // Each run starts at another of its rows, so that a period in the labels does not come through.
        (mixed << self.run_bits) | ((turn + mixed) & ((1 << self.run_bits) - 1))
    }

    /// Each step is one-to-one on `bits` bits: an odd multiplier carries low bits upwards, and
    /// the shift brings high bits down.
    #[inline(always)]
    fn mix(&self, mut value: u32) -> u32 {
        let mask = u32::MAX >> (u32::BITS - self.bits);
        for (key, multiplier) in self.keys.iter().zip([0x9E37_79B1_u32, 0x6A09_E66D, 0xBB67_AE8B]) {
            value = value.wrapping_add(*key).wrapping_mul(multiplier ^ (key >> 15 & !1)) & mask;
            value ^= value >> self.bits.div_ceil(2);
        }
        value
    }

    /// Writes the next numbers to `out` and returns how many: 0 only at the end.
    pub(super) fn fill<const N: usize>(&mut self, out: &mut [u32; N]) -> usize {
        let end = 1 << (self.bits + self.run_bits);
        let mut kept = 0;
        while kept == 0 && self.next < end {
            let count = N.min((end - self.next) as usize);
            dispatch!(_ => {
                // A copy, which the compiler sees that `out` cannot overlap.
                let shuffle = self.clone();
                for (offset, value) in out.iter_mut().take(count).enumerate() {
                    *value = shuffle.at(shuffle.next + offset as u32);
                }
            });
            self.next += count as u32;
            // Every number is written and only the count depends on it, so nothing branches.
            for position in 0..count {
                let value = out[position];
                out[kept % N] = value;
                kept += usize::from(value < self.len);
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    fn shuffled(len: u32, epoch: u32) -> Vec<u32> {
        let mut shuffle = Shuffle::new(len, &mut Random::for_epoch(7, epoch));
        let (mut all, mut block) = (Vec::new(), [0; 64]);
        while let filled @ 1.. = shuffle.fill(&mut block) {
            all.extend(&block[..filled]);
        }
        all
    }

    #[test]
    fn every_row_comes_once() {
        for len in (1..70).chain([1000, 1024, 1025, 70_000]) {
            let mut all = shuffled(len, len);
            all.sort_unstable();
            assert!(all.into_iter().eq(0..len));
        }
    }

    #[test]
    fn every_order_of_four_rows_is_about_as_likely() {
        let mut counts = std::collections::BTreeMap::new();
        for epoch in 0..24_000 {
            *counts.entry(shuffled(4, epoch)).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 24);
        assert!(counts.values().all(|count| (850..1150).contains(count)), "{counts:?}");
    }

    #[test]
    fn neighbours_are_unrelated() {
        for (epoch, len) in (0..50).zip([10_000, 100_000].into_iter().cycle()) {
            let all = shuffled(len, epoch);
            for half in [|row, len| row < len / 2, |row: u32, _: u32| row.is_multiple_of(2)] {
                let differ = |pair: &&[u32]| half(pair[0], len) != half(pair[1], len);
                let percent = 100 * all.windows(2).filter(differ).count() / all.len();
                assert!((45..55).contains(&percent), "{percent} % of {len}");
            }
        }
    }
}
