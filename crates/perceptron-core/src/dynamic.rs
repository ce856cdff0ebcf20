//! Sizes chosen at run time, stored on the heap.

use alloc::{vec, vec::Vec};
use core::fmt;

use crate::{
    Error, ErrorKind, Shape,
    error::check_setting,
    shape::{Buffer, Element, Storage},
    vector::LANES,
};

/// A size chosen at run time. Classes are labelled by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dynamic {
    // Narrow, so that the compiler sees that offsets into the weights and rows cannot overflow.
    width: u32,
    planes: u32,
}

/// 1 GiB of `f32`: far above real models, and low enough to refuse a mistake before allocating.
const MAX_WEIGHTS: usize = 1 << 28;

impl Dynamic {
    pub(crate) fn new(width: usize, classes: usize) -> Result<Self, Error> {
        check_setting("number of classes", classes as f32, classes >= 2, "at least 2")?;
        Ok(Self::sized(width, if classes == 2 { 1 } else { classes })?)
    }
}

impl Shape for Dynamic {
    type Label = usize;
    type Values<T> = [T];
    #[inline(always)]
    fn width(self) -> usize {
        self.width as usize
    }
    #[inline(always)]
    fn planes(self) -> usize {
        self.planes as usize
    }
}

impl Storage for Dynamic {
    type Vector<T: Element> = Aligned<T>;
    type Matrix<T: Element> = Aligned<T>;
    type PerPlane<T: Element> = Aligned<T>;

    const FIXED: Option<(usize, usize)> = None;

    #[inline(always)]
    fn known<const LEAST: usize, const MOST: usize>(self) -> Self {
        let width = LEAST as u32 + ((self.width - LEAST as u32) & (MOST - LEAST) as u32);
        Self { width, planes: 1 }
    }

    #[inline(always)]
    fn stride(self) -> usize {
        (self.width() + LANES - 1) & !(LANES - 1)
    }

    #[inline(always)]
    fn with_scratch<R>(self, len: usize, body: impl FnOnce(&mut [f32]) -> R) -> R {
        // An allocation would cost more than learning a narrow row does.
        let (mut narrow, mut wide);
        body(if len <= 128 {
            narrow = [0.0; 128];
            &mut narrow
        } else {
            wide = Aligned::zeroed(1, len.next_multiple_of(LANES));
            wide.flat_mut()
        })
    }

    fn sized(width: usize, planes: usize) -> Result<Self, ErrorKind> {
        let weights = width.saturating_mul(planes);
        let allowed = weights > 0 && width.max(LANES).saturating_mul(planes) <= MAX_WEIGHTS;
        check_setting(
            "number of weights (features × classes)",
            weights as f32,
            allowed,
            "from 1 to 2^28",
        )?;
        Ok(Self { width: width as u32, planes: planes as u32 })
    }
}

/// A heap buffer whose `f32`s start on a cache line, so that no vector load straddles two.
pub struct Aligned<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Element> Buffer<T> for Aligned<T> {
    fn zeroed(rows: usize, stride: usize) -> Self {
        let mut values = vec![T::default(); rows * stride + LANES];
        let start = values.as_ptr().align_offset(64).min(LANES);
        values.truncate(start + rows * stride);
        Self { values, start }
    }
    #[inline(always)]
    fn flat(&self) -> &[T] {
        self.values.get(self.start..).unwrap_or_default()
    }
    #[inline(always)]
    fn flat_mut(&mut self) -> &mut [T] {
        self.values.get_mut(self.start..).unwrap_or_default()
    }
}

impl<T: Element> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(1, self.flat().len());
        copy.flat_mut().copy_from_slice(self.flat());
        copy
    }
}

impl<T: Element> PartialEq for Aligned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.flat() == other.flat()
    }
}

impl<T: Element> fmt::Debug for Aligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flat().fmt(f)
    }
}
