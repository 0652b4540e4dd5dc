//! What the probes say about draws that are too rare to have shown in the iterations.
//!
//! The farthest deviations, of which not even one was to be expected, move the mean by their whole weight.
//! The next farthest may have come up too seldom by luck, and set a floor under the standard error.

use super::{Margins, TAIL, critical, round_up};
use crate::report::Find;
use crate::{Doubt, Withheld};

/// In expected iterations, from the farthest deviation inwards: where the first kind ends, and the second.
const UNSEEN: f64 = 0.5;
const SELDOM_SEEN: f64 = 30.0;
/// An event that has come up this often speaks for itself.
pub(super) const WELL_SEEN: f64 = 10.0;
/// A t interval already allows for values this many deviations out.
const ORDINARY: f64 = 4.0;
/// The probes tell a chance only roughly.
const CAUTION: f64 = 3.0;

#[derive(Debug, Clone)]
pub(super) struct Unseen {
    /// The farthest first.
    strays: Vec<Find>,
    iterations: f64,
    std_dev: f64,
    standard_error: f64,
    shift: Margins,
    /// For even points: the margin that random iterations would have.
    random_margin: f64,
    /// The farthest strays weigh little beside nearer ones, so there is a mean.
    pub(super) fades: bool,
}

impl Unseen {
    /// By whichever of the two says more. They often show the same event, so they are not added up.
    pub(super) fn of(mut probed: Vec<Find>, mut found: Vec<Find>, iterations: u64, std_dev: f64) -> Self {
        sort(&mut probed);
        sort(&mut found);
        let fades = fades(&probed) && fades(&found);
        found.retain(|find| find.chance * (iterations as f64) < SELDOM_SEEN);
        let probed = Self::weigh(probed, iterations as f64, std_dev);
        let found = Self::weigh(found, iterations as f64, std_dev);
        Self { fades, ..if found.reach() > probed.reach() { found } else { probed } }
    }

    fn weigh(strays: Vec<Find>, iterations: f64, std_dev: f64) -> Self {
        let mut shift = Margins::even(0.0);
        for stray in between(&strays, 0.0, UNSEEN / iterations) {
            let side = if stray.deviation > 0.0 { &mut shift.above } else { &mut shift.below };
            *side += stray.chance * (stray.deviation.abs() - ORDINARY * std_dev).max(0.0);
        }
        let standard_error =
            spread(between(&strays, UNSEEN / iterations, seldom(iterations))) / iterations.sqrt();
        Self { strays, iterations, std_dev, standard_error, shift, random_margin: 0.0, fades: false }
    }

    /// Even points leave nothing to luck but how far a seldom value goes beyond those that are well seen.
    pub(super) fn for_points(self) -> Self {
        let seldom = seldom(self.iterations);
        let seen = between(&self.strays, seldom, 1.0).next().map_or(0.0, |stray| stray.deviation.abs());
        let beyond = between(&self.strays, UNSEEN / self.iterations, seldom)
            .map(|stray| Find { deviation: stray.deviation.abs() - seen, ..stray });
        let root = self.iterations.sqrt();
        let random_margin =
            critical::normal(TAIL) * spread(self.strays.iter().copied()).max(self.std_dev) / root;
        Self { standard_error: spread(beyond) / root, random_margin, ..self }
    }

    /// How far the mean may be off on its account, at 95%.
    pub(super) fn reach(&self) -> f64 {
        2.0 * self.standard_error + self.shift.below + self.shift.above
    }

    /// Whether it dwarfs the margin that the iterations give by themselves.
    pub(super) fn dwarfs(&self, margin: f64) -> bool {
        self.reach() > 2.0 * margin.max(self.random_margin)
    }

    /// Widens a t `margin`. `lean` is how far the iterations' most lopsided value moves their mean.
    pub(super) fn margins(&self, margin: f64, lean: Margins, tail: f64) -> Margins {
        let margin = margin.max(critical::normal(tail) * self.standard_error);
        Margins::even(margin).plus(skew(lean, tail).max(self.shift.times(CAUTION)))
    }

    /// What to say of an interval that is withheld on its account.
    pub(super) fn doubt(&self) -> Withheld {
        if self.soars() {
            return Withheld { cause: Doubt::HeavyTail, iterations_needed: None };
        }
        Withheld { cause: Doubt::RareDraws, iterations_needed: self.iterations_needed() }
    }

    /// Whether its deviations keep growing as fast as they get rarer, so that no count would do.
    fn soars(&self) -> bool {
        let at = |chance: f64| {
            between(&self.strays, chance, 1.0).next().map_or(0.0, |stray| stray.deviation.abs())
        };
        !self.fades && at(1e-8) > 10.0 * at(1e-6) && at(1e-6) > 10.0 * at(1e-4)
    }

    /// A count at which what is well seen would outweigh the rest.
    fn iterations_needed(&self) -> Option<u64> {
        let would_do = |&iterations: &f64| {
            let seen = spread(between(&self.strays, WELL_SEEN / iterations, 1.0));
            let margin = critical::normal(TAIL) * seen.max(self.std_dev) / iterations.sqrt();
            let rare = between(&self.strays, 0.0, WELL_SEEN / iterations).collect();
            Self::weigh(rare, iterations, self.std_dev).reach() <= 1.5 * margin
        };
        let counts = std::iter::successors(Some(2.0 * self.iterations), |count| Some(1.5 * count));
        counts.take_while(|&count| count < 1e15).find(would_do).map(round_up)
    }
}

/// The chance up to which the farthest draws are seldom seen.
fn seldom(iterations: f64) -> f64 {
    SELDOM_SEEN.min(iterations / 8.0) / iterations
}

/// How much farther the values go to one side than to the other, beyond what luck does to even ones.
pub(super) fn lean(farthest: Margins, std_dev: f64) -> Margins {
    let excess = |ours: f64, theirs: f64| (ours - theirs - std_dev).max(0.0);
    Margins { below: excess(farthest.below, farthest.above), above: excess(farthest.above, farthest.below) }
}

/// For a count of rare events, this is what the exact upper bound adds to the normal one.
pub(super) fn skew(lean: Margins, tail: f64) -> Margins {
    let score = critical::normal(tail);
    lean.times((score * score + 2.0) / 3.0)
}

fn sort(strays: &mut Vec<Find>) {
    strays.retain(|stray| stray.deviation != 0.0 && stray.deviation.is_finite());
    strays.sort_by(|a, b| b.deviation.abs().total_cmp(&a.deviation.abs()));
}

/// Where there is no mean, each tenfold rarer part of the tail weighs as much as the one before, or more.
fn fades(strays: &[Find]) -> bool {
    let weight = |from: f64, to: f64| between(strays, from, to).map(|stray| stray.weight()).sum::<f64>();
    weight(1e-8, 1e-6) <= 0.2 * weight(1e-5, 1e-3)
}

/// The parts of the strays that lie between two sums of their chances.
fn between(strays: &[Find], from: f64, to: f64) -> impl Iterator<Item = Find> {
    let parts = strays.iter().scan(0.0, move |passed: &mut f64, stray| {
        let start = std::mem::replace(passed, *passed + stray.chance);
        (start < to).then(|| Find { chance: passed.min(to) - start.max(from), ..*stray })
    });
    parts.filter(|part| part.chance > 0.0)
}

/// The standard deviation that they cause.
fn spread(strays: impl Iterator<Item = Find>) -> f64 {
    strays.fold(0.0, |spread, stray| libm::hypot(spread, stray.deviation * stray.chance.sqrt()))
}
