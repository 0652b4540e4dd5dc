//! The rounds of a job with `rare_event`: an ordinary one, then those that scout, and then those that weigh.

use serde_json::Value;

use super::Round;
use crate::rare::{RareStudy, Scouting, Steering, Way};
use crate::stats::Weights;
use crate::{Drawn, FailureWay, Host, InputValue, Intent, RareEvent, Report, Stopped};

/// A weighing round makes the weighed iterations this many times as many, at least and at most.
const GROWTH: std::ops::RangeInclusive<f64> = 1.25..=4.0;
const INPUTS_SHOWN_MAX: usize = 12;

#[derive(Debug, Clone)]
pub(super) struct Pursuit {
    /// One for each of the user's variants.
    scoutings: Vec<Scouting>,
    /// For each of them, the last round that scouted.
    scouted: Vec<Option<Round>>,
}

impl Pursuit {
    pub(super) fn new(intent: &Intent, study: &RareStudy) -> Self {
        let scoutings =
            Vec::from_iter(intent.user_variants().map(|variant| Scouting::new(study.space(variant))));
        Self { scouted: vec![None; scoutings.len()], scoutings }
    }

    pub(super) fn learn(&mut self, study: &RareStudy, round: &Round, totals: &Report) {
        for (scouting, variant) in self.scoutings.iter_mut().zip(0..) {
            if let Some(report) = totals.variants.get(&study.scouting_number(variant)) {
                scouting.learn(study.space(variant), round.start, report.watched.column(0));
                self.scouted[variant as usize] = Some(round.clone());
            }
        }
    }

    /// What follows the iterations before `start`.
    pub(super) fn plan(
        &self,
        intent: &Intent,
        study: &RareStudy,
        totals: &Report,
        number: u32,
        start: u64,
    ) -> Result<Round, Stopped> {
        let short_end = start + study.round_iterations;
        if start == 0 {
            return Ok(Round::new(number, intent.user_variants().collect(), 0..short_end));
        }
        let scouts =
            |variant: u32| short_end <= study.scouting_end && !self.scoutings[variant as usize].is_settled();
        let number_of = |variant| {
            if scouts(variant) { study.scouting_number(variant) } else { study.weighing_number(variant) }
        };
        let end = match intent.study.pause_after(start) {
            _ if intent.user_variants().any(scouts) => short_end,
            Some(pause) => pause,
            None => self.weighing_end(intent, study, totals, start)?,
        };
        let steering: Steering = (0..).zip(self.scoutings.iter().map(|it| it.mixture.clone())).collect();
        Ok(Round {
            steering: serde_json::to_string(&steering).expect("a steering is plain data"),
            ..Round::new(number, intent.user_variants().map(number_of).collect(), start..end)
        })
    }

    pub(super) fn result(
        &self,
        intent: &Intent,
        study: &RareStudy,
        totals: &Report,
        variant: u32,
    ) -> RareEvent {
        let estimate = self.weights(study, totals, variant).map(|weights| weights.estimate());
        let interval = estimate.as_ref().and_then(|estimate| estimate.interval.as_ref().ok());
        let own = [variant, study.scouting_number(variant), study.weighing_number(variant)];
        let reports = own.iter().filter_map(|number| totals.variants.get(number));
        let ways = self.scoutings[variant as usize].ways.iter();
        RareEvent {
            metric: intent.metric_names[study.metric].clone(),
            probability: estimate.as_ref().map(|estimate| estimate.probability),
            error: interval.map(|interval| interval.error),
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
            withheld: estimate.as_ref().and_then(|estimate| estimate.interval.err()).map(str::to_owned),
            runs: reports.map(|report| report.iterations + report.probes.count()).sum(),
            ways: ways.map(|way| self.failure_way(intent, study, variant, way)).collect(),
        }
    }

    fn weighing_end(
        &self,
        intent: &Intent,
        study: &RareStudy,
        totals: &Report,
        start: u64,
    ) -> Result<u64, Stopped> {
        let last = intent.iterations();
        let wanted = match intent.study.target_error {
            None => last,
            Some(target) => {
                let more = |variant| {
                    let Some(weights) = self.weights(study, totals, variant) else {
                        return study.round_iterations;
                    };
                    let estimate = weights.estimate();
                    let shortfall =
                        estimate.interval.map_or(f64::MAX, |it| it.error / target.of(estimate.probability));
                    let growth = (shortfall * shortfall).clamp(*GROWTH.start(), *GROWTH.end());
                    if shortfall <= 1.0 { 0 } else { ((growth - 1.0) * weights.count() as f64) as u64 }
                };
                let most = intent.user_variants().map(more).max().filter(|&most| most > 0);
                start + most.ok_or(Stopped::TargetError)?
            }
        };
        if start < last { Ok(wanted.min(last)) } else { Err(Stopped::Iterations) }
    }

    fn weights<'a>(&self, study: &RareStudy, totals: &'a Report, variant: u32) -> Option<Weights<'a>> {
        let report = totals.variants.get(&study.weighing_number(variant))?;
        Weights::of(report, self.scoutings[variant as usize].mixture.ordinary_share())
    }

    /// A planner has no files, so a job that draws from one gets no values here.
    fn failure_way(&self, intent: &Intent, study: &RareStudy, variant: u32, way: &Way) -> FailureWay {
        let sources = &study.space(variant).sources;
        let mut inputs = Vec::from_iter(0..intent.input_names.len());
        inputs.retain(|&input| sources[input].len() == 1);
        let distance = |input: usize| way.scores[sources[input].start].abs();
        inputs.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
        inputs.truncate(INPUTS_SHOWN_MAX);
        let chunk = intent.chunk_of(variant, way.iteration, self.scouted[variant as usize].as_ref());
        let named = |input: usize, value: InputValue<'_>| -> (String, Value) {
            (intent.input_names[input].clone(), value.to_json())
        };
        let values = chunk.and_then(|chunk| {
            let of =
                |drawn: Drawn<'_>| inputs.iter().map(|&input| named(input, drawn.get(input, 0))).collect();
            intent.with_inputs_of(&chunk, &Host::default(), of).ok()
        });
        FailureWay {
            share: way.share.mean,
            low: way.share.interval.map_or(0.0, |interval| interval.low),
            high: way.share.interval.map_or(1.0, |interval| interval.high),
            iteration: way.iteration,
            inputs: values.unwrap_or_default(),
        }
    }
}
