//! One table, saved in many ways.

use perceptron_data::{Decimal, ErrorKind, limits};

use super::*;

const BODY: &str = "1.5,-2,a\n0.25,40,b\n3,5.5,a\n7.125,6,b\n";

#[test]
fn every_dialect_gives_the_same_rows_in_training_and_in_prediction() {
    let want = [[1.5, -2.0], [0.25, 40.0], [3.0, 5.5], [7.125, 6.0]];
    let model = read(format!("x,y,kind\n{BODY}"));
    for clean in [BODY.to_owned(), format!("x,y,kind\n{BODY}")] {
        let quoted = |text: &str| {
            let line = |line: &str| format!("\"{}\"\n", line.replace(';', "\",\""));
            text.lines().map(line).collect::<String>()
        };
        let semicolons = clean.replace(',', ";");
        let texts = [
            clean.replace(',', "\t"),
            clean.replace(',', "|"),
            clean.replace(',', "   ").replace('\n', " \n  "),
            clean.replace(',', " , "),
            clean.replace(',', "\t").replace("3\t", "3\t\t"),
            semicolons.replace('.', ","),
            clean.replace(',', "\t").replace('.', ","),
            clean.replace(',', " ").replace('.', ","),
            quoted(&semicolons),
            quoted(&semicolons.replace('.', ",")),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', ",\n"),
            clean.replace('\n', "\n\n,,\n  \n"),
            clean.replace('\n', "\n# one, \"two\n"),
            clean.replace("-2", "−2").replace("40", "4e1").replace("0.25", "+.25"),
            clean.trim_end().to_owned(),
            format!("\u{feff}{clean}"),
            format!("Results of 2024\n\n{clean}"),
            format!("Results,,\n,,\n{clean}"),
            format!("#comment\n% another\n{clean}"),
            format!("sep=;\n{semicolons}"),
        ];
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
        };
        let encoded = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), gzip(clean.as_bytes())];
        for text in texts.map(String::into_bytes).into_iter().chain(encoded) {
            let (data, shown) = (read(&text), String::from_utf8_lossy(&text));
            assert_eq!(rows(&data), want, "{shown}");
            assert_eq!(data.labels(), [0, 1, 0, 1], "{shown}");
            assert_eq!(predict(&data, &text), Ok(rows(&data)), "{shown}");
            assert_eq!(predict(&model, &text), Ok(rows(&data)), "{shown}");
        }
    }
}

#[test]
fn headers_are_found() {
    assert_eq!(names(&read(format!("Device,A7\nRate,100\nx,y,kind\n{BODY}"))), ["x", "y"]);
    assert_eq!(names(&read(format!("# x,y,kind\n{BODY}"))), ["x", "y"]);
    assert_eq!(names(&read(format!("0,1,label\n{BODY}"))), ["0", "1"]);
    assert_eq!(names(&read(format!("x,x,kind\n{BODY}"))), ["x", "x.1"]);
    assert_eq!(names(&read(format!("x,y,kind,\n{BODY}"))), ["x", "y"]);
    assert_eq!(read("p,q,out\nT,T,T\nT,F,F\nF,T,F\nF,F,F\n".replace("out", "class")).rows(), 4);
    let frame = table("0,1,2", 20, |row| format!("{},{},{}", noise(row), noise(row + 1), row % 2));
    assert_eq!(read(frame).rows(), 20);
    let forced = Options { header: Some(true), ..Options::default() };
    assert_eq!(names(&read_as(format!("9,4,7\n{BODY}"), &forced).unwrap()), ["9", "4"]);
}

#[test]
fn row_names_are_left_out() {
    for header in ["x,y,kind", ",x,y,kind"] {
        let text = format!("{header}\nann,1.5,2,a\nbob,3,4,b\ncy,5,6,a\n");
        let data = read(&text);
        assert_eq!(left_out(&data), [(1, Reason::RowNames)]);
        assert_eq!(predict(&data, &text).unwrap(), [[1.5, 2.0], [3.0, 4.0], [5.0, 6.0]]);
    }
    refused(format!("x,y\n{BODY}"), &["line 1", "2 headings for 3 columns"]);
}

#[test]
fn quotes_hold_delimiters_quotes_and_line_ends() {
    let data = read("x,label\n1,\"a,\"\"b\"\"\nc\"\n\n2,5\" disk\n");
    assert_eq!(data.schema().classes(), ["5\" disk", "a,\"b\"\nc"]);
    let lines = [0, 1, 2].map(|row| data.origin(row));
    assert_eq!(lines, [Some(("test.csv", 2)), Some(("test.csv", 5)), None]);
    refused("x,label\n1,a\n2,\"b\n3,a\n4,b\n", &["line 3", "quote"]);
}

#[test]
fn a_row_that_starts_with_a_hash_is_not_lost() {
    let data = read("colour,x,label\n#fff,1,a\n#000,2,b\n#fff,3,a\n#000,4,b\n");
    assert_eq!(data.rows(), 4);
    assert_eq!(predict(&data, "#fff,1\n#000,2\n").unwrap().len(), 2);
    assert_eq!(rows(&read("x,y,label\n1,2,a\n#N/A,4,b\n3,5,a\n"))[1], [2.0, 4.0]);
}

#[test]
fn thousands_are_never_guessed() {
    let text = "x\ty\tlabel\n1,234\t2\ta\n5,678\t3\tb\n";
    refused(text, &["line 2", "column 1", "--decimal comma"]);
    let comma = Options { decimal: Some(Decimal::Comma), ..Options::default() };
    assert_eq!(rows(&read_as(text, &comma).unwrap())[0], [1.234, 2.0]);
    refused("x;y;label\n1.234;2,5;a\n3;3,5;b\n4;1;a\n5;1;b\n", &["line 2", "--decimal point"]);
}

#[test]
fn damage_is_refused_with_its_place() {
    refused(format!("{BODY}1,2\n"), &["test.csv, line 5", "cut short"]);
    refused(format!("{BODY}1,2,a,4\n"), &["line 5", "too long"]);
    refused(format!("1,2\n{BODY}"), &["line 1", "cut short"]);
    refused(format!("oops,2,a\n{BODY}"), &["line 1, column 1", "\"oops\""]);
    refused(format!("{BODY}1,1e39,a\n"), &["line 5, column 2", "too large"]);
    refused(format!("{BODY}-inf,1,a\ninf,1,a\n"), &["line 5, column 1", "infinite"]);
    refused(b"x,label\n1,caf\xe9\n2,th\xe9\n", &["line 2", "UTF-8"]);
    refused(b"PK\x03\x04\0\0", &["not a text file"]);
    refused("", &["no rows"]);
    refused("x,y,label\n", &["no rows"]);
    let zipped = gzip(BODY.repeat(50).as_bytes());
    let cut = read_as(&zipped[..zipped.len() - 12], &Options::default());
    assert!(matches!(cut.unwrap_err().kind(), ErrorKind::Io(_)));
    assert_says(Dataset::read(&[Source::path("absent.csv")], &Options::default()), &["absent.csv"]);
    assert_says(Source::parse("builtin:wine"), &["builtin:iris"]);
}

#[test]
fn limits_are_enforced() {
    let kind = |text: String, options| read_as(text, &options).unwrap_err().kind();
    let long = "7".repeat(limits::LINE_BYTES + 1);
    assert_eq!(kind(format!("{}{long}", BODY.repeat(20)), Options::default()), ErrorKind::Limit);
    assert_eq!(kind("1,".repeat(limits::COLUMNS + 1), Options::default()), ErrorKind::Limit);
    let many = table("x,word,label", limits::CLASSES + 1, |row| format!("0.5,w{row},{}", row % 2));
    assert_eq!(kind(many.clone(), label("word")), ErrorKind::Limit);
    let keep = Options { keep: vec!["word".into()], ..Options::default() };
    assert_eq!(kind(many, keep), ErrorKind::Limit);
}
