//! Variants side by side: who leads, and how far the others lag.

use super::stage::{Compliance, Stage};
use crate::stats::{Contender, Gap};
use crate::{Doubt, Goal};

pub(super) struct Runner {
    pub(super) variant: u32,
    pub(super) contender: Contender,
    pub(super) compliance: Compliance,
}

pub(super) struct Field {
    goal: Goal,
    /// Those with a valid value that fail no constraint, the best first.
    pub(super) runners: Vec<Runner>,
    /// A position among the runners.
    leader: usize,
    risk: f64,
}

impl Field {
    pub(super) fn new(stage: Stage<'_>, contenders: &[u32]) -> Self {
        let goal = stage.intent.study.goal;
        let runner = |&variant: &u32| {
            let compliance =
                Some(stage.compliance(variant)).filter(|&compliance| compliance != Compliance::Fails)?;
            Some(Runner { variant, contender: stage.contender(variant)?, compliance })
        };
        let mut runners: Vec<_> = contenders.iter().filter_map(runner).collect();
        runners.sort_by(|a, b| goal.merit(b.contender.value()).total_cmp(&goal.merit(a.contender.value())));

        // The leader is who the others are held against, so a sure figure leads before a better one in doubt.
        let claim = |position: usize| {
            let Runner { contender, compliance, .. } = &runners[position];
            let leeway = contender.leeway();
            let at_worst = goal
                .merit(contender.value() - leeway.below)
                .min(goal.merit(contender.value() + leeway.above));
            let is_sure = contender.withheld().is_none_or(|why| why.cause == Doubt::NeverVaried);
            (*compliance, contender.can_be_judged(), is_sure, at_worst)
        };
        let leader =
            (0..runners.len()).reduce(|best, next| if claim(next) > claim(best) { next } else { best });
        Self { goal, leader: leader.unwrap_or(0), runners, risk: stage.risks.of_comparison }
    }

    pub(super) fn leader(&self) -> Option<&Runner> {
        self.runners.get(self.leader)
    }

    /// How far each is behind the leader, the leader included. Nothing is decided against one that may fail a constraint.
    pub(super) fn lags(&self) -> impl Iterator<Item = (&Runner, Gap)> {
        self.runners.iter().map(|runner| {
            let leader = &self.runners[self.leader];
            let lag = match self.goal {
                Goal::Maximize => leader.contender.minus(&runner.contender, self.risk),
                Goal::Minimize | Goal::Closest => runner.contender.minus(&leader.contender, self.risk),
            };
            let is_binding = leader.compliance == Compliance::Meets;
            (runner, if is_binding { lag } else { lag.without_decisions() })
        })
    }

    /// Whether one that could win may or may not meet a constraint.
    pub(super) fn awaits_constraint(&self) -> bool {
        let is_unsure = |runner: &Runner| runner.compliance == Compliance::Unsure;
        self.runners.iter().any(is_unsure)
            && self.lags().any(|(runner, lag)| is_unsure(runner) && !lag.is_shown_positive())
    }
}

impl Goal {
    /// Higher is better.
    pub(super) fn merit(self, value: f64) -> f64 {
        if self == Self::Maximize { value } else { 0.0 - value }
    }
}
