//! A sum of polynomials in the inputs' ranks that follows the objective, and whose indices are known exactly.
//!
//! A design then has only the rest to estimate. A poor fit makes the gain smaller, and no index wrong.

const DEGREE: usize = 12;
const DEGREE_OF_PAIR: usize = 6;
/// This many of the strongest inputs are also fitted two by two.
const PAIRED_MAX: usize = 5;
const SWEEPS: usize = 4;
/// A term is kept if it is this many standard errors from zero.
const TELLING: f64 = 3.5;

/// Legendre's polynomials of one rank, from degree 1, each with a variance of 1.
type Basis = [f64; DEGREE];

/// Some runs of the model.
pub(super) struct Runs<'a> {
    /// A column for each input of the surrogate, the strongest first.
    pub(super) ranks: Vec<&'a [f64]>,
    pub(super) values: &'a [f64],
}

pub(super) struct Surrogate {
    pub(super) effects: Vec<Effect>,
}

/// The terms in one input, which then stands twice, or in two.
pub(super) struct Effect {
    pub(super) inputs: [usize; 2],
    terms: Vec<Term>,
}

#[derive(Clone, Copy)]
struct Term {
    /// Less one. An effect of one input has no second.
    first: usize,
    second: Option<usize>,
    weight: f64,
}

impl Surrogate {
    pub(super) fn fit(runs: &[Runs<'_>]) -> Self {
        let inputs = 0..runs[0].ranks.len();
        let mut rests = Vec::from_iter(runs.iter().flat_map(|runs| runs.values).copied());
        let bases_of = |input: usize| {
            Vec::from_iter(runs.iter().flat_map(|runs| runs.ranks[input]).map(|&rank| basis(rank)))
        };
        let bases = Vec::from_iter(inputs.clone().map(bases_of));
        let mut effects = Vec::from_iter(inputs.clone().map(Effect::of_one));
        for first in inputs.take(PAIRED_MAX) {
            effects.extend((0..first).map(|second| Effect::of_two([first, second])));
        }
        for _ in 0..SWEEPS {
            for Effect { inputs, terms } in &mut effects {
                terms
                    .iter_mut()
                    .for_each(|term| term.refit(inputs.map(|input| &bases[input][..]), &mut rests));
            }
        }
        effects.iter_mut().for_each(|effect| effect.terms.retain(|term| term.weight != 0.0));
        effects.retain(|effect| !effect.terms.is_empty());
        Self { effects }
    }
}

impl Effect {
    fn of_one(input: usize) -> Self {
        let terms = (0..DEGREE).map(|first| Term { first, second: None, weight: 0.0 });
        Self { inputs: [input; 2], terms: terms.collect() }
    }

    fn of_two(inputs: [usize; 2]) -> Self {
        let term =
            |at: usize| Term { first: at / DEGREE_OF_PAIR, second: Some(at % DEGREE_OF_PAIR), weight: 0.0 };
        Self { inputs, terms: (0..DEGREE_OF_PAIR * DEGREE_OF_PAIR).map(term).collect() }
    }

    pub(super) fn variance(&self) -> f64 {
        self.terms.iter().map(|term| term.weight * term.weight).sum()
    }

    /// Adds its value in each row. `ranks` has a column for each input.
    pub(super) fn add_to(&self, values: &mut [f64], ranks: &[&[f64]], sign: f64) {
        for (row, value) in values.iter_mut().enumerate() {
            let [first, second] = self.inputs.map(|input| basis(ranks[input][row]));
            *value +=
                sign * self.terms.iter().map(|term| term.weight * term.at(&first, &second)).sum::<f64>();
        }
    }
}

impl Term {
    fn at(&self, first: &Basis, second: &Basis) -> f64 {
        first[self.first] * self.second.map_or(1.0, |degree| second[degree])
    }

    /// `rests` are what all terms together leave unexplained.
    fn refit(&mut self, [firsts, seconds]: [&[Basis]; 2], rests: &mut [f64]) {
        let values = Vec::from_iter(firsts.iter().zip(seconds).map(|(first, second)| self.at(first, second)));
        let mut size = 0.0;
        let mut along = 0.0;
        let mut noise = 0.0;
        for (value, rest) in values.iter().zip(&*rests) {
            size += value * value;
            along += value * rest;
            noise += (value * rest) * (value * rest);
        }
        let best = self.weight + along / size;
        let weight = if best.abs() > TELLING * noise.sqrt() / size { best } else { 0.0 };
        let change = weight - std::mem::replace(&mut self.weight, weight);
        rests.iter_mut().zip(values).for_each(|(rest, value)| *rest -= change * value);
    }
}

fn basis(rank: f64) -> Basis {
    let place = 2.0 * rank - 1.0;
    let mut before = 0.0;
    let mut last = 1.0;
    std::array::from_fn(|degree| {
        let order = degree as f64;
        let next = (2.0 * order + 1.0) / (order + 1.0) * place * last - order / (order + 1.0) * before;
        before = std::mem::replace(&mut last, next);
        next * (2.0 * order + 3.0).sqrt()
    })
}
