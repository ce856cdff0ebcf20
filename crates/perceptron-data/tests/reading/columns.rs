//! The label, the features and what is left out.

use perceptron_data::{Feature, LabelCase};

use super::*;

#[test]
fn tiny_tables_keep_every_feature() {
    let cases = [
        ("a,b,y\n", "0,0,0\n0,1,0\n1,0,0\n1,1,1\n", 2),
        ("a,b,y\n", "0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 2),
        ("a,b,y\n", "0,1,1\n1,0,1\n1,1,0\n0,0,0\n", 2),
        ("x1,x2,y\n", "3,3,1\n4,3,1\n1,1,-1\n", 2),
        ("x,label\n", "1,0\n2,0\n3,0\n4,1\n5,1\n6,1\n", 1),
        ("time,y,out\n", "1,5,a\n2,3,a\n3,8,b\n4,1,b\n", 2),
        ("x,y\n", "1,a\n2,b\n", 1),
    ];
    for (header, body, width) in cases {
        for text in [body.to_owned(), format!("{header}{body}")] {
            let data = read(&text);
            assert_eq!((data.rows(), data.schema().width()), (body.lines().count(), width));
            assert_eq!(data.schema().label_column(), Some(width + 1));
            assert_eq!(predict(&data, &text), Ok(rows(&data)), "{text}");
        }
    }
    assert_eq!(names(&read(table("x,label", 50, |row| format!("{row},{}", row / 25)))), ["x"]);
}

#[test]
fn the_label_follows_the_rule() {
    let column = |header, line: &dyn Fn(usize, f32) -> String| {
        let text = table(header, 60, |row| line(row % 2, noise(row)));
        read_as(text, &Options::default()).map(|data| data.schema().label_column().unwrap())
    };
    assert_eq!(column("a,TARGET,c", &|k, x| format!("{x},{k},k{k}")), Ok(2));
    assert_eq!(column("a,b,c", &|k, x| format!("{x},{k},{k}")), Ok(3));
    assert_eq!(column("a,b,c", &|k, x| format!("{k},{x},{}", x as u32)), Ok(1));
    let asks = ["--label", "column 2 (\"b\")", "column 3 (\"c\")"];
    assert_says(column("a,b,c", &|k, x| format!("{x},k{k},{k}")), &asks);
    assert_says(column("a,b,c", &|k, x| format!("{x},{k},same")), &asks);
    assert_says(column("a,b,c", &|_, x| format!("{x},{x},same")), &["only one class"]);
    assert_says(column("a,b,c", &|_, x| format!("{x},{x},{x}")), &["no column looks like"]);
    assert_says(column("a,b,label", &|k, x| format!("{k},{x},{x}")), &["measurements"]);
    assert_says(read_as("x,y\n1,a\n2,b\n", &label("z")), &["--label \"z\"", "\"x\", \"y\""]);
}

#[test]
fn classes_have_one_spelling_and_a_fixed_order() {
    let data = read("x,label\n1,10\n2,1.0\n3,+1\n4,-1\n5,2\n6,1\n7,16777217\n8,16777216\n");
    assert_eq!(data.schema().classes(), ["-1", "1", "2", "10", "16777216", "16777217"]);
    assert_eq!(data.labels(), [3, 1, 1, 0, 2, 1, 5, 4]);
    assert_eq!(read("x,label\n1,b\n2,10\n3,9\n4,a\n").schema().classes(), ["10", "9", "a", "b"]);

    assert_eq!(read("x,label\n1,é\n2,e\u{301}\n3,a\n").labels(), [1, 1, 0]);

    let text = "x,label\n1,yes\n2,no\n3,Yes\n";
    refused(text, &["line 4", "\"Yes\" and \"yes\"", "--label-case"]);
    let with = |case| read_as(text, &Options { label_case: Some(case), ..Options::default() });
    assert_eq!(with(LabelCase::Distinct).unwrap().labels(), [2, 1, 0]);
    let merged = with(LabelCase::Merge).unwrap();
    assert_eq!(merged.labels(), [0, 1, 0]);
    assert_eq!(truths(merged.schema(), &file("1,YES\n2,no.\n")).unwrap(), ["0", "1"]);
    for alike in ["yes.", "ｙｅｓ"] {
        refused(text.replace("Yes", alike), &["line 4", alike, "--label-case"]);
    }
}

#[test]
fn counters_ids_times_and_free_text_are_left_out_unless_kept() {
    let text = table("k,UserID,when,millis,remark,blank,x,label", 40, |row| {
        let (id, x, class) = (row * 37 % 101, noise(row), row % 2);
        format!("{row},{id},2024-03-01 10:{row:02},{},note {row} b,,{x},{class}", row * 19)
    });
    let data = read(&text);
    use Reason::*;
    let reasons = [Counter, Id, Timestamp, Timestamp, FreeText, Empty];
    assert_eq!(left_out(&data), Vec::from_iter((1..).zip(reasons)));
    assert_eq!(
        data.notes()[1].to_string(),
        "left out column 1 (\"k\"): a row counter (--keep 1 keeps it)"
    );
    let (keep, ignore) = (vec!["1".into(), "userid".into()], vec!["x".into()]);
    let kept = read_as(&text, &Options { keep, ignore, ..Options::default() }).unwrap();
    assert_eq!(names(&kept), ["k", "UserID"]);
    refused(text + "Total,,,,,,99,20\n", &["line 42", "\"Total\""]);
}

#[test]
fn categories_are_one_hot() {
    let data = read("size,colour,label\n1,red,a\n2,,b\n3,blue,a\n1,red,b\n");
    assert_eq!(names(&data), ["size", "colour=blue", "colour=red", "colour=(missing)"]);
    let new = predict(&data, "2,red\n2,?\n2,green\n").unwrap();
    assert_eq!(new, [[2.0, 0.0, 1.0, 0.0], [2.0, 0.0, 0.0, 1.0], [2.0, 0.0, 0.0, 0.0]]);
    let options = Options { categorical: vec!["size".into()], ..Options::default() };
    let data = read_as("size,label\n10,a\n2.0,b\n2,a\n", &options).unwrap();
    assert_eq!(names(&data), ["size=2", "size=10"]);
    assert_eq!(rows(&data), [[0.0, 1.0], [1.0, 0.0], [1.0, 0.0]]);
}

#[test]
fn words_among_numbers_are_errors() {
    let with = |cell: &dyn Fn(usize) -> String| {
        table("x,y,label", 100, |row| format!("{},{},{}", noise(row), cell(row), row % 2))
    };
    let every = |n: usize| {
        move |row: usize| if row % n == n - 1 { "many".into() } else { (row % 4).to_string() }
    };
    refused(with(&every(20)), &["line 21, column 2 (\"y\")", "\"many\""]);
    assert_eq!(read(with(&every(5))).schema().width(), 6);
    refused(
        with(&|row| if row % 5 == 4 { "ERR".into() } else { noise(row).to_string() }),
        &["line 6"],
    );
    refused(with(&|row| format!("{} kg", noise(row))), &["line 2, column 2", "not a number"]);
}

#[test]
fn gaps_take_the_mean_of_the_training_rows() {
    let data = read("x,y,label\n1,2,a\n?,4,b\n1000,1000,\n3,NaN,a\n8,,b\n5,5,NA\n");
    assert_eq!(rows(&data), [[1.0, 2.0], [4.0, 4.0], [3.0, 3.0], [8.0, 3.0]]);
    assert_eq!(data.origin(2), Some(("test.csv", 5)));
    let notes = [
        Note::GapsFilled { column: 1, name: "x".into(), count: 1 },
        Note::GapsFilled { column: 2, name: "y".into(), count: 2 },
        Note::Unlabelled { count: 2 },
    ];
    assert_eq!(data.notes()[1..], notes);

    let fitted = data.fitted_to(&[0, 2]);
    assert_eq!(rows(&fitted), [[1.0, 2.0], [2.0, 4.0], [3.0, 2.0], [8.0, 2.0]]);
    let first = fitted.schema().features().next();
    assert_eq!(first, Some(Feature::Number { column: 1, name: "x", mean: 2.0 }));
    assert!(matches!(read("1,a\n2,b\n").fitted_to(&[0]), std::borrow::Cow::Borrowed(_)));
}

#[test]
fn several_files_are_labelled_by_name_or_joined() {
    let read = |walk: &'static str, run: &'static str| {
        let walk = Source::bytes("logs/walk.csv", walk.as_bytes());
        let run = Source::bytes("run.csv.gz", gzip(run.as_bytes()));
        Dataset::read(&[walk, run], &Options::default())
    };
    let data = read("x,y\n1,2\n3,4\n", "y;x\n6;5\n").unwrap();
    assert_eq!(data.schema().classes(), ["run", "walk"]);
    assert_eq!(rows(&data), [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]);
    assert_eq!((data.labels(), data.origin(2)), (&[1, 1, 0][..], Some(("run.csv.gz", 2))));
    assert_eq!(truths(data.schema(), &Source::bytes("walk.txt", b"7,8\n")).unwrap(), ["1"]);

    assert_eq!(read("x,label\n1,a\n", "label,x\nb,2\n").unwrap().schema().classes(), ["a", "b"]);
    assert_says(read("1,a\n2,b\n", "3,a\n4,b\n"), &["--label-by-file"]);
    assert_says(read("x,y\n1,2\n", "x,z\n1,2\n"), &["run.csv.gz", "\"y\""]);
}

#[test]
fn values_in_memory_are_checked() {
    let data = Dataset::from_values(&[1.0, 2.0, 3.0, 4.0], 2, &[true, false]).unwrap();
    assert_eq!((data.labels(), data.arrays()), (&[1, 0][..], Ok(&[[1.0, 2.0], [3.0, 4.0]][..])));
    assert_says(data.arrays::<3>(), &["2 features, not 3"]);
    assert_says(Dataset::from_values(&[1.0, 2.0, 3.0], 2, &[0, 1]), &["3 values"]);
    assert_says(Dataset::from_values(&[1.0, f32::NAN], 1, &[0, 1]), &["line 2, column 1"]);
}

#[test]
fn a_schema_survives_json_and_refuses_damage() {
    let data = read("x,colour,label\n0.1,red,a\n0.7,blue,b\n0.3,red,a\n");
    let json = serde_json::to_string(data.schema()).unwrap();
    assert_eq!(&serde_json::from_str::<Schema>(&json).unwrap(), data.schema());
    let sparse = serde_json::to_string(read("a 1:1\nb 1000000:1\n").schema()).unwrap();
    assert!(sparse.len() < 120, "{sparse}");
    let damaged = [
        json.replace("[\"a\",\"b\"]", "[]"),
        json.replace("\"b\"]", "\"a\"]"),
        json.replace("\"blue\"", "\"red\""),
        json.replace("{\"categories\":[\"blue\",\"red\"]}", "\"label\""),
        sparse.replace("1000000", "4000000000"),
        sparse.replace("1000000", "0"),
        sparse.replace("\"first_index\":1", "\"first_index\":4294967295"),
    ];
    for text in damaged {
        assert!(serde_json::from_str::<Schema>(&text).is_err(), "{text}");
    }
}

#[test]
fn a_second_header_is_no_class() {
    let part =
        table("cap,smell,label", 300, |row| format!("c{},s{},k{}", row % 3, row % 5, row % 2));
    refused(part.repeat(2), &["line 302: the header comes again"]);
    refused("x,y,label\n1,2,a\n3,4,b\nx,y,label\n5,6,a\n", &["line 4: the header comes again"]);
}
