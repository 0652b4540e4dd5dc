//! A finished job's ranks, ties, differences and winner.

use std::collections::BTreeSet;

use super::caveats::listed;
use super::field::Field;
use super::stage::{Compliance, Stage};
use super::{BASELINE, Planner};
use crate::intent::Statistic;
use crate::stats::Contender;
use crate::{Delta, VariantResult};

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) winner: Option<String>,
    pub(super) why_no_winner: Option<String>,
    /// No variant could win, however long the job ran on.
    pub(super) is_undecidable: bool,
}

pub(super) const NO_DIFFERENCE: Delta = Delta { mean: Some(0.0), error: Some(0.0), withheld: None };

pub(super) fn difference(stage: Stage<'_>, ours: Option<&Contender>, theirs: Option<&Contender>) -> Delta {
    ours.zip(theirs)
        .map(|(ours, theirs)| ours.minus(theirs, stage.risks.of_comparison).delta())
        .unwrap_or_default()
}

/// Each variant's objective minus that of `other`, over the iterations that both ran.
fn differences_to(planner: &Planner, other: u32) -> impl Iterator<Item = Delta> {
    let measured = planner.measuring().contender(other);
    (0..planner.intent.study.variant_count as u32).map(move |variant| {
        let theirs = match &planner.race {
            Some(race) if !planner.measured.variants.contains_key(&variant) => {
                race.dropped.get(&variant).and_then(|end| race.remembered[end].contenders.get(&other))
            }
            _ => measured.as_ref(),
        };
        if variant == other && theirs.is_some() {
            return NO_DIFFERENCE;
        }
        let stage = planner.stage_of(variant);
        difference(stage, stage.contender(variant).as_ref(), theirs)
    })
}

/// Whether its objective has invalid iterations that could have come out as anything.
fn cannot_be_judged(planner: &Planner, objective: Statistic, variant: u32) -> bool {
    let is_of_means = matches!(objective, Statistic::Mean(_) | Statistic::Ratio { .. });
    let is_open = |stage: Stage<'_>, metric: usize| {
        stage
            .evidence(variant, metric)
            .is_none_or(|seen| seen.invalid() > 0 && !(is_of_means && seen.is_probability()))
    };
    let raced = planner.race.as_ref().map(|race| race.stage(&planner.intent));
    let stages = raced.into_iter().chain([planner.measuring()]);
    let mut ran = stages.filter(|stage| stage.totals.variants.contains_key(&variant));
    ran.any(|stage| objective.metrics().into_iter().any(|metric| is_open(stage, metric)))
}

pub(super) fn rank(planner: &Planner, objective: Statistic, results: &mut [VariantResult]) -> Verdict {
    let race = planner.race.as_ref();
    let everyone: Vec<u32> = (0..results.len() as u32).collect();
    let fails = |&variant: &u32| planner.stage_of(variant).compliance(variant) == Compliance::Fails;
    let failing = BTreeSet::from_iter(everyone.iter().copied().filter(fails));
    let is_unjudged =
        |variant: &u32| !failing.contains(variant) && cannot_be_judged(planner, objective, *variant);
    let unjudged = BTreeSet::from_iter(everyone.iter().copied().filter(is_unjudged));
    let has_mean = |variant: u32| planner.stage_of(variant).estimate(variant).is_some();
    for ((result, delta), variant) in results.iter_mut().zip(differences_to(planner, BASELINE)).zip(0..) {
        result.delta = Some(delta);
        result.tied_with_best = Some(unjudged.contains(&variant) && has_mean(variant));
    }

    let contenders = race.map_or(&everyone, |race| &race.contenders);
    let field = Field::new(planner.measuring(), contenders);
    let mut order = Vec::new();
    let mut behind = Vec::new();
    let mut doubts = Doubts::default();
    for (runner, lag) in field.lags() {
        if lag.is_shown_positive() {
            behind.push(runner.variant);
            continue;
        }
        order.push(runner.variant);
        let result = &mut results[runner.variant as usize];
        result.tied_with_best = Some(true);
        doubts.leeway.extend((runner.contender.leeway().wider() > 0.0).then_some(runner.variant));
        doubts.withheld.extend(lag.withheld.map(|_| runner.variant));
        doubts.unsure.extend((runner.compliance == Compliance::Unsure).then_some(runner.variant));
    }
    // The luckiest of several equals overstates its mean. Letting the race order them keeps the
    // fresh figures of whoever comes first free of that choice.
    if let Some(race) = race {
        let raced = Field::new(race.stage(&planner.intent), &order);
        order = raced.runners.iter().map(|runner| runner.variant).collect();
    }
    order.sort_by_key(|variant| doubts.unsure.contains(variant));
    order.extend(behind);
    // If every variant fails its constraints, the best of those comes first.
    let best = order.first().copied().unwrap_or_else(|| rest(planner, results, &[])[0]);
    for (result, gap) in results.iter_mut().zip(differences_to(planner, best)) {
        result.gap_to_best = Some(gap);
    }
    let mut rest = rest(planner, results, &order);
    rest.sort_by_key(|variant| failing.contains(variant));
    order.extend(rest);
    for (&variant, rank) in order.iter().zip(1..) {
        results[variant as usize].rank = Some(rank);
    }
    doubts.dropped_too_soon = dropped_too_soon(planner, results, best);
    doubts.dropped_too_soon.retain(|variant| !failing.contains(variant));
    doubts.do_all_fail = failing.len() == results.len();
    for &variant in &doubts.dropped_too_soon {
        results[variant as usize].tied_with_best = Some(true);
    }
    verdict(results, &unjudged, &doubts)
}

/// Those that lost to a `best` which has since shown a rare side, costly enough to undo their gap.
fn dropped_too_soon(planner: &Planner, results: &[VariantResult], best: u32) -> Vec<u32> {
    let Some((race, now)) = planner.race.as_ref().zip(planner.measuring().contender(best)) else {
        return Vec::new();
    };
    let goal = planner.intent.study.goal;
    let was_too_soon = |(&variant, end): (&u32, &u64)| {
        let then = race.remembered[end].contenders.get(&best).filter(|then| now.outgrows(then))?;
        let gap = results[variant as usize].gap_to_best?.mean?;
        // The baseline runs on, so its gap is already that of the fresh iterations.
        let since = if variant == BASELINE { 0.0 } else { now.value() - then.value() };
        (goal.merit(gap - since) >= 0.0).then_some(variant)
    };
    race.dropped.iter().filter_map(was_too_soon).collect()
}

/// Those who dropped out ran different iterations, so their paired gaps compare better than their means.
fn rest(planner: &Planner, results: &[VariantResult], placed: &[u32]) -> Vec<u32> {
    let best_delta = placed.first().and_then(|&best| results[best as usize].delta?.mean).unwrap_or(0.0);
    let standing = |variant: u32| {
        let result = &results[variant as usize];
        let gap =
            result.gap_to_best.and_then(|gap| gap.mean).or_else(|| Some(result.delta?.mean? - best_delta));
        gap.map_or(f64::NEG_INFINITY, |gap| planner.intent.study.goal.merit(gap))
    };
    let placed: BTreeSet<_> = placed.iter().collect();
    let mut rest: Vec<u32> = (0..results.len() as u32).filter(|variant| !placed.contains(variant)).collect();
    rest.sort_by(|&a, &b| standing(b).total_cmp(&standing(a)));
    rest
}

/// Variants that are tied with the leader for another reason than being near it.
#[derive(Default)]
struct Doubts {
    /// Probabilities with invalid iterations.
    leeway: Vec<u32>,
    withheld: Vec<u32>,
    dropped_too_soon: Vec<u32>,
    /// Not shown to meet the constraints.
    unsure: Vec<u32>,
    do_all_fail: bool,
}

fn verdict(results: &[VariantResult], unjudged: &BTreeSet<u32>, doubts: &Doubts) -> Verdict {
    let names =
        |variants: &[u32]| listed(variants.iter().map(|&variant| results[variant as usize].name.as_str()));
    if !unjudged.is_empty() {
        let why = format!(
            "no variant can win: the objective is invalid in some iterations of {}, and those could have come \
             out as anything; give them a value, as in `if(invalid(x), 0, x)`",
            names(&Vec::from_iter(unjudged.iter().copied()))
        );
        return Verdict { why_no_winner: Some(why), is_undecidable: true, ..Verdict::default() };
    }
    let tied: Vec<_> = results.iter().filter(|result| result.tied_with_best == Some(true)).collect();
    if let ([winner], []) = (tied.as_slice(), doubts.unsure.as_slice()) {
        return Verdict { winner: Some(winner.name.clone()), ..Verdict::default() };
    }
    let why_no_winner = if doubts.do_all_fail {
        Some("no winner: no variant meets `subject_to`".to_owned())
    } else if !doubts.unsure.is_empty() {
        Some(format!(
            "no winner yet: it takes more iterations to tell whether `subject_to` holds for {}",
            names(&doubts.unsure)
        ))
    } else if !doubts.dropped_too_soon.is_empty() {
        Some(format!(
            "no winner: a rare, costly event showed only after {} had dropped out; set `rarest_event` lower, \
             or use `strategy = \"all\"`",
            names(&doubts.dropped_too_soon)
        ))
    } else if !doubts.withheld.is_empty() {
        Some(format!(
            "no winner yet: draws that have come up too seldom could change the rank of {}",
            names(&doubts.withheld)
        ))
    } else if !doubts.leeway.is_empty() {
        Some(format!(
            "no winner: the invalid iterations of {} could change the outcome",
            names(&doubts.leeway)
        ))
    } else {
        None
    };
    Verdict { winner: None, why_no_winner, is_undecidable: !doubts.dropped_too_soon.is_empty() }
}
