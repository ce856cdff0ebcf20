//! Mistakes and loss by epoch, a curve a model.

use anyhow::{Context, Result};
use perceptron_core::Epoch;

use super::{
    Named,
    axis::{Axis, Ticks},
    figure::{Figure, Key, Mark, Panel, Point, Stroke, fitted},
};

/// The most markers across a panel. They tell the curves apart without colour.
const MARKS: f64 = 16.0;

pub(super) fn figure(models: &[Named]) -> Result<Figure> {
    let (mut curves, mut legend) = (Vec::new(), Vec::new());
    for (style, Named { name, pipeline }) in models.iter().enumerate() {
        let history = pipeline.history().with_context(|| {
            format!("the model {name:?} has no history: only `perceptron train` records one")
        })?;
        let (algorithm, rate) = (history.algorithm.name(), history.learning_rate);
        legend.push((Key::Style(style), format!("{}: {algorithm}, η = {rate}", fitted(name, 24))));
        curves.push(&history.curve[..]);
    }
    // Beside a long run, a short one would be squeezed against the axis.
    let ends = || curves.iter().filter_map(|curve| curve.last()).map(|epoch| epoch.number);
    let is_log = ends().max().map(|longest| longest / 10) >= ends().min();
    let panel = |title: &str, y: &str, value: fn(&Epoch) -> f64| {
        let along = |number: f64| if is_log { number.max(1.0).log10() } else { number };
        let point = |epoch: &Epoch| (along(epoch.number.into()), value(epoch));
        let points = || curves.iter().copied().flatten().map(point);
        let (name, ticks) = if is_log {
            ("epoch (log scale)", Ticks::Decades)
        } else {
            ("epoch", Ticks::WholeNumbers)
        };
        let x = Axis::around(name, points().map(|(x, _)| x)).with(ticks);
        let gap = (x.range.end - x.range.start) / MARKS;
        let y = Axis::around(y, points().map(|(_, y)| y).chain([0.0]));
        let mut panel = Panel::new(title.into(), x, y);
        for (style, curve) in curves.iter().enumerate() {
            let line: Vec<Point> = curve.iter().map(point).collect();
            let mut marked = line.clone();
            marked.dedup_by(|next, last| next.0 - last.0 < gap);
            panel.marks.extend(marked.iter().map(|&at| Mark { at, style, wrong: false }));
            panel.lines.push((Stroke::Curve(style), line));
        }
        panel
    };
    let mut mistakes = panel("Mistakes", "mistakes in the epoch", |epoch| epoch.mistakes.into());
    mistakes.y = mistakes.y.with(Ticks::WholeNumbers);
    let loss = panel("Loss", "perceptron loss, summed over the epoch", |epoch| epoch.loss.into());
    Ok(Figure { panels: vec![mistakes, loss], legend })
}
