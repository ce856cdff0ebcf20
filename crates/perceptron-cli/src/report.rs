//! The parts that reports share, for people and as JSON.

use console::{Alignment, measure_text_width, pad_str};
use perceptron_core::Stop;
use perceptron_data::{Note, Schema};
use perceptron_pipeline::{History, Metrics, Pipeline};
use serde_json::{Value, json};

/// Beyond this many classes a confusion matrix is too wide to read, and lists are cut short.
const MAX_SHOWN_CLASSES: usize = 30;

/// A user's text, with control characters spelled out so that they cannot steer the terminal.
pub(crate) fn shown(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() })
        .collect()
}

pub(crate) fn field(name: &str, value: impl AsRef<str>) -> String {
    format!("{name:<11}{}", shown(value.as_ref()))
}

pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}{}", if noun.ends_with('s') { "es" } else { "s" }),
    }
}

pub(crate) fn percent(share: f64) -> String {
    // 100.0 % is kept for when every row is right.
    format!("{:.1} %", if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 })
}

/// Rows of cells in columns: the first to the left, the rest to the right.
pub(crate) fn table(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| shown(cell)).collect()).collect();
    let width =
        |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let side = |column| if column == 0 { Alignment::Left } else { Alignment::Right };
        let cells: Vec<_> = row
            .iter()
            .enumerate()
            .map(|(column, cell)| pad_str(cell, widths[column], side(column), None))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(crate) fn classes(schema: &Schema) -> String {
    match schema.classes() {
        [negative, positive] => field("Classes", format!("{negative}, {positive} (positive)")),
        all if all.len() > MAX_SHOWN_CLASSES => field(
            "Classes",
            format!("{}, … ({} in all)", all[..MAX_SHOWN_CLASSES].join(", "), all.len()),
        ),
        all => field("Classes", all.join(", ")),
    }
}

/// What was read, and what was decided about it.
pub(crate) fn data(schema: &Schema, rows: u64, notes: &[Note]) -> Vec<String> {
    let mut lines = vec![field(
        "Data",
        format!("{}, {}", counted(rows, "row"), counted(schema.width(), "feature")),
    )];
    lines.extend(notes.iter().map(|note| field("", note.to_string())));
    lines.push(classes(schema));
    lines
}

/// The kind of model, and why its training stopped.
pub(crate) fn training(pipeline: &Pipeline) -> Vec<String> {
    let Some(History { algorithm, report, .. }) = pipeline.history() else { return Vec::new() };
    let kernel = pipeline.landmarks().map(|landmarks| {
        format!(
            ", on {} with kernel {:?}",
            counted(landmarks.count(), "landmark"),
            landmarks.kernel
        )
    });
    let why = match report.stop {
        Stop::Converged => "converged: every training row is right",
        Stop::EpochLimit => "reached the epoch limit",
        Stop::LossThreshold => "the loss fell to its threshold",
        _ => "asked to stop",
    };
    vec![
        field("Learner", format!("{}{}", algorithm.name(), kernel.unwrap_or_default())),
        field(
            "Stopped",
            format!(
                "{why} ({}, {})",
                counted(report.epochs, "epoch"),
                counted(report.updates, "update")
            ),
        ),
    ]
}

pub(crate) fn accuracy(name: &str, metrics: &Metrics) -> String {
    field(
        name,
        format!(
            "{} right ({} of {})",
            percent(metrics.accuracy()),
            metrics.right(),
            counted(metrics.rows(), "row")
        ),
    )
}

/// Precision and recall a class, and the confusion matrix.
pub(crate) fn by_class(title: &str, classes: &[String], metrics: &Metrics) -> Vec<String> {
    let share = |share: Option<f64>| share.map_or("-".into(), percent);
    let each_class =
        classes.iter().zip(metrics.class_rows()).enumerate().map(|(class, (name, rows))| {
            vec![
                name.clone(),
                share(metrics.precision(class)),
                share(metrics.recall(class)),
                rows.to_string(),
            ]
        });
    let mut lines = vec![String::new(), format!("{title}:")];
    lines.extend(table(
        [["class", "precision", "recall", "rows"].map(String::from).to_vec()]
            .into_iter()
            .chain(each_class),
    ));
    lines.push(String::new());
    if classes.len() > MAX_SHOWN_CLASSES {
        let hint = if metrics.confusion().len() > 0 { ": --json has it" } else { "" };
        lines.push(format!("The confusion matrix is too wide to show{hint}."));
        return lines;
    }
    let heading =
        ["true \\ predicted".to_owned()].into_iter().chain(classes.iter().cloned()).collect();
    let counts = classes.iter().zip(metrics.confusion()).map(|(name, row)| {
        [name.clone()].into_iter().chain(row.iter().map(u64::to_string)).collect()
    });
    lines.extend(table([heading].into_iter().chain(counts)));
    lines
}

pub(crate) fn metrics_json(metrics: &Metrics) -> Value {
    let classes = 0..metrics.class_rows().len();
    json!({
        "rows": metrics.rows(),
        "accuracy": metrics.accuracy(),
        "precision": classes.clone().map(|class| metrics.precision(class)).collect::<Vec<_>>(),
        "recall": classes.map(|class| metrics.recall(class)).collect::<Vec<_>>(),
        "confusion": metrics.confusion().collect::<Vec<_>>(),
    })
}

/// The keys of `base`, and those of `more`.
pub(crate) fn merged(mut base: Value, more: Value) -> Value {
    if let (Value::Object(base), Value::Object(more)) = (&mut base, more) {
        base.extend(more);
    }
    base
}
