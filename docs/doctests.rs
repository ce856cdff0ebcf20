//! The pages whose Rust code is run as doctests.
#![cfg(doctest)]
#![doc = include_str!("../README.md")]
#![doc = include_str!("csv-to-chip.md")]
#![doc = include_str!("data-files.md")]
#![doc = include_str!("formats.md")]
#![doc = include_str!("learners.md")]
#![doc = include_str!("library.md")]
