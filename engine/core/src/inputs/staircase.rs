//! How the correlation of two inputs follows from that of their normal scores.
//!
//! An input is a rising or falling function of its score, taken here as a staircase. Expanded in Hermite
//! polynomials, two such functions have a covariance that is a power series in the scores' correlation.
//! A t copula is a mixture of normal ones, each at its own scale.

use std::f64::consts::PI;

use crate::random::{
    CHI_SQUARED, Law, Outcome, Rank, density_at, rank_of, root_between, score_of, student_t_at,
};

const REACH: f64 = 14.0;
const STEPS_PER_SCORE: f64 = 64.0;
const TERMS: usize = 128;
/// If more than this share of the variance lies beyond [`FAR`], there may be no end to it.
const FAR_SHARE_MAX: f64 = 1e-3;
const FAR: f64 = 13.0;
/// Up to this correlation of scores, the terms left out weigh nothing.
const CONVERGED: f64 = 0.9;
/// A coefficient that was rounded may lie this far beyond what can be had.
const ROUNDING: f64 = 1e-4;

/// With a mean of 0 and a variance of 1.
pub(super) struct Staircase {
    /// The scores at which it steps, ascending.
    edges: Vec<f64>,
    /// One more than the edges.
    values: Vec<f64>,
    /// For each scale of the mixture, the coefficients times the root of that scale's weight.
    expansion: Vec<[f64; TERMS]>,
}

pub(super) enum Unfit {
    NeverVaries,
    NoVariance,
}

/// The coefficients that two inputs can have.
pub(super) struct Reach {
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Staircase {
    pub(super) fn of_curve(at_score: impl Fn(f64) -> f64, df: Option<f64>) -> Result<Self, Unfit> {
        let steps = (REACH * STEPS_PER_SCORE) as i32;
        let values = (-steps..=steps).map(|step| at_score(f64::from(step) / STEPS_PER_SCORE)).collect();
        let edges = (-steps..steps).map(|step| (f64::from(step) + 0.5) / STEPS_PER_SCORE).collect();
        Self::new(edges, values, df)
    }

    /// Outcomes that lie very close together become one step, at their mean.
    pub(super) fn of_outcomes(
        outcomes: impl Iterator<Item = Outcome>,
        df: Option<f64>,
    ) -> Result<Self, Unfit> {
        let mut steps: Vec<Outcome> = Vec::new();
        let mut open_until = 0.0;
        for outcome in outcomes.filter(|outcome| outcome.to > outcome.from) {
            match steps.last_mut().filter(|_| outcome.to <= open_until) {
                Some(step) => {
                    step.value +=
                        (outcome.value - step.value) * (outcome.to - outcome.from) / (outcome.to - step.from);
                    step.to = outcome.to;
                }
                None => {
                    open_until = rank_of(score_of(outcome.from) + 1.0 / STEPS_PER_SCORE);
                    steps.push(outcome);
                }
            }
        }
        let edges = steps.iter().skip(1).map(|step| score_of(step.from)).collect();
        Self::new(edges, steps.iter().map(|step| step.value).collect(), df)
    }

    fn new(edges: Vec<f64>, mut values: Vec<f64>, df: Option<f64>) -> Result<Self, Unfit> {
        let chances = chances(&edges, 1.0);
        let middle = values[edges.partition_point(|&edge| edge < 0.0)];
        values.iter_mut().for_each(|value| *value -= middle);
        let mean = dot(&chances, &values);
        let squares = Vec::from_iter(
            values.iter().zip(&chances).map(|(value, chance)| (value - mean) * chance * (value - mean)),
        );
        let variance: f64 = squares.iter().sum();
        let is_far = |step: usize| {
            edges.get(step).is_some_and(|&edge| edge < -FAR) || step > 0 && edges[step - 1] > FAR
        };
        let far: f64 = (0..squares.len()).filter(|&step| is_far(step)).map(|step| squares[step]).sum();
        if variance == 0.0 {
            return Err(Unfit::NeverVaries);
        }
        if !variance.is_finite() || far > FAR_SHARE_MAX * variance {
            return Err(Unfit::NoVariance);
        }
        values.iter_mut().for_each(|value| *value = (*value - mean) / variance.sqrt());
        let expansion = match df {
            None => vec![expand(&edges, &values, 1.0, 1.0)],
            Some(df) => expand_under_t(&edges, &values, df),
        };
        Ok(Self { edges, values, expansion })
    }

    /// The correlation of scores that gives the two this correlation.
    pub(super) fn solve(&self, other: &Self, wanted: f64) -> Result<f64, Reach> {
        let mut series = [0.0; TERMS];
        for (ours, theirs) in self.expansion.iter().zip(&other.expansion) {
            (0..TERMS).for_each(|power| series[power] += ours[power] * theirs[power]);
        }
        // The correlation falls with that of the scores if just one of the two does.
        let sign = series[1].signum();
        let truncated = |of_scores: f64| series.iter().rev().fold(0.0, |rest, term| term + of_scores * rest);
        let solve = |limit: f64, at: &dyn Fn(f64) -> f64| {
            root_between(-limit, limit, |of_scores| sign * (at(of_scores) - wanted))
        };
        if (truncated(-CONVERGED) - wanted) * (truncated(CONVERGED) - wanted) < 0.0 {
            return Ok(solve(CONVERGED, &truncated));
        }
        let [opposed, aligned] = [-1.0, 1.0].map(|end| self.in_lockstep(other, end));
        let reach = Reach { least: opposed.min(aligned), most: opposed.max(aligned) };
        let whole = |of_scores: f64| {
            let left_out = if of_scores < 0.0 { opposed - truncated(-1.0) } else { aligned - truncated(1.0) };
            truncated(of_scores) + left_out * left_out_share(of_scores.abs())
        };
        match wanted {
            _ if wanted < reach.least - ROUNDING || wanted > reach.most + ROUNDING => Err(reach),
            _ if wanted <= reach.least + 1e-9 => Ok(-sign),
            _ if wanted >= reach.most - 1e-9 => Ok(sign),
            _ => Ok(solve(1.0, &whole)),
        }
    }

    /// The correlation when the other's score is ours times `sign`.
    fn in_lockstep(&self, other: &Self, sign: f64) -> f64 {
        let mut edges =
            Vec::from_iter(self.edges.iter().copied().chain(other.edges.iter().map(|edge| sign * edge)));
        edges.sort_by(f64::total_cmp);
        let value_at = |staircase: &Self, score: f64| {
            staircase.values[staircase.edges.partition_point(|&edge| edge < score)]
        };
        let inner = edges.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let middles = [f64::NEG_INFINITY].into_iter().chain(inner).chain([f64::INFINITY]);
        let products =
            Vec::from_iter(middles.map(|score| value_at(self, score) * value_at(other, sign * score)));
        dot(&chances(&edges, 1.0), &products)
    }
}

/// How much of the terms that are left out remains. Those of a step fall with their power to the 1.5.
fn left_out_share(of_scores: f64) -> f64 {
    let decay = (-(TERMS as f64) * libm::log(of_scores)).min(700.0);
    libm::exp(-decay) - (PI * decay).sqrt() * libm::erfc(decay.sqrt())
}

/// Sums over the scores of the chi-squared draw that scales the normal ones.
fn expand_under_t(edges: &[f64], values: &[f64], df: f64) -> Vec<[f64; TERMS]> {
    const SPACING: f64 = 0.5;
    let edges = Vec::from_iter(edges.iter().map(|&edge| student_t_at(df, Rank::of_score(edge))));
    let mixing = Law::Family(&CHI_SQUARED, [df; 4]);
    let scores = (-24..=14).map(|node| SPACING * f64::from(node));
    scores
        .map(|score| {
            expand(&edges, values, (mixing.at_score(score) / df).sqrt(), SPACING * density_at(score))
        })
        .collect()
}

fn expand(edges: &[f64], values: &[f64], scale: f64, weight: f64) -> [f64; TERMS] {
    let mut terms = [0.0; TERMS];
    terms[0] = dot(&chances(edges, scale), values);
    let roots: [f64; TERMS] = std::array::from_fn(|power| (power as f64).sqrt());
    let inverses = roots.map(f64::recip);
    for (edge, pair) in edges.iter().zip(values.windows(2)) {
        let edge = edge * scale;
        // The jump, times the density at its edge, times each orthonormal polynomial there.
        let mut current = (pair[1] - pair[0]) * density_at(edge);
        let mut previous = 0.0;
        for power in (1..TERMS).take(if current == 0.0 { 0 } else { TERMS }) {
            terms[power] += current * inverses[power];
            let next = (edge * current - roots[power - 1] * previous) * inverses[power];
            previous = std::mem::replace(&mut current, next);
        }
    }
    terms.map(|term| term * weight.sqrt())
}

/// Of each step, precise in both tails.
fn chances(edges: &[f64], scale: f64) -> Vec<f64> {
    let scaled = edges.iter().map(|edge| edge * scale);
    let ends = Vec::from_iter([f64::NEG_INFINITY].into_iter().chain(scaled).chain([f64::INFINITY]));
    let chance = |from: f64, to: f64| {
        if from > 0.0 { rank_of(-from) - rank_of(-to) } else { rank_of(to) - rank_of(from) }
    };
    ends.windows(2).map(|pair| chance(pair[0], pair[1])).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
