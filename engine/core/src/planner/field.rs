//! Variants side by side: who leads, and how far the others lag.

use super::Stage;
use crate::Goal;
use crate::stats::{Difference, Paired};

/// The chance that a job calls any variant worse than another when it is not.
const ERROR_BUDGET: f64 = 0.05;

pub(super) struct Runner {
    pub(super) variant: u32,
    pub(super) paired: Paired,
}

pub(super) struct Field {
    goal: Goal,
    /// Those with a valid value, the best mean first.
    pub(super) runners: Vec<Runner>,
    /// A position among the runners.
    leader: usize,
    /// One comparison's share of the error budget, which is split over all ordered pairs and looks.
    pub(super) tail: f64,
}

impl Field {
    pub(super) fn new(stage: Stage<'_>, contenders: &[u32], looks: usize) -> Self {
        let study = &stage.intent.study;
        let goal = study.goal;
        let runner = |&variant: &u32| Some(Runner { variant, paired: stage.paired(variant)? });
        let mut runners: Vec<_> = contenders.iter().filter_map(runner).collect();
        runners.sort_by(|a, b| {
            goal.merit(b.paired.estimate.mean).total_cmp(&goal.merit(a.paired.estimate.mean))
        });

        // The leader is who the others are held against, so a sure mean leads before a better one in doubt.
        let claim = |position: usize| {
            let paired = &runners[position].paired;
            let leeway = paired.leeway();
            let at_worst = goal
                .merit(paired.estimate.mean - leeway.below)
                .min(goal.merit(paired.estimate.mean + leeway.above));
            let is_sure = paired.estimate.withheld.is_none_or(|why| why.cause == crate::Doubt::NeverVaried);
            (paired.can_be_judged(), is_sure, at_worst)
        };
        let leader =
            (0..runners.len()).reduce(|best, next| if claim(next) > claim(best) { next } else { best });
        let pairs = study.variant_count as f64 * (study.variant_count - 1) as f64;
        Self { goal, leader: leader.unwrap_or(0), runners, tail: ERROR_BUDGET / (pairs * looks as f64) }
    }

    pub(super) fn leader(&self) -> Option<&Runner> {
        self.runners.get(self.leader)
    }

    /// How far each is behind the leader, the leader included.
    pub(super) fn lags(&self) -> impl Iterator<Item = (&Runner, Difference)> {
        self.runners.iter().map(|runner| {
            let leader = &self.runners[self.leader].paired;
            let lag = match self.goal {
                Goal::Maximize => leader.minus(&runner.paired),
                Goal::Minimize => runner.paired.minus(leader),
            };
            (runner, lag)
        })
    }
}

impl Goal {
    /// Higher is better.
    pub(super) fn merit(self, value: f64) -> f64 {
        if self == Self::Maximize { value } else { 0.0 - value }
    }
}
