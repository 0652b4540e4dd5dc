//! When a job may look at its figures to decide something, and how sure each decision must then be.

use crate::Intent;
use crate::report::{BUCKETS, RACE_START};
use crate::sampling::FIRST_STRETCH;
use crate::stats::iterations_to_see;

/// No job stops on fewer iterations: smaller samples understate the variance of skewed metrics.
pub(super) const ITERATIONS_MIN: u64 = 1024;
const LOOKS_PER_DOUBLING: u64 = 4;
/// The chance that a job calls any variant worse than another, or on the wrong side of a limit, when it is not.
const ERROR_BUDGET: f64 = 0.05;

/// The looks of a tournament's race.
#[derive(Debug, Clone, Copy)]
pub(super) struct RaceLooks {
    pub(super) first: u64,
    /// Half the job's iterations: the rest is kept for measuring the finalists.
    pub(super) ceiling: u64,
    is_scrambled: bool,
}

/// One decision's share of the error budget, which is split over all that could be made.
#[derive(Debug, Clone, Copy)]
pub(super) struct Risks {
    pub(super) of_comparison: f64,
    pub(super) of_constraint: f64,
}

impl RaceLooks {
    /// None unless the job is a tournament with enough iterations for a race.
    pub(super) fn of(intent: &Intent) -> Option<Self> {
        let is_scrambled = intent.study.is_scrambled();
        let half = intent.study.iterations / 2;
        let looks = Self {
            first: balanced(intent, floor(intent).max(if is_scrambled { FIRST_STRETCH } else { RACE_START })),
            ceiling: if is_scrambled { 1 << half.max(1).ilog2() } else { half },
            is_scrambled,
        };
        (intent.study.is_tournament && looks.ceiling >= looks.first).then_some(looks)
    }

    pub(super) fn after(self, done: u64) -> u64 {
        if done < self.first {
            self.first
        } else if self.is_scrambled {
            2 * done
        } else {
            (done + done / 2).next_multiple_of(BUCKETS as u64).min(self.ceiling)
        }
    }

    /// After each round of a full race, and as finalists.
    fn count(self) -> usize {
        std::iter::successors(Some(0), |&done| (done < self.ceiling).then(|| self.after(done))).count()
    }
}

impl Risks {
    pub(super) fn of(intent: &Intent) -> Self {
        let study = &intent.study;
        let variants = study.variant_count as f64;
        let constraints = study.constraints.len() as f64;
        let mut looks = RaceLooks::of(intent).map_or(1, RaceLooks::count) as f64;
        let mut budget = ERROR_BUDGET;
        if constraints > 0.0 {
            budget /= 2.0;
            // Such a job goes on until its constraints are settled, so each of its looks is a chance to be wrong.
            let doublings = (study.iterations / ITERATIONS_MIN).max(1).ilog2() + 1;
            looks += study.target_error.map_or(0.0, |_| f64::from(doublings) * LOOKS_PER_DOUBLING as f64);
        }
        Self {
            of_comparison: budget / (variants * (variants - 1.0).max(1.0) * looks),
            of_constraint: budget / (variants * constraints.max(1.0) * looks),
        }
    }
}

/// Nothing is decided on fewer iterations, since no probe can look inside a user's program.
fn floor(intent: &Intent) -> u64 {
    if intent.hides_randomness() { iterations_to_see(intent.study.rarest_event) } else { 0 }
}

/// Points are evenly spread only at powers of two, so a job that has them looks nowhere else.
pub(super) fn balanced(intent: &Intent, look: u64) -> u64 {
    if intent.study.is_scrambled() { look.next_power_of_two() } else { look }
}

/// Of a job that measures to a target.
pub(super) fn first_look(intent: &Intent) -> u64 {
    ITERATIONS_MIN.max(floor(intent))
}

/// For a job that seems to need `growth` times the iterations that it has done.
///
/// Every job looks at each power of two, and skips to the first step of the ladder above it that may do.
/// So a job with a tighter target looks only where one with a looser target has, and can go on from that.
pub(super) fn next_look(intent: &Intent, done: u64, growth: f64) -> u64 {
    let passed = 1 << done.ilog2();
    let may_skip = done == passed || done == first_look(intent);
    let wanted = if may_skip { ((done as f64 * growth) as u64).min(2 * passed) } else { 0 };
    wanted.max(done + 1).next_multiple_of((passed / LOOKS_PER_DOUBLING).max(1))
}
