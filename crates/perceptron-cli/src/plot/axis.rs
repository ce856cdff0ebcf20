//! An axis: its range, its title and the labels of its ticks.

use std::ops::Range;

use super::figure::fitted;

pub(super) struct Axis {
    title: String,
    pub(super) range: Range<f64>,
    pub(super) ticks: Ticks,
    /// The power of ten that keeps the labels short.
    exponent: i32,
}

pub(super) enum Ticks {
    Numbers,
    WholeNumbers,
    /// Values are logarithms, and whole ones are labelled with their power of ten.
    Decades,
    /// The names of 0, 1, 2, ….
    Names(Vec<String>),
}

impl Axis {
    /// An axis with some room around `values`, even if they are all the same.
    pub(super) fn around(title: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let size = low.abs().max(high.abs());
        let room = if low < high { 0.06 * (high - low) } else { (0.1 * size).max(1.0) };
        let (range, size) = (low - room..high + room, size + room);
        let exponent = if (1e-3..1e7).contains(&size) { 0 } else { size.log10().floor() as i32 };
        Self { title: title.into(), range, ticks: Ticks::Numbers, exponent }
    }

    /// An axis with a strip for each name.
    pub(super) fn strips(title: &str, names: Vec<String>) -> Self {
        let range = -0.5..names.len() as f64 - 0.5;
        Self { title: title.into(), range, ticks: Ticks::Names(names), exponent: 0 }
    }

    pub(super) fn with(self, ticks: Ticks) -> Self {
        Self { ticks, exponent: 0, ..self }
    }

    /// The value at `share` of the way along.
    pub(super) fn at(&self, share: f64) -> f64 {
        self.range.start + share * (self.range.end - self.range.start)
    }

    /// A value in the units of the labels.
    pub(super) fn scaled(&self, value: f64) -> f64 {
        value / 10_f64.powi(self.exponent)
    }

    pub(super) fn scaled_range(&self) -> Range<f64> {
        self.scaled(self.range.start)..self.scaled(self.range.end)
    }

    pub(super) fn title(&self) -> String {
        let title = fitted(&self.title, 44);
        if self.exponent == 0 { title } else { format!("{title} (× 1e{})", self.exponent) }
    }

    /// The label of a tick, given as a scaled value.
    pub(super) fn label(&self, tick: f64) -> String {
        let span = self.scaled(self.range.end - self.range.start);
        let decimals = (1.0 - span.log10().floor()).max(1.0) as usize;
        // Adding 0 turns −0 into 0.
        let tick = format!("{tick:.decimals$}").parse().unwrap_or(tick) + 0.0;
        match &self.ticks {
            Ticks::Numbers => tick.to_string(),
            _ if tick.fract() != 0.0 => String::new(),
            Ticks::WholeNumbers => tick.to_string(),
            Ticks::Decades => 10_f64.powi(tick as i32).to_string(),
            Ticks::Names(names) => {
                names.get(tick as usize).map_or(String::new(), |name| fitted(name, 14))
            }
        }
    }
}
