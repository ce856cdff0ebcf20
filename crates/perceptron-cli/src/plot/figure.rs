//! Panels and a legend, drawn as SVG.

use anyhow::Result;
use console::{measure_text_width, truncate_str};
use plotters::{
    coord::{Shift, ranged1d::Ranged, types::RangedCoordf64},
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::axis::{Axis, Ticks};
use crate::report::shown;

/// Plotters rounds to whole units, so a pixel is this many of them.
const PX: i32 = 10;
const PANEL: (i32, i32) = (460 * PX, 420 * PX);
const PANELS_ACROSS: usize = 3;
const LEGEND_LINE: i32 = 22 * PX;
/// A generous width for a character.
const LETTER: i32 = 15 * PX / 2;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. As there are 7 of them and 5
/// shapes, 35 styles differ.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(110, 110, 110),
];
/// A circle has no corners.
const SHAPES: [&[(i32, i32)]; 5] = [
    &[],
    &[(0, -46), (42, 30), (-42, 30)],
    &[(-31, -31), (31, -31), (31, 31), (-31, 31)],
    &[(0, -44), (40, 0), (0, 44), (-40, 0)],
    &[(0, 46), (42, -30), (-42, -30)],
];
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
/// Lines of this colour are dashed.
const DASHED: RGBColor = RGBColor(0x44, 0x44, 0x44);

pub(super) type Point = (f64, f64);
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(super) struct Figure {
    pub(super) panels: Vec<Panel>,
    pub(super) legend: Vec<(Key, String)>,
}

/// What stands before a name in the legend.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Style(usize),
    Line(Stroke),
    Ring,
    Blank,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stroke {
    Boundary,
    Margin,
    Curve(usize),
}

pub(super) struct Mark {
    pub(super) at: Point,
    /// Chooses the colour and the shape.
    pub(super) style: usize,
    pub(super) wrong: bool,
}

pub(super) struct Panel {
    title: String,
    pub(super) note: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// Outlines, each with the style that tints it.
    pub(super) regions: Vec<(usize, Vec<Point>)>,
    pub(super) lines: Vec<(Stroke, Vec<Point>)>,
    pub(super) marks: Vec<Mark>,
}

/// A user's text, cut to `width` and without the characters that XML forbids.
pub(super) fn fitted(text: &str, width: usize) -> String {
    truncate_str(&shown(text), width, "…").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn colour(style: usize) -> RGBColor {
    COLOURS[style % COLOURS.len()]
}

fn font(pixels: i32) -> TextStyle<'static> {
    // Plotters divides sizes by 1.24.
    ("sans-serif", 1.24 * f64::from(pixels * PX)).into_font().color(&INK)
}

impl Stroke {
    fn pen(self) -> ShapeStyle {
        match self {
            Self::Boundary => INK.stroke_width(15),
            Self::Margin => DASHED.stroke_width(9),
            Self::Curve(style) => colour(style).stroke_width(11),
        }
    }
}

impl Key {
    fn draw(self, area: &Area<'_>, (x, y): (i32, i32)) -> Result<()> {
        match self {
            Self::Style(style) => {
                let fill = colour(style).mix(0.85).filled();
                let corners = SHAPES[style % SHAPES.len()].iter().map(|(dx, dy)| (x + dx, y + dy));
                match corners.len() {
                    0 => area.draw(&Circle::new((x, y), 35, fill)),
                    _ => area.draw(&Polygon::new(corners.collect::<Vec<_>>(), fill)),
                }
            }
            Self::Line(stroke) => {
                area.draw(&PathElement::new([(x - 13 * PX, y), (x + 8 * PX, y)], stroke.pen()))
            }
            Self::Ring => area.draw(&Circle::new((x, y), 63, BLACK.mix(0.8).stroke_width(9))),
            Self::Blank => Ok(()),
        }?;
        Ok(())
    }
}

impl Figure {
    pub(super) fn svg(&self) -> Result<String> {
        let down = self.panels.len().div_ceil(PANELS_ACROSS);
        let across = self.panels.len().div_ceil(down);
        let (width, panels_height) = (across as i32 * PANEL.0, down as i32 * PANEL.1);
        let (mut places, mut x, mut y) = (Vec::new(), 30 * PX, panels_height + LEGEND_LINE / 2);
        for (_, name) in &self.legend {
            let room = 38 * PX + LETTER * measure_text_width(name) as i32;
            if x + room > width && !places.is_empty() {
                (x, y) = (30 * PX, y + LEGEND_LINE);
            }
            places.push((x, y));
            x += room;
        }
        let (height, mut svg) = (y + LEGEND_LINE, String::new());
        {
            let size = (width as u32, height as u32);
            let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            // A background of its own keeps the picture readable on a dark page.
            page.fill(&WHITE)?;
            let areas = page.split_vertically(panels_height).0.split_evenly((down, across));
            for (panel, area) in self.panels.iter().zip(areas) {
                panel.draw(&area, &page)?;
            }
            let beside = font(12).pos(Pos::new(HPos::Left, VPos::Center));
            for ((key, name), (x, y)) in self.legend.iter().zip(places) {
                key.draw(&page, (x, y))?;
                page.draw_text(name, &beside, (x + 13 * PX, y))?;
            }
            page.present()?;
        }
        // Plotters has no way to ask for these. Quotes in users' text are escaped, so it never matches.
        let size = |unit| format!(r#"width="{}" height="{}""#, width / unit, height / unit);
        Ok(svg
            .replacen(&size(1), &(size(PX) + r#" stroke-linejoin="round""#), 1)
            .replace(r##"stroke="#444444""##, r##"stroke="#444444" stroke-dasharray="50 35""##))
    }
}

impl Panel {
    pub(super) fn new(title: String, x: Axis, y: Axis) -> Self {
        Self { title, note: String::new(), x, y, regions: vec![], lines: vec![], marks: vec![] }
    }

    fn draw(&self, area: &Area<'_>, page: &Area<'_>) -> Result<()> {
        let Self { x, y, .. } = self;
        let widest_label = |axis: &Axis, ticks: usize| {
            let ticks = RangedCoordf64::from(axis.scaled_range()).key_points(ticks);
            let widths = ticks.into_iter().map(|tick| measure_text_width(&axis.label(tick)));
            LETTER * widths.max().unwrap_or(0) as i32
        };
        let y_ticks = if let Ticks::Names(names) = &y.ticks { names.len().min(30) } else { 8 };
        let left = 36 * PX + widest_label(y, y_ticks);
        let x_ticks = ((PANEL.0 - left) / (widest_label(x, 8) + 20 * PX)).clamp(3, 8);
        let mut chart = ChartBuilder::on(area)
            .margin(10 * PX)
            .margin_top(50 * PX)
            .margin_right(24 * PX)
            .x_label_area_size(40 * PX)
            .y_label_area_size(left)
            .build_cartesian_2d(x.scaled_range(), y.scaled_range())?;
        let middle = (left + PANEL.0 - 14 * PX) / 2;
        let centred = |pixels| font(pixels).pos(Pos::new(HPos::Center, VPos::Center));
        area.draw_text(&self.title, &centred(15), (middle, 18 * PX))?;
        area.draw_text(&self.note, &centred(12), (middle, 37 * PX))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.07).stroke_width(PX as u32))
            .axis_style(INK.mix(0.6).stroke_width(PX as u32))
            .set_all_tick_mark_size(4 * PX)
            .label_style(font(11))
            .axis_desc_style(font(12))
            .x_desc(x.title())
            .y_desc(y.title())
            .x_labels(x_ticks as usize)
            .y_labels(y_ticks)
            .x_label_formatter(&|&tick| x.label(tick))
            .y_label_formatter(&|&tick| y.label(tick))
            .draw()?;

        let place = |at: &Point| chart.backend_coord(&(x.scaled(at.0), y.scaled(at.1)));
        let placed = |points: &[Point]| points.iter().map(place).collect::<Vec<_>>();
        for (style, outline) in &self.regions {
            page.draw(&Polygon::new(placed(outline), colour(*style).mix(0.14)))?;
        }
        for mark in &self.marks {
            Key::Style(mark.style).draw(page, place(&mark.at))?;
        }
        for mark in self.marks.iter().filter(|mark| mark.wrong) {
            Key::Ring.draw(page, place(&mark.at))?;
        }
        for (stroke, line) in &self.lines {
            page.draw(&PathElement::new(placed(line), stroke.pen()))?;
        }
        Ok(())
    }
}
