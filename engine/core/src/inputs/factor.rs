//! How to turn independent normal scores into those of correlated inputs.

use std::sync::OnceLock;

use crate::lanes::dot;
use crate::random::{CHI_SQUARED, Curve, Fixed, Law, student_t_rank};

/// Rounding that a perfect correlation may leave behind.
const TOLERANCE: f64 = 1e-12;

/// A Cholesky factor.
#[derive(Debug, Default)]
pub(super) struct Factor {
    /// For each member, its weights on the members up to and including itself.
    rows: Vec<Vec<f64>>,
}

/// Sets one correlated input's score, and moves the others as far as that tells about them.
#[derive(Debug)]
pub(super) struct Hold {
    pub(super) input: usize,
    /// By input.
    gains: Vec<(usize, f64)>,
}

/// Divides correlated scores by one common draw, so that their extremes come together.
#[derive(Debug)]
pub(super) struct StudentCopula {
    pub(super) df: f64,
    mixing: Fixed,
    to_score: OnceLock<Curve>,
}

impl Factor {
    /// Factors a matrix with ones on its diagonal, or gives the first row at which that is impossible.
    pub(super) fn new(size: usize, coefficient: impl Fn(usize, usize) -> f64) -> Result<Self, usize> {
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for row in 0..size {
            let mut weights = Vec::new();
            for (column, earlier) in rows.iter().enumerate() {
                let rest = coefficient(row, column) - dot(&weights, earlier);
                if earlier[column] == 0.0 && rest.abs() > TOLERANCE.sqrt() {
                    return Err(row);
                }
                weights.push(if earlier[column] == 0.0 { 0.0 } else { rest / earlier[column] });
            }
            let rest = 1.0 - dot(&weights, &weights);
            if rest < -TOLERANCE {
                return Err(row);
            }
            weights.push(if rest > TOLERANCE { rest.sqrt() } else { 0.0 });
            rows.push(weights);
        }
        Ok(Self { rows })
    }

    /// Mixes the columns of those `members` that `is_due` picks, which must be correlated with no other.
    pub(super) fn mix(&self, members: &[usize], is_due: impl Fn(usize) -> bool, columns: &mut [Vec<f64>]) {
        // Last row first: each row reads only earlier ones, which are then still unmixed.
        for (row, weights) in self.rows.iter().enumerate().rev().filter(|&(row, _)| is_due(members[row])) {
            let (earlier, rest) = columns.split_at_mut(members[row]);
            let mixed = &mut rest[0];
            mixed.iter_mut().for_each(|value| *value *= weights[row]);
            for (&weight, &member) in weights[..row].iter().zip(members).filter(|(w, _)| **w != 0.0) {
                mixed.iter_mut().zip(&earlier[member]).for_each(|(value, source)| *value += weight * source);
            }
        }
    }

    /// Applied in order, they give a fresh draw of the `members` under the condition that the held ones are as given.
    pub(super) fn holds(&self, members: &[usize], is_held: impl Fn(usize) -> bool) -> Vec<Hold> {
        let held = Vec::from_iter((0..members.len()).filter(|&row| is_held(members[row])));
        let covariance = |a: &Vec<f64>| self.rows.iter().map(|b| dot(a, b)).collect();
        let mut covariances: Vec<Vec<f64>> =
            self.rows.iter().filter(|_| !held.is_empty()).map(covariance).collect();
        let hold = |row: usize| {
            let own = covariances[row].clone();
            let gains =
                Vec::from_iter(own.iter().map(|it| if own[row] > TOLERANCE { it / own[row] } else { 0.0 }));
            for (covariances, gain) in covariances.iter_mut().zip(&gains) {
                covariances.iter_mut().zip(&own).for_each(|(covariance, own)| *covariance -= gain * own);
            }
            let moved = members
                .iter()
                .copied()
                .zip(gains)
                .filter(|&(member, gain)| gain != 0.0 && member != members[row]);
            Hold { input: members[row], gains: moved.collect() }
        };
        held.iter().copied().map(hold).collect()
    }
}

impl Hold {
    pub(super) fn apply(&self, wanted: &[f64], columns: &mut [Vec<f64>]) {
        let fresh = std::mem::replace(&mut columns[self.input], wanted.to_vec());
        for &(other, gain) in &self.gains {
            let changes = wanted.iter().zip(&fresh).map(|(wanted, fresh)| wanted - fresh);
            columns[other].iter_mut().zip(changes).for_each(|(score, change)| *score += gain * change);
        }
    }
}

impl StudentCopula {
    pub(super) fn new(df: f64) -> Self {
        Self { df, mixing: Fixed::new(Law::Family(&CHI_SQUARED, [df; 4])), to_score: OnceLock::new() }
    }

    /// Turns the common draw's scores into the factors that make normal scores Student's t.
    pub(super) fn to_factors(&self, scores: &mut [f64]) {
        scores.iter_mut().for_each(|score| *score = (self.df / self.mixing.at_score(*score)).sqrt());
    }

    pub(super) fn stretch(&self, scores: &mut [f64], factors: &[f64]) {
        let exact = |value: f64| student_t_rank(self.df, value).score();
        let curve = self.to_score.get_or_init(|| Curve::new(exact));
        scores.iter_mut().zip(factors).for_each(|(score, factor)| *score = curve.at(*score * factor, exact));
    }
}
