//! One thread's part in a round.

use std::ops::Range;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use muster_engine::{Blocks, Chunk, Halt, Host, Intent, Report, Round, Watch, Workspace, simulate_intent};
use parking_lot::Mutex;

use super::work::{Part, Witness};

/// Long enough to make a chunk's set-up negligible, and short enough to lose little to Ctrl-C.
const CHUNK_SECS: f64 = 0.25;
const SHORTEST_CHUNK_SECS: f64 = 0.005;
const GROWTH_MAX: f64 = 8.0;
/// How long a thread keeps its reports to itself. A crash loses them.
const HAND_IN: Duration = Duration::from_secs(1);

/// A round that the threads carve up among themselves.
pub(super) struct SharedRound {
    pub(super) round: Round,
    /// What is left, as [`Round::carve`] counts. The last comes first.
    pub(super) uncarved: Mutex<Vec<Range<u64>>>,
    pub(super) shares: mpsc::Sender<Share>,
}

/// What one thread has done since it last said, and why it stopped early if it did.
#[derive(Default)]
pub(super) struct Share {
    pub(super) part: Part,
    pub(super) witness: Option<Witness>,
    pub(super) halt: Option<Halt>,
}

struct Carved {
    chunk: Chunk,
    place: Range<u64>,
}

#[derive(Clone, Copy)]
struct Pace {
    iterations: f64,
    secs: f64,
}

pub(super) struct Worker<'a> {
    intent: &'a Intent,
    workspace: Workspace,
    watch: &'a Watch,
    fixed_size: Option<u64>,
    threads: usize,
    /// Of the last chunk.
    pace: Option<Pace>,
    /// No chunk has taken less. It may all be set-up, as for a program that starts anew for each.
    quickest_secs: f64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(
        intent: &'a Intent,
        host: &Host,
        watch: &'a Watch,
        fixed_size: Option<u64>,
        threads: usize,
    ) -> Self {
        let workspace = Workspace::new(host.clone());
        Self { intent, workspace, watch, fixed_size, threads, pace: None, quickest_secs: f64::INFINITY }
    }

    pub(super) fn work_on(&mut self, shared: &SharedRound) {
        let mut share = Share::default();
        let mut handed_in_at = Instant::now();
        while let Some(Carved { chunk, place }) = self.carve(shared) {
            match self.run(&chunk) {
                Ok(totals) => {
                    if self.intent.kind().needs_trust {
                        Witness::keep_larger(&mut share.witness, Witness::new(chunk, &totals));
                    }
                    share.part.merge(Part { totals, places: vec![place] }, self.intent);
                }
                Err(halt) => {
                    share.halt = Some(halt);
                    break;
                }
            }
            if handed_in_at.elapsed() >= HAND_IN {
                drop(shared.shares.send(std::mem::take(&mut share)));
                handed_in_at = Instant::now();
            }
        }
        drop(shared.shares.send(share));
    }

    fn run(&mut self, chunk: &Chunk) -> Result<Report, Halt> {
        let started = Instant::now();
        let report = simulate_intent(self.intent, chunk, &mut self.workspace, self.watch)?;
        let secs = started.elapsed().as_secs_f64();
        self.pace = Some(Pace { iterations: chunk.iterations() as f64, secs });
        self.quickest_secs = self.quickest_secs.min(secs);
        Ok(report)
    }

    fn carve(&self, shared: &SharedRound) -> Option<Carved> {
        let mut uncarved = shared.uncarved.lock();
        let mut size = self.size(uncarved.iter().map(|gap| gap.end - gap.start).sum());
        let gap = uncarved.pop()?;
        if let (Blocks::Fixed(length), None) = (self.intent.blocks(), self.fixed_size) {
            size = shared.round.in_whole_blocks(gap.start, size, length);
        }
        let chunk =
            shared.round.carve(gap.start, size.min(gap.end - gap.start), self.intent.chunk_variants_max())?;
        let place = gap.start..gap.start + chunk.iterations();
        uncarved.extend(Some(place.end..gap.end).filter(|rest| !rest.is_empty()));
        Some(Carved { chunk, place })
    }

    /// Chunks shrink towards the round's end, so that the threads finish together.
    fn size(&self, left: u64) -> u64 {
        let size = self.fixed_size.or(self.pace.map(|Pace { iterations, secs }| {
            let share = left as f64 / (2 * self.threads) as f64;
            let lasting = |wanted: f64| iterations * (wanted / secs).min(GROWTH_MAX);
            lasting(CHUNK_SECS.max(GROWTH_MAX * self.quickest_secs))
                .min(share)
                .max(lasting(SHORTEST_CHUNK_SECS)) as u64
        }));
        size.unwrap_or(self.intent.first_chunk_iterations())
    }
}
