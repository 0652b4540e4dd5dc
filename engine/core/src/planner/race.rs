//! A tournament's race: after each round, variants shown to be worse than the leader drop out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::field::Field;
use super::schedule::RaceLooks;
use super::stage::Compliance;
use super::{BASELINE, Stage, precision};
use crate::stats::{Contender, Paired};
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
    /// By those iterations.
    pub(super) remembered: BTreeMap<u64, Arc<Remembered>>,
    /// Per contender, so far.
    pub(super) iterations: u64,
    /// Why the race ended, once it has.
    pub(super) verdict: Option<Stopped>,
    pub(super) looks: RaceLooks,
}

/// What the dropped are paired with.
#[derive(Debug)]
pub(super) struct Remembered {
    /// By variant: the baseline and the best.
    pub(super) contenders: BTreeMap<u32, Contender>,
    /// By metric.
    pub(super) baseline: Vec<Option<Paired>>,
}

impl Race {
    /// None unless the job is a tournament with enough iterations for one.
    pub(super) fn new(intent: &Intent) -> Option<Self> {
        RaceLooks::of(intent).map(|looks| Self {
            totals: Report::default(),
            contenders: (0..intent.study.variant_count as u32).collect(),
            dropped: BTreeMap::new(),
            remembered: BTreeMap::new(),
            iterations: 0,
            verdict: None,
            looks,
        })
    }

    pub(super) fn stage<'a>(&'a self, intent: &'a Intent) -> Stage<'a> {
        Stage::new(intent, &self.totals, None)
    }

    /// The contenders and the baseline, which runs on even when beaten, since all deltas need it.
    pub(super) fn runners(&self) -> Vec<u32> {
        let others = self.contenders.iter().copied().filter(|&variant| variant != BASELINE);
        std::iter::once(BASELINE).chain(others).collect()
    }

    /// Drops the losers of the round that ended at `end`, and ends the race if it can.
    ///
    /// One that cannot be judged stops running too if its valid iterations lag, but is never called worse.
    pub(super) fn judge(&mut self, intent: &Intent, end: u64) {
        if end < self.looks.first {
            return;
        }
        let stage = self.stage(intent);
        let field = Field::new(stage, &self.contenders);
        let Some(leader) = field.leader() else {
            self.iterations = end;
            self.verdict = Some(Stopped::Decided);
            return;
        };
        let tolerance = intent
            .study
            .indifference
            .map(|amount| amount.of(intent.study.closest_to.unwrap_or(leader.contender.value())));
        let mut remaining = Vec::new();
        let mut is_settled = true;
        for (runner, lag) in field.lags() {
            let margins = lag.to_stop;
            if margins.is_some_and(|margins| lag.mean > margins.below) {
                continue;
            }
            let widest = margins.map(|margins| (lag.mean + margins.above).max(margins.below - lag.mean));
            let is_close = widest.zip(tolerance).is_some_and(|(widest, tolerance)| widest <= tolerance);
            is_settled &= is_close || lag.is_of_equals || !runner.contender.can_be_judged();
            is_settled &= runner.compliance == Compliance::Meets;
            remaining.push(runner.variant);
        }
        remaining.sort_unstable();

        let is_precise = |target| precision::iterations_needed(stage, target, &remaining, end).is_none();
        let verdict = if is_settled {
            Some(Stopped::Decided)
        } else if intent.study.target_error.is_some_and(is_precise) {
            Some(Stopped::TargetError)
        } else {
            (end == self.looks.ceiling).then_some(Stopped::Iterations)
        };
        if remaining.len() < self.contenders.len() {
            let best = field
                .runners
                .into_iter()
                .take(REMEMBERED_MAX)
                .map(|runner| (runner.variant, runner.contender));
            let baseline = stage.contender(BASELINE).map(|contender| (BASELINE, contender));
            let remembered = Remembered {
                contenders: best.chain(baseline).collect(),
                baseline: stage.all_paired(BASELINE),
            };
            self.remembered.insert(end, Arc::new(remembered));
        }
        let losers = self.contenders.iter().filter(|variant| remaining.binary_search(variant).is_err());
        self.dropped.extend(losers.map(|&variant| (variant, end)));
        self.verdict = verdict;
        self.contenders = remaining;
        self.iterations = end;
    }
}
