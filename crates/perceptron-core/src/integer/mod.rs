//! Models and learners for chips without floating point.

mod checkpoint;
mod convert;
mod learner;
mod model;
mod quantiser;

pub use learner::{IntClassifier, IntLearner, MultiIntClassifier};
pub use model::{BinaryIntModel, IntModel, MultiIntModel};
pub use quantiser::{InputScale, Quantiser};
#[cfg(feature = "alloc")]
pub use {learner::DynIntClassifier, model::DynIntModel, quantiser::DynQuantiser};

use crate::{ErrorKind, Shape, error::check_length};

#[inline(always)]
fn checked<S: Shape>(shape: S, q: &S::Values<i16>) -> Result<&[i16], ErrorKind> {
    check_length("features", shape.width(), q.as_ref().len()).map(|()| q.as_ref())
}

/// Where one plane's weights lie, without their padding.
#[inline(always)]
fn span(shape: impl Shape, plane: usize) -> core::ops::Range<usize> {
    plane * shape.stride()..plane * shape.stride() + shape.width()
}

/// The best of `classes`, with its score. A tie goes to the later class.
#[inline(always)]
fn best(
    classes: impl Iterator<Item = usize>,
    score: impl Fn(usize) -> i32,
) -> Option<(usize, i32)> {
    classes.map(|class| (class, score(class))).max_by_key(|&(_, score)| score)
}

/// The class with the best score among those taught.
#[inline(always)]
fn winner(taught: &[bool], score: impl Fn(usize) -> i32) -> Result<usize, ErrorKind> {
    if taught.len() == 1 {
        return Ok(usize::from(score(0) >= 0));
    }
    let classes = (0..taught.len()).filter(|&class| taught.get(class) == Some(&true));
    best(classes, score).map(|(class, _)| class).ok_or(ErrorKind::Untaught)
}
