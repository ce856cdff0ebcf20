//! Files read under a model's schema.

use super::*;

fn model() -> Dataset {
    read("id,x,y,kind\n7,1,10,a\n3,2,20,b\n9,6,30,a\n")
}

#[test]
fn columns_are_matched_by_name_or_by_position() {
    let texts = [
        "y,x\n5,4\n",
        "extra,kind,Y,X\nhello,b,5,4\n",
        "Title\nx\ty\n4\t5\n",
        "4,5\n",
        "4,5,a\n",
        "8,4,5\n",
        "8,4,5,b\n",
    ];
    for text in texts {
        assert_eq!(predict(&model(), text), Ok(vec![vec![4.0, 5.0]]), "{text}");
    }
    assert_eq!(predict(&model(), "?,5\n4,\n").unwrap(), [[3.0, 5.0], [4.0, 20.0]]);
    assert_eq!(predict(&model(), "x,y\n"), Ok(vec![]));
    assert_eq!(predict(&read("1,2,a\n3,4,b\n"), "p,q\n5,6\n").unwrap(), [[5.0, 6.0]]);
}

#[test]
fn what_does_not_match_is_named() {
    assert_says(predict(&model(), "x,z\n1,2\n"), &["line 1", "lacks \"y\""]);
    assert_says(predict(&model(), "p,q\n1,2\n"), &["lacks \"x\", \"y\""]);
    assert_says(predict(&model(), "1\n"), &["line 1", "1 cell", "needs 2"]);
    assert_says(predict(&model(), "oops,2\n1,2\n"), &["line 1, column 1", "\"oops\""]);
    assert_says(predict(&model(), ""), &["no rows"]);
    assert_says(truths(model().schema(), &file("x,y\n1,2\n")), &["no label column \"kind\""]);
}

#[test]
fn a_spare_column_never_shifts_the_features() {
    let data = read("x,y,label\n1,2,0\n3,4,1\n");
    assert_eq!(predict(&data, "4,5,\n").unwrap(), [[4.0, 5.0]]);
    assert_says(predict(&model(), "4,5,\n"), &["--label"]);
    assert_says(predict(&data, "1500,1.5,2.5\n"), &["column 3", "--ignore"]);
    let options = Options { ignore: vec!["1".into()], ..Options::default() };
    assert_eq!(predict_as(data.schema(), &file("1500,1.5,2.5\n"), &options).unwrap(), [[1.5, 2.5]]);
    assert_says(predict(&read("id,x,y,label\n5,1,2,0\n3,3,4,1\n"), "7,3,1\n"), &["--label"]);
}

#[test]
fn labels_are_known_unseen_or_missing() {
    let found = truths(model().schema(), &file("kind,x,y\nb,1,2\nc,1,2\n,1,2\n"));
    assert_eq!(found.unwrap(), ["1", "new c", "none"]);
}

#[test]
fn new_classes_are_appended() {
    let with = |text| Dataset::read_with(model().schema(), &[file(text)], &Options::default());
    let data = with("x,y,kind\n?,2,b\n1,2,0\n").unwrap();
    assert_eq!(data.schema().classes(), ["a", "b", "0"]);
    assert_eq!(data.labels(), [1, 2]);
    assert_eq!(rows(&data.fitted_to(&[1]))[0], [3.0, 2.0]);
    assert_says(with("x,y,kind\n1,2,B\n"), &["--label-case"]);
    let mut schema = data.schema().clone();
    assert_eq!((schema.add_class("b"), schema.add_class("z")), (Ok(1), Ok(3)));
}

#[test]
fn rows_before_a_bad_row_come_first() {
    for (good, bad) in [(2, "1,oops"), (200_000, "1,oops"), (200_000, "1")] {
        let text = format!("{}{bad}\n3,4\n", "1.5,2\n".repeat(good));
        let mut reader = Reader::open(model().schema(), &file(text), &Options::default()).unwrap();
        let mut lines = Vec::new();
        let error = loop {
            match reader.next_batch() {
                Ok(batch) => lines.extend_from_slice(batch.unwrap().lines()),
                Err(error) => break error,
            }
        };
        assert!(lines.into_iter().eq(1..=good as u64));
        assert_eq!(error.line(), Some(good as u64 + 1));
    }
}

#[cfg(unix)]
mod live {
    use std::io::{PipeReader, PipeWriter, Write};
    use std::os::fd::AsRawFd;
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    fn pipe() -> (Source, PipeReader, PipeWriter) {
        let (reader, writer) = std::io::pipe().unwrap();
        (Source::path(format!("/dev/fd/{}", reader.as_raw_fd())), reader, writer)
    }

    #[test]
    fn each_line_is_answered_before_the_next_is_sent() {
        let (one, sparse) = (read("x,label\n1,a\n2,b\n"), read("a 1:1\nb 2:1\n"));
        let cases = [
            (one, ["1\n", "2\n"]),
            (model(), ["Booting\r\n1,5\r", "\n2,6\r\n"]),
            (model(), ["y x\n5 1\n6", " 2\n"]),
            (sparse, ["1:1\n", "b 1:2\n"]),
        ];
        for (data, parts) in cases {
            let (source, _open, mut writer) = pipe();
            let (send, answers) = mpsc::channel();
            let reading = std::thread::spawn(move || {
                let mut reader = Reader::open(data.schema(), &source, &Options::default()).unwrap();
                while let Some(batch) = reader.next_batch().unwrap() {
                    send.send(dense(batch.features(), data.schema().width())[0][0]).unwrap();
                }
            });
            for (part, want) in parts.into_iter().zip([1.0, 2.0]) {
                writer.write_all(part.as_bytes()).unwrap();
                assert_eq!(answers.recv_timeout(Duration::from_secs(30)), Ok(want), "{parts:?}");
            }
            drop(writer);
            reading.join().unwrap();
        }
    }

    #[test]
    fn a_pipe_trains_like_a_file() {
        // The longer text is too long to be kept in memory.
        for count in [10, 90_000] {
            let line = |row| format!("{:100},{}", noise(row), row % 2);
            let text = table("x,label", count, line);
            let (source, _open, mut writer) = pipe();
            let want = read(&text);
            let writing = std::thread::spawn(move || writer.write_all(text.as_bytes()));
            let data = Dataset::read(&[source], &Options::default()).unwrap();
            assert!(data.features() == want.features() && data.schema() == want.schema());
            writing.join().unwrap().unwrap();
        }
    }
}
