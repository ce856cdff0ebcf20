//! How many features and classes there are, and the storage that follows from it.

use core::{fmt::Debug, marker::PhantomData};

use crate::error::{ErrorKind, check_length};

/// The size of a model or learner: [`Binary`], [`Multi`] or, with `alloc`, `Dynamic`.
///
/// The type aliases choose one, so only generic code names this trait. It is sealed.
pub trait Shape: Storage {
    /// What names a class: `bool` or an index.
    type Label: Label;

    /// One value a feature: `[T; N]`, or `[T]` for a run-time size.
    type Values<T>: AsRef<[T]> + ?Sized;

    /// Features in a row.
    fn width(self) -> usize;

    /// Weight vectors: one for two classes, else one a class.
    fn planes(self) -> usize;

    /// Classes that can be told apart.
    #[inline(always)]
    fn classes(self) -> usize {
        self.planes().max(2)
    }
}

/// Names a class: `false` and `true` are classes 0 and 1.
pub trait Label: Copy + Debug + PartialEq {
    /// The class, from 0.
    fn index(self) -> usize;
    /// The label of a class that exists.
    fn from_index(index: usize) -> Self;
}

impl Label for bool {
    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self)
    }
    #[inline(always)]
    fn from_index(index: usize) -> Self {
        index != 0
    }
}

macro_rules! index_labels {
    ($($type:ty),*) => {$(
        impl Label for $type {
            #[inline(always)]
            fn index(self) -> usize {
                self as usize
            }
            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }
        }
    )*};
}
index_labels!(u32, usize);

pub trait Element: Copy + Debug + Default + PartialEq + Send + Sync {}
impl<T: Copy + Debug + Default + PartialEq + Send + Sync> Element for T {}

/// Rows of equal length, perhaps with padding after each.
pub trait Buffer<T>: Clone + Debug + PartialEq + Send + Sync {
    fn zeroed(rows: usize, stride: usize) -> Self;
    fn flat(&self) -> &[T];
    fn flat_mut(&mut self) -> &mut [T];
}

impl<T: Element, const N: usize, const K: usize> Buffer<T> for [[T; N]; K] {
    #[inline(always)]
    fn zeroed(_: usize, _: usize) -> Self {
        [[T::default(); N]; K]
    }
    #[inline(always)]
    fn flat(&self) -> &[T] {
        self.as_flattened()
    }
    #[inline(always)]
    fn flat_mut(&mut self) -> &mut [T] {
        self.as_flattened_mut()
    }
}

/// The private half of [`Shape`].
pub trait Storage: Copy + Debug + PartialEq + Send + Sync {
    /// One value a feature, `stride` long.
    type Vector<T: Element>: Buffer<T>;
    /// One vector a plane.
    type Matrix<T: Element>: Buffer<T>;
    /// One value a plane.
    type PerPlane<T: Element>: Buffer<T>;

    /// The width and the planes, unless they are chosen at run time.
    const FIXED: Option<(usize, usize)>;

    /// The same shape, worked out so that the compiler sees what the caller has tested: that
    /// there is one plane, and that the width is `LEAST..=MOST`, a power of two of values.
    #[inline(always)]
    fn known<const LEAST: usize, const MOST: usize>(self) -> Self {
        self
    }

    /// The width with its padding, which is kept at zero.
    fn stride(self) -> usize;

    /// The shape of this size, if the type allows it.
    fn sized(width: usize, planes: usize) -> Result<Self, ErrorKind>;

    /// Lends working space for at least `len` values of a row.
    #[inline(always)]
    fn with_scratch<R>(self, _len: usize, body: impl FnOnce(&mut [f32]) -> R) -> R {
        body(self.vector().flat_mut())
    }

    #[inline(always)]
    fn vector<T: Element>(self) -> Self::Vector<T> {
        Buffer::zeroed(1, self.stride())
    }
}

/// A size that the compiler checks: `N` features and `P` weight vectors, labelled by `L`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fixed<const N: usize, const P: usize, L>(PhantomData<fn() -> L>);

/// `N` features and two classes, labelled `false` and `true`.
pub type Binary<const N: usize> = Fixed<N, 1, bool>;

/// `N` features and `K` classes, labelled `0..K`.
pub type Multi<const N: usize, const K: usize> = Fixed<N, K, usize>;

impl<const N: usize, const P: usize, L> Fixed<N, P, L> {
    pub(crate) const SHAPE: Self = {
        assert!(N > 0 && P > 0, "a model needs features and classes");
        Self(PhantomData)
    };
}

impl<const N: usize, const P: usize, L: Label> Shape for Fixed<N, P, L> {
    type Label = L;
    type Values<T> = [T; N];
    #[inline(always)]
    fn width(self) -> usize {
        N
    }
    #[inline(always)]
    fn planes(self) -> usize {
        P
    }
}

impl<const N: usize, const P: usize, L: Label> Storage for Fixed<N, P, L> {
    type Vector<T: Element> = [[T; N]; 1];
    type Matrix<T: Element> = [[T; N]; P];
    type PerPlane<T: Element> = [[T; P]; 1];

    const FIXED: Option<(usize, usize)> = Some((N, P));

    #[inline(always)]
    fn stride(self) -> usize {
        N
    }

    fn sized(width: usize, planes: usize) -> Result<Self, ErrorKind> {
        check_length("features", N, width)?;
        check_length("weight vectors", P, planes)?;
        Ok(Self::SHAPE)
    }
}
