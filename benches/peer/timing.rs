//! Times work, and checks what it gives.

use std::time::Instant;

use crate::contenders::Contender;
use crate::mailbox::Mailbox;

/// Each figure is the median of this many runs, taken in turn with the other contenders'.
pub const RUNS: usize = 7;

pub fn newest(contender: &dyn Contender, mailbox: &Mailbox) -> f64 {
    checked(|| contender.newest(mailbox), mailbox.newest())
}

/// The first run only warms connections and the server's caches.
pub fn medians<const N: usize>(run: impl FnMut(usize) -> [f64; N]) -> [f64; N] {
    let runs: Vec<[f64; N]> = (0..=RUNS).map(run).collect();
    std::array::from_fn(|column| median(runs[1..].iter().map(|run| run[column])))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[track_caller]
pub fn checked<T: PartialEq + std::fmt::Debug>(work: impl FnOnce() -> T, expected: T) -> f64 {
    let (time, answer) = timed(work);
    assert_eq!(answer, expected);
    time
}

/// In milliseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let outcome = work();
    (start.elapsed().as_secs_f64() * 1e3, outcome)
}
