//! The recommended recipe: a learner with scaling before it and averaging after it.

mod average;
mod checkpoint;
mod fit;
mod pocket;
mod settings;

pub use settings::{Keep, Scaling, Settings};

use self::average::{AveragedScores, Averaging, average};
use crate::{
    Binary, Error, ErrorKind, Fixed, Label, Learner, Model, Moments, Multi, Outcome, Row, Rule,
    Shape, Standardiser,
    learner::{Working, check_sample, outcome},
    planes::{Planes, Scores, View},
    row::Features,
    rule::{Stepper, Update},
    shape::Buffer,
    vector::{Arithmetic, dispatch},
};

/// A perceptron made accurate: standardised features, a margin, and averaged weights.
///
/// [`Settings`] turn each of these off, or put a pocket in place of the average.
///
/// ```
/// # use perceptron_core::*;
/// // Pressure in pascals and temperature: very different scales.
/// let rows = [[101_320.0, 18.0], [101_321.0, 24.0], [101_329.0, 19.0], [101_330.0, 23.0]];
/// let mut classifier = Classifier::<2>::new();
/// classifier.fit(&rows, &[false, false, true, true], Training::default())?;
/// classifier.learn(&[101_328.0, 21.0], true)?;
/// let model = classifier.model(); // frozen, with the scaling inside
/// assert!(model.predict(&[101_331.0, 20.0])?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Recipe<S: Shape> {
    settings: Settings,
    learner: Learner<S>,
    scaler: Standardiser<S>,
    lag: Planes<S>,
    steps: u32,
    /// Present until the scaling and the margin are fixed.
    estimate: Option<Estimate>,
}

/// A [`Recipe`] for `N` features and two classes.
pub type Classifier<const N: usize> = Recipe<Binary<N>>;

/// A [`Recipe`] for `N` features and `K` classes. A class that was never taught never wins.
pub type MultiClassifier<const N: usize, const K: usize> = Recipe<Multi<N, K>>;

/// A [`Recipe`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynClassifier = Recipe<crate::Dynamic>;

/// What has been seen online of the rows' size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Estimate {
    /// Stops at [`ESTIMATE_HORIZON`].
    rows: u32,
    mean_squared_norm: f32,
}

/// Online estimates weigh at most this many rows.
const ESTIMATE_HORIZON: u32 = 1 << 16;

impl<const N: usize, const P: usize, L: Label> Recipe<Fixed<N, P, L>> {
    /// The recommended recipe, having seen nothing.
    pub fn new() -> Self {
        Self::around(Learner::<Fixed<N, P, L>>::new(), Settings::RECOMMENDED)
    }
}

impl<const N: usize, const P: usize, L: Label> Default for Recipe<Fixed<N, P, L>> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl DynClassifier {
    /// The recommended recipe for `width` features and at least two classes, having seen nothing.
    pub fn new(width: usize, classes: usize) -> Result<Self, Error> {
        Ok(Self::around(crate::DynPerceptron::new(width, classes)?, Settings::RECOMMENDED))
    }

    /// The same learner with classes appended, up to `classes`. They do not win until taught.
    pub fn with_classes(mut self, classes: usize) -> Result<Self, Error> {
        let old = self.shape();
        crate::error::check_setting(
            "number of classes",
            classes as f32,
            classes >= old.classes(),
            "no fewer than before",
        )?;
        if classes == old.classes() {
            return Ok(self);
        }
        let shape = crate::Dynamic::new(old.width(), classes)?;
        let mut learner = Learner::zeroed(shape);
        // One weight vector w becomes −w and +w, which doubles every lead, and so the margin.
        let split = old.planes() == 1;
        let widened = |planes: &Planes<_>| {
            let (mut wide, planes) = (Planes::zeroed(shape), planes.view());
            for (class, (w, b)) in wide.each_mut().enumerate().take(old.classes()) {
                let (plane, sign) =
                    if split { (0, 2.0 * class as f32 - 1.0) } else { (class, 1.0) };
                w.iter_mut().zip(planes.vector(plane)).for_each(|(w, old)| *w = sign * old + 0.0);
                *b = sign * planes.bias(plane) + 0.0;
            }
            wide
        };
        (learner.planes, self.lag) = (widened(&self.learner.planes), widened(&self.lag));
        let taught = if split { &[true; 2] } else { self.learner.taught.flat() };
        learner.taught.flat_mut()[..old.classes()].copy_from_slice(taught);
        let rule = match self.learner.rule() {
            Rule::Margin(margin) if split => Rule::Margin(2.0 * margin),
            Rule::PassiveAggressive(margin) if split => Rule::PassiveAggressive(2.0 * margin),
            rule => rule,
        };
        learner.stepper = Stepper::new(rule, self.learner.learning_rate())?;
        (self.learner, self.scaler.shape) = (learner, shape);
        Ok(self)
    }
}

impl<S: Shape> Recipe<S> {
    fn around(learner: Learner<S>, settings: Settings) -> Self {
        let shape = learner.shape();
        let is_measured =
            settings.scaling == Scaling::Standard || settings.relative_margin.is_some();
        let (scaler, lag) = (Standardiser::zeroed(shape), Planes::zeroed(shape));
        Self {
            settings,
            learner,
            scaler,
            lag,
            steps: 0,
            estimate: is_measured.then(Estimate::default),
        }
    }

    /// A recipe around `learner`, whose weights apply to the scaled features.
    ///
    /// ```
    /// # use perceptron_core::*;
    /// let settings = Settings { keep: Keep::Pocket, relative_margin: None, ..Settings::default() };
    /// let pocket: Classifier<8> = Recipe::with_settings(Perceptron::new(), settings)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_settings(learner: Learner<S>, settings: Settings) -> Result<Self, Error> {
        Ok(Self::around(learner, settings.checked()?))
    }

    /// Fixes the scaling and the margin from sums gathered beforehand, as the first `fit` would.
    pub fn prepare(&mut self, moments: &Moments<S>) -> Result<(), Error> {
        let scaler = moments.standardiser()?;
        crate::error::check_length("features", self.shape().width(), scaler.shape.width())?;
        let scaler = self.is_scaled().then_some(scaler);
        self.learner.stepper = self.stepper_for(moments.mean_squared_norm(scaler.as_ref())?)?;
        if let Some(scaler) = scaler {
            self.scaler = Standardiser { shape: self.shape(), ..scaler };
        }
        self.estimate = None;
        Ok(())
    }

    fn stepper_for(&self, mean_squared_norm: f32) -> Result<Stepper, ErrorKind> {
        let stepper = self.learner.stepper;
        let Some(relative) = self.settings.relative_margin else { return Ok(stepper) };
        let margin = relative * stepper.rate * (mean_squared_norm + 1.0);
        Stepper::new(Rule::Margin(margin), stepper.rate).map_err(|_| ErrorKind::Overflow)
    }

    /// The number of features, classes and weight vectors.
    pub fn shape(&self) -> S {
        self.learner.shape()
    }

    /// The settings.
    #[must_use]
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The learner inside, with the working weights.
    pub fn learner(&self) -> &Learner<S> {
        &self.learner
    }

    /// The scaling, if there is any.
    #[inline(always)]
    #[must_use]
    pub fn standardiser(&self) -> Option<&Standardiser<S>> {
        self.is_scaled().then_some(&self.scaler)
    }

    #[inline(always)]
    fn is_scaled(&self) -> bool {
        self.settings.scaling == Scaling::Standard
    }

    /// The frozen model, which takes raw rows.
    pub fn model(&self) -> Model<S> {
        let mut model = self.learner.model();
        if self.settings.keep == Keep::Average {
            average(&mut model.planes, &self.lag, self.steps);
        }
        unscaled(model, self.standardiser())
    }

    /// The class of a row. It is [`model`](Self::model)'s answer, but for rounding on the boundary.
    pub fn predict(&self, x: impl Row<S>) -> Result<S::Label, Error> {
        let class = dispatch!(math => {
            let x = self.admit(x.checked(self.shape())?)?;
            self.shape().with_scratch(x.values().len(), #[inline(always)] |scratch| {
                let z = scaled(math, self.scaler.columns(self.is_scaled()), x, scratch);
                let (working, lag) = (self.learner.planes.view().scores(math, z), self.lag.view().scores(math, z));
                // Without averaging the lag stays zero.
                AveragedScores { working, lag, steps: self.steps }.predict(self.learner.taught.flat())
            })
        })?;
        Ok(Label::from_index(class))
    }

    /// Learns from one sample. One that is refused changes nothing.
    pub fn learn(&mut self, x: impl Row<S>, label: S::Label) -> Result<Outcome, Error> {
        self.learn_weighted(x, label, 1.0)
    }

    /// Learns from one sample, with its update scaled by `weight`.
    pub fn learn_weighted(
        &mut self,
        x: impl Row<S>,
        label: S::Label,
        weight: f32,
    ) -> Result<Outcome, Error> {
        Ok(dispatch!(math => {
            let (x, class) = check_sample(self.shape(), x, label, weight)?;
            self.admit(x)?;
            self.shape().with_scratch(x.values().len(), #[inline(always)] |scratch| {
                self.learn_with(math, scratch, (x, class), weight)
            })
        })?)
    }

    #[inline(always)]
    fn learn_with<X: Features>(
        &mut self,
        math: impl Arithmetic,
        scratch: &mut [f32],
        (x, class): (X, usize),
        weight: f32,
    ) -> Result<Outcome, ErrorKind> {
        // New estimates are used at once, but stored only when the sample has been accepted.
        let mut estimate = self.estimate;
        let share = estimate.as_mut().map(|estimate| {
            estimate.rows = (estimate.rows + 1).min(ESTIMATE_HORIZON);
            1.0 / estimate.rows as f32
        });
        let scaling_share = share.filter(|_| self.is_scaled());
        let z = match scaling_share {
            Some(share) => x.with_values(self.scaler.preview(x.values(), share, scratch)?),
            None => scaled(math, self.scaler.columns(self.is_scaled()), x, scratch),
        };
        let mut stepper = self.learner.stepper;
        if let (Some(Estimate { mean_squared_norm: mean, .. }), Some(share)) =
            (&mut estimate, share)
        {
            *mean += share
                * (crate::error::check_finite(z.squared_norm(math, self.shape().width()))? - *mean);
            stepper = self.stepper_for(*mean)?;
        }

        let mut run = self.running(self.settings.horizon).0;
        run.learner.stepper = stepper;
        let update = run.step(math, (z, class), || weight, |_, _| ())?;

        (self.steps, self.learner.stepper, self.estimate) =
            (run.averaging.steps, stepper, estimate);
        if let Some(share) = scaling_share {
            self.scaler.observe(x.values(), share);
        }
        Ok(outcome(update))
    }

    #[inline(always)]
    fn admit<X: Features>(&self, x: X) -> Result<X, ErrorKind> {
        if X::SPARSE && self.is_scaled() && self.scaler.centred {
            Err(ErrorKind::SparseCentred)
        } else {
            Ok(x)
        }
    }

    #[inline(always)]
    fn running(&mut self, horizon: u32) -> (Running<'_, S>, Columns<'_>) {
        let (is_scaled, is_averaged) = (self.is_scaled(), self.settings.keep == Keep::Average);
        let averaging =
            Averaging { lag: self.lag.view_mut(), steps: self.steps, horizon, is_on: is_averaged };
        (Running { learner: self.learner.working(), averaging }, self.scaler.columns(is_scaled))
    }
}

/// The centre and the scale of each feature, if features are scaled.
type Columns<'a> = Option<(&'a [f32], &'a [f32])>;

impl<S: Shape> Standardiser<S> {
    #[inline(always)]
    fn columns(&self, is_scaled: bool) -> Columns<'_> {
        is_scaled.then_some((self.centre(), self.scale()))
    }
}

#[inline(always)]
fn scaled<'a, X: Features + 'a>(
    math: impl Arithmetic,
    columns: Columns<'_>,
    x: X,
    scratch: &'a mut [f32],
) -> X::With<'a> {
    match columns {
        Some((centre, scale)) => x.with_values(x.scale(math, centre, scale, scratch)),
        None => x.shortened(),
    }
}

fn unscaled<S: Shape>(model: Model<S>, scaler: Option<&Standardiser<S>>) -> Model<S> {
    match scaler {
        Some(scaler) => scaler.fold(model),
        None => model,
    }
}

/// A recipe borrowed for a run of steps.
struct Running<'a, S> {
    learner: Working<'a, S>,
    averaging: Averaging<'a, S>,
}

impl<S: Shape> Running<'_, S> {
    /// Learns from one scaled sample.
    #[inline(always)]
    fn step(
        &mut self,
        math: impl Arithmetic,
        (z, class): (impl Features, usize),
        weight: impl Fn() -> f32,
        before_update: impl FnOnce(View<S, &[f32]>, &[bool]),
    ) -> Result<Option<Update>, ErrorKind> {
        let update = self.learner.step(math, (z, class), weight, before_update)?;
        self.averaging.record(math, update, z);
        Ok(update)
    }
}
