//! The rows, with a model's boundary, margin and mistakes: a panel a model.

use std::collections::BTreeMap;

use anyhow::Result;
use perceptron_core::Shape;
use perceptron_data::{Dataset, Features};

use super::{
    Named,
    axis::Axis,
    figure::{Figure, Key, Mark, Panel, Stroke, fitted},
    regions,
};
use crate::report::counted;

/// About the most rows drawn in a panel.
const MAX_MARKS: usize = 1200;
const MAX_CLASSES_IN_LEGEND: usize = 30;

#[derive(Default)]
pub(super) struct Picture {
    panels: Vec<Panel>,
    /// A class's position here is its style in every panel.
    classes: Vec<String>,
}

impl Picture {
    /// Adds a panel. `data` was read under the model's schema, so unseen labels come last.
    pub(super) fn add(&mut self, Named { name, pipeline }: &Named, data: &Dataset) -> Result<()> {
        let (schema, features, labels) = (data.schema(), data.features(), data.labels());
        let styles: Vec<usize> = schema.classes().iter().map(|class| self.style(class)).collect();
        let is_known = |row: usize| pipeline.model().is_taught(labels[row] as usize);
        let predicted = pipeline.predict(features).map_err(|error| error.in_dataset(data))?;
        let is_wrong = |row: usize| predicted[row] != labels[row];
        let contender = |row| if is_known(row) { labels[row] } else { predicted[row] };
        let contenders: Vec<u32> = (0..data.rows()).map(contender).collect();
        let leads = pipeline.leads(features, &contenders)?;
        let right = (0..data.rows()).filter(|&row| !is_wrong(row));
        let margin =
            right.clone().map(|row| leads[row]).reduce(f64::min).filter(|&lead| lead > 0.0);

        let (is_wide, is_binary) = (schema.width() > 2, pipeline.model().shape().planes() == 1);
        // Among several classes, one that the model does not know has no lead to be drawn at.
        let drawable = (0..data.rows()).filter(|&row| !is_wide || is_binary || is_known(row));
        let rows = thinned(drawable, |row| (labels[row], is_wrong(row)));
        let x = |row: usize| match (is_wide, is_binary && contenders[row] == 0) {
            (false, _) => feature(features, row, 0),
            (true, true) => -leads[row],
            (true, false) => leads[row],
        };
        // Steps of the golden ratio spread a class's rows evenly over its strip.
        let y = |row: usize| match schema.width() {
            2 => feature(features, row, 1),
            _ => f64::from(labels[row]) + 0.7 * ((row as f64 * 0.618_033_988_75).fract() - 0.5),
        };

        let mut names = schema.features().map(|feature| feature.name());
        let mut feature_axis = |value: &dyn Fn(usize) -> f64| {
            Axis::around(names.next().unwrap_or_default(), (0..data.rows()).map(value))
        };
        let x_axis = if is_wide {
            let title =
                if is_binary { "score" } else { "lead of the true class over its best rival" };
            Axis::around(title, rows.iter().map(|&row| x(row)).chain([0.0]))
        } else {
            feature_axis(&x)
        };
        let y_axis = match schema.width() {
            2 => feature_axis(&y),
            _ => Axis::strips("true class", schema.classes().to_vec()),
        };
        let (wrong, all) = (data.rows() - right.count(), counted(data.rows(), "row"));
        let mut panel = Panel::new(fitted(name, 36), x_axis, y_axis);
        panel.note = format!("{wrong} of {all} misclassified");
        if rows.len() < data.rows() {
            panel.note += &format!("; only {} drawn", rows.len());
        }
        let mark = |&row: &usize| Mark {
            at: (x(row), y(row)),
            style: styles[labels[row] as usize],
            wrong: is_wrong(row),
        };
        panel.marks = rows.iter().map(mark).collect();
        if is_wide {
            divide_scores(&mut panel, margin, is_binary.then(|| [styles[0], styles[1]]));
        } else {
            regions::trace(&mut panel, pipeline, margin, &styles)?;
        }
        self.panels.push(panel);
        Ok(())
    }

    fn style(&mut self, class: &str) -> usize {
        self.classes.iter().position(|known| known == class).unwrap_or_else(|| {
            self.classes.push(class.into());
            self.classes.len() - 1
        })
    }

    pub(super) fn figure(self) -> Figure {
        let named = self.classes.iter().take(MAX_CLASSES_IN_LEGEND).enumerate();
        let mut legend: Vec<_> =
            named.map(|(at, name)| (Key::Style(at), fitted(name, 24))).collect();
        if self.classes.len() > legend.len() {
            legend.push((Key::Blank, format!("and {} more", self.classes.len() - legend.len())));
        }
        legend.extend([
            (Key::Ring, "misclassified".into()),
            (Key::Line(Stroke::Boundary), "boundary".into()),
            (Key::Line(Stroke::Margin), "margin".into()),
        ]);
        Figure { panels: self.panels, legend }
    }
}

/// Draws the boundary and the margin across a score axis and, of two classes, each one's side.
fn divide_scores(panel: &mut Panel, margin: Option<f64>, sides: Option<[usize; 2]>) {
    let (ends, y) = (panel.x.range.clone(), panel.y.range.clone());
    let upright = |x| vec![(x, y.start), (x, y.end)];
    for (style, end) in sides.into_iter().flatten().zip([ends.start, ends.end]) {
        panel.regions.push((style, [upright(0.0), vec![(end, y.end), (end, y.start)]].concat()));
    }
    let margins = [margin, sides.and(margin).map(|margin| -margin)].into_iter().flatten();
    panel.lines.extend(margins.filter(|x| ends.contains(x)).map(|x| (Stroke::Margin, upright(x))));
    panel.lines.push((Stroke::Boundary, upright(0.0)));
}

fn feature(features: Features<'_>, row: usize, index: usize) -> f64 {
    f64::from(match features {
        Features::Dense(rows) => rows.values[row * rows.width + index],
        Features::Sparse(rows) => (rows.starts[row]..rows.starts[row + 1])
            .find(|&entry| rows.indices[entry] as usize == index)
            .map_or(0.0, |entry| rows.values[entry]),
    })
}

/// About [`MAX_MARKS`] of `rows`: the same share of each kind, but more of a rare one.
fn thinned(rows: impl Iterator<Item = usize>, kind: impl Fn(usize) -> (u32, bool)) -> Vec<usize> {
    let mut kinds = BTreeMap::<_, Vec<usize>>::new();
    rows.for_each(|row| kinds.entry(kind(row)).or_default().push(row));
    let total: usize = kinds.values().map(Vec::len).sum();
    let mut kept = Vec::new();
    for rows in kinds.values() {
        let share = (rows.len() * MAX_MARKS).div_ceil(total);
        let count = share.max(MAX_MARKS / 8 / kinds.len()).min(rows.len());
        kept.extend((0..count).map(|at| rows[at * rows.len() / count]));
    }
    kept.sort_unstable();
    kept
}
