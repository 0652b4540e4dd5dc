//! Who leads, who is tied, and in what order the rest follow.

use super::{BASELINE, Planner};
use crate::intent::Study;
use crate::stats::{Difference, Paired, TAIL};
use crate::{Delta, Goal, Report, VariantResult};

/// The chance that a job calls any variant worse than another when it is not.
const ERROR_BUDGET: f64 = 0.05;

/// The variants that can still win, best first.
pub(super) struct Field<'a> {
    goal: Goal,
    runners: Vec<(u32, f64, Paired<'a>)>,
    /// One comparison's share of the error budget, which is split over all ordered pairs and looks.
    pub(super) tail: f64,
}

impl<'a> Field<'a> {
    /// Leaves out variants with invalid iterations: their means describe only the rest.
    pub(super) fn new(study: &Study, totals: &'a Report, contenders: &[u32], looks: usize) -> Self {
        let runner = |&variant: &u32| {
            let (report, objective) =
                (totals.variants.get(&variant).filter(|r| r.invalid == 0)?, study.objective?);
            let mean = report.metrics[objective].sum.over(report.valid().into());
            Some((variant, mean, Paired::of(report, objective)?))
        };
        let mut runners: Vec<_> = contenders.iter().filter_map(runner).collect();
        runners.sort_by(|a, b| merit(study.goal, b.1).total_cmp(&merit(study.goal, a.1)));
        let pairs = study.variant_count as f64 * (study.variant_count - 1) as f64;
        Self { goal: study.goal, runners, tail: ERROR_BUDGET / (pairs * looks as f64) }
    }

    pub(super) fn leader(&self) -> Option<u32> {
        self.runners.first().map(|runner| runner.0)
    }

    pub(super) fn leading_mean(&self) -> f64 {
        self.runners.first().map_or(0.0, |runner| runner.1)
    }

    /// How far each is behind the leader, the leader included.
    pub(super) fn lags(&self) -> impl Iterator<Item = (u32, Difference)> {
        self.runners.iter().map(|(variant, _, paired)| {
            let leader = &self.runners[0].2;
            (*variant, if self.goal == Goal::Maximize { leader.minus(paired) } else { paired.minus(leader) })
        })
    }
}

/// Higher is better.
fn merit(goal: Goal, value: f64) -> f64 {
    if goal == Goal::Maximize { value } else { 0.0 - value }
}

/// One variant's objective minus another's, in `totals` where both ran the same iterations.
pub(super) fn difference(study: &Study, totals: &Report, variant: u32, other: u32) -> Delta {
    let paired = |variant| Paired::of(totals.variants.get(&variant)?, study.objective?);
    let Some((ours, theirs)) = paired(variant).zip(paired(other)) else { return Delta::default() };
    let difference = ours.minus(&theirs);
    let error = if variant == other { Some(0.0) } else { difference.margin(TAIL) };
    Delta {
        mean: Some(difference.mean).filter(|x| x.is_finite()),
        error: error.filter(|x| x.is_finite()),
        withheld: None,
    }
}

pub(super) fn delta(study: &Study, totals: &Report, variant: u32) -> Delta {
    difference(study, totals, variant, BASELINE)
}

/// Fills in a finished job's ranks, ties and deltas, and gives its winner.
pub(super) fn rank(planner: &Planner, results: &mut [VariantResult]) -> Option<String> {
    let (study, race) = (&planner.intent.study, planner.race.as_ref());
    let everyone: Vec<u32> = (0..results.len() as u32).collect();
    for (result, variant) in results.iter_mut().zip(0..) {
        let when_dropped = race.and_then(|race| race.dropped.get(&variant)).copied();
        result.delta = Some(when_dropped.unwrap_or_else(|| delta(study, &planner.measured, variant)));
        result.tied_with_best = Some(false);
    }

    let contenders = race.map_or(&everyone, |race| &race.contenders);
    let field = Field::new(study, &planner.measured, contenders, race.map_or(1, |race| race.looks()));
    let (mut order, mut behind) = (Vec::new(), Vec::new());
    for (variant, lag) in field.lags() {
        let is_tied = lag.margin(field.tail).is_none_or(|margin| lag.mean <= margin);
        results[variant as usize].tied_with_best = Some(is_tied);
        if is_tied { &mut order } else { &mut behind }.push(variant);
    }
    // The luckiest of several equals overstates its mean. Letting the race order them keeps the
    // fresh figures of whoever comes first free of that choice.
    if let Some(race) = race {
        order = Field::new(study, &race.totals, &order, 1).runners.iter().map(|runner| runner.0).collect();
    }
    let order: Vec<usize> = order.into_iter().chain(behind).map(|variant| variant as usize).collect();

    // Those who dropped out ran different iterations, so their paired deltas compare better than their means.
    let mut rest: Vec<usize> = (0..results.len()).collect();
    let finalists: std::collections::BTreeSet<_> = order.iter().collect();
    rest.retain(|variant| !finalists.contains(variant));
    let standing = |result: &VariantResult| {
        let objective = study.objective.and_then(|objective| result.metrics.values().nth(objective));
        let figure = result.delta.and_then(|delta| delta.mean).or(objective.and_then(|metric| metric.mean));
        (result.invalid == 0, figure.map_or(f64::NEG_INFINITY, |figure| merit(study.goal, figure)))
    };
    rest.sort_by(|&a, &b| {
        let (a, b) = (standing(&results[a]), standing(&results[b]));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    for (variant, rank) in order.into_iter().chain(rest).zip(1..) {
        results[variant].rank = Some(rank);
    }

    let mut tied = results.iter().filter(|result| result.tied_with_best == Some(true));
    tied.next().filter(|_| tied.next().is_none()).map(|winner| winner.name.clone())
}
