//! The arithmetic on SSE, AVX2, AVX-512 and NEON: one algorithm over `fearless_simd`'s vectors.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use fearless_simd::{Level, f32x4, f32x8, f32x16, i32x4, prelude::*, u32x16};

use super::{Arithmetic, Formula, LANES, Race, shortest};

/// The machine's level, or a lower one that `PERCEPTRON_SIMD` names.
pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let wanted = std::env::var("PERCEPTRON_SIMD").unwrap_or_default();
    levels().find(|level| name(*level) == wanted).unwrap_or(Level::new())
});

/// Every level that the machine has.
pub(super) fn levels() -> impl Iterator<Item = Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [best.as_sse2().map(Level::Sse2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [None];
    lower.into_iter().flatten().chain([best])
}

pub(crate) fn name(level: Level) -> &'static str {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => "avx2",
        #[cfg(target_arch = "x86_64")]
        Level::Sse2(_) | Level::Sse4_2(_) => "sse2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "neon",
        _ => "portable",
    }
}

/// Evaluates `$body` with `$math` bound to the best [`Arithmetic`] that the machine has.
///
/// Only code that is inlined into `$body` is compiled for that level.
macro_rules! dispatch {
    ($math:pat => $body:expr) => {
        $crate::vector::dispatch!(*$crate::vector::simd::LEVEL, $math => $body)
    };
    ($level:expr, $math:pat => $body:expr) => {{
        use $crate::vector::simd::Vectors;
        // SSE4.2 adds nothing that is used here, so it gets no copy of the code.
        #[cfg(target_arch = "x86_64")]
        let result = match $level {
            fearless_simd::Level::Avx512(simd) => Vectors(simd).run(#[inline(always)] |$math| $body),
            fearless_simd::Level::Avx2(simd) => Vectors(simd).run(#[inline(always)] |$math| $body),
            _ => $crate::vector::simd::on_sse2(#[inline(always)] |$math| $body),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, simd => Vectors(simd).run(#[inline(always)] |$math| $body));
        result
    }};
}

/// [`dispatch`] for an optional copy of a loop, whose result leaves the block `$done`. It does
/// nothing on SSE2, where too few machines stop to be worth the time to compile it. An `Option`
/// in place of the `break` would copy the result, which stalls a call for one sample.
macro_rules! dispatch_if_modern {
    ($done:lifetime, $math:pat => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        use $crate::vector::simd::Vectors;
        #[cfg(target_arch = "x86_64")]
        match *$crate::vector::simd::LEVEL {
            fearless_simd::Level::Avx512(simd) => break $done Vectors(simd).run(#[inline(always)] |$math| $body),
            fearless_simd::Level::Avx2(simd) => break $done Vectors(simd).run(#[inline(always)] |$math| $body),
            _ => {}
        }
        #[cfg(not(target_arch = "x86_64"))]
        break $done $crate::vector::dispatch!($math => $body);
    }};
}
pub(crate) use {dispatch, dispatch_if_modern};

/// Kept out of line, so that callers that take another level do not pay for its registers.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub(crate) fn on_sse2<R>(body: impl FnOnce(Vectors<fearless_simd::Sse2>) -> R) -> R {
    // SAFETY: SSE2 is part of x86-64.
    body(Vectors(unsafe { fearless_simd::Sse2::assume_supported() }))
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no state.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags));
    }
    let _ = address;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vectors<S>(pub(crate) S);

/// For each lane, the mask that keeps only it.
static ONE_LANE: CacheLines = {
    let (mut masks, mut lane) = ([[0; LANES]; LANES], 0);
    while lane < LANES {
        masks[lane][lane] = u32::MAX;
        lane += 1;
    }
    CacheLines(masks)
};

#[repr(align(64))]
struct CacheLines([[u32; LANES]; LANES]);

/// A run of up to 16 elements, at the same place in each of several slices.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    len: usize,
}

/// Calls `$body` with each span of `0..$len`. The last is kept out of the loop, so that the loop
/// folds away when only the number of spans is known.
macro_rules! for_spans {
    ($span:ident in $len:expr => $body:block) => {
        if let Some(last) = $len.checked_sub(1) {
            let mut start = 0;
            while start < last & !(LANES - 1) {
                let $span = Span { start, len: LANES };
                $body
                start += LANES;
            }
            let start = last & !(LANES - 1);
            if $len.is_multiple_of(LANES) {
                let $span = Span { start, len: LANES };
                $body
            } else {
                let $span = Span { start, len: $len % LANES };
                $body
            }
        }
    };
}

impl<S: Simd> Vectors<S> {
    /// Calls `body`, compiled for this level.
    #[inline(always)]
    pub(crate) fn run<R>(self, body: impl FnOnce(Self) -> R) -> R {
        self.0.vectorize(
            #[inline(always)]
            move || body(self),
        )
    }

    /// Up to 4 values, then zeros.
    #[inline(always)]
    fn load4(self, values: &[f32]) -> f32x4<S> {
        let lanes = match *values {
            [a, b, c, d, ..] => [a, b, c, d],
            [a, b, c] => [a, b, c, 0.0],
            [a, b] => [a, b, 0.0, 0.0],
            [a] => [a, 0.0, 0.0, 0.0],
            [] => [0.0; 4],
        };
        f32x4::load_array(self.0, lanes)
    }

    /// Elements `skip..skip + 8` of at most 16 `values`, with zeros past their end.
    #[inline(always)]
    fn load8(self, values: &[f32], skip: usize) -> f32x8<S> {
        #[cfg(target_arch = "x86_64")]
        if self.0.level().as_avx2().is_some() {
            use core::arch::x86_64::_mm256_maskload_ps;
            let places = fearless_simd::i32x8::from_fn(self.0, |lane| (skip + lane) as i32);
            let inside = places.simd_lt(values.len() as i32).to_vector().to_array();
            // SAFETY: the level proves AVX2, and only lanes inside `values` are read. The
            // transmutes are between arrays and vectors of the same elements.
            return f32x8::load_array(self.0, unsafe {
                let mask = core::mem::transmute::<[i32; 8], core::arch::x86_64::__m256i>(inside);
                let loaded = _mm256_maskload_ps(values.as_ptr().wrapping_add(skip), mask);
                core::mem::transmute::<core::arch::x86_64::__m256, [f32; 8]>(loaded)
            });
        }
        let from = |start| values.get(start..).unwrap_or_default();
        self.0.combine_f32x4(self.load4(from(skip)), self.load4(from(skip + 4)))
    }

    /// The span of `values`, then zeros: its padding where it has any, since whole loads are faster.
    ///
    /// # Safety
    /// The span must lie inside `values`.
    #[inline(always)]
    unsafe fn load(self, values: &[f32], span: Span) -> f32x16<S> {
        let len = if values.len() >= span.start + LANES { LANES } else { span.len };
        // SAFETY: the caller's promise, or the test above.
        let values = unsafe { values.get_unchecked(span.start..span.start + len) };
        match values.first_chunk() {
            Some(whole) => f32x16::load_array_ref(self.0, whole),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the level proves AVX-512, and only lanes inside `values` are read. The
            // transmute is from a vector to an array of the same elements.
            None if self.0.level().as_avx512().is_some() => f32x16::load_array(self.0, unsafe {
                use core::arch::x86_64::{__m512, _mm512_maskz_loadu_ps};
                let loaded = _mm512_maskz_loadu_ps(!(u16::MAX << values.len()), values.as_ptr());
                core::mem::transmute::<__m512, [f32; LANES]>(loaded)
            }),
            None => self.0.combine_f32x8(self.load8(values, 0), self.load8(values, 8)),
        }
    }

    /// The formula of one span.
    ///
    /// # Safety
    /// The span must lie inside every input.
    #[inline(always)]
    unsafe fn terms<F: Formula<M>, const M: usize>(
        self,
        inputs: &[&[f32]; M],
        span: Span,
    ) -> f32x16<S> {
        let mut loaded = [f32x16::splat(self.0, 0.0); M];
        for i in 0..M {
            // SAFETY: the caller's promise.
            loaded[i] = unsafe { self.load(inputs[i], span) };
        }
        F::of(loaded)
    }

    /// Writes the span of `out`, and any padding after it, since whole stores are much faster.
    ///
    /// # Safety
    /// The span must lie inside `out`.
    #[inline(always)]
    unsafe fn store(out: &mut [f32], span: Span, values: f32x16<S>) {
        if span.len == LANES || out.len() >= span.start + LANES {
            // SAFETY: 16 elements lie inside `out`, by the caller's promise or the test above.
            values.store_slice(unsafe { out.get_unchecked_mut(span.start..span.start + LANES) });
        } else {
            for (out, value) in out.iter_mut().skip(span.start).zip(values.to_array()) {
                *out = value;
            }
        }
    }

    /// The lanes' sums, added down to four.
    #[inline(always)]
    fn fold(self, lanes: f32x16<S>) -> f32x4<S> {
        let (low, high) = self.0.split_f32x16(lanes);
        let (low, high) = self.0.split_f32x8(low + high);
        low + high
    }

    /// `[a0 + a1, a2 + a3, b0 + b1, b2 + b3]`
    #[inline(always)]
    fn add_pairs(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
        a.unzip_low(b) + a.unzip_high(b)
    }
}

impl<S: Simd> Arithmetic for Vectors<S> {
    #[inline(always)]
    fn sum<F: Formula<M>, const M: usize>(self, inputs: [&[f32]; M]) -> f32 {
        let len = shortest(&inputs);
        let mut lanes = f32x16::splat(self.0, -0.0);
        for_spans!(span in len => {
            // SAFETY: no input is shorter than `len`.
            lanes += unsafe { self.terms::<F, M>(&inputs, span) };
        });
        // Lanes that are all zero need not be added.
        let first_four = self.0.split_f32x8(self.0.split_f32x16(lanes).0).0;
        if len <= 4 { first_four.reduce_sum() } else { self.fold(lanes).reduce_sum() }
    }

    #[inline(always)]
    fn sum4<F: Formula<M>, const M: usize>(self, inputs: [[&[f32]; M]; 4]) -> [f32; 4] {
        let [a, b, c, d] = &inputs;
        let len = shortest(a).min(shortest(b)).min(shortest(c)).min(shortest(d));
        let mut lanes = [f32x16::splat(self.0, -0.0); 4];
        for_spans!(span in len => {
            for i in 0..4 {
                // SAFETY: no input is shorter than `len`.
                lanes[i] += unsafe { self.terms::<F, M>(&inputs[i], span) };
            }
        });
        let first = Self::add_pairs(self.fold(lanes[0]), self.fold(lanes[1]));
        let second = Self::add_pairs(self.fold(lanes[2]), self.fold(lanes[3]));
        Self::add_pairs(first, second).to_array()
    }

    #[inline(always)]
    fn map<F: Formula<M>, const M: usize>(self, out: &mut [f32], inputs: [&[f32]; M]) {
        let len = shortest(&inputs).min(out.len());
        for_spans!(span in len => {
            // SAFETY: neither `out` nor any input is shorter than `len`.
            unsafe { Self::store(out, span, self.terms::<F, M>(&inputs, span)) };
        });
    }

    #[inline(always)]
    fn add_scaled(self, w: &mut [f32], step: f32, x: &[f32]) {
        let len = w.len().min(x.len());
        for_spans!(span in len => {
            // SAFETY: neither slice is shorter than `len`.
            let sum = unsafe { self.load(w, span) + self.load(x, span) * step };
            // SAFETY: as above.
            unsafe { Self::store(w, span, sum) };
        });
    }

    #[inline(always)]
    fn sum_scattered(self, terms: impl Iterator<Item = (usize, f32)>) -> f32 {
        // Lanes in memory would make each load wait to learn where the stores before it went.
        let mut lanes = f32x16::splat(self.0, 0.0);
        for (index, term) in terms {
            let lane = u32x16::load_array_ref(self.0, &ONE_LANE.0[index % LANES]);
            lanes += f32x16::from_bits(f32x16::splat(self.0, term).to_bits() & lane);
        }
        self.fold(lanes).reduce_sum()
    }

    #[inline(always)]
    fn clear_until(self, inputs: [&[f32]; 2], bias: f32, margin: f32, start: usize) -> usize {
        let [sums, signs] = inputs.map(|input| input.as_chunks::<LANES>().0);
        // Whole blocks, since a load across two recent stores would stall.
        let (mut block, mut wanted) = (start / LANES, u64::MAX << (start % LANES));
        while let (Some(sums), Some(signs)) = (sums.get(block), signs.get(block)) {
            let leads = (f32x16::load_array_ref(self.0, sums) + bias)
                * f32x16::load_array_ref(self.0, signs);
            let clear = (leads.simd_gt(margin) & leads.simd_le(f32::MAX)).to_bitmask();
            if let short @ 1.. = (!clear & wanted) as u16 {
                return block * LANES + short.trailing_zeros() as usize;
            }
            (block, wanted) = (block + 1, u64::MAX);
        }
        start.max(block * LANES)
    }

    #[inline(always)]
    fn race(self, count: usize, apart: usize, four: impl Fn(usize) -> [f32; 4]) -> Race {
        let (lowest, zero) = (f32x4::splat(self.0, f32::NEG_INFINITY), f32x4::splat(self.0, 0.0));
        let (mut best, mut own, mut poison) = (lowest, zero, zero);
        let mut leaders = i32x4::splat(self.0, -1);
        let mut next = 0;
        while next < count {
            // The last four may overlap those before. Each lane still meets ever later entrants.
            let first = next.min(count - 4);
            let scores = f32x4::load_array(self.0, four(first));
            let entrants = i32x4::load_array(self.0, [0, 1, 2, 3]) + first as i32;
            let is_apart = entrants.simd_eq(apart as i32);
            let racing = is_apart.select(lowest, scores);
            leaders = racing.simd_ge(best).select(entrants, leaders);
            best = best.max(racing);
            own = (is_apart & entrants.simd_ge(next as i32)).select(scores, own);
            poison += scores * 0.0;
            next += 4;
        }
        let top = best.reduce_max();
        let leader = best.simd_eq(top).select(leaders, i32x4::splat(self.0, -1)).reduce_max();
        Race { leader: leader as usize, best: top, apart: (own + poison).reduce_sum() }
    }
}
