//! A feature map of one's own lets a straight line tell the inside of a circle from its outside.

use perceptron_core::{Classifier, Error, FeatureMap, Training};

struct WithRadius;

impl FeatureMap<2, 3> for WithRadius {
    fn map(&self, &[x, y]: &[f32; 2]) -> [f32; 3] {
        [x, y, x * x + y * y]
    }
}

fn rows_right<const N: usize>(rows: &[[f32; N]], labels: &[bool]) -> Result<usize, Error> {
    let mut classifier = Classifier::<N>::new();
    classifier.fit(rows, labels, Training::default())?;
    let mut predicted = vec![false; labels.len()];
    classifier.model().predict_all(rows, &mut predicted)?;
    Ok(predicted.iter().zip(labels).filter(|(a, b)| a == b).count())
}

fn main() -> Result<(), Error> {
    let grid: Vec<_> = (0..121).map(|i| [(i % 11 - 5) as f32, (i / 11 - 5) as f32]).collect();
    let inside: Vec<_> = grid.iter().map(|[x, y]| x.hypot(*y) < 3.8).collect();
    let mapped: Vec<_> = grid.iter().map(|point| WithRadius.map(point)).collect();
    println!("as they are: {} of 121 right", rows_right(&grid, &inside)?);
    println!("mapped:      {} of 121 right", rows_right(&mapped, &inside)?);
    Ok(())
}
