//! A tournament's race: after each round, variants shown to be worse than the leader drop out.

use std::collections::BTreeMap;

use super::ranking::{Field, delta};
use super::{BASELINE, precision};
use crate::report::BUCKETS;
use crate::{Delta, Intent, Report, Stopped};

/// Two iterations in each bucket: the least that anyone is dropped on.
const FIRST_ROUND: u64 = 2 * BUCKETS as u64;

#[derive(Debug, Clone)]
pub(super) struct Race {
    /// Every variant's statistics, up to the round in which it dropped out.
    pub(super) totals: Report,
    pub(super) contenders: Vec<u32>,
    /// Those that no longer run, each against the baseline over the rounds they shared.
    pub(super) dropped: BTreeMap<u32, Delta>,
    /// Per contender, so far.
    pub(super) iterations: u64,
    /// Why the race ended, once it has.
    pub(super) verdict: Option<Stopped>,
    /// Half the job's iterations: the rest is kept for measuring the finalists.
    ceiling: u64,
}

impl Race {
    /// None unless the job is a tournament with enough iterations for one.
    pub(super) fn new(intent: &Intent) -> Option<Self> {
        let ceiling = intent.study.iterations / 2;
        (intent.study.is_tournament && ceiling >= FIRST_ROUND).then(|| Self {
            totals: Report::default(),
            contenders: (0..intent.study.variant_count as u32).collect(),
            dropped: BTreeMap::new(),
            iterations: 0,
            verdict: None,
            ceiling,
        })
    }

    /// The contenders and the baseline, which runs on even when beaten, since all deltas need it.
    pub(super) fn runners(&self) -> Vec<u32> {
        let others = self.contenders.iter().copied().filter(|&variant| variant != BASELINE);
        std::iter::once(BASELINE).chain(others).collect()
    }

    pub(super) fn next_end(&self, start: u64) -> u64 {
        (start + start / 2).next_multiple_of(BUCKETS as u64).clamp(FIRST_ROUND, self.ceiling)
    }

    /// How often variants could be compared: after each round of a full race, and as finalists.
    pub(super) fn looks(&self) -> usize {
        std::iter::successors(Some(0), |&end| (end < self.ceiling).then(|| self.next_end(end))).count()
    }

    /// Drops the losers of the round that ended at `end`, and ends the race if it can.
    pub(super) fn judge(&mut self, intent: &Intent, end: u64) {
        let study = &intent.study;
        let field = Field::new(study, &self.totals, &self.contenders, self.looks());
        let (mut remaining, mut are_indifferent) = (Vec::new(), true);
        for (variant, lag) in field.lags() {
            let margin = lag.margin_to_stop(field.tail);
            if margin.is_some_and(|margin| lag.mean > margin) {
                continue;
            }
            let tolerance = study.indifference.map(|amount| amount.of(field.leading_mean()));
            let is_close =
                margin.zip(tolerance).is_some_and(|(margin, tolerance)| lag.mean + margin <= tolerance);
            are_indifferent &= is_close || Some(variant) == field.leader();
            remaining.push(variant);
        }
        remaining.sort_unstable();
        for &variant in &self.contenders {
            if variant != BASELINE && remaining.binary_search(&variant).is_err() {
                self.dropped.insert(variant, delta(study, &self.totals, variant));
            }
        }
        let is_precise =
            |target| precision::iterations_needed(study, target, &self.totals, &remaining, end).is_none();
        self.verdict = if are_indifferent {
            Some(Stopped::Decided)
        } else if study.target_error.is_some_and(is_precise) {
            Some(Stopped::TargetError)
        } else {
            (end == self.ceiling).then_some(Stopped::Iterations)
        };
        (self.contenders, self.iterations) = (remaining, end);
    }
}
