//! Learning from a stream whose meaning changes halfway: predict first, then learn the answer.

use perceptron_core::{Classifier, Error};

fn main() -> Result<(), Error> {
    let mut classifier = Classifier::<2>::new();
    for block in 0..10 {
        let comfortable = if block < 5 { 19.0 } else { 22.0 };
        let mut right = 0;
        for minute in 200 * block..200 * (block + 1) {
            let time = minute as f32;
            let reading = [20.0 + 6.0 * (0.37 * time).sin(), 50.0 + 20.0 * (0.11 * time).cos()];
            let wants_heat = reading[0] + 0.05 * (reading[1] - 50.0) < comfortable;
            right += usize::from(classifier.predict(&reading)? == wants_heat);
            classifier.learn(&reading, wants_heat)?;
        }
        println!("comfortable at {comfortable} °C: {right} of 200 right");
    }
    Ok(())
}
