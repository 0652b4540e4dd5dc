//! Sobol's indices from a design's runs: those of a surrogate, and for what that leaves, Saltelli's estimate of
//! the first order and Jansen's of the total.

use std::f64::consts::SQRT_2;

use super::design::{Design, Group};
use super::surrogate::Surrogate;
use super::surrogate_inputs::{SurrogateInputs, every_other};
use super::{Drivers, Standardized, largest_first, share};
use crate::sampling::{SCRAMBLES, Sample};
use crate::stats::{Evidence, Margins, Scatter, TAIL, chance_unseen};
use crate::{Driver, Intent, Report};

/// Fewer iterations leave a scramble with too few to tell anything.
pub(crate) const DESIGN_ITERATIONS_MIN: u64 = 4 * SCRAMBLES as u64;

/// The part of a mean that each scramble of one half has.
type Parts = [f64; SCRAMBLES / 2];

/// What the even or the odd iterations say.
struct Half {
    variance: Parts,
    /// By group.
    first: Vec<Parts>,
    total: Vec<Parts>,
}

/// From the iterations that all crossings have run.
pub(crate) fn indices(intent: &Intent, design: &Design, totals: &Report, evidence: Evidence<'_>) -> Drivers {
    let Some(runs) = objective_values(intent, design, totals) else { return Drivers::new() };
    let Some(standardized) = Standardized::new(&runs[..2].concat(), evidence) else { return Drivers::new() };
    let runs = Vec::from_iter(runs.iter().map(|values| standardized.apply(values)));
    let inputs = SurrogateInputs::choose(intent, design, &runs);
    let inputs = [0, 1].map(|parity| inputs.half(parity));
    let halves = [0, 1].map(|parity| Vec::from_iter(runs.iter().map(|values| every_other(values, parity))));
    // A surrogate hides its own errors from the runs that it was fitted to, so each half takes the other's.
    let halves = [0, 1]
        .map(|own| Half::new(design, &halves[own], &inputs[own], &inputs[1 - own].fit(&halves[1 - own])));

    let unseen = Margins::even(chance_unseen(runs[0].len() as u64, TAIL));
    let variance = halves.each_ref().map(|half| half.variance).concat();
    let index = |parts: [Parts; 2]| {
        let Index { value, margins } = Index::of(&parts.concat(), &variance);
        // What has not mattered so far may yet.
        share(value, if margins.wider() > 0.0 { margins } else { unseen }, standardized.doubt)
    };
    let driver = |(at, group): (usize, &Group)| {
        let driver = Driver {
            first: index(halves.each_ref().map(|half| half.first[at])),
            total: Some(index(halves.each_ref().map(|half| half.total[at]))),
            is_correlated: group.kept.is_some(),
        };
        (group.name.clone(), driver)
    };
    let is_idle_model = |group: &Group| group.is_of_model() && runs[1 + group.redrawn] == runs[0];
    largest_first(
        design.groups.iter().enumerate().filter(|(_, group)| !is_idle_model(group)).map(driver).collect(),
    )
}

impl Half {
    fn new(design: &Design, runs: &[Vec<f64>], inputs: &SurrogateInputs, surrogate: &Surrogate) -> Self {
        let baseline = inputs.rests(surrogate, &runs[0], Sample::First);
        let other = inputs.rests(surrogate, &runs[1], Sample::Second);
        let crossed = |crossing: usize, sample: Sample| {
            let near = [&baseline, &other][sample as usize];
            let changes = near.iter().zip(&runs[sample as usize]).zip(&runs[1 + crossing]);
            let mut rests = Vec::from_iter(changes.map(|((rest, near), value)| rest + (value - near)));
            inputs.cross(surrogate, &design.crossings[crossing].role, sample, &mut rests);
            rests
        };
        // A variance is that of the surrogate's effects, twice their covariance with the rests, and that of the rests.
        let of_effects = Vec::from_iter(surrogate.effects.iter().map(|effect| {
            let [first, second] = [Sample::First, Sample::Second].map(|sample| inputs.values(effect, sample));
            parts([&first, &baseline, &second, &other], |[a, rest_a, b, rest_b]| {
                effect.variance() + a * rest_a + b * rest_b
            })
        }));
        let with_effects = |of_rests: Parts, counts: &dyn Fn([usize; 2]) -> bool| {
            let counted =
                surrogate.effects.iter().zip(&of_effects).filter(|(effect, _)| counts(effect.inputs));
            counted.fold(of_rests, |sum, (_, parts)| std::array::from_fn(|turn| sum[turn] + parts[turn]))
        };
        let variance = with_effects(parts([&baseline, &other], |[a, b]| (a * a + b * b) / 2.0), &|_| true);
        let mut half = Self { variance, first: Vec::new(), total: Vec::new() };
        for group in &design.groups {
            let has = |input: usize| group.sources.contains(&inputs.sources[input]);
            let redrawn = crossed(group.redrawn, Sample::First);
            let rise = |[alike, crossed, unlike]: [f64; 3]| alike * (crossed - unlike);
            let first = match group.kept {
                None => parts([&other, &redrawn, &baseline], rise),
                Some(kept) => parts([&baseline, &crossed(kept, Sample::Second), &other], rise),
            };
            let total = parts([&baseline, &redrawn], |[a, b]| (a - b) * (a - b) / 2.0);
            half.first.push(with_effects(first, &|inputs| inputs.into_iter().all(has)));
            half.total.push(with_effects(total, &|inputs| inputs.into_iter().any(has)));
        }
        half
    }
}

/// The baseline's, and then each crossing's. An invalid one is NaN.
fn objective_values(intent: &Intent, design: &Design, totals: &Report) -> Option<Vec<Vec<f64>>> {
    let crossings = (intent.variants.len() as u32..).take(design.crossings.len());
    let reports = std::iter::once(0).chain(crossings).map(|number| totals.variants.get(&number));
    let rows = reports.map(|report| Some(&report?.watched)).collect::<Option<Vec<_>>>()?;
    let count = rows.iter().map(|rows| rows.leading() as usize).min()?;
    let values = rows.iter().map(|rows| rows.column(0).take(count).map(|value| value.unwrap_or(f64::NAN)));
    (count as u64 >= DESIGN_ITERATIONS_MIN).then(|| values.map(Iterator::collect).collect())
}

/// Those of the mean of `term` over the rows.
fn parts<const N: usize>(columns: [&Vec<f64>; N], term: impl Fn([f64; N]) -> f64) -> Parts {
    let rows = columns[0].len();
    let mut parts = Parts::default();
    (0..rows).for_each(|row| parts[row % (SCRAMBLES / 2)] += term(columns.map(|column| column[row])));
    parts.map(|sum| sum / rows as f64)
}

struct Index {
    value: f64,
    margins: Margins,
}

impl Index {
    fn of(parts: &[f64], variance: &[f64]) -> Self {
        let whole: f64 = variance.iter().sum();
        let value = parts.iter().sum::<f64>() / whole;
        let pulls =
            Vec::from_iter(parts.iter().zip(variance).map(|(part, all)| (part - value * all) / whole));
        // The halves err together through their surrogates, which can double the variance and no more.
        Self { value, margins: Scatter::of(&pulls).margins(TAIL).times(SQRT_2) }
    }
}
