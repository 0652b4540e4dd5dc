//! What has been done of a job on this machine.

use std::ops::Range;

use muster_engine::{
    Chunk, Halt, Host, Intent, Report, Round, Watch, Workspace, content_hash, simulate_intent,
};
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(crate) struct Work {
    pub(crate) rounds: Vec<WholeRound>,
    /// Of the round after those.
    pub(super) part: Part,
    pub(super) witness: Option<Witness>,
}

pub(crate) struct WholeRound {
    pub(crate) round: Round,
    /// An encoded report.
    pub(crate) totals: Vec<u8>,
}

/// Some chunks of one round.
#[derive(Default)]
pub(super) struct Part {
    pub(super) totals: Report,
    /// Ascending, as [`Round::carve`] counts.
    pub(super) places: Vec<Range<u64>>,
}

/// A chunk with the hash of its report. A program rests on more than its intent names, and this shows a change in that.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Witness {
    chunk: Chunk,
    report_hash: String,
}

impl Work {
    pub(super) fn iterations(&self) -> u64 {
        self.rounds.iter().map(|whole| whole.round.iterations()).sum::<u64>() + self.part.totals.iterations()
    }
}

impl Part {
    pub(super) fn merge(&mut self, other: Self, intent: &Intent) {
        self.totals.merge(other.totals, intent);
        self.places.extend(other.places);
        self.places.sort_by_key(|place| place.start);
        self.places.dedup_by(|later, earlier| {
            let is_joined = earlier.end == later.start;
            earlier.end = if is_joined { later.end } else { earlier.end };
            is_joined
        });
    }

    /// What it leaves of its round, the last first.
    pub(super) fn gaps(&self, round: &Round) -> Vec<Range<u64>> {
        let starts = [0].into_iter().chain(self.places.iter().map(|place| place.end));
        let ends = self.places.iter().map(|place| place.start).chain([round.iterations()]);
        let mut gaps =
            Vec::from_iter(starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()));
        gaps.reverse();
        gaps
    }
}

impl Witness {
    pub(super) fn new(chunk: Chunk, report: &Report) -> Self {
        Self { chunk, report_hash: content_hash(&report.encode()) }
    }

    pub(super) fn keep_larger(kept: &mut Option<Self>, other: Self) {
        if kept.as_ref().is_none_or(|kept| kept.chunk.iterations() < other.chunk.iterations()) {
            *kept = Some(other);
        }
    }

    /// Whether its chunk gives the same report again.
    pub(super) fn holds(&self, intent: &Intent, host: &Host, watch: &Watch) -> Result<bool, Halt> {
        let report = simulate_intent(intent, &self.chunk, &mut Workspace::new(host.clone()), watch)?;
        Ok(content_hash(&report.encode()) == self.report_hash)
    }
}
