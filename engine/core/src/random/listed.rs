//! A distribution that lists its values.

use super::family::Flaw;

#[derive(Debug, Clone)]
pub(crate) struct Listed {
    values: Vec<f64>,
    /// The last is exactly 1, which is above every uniform draw.
    running_weights: Vec<f64>,
}

/// A value of a discrete input, and the ranks of the draws that give it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Outcome {
    pub(crate) value: f64,
    pub(crate) from: f64,
    pub(crate) to: f64,
}

impl Listed {
    pub(super) fn new(values: Vec<f64>, mut weights: Vec<f64>) -> Result<Self, Flaw> {
        let mut total = 0.0;
        for weight in &mut weights {
            if *weight < 0.0 {
                return Err(Flaw::of("weights", "0 or more", *weight));
            }
            total += *weight;
            *weight = total;
        }
        if !(total > 0.0 && total.is_finite()) {
            let message = "the weights must add up to a finite number above 0".to_owned();
            return Err(Flaw { key: Some("weights"), message });
        }
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self { values, running_weights: weights })
    }

    /// The same values in ascending order, so that a higher rank never gives a lower one.
    pub(super) fn sorted(&self) -> Self {
        let mut outcomes = Vec::from_iter(self.outcomes());
        outcomes.sort_by(|a, b| a.value.total_cmp(&b.value));
        let values = outcomes.iter().map(|outcome| outcome.value).collect();
        let weights = outcomes.iter().map(|outcome| outcome.to - outcome.from).collect();
        Self::new(values, weights).unwrap_or_else(|_| self.clone())
    }

    #[inline]
    pub(super) fn at(&self, rank: f64) -> f64 {
        let rank = rank.min(1.0 - f64::EPSILON / 2.0);
        self.values[self.running_weights.partition_point(|&weight| weight <= rank)]
    }

    pub(super) fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        let starts = std::iter::once(&0.0).chain(&self.running_weights);
        let ranges = starts.zip(&self.running_weights);
        self.values.iter().zip(ranges).map(|(&value, (&from, &to))| Outcome { value, from, to })
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }
}
