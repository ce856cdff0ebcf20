//! Any bytes as a LIBSVM file.
#![no_main]

use perceptron_data::{Format, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { format: Some(Format::Libsvm), ..Options::default() };
    perceptron_fuzz::read(bytes, &options, &*perceptron_fuzz::SCHEMAS);
});
