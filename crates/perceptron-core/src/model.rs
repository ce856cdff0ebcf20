//! The frozen linear model.

use crate::{
    Binary, Error, ErrorKind, Fixed, Label, Multi, Row, Rows, Samples, Shape,
    error::{check_finite, check_length},
    planes::{Linear, Planes, Scores},
    row::Features,
    rows::{AHEAD_BYTES, LONG_ROW_BYTES, Table},
    samples::Set,
    shape::Buffer,
    specialise::specialise,
    vector::dispatch,
};

/// A trained linear model, which only predicts: `score = w·(x − centre) + b`.
///
/// With two classes a score of at least 0 is the positive class. With more, the highest score
/// wins and a tie goes to the later class. Scaling is folded into the weights; there is a
/// centre only where a feature's offset is so large that folding it would lose precision.
///
/// ```
/// # use perceptron_core::*;
/// const MODEL: BinaryModel<2> = BinaryModel::new([3.0, 4.0], -10.0);
/// assert_eq!(MODEL.score(&[4.0, 2.0])?, 10.0);
/// assert_eq!(MODEL.distance(&[4.0, 2.0])?, 2.0);
/// assert!(MODEL.predict(&[2.0, 1.0])?);
/// assert!(MODEL.predict(&[f32::NAN, 1.0]).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Model<S: Shape> {
    pub(crate) planes: Planes<S>,
    pub(crate) taught: S::PerPlane<bool>,
    pub(crate) centre: Option<S::Vector<f32>>,
    pub(crate) temperature: f32,
}

/// A [`Model`] of `N` features and two classes.
pub type BinaryModel<const N: usize> = Model<Binary<N>>;

/// A [`Model`] of `N` features and `K` classes.
pub type MultiModel<const N: usize, const K: usize> = Model<Multi<N, K>>;

/// A [`Model`] whose size is chosen at run time.
#[cfg(feature = "alloc")]
pub type DynModel = Model<crate::Dynamic>;

impl<const N: usize> BinaryModel<N> {
    /// The model with these weights and this bias.
    pub const fn new(weights: [f32; N], bias: f32) -> Self {
        Self::from_arrays([weights], [bias])
    }

    /// `w·x + b`.
    #[inline]
    pub fn score(&self, x: impl Row<Binary<N>>) -> Result<f32, Error> {
        let mut score = [0.0];
        self.scores(x, &mut score).map(|()| score[0])
    }

    /// The signed distance from the hyperplane, `score / ‖w‖`.
    pub fn distance(&self, x: impl Row<Binary<N>>) -> Result<f32, Error> {
        let mut distance = [0.0];
        self.distances(x, &mut distance).map(|()| distance[0])
    }
}

impl<const N: usize, const K: usize> MultiModel<N, K> {
    /// The model with one weight vector and one bias a class.
    pub const fn new(weights: [[f32; N]; K], bias: [f32; K]) -> Self {
        Self::from_arrays(weights, bias)
    }
}

impl<const N: usize, const P: usize, L: Label> Model<Fixed<N, P, L>> {
    const fn from_arrays(weights: [[f32; N]; P], mut bias: [f32; P]) -> Self {
        // Adding 0 turns −0 into +0, which keeps the sign of a zero sum out of the score.
        let mut plane = 0;
        while plane < P {
            bias[plane] += 0.0;
            plane += 1;
        }
        let planes = Planes { shape: Fixed::SHAPE, weights, bias: [bias] };
        Self { planes, taught: [[true; P]], centre: None, temperature: 1.0 }
    }

    /// Subtracts `centre` from each row before the weights apply.
    pub const fn with_centre(mut self, centre: [f32; N]) -> Self {
        self.centre = Some([centre]);
        self
    }

    /// Says which classes were taught: the others never win. One weight vector has no such mark.
    pub const fn with_taught(mut self, taught: [bool; P]) -> Self {
        if P > 1 {
            self.taught = [taught];
        }
        self
    }
}

#[cfg(feature = "alloc")]
impl DynModel {
    /// The model with one bias a plane and their weight vectors one after another: one plane for
    /// two classes, else one a class. All values must be finite.
    pub fn new(weights: &[f32], bias: &[f32], centre: Option<&[f32]>) -> Result<Self, Error> {
        use crate::shape::Storage;
        let width = weights.len().checked_div(bias.len()).unwrap_or(0);
        let shape = crate::Dynamic::sized(width, bias.len())?;
        check_length("weights", width * bias.len(), weights.len())?;
        for &value in weights.iter().chain(bias).chain(centre.unwrap_or_default()) {
            crate::error::check_setting("weights", value, true, "finite")?;
        }
        let mut model = Self::from_planes(Planes::zeroed(shape));
        for ((w, b), (weights, bias)) in
            model.planes.each_mut().zip(weights.chunks(width).zip(bias))
        {
            w.copy_from_slice(weights);
            *b = bias + 0.0;
        }
        if let Some(centre) = centre {
            check_length("centres", width, centre.len())?;
            model.centre.insert(shape.vector()).flat_mut()[..width].copy_from_slice(centre);
        }
        Ok(model)
    }
}

impl<S: Shape> Model<S> {
    pub(crate) fn from_planes(planes: Planes<S>) -> Self {
        let mut taught: S::PerPlane<bool> = Buffer::zeroed(1, planes.shape.planes());
        taught.flat_mut().fill(true);
        Self { planes, taught, centre: None, temperature: 1.0 }
    }

    /// Marks a class as never taught, so that it never wins. One weight vector has no such mark.
    pub fn without_class(mut self, class: usize) -> Self {
        if let (Some(taught), 2..) =
            (self.taught.flat_mut().get_mut(class), self.planes.shape.planes())
        {
            *taught = false;
        }
        self
    }

    /// The number of features, classes and weight vectors.
    pub fn shape(&self) -> S {
        self.planes.shape
    }

    /// The weight vectors: one for two classes, else one a class.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.planes.vectors()
    }

    /// The bias of each weight vector.
    #[must_use]
    pub fn bias(&self) -> &[f32] {
        self.planes.bias.flat()
    }

    /// What is subtracted from each row, if anything is.
    #[inline(always)]
    #[must_use]
    pub fn centre(&self) -> Option<&[f32]> {
        self.centre.as_ref().and_then(|centre| centre.flat().get(..self.shape().width()))
    }

    /// Whether `class` can be predicted.
    #[must_use]
    pub fn is_taught(&self, class: usize) -> bool {
        match self.taught.flat() {
            [_] => class < 2,
            taught => taught.get(class) == Some(&true),
        }
    }

    /// The class of a row.
    #[inline]
    pub fn predict(&self, x: impl Row<S>) -> Result<S::Label, Error> {
        let class = dispatch!(math => {
            let x = self.admit(x.checked(self.shape())?)?;
            self.linear(math, x).predict(self.taught.flat())
        })?;
        Ok(Label::from_index(class))
    }

    /// The class of each row, written to `classes`. Faster than a call a row.
    pub fn predict_all<L: Label>(
        &self,
        rows: impl Rows<S>,
        classes: &mut [L],
    ) -> Result<(), Error> {
        let rows = rows.checked(self.shape())?;
        check_length("places for classes", rows.count(), classes.len())?;
        self.predict_rows(rows, classes)
    }

    fn predict_rows<T: Table, L: Label>(&self, rows: T, classes: &mut [L]) -> Result<(), Error> {
        let taught =
            Some(self.taught.flat()).filter(|taught| taught.contains(&false)).unwrap_or_default();
        let row_bytes = rows.row_bytes();
        let ahead = (row_bytes < LONG_ROW_BYTES).then(|| 1 + AHEAD_BYTES / row_bytes);
        let is_plain = self.centre.is_none();
        specialise!(S, self.shape(), is_plain, !T::Features::SPARSE, (math, known) => known.with_frozen(self.planes.view(), #[inline(always)] |planes| {
            let (rows, width) = ({ rows }, known.shape.width());
            let centre = self.centre().filter(|_| !known.is_plain);
            for (row, class) in classes.iter_mut().enumerate() {
                if let Some(ahead) = ahead {
                    rows.prefetch(row + ahead, width);
                }
                let x = self.admit(rows.row(row, width).ok_or(ErrorKind::NoRows)?)?;
                let scores = Linear { planes, math, x, centre };
                *class = L::from_index(scores.predict(taught).map_err(|kind| kind.at(row))?);
            }
            Ok(())
        }))
    }

    /// The score of each weight vector, written to `scores`.
    #[inline]
    pub fn scores(&self, x: impl Row<S>, scores: &mut [f32]) -> Result<(), Error> {
        check_length("places for scores", self.shape().planes(), scores.len())?;
        dispatch!(math => {
            let x = self.admit(x.checked(self.shape())?)?;
            self.linear(math, x).write(scores);
            Ok::<_, ErrorKind>(())
        })?;
        Ok(scores.iter().try_for_each(|&score| check_finite(score).map(drop))?)
    }

    /// The signed distance from each hyperplane, written to `distances`. Zero weights have no
    /// hyperplane, and give an error.
    pub fn distances(&self, x: impl Row<S>, distances: &mut [f32]) -> Result<(), Error> {
        self.scores(x, distances)?;
        for (distance, w) in distances.iter_mut().zip(self.weights()) {
            let norm = libm::sqrt(w.iter().map(|&w| f64::from(w) * f64::from(w)).sum());
            crate::error::check_positive("length of the weight vector", norm as f32)?;
            *distance = check_finite((f64::from(*distance) / norm) as f32)?;
        }
        Ok(())
    }

    /// The perceptron criterion: `−Σ y·score` over the misclassified rows, each times its weight.
    /// With more classes, `y·score` is the true class's lead over its best rival.
    pub fn loss<L: Label>(&self, samples: Samples<'_, impl Rows<S>, L>) -> Result<f32, Error> {
        let set = samples.checked(self.shape())?;
        let mut loss = 0.0;
        for row in set.rows() {
            let (x, class) = set.get(row, self.shape().width())?;
            let x = self.admit(x)?;
            let contest = dispatch!(math => self.linear(math, x).contest(class));
            check_finite(contest.lead).map_err(|kind| kind.at(row))?;
            loss += f64::from(set.weight(row, class) * contest.loss());
        }
        Ok(loss as f32)
    }

    /// The weight of the rows predicted wrongly, counted only until it passes `enough`.
    pub(crate) fn errors(&self, set: Set<'_, impl Table, impl Label>, enough: f64) -> f64 {
        dispatch!(math => {
            let (planes, centre, taught) = (self.planes.view(), self.centre(), self.taught.flat());
            let mut errors = 0.0;
            for row in set.rows() {
                let Ok((x, class)) = set.get(row, planes.shape.width()) else { continue };
                let right = matches!(Linear { planes, math, x, centre }.predict(taught), Ok(found) if found == class);
                errors += f64::from(u8::from(!right)) * f64::from(set.weight(row, class));
                if errors > enough {
                    break;
                }
            }
            errors
        })
    }

    #[inline(always)]
    fn admit<X: Features>(&self, x: X) -> Result<X, ErrorKind> {
        if X::SPARSE && self.centre.is_some() { Err(ErrorKind::SparseCentred) } else { Ok(x) }
    }

    #[inline(always)]
    fn linear<A, X>(&self, math: A, x: X) -> Linear<'_, S, A, X> {
        Linear { planes: self.planes.view(), math, x, centre: self.centre() }
    }
}
