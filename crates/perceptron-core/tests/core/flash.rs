//! Checkpoints on a mock NOR flash whose power can be cut.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use perceptron_core::*;

const PAGE: usize = 128;

/// Reads `R` bytes at a time and writes `W`, each only once after an erase.
#[derive(Clone, Debug)]
struct Mock<const R: usize, const W: usize> {
    bytes: Vec<u8>,
    /// Bytes that can still be written or erased. The one after them is left half done.
    power: usize,
    /// The bits that a half-done byte has got to.
    torn: u8,
    /// Whether an erase goes through its pages from the end.
    backwards: bool,
    erases: Vec<u32>,
}

impl<const R: usize, const W: usize> Mock<R, W> {
    fn new(pages: usize, fill: u8) -> Self {
        let (bytes, erases) = (vec![fill; pages * PAGE], vec![0; pages]);
        Self { bytes, power: usize::MAX, torn: 0, backwards: false, erases }
    }

    fn set(&mut self, at: usize, value: u8) -> Result<(), NorFlashErrorKind> {
        let done = if self.power == 0 { self.torn } else { 0xFF };
        self.bytes[at] = value & done | self.bytes[at] & !done;
        self.power = self.power.checked_sub(1).ok_or(NorFlashErrorKind::Other)?;
        Ok(())
    }

    /// A store on all but the first page.
    fn store(&mut self, id: u32) -> FlashStore<&mut Self> {
        let end = self.bytes.len() as u32;
        FlashStore::new(self, PAGE as u32..end, id).unwrap()
    }
}

impl<const R: usize, const W: usize> ErrorType for Mock<R, W> {
    type Error = NorFlashErrorKind;
}

impl<const R: usize, const W: usize> ReadNorFlash for Mock<R, W> {
    const READ_SIZE: usize = R;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const R: usize, const W: usize> NorFlash for Mock<R, W> {
    const WRITE_SIZE: usize = W;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to).unwrap();
        let (from, to) = (from as usize, to as usize);
        self.erases[from / PAGE..to / PAGE].iter_mut().for_each(|count| *count += 1);
        let backwards = self.backwards;
        (from..to)
            .try_for_each(|at| self.set(if backwards { from + to - 1 - at } else { at }, 0xFF))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        assert!(self.bytes[offset as usize..][..bytes.len()].iter().all(|&byte| byte == 0xFF));
        (offset as usize..).zip(bytes).try_for_each(|(at, &byte)| self.set(at, byte))
    }
}

fn state<const N: usize>(number: u64) -> Perceptron<N> {
    Perceptron::new().with_random_weights(number)
}

fn cut_every_save<const N: usize, const R: usize, const W: usize>(mut flash: Mock<R, W>) {
    let mut old = None;
    for new in (0..6).map(state::<N>) {
        for (torn, backwards) in [(0, false), (0x5A, true), (0xFF, false)] {
            for power in 0.. {
                let mut cut = Mock { power, torn, backwards, ..flash.clone() };
                let is_saved = cut.store(1).save(&new).is_ok();
                cut.power = usize::MAX;
                let found = cut.store(1).load().unwrap();
                assert!(found.as_ref() == Some(&new) || (found == old && !is_saved), "at {power}");
                assert_eq!(
                    newest_checkpoint(&cut.bytes).map(|b| Perceptron::load(b).unwrap()),
                    found
                );

                // The save after the restart may be cut too, and the one after that works.
                cut.power = power / 2;
                assert!(cut.store(1).save(&state::<N>(98)).is_err());
                cut.power = usize::MAX;
                assert_eq!(cut.store(1).load().unwrap(), found);
                cut.store(1).save(&state::<N>(99)).unwrap();
                assert_eq!(cut.store(1).load(), Ok(Some(state::<N>(99))));
                if is_saved {
                    assert!(power > 2 * Perceptron::<N>::CHECKPOINT_SIZE);
                    break;
                }
            }
        }
        flash.store(1).save(&new).unwrap();
        old = Some(new);
    }
    assert_eq!(flash.erases[0], 0);
}

#[test]
fn a_cut_at_any_byte_leaves_the_old_state_or_the_new() {
    cut_every_save::<2, 1, 1>(Mock::new(3, 0xFF));
    // Three pages a checkpoint, in the least room and then with some left over.
    cut_every_save::<60, 1, 4>(Mock::new(7, 0));
    cut_every_save::<60, 16, 32>(Mock::new(11, 0xA5));
}

#[test]
fn no_damage_to_an_older_record_brings_it_back() {
    let mut flash = Mock::<1, 4>::new(3, 0xFF);
    (0..2).for_each(|number| flash.store(1).save(&state::<2>(number)).unwrap());
    for bit in 8 * PAGE..16 * PAGE {
        let mut damaged = flash.clone();
        damaged.bytes[bit / 8] |= 1 << (bit % 8);
        assert_eq!(damaged.store(1).load(), Ok(Some(state::<2>(1))));
    }
}

#[test]
fn wear_is_spread_over_the_region() {
    let mut flash = Mock::<4, 4>::new(5, 0xFF);
    (0..40).for_each(|number| flash.store(1).save(&state::<2>(number)).unwrap());
    assert_eq!(flash.erases, [0, 10, 10, 10, 10]);
}

#[test]
fn a_new_model_does_not_load_what_the_old_one_learned() {
    let mut flash = Mock::<1, 4>::new(7, 0xFF);
    (0..3).for_each(|number| flash.store(1).save(&state::<2>(number)).unwrap());
    assert!(matches!(flash.store(1).load::<Perceptron<3>>(), Err(FlashError::Refused(_))));
    assert_eq!(flash.store(2).load::<Perceptron<2>>(), Ok(None));
    flash.store(2).save(&state::<60>(0)).unwrap();
    assert_eq!(flash.store(2).load(), Ok(Some(state::<60>(0))));
}

#[test]
fn unfit_regions_are_refused() {
    let mut flash = Mock::<1, 4>::new(6, 0xFF);
    for region in [0..100, 4..256, 128..128, 0..896] {
        assert_eq!(FlashStore::new(&mut flash, region, 1).err(), Some(FlashError::BadRegion));
    }
    assert_eq!(
        flash.store(1).save(&state::<60>(0)),
        Err(FlashError::RegionTooSmall { needed: 768 })
    );
}
