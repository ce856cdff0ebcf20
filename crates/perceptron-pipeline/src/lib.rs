//! Columns, features and classifier as one model.
