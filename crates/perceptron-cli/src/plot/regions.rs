//! Where a model of one or two features predicts each class, traced on a grid.
//!
//! Between the nodes the lead is interpolated, so a straight boundary comes out exactly.

use std::collections::BTreeSet;

use anyhow::Result;
use contour::ContourBuilder;
use perceptron_core::Dense;
use perceptron_data::Features;
use perceptron_pipeline::Pipeline;

use super::figure::{Panel, Point, Stroke};

/// Nodes along each side.
const NODES: usize = 161;

/// Adds each class's region, its boundary and, where its lead is `margin`, its margin.
pub(super) fn trace(
    panel: &mut Panel,
    pipeline: &Pipeline,
    margin: Option<f64>,
    styles: &[usize],
) -> Result<()> {
    let (width, last) = (pipeline.schema().width(), (NODES - 1) as f64);
    let place = |(i, j): Point| {
        (panel.x.at((i / last).clamp(0.0, 1.0)), panel.y.at((j / last).clamp(0.0, 1.0)))
    };
    let node = |index: usize| {
        let (x, y) = place(((index % NODES) as f64, (index / NODES) as f64));
        [x, y].map(|value| (value as f32).clamp(f32::MIN, f32::MAX)).into_iter().take(width)
    };
    let values: Vec<f32> = (0..NODES * NODES).flat_map(node).collect();
    let grid = Features::Dense(Dense { values: &values, width });
    let winners = pipeline.predict(grid)?;
    let leads = pipeline.leads(grid, &winners)?;

    let tracer = ContourBuilder::new(NODES, NODES, true).x_origin(-0.5).y_origin(-0.5);
    // Rings are closed outside the grid, where there is no line to draw.
    let is_outside = |&(i, j): &Point| i.min(j) < -0.25 || i.max(j) > last + 0.25;
    for &class in winners.iter().collect::<BTreeSet<_>>() {
        let own = |(&winner, &lead): (&u32, &f64)| {
            if winner == class { lead } else { -lead - f64::MIN_POSITIVE }
        };
        let field: Vec<f64> = winners.iter().zip(&leads).map(own).collect();
        for (level, stroke) in [(Some(0.0), Stroke::Boundary), (margin, Stroke::Margin)] {
            let traced = tracer.lines(&field, level.as_slice())?;
            let rings = traced.iter().flat_map(|lines| lines.geometry());
            let mut outline = Vec::new();
            for ring in rings {
                let ring: Vec<Point> = ring.coords().map(|point| point.x_y()).collect();
                let lines = ring.split(is_outside).filter(|line| line.len() > 1);
                let placed = |line: &[Point]| corners(line).into_iter().map(place).collect();
                panel.lines.extend(lines.map(|line| (stroke, placed(line))));
                // One polygon holds islands and holes, joined by bridges of no width.
                outline.extend(placed(&ring));
                outline.extend(outline.first().copied());
            }
            if stroke == Stroke::Boundary {
                panel.regions.push((styles[class as usize], outline));
            }
        }
    }
    Ok(())
}

/// A line without the points at which it goes straight on.
fn corners(line: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for &c in line {
        if let [.., a, b] = kept[..] {
            let turn = (b.0 - a.0) * (c.1 - b.1) - (b.1 - a.1) * (c.0 - b.0);
            if turn.abs() < 0.002 * (c.0 - a.0).hypot(c.1 - a.1) {
                kept.pop();
            }
        }
        kept.push(c);
    }
    kept
}
