// Written by `perceptron export` 0.1.0. Export again instead of editing it.
//
// Fill each feature in the units of the training file; the scaling is inside.
//   x[0]: column "sepal_length", or 5.8433332 where it is missing
//   x[1]: column "sepal_width", or 3.0573332 where it is missing
//   x[2]: column "petal_length", or 3.758 where it is missing
//   x[3]: column "petal_width", or 1.1993333 where it is missing

#[allow(unused_imports)]
pub use self::generated::*;

#[allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#[allow(clippy::large_const_arrays, clippy::pedantic)]
#[rustfmt::skip]
mod generated {
use perceptron_core::*;

/// The features in a row.
pub const FEATURES: usize = 4;

/// The classes that the model was trained on.
pub const CLASSES: usize = 3;

/// The label of each class.
pub const LABELS: [&str; CLASSES] = ["setosa", "versicolor", "virginica"];

/// The name of each feature.
pub const FEATURE_NAMES: [&str; FEATURES] = [
    "sepal_length", "sepal_width", "petal_length", "petal_width",
];

/// Makes rows for [`predict`]: `quantise` from measurements, and `quantise_counts` from whole
/// numbers with no floating point. Values far out of the training range saturate.
pub const QUANTISER: Quantiser<Multi<FEATURES, CLASSES>> = Quantiser::new([
    InputScale::new(10, 5984), InputScale::new(11, 6261), InputScale::new(9, 1924),
    InputScale::new(10, 1228),
]);

/// The frozen model, which also gives scores.
pub const MODEL: IntModel<Multi<FEATURES, CLASSES>> = match IntModel::new([
    [-9148, 8892, -17675, -19837], [6412, -1322, -5822, -11351], [2736, -7570, 23497, 31188],
], [-726970, 18424088, -17697087]) {
    Ok(model) => model,
    Err(_) => panic!("the weights could overflow"),
};

/// The class of a quantised row, as a position in [`LABELS`].
pub fn predict(q: &[i16; FEATURES]) -> Result<usize, Error> {
    MODEL.predict(q).map(Label::index)
}

/// Whether this chip gives some known rows the class and the very score that the host gave them.
#[must_use]
pub fn self_test() -> bool {
    core::hint::black_box(&KNOWN).iter().all(|(x, class, score)| {
        let mut scores = [0; 3];
        MODEL.scores(x, &mut scores).is_ok()
            && scores[2].cast_unsigned() == *score
            && predict(x) == Ok(*class)
    })
}

const KNOWN: [([i16; FEATURES], usize, u32); 4] = [
    ([1295, -244, -1412, 1332], 1, 0xffc3d8a5), ([-1332, -615, -1176, 845], 0, 0xfeede22b),
    ([-1526, -1705, 1158, -275], 2, 0x0093837d), ([-861, 1609, -373, 812], 0, 0xff10dac2),
];

/// What goes on learning. Its labels are `false` and `true` if it has two classes, else positions
/// in [`LABELS`]; those from [`CLASSES`] on are spare, and never win until they are taught.
pub type Learner = IntLearner<Multi<FEATURES, CLASSES>>;

/// Tells this model's checkpoints from another's, in a `FlashStore`.
pub const ID: u32 = 0x7fedb604;

/// The learner as training left it, with its scaling. It fails only if the program is damaged.
pub fn learner() -> Result<Learner, Error> {
    Learner::load(&CHECKPOINT)
}

static CHECKPOINT: [u8; Learner::CHECKPOINT_SIZE] = [
    80, 67, 75, 80, 1, 0, 0, 0, 5, 0, 0, 0, 4, 0, 0, 0, 3, 0, 0, 0, 0, 64, 0, 0, 10, 0, 0, 0,
    96, 23, 0, 0, 11, 0, 0, 0, 117, 24, 0, 0, 9, 0, 0, 0, 132, 7, 0, 0, 10, 0, 0, 0, 204, 4, 0,
    0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 156, 77, 2, 254, 208, 108, 239, 1, 216, 46, 39, 252,
    200, 190, 174, 251, 199, 97, 255, 255, 230, 60, 101, 1, 235, 83, 182, 255, 138, 156, 187,
    254, 160, 140, 135, 253, 235, 169, 15, 0, 133, 117, 152, 0, 100, 63, 90, 254, 208, 52, 29,
    5, 120, 181, 201, 6, 79, 244, 240, 255, 4, 182, 237, 127,
];
}
