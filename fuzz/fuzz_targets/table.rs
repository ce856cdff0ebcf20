//! Any bytes as a table, read with the options that their length picks.
#![no_main]

use perceptron_data::{Decimal, Format, LabelCase, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    match bytes.len() % 23 {
        0 => options.label = Some("1".into()),
        1 => options.label_by_file = true,
        2 => options.label_case = Some(LabelCase::Merge),
        3 => options.ignore = vec!["2".into()],
        4 => options.keep = vec!["1".into()],
        5 => options.categorical = vec!["2".into()],
        6 => options.header = Some(true),
        7 => options.header = Some(false),
        8 => options.delimiter = bytes.last().copied(),
        9 => options.decimal = Some(Decimal::Comma),
        10 => options.format = Some(Format::Table),
        _ => {}
    }
    perceptron_fuzz::read(bytes, &options, &*perceptron_fuzz::SCHEMAS);
});
