//! Sparse rows.

use super::*;

const SPARSE: &str = "+1 1:0.5 3:2\n-1 2:-1.5\n1\n";
const TABLE: &str = "a,b,c,label\n0.5,0,2,1\n0,-1.5,0,-1\n0,0,0,1\n";

#[test]
fn libsvm_and_csv_agree() {
    let (sparse, table) = (read(SPARSE), read(TABLE));
    assert!(matches!(sparse.features(), Features::Sparse(_)));
    assert_eq!((rows(&sparse), sparse.labels()), (rows(&table), table.labels()));
    for (data, other) in [(&sparse, TABLE), (&table, SPARSE)] {
        let again = Dataset::read_with(data.schema(), &[file(other)], &Options::default()).unwrap();
        assert_eq!((again.features(), again.labels()), (data.features(), data.labels()));
    }
    assert_says(predict(&sparse, "1,2\n"), &["needs 3"]);
    assert_says(predict(&table, "1 0:1\n"), &["index 0"]);
    assert_says(predict(&read("c,label\nu,0\nv,1\nu,1\n"), SPARSE), &["cannot read LIBSVM"]);
}

#[test]
fn loose_spellings_are_read() {
    let loose = "# made up\r\n1.0  qid:4 3:2e0\t1:.5 # note\r\n\r\n-1 1:0 2:-1.5 \r\n+1";
    assert_eq!(read(loose).features(), read(SPARSE).features());
    assert_eq!(read(gzip(SPARSE.as_bytes())).features(), read(SPARSE).features());
}

#[test]
fn an_index_means_the_same_in_every_file() {
    let (from_zero, from_one) = (read("a 0:1\nb 2:1\n"), read("a 1:1\nb 2:1\n"));
    assert_eq!(names(&from_zero), ["index0", "index1", "index2"]);
    assert_eq!(predict(&from_zero, "a 1:5\n").unwrap(), [[0.0, 5.0, 0.0]]);
    let beyond = "a 0:9 1:5 3:9 4000000000:9\nb\n2:7\n";
    assert_eq!(predict(&from_one, beyond).unwrap(), [[5.0, 0.0], [0.0, 0.0], [0.0, 7.0]]);
    assert_eq!(truths(from_one.schema(), &file(beyond)).unwrap(), ["0", "1", "none"]);
}

#[test]
fn damage_is_refused() {
    refused("a 1:1\nb 4000000000:1\n", &["line 2", "limit"]);
    refused("a 1:1\nb 99999999999999999999999:1\n", &["line 2", "limit"]);
    refused("a 1:1\nb 2:1 2:3\n", &["line 2", "index 2 comes twice"]);
    refused("a 1:1\nb 2:\n", &["line 2", "not a number"]);
    refused("a 1:1\nb 2:nan\n", &["line 2", "not a number"]);
    refused("a 1:1\nb 2:1e40\n", &["line 2", "too large"]);
    refused("a 1:1\nb -2:1\n", &["line 2", "index:value"]);
    refused("1,2 1:1 2:1\n3 2:1\n", &["line 1", "several labels"]);
    refused(table("#", 30, |row| format!("{} 1:1", noise(row))), &["measurements"]);
    assert_says(read_as(SPARSE, &label("1")), &["no columns"]);
}
