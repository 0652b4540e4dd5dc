//! The error of a mean, from a few independent parts of it: buckets of iterations, or scrambles.

use super::unseen::{lean, skew};
use super::{Margins, critical};

/// A job that stops at a target stops on the look whose 16 scrambles happen to agree best. For normal errors that
/// fall by any factor from √2 to 2.8 a look, this much more gives 95% again, wherever the target lies.
const STOPPING_ALLOWANCE: f64 = 1.1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Scatter {
    pub(crate) standard_error: f64,
    pub(super) df: u64,
    /// How far the most lopsided part moves the mean.
    pub(super) lean: Margins,
}

impl Scatter {
    /// Each is how far one part pulls the mean from where it is.
    pub(crate) fn of(pulls: &[f64]) -> Self {
        let parts = pulls.len() as f64;
        let length = pulls.iter().fold(0.0, |sum, &pull| libm::hypot(sum, pull));
        let standard_error = length * (parts / (parts - 1.0).max(1.0)).sqrt();
        let farthest = pulls
            .iter()
            .fold(Margins::even(0.0), |far, &pull| far.max(Margins { below: -pull, above: pull }));
        let df = pulls.len().saturating_sub(1) as u64;
        Self { standard_error, df, lean: lean(farthest, standard_error / parts.sqrt()) }
    }

    pub(super) fn of_scrambles(pulls: &[f64], has_target: bool) -> Self {
        let allowance = if has_target { STOPPING_ALLOWANCE } else { 1.0 };
        Self::of(&Vec::from_iter(pulls.iter().map(|pull| allowance * pull)))
    }

    pub(super) fn t_margin(&self, tail: f64) -> f64 {
        critical::student_t(self.df, tail) * self.standard_error
    }

    /// How far the truth may lie to each side, but for a chance of `tail` on each.
    pub(crate) fn margins(&self, tail: f64) -> Margins {
        Margins::even(self.t_margin(tail)).plus(skew(self.lean, tail))
    }
}
