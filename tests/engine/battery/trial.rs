//! Puts one loss to the question that users ask of it: is insuring against it worth the premium?

use std::fmt;

use muster_engine::JobResult;

use super::losses::Loss;

const UPKEEP: f64 = 5000.0;
/// Each loss is scaled to this mean.
const LOSS: f64 = 2000.0;

/// A job that costs the upkeep and either the loss or a premium.
pub(super) fn job(loss: &Loss, seed: u64, rule: &str) -> String {
    let scale = LOSS / loss.mean.unwrap_or(1.0);
    let Loss { setup, expression, .. } = loss;
    format!(
        "seed = {seed}\n{rule}\ngoal = 'minimize'\nobjective = 'cost'\n{setup}\
         inputs.upkeep.normal = {{ mean = {UPKEEP}, std_dev = 300 }}\ninputs.premium = 0\ninputs.cover = 0\n\
         metrics.cost = 'upkeep + premium + (1 - cover) * {scale:e} * ({expression})'\n\
         variants.insured.inputs = {{ premium = {}, cover = 1 }}\n",
        premium(seed)
    )
}

/// Insuring pays in every other seed, so that luck in either direction can name the wrong winner.
fn premium(seed: u64) -> f64 {
    if seed.is_multiple_of(2) { 0.6 * LOSS } else { 1.4 * LOSS }
}

/// Counts of seeds.
#[derive(Debug, Default)]
pub(super) struct Score {
    pub(super) seeds: u64,
    pub(super) intervals: u64,
    missed_means: u64,
    missed_deltas: u64,
    missed_slopes: u64,
    pub(super) winners: u64,
    pub(super) wrong_winners: u64,
}

impl Score {
    pub(super) fn add(&mut self, loss: &Loss, seed: u64, result: &JobResult) {
        let misses = |low: f64, high: f64, truth: f64| loss.mean.is_none() || !(low..=high).contains(&truth);
        let cost = &result.variants[0].metrics["cost"];
        let delta = result.variants[1].delta.unwrap();
        self.seeds += 1;
        if let Some((low, high)) = cost.low.zip(cost.high) {
            self.intervals += 1;
            self.missed_means += u64::from(misses(low, high, UPKEEP + LOSS));
        }
        if let Some((mean, error)) = delta.mean.zip(delta.error) {
            self.missed_deltas += u64::from(misses(mean - error, mean + error, premium(seed) - LOSS));
        }
        if let Some((low, high)) = result.sensitivity.get("cover").and_then(|slope| slope.low.zip(slope.high))
        {
            self.missed_slopes += u64::from(misses(low, high, -LOSS));
        }
        if let Some(winner) = &result.winner {
            self.winners += 1;
            self.wrong_winners +=
                u64::from(loss.mean.is_none() || (winner == "insured") != (premium(seed) < LOSS));
        }
    }

    pub(super) fn missed(&self) -> u64 {
        self.missed_means.max(self.missed_deltas).max(self.missed_slopes)
    }

    pub(super) fn percent(&self, count: u64) -> f64 {
        100.0 * count as f64 / self.seeds as f64
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [intervals, missed, winners, wrong] =
            [self.intervals, self.missed(), self.winners, self.wrong_winners]
                .map(|count| self.percent(count));
        write!(out, "{intervals:.0} / {missed:.1} | {winners:.0} / {wrong:.1}")
    }
}
