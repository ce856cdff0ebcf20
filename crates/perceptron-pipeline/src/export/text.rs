//! Text that is the same in both languages.

use std::fmt::Display;

use perceptron_data::{Feature, Schema};

/// The items between `open` and `close`, on one line if they are few, else on several.
pub(super) fn list(
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = impl Display>,
) -> String {
    let mut lines = vec![String::new()];
    for item in items {
        let (item, last) = (format!("{item},").replace('\n', "\n    "), lines.len() - 1);
        match lines[last].len() {
            0 => lines[last] = item,
            used if used + item.len() < 92 => lines[last] += &format!(" {item}"),
            _ => lines.push(item),
        }
    }
    match &lines[..] {
        [line] if line.len() < 60 => format!("{open}{}{close}", line.trim_end_matches(',')),
        _ => format!("{open}\n    {}\n{close}", lines.join("\n    ")),
    }
}

/// The lines of the opening comment. A user's text is in quotes, with line ends and the like escaped.
pub(super) fn preface(schema: &Schema) -> Vec<String> {
    let column = |number: usize, name: &str| match name {
        "" => format!("column {number}"),
        _ => format!("column {name:?}"),
    };
    let filling = |feature| match feature {
        Feature::Number { column: number, name, mean } => {
            format!("{}, or {mean:?} where it is missing", column(number, name))
        }
        Feature::Category { column: number, name, level } => {
            let level = level.map_or("missing".into(), |level| format!("{level:?}"));
            format!("1 where {} is {level}, else 0", column(number, name))
        }
        Feature::Index(index) => format!("the value with LIBSVM index {index}, or 0"),
    };
    let opening = [
        concat!(
            "Written by `perceptron export` ",
            env!("CARGO_PKG_VERSION"),
            ". Export again instead of editing it."
        ),
        "",
        "Fill each feature in the units of the training file; the scaling is inside.",
    ];
    let features = schema.features().map(filling).enumerate();
    let features = features.map(|(index, filling)| format!("  x[{index}]: {filling}"));
    opening.map(String::from).into_iter().chain(features).collect()
}
