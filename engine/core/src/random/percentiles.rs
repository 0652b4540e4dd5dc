//! Finds the parameters that give a family the percentiles that someone has estimated.

use super::bounds::Bounds;
use super::family::{Family, Flaw, Numbers, Rule, Sketch, Values};
use super::law::Law;
use super::rank::Rank;
use super::roots::solve_linear;
use super::scores::score_of;

const STEPS_MAX: usize = 200;
const HALVINGS_MAX: i32 = 30;
/// In standard deviations.
const MISS_MAX: f64 = 1e-7;
const NUDGE: f64 = 1e-6;

/// `given` has NaN for each parameter to find, and there are as many percentiles. They are those after the cut.
pub(super) fn solve(
    family: &'static Family,
    given: Numbers,
    levels: &[f64],
    values: &[f64],
    bounds: Bounds,
) -> Result<Law, Flaw> {
    if family.values == Values::Positive && values[0] <= 0.0 {
        return Err(Flaw::new(format!("the percentiles of `{}` must be above 0", family.name)));
    }
    let unknown = Vec::from_iter((0..family.parameters.len()).filter(|&position| given[position].is_nan()));
    let sketch = sketch(family, given, levels, values);
    let mut start = family.start.map_or(given, |start| start(&sketch));
    (0..family.parameters.len()).filter(|at| !unknown.contains(at)).for_each(|at| start[at] = given[at]);

    let uncut = Problem { family, unknown, levels, values, bounds: Bounds::NONE, sketch };
    let start = uncut.newton(start).unwrap_or(start);
    let problem = Problem { bounds, ..uncut };
    let law = problem.newton(start).and_then(|numbers| problem.law(numbers));
    law.ok_or_else(|| {
        Flaw::new(format!("no `{}` has these percentiles; `metalog` takes more shapes", family.name))
    })
}

fn sketch(family: &Family, given: Numbers, levels: &[f64], values: &[f64]) -> Sketch {
    let last = values.len() - 1;
    let scores = score_of(levels[last]) - score_of(levels[0]);
    let std_dev = if last > 0 { (values[last] - values[0]) / scores } else { values[0].abs().max(1.0) / 2.0 };
    let ln_std_dev = if last > 0 { libm::log(values[last] / values[0]) / scores } else { 0.5 };
    let is_place = |&position: &usize| matches!(family.parameters[position].rule, Rule::Place | Rule::Next);
    let places = (0..family.parameters.len()).filter(is_place).map(|position| given[position]);
    Sketch {
        mean: values[0].midpoint(values[last]),
        std_dev,
        ln_mean: libm::log(values[0]) - ln_std_dev * score_of(levels[0]),
        ln_std_dev,
        low: places.clone().fold(values[0], f64::min) - std_dev,
        high: places.fold(values[last], f64::max) + std_dev,
        positive_low: values[0] * libm::exp(-ln_std_dev / 4.0),
    }
}

struct Problem<'a> {
    family: &'static Family,
    unknown: Vec<usize>,
    levels: &'a [f64],
    values: &'a [f64],
    bounds: Bounds,
    sketch: Sketch,
}

impl Problem<'_> {
    fn newton(&self, mut numbers: Numbers) -> Option<Numbers> {
        let size = |misses: &[f64]| misses.iter().fold(0.0, |size, &miss| libm::hypot(size, miss));
        let mut misses = self.misses(numbers)?;
        for _ in 0..STEPS_MAX {
            let Some(direction) = self.direction(numbers, &misses) else { break };
            let mut tries = (0..HALVINGS_MAX)
                .map(|halvings| self.moved(numbers, &direction, libm::scalbn(1.0, -halvings)));
            let is_better =
                |tried: &Numbers| self.misses(*tried).is_some_and(|new| size(&new) < size(&misses));
            let Some(better) = tries.find(is_better) else { break };
            numbers = better;
            misses = self.misses(numbers)?;
            if size(&misses) < MISS_MAX * MISS_MAX {
                break;
            }
        }
        (size(&misses) < MISS_MAX).then_some(numbers)
    }

    fn direction(&self, numbers: Numbers, misses: &[f64]) -> Option<Vec<f64>> {
        let mut rows = vec![Vec::new(); misses.len()];
        for &position in &self.unknown {
            let nudged = self.misses(self.family.nudged(numbers, position, NUDGE, &self.sketch))?;
            (0..misses.len()).for_each(|row| rows[row].push((nudged[row] - misses[row]) / NUDGE));
        }
        rows.iter_mut().zip(misses).for_each(|(row, miss)| row.push(-miss));
        solve_linear(rows)
    }

    fn moved(&self, numbers: Numbers, direction: &[f64], share: f64) -> Numbers {
        let moves = self.unknown.iter().zip(direction);
        moves.fold(numbers, |numbers, (&position, amount)| {
            self.family.nudged(numbers, position, share * amount, &self.sketch)
        })
    }

    fn misses(&self, numbers: Numbers) -> Option<Vec<f64>> {
        let law = self.law(numbers)?;
        let miss = |(&level, &wanted): (&f64, &f64)| {
            let found = law.at(Rank::of_share(level));
            let miss = match self.family.values {
                Values::Positive => libm::log(found / wanted) / self.sketch.ln_std_dev,
                _ => (found - wanted) / self.sketch.std_dev,
            };
            miss.is_finite().then_some(miss)
        };
        self.levels.iter().zip(self.values).map(miss).collect()
    }

    fn law(&self, numbers: Numbers) -> Option<Law> {
        self.family.allows(numbers).then(|| Law::Family(self.family, numbers).cut(self.bounds).ok())?
    }
}
