//! The core through its public interface. One program, so that each generic loop is compiled once.

mod checkpoint;
mod common;
mod flash;
mod integer;
mod learning;
mod refusals;
mod replay;
mod same_bits;
