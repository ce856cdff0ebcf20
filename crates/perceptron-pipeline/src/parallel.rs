//! Spreading work on rows over threads, where there is enough of it.

use rayon::prelude::*;

/// About a third of a millisecond of arithmetic: less is not worth a thread.
const WORK_PER_PIECE: usize = 1 << 20;

/// Calls `work` with the first row and the output of each piece, and returns the earliest error.
///
/// A row has `outputs` places in `out` and costs about `cost` multiplications. Small jobs run on
/// the caller's thread, so they never start a pool.
pub(crate) fn fill_rows<T: Send, E: Send>(
    out: &mut [T],
    outputs: usize,
    cost: usize,
    work: impl Fn(usize, &mut [T]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let rows = (WORK_PER_PIECE / (cost + 32)).max(1);
    if out.len() <= 2 * rows * outputs {
        return work(0, out);
    }
    let pieces = out.par_chunks_mut(rows * outputs).enumerate();
    pieces.find_map_first(|(piece, out)| work(piece * rows, out).err()).map_or(Ok(()), Err)
}

/// Does `main` on this thread, and `side`, which costs about `cost` multiplications, on another
/// if that is worth one.
pub(crate) fn beside<T>(cost: usize, main: impl FnOnce() -> T, side: impl FnOnce() + Send) -> T {
    if cost < WORK_PER_PIECE / 4 {
        side();
        return main();
    }
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| side());
        main()
    })
}
