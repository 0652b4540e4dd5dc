//! A tournament's race: after each round, variants shown to be worse than the leader drop out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::field::Field;
use super::{BASELINE, Stage, precision};
use crate::report::BUCKETS;
use crate::report::RACE_START;
use crate::stats::Paired;
use crate::{Intent, Report, Stopped};

/// How many of the best are remembered from a round in which someone drops out.
const REMEMBERED_MAX: usize = 64;

#[derive(Debug, Clone)]
pub(super) struct Race {
    /// Every variant's statistics, up to the round in which it dropped out.
    pub(super) totals: Report,
    pub(super) contenders: Vec<u32>,
    /// Those that no longer contend, each with how many iterations it had then.
    pub(super) dropped: BTreeMap<u32, u64>,
    /// By those iterations and then by variant: the baseline and the best, to pair the dropped with.
    pub(super) remembered: BTreeMap<u64, Arc<BTreeMap<u32, Paired>>>,
    /// Per contender, so far.
    pub(super) iterations: u64,
    /// Why the race ended, once it has.
    pub(super) verdict: Option<Stopped>,
    /// The iterations of the first judgement.
    first_look: u64,
    /// Half the job's iterations: the rest is kept for measuring the finalists.
    ceiling: u64,
}

impl Race {
    /// None unless the job is a tournament with enough iterations for one.
    pub(super) fn new(intent: &Intent) -> Option<Self> {
        let ceiling = intent.study.iterations / 2;
        let first_look = RACE_START.max(precision::floor(intent));
        (intent.study.is_tournament && ceiling >= first_look).then(|| Self {
            totals: Report::default(),
            contenders: (0..intent.study.variant_count as u32).collect(),
            dropped: BTreeMap::new(),
            remembered: BTreeMap::new(),
            iterations: 0,
            verdict: None,
            first_look,
            ceiling,
        })
    }

    pub(super) fn stage<'a>(&'a self, intent: &'a Intent) -> Stage<'a> {
        Stage { intent, totals: &self.totals, earlier: None }
    }

    /// The contenders and the baseline, which runs on even when beaten, since all deltas need it.
    pub(super) fn runners(&self) -> Vec<u32> {
        let others = self.contenders.iter().copied().filter(|&variant| variant != BASELINE);
        std::iter::once(BASELINE).chain(others).collect()
    }

    pub(super) fn next_end(&self, start: u64) -> u64 {
        if start < self.first_look {
            return self.first_look;
        }
        (start + start / 2).next_multiple_of(BUCKETS as u64).min(self.ceiling)
    }

    /// How often variants could be compared: after each round of a full race, and as finalists.
    pub(super) fn looks(&self) -> usize {
        std::iter::successors(Some(0), |&end| (end < self.ceiling).then(|| self.next_end(end))).count()
    }

    /// Drops the losers of the round that ended at `end`, and ends the race if it can.
    ///
    /// One that cannot be judged stops running too if its valid iterations lag, but is never called worse.
    pub(super) fn judge(&mut self, intent: &Intent, end: u64) {
        if end < self.first_look {
            return;
        }
        let stage = self.stage(intent);
        let field = Field::new(stage, &self.contenders, self.looks());
        let Some(leader) = field.leader() else {
            self.iterations = end;
            self.verdict = Some(Stopped::Decided);
            return;
        };
        let tolerance = intent.study.indifference.map(|amount| amount.of(leader.paired.estimate.mean));
        let mut remaining = Vec::new();
        let mut is_settled = true;
        for (runner, lag) in field.lags() {
            let margins = lag.margins_to_stop(field.tail);
            if margins.is_some_and(|margins| lag.mean > margins.below) {
                continue;
            }
            let widest = margins.map(|margins| (lag.mean + margins.above).max(margins.below - lag.mean));
            let is_close = widest.zip(tolerance).is_some_and(|(widest, tolerance)| widest <= tolerance);
            is_settled &= is_close || lag.is_of_equals() || !runner.paired.can_be_judged();
            remaining.push(runner.variant);
        }
        remaining.sort_unstable();

        let is_precise = |target| precision::iterations_needed(stage, target, &remaining, end).is_none();
        let verdict = if is_settled {
            Some(Stopped::Decided)
        } else if intent.study.target_error.is_some_and(is_precise) {
            Some(Stopped::TargetError)
        } else {
            (end == self.ceiling).then_some(Stopped::Iterations)
        };
        if remaining.len() < self.contenders.len() {
            let best =
                field.runners.into_iter().take(REMEMBERED_MAX).map(|runner| (runner.variant, runner.paired));
            let baseline = stage.paired(BASELINE).map(|paired| (BASELINE, paired));
            self.remembered.insert(end, Arc::new(best.chain(baseline).collect()));
        }
        let losers = self.contenders.iter().filter(|variant| remaining.binary_search(variant).is_err());
        self.dropped.extend(losers.map(|&variant| (variant, end)));
        self.verdict = verdict;
        self.contenders = remaining;
        self.iterations = end;
    }
}
