//! Chunk sizes: small at first, then about a second of the node's work, and smaller again at
//! the round's end so that all slots finish together.

use muster_engine::{Round, features};

use crate::{Fleet, JobState, request_gap};

const TARGET_SECS: f64 = 1.0;
/// Large fleets get longer chunks, which keeps the database's load near this.
const FLEET_CHUNKS_PER_SEC: f64 = 2000.0;
/// Below this, the trip to the sentinel costs more than the work. In a large fleet it costs more.
const SHORTEST_SECS: f64 = 0.01;
/// A few lucky iterations must not earn a huge chunk.
const GROWTH_MAX: f64 = 16.0;

/// How fast one of a node's slots works on a job, as sums that fade.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pace {
    pub iterations: f64,
    pub secs: f64,
}

impl Pace {
    /// What is left of the sums each time new work is added.
    pub const FADE: f64 = 0.5;

    pub(crate) fn secs_for(self, iterations: u64) -> f64 {
        iterations as f64 * self.secs / self.iterations
    }
}

/// In iterations over all variants. A chunk for an extra slot is short whatever its job asks for.
pub(crate) fn chunk_size(job: &JobState, pace: Option<Pace>, fleet: &Fleet, is_extra: bool) -> u64 {
    match job.terms.schedule.chunk_iterations {
        Some(fixed) if is_extra => fixed.min(paced_size(job, pace, fleet)),
        Some(fixed) => fixed,
        None => paced_size(job, pace, fleet),
    }
}

/// A part of a fixed block costs as much as all of it. Such a job's first chunk is as long as its blocks.
pub(crate) fn in_whole_blocks(job: &JobState, round: &Round, carved: u64, size: u64) -> u64 {
    let terms = &job.terms;
    let has_blocks = terms.features.iter().any(|feature| feature == features::FIXED_BLOCKS);
    if has_blocks && terms.schedule.chunk_iterations.is_none() {
        round.in_whole_blocks(carved, size, terms.first_chunk_iterations)
    } else {
        size
    }
}

fn paced_size(job: &JobState, pace: Option<Pace>, fleet: &Fleet) -> u64 {
    let Some(pace) = pace else { return job.terms.first_chunk_iterations };
    let per_sec = pace.iterations / pace.secs;
    let gap_secs = request_gap(fleet.size).as_secs_f64();
    let target_secs = TARGET_SECS.max(fleet.slots as f64 / FLEET_CHUNKS_PER_SEC).max(gap_secs);
    let shortest_secs = SHORTEST_SECS.max(gap_secs / 4.0);
    let share = (job.iterations_planned - job.iterations_carved) as f64 / (2 * fleet.slots.max(1)) as f64;
    let size =
        (per_sec * target_secs).min(share).max(per_sec * shortest_secs).min(pace.iterations * GROWTH_MAX);
    (size.round() as u64).max(1)
}
