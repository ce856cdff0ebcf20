//! `perceptron plot`

mod common;

use common::Folder;
use roxmltree::{Document, Node};
use serde_json::{Value, json};

type Point = (f64, f64);

/// What a well-formed picture holds, its legend included.
struct Picture {
    texts: Vec<String>,
    /// The marks of the first class.
    dots: Vec<Point>,
    rings: Vec<Point>,
    boundaries: Vec<Vec<Point>>,
    margins: Vec<Vec<Point>>,
    /// The lines in the first colour.
    curves: Vec<Vec<Point>>,
    bytes: usize,
}

impl Picture {
    fn of(folder: &Folder, arguments: &str) -> Self {
        folder.run(&format!("plot {arguments} -o out.svg"));
        let svg = folder.read("out.svg");
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{arguments}");
        let document = Document::parse(&svg).unwrap();
        let all = |tag, key, value| {
            let nodes = document.descendants();
            nodes.filter(move |node| node.has_tag_name(tag) && node.attribute(key) == Some(value))
        };
        let point = |(x, y): (&str, &str)| (x.parse().unwrap(), y.parse().unwrap());
        let centre = |node: Node| point(node.attribute("cx").zip(node.attribute("cy")).unwrap());
        let line = |node: Node| {
            let pairs = node.attribute("points").unwrap().split_whitespace();
            pairs.map(|pair| point(pair.split_once(',').unwrap())).collect()
        };
        let texts = all("text", "font-family", "sans-serif");
        Self {
            texts: texts.map(|node| node.text().unwrap().trim().into()).collect(),
            dots: all("circle", "fill", "#0072B2").map(centre).collect(),
            rings: all("circle", "fill", "none").map(centre).collect(),
            boundaries: all("polyline", "stroke-width", "15").map(line).collect(),
            margins: all("polyline", "stroke-dasharray", "50 35").map(line).collect(),
            curves: all("polyline", "stroke", "#0072B2").map(line).collect(),
            bytes: svg.len(),
        }
    }

    #[track_caller]
    fn says(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.texts.iter().any(|said| said == text), "{text} in {:?}", self.texts);
        }
    }
}

/// The distance of a point from a line's chord, in pixels.
fn distance((x, y): Point, line: &[Point]) -> f64 {
    let (a, b) = (line[0], line[line.len() - 1]);
    ((b.0 - a.0) * (y - a.1) - (b.1 - a.1) * (x - a.0)).abs() / (b.0 - a.0).hypot(b.1 - a.1) / 10.0
}

/// A folder with `data.csv` and `model.json`, whose weights and bias are these.
fn with_model(data: &str, weights: &[f32], bias: f32) -> Folder {
    let folder = Folder::with(&[("data.csv", data)]);
    folder.run("train data.csv -o model.json");
    let mut model: Value = serde_json::from_str(&folder.read("model.json")).unwrap();
    (model["weights"], model["bias"]) = (json!([weights]), json!([bias]));
    folder.write("model.json", model.to_string());
    folder
}

const PLANE: &str = "u,v,label\n1,3,a\n3,2,a\n1,2,a\n0,0,a\n4,4,b\n5,3,b\n";

#[test]
fn the_boundary_and_the_margin_are_where_the_weights_put_them() {
    // The first two rows are on u + 2v = 7, which counts as b, and the third is the nearest right one.
    let picture = Picture::of(&with_model(PLANE, &[1.0, 2.0], -7.0), "model.json data.csv");
    picture.says(&["u", "v", "a", "b", "2 of 6 rows misclassified", "boundary", "margin"]);
    let Picture { dots, rings, boundaries, margins, .. } = picture;
    assert_eq!((rings.len(), &rings[..2]), (2 + 1, &dots[..2]));
    let on_the_line = boundaries[0].iter().chain(&dots[..2]);
    assert!(on_the_line.into_iter().all(|&point| distance(point, &boundaries[0]) < 0.3));
    assert!(distance(dots[2], &margins[0]) < 0.3 && distance(dots[2], &boundaries[0]) > 20.0);
}

#[test]
fn wide_rows_lie_along_the_score_axis() {
    let data = "u,v,w,label\n1,0,2,a\n0,1,0,a\n3,3,1,a\n5,4,2,b\n";
    let picture = Picture::of(&with_model(data, &[1.0, 1.0, 1.0], -5.0), "model.json data.csv");
    picture.says(&["score", "true class", "1 of 4 rows misclassified"]);
    let zero = picture.boundaries[0][0].0;
    let unit = (picture.margins[0][0].0 - zero) / 2.0;
    let scores = picture.dots[..3].iter().map(|dot| (10.0 * (dot.0 - zero) / unit).round());
    assert_eq!(scores.collect::<Vec<_>>(), [-20.0, -40.0, 20.0]);
}

#[test]
fn each_model_has_a_panel_that_rings_what_evaluate_counts() {
    let folder = Folder::with(&[]);
    let models = [
        ("one", "--ignore 1,2,3"),
        ("two", "--ignore 1,2"),
        ("rbf", "--ignore 1,2 --kernel rbf"),
        ("four", ""),
    ];
    let picture = |models: &str| Picture::of(&folder, &format!("{models} builtin:iris"));
    let mut total = 0;
    for (name, options) in models {
        folder.run(&format!("train builtin:iris {options} -o {name}"));
        let accuracy = folder.json(&format!("evaluate {name} builtin:iris"))["accuracy"].as_f64();
        let wrong = (150.0 * (1.0 - accuracy.unwrap())).round() as usize;
        picture(name).says(&[&format!("{wrong} of 150 rows misclassified")]);
        total += wrong;
    }
    let all = picture("one two rbf four");
    all.says(&["one", "two", "rbf", "four", "petal_width", "setosa", "virginica"]);
    assert_eq!((all.rings.len(), all.dots.len()), (total + 1, 4 * 50 + 1));
    let is_curved = |line: &Vec<Point>| line.iter().any(|&point| distance(point, line) > 5.0);
    assert!(picture("rbf").boundaries.iter().any(is_curved));
    assert!(!picture("one").boundaries.iter().any(is_curved));
}

#[test]
fn labels_stay_text_and_unseen_ones_are_wrong() {
    let data =
        "<u>,v&\u{ffff},label\n0,1,</text><g>\n1,3,</text><g>\n5,0,]]>\u{1b}\n7,2,]]>\u{1b}\n";
    let folder = with_model(data, &[1.0, 0.0], -3.0);
    folder.write("data.csv", format!("{data}2,2,new\n"));
    let picture = Picture::of(&folder, "model.json data.csv");
    picture.says(&[
        "<u>",
        "v&\u{fffd}",
        "</text><g>",
        "]]>\\u{1b}",
        "new",
        "1 of 5 rows misclassified",
    ]);

    folder.run("train builtin:iris -o iris.json");
    folder.write("new.csv", "5.1,3.5,1.4,0.2,setosa\n6,3,5,2,rose\n");
    Picture::of(&folder, "iris.json new.csv").says(&["1 of 2 rows misclassified; only 1 drawn"]);
}

#[test]
fn zero_weights_have_no_boundary() {
    let picture = Picture::of(&with_model(PLANE, &[0.0, 0.0], 0.0), "model.json data.csv");
    picture.says(&["4 of 6 rows misclassified"]);
    assert_eq!((picture.boundaries.len(), picture.margins.len()), (1, 1), "only the legend's");
}

#[test]
fn odd_columns_keep_their_rows_apart() {
    let columns = [
        ["101325.25", "101325.5", "101326.5", "101326.75"],
        ["1700000000", "1700000256", "1700001024", "1700001280"],
        ["1e-12", "2e-12", "7e-12", "8e-12"],
    ];
    for [a, b, c, d] in columns {
        let data = format!("u,same,label\n{a},7,a\n{b},7,a\n{c},7,b\n{d},7,b\n");
        let folder = Folder::with(&[("data.csv", &data)]);
        folder.run("train data.csv --keep u,same -o model.json");
        let Picture { dots, boundaries, .. } = Picture::of(&folder, "model.json data.csv");
        assert!(dots[0].0 + 100.0 < dots[1].0 && dots[1].0 < boundaries[0][0].0, "{a}");
    }
}

#[test]
fn a_large_sparse_set_is_thinned_but_keeps_its_rare_class() {
    let row = |i: u32| format!("{} 1:{} 2:{}\n", u32::from(i >= 20), i % 101, i % 37);
    let folder = Folder::with(&[("big.svm", &(0..50_000).map(row).collect::<String>())]);
    folder.run("train big.svm --epochs 2 -o model.json");
    let picture = Picture::of(&folder, "model.json big.svm");
    assert!(picture.texts.iter().any(|text| text.contains("of 50000 rows misclassified; only 12")));
    assert!(picture.bytes < 300_000 && picture.dots.len() == 20 + 1);
}

#[test]
fn history_has_a_point_an_epoch() {
    let folder = Folder::with(&[]);
    folder.run("train builtin:sonar --algorithm classic --epochs 12 --learning-rate 0.5 -o a.json");
    folder.run("train builtin:sonar --epochs 300 -o b.json");
    let picture = Picture::of(&folder, "--history a.json");
    picture.says(&["a: classic, η = 0.5", "epoch", "Mistakes", "Loss"]);
    let history = &folder.json("inspect a.json")["history"]["curve"];
    for (curve, key) in picture.curves.iter().zip(["mistakes", "loss"]) {
        let drop = |epoch: usize| {
            history[0][key].as_f64().unwrap() - history[epoch][key].as_f64().unwrap()
        };
        let drawn = |epoch: usize| curve[epoch].1 - curve[0].1;
        assert!(
            (0..12).all(|epoch| (drawn(epoch) / drawn(11) - drop(epoch) / drop(11)).abs() < 0.02)
        );
    }
    assert_eq!(picture.curves.iter().map(Vec::len).collect::<Vec<_>>(), [12, 12]);
    Picture::of(&folder, "--history a.json b.json")
        .says(&["b: averaged, η = 1", "epoch (log scale)"]);
}

#[test]
fn mistakes_in_use_are_explained() {
    let folder = Folder::with(&[("data.csv", PLANE)]);
    folder.run("check data.csv -o model.json");
    folder.fails("plot model.json -o out.svg", 2, "give DATA");
    folder.fails("plot model.json data.csv -o out.png", 2, "ends in .svg");
    folder.fails("plot model.json data.csv -o data.csv", 2, "would overwrite an input");
    folder.fails("plot model.json model.json - -o out.svg", 2, "must be a file");
    folder.fails("plot --history model.json -o out.svg", 1, "has no history");
    assert!(!folder.path("out.svg").exists());
}
