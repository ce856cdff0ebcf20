//! The nRF51's own flash. On another chip, use the `NorFlash` of its HAL in place of this file.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

const READY: *const u32 = 0x4001_E400 as _;
const CONFIG: *mut u32 = 0x4001_E504 as _;
const ERASE_PAGE: *mut u32 = 0x4001_E508 as _;

#[derive(Clone, Copy)]
enum Mode {
    Read = 0,
    Write = 1,
    Erase = 2,
}

pub struct Flash;

impl Flash {
    /// Writes a word with the flash controller in `mode`, and waits for it.
    ///
    /// # Safety
    /// The write must not change flash that holds the program.
    unsafe fn command(&mut self, mode: Mode, address: *mut u32, word: u32) {
        // SAFETY: these are the controller's registers, and the caller vouches for `address`.
        unsafe {
            CONFIG.write_volatile(mode as u32);
            address.write_volatile(word);
            while READY.read_volatile() == 0 {}
            CONFIG.write_volatile(Mode::Read as u32);
        }
    }
}

/// Keeps every access off the program.
fn check_start(offset: u32) -> Result<(), NorFlashErrorKind> {
    if offset >= crate::CHECKPOINTS.start { Ok(()) } else { Err(NorFlashErrorKind::OutOfBounds) }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_start(offset).and(nor_flash::check_read(self, offset, bytes.len()))?;
        for (address, byte) in (offset..).zip(bytes) {
            // SAFETY: the flash is mapped from address 0, and the range was checked.
            *byte = unsafe { (address as *const u8).read_volatile() };
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        256 * 1024
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_start(from).and(nor_flash::check_erase(self, from, to))?;
        for page in (from..to).step_by(Self::ERASE_SIZE) {
            // SAFETY: the page lies past the program.
            unsafe { self.command(Mode::Erase, ERASE_PAGE, page) };
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_start(offset).and(nor_flash::check_write(self, offset, bytes.len()))?;
        for (address, word) in (offset..).step_by(4).zip(bytes.as_chunks().0) {
            // SAFETY: the word is aligned and lies past the program.
            unsafe { self.command(Mode::Write, address as *mut u32, u32::from_le_bytes(*word)) };
        }
        Ok(())
    }
}
