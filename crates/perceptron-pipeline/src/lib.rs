//! Columns, features and classifier as one model.

pub mod separability;
