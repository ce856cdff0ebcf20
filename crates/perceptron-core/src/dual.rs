//! The dual form: learning how much of each row is in the weights.

use core::{fmt, ops::ControlFlow};

use crate::{
    Epoch, Error, ErrorKind, Label, Learner, Report, Rows, Samples, Shape, Training,
    error::{check_finite, check_index},
    planes::{Scores, signed},
    row::Features,
    rows::Table,
    rule::{Stepper, squared_change},
    samples::Set,
    shape::Buffer,
    specialise::specialise,
    train::{Pass, Trainee, patient_epochs},
    vector::{Arithmetic, LANES, dispatch},
};

/// Updates after which the scores are worked out afresh from α, so that rounding cannot build up.
const REFRESH_AFTER: u32 = 1 << 16;

/// The `f32`s of memory that a [`Dual`] needs for a set of `rows` and `classes`, to keep
/// `gram_rows` rows of the Gram matrix: `rows` of them to keep it all, and at least 1.
#[must_use]
pub const fn dual_memory(rows: usize, classes: usize, gram_rows: usize) -> usize {
    memory_for(rows, if classes > 2 { classes } else { 1 }, gram_rows)
}

const fn memory_for(rows: usize, planes: usize, gram_rows: usize) -> usize {
    let vectors = planes.saturating_mul(2).saturating_add(2).saturating_add(gram_rows);
    rows.div_ceil(LANES).saturating_mul(vectors).saturating_add(1).saturating_mul(LANES)
}

/// A perceptron in dual form, `w = Σ αᵢ·yᵢ·xᵢ`, bound to its training set.
///
/// It keeps every row's score, so checking a row costs O(1) and an update O(rows). That pays
/// where updates are rare and epochs many. Rows of the Gram matrix are computed when first needed,
/// and kept as far as the lent memory goes. Convergence is checked with the primal weights.
///
/// ```
/// # use perceptron_core::*;
/// let (rows, labels) = ([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]], [true, true, false]);
/// let mut memory = [0.0; dual_memory(3, 2, 3)];
/// let mut dual = Dual::new(Perceptron::<2>::new(), Samples::new(&rows, &labels), &mut memory)?;
/// dual.fit(Training { order: Order::Given, ..Training::default() }, unobserved)?;
/// assert!(dual.alpha().eq([2.0, 0.0, 5.0]));
/// assert_eq!(dual.gram_row(0)?, [18.0, 21.0, 6.0]);
/// assert_eq!(dual.primal()?.model(), BinaryModel::new([1.0, 1.0], -3.0));
/// # Ok::<(), Error>(())
/// ```
pub struct Dual<'a, S: Shape, R: Rows<S>, L> {
    start: Learner<S>,
    set: Set<'a, R::Table, L>,
    /// The rows, with padding. Each vector below is this long.
    stride: usize,
    /// αᵢ·yᵢ, one vector a plane.
    coefficients: &'a mut [f32],
    /// w·xᵢ, one vector a plane.
    sums: &'a mut [f32],
    /// yᵢ, with two classes.
    signs: &'a [f32],
    bias: S::PerPlane<f32>,
    gram: Gram<'a, S>,
    updates_since_refresh: u32,
}

struct Gram<'a, S: Shape> {
    /// For each row, 1 + its place in `kept`, or 0. Whole numbers, held as bits.
    places: &'a mut [f32],
    /// The last place is reused for rows that do not fit.
    kept: &'a mut [f32],
    used: usize,
    /// All zeros between uses.
    spread: S::Vector<f32>,
}

impl<'a, S: Shape, R: Rows<S>, L: Label> Dual<'a, S, R, L> {
    /// Starts from the weights, rule and learning rate of `start`, with memory as [`dual_memory`] gives.
    pub fn new(
        start: Learner<S>,
        samples: Samples<'a, R, L>,
        memory: &'a mut [f32],
    ) -> Result<Self, Error> {
        let shape = start.shape();
        let set = samples.checked(shape)?;
        let needed = memory_for(set.table_len(), shape.planes(), 1);
        let too_small = ErrorKind::BufferTooSmall { needed };
        if memory.len() < needed {
            return Err(too_small.into());
        }
        let stride = set.table_len().div_ceil(LANES) * LANES;
        let mut rest = memory;
        // Skipping to a cache line makes no vector load straddle two.
        let skip = rest.as_ptr().align_offset(64).min(LANES);
        let mut take = |len: usize| rest.split_off_mut(..len).ok_or(too_small);
        take(skip)?;
        let (coefficients, sums, places) =
            (take(shape.planes() * stride)?, take(shape.planes() * stride)?, take(stride)?);
        for vector in [&mut *coefficients, sums, places] {
            vector.fill(0.0);
        }
        let signs = take(stride)?;
        for (row, sign) in signs.iter_mut().enumerate() {
            *sign = signed(1.0, set.class(row).unwrap_or(0) & 1);
        }
        let gram = Gram { places, kept: rest, used: 0, spread: shape.vector() };
        let bias = start.planes.bias.clone();
        let mut dual = Self {
            start,
            set,
            stride,
            coefficients,
            sums,
            signs,
            bias,
            gram,
            updates_since_refresh: 0,
        };
        let _ = dual.refresh()?;
        Ok(dual)
    }

    /// Trains, going on from the present α. The observer sees each epoch and may stop the run.
    pub fn fit(
        &mut self,
        training: Training,
        mut observer: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let (plan, rule) =
            (training.plan(self.set, patient_epochs(self.set.len()))?, self.start.rule());
        plan.run(self, rule, &mut observer)
    }

    /// Each row's α: the sum of the steps taken towards it.
    pub fn alpha(&self) -> impl Iterator<Item = f32> {
        (0..self.set.table_len()).map(|row| {
            let class = self.set.class(row).unwrap_or(0);
            let coefficient = |plane: usize| {
                self.coefficients.get(plane * self.stride + row).copied().unwrap_or(0.0)
            };
            if self.start.shape().planes() == 1 {
                signed(coefficient(0), class) + 0.0
            } else {
                coefficient(class)
            }
        })
    }

    /// The dot product of `row` with each row.
    pub fn gram_row(&mut self, row: usize) -> Result<&[f32], Error> {
        let rows = self.set.table_len();
        check_index("row", row, rows)?;
        let products = self
            .gram
            .row(&self.set, self.start.shape(), self.stride, row)
            .map_err(|kind| kind.at(row))?;
        Ok(products.get(..rows).unwrap_or_default())
    }

    /// The same perceptron in primal form.
    pub fn primal(&self) -> Result<Learner<S>, Error> {
        let (mut learner, shape) = (self.start.clone(), self.start.shape());
        for (plane, (w, b)) in learner.planes.each_mut().enumerate() {
            // Large α of opposite classes nearly cancel, so the sum needs more than `f32`.
            let (mut sums, mut bias) = (shape.vector::<f64>(), 0.0);
            let coefficients =
                self.coefficients.iter().skip(plane * self.stride).take(self.set.table_len());
            for (row, &coefficient) in coefficients.enumerate().filter(|(_, c)| **c != 0.0) {
                for (index, x) in self.set.get(row, shape.width())?.0.entries() {
                    sums.flat_mut()
                        .get_mut(index)
                        .into_iter()
                        .for_each(|sum| *sum += f64::from(coefficient) * f64::from(x));
                }
                bias += f64::from(coefficient);
            }
            for (value, sum) in w.iter_mut().zip(sums.flat()).chain([(b, &bias)]) {
                *value = check_finite((f64::from(*value) + sum) as f32)
                    .map_err(|_| ErrorKind::Overflow)?;
            }
        }
        for row in self.set.rows() {
            let class = self.set.class(row)?;
            learner.working().teach(class, || self.set.weight(row, class));
        }
        Ok(learner)
    }

    /// Sets the scores to those of the primal weights, which it returns.
    fn refresh(&mut self) -> Result<Learner<S>, Error> {
        let (primal, width) = (self.primal()?, self.start.shape().width());
        for (plane, w) in primal.planes.vectors().enumerate() {
            for (row, sum) in self
                .sums
                .iter_mut()
                .skip(plane * self.stride)
                .take(self.set.table_len())
                .enumerate()
            {
                let (x, _) = self.set.get(row, width)?;
                *sum = dispatch!(math => x.dot(math, w));
            }
        }
        (self.bias, self.updates_since_refresh) = (primal.planes.bias.clone(), 0);
        Ok(primal)
    }
}

impl<S: Shape> Gram<'_, S> {
    #[inline(always)]
    fn row(
        &mut self,
        set: &Set<'_, impl Table, impl Label>,
        shape: S,
        stride: usize,
        row: usize,
    ) -> Result<&[f32], ErrorKind> {
        let place = match self.places.get(row).map(|place| place.to_bits() as usize) {
            Some(place @ 1..) => place - 1,
            _ => self.compute(set, shape, stride, row)?,
        };
        Ok(self.kept.get(place * stride..(place + 1) * stride).unwrap_or_default())
    }

    #[inline(never)]
    fn compute(
        &mut self,
        set: &Set<'_, impl Table, impl Label>,
        shape: S,
        stride: usize,
        row: usize,
    ) -> Result<usize, ErrorKind> {
        let (place, width, spread) = (self.used, shape.width(), self.spread.flat_mut());
        let products = self.kept.get_mut(place * stride..(place + 1) * stride).unwrap_or_default();
        let (x, _) = set.get(row, width)?;
        check_finite(dispatch!(math => x.squared_norm(math, width)))?;
        dispatch!(math => {
            x.add_to(math, spread, width, 1.0);
            for (other, product) in products.iter_mut().enumerate() {
                *product = match set.get(other, width) {
                    Ok((other, _)) => other.dot(math, spread),
                    Err(_) => 0.0,
                };
            }
            x.add_to(math, spread, width, -1.0);
        });
        if self.kept.len() >= (place + 2) * stride || place + 1 == set.table_len() {
            self.used += 1;
            self.places
                .get_mut(row)
                .into_iter()
                .for_each(|kept| *kept = f32::from_bits(self.used as u32));
        }
        Ok(place)
    }
}

/// The kept scores of one row.
#[derive(Clone, Copy)]
struct Kept<'a> {
    sums: &'a [f32],
    bias: &'a [f32],
    stride: usize,
    row: usize,
}

impl Scores for Kept<'_> {
    #[inline(always)]
    fn planes(self) -> usize {
        self.bias.len()
    }

    #[inline(always)]
    fn one(self, plane: usize) -> f32 {
        self.sums.one(plane * self.stride + self.row) + self.bias.one(plane)
    }
}

impl<S: Shape, R: Rows<S>, L: Label> Trainee for Dual<'_, S, R, L> {
    fn epoch(&mut self, pass: &mut Pass<'_>) -> Result<(), Error> {
        if self.updates_since_refresh >= REFRESH_AFTER {
            let _ = self.refresh()?;
        }
        let is_plain = self.start.stepper.can_be_plain() && !self.set.is_weighted;
        specialise!(S, self.start.shape(), is_plain, false, (math, known) => {
            let (set, shape, stride, signs) = (self.set, known.shape, self.stride, self.signs);
            let stepper = Stepper { is_plain: known.is_plain, ..self.start.stepper };
            let (sums, coefficients, gram) = (&mut *self.sums, &mut *self.coefficients, &mut self.gram);
            let bias = self.bias.flat_mut().get_mut(..shape.planes()).ok_or(ErrorKind::Untaught)?;
            pass.each_skipping(|_| (), #[inline(always)] |row, in_line| {
                let class = set.class(row)?;
                let contest = Kept { sums, bias, stride, row }.contest(class);
                let squared_norm = || set.get(row, shape.width()).map_or(f32::NAN, |(x, _)| squared_change(math, shape, x));
                let update = stepper.decide(contest, #[inline(always)] || set.weight(row, class), squared_norm)?;
                if let Some(update) = update {
                    // αᵢ += η, and so scores += η·y·(Gᵢ + 1).
                    let products = gram.row(&self.set, shape, stride, row)?;
                    update.each(shape.planes(), #[inline(always)] |plane, step| {
                        math.add_scaled(sums.get_mut(plane * stride..).unwrap_or_default(), step, products);
                        coefficients.get_mut(plane * stride + row).into_iter().for_each(|c| *c += step);
                        bias.get_mut(plane).into_iter().for_each(|b| *b += step);
                    });
                }
                let next = match *bias {
                    [bias] if in_line > 0 => math.clear_until([sums, signs], bias, stepper.margin, row + 1),
                    _ => row + 1,
                };
                Ok((update, in_line.min(next - row - 1)))
            })
        })?;
        self.updates_since_refresh = self.updates_since_refresh.saturating_add(pass.epoch.updates);
        Ok(())
    }

    fn is_right(&mut self) -> bool {
        self.refresh().is_ok_and(|primal| primal.model().errors(self.set, 0.0) == 0.0)
    }
}

impl<S: Shape, R: Rows<S>, L> fmt::Debug for Dual<'_, S, R, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dual")
            .field("start", &self.start)
            .field("coefficients", &self.coefficients)
            .finish_non_exhaustive()
    }
}
