//! Can a hyperplane separate two classes? A proven answer, where training could only keep trying.
//!
//! [`check`] lets the Clarabel solver propose an answer and then proves it by other means: a
//! hyperplane with rounding-error bounds on every row, a witness against one in exact arithmetic.
//! The answer is about the `f32` values given. Lengths are those of Novikoff's theorem: every row
//! has a constant 1 appended, so the bias counts in the length of the weights.
//!
//! [`check_dataset`] asks it of each class of a data set, and can make the answer a model.

mod bounds;
mod dataset;
mod exact;
mod search;
mod solver;
mod tableau;

pub use dataset::{Findings, check_dataset};
use perceptron_core::{Dense, DynModel};

/// The most features that [`check`] takes.
pub const MAX_WIDTH: usize = 100_000;

/// The limit on min(rows, features)² × features, which the solver's time follows.
///
/// It allows any number of rows of up to 1,024 features, or 200 rows of 26,000. Near it, a check
/// takes minutes.
pub const MAX_WORK: u64 = 1 << 30;

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// A hyperplane has every row strictly on its own side.
    Separable(Separation),
    /// No hyperplane has.
    Inseparable(Witness),
    /// Neither could be proven.
    Undecided(Doubt),
}

/// A separating hyperplane, with `weights` and `bias` together of length 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// A weight for each feature, in the units of the rows.
    pub weights: Vec<f64>,
    /// The weight of the appended 1.
    pub bias: f64,
    /// γ, the least distance of a row from this hyperplane, rounded down.
    pub margin: f64,
    /// Whether it is proven that no margin is over 0.1 % wider. If not, `margin` is only a lower bound.
    pub widest: bool,
    /// R, the length of the longest row, rounded up.
    pub radius: f64,
    /// Novikoff's ⌊R²/γ²⌋: from zero weights, the classic rule makes at most this many updates.
    pub mistake_bound: f64,
}

/// At most width + 2 rows whose two weighted means coincide, so that no hyperplane parts them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// Rows of the positive class, in ascending order. Their weights sum to 1.
    pub positive: Vec<WeightedRow>,
    /// Rows of the negative class, likewise.
    pub negative: Vec<WeightedRow>,
    /// Whether these are just two identical rows with different labels. Such a pair is always preferred.
    pub identical: bool,
}

/// A row's part in a [`Witness`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeightedRow {
    /// The row's index, from 0.
    pub row: usize,
    /// Its share of its class's mean: an exact fraction, rounded.
    pub weight: f64,
}

/// Why there is no verdict. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Doubt {
    /// Any gap or overlap between the classes is below the solver's precision.
    #[error(
        "the classes come so close to touching that floating point cannot tell a gap from an overlap; \
         removing extreme values, or columns computed from others, may settle it"
    )]
    TooClose,
}

/// Why the rows could not be checked, or the hyperplane not be made a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The values, the width and the labels do not fit together.
    #[error(
        "{values} values do not make {labels} rows of {width} features; give one label for each row"
    )]
    Shape {
        /// Values given.
        values: usize,
        /// Features expected in a row.
        width: usize,
        /// Labels given.
        labels: usize,
    },
    /// A value is NaN or infinite.
    #[error(
        "feature {feature} of row {row} (both from 0) is not a finite number; correct it or drop the row"
    )]
    NotFinite {
        /// The row's index.
        row: usize,
        /// The feature's index.
        feature: usize,
    },
    /// One of the classes has no rows.
    #[error("there is nothing to separate; give at least one row of each class")]
    MissingClass,
    /// The rows are past [`MAX_WIDTH`] or [`MAX_WORK`].
    #[error(
        "{rows} rows of {width} features are too many to check: the limits are {MAX_WIDTH} features and \
         {MAX_WORK} for min(rows, features)² × features; leave out some columns"
    )]
    TooLarge {
        /// Rows given.
        rows: usize,
        /// Features in a row.
        width: usize,
    },
    /// Rounded to `f32`, the hyperplane gets a row wrong.
    #[error(
        "the margin is too narrow for a model: in f32 the hyperplane gets a row wrong; \
         use its f64 weights, or train a model instead"
    )]
    TooNarrow,
}

/// Decides whether a hyperplane separates the rows marked `positive` from the others.
///
/// # Errors
///
/// If there is not one label a row, a value is not finite, a class has no rows, or the size is past
/// [`MAX_WIDTH`] or [`MAX_WORK`].
///
/// # Examples
///
/// ```
/// use perceptron_core::Dense;
/// use perceptron_pipeline::separability::{Verdict, check};
///
/// let rows = Dense { values: &[3.0, 3.0, 4.0, 3.0, 1.0, 1.0], width: 2 };
/// let Verdict::Separable(found) = check(rows, &[true, true, false])? else { panic!() };
/// assert_eq!(found.mistake_bound, 117.0);
/// let model = found.to_model(rows, &[true, true, false])?;
/// assert_eq!(model.predict(&[5.0, 2.0][..]), Ok(1));
///
/// let square = Dense { values: &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0], width: 2 };
/// let Verdict::Inseparable(xor) = check(square, &[false, true, true, false])? else { panic!() };
/// assert_eq!((xor.positive[0].row, xor.positive[0].weight), (1, 0.5));
/// # Ok::<(), perceptron_pipeline::separability::Error>(())
/// ```
pub fn check(rows: Dense<'_>, positive: &[bool]) -> Result<Verdict, Error> {
    let problem = Problem::new(rows, positive)?;
    check_size(positive.len(), rows.width)?;
    Ok(search::decide(problem))
}

fn check_size(rows: usize, width: usize) -> Result<(), Error> {
    if width > MAX_WIDTH || (rows.min(width) as u64).pow(2) * width as u64 > MAX_WORK {
        return Err(Error::TooLarge { rows, width });
    }
    Ok(())
}

/// The planes as `f32` models: first as they are, then centred on the row nearest to each.
///
/// About such a row, the bias is tiny and large offsets cancel exactly.
fn roundings<'a>(
    planes: &[&Separation],
    rows: impl Iterator<Item = &'a [f32]> + Clone,
) -> impl Iterator<Item = DynModel> {
    let weights: Vec<_> =
        planes.iter().flat_map(|plane| &plane.weights).map(|&w| w as f32).collect();
    let nearest = planes.iter().filter_map(move |plane| {
        rows.clone().min_by(|a, b| plane.score(a).abs().total_cmp(&plane.score(b).abs()))
    });
    [None].into_iter().chain(nearest.map(Some)).filter_map(move |centre| {
        let bias = |plane: &&Separation| centre.map_or(plane.bias, |row| plane.score(row)) as f32;
        DynModel::new(&weights, &planes.iter().map(bias).collect::<Vec<_>>(), centre).ok()
    })
}

impl Separation {
    /// This hyperplane as an `f32` model that is tested to get every one of the checked `rows` right.
    ///
    /// It has a centre only if it needs one for that.
    ///
    /// # Errors
    ///
    /// [`Error::TooNarrow`] if `f32` cannot hold it, or as [`check`] for unfit rows.
    pub fn to_model(&self, rows: Dense<'_>, positive: &[bool]) -> Result<DynModel, Error> {
        let problem = Problem::new(Dense { width: self.weights.len(), ..rows }, positive)?;
        let mut predicted = vec![false; positive.len()];
        roundings(&[self], (0..positive.len()).map(|i| problem.row(i)))
            .find(|model| model.predict_all(rows, &mut predicted).is_ok() && predicted == positive)
            .ok_or(Error::TooNarrow)
    }

    fn score(&self, row: &[f32]) -> f64 {
        row.iter().zip(&self.weights).map(|(&x, w)| f64::from(x) * w).sum::<f64>() + self.bias
    }

    fn new(problem: Problem<'_>, mut weights: Vec<f64>, margin: f64, ceiling: f64) -> Self {
        let bias = weights.remove(problem.rows.width);
        let radius = bounds::radius(problem);
        // Both are rounded outwards, so a ratio that is truly whole cannot drop to the number below.
        let mistake_bound = (radius / margin).powi(2).floor();
        Self { weights, bias, margin, widest: ceiling <= margin * 1.001, radius, mistake_bound }
    }
}

/// Finite rows, each with a label, of both classes.
#[derive(Clone, Copy)]
struct Problem<'a> {
    rows: Dense<'a>,
    positive: &'a [bool],
}

impl<'a> Problem<'a> {
    fn new(rows: Dense<'a>, positive: &'a [bool]) -> Result<Self, Error> {
        let Dense { values, width } = rows;
        if positive.len().checked_mul(width) != Some(values.len()) {
            return Err(Error::Shape { values: values.len(), width, labels: positive.len() });
        }
        if let Some(at) = values.iter().position(|x| !x.is_finite()) {
            return Err(Error::NotFinite { row: at / width, feature: at % width });
        }
        if !(positive.contains(&true) && positive.contains(&false)) {
            return Err(Error::MissingClass);
        }
        Ok(Self { rows, positive })
    }

    fn row(self, index: usize) -> &'a [f32] {
        &self.rows.values[index * self.rows.width..][..self.rows.width]
    }

    fn sign(self, index: usize) -> f64 {
        if self.positive[index] { 1.0 } else { -1.0 }
    }
}
