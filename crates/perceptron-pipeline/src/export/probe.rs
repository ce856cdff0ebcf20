//! Rows to try an export on: those of a data set, or else made-up ones.

use perceptron_core::{Dense, Shape};
use perceptron_data::{Dataset, Features};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{Integer, quantised};
use crate::{
    Pipeline,
    error::{Error, Result},
    part::{self, copy_row},
};

/// The rows of a self-test.
const KNOWN_ROWS: usize = 4;

/// How the 16-bit model's answers differ from those of the `f32` one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantised {
    /// The rows tried.
    pub rows: usize,
    /// Those given another class.
    pub changed: usize,
    /// The accuracy, from 0 to 1, in `f32` and then in 16 bits. Made-up rows have none.
    pub accuracy: Option<[f64; 2]>,
}

/// A row of a self-test, with what it must give.
pub(super) struct Known {
    pub(super) x: Vec<f32>,
    /// Empty in `f32`.
    pub(super) q: Vec<i16>,
    pub(super) class: usize,
    /// The bits of the last weight vector's score, which show a change in rounding.
    pub(super) score: u32,
}

pub(super) struct Probe<'a> {
    pipeline: &'a Pipeline,
    data: Option<&'a Dataset>,
    made_up: Vec<f32>,
    /// The class of each row in `f32`.
    classes: Vec<u32>,
}

impl<'a> Probe<'a> {
    pub(super) fn new(pipeline: &'a Pipeline, data: Option<&'a Dataset>) -> Result<Self> {
        let schema = &pipeline.schema;
        if data.is_some_and(|data| {
            data.schema().width() != schema.width()
                || !data.schema().classes().starts_with(schema.classes())
        }) {
            return Err(Error::Unsuitable("the data must be read under the model's schema".into()));
        }
        let made_up = if data.is_none() { make_up(pipeline) } else { Vec::new() };
        let mut probe = Self { pipeline, data, made_up, classes: Vec::new() };
        let classes = pipeline.predict(probe.features());
        probe.classes = classes.map_err(|error| error.placed(|row| data?.origin(row)))?;
        Ok(probe)
    }

    fn features(&self) -> Features<'_> {
        let made_up = Dense { values: &self.made_up, width: self.pipeline.schema.width() };
        self.data.map_or(Features::Dense(made_up), Dataset::features)
    }

    pub(super) fn compare(&self, integer: &Integer) -> Result<Quantised> {
        let (scales, model) = (integer.quantiser.scales(), &integer.model);
        let classes = predict_quantised(self.features(), scales, |q| model.predict(q))?;
        let rows = classes.len();
        let same = |a: &[u32], b: &[u32]| a.iter().zip(b).filter(|(a, b)| a == b).count();
        let accuracy = self.data.map(|data| {
            [&self.classes, &classes].map(|found| same(found, data.labels()) as f64 / rows as f64)
        });
        Ok(Quantised { rows, changed: rows - same(&self.classes, &classes), accuracy })
    }

    /// A few rows, of as many classes as can be had.
    pub(super) fn known(&self, integer: Option<&Integer>) -> Result<Vec<Known>> {
        let mut met = vec![0_usize; self.pipeline.schema.classes().len()];
        let mut rows: Vec<usize> = (0..self.classes.len()).collect();
        rows.sort_by_cached_key(|&row| {
            met[self.classes[row] as usize] += 1;
            met[self.classes[row] as usize]
        });
        rows.into_iter().take(KNOWN_ROWS).map(|row| self.answer(row, integer)).collect()
    }

    fn answer(&self, row: usize, integer: Option<&Integer>) -> Result<Known> {
        let mut x = vec![0.0; self.pipeline.schema.width()];
        copy_row(self.features(), row, &mut x);
        let last = self.pipeline.model.shape().planes() - 1;
        let Some(Integer { quantiser, model }) = integer else {
            let score = self.pipeline.scores(self.features(), row)?[last].to_bits();
            return Ok(Known { x, q: Vec::new(), class: self.classes[row] as usize, score });
        };
        let (q, mut scores) = (quantised(quantiser.scales(), &x)?, vec![0; last + 1]);
        model.scores(&q, &mut scores)?;
        Ok(Known { x, class: model.predict(&q)?, score: scores[last].cast_unsigned(), q })
    }
}

/// The class that `predict` gives each row once it is quantised.
pub(super) fn predict_quantised(
    features: Features<'_>,
    scales: &[perceptron_core::InputScale],
    predict: impl Fn(&[i16]) -> Result<usize, perceptron_core::Error>,
) -> Result<Vec<u32>> {
    let mut x = vec![0.0; scales.len()];
    let class = |row| {
        copy_row(features, row, &mut x);
        Ok(predict(&quantised(scales, &x)?)? as u32)
    };
    (0..part::count(features)).map(class).collect()
}

/// Rows whose features are independent, within about two deviations of their training means.
fn make_up(pipeline: &Pipeline) -> Vec<f32> {
    let (profile, width) = (&pipeline.profile, pipeline.schema.width());
    let mut random = SplitMix64::seed_from_u64(0);
    let value = |at: usize| {
        let i = at % width;
        let x = profile.mean[i] + profile.deviation[i] * random.random_range(-2.0..2.0);
        (x as f32).clamp(profile.least[i], profile.greatest[i])
    };
    (0..width * (1_000_000 / width).min(1000)).map(value).collect()
}
