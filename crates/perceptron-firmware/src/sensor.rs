//! Stands in for a sensor, and for the person who corrects the device.

use crate::model::FEATURES;

const IRIS: &str = include_str!("../../perceptron-data/data/iris.csv");

/// What has crept into each measurement since the model was trained, in centimetres.
const DRIFT: [f32; FEATURES] = [0.0, 0.0, 1.5, 0.5];

/// The 150 flowers in a mixed order, each with its true label.
pub fn readings() -> impl Iterator<Item = ([f32; FEATURES], &'static str)> {
    (0..150).filter_map(|step| {
        let mut cells = IRIS.lines().nth(1 + step * 67 % 150)?.split(',');
        let mut x = DRIFT;
        for value in &mut x {
            *value += cells.next()?.parse::<f32>().ok()?;
        }
        Some((x, cells.next()?))
    })
}
