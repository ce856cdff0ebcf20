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
