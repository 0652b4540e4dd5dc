//! Evenly spread points in the place of random draws.
//!
//! Iterations take turns among a few scrambles of one sequence. Those are independent, so their scatter is the error.

mod scramble;
mod sobol;
mod trial;

use scramble::Scramble;
pub use trial::{SamplingGain, SamplingTrial};

use crate::intent::Variant;
use crate::random::{StreamKey, unit_interval};

pub(crate) const SCRAMBLES: usize = 16;
pub(crate) const ITERATIONS_MAX: u64 = (SCRAMBLES as u64) << sobol::DIGITS;
/// A race looks at no fewer iterations. From here on, each doubling of a tournament has scrambles of its own.
pub(crate) const FIRST_STRETCH: u64 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampling {
    Random,
    Sobol,
    Latin,
}

/// Which dimension of the sequence each draw of an iteration takes.
#[derive(Debug)]
pub(crate) struct Points {
    sampling: Sampling,
    /// The sources that some variant draws once, and those that one draws at each step.
    once: Vec<usize>,
    stepped: Vec<usize>,
    /// A design has two samples, whose dimensions alternate.
    samples: usize,
    /// A tournament's finalists need iterations that owe nothing to those of the race.
    renews: bool,
}

/// One source's draw at one step, in one sample.
#[derive(Clone, Copy)]
pub(crate) struct Coordinate {
    pub(crate) source: usize,
    pub(crate) step: u32,
    pub(crate) sample: Sample,
}

/// An ordinary iteration draws from the first alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sample {
    First,
    Second,
}

impl Sampling {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("random", Self::Random), ("sobol", Self::Sobol), ("latin", Self::Latin)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

impl Points {
    pub(crate) fn new(study: &crate::intent::Study, variants: &[Variant], sources: usize) -> Self {
        let drawn = |is_each_step: bool| {
            let is_drawn = |source: usize, variant: &Variant| {
                variant.sources().has_score(source) && variant.sources().is_each_step(source) == is_each_step
            };
            let candidates = 0..if study.is_scrambled() { sources } else { 0 };
            candidates.filter(|&source| variants.iter().any(|variant| is_drawn(source, variant))).collect()
        };
        Self {
            sampling: study.sampling,
            once: drawn(false),
            stepped: drawn(true),
            samples: 1 + usize::from(study.wants_design),
            renews: study.is_tournament,
        }
    }

    /// None for a draw that is left to chance.
    pub(crate) fn dimension(&self, Coordinate { source, step, sample }: Coordinate) -> Option<usize> {
        let place = match (step as usize).checked_sub(1) {
            None => self.once.binary_search(&source).ok()?,
            Some(before) => {
                self.once.len() + before * self.stepped.len() + self.stepped.binary_search(&source).ok()?
            }
        };
        Some(self.samples * place + sample as usize)
    }

    /// The ranks of the iterations from `first` on. `key` is that of the draw's own streams.
    pub(crate) fn fill_ranks(&self, dimension: usize, key: StreamKey, first: u64, ranks: &mut [f64]) {
        // Beyond Sobol's listed dimensions, a Latin hypercube does as well.
        let directions = sobol::directions(dimension).filter(|_| self.sampling == Sampling::Sobol);
        let mut stretch = self.stretch_of(first);
        let mut scrambles = scrambles_of(key, stretch);
        let mut sobol_digits = None;
        for (rank, iteration) in ranks.iter_mut().zip(first..) {
            let turn = (iteration % SCRAMBLES as u64) as usize;
            let number = (iteration / SCRAMBLES as u64) as u32;
            if turn == 0 || iteration == first {
                sobol_digits = directions.map(|directions| sobol::digits(directions, number));
                if self.stretch_of(iteration) != stretch {
                    stretch = self.stretch_of(iteration);
                    scrambles = scrambles_of(key, stretch);
                }
            }
            let scramble = &scrambles[turn];
            let digits = scramble.apply(sobol_digits.unwrap_or_else(|| scramble.latin_digits(number)));
            // The later digits are plain chance, so that the tails reach as far as they do otherwise.
            *rank =
                unit_interval(u64::from(digits) << sobol::DIGITS | key.at(iteration).bits() >> sobol::DIGITS);
        }
    }

    fn stretch_of(&self, iteration: u64) -> u64 {
        if self.renews { iteration.max(FIRST_STRETCH - 1).ilog2().into() } else { 0 }
    }
}

/// Their streams count down from the last iteration, which no job reaches.
fn scrambles_of(key: StreamKey, stretch: u64) -> [Scramble; SCRAMBLES] {
    std::array::from_fn(|turn| Scramble::new(key.at(!(stretch * SCRAMBLES as u64 + turn as u64))))
}
