//! Example 2.1 of Li Hang's *Statistical Learning Methods*, one update at a time.

use perceptron_core::{BinaryModel, Error, Perceptron};

fn main() -> Result<(), Error> {
    let samples = [([3.0, 3.0], true), ([4.0, 3.0], true), ([1.0, 1.0], false)];
    let mut learner = Perceptron::<2>::new();
    let mut is_clean = false;
    while !is_clean {
        is_clean = true;
        for (x, label) in &samples {
            if learner.learn(x, *label)?.updated {
                is_clean = false;
                let model = learner.model();
                let w: Vec<_> = model.weights().flatten().collect();
                println!("{x:?} was wrong: w = {w:?}, b = {}", model.bias()[0]);
            }
        }
    }
    assert_eq!(learner.model(), BinaryModel::new([1.0, 1.0], -3.0));
    Ok(())
}
