//! Files as they were published. `PERCEPTRON_DATA` names the folder that holds `clean` and `wild`.

use std::path::PathBuf;

use super::*;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PERCEPTRON_DATA").expect("set PERCEPTRON_DATA")).join(name)
}

fn wild(name: &str) -> Source {
    Source::path(path("wild").join(name))
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn wild_files_have_their_known_shapes() {
    let plain = Options::default;
    let no_id = || Options { ignore: vec!["1".into()], ..plain() };
    let files = [
        ("sonar.all-data", plain(), (208, 60, 2)),
        ("iris.data", plain(), (150, 4, 3)),
        ("data_banknote_authentication.txt", plain(), (1372, 4, 2)),
        ("pendigits.tes", plain(), (3498, 16, 10)),
        ("shuttle.tst", plain(), (14500, 9, 7)),
        ("seeds_dataset.txt", plain(), (210, 7, 3)),
        ("winequality-red.csv", plain(), (1599, 11, 6)),
        ("wine.data", plain(), (178, 13, 3)),
        ("wdbc.data", plain(), (569, 31, 2)),
        ("wdbc.data", no_id(), (569, 30, 2)),
        ("breast-cancer-wisconsin.data", no_id(), (699, 9, 2)),
        ("agaricus-lepiota.data", label("1"), (8124, 117, 2)),
        ("kaggle_Iris.csv", plain(), (150, 4, 3)),
        ("kaggle_breast_cancer_data.csv", plain(), (569, 30, 2)),
        ("r_write_csv_biopsy.csv", plain(), (699, 9, 2)),
        ("occupancy_datatraining.txt", plain(), (8143, 5, 2)),
        ("occupancy_datatest2.txt", plain(), (9752, 5, 2)),
        ("titanic_train.csv", label("Survived"), (891, 11, 2)),
        ("heart_scale", plain(), (270, 13, 2)),
        ("a9a", plain(), (32561, 123, 2)),
        ("a1a", plain(), (1605, 119, 2)),
    ];
    for (name, options, shape) in files {
        let data = Dataset::read(&[wild(name)], &options).unwrap();
        let schema = data.schema();
        assert_eq!((data.rows(), schema.width(), schema.classes().len()), shape, "{name}");
        assert!(predict_as(schema, &wild(name), &plain()).unwrap() == rows(&data), "{name}");
        let gaps = data.notes().iter().map(|note| match note {
            Note::GapsFilled { count, .. } => *count,
            _ => 0,
        });
        let known = match name {
            "breast-cancer-wisconsin.data" | "r_write_csv_biopsy.csv" => 16,
            "titanic_train.csv" => 177,
            _ => 0,
        };
        assert_eq!(gaps.sum::<u64>(), known, "{name}");
    }
    for name in ["agaricus-lepiota.data", "titanic_train.csv"] {
        assert_says(Dataset::read(&[wild(name)], &plain()), &["which column is the label"]);
    }
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn wild_test_files_fit_their_models() {
    let pairs = [
        ("titanic_train.csv", label("Survived"), "titanic_test.csv", 418),
        ("occupancy_datatraining.txt", Options::default(), "occupancy_datatest2.txt", 9752),
        ("a9a", Options::default(), "a9a.t", 16281),
        ("a1a", Options::default(), "a1a.t", 30956),
    ];
    for (train, options, test, count) in pairs {
        let data = Dataset::read(&[wild(train)], &options).unwrap();
        assert_eq!(
            predict_as(data.schema(), &wild(test), &Options::default()).unwrap().len(),
            count
        );
    }
    let read = |source| Dataset::read(&[source], &Options::default()).unwrap();
    assert!(rows(&read(wild("a9a"))) == rows(&read(Source::path(path("clean/a9a.train.csv")))));
}

#[test]
#[ignore = "needs PERCEPTRON_DATA"]
fn clean_files_match_a_naive_reading() {
    let files: Vec<_> =
        path("clean").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    for path in files {
        let data = Dataset::read(&[Source::path(&path)], &Options::default()).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(data.rows(), text.lines().count() - 1);
        let rows = data.slices().unwrap().zip(data.labels());
        for (line, (row, &class)) in text.lines().skip(1).zip(rows) {
            let (values, label) = line.rsplit_once(',').unwrap();
            assert!(
                values.split(',').map(|cell| cell.parse::<f32>().unwrap()).eq(row.iter().copied())
            );
            assert_eq!(label, data.schema().classes()[class as usize], "{path:?}");
        }
    }
}
