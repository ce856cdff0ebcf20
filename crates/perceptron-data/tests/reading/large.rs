//! Files of many blocks, in memory and as streams.

use perceptron_data::{Pass, Stream};

use super::*;

const ROWS: usize = 60_000;

/// Sorted by class, with a category, a gap and a class that only the last row has.
fn awkward() -> String {
    table("x,text,colour,label", ROWS, |row| match row + 1 {
        ROWS => "?,\"the\nend\",green,c".into(),
        _ => format!("{},\"a,\r\n{row}\",red,{}", noise(row), ["a", "b"][2 * row / ROWS]),
    })
}

#[test]
fn decisions_hold_for_the_whole_file_on_any_number_of_threads() {
    let text = awkward();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| read(&text))
    };
    let data = on(1);
    assert_eq!(names(&data), ["x", "colour=green", "colour=red"]);
    assert_eq!(data.origin(ROWS - 1), Some(("test.csv", 2 * ROWS as u64)));
    let all = rows(&data);
    assert!((0..ROWS - 1).all(|row| all[row] == [noise(row), 0.0, 1.0]));
    assert!(data == on(5) && predict(&data, &text).unwrap() == all);
    for data in [&data, &data.clone()] {
        assert_eq!(data.slices().unwrap().next().unwrap().as_ptr().addr() % 64, 0);
    }
}

#[test]
fn late_rows_overturn_the_first_impression() {
    let with = |late: &dyn Fn(usize) -> String| {
        table("n,x,label", 2 * ROWS, |row| match row < ROWS {
            true => format!("{row},{},{}", noise(row), row % 2),
            false => late(row),
        })
    };
    assert_eq!(names(&read(with(&|row| format!("{row},1,1")))), ["x"]);
    assert_eq!(names(&read(with(&|_| "5,1,1".into()))), ["n", "x"]);
    let stray = |row| format!("{row},{},1", if row % 10_000 == 9_999 { "oops" } else { "1" });
    refused(with(&stray), &["line 70001, column 2"]);
    refused(with(&|row| format!("{row},1")), &["line 60002", "cut short"]);
}

#[test]
fn line_numbers_survive_block_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("1,a{end}22,b{end}").repeat(ROWS);
        assert_eq!(read(text).origin(2 * ROWS - 1), Some(("test.csv", 2 * ROWS as u64)));
    }
}

#[test]
fn a_very_wide_table_finds_a_label_at_its_front() {
    let line = |row: usize| format!("{}{}", row % 5, format!(",{}", noise(row)).repeat(30_000));
    let data = read(table("", 20, line));
    assert_eq!((data.schema().label_column(), data.schema().width()), (Some(1), 30_000));
}

fn batches(mut pass: Pass, width: usize) -> Vec<Vec<(Vec<f32>, u32)>> {
    let mut all = Vec::new();
    while let Some(batch) = pass.next_batch().unwrap() {
        let labels = batch.labels.iter().copied();
        all.push(dense(batch.features, width).into_iter().zip(labels).collect());
    }
    all
}

#[test]
fn a_stream_has_the_rows_of_the_data_set() {
    let sparse = table("", ROWS, |row| format!("{} {}:{}", row % 3, row % 5 + 1, noise(row)));
    let marked = format!("\u{feff}{}", awkward().replace("\n", "\r\n").replace("\r\r", "\r"));
    for text in [gzip(awkward().as_bytes()), marked.into_bytes(), sparse.into_bytes()] {
        let (data, sources) = (read(&text), [file(&text)]);
        let mut want: Vec<_> = rows(&data).into_iter().zip(data.labels().iter().copied()).collect();
        let width = data.schema().width();
        let mut resumed = Stream::open_with(data.schema(), &sources, &Options::default()).unwrap();
        assert!(batches(resumed.in_order(), width).concat() == want);

        let mut stream = Stream::open(&sources, &Options::default()).unwrap();
        assert_eq!((stream.schema(), stream.notes()), (data.schema(), data.notes()));
        assert_eq!(stream.rows(), ROWS as u64);
        let mut mixed = batches(stream.shuffled(1), width).concat();
        assert!(mixed == batches(stream.shuffled(1), width).concat());
        assert!(mixed != batches(stream.shuffled(2), width).concat());
        mixed.sort_by(|a, b| a.partial_cmp(b).unwrap());
        want.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert!(mixed == want);
    }
}

#[test]
fn every_batch_of_a_sorted_file_has_both_classes_evenly() {
    // A hundred categories make the rows large though the text is short.
    let text = table("c,label", 2 * ROWS, |row| format!("c{},{}", row % 100, row / ROWS));
    let mut stream = Stream::open(&[file(text)], &Options::default()).unwrap();
    let (mut pass, mut count) = (stream.shuffled(3), 0);
    while let Some(batch) = pass.next_batch().unwrap() {
        let ones: u32 = batch.labels[..1000].iter().sum();
        assert!((350..650).contains(&ones), "{ones}");
        count += 1;
    }
    assert!(count >= 3);
}

#[test]
fn a_file_that_changes_under_a_stream_is_noticed() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, "1,a\n2,b\n").unwrap();
    let mut stream = Stream::open(&[Source::path(&path)], &Options::default()).unwrap();
    for text in ["1,a\n", "1,a\n2,c\n"] {
        std::fs::write(&path, text).unwrap();
        assert_says(stream.in_order().next_batch(), &["changed"]);
    }
}
