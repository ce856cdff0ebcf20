//! Weight vectors with their biases, and the scores that they give.

use core::hint::select_unpredictable;

use crate::{
    ErrorKind, Shape,
    error::check_finite,
    row::Features,
    shape::Buffer,
    vector::{Arithmetic, CentredProduct, Product},
};

/// One weight vector and one bias for each plane.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Planes<S: Shape> {
    pub(crate) shape: S,
    pub(crate) weights: S::Matrix<f32>,
    pub(crate) bias: S::PerPlane<f32>,
}

impl<S: Shape> Planes<S> {
    pub(crate) fn zeroed(shape: S) -> Self {
        Self {
            shape,
            weights: Buffer::zeroed(shape.planes(), shape.stride()),
            bias: Buffer::zeroed(1, shape.planes()),
        }
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<S, &[f32]> {
        View { shape: self.shape, weights: self.weights.flat(), bias: self.bias.flat() }
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> View<S, &mut [f32]> {
        View { shape: self.shape, weights: self.weights.flat_mut(), bias: self.bias.flat_mut() }
    }

    /// Each weight vector, without its padding.
    pub(crate) fn vectors(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        let view = self.view();
        (0..self.shape.planes())
            .map(move |plane| view.vector(plane).get(..view.shape.width()).unwrap_or_default())
    }

    /// Each weight vector, without its padding, and its bias.
    pub(crate) fn each_mut(&mut self) -> impl Iterator<Item = (&mut [f32], &mut f32)> {
        let width = self.shape.width();
        let vectors = self.weights.flat_mut().chunks_exact_mut(self.shape.stride());
        vectors
            .map(move |vector| vector.get_mut(..width).unwrap_or_default())
            .zip(self.bias.flat_mut())
    }

    /// Every weight, padding included, and every bias.
    pub(crate) fn values(&self) -> impl Iterator<Item = &f32> {
        self.weights.flat().iter().chain(self.bias.flat())
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.weights.flat_mut().iter_mut().chain(self.bias.flat_mut())
    }
}

/// Borrowed [`Planes`]. Loops hold one so that its slices stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct View<S, B> {
    pub(crate) shape: S,
    pub(crate) weights: B,
    pub(crate) bias: B,
}

impl<S: Shape> View<S, &mut [f32]> {
    #[inline(always)]
    pub(crate) fn as_ref(&self) -> View<S, &[f32]> {
        View { shape: self.shape, weights: self.weights, bias: self.bias }
    }

    /// `w += step·x` and `b += step`, for one plane.
    #[inline(always)]
    pub(crate) fn add(&mut self, math: impl Arithmetic, plane: usize, step: f32, x: impl Features) {
        let stride = self.shape.stride();
        let w = self.weights.get_mut(plane * stride..).and_then(|rest| rest.get_mut(..stride));
        if let (Some(w), Some(b)) = (w, self.bias.get_mut(plane)) {
            x.add_to(math, w, self.shape.width(), step);
            *b += step;
        }
    }
}

impl<'a, S: Shape> View<S, &'a [f32]> {
    /// One plane's weights, with their padding.
    #[inline(always)]
    pub(crate) fn vector(self, plane: usize) -> &'a [f32] {
        let stride = self.shape.stride();
        self.weights.get(plane * stride..).and_then(|rest| rest.get(..stride)).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn bias(self, plane: usize) -> f32 {
        self.bias.get(plane).copied().unwrap_or(0.0)
    }

    /// The scores `w·x + b`.
    #[inline(always)]
    pub(crate) fn scores<A, X>(self, math: A, x: X) -> Linear<'a, S, A, X> {
        Linear { planes: self, math, x, centre: None }
    }
}

/// The scores of one row, one a plane, computed when they are asked for.
pub(crate) trait Scores: Copy {
    fn planes(self) -> usize;

    fn one(self, plane: usize) -> f32;

    /// The scores of four planes from `first`.
    #[inline(always)]
    fn four(self, first: usize) -> [f32; 4] {
        [self.one(first), self.one(first + 1), self.one(first + 2), self.one(first + 3)]
    }

    #[inline(always)]
    fn write(self, scores: &mut [f32]) {
        for (plane, score) in scores.iter_mut().enumerate() {
            *score = self.one(plane);
        }
    }

    /// The best of the `eligible` classes, with its score; a tie goes to the later class.
    /// Then the score of `class`, which is NaN if any score is not finite.
    #[inline(always)]
    fn best(self, eligible: impl Fn(usize) -> bool, class: usize) -> (Option<usize>, f32, f32) {
        let mut race = Race { leader: usize::MAX, best: f32::NEG_INFINITY, own: 0.0, poison: 0.0 };
        let mut plane = 0;
        while cfg!(feature = "simd") && plane + 4 <= self.planes() {
            for score in self.four(plane) {
                race.enter(plane, score, eligible(plane), class);
                plane += 1;
            }
        }
        for plane in plane..self.planes() {
            race.enter(plane, self.one(plane), eligible(plane), class);
        }
        ((race.leader != usize::MAX).then_some(race.leader), race.best, race.own + race.poison)
    }

    /// The class with the best score among those taught.
    #[inline(always)]
    fn predict(self, taught: &[bool]) -> Result<usize, ErrorKind> {
        if self.planes() == 1 {
            return Ok(usize::from(check_finite(self.one(0))? >= 0.0));
        }
        let (class, _, poison) = self.best(|class| taught.get(class) == Some(&true), usize::MAX);
        check_finite(poison)?;
        class.ok_or(ErrorKind::Untaught)
    }

    /// How the true `class` fares against its best rival.
    #[inline(always)]
    fn contest(self, class: usize) -> Contest {
        if self.planes() == 1 {
            return Contest { class, rival: class ^ 1, lead: signed(self.one(0), class) };
        }
        let (rival, best, own) = self.best(|rival| rival != class, class);
        Contest { class, rival: rival.unwrap_or(class), lead: own - best }
    }
}

/// Scores that have been computed already.
impl Scores for &[f32] {
    #[inline(always)]
    fn planes(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn one(self, plane: usize) -> f32 {
        self.get(plane).copied().unwrap_or(0.0)
    }
}

/// `y·value`, where y is −1 for class 0 and +1 for class 1.
#[inline(always)]
pub(crate) fn signed(value: f32, class: usize) -> f32 {
    f32::from_bits(value.to_bits() ^ ((class as u32 ^ 1) << 31))
}

struct Race {
    leader: usize,
    best: f32,
    own: f32,
    /// Zero until a score is not finite, then NaN.
    poison: f32,
}

impl Race {
    #[inline(always)]
    fn enter(&mut self, plane: usize, score: f32, eligible: bool, class: usize) {
        let ahead = eligible & (score >= self.best);
        self.leader = select_unpredictable(ahead, plane, self.leader);
        self.best = select_unpredictable(ahead, score, self.best);
        self.own = select_unpredictable(plane == class, score, self.own);
        self.poison += score * 0.0;
    }
}

/// The true class of a sample against its best rival.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contest {
    pub(crate) class: usize,
    pub(crate) rival: usize,
    /// `y·score` for two classes, else the difference of the two scores. Not finite if a score is not.
    pub(crate) lead: f32,
}

impl Contest {
    /// Whether the rival would be predicted.
    #[inline(always)]
    pub(crate) fn is_mistake(self) -> bool {
        (self.lead < 0.0) | ((self.lead == 0.0) & (self.rival > self.class))
    }

    /// The perceptron criterion.
    #[inline(always)]
    pub(crate) fn loss(self) -> f32 {
        if self.lead < 0.0 { -self.lead } else { 0.0 }
    }
}

/// `w·(x − centre) + b`. Only dense rows may have a centre.
#[derive(Clone, Copy)]
pub(crate) struct Linear<'a, S, A, X> {
    pub(crate) planes: View<S, &'a [f32]>,
    pub(crate) math: A,
    pub(crate) x: X,
    pub(crate) centre: Option<&'a [f32]>,
}

impl<S: Shape, A: Arithmetic, X: Features> Scores for Linear<'_, S, A, X> {
    #[inline(always)]
    fn planes(self) -> usize {
        self.planes.shape.planes()
    }

    #[inline(always)]
    fn one(self, plane: usize) -> f32 {
        let w = self.planes.vector(plane);
        let sum = match self.centre {
            Some(centre) => self.math.sum::<CentredProduct, 3>([w, self.x.values(), centre]),
            None => self.x.dot(self.math, w),
        };
        sum + self.planes.bias(plane)
    }

    #[inline(always)]
    fn four(self, first: usize) -> [f32; 4] {
        if X::SPARSE || self.centre.is_some() {
            let mut scores = [0.0; 4];
            for (plane, score) in (first..).zip(&mut scores) {
                *score = self.one(plane);
            }
            return scores;
        }
        let (planes, x) = (self.planes, self.x.values());
        let [a, b, c, d] = [first, first + 1, first + 2, first + 3];
        let sums = self.math.sum4::<Product, 2>([
            [planes.vector(a), x],
            [planes.vector(b), x],
            [planes.vector(c), x],
            [planes.vector(d), x],
        ]);
        [
            sums[0] + planes.bias(a),
            sums[1] + planes.bias(b),
            sums[2] + planes.bias(c),
            sums[3] + planes.bias(d),
        ]
    }
}
