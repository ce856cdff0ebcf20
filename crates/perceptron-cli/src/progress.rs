//! Progress bars, on a terminal only, and only once a job proves slow.

use std::{
    io::{self, IsTerminal},
    ops::ControlFlow,
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use perceptron_core::Epoch;
use perceptron_data::Source;
use perceptron_pipeline::Trainer;

const TICK: Duration = Duration::from_millis(200);

/// Runs `job` while a bar shows what `measure` gives: the work done and, if it is known, the total.
fn watch<T>(
    title: &'static str,
    measure: impl Fn() -> (u64, Option<u64>) + Send,
    job: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return job();
    }
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length().with_message(title);
            while finished.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (done, total) = measure();
                let template = if total.is_some() {
                    "{msg} {wide_bar} {percent}%, {eta} left"
                } else {
                    "{msg} {spinner} {elapsed}"
                };
                bar.set_style(
                    ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()),
                );
                bar.update(|state| {
                    state.set_len(total.unwrap_or(0));
                    state.set_pos(done);
                });
            }
            bar.finish_and_clear();
        });
        let result = job();
        drop(running);
        result
    })
}

pub(crate) fn reading<T>(sources: &[Source], job: impl FnOnce() -> T) -> T {
    watch(
        "Reading",
        || (sources.iter().map(Source::bytes_read).sum(), sources.iter().map(Source::size).sum()),
        job,
    )
}

/// Shows a spinner, for a job that cannot tell how far it has come.
pub(crate) fn waiting<T>(title: &'static str, job: impl FnOnce() -> T) -> T {
    watch(title, || (0, None), job)
}

/// Shows the epochs of `runs` runs.
pub(crate) fn training<T>(
    trainer: Trainer<'_>,
    runs: usize,
    job: impl FnOnce(Trainer<'_>) -> T,
) -> T {
    let (done, total) = (AtomicU64::new(0), AtomicU64::new(0));
    let observer = |_: &Epoch, limit: u32| {
        done.fetch_add(1, Relaxed);
        total.store(u64::from(limit) * runs as u64, Relaxed);
        ControlFlow::Continue(())
    };
    let measure = || (done.load(Relaxed), Some(total.load(Relaxed)).filter(|&total| total > 0));
    watch("Training", measure, || job(trainer.observed(&observer)))
}
