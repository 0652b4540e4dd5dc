//! The surrogate's inputs: those whose ranks the planner can work out, and that no other input moves.

use super::design::{Design, Group};
use super::surrogate::{Effect, Runs, Surrogate};
use crate::Intent;
use crate::intent::Role;
use crate::sampling::{Coordinate, Sample};

/// The surrogate is fitted to so many iterations of the two samples.
const FITTED_MAX: usize = 2048;
const INPUTS_MAX: usize = 32;

pub(super) struct SurrogateInputs {
    /// The strongest first.
    pub(super) sources: Vec<usize>,
    /// By sample, and then by input.
    ranks: [Vec<Vec<f64>>; 2],
    rows: usize,
}

impl SurrogateInputs {
    pub(super) fn choose(intent: &Intent, design: &Design, runs: &[Vec<f64>]) -> Self {
        let baseline = &intent.variants[0];
        let rows = runs[0].len();
        let strength = |group: &Group| {
            runs[0].iter().zip(&runs[1 + group.redrawn]).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
        };
        let mut groups = Vec::from_iter(design.groups.iter().map(|group| (strength(group), group)));
        groups.retain(|&(strength, _)| strength > 0.0);
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        let dimension = |source, sample| intent.points.dimension(Coordinate { source, step: 0, sample });
        let sources = groups.iter().flat_map(|(_, group)| &group.sources).copied();
        let sources = sources.filter(|&source| {
            dimension(source, Sample::First).is_some() && !baseline.correlations.includes(source)
        });
        let sources = Vec::from_iter(sources.take(INPUTS_MAX));
        let ranks_of = |source: usize, sample: Sample| {
            let mut ranks = vec![0.0; rows];
            let key = intent.seeds.key(source, sample);
            intent.points.fill_ranks(dimension(source, sample)?, key, 0, &mut ranks);
            Some(ranks)
        };
        let ranks = [Sample::First, Sample::Second]
            .map(|sample| sources.iter().filter_map(|&source| ranks_of(source, sample)).collect());
        Self { sources, ranks, rows }
    }

    /// For the even or the odd iterations.
    pub(super) fn half(&self, parity: usize) -> Self {
        let ranks = self
            .ranks
            .each_ref()
            .map(|inputs| inputs.iter().map(|ranks| every_other(ranks, parity)).collect());
        Self { sources: self.sources.clone(), ranks, rows: (self.rows + 1 - parity) / 2 }
    }

    pub(super) fn fit(&self, runs: &[Vec<f64>]) -> Surrogate {
        let rows = self.rows.min(FITTED_MAX);
        let of_sample = |sample: usize| Runs {
            ranks: self.ranks[sample].iter().map(|ranks| &ranks[..rows]).collect(),
            values: &runs[sample][..rows],
        };
        Surrogate::fit(&[0, 1].map(of_sample))
    }

    fn columns(&self, sample_of: impl Fn(usize) -> Sample) -> Vec<&[f64]> {
        let column = |(input, &source): (usize, &usize)| &self.ranks[sample_of(source) as usize][input][..];
        self.sources.iter().enumerate().map(column).collect()
    }

    /// In each iteration of one sample.
    pub(super) fn values(&self, effect: &Effect, sample: Sample) -> Vec<f64> {
        let mut values = vec![0.0; self.rows];
        effect.add_to(&mut values, &self.columns(|_| sample), 1.0);
        values
    }

    /// What the surrogate leaves of one sample's `values`.
    pub(super) fn rests(&self, surrogate: &Surrogate, values: &[f64], sample: Sample) -> Vec<f64> {
        let mut rests = values.to_vec();
        surrogate
            .effects
            .iter()
            .for_each(|effect| effect.add_to(&mut rests, &self.columns(|_| sample), -1.0));
        rests
    }

    /// Takes off how the surrogate differs between a crossing and one `sample`, which is in few of its effects.
    pub(super) fn cross(&self, surrogate: &Surrogate, role: &Role, sample: Sample, rests: &mut [f64]) {
        for effect in &surrogate.effects {
            if effect.inputs.iter().any(|&input| role.sample_of(self.sources[input]) != sample) {
                effect.add_to(rests, &self.columns(|_| sample), 1.0);
                effect.add_to(rests, &self.columns(|source| role.sample_of(source)), -1.0);
            }
        }
    }
}

pub(super) fn every_other(values: &[f64], parity: usize) -> Vec<f64> {
    values.iter().skip(parity).step_by(2).copied().collect()
}
