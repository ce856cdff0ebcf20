//! Perceptrons without `std` or an allocator.
#![no_std]

mod rows;

pub use rows::{Dense, Sparse, SparseRow};
