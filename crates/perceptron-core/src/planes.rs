//! Weight vectors with their biases, and the scores that they give.

use crate::{
    ErrorKind, Shape,
    error::check_finite,
    row::Features,
    shape::Buffer,
    vector::{Arithmetic, CentredProduct, Product, Race},
};

/// One weight vector and one bias for each plane.
#[derive(Clone, Debug, PartialEq)]
// On hosts, fixed-size weights then start on a cache line, as those on the heap do.
#[cfg_attr(feature = "simd", repr(C, align(64)))]
pub(crate) struct Planes<S: Shape> {
    pub(crate) weights: S::Matrix<f32>,
    pub(crate) shape: S,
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
        View {
            shape: self.shape,
            stride: self.shape.stride(),
            weights: self.weights.flat(),
            bias: self.bias.flat(),
        }
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> View<S, &mut [f32]> {
        View {
            shape: self.shape,
            stride: self.shape.stride(),
            weights: self.weights.flat_mut(),
            bias: self.bias.flat_mut(),
        }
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
    pub(crate) stride: usize,
    pub(crate) weights: B,
    pub(crate) bias: B,
}

impl<S: Shape> View<S, &mut [f32]> {
    #[inline(always)]
    pub(crate) fn as_ref(&self) -> View<S, &[f32]> {
        View { shape: self.shape, stride: self.stride, weights: self.weights, bias: self.bias }
    }

    /// `w += step·x` and `b += step`, for one plane.
    #[inline(always)]
    pub(crate) fn add(&mut self, math: impl Arithmetic, plane: usize, step: f32, x: impl Features) {
        let stride = self.stride;
        let w = self.weights.get_mut(plane * stride..).and_then(|rest| rest.get_mut(..stride));
        if let (Some(w), Some(b)) = (w, self.bias.get_mut(plane)) {
            x.add_to(math, w, self.shape.width(), step);
            *b += step;
        }
    }
}

impl<'a, S: Shape> View<S, &'a [f32]> {
    /// The weights, with their padding, and the biases of `COUNT` planes from `first`.
    #[inline(always)]
    pub(crate) fn several<const COUNT: usize>(
        self,
        first: usize,
    ) -> Option<(&'a [f32], &'a [f32; COUNT])> {
        let (stride, bias) = (self.stride, self.bias.get(first..)?.first_chunk()?);
        Some((self.weights.get(first * stride..)?.get(..COUNT * stride)?, bias))
    }

    #[inline(always)]
    pub(crate) fn vector(self, plane: usize) -> &'a [f32] {
        self.several::<1>(plane).map_or(&[], |(w, _)| w)
    }

    #[inline(always)]
    pub(crate) fn bias(self, plane: usize) -> f32 {
        self.bias.one(plane)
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

    #[inline(always)]
    fn write(self, scores: &mut [f32]) {
        for (plane, score) in scores.iter_mut().enumerate() {
            *score = self.one(plane);
        }
    }

    /// The best of all the planes but one.
    #[inline(always)]
    fn race(self, apart: usize) -> Race {
        Race::among(
            self.planes(),
            apart,
            |_| true,
            #[inline(always)]
            |plane| self.one(plane),
        )
    }

    /// The class with the best score among those taught. No marks at all stand for all taught.
    #[inline(always)]
    fn predict(self, taught: &[bool]) -> Result<usize, ErrorKind> {
        if self.planes() == 1 {
            return Ok(usize::from(check_finite(self.one(0))? >= 0.0));
        }
        let race = if cfg!(feature = "simd") && !taught.contains(&false) {
            self.race(usize::MAX)
        } else {
            let is_taught = |class| taught.get(class) != Some(&false);
            Race::among(
                self.planes(),
                usize::MAX,
                is_taught,
                #[inline(always)]
                |plane| self.one(plane),
            )
        };
        check_finite(race.apart)?;
        if race.leader == usize::MAX { Err(ErrorKind::Untaught) } else { Ok(race.leader) }
    }

    /// How the true `class` fares against its best rival.
    #[inline(always)]
    fn contest(self, class: usize) -> Contest {
        if self.planes() == 1 {
            return Contest { class, rival: class ^ 1, lead: signed(self.one(0), class) };
        }
        let race = self.race(class);
        Contest { class, rival: race.leader, lead: race.apart - race.best }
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
    // The same result: a host multiplies sooner than it moves bits, and a chip may have no FPU.
    if cfg!(feature = "simd") {
        const SIGNS: &[f32; 2] = &[-1.0, 1.0];
        value * SIGNS[class & 1]
    } else {
        f32::from_bits(value.to_bits() ^ ((class as u32 ^ 1) << 31))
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
        // A later rival also wins a tie: then the bound is the least `f32` above 0.
        self.lead < f32::from_bits(u32::from(self.rival > self.class))
    }

    /// The perceptron criterion.
    #[inline(always)]
    pub(crate) fn loss(self) -> f32 {
        let loss = -self.lead;
        if loss > 0.0 { loss } else { 0.0 }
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
        let Some((w, &[b])) = self.planes.several(plane) else { return f32::NAN };
        let sum = match self.centre {
            Some(centre) => self.math.sum::<CentredProduct, 3>([w, self.x.values(), centre]),
            None => self.x.dot(self.math, w),
        };
        sum + b
    }

    #[inline(always)]
    fn race(self, apart: usize) -> Race {
        if cfg!(feature = "simd") && !X::SPARSE && self.centre.is_none() && self.planes() >= 4 {
            self.math.race(
                self.planes(),
                apart,
                #[inline(always)]
                |first| self.four(first),
            )
        } else {
            Race::among(
                self.planes(),
                apart,
                |_| true,
                #[inline(always)]
                |plane| self.one(plane),
            )
        }
    }
}

impl<S: Shape, A: Arithmetic, X: Features> Linear<'_, S, A, X> {
    /// The scores of four planes, for a dense row without a centre.
    #[inline(always)]
    fn four(self, first: usize) -> [f32; 4] {
        let Some((w, bias)) = self.planes.several::<4>(first) else { return [f32::NAN; 4] };
        let (stride, x) = (self.planes.stride, self.x.values());
        let (a, w) = w.split_at(stride);
        let (b, w) = w.split_at(stride);
        let (c, d) = w.split_at(stride);
        let sums = self.math.sum4::<Product, 2>([[a, x], [b, x], [c, x], [d, x]]);
        [sums[0] + bias[0], sums[1] + bias[1], sums[2] + bias[2], sums[3] + bias[3]]
    }
}
