//! Computes a receipt's chunks again, on this machine's threads.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::anyhow;
use muster_engine::{Chunk, Halt, Host, Intent, Watch, Workspace, first_method, simulate_intent};
use muster_receipt::{Error, Signed};
use parking_lot::Mutex;
use serde::Serialize;

use crate::render::{ProgressBar, printable};

const REDRAW: Duration = Duration::from_millis(100);

#[derive(Default, Serialize)]
pub(super) struct Recomputed {
    pub(super) chunks: u64,
    pub(super) iterations: u64,
}

pub(super) struct Job<'a> {
    pub(super) intent: &'a Intent,
    pub(super) method: u32,
    pub(super) host: Host,
}

impl Job<'_> {
    /// The bytes that an honest node signed.
    fn report(&self, chunk: &Chunk, workspace: &mut Workspace, watch: &Watch) -> Result<Vec<u8>, Halt> {
        if self.method == first_method::METHOD {
            return first_method::recompute(self.intent, chunk, workspace, watch);
        }
        simulate_intent(self.intent, chunk, workspace, watch).map(|report| report.encode())
    }
}

/// Each item is as likely as any other, and whoever made the receipt cannot know which it will be.
pub(super) fn sample<T>(
    items: impl Iterator<Item = Result<T, Error>>,
    count: usize,
) -> anyhow::Result<Vec<T>> {
    let mut random = fastrand::Rng::with_seed(getrandom::u64()?);
    let mut picked = Vec::new();
    for (seen, item) in items.enumerate() {
        let item = item?;
        if seen < count {
            picked.push(item);
        } else if let Some(place) = picked.get_mut(random.usize(..=seen)) {
            *place = item;
        }
    }
    Ok(picked)
}

/// Stops at the first chunk that differs. `iterations_max` only scales the progress bar.
pub(super) fn recompute(
    chunks: impl Iterator<Item = Result<Signed, Error>> + Send,
    iterations_max: u64,
    job: &Job<'_>,
    threads: usize,
) -> anyhow::Result<Recomputed> {
    // Nothing is read past a flaw, so that the flaw named is the first.
    let chunks =
        chunks.scan(true, |is_sound, chunk| std::mem::replace(is_sound, chunk.is_ok()).then_some(chunk));
    let chunks = Mutex::new(chunks.fuse());
    let done = Mutex::new(Recomputed::default());
    let next = || chunks.lock().next().transpose();
    let work = |watch: &Watch| -> anyhow::Result<()> {
        let mut workspace = Workspace::new(job.host.clone());
        while let Some(signed) = next()? {
            match job.report(&signed.chunk, &mut workspace, watch) {
                Ok(report) => signed.compare(&report).map_err(Error::Flawed)?,
                Err(Halt::Cancelled) => break,
                Err(Halt::Failed(failure)) => {
                    let start = signed.chunk.start;
                    let end = signed.chunk.end;
                    let cause = printable(&failure.message);
                    return Err(anyhow!(
                        "cannot recompute iterations {start}..{end} on this machine: {cause}"
                    ));
                }
            }
            let mut done = done.lock();
            done.chunks += 1;
            done.iterations += signed.chunk.iterations();
        }
        Ok(())
    };

    let watches = Vec::from_iter((0..threads).map(|_| Watch::default()));
    let bar = ProgressBar::new();
    std::thread::scope(|scope| {
        let (outcomes, ended) = mpsc::channel();
        for watch in &watches {
            let outcomes = outcomes.clone();
            let work = &work;
            scope.spawn(move || drop(outcomes.send(work(watch))));
        }
        drop(outcomes);
        loop {
            match ended.recv_timeout(REDRAW) {
                Ok(outcome) => outcome.inspect_err(|_| watches.iter().for_each(Watch::cancel))?,
                Err(RecvTimeoutError::Timeout) => {
                    bar.show(watches.iter().map(Watch::done).sum(), iterations_max, None)
                }
                Err(RecvTimeoutError::Disconnected) => return anyhow::Ok(()),
            }
        }
    })?;
    Ok(done.into_inner())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_chunk_is_as_likely_to_be_picked() {
        let mut picks = [0; 10];
        for _ in 0..10_000 {
            super::sample((0..10).map(Ok), 3).unwrap().into_iter().for_each(|item: usize| picks[item] += 1);
        }
        // Over eight standard deviations to each side.
        assert!(picks.iter().all(|count| (2600..3400).contains(count)), "{picks:?}");
    }
}
