//! Integer vector arithmetic. Sums are exact, so their order does not matter.

/// `start + w·x`. The caller sees to it that the sum fits.
#[cfg(not(arm_dsp))]
#[inline(always)]
pub(crate) fn dot(start: i32, w: &[i16], x: &[i16]) -> i32 {
    plain_dot(start, w, x)
}

#[inline(always)]
fn plain_dot(start: i32, w: &[i16], x: &[i16]) -> i32 {
    w.iter().zip(x).fold(start, |sum, (&w, &x)| sum + i32::from(w) * i32::from(x))
}

/// `start + w·x`, two products an instruction. The caller sees to it that the sum fits.
#[cfg(arm_dsp)]
#[allow(unsafe_code)]
#[inline(always)]
pub(crate) fn dot(start: i32, w: &[i16], x: &[i16]) -> i32 {
    // `ldm` needs words that are aligned; `ldr`, which reads `x`, does not.
    let skip = usize::from(!w.as_ptr().cast::<u32>().is_aligned());
    let (Some((w_head, w)), Some((x_head, x))) =
        (w.split_at_checked(skip), x.split_at_checked(skip))
    else {
        return start;
    };
    let mut sum = plain_dot(start, w_head, x_head);
    let ((w_blocks, w_tail), (x_blocks, x_tail)) = (w.as_chunks::<8>(), x.as_chunks::<8>());
    let (mut w, mut x) = (w.as_ptr(), x.as_ptr());
    for _ in 0..w_blocks.len().min(x_blocks.len()) {
        // SAFETY: both pointers have 8 more elements behind them, `w` is aligned to a word, and
        // build.rs sets `arm_dsp` only for targets that have `smlad`.
        unsafe {
            core::arch::asm!(
                "ldm {w}!, {{r3, r4, r5, r12}}",
                "ldr {pair}, [{x}], #4",
                "smlad {sum}, r3, {pair}, {sum}",
                "ldr {pair}, [{x}], #4",
                "smlad {sum}, r4, {pair}, {sum}",
                "ldr {pair}, [{x}], #4",
                "smlad {sum}, r5, {pair}, {sum}",
                "ldr {pair}, [{x}], #4",
                "smlad {sum}, r12, {pair}, {sum}",
                w = inout(reg) w, x = inout(reg) x, sum = inout(reg) sum, pair = out(reg) _,
                out("r3") _, out("r4") _, out("r5") _, out("r12") _,
                options(pure, readonly, nostack),
            );
        }
    }
    plain_dot(sum, w_tail, x_tail)
}

/// The sum of `(w ≫ 16)·x ≫ shift`. No term exceeds `2³⁰ ≫ shift`.
#[inline(always)]
pub(crate) fn upper_dot(w: &[i32], x: &[i16], shift: u32) -> i32 {
    w.iter().zip(x).fold(0, |sum, (&w, &x)| sum + (((w >> 16) * i32::from(x)) >> shift))
}

/// `w += step·x`, saturating.
#[inline(always)]
pub(crate) fn add_scaled(w: &mut [i32], step: i16, x: &[i16]) {
    for (w, &x) in w.iter_mut().zip(x) {
        *w = w.saturating_add(i32::from(step) * i32::from(x));
    }
}
