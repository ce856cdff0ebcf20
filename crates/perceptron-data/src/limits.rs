//! The largest input that is read. Anything larger is refused at once.

/// Bytes in a line, or in a row whose quoted cells span lines.
pub const LINE_BYTES: usize = 16 << 20;
/// Columns in a table, and features made from them.
pub const COLUMNS: usize = 1_000_000;
/// Categories in one column.
pub const CATEGORIES: usize = 10_000;
/// Classes.
pub const CLASSES: usize = 10_000;
/// The highest LIBSVM index in training data.
pub const SPARSE_INDEX: u32 = 1 << 26;
/// Rows held in memory.
pub const ROWS: usize = u32::MAX as usize;

/// Whether the system would grant `bytes` more memory, so that a job too large can be refused
/// before a failed allocation ends the process.
#[must_use]
pub fn has_room(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    // An allocation that is never used may be optimised away.
    std::hint::black_box(&mut trial).try_reserve_exact(bytes).is_ok()
}
