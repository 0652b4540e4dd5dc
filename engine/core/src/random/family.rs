//! What a family of distributions has to say about itself.

use super::rank::Rank;
use super::stream::Stream;

/// A family's parameters, in its own order. Unused places hold anything.
pub(crate) type Numbers = [f64; 4];

const COUNT_MAX: f64 = 1e12;

#[derive(Debug)]
pub(crate) struct Family {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [Parameter],
    /// Other ways to give the parameters.
    pub(crate) conversions: &'static [Conversion],
    pub(crate) values: Values,
    pub(super) inverse: Inverse,
    /// It is asked only about finite values of the family's kind.
    pub(super) rank: fn(Numbers, f64) -> Rank,
    pub(super) sampler: Option<Sampler>,
    /// Parameters that roughly fit, from which percentiles and data are fitted properly.
    pub(crate) start: Option<fn(&Sketch) -> Numbers>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    Real,
    Positive,
    Whole,
    Flags,
}

/// From a place in the distribution to the value there.
#[derive(Debug)]
pub(super) enum Inverse {
    OfScore(fn(Numbers, f64) -> f64),
    OfRank(fn(Numbers, Rank) -> f64),
}

/// Quicker than the inverse.
#[derive(Debug)]
pub(super) struct Sampler {
    pub(super) one: fn(Numbers, &mut Stream) -> f64,
    /// The same draws for many streams. Without it, fixed parameters get a table.
    pub(super) column: Option<Fill>,
}

type Fill = fn(Numbers, &[Stream], &mut [f64]);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) key: &'static str,
    pub(crate) rule: Rule,
    pub(crate) default: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// Any number in the units of the values.
    Place,
    /// Any number without a unit.
    Shape,
    Positive,
    NotNegative,
    /// Above 0, and never fitted.
    Weight,
    Chance,
    PositiveChance,
    Whole,
    Count,
    /// A mean count.
    Expected,
    /// A place, no lower than the parameter before it.
    Next,
    /// The same, and whole.
    NextWhole,
    /// A count, no higher than the first parameter.
    Part,
}

#[derive(Debug)]
pub(crate) struct Conversion {
    pub(crate) parameters: &'static [Parameter],
    pub(super) convert: fn(Numbers) -> Result<Numbers, Flaw>,
}

/// Why some parameters give no distribution.
#[derive(Debug, Clone)]
pub(crate) struct Flaw {
    /// None if they are wrong only together.
    pub(crate) key: Option<&'static str>,
    pub(crate) message: String,
}

/// Roughly where some values lie. The logarithms count only for positive ones.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sketch {
    pub(crate) mean: f64,
    pub(crate) std_dev: f64,
    pub(crate) ln_mean: f64,
    pub(crate) ln_std_dev: f64,
    /// A little beyond the lowest and the highest.
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) positive_low: f64,
}

pub(super) const fn needs(key: &'static str, rule: Rule) -> Parameter {
    Parameter { key, rule, default: None }
}

pub(super) const fn may_have(key: &'static str, rule: Rule, default: f64) -> Parameter {
    Parameter { key, rule, default: Some(default) }
}

impl Flaw {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { key: None, message: message.into() }
    }

    pub(super) fn of(key: &'static str, rule: &str, value: f64) -> Self {
        Self { key: Some(key), message: format!("must be {rule}, but is {value}") }
    }
}

impl Rule {
    /// What is wrong with a value that stands after `before`, in a list that starts with `first`.
    #[inline]
    fn breach(self, value: f64, before: f64, first: f64) -> Option<Breach> {
        let is_whole = || value.abs() <= 9e15 && value == value as i64 as f64;
        let is_count = || (0.0..=COUNT_MAX).contains(&value) && is_whole();
        Some(Breach::MustBe(match self {
            _ if !value.is_finite() => "a finite number",
            Self::Positive | Self::Weight if value <= 0.0 => "above 0",
            Self::NotNegative if value < 0.0 => "0 or more",
            Self::Chance if !(0.0..=1.0).contains(&value) => "from 0 to 1",
            Self::PositiveChance if value <= 0.0 || value > 1.0 => "above 0 and at most 1",
            Self::Expected if !(0.0..=COUNT_MAX).contains(&value) => "from 0 to 10^12",
            Self::Whole | Self::NextWhole if !is_whole() => "a whole number",
            Self::Count | Self::Part if !is_count() => "a whole number from 0 to 10^12",
            Self::Next | Self::NextWhole if value < before => return Some(Breach::BelowTheOneBefore),
            Self::Part if value > first => return Some(Breach::AboveTheFirst),
            _ => return None,
        }))
    }
}

enum Breach {
    MustBe(&'static str),
    BelowTheOneBefore,
    AboveTheFirst,
}

impl Parameter {
    /// Holds the number at `position` to its rule. Others that are not known yet are NaN, and pass.
    #[inline]
    pub(crate) fn check(parameters: &[Self], numbers: &[f64], position: usize) -> Result<(), Flaw> {
        let Self { key, rule, .. } = parameters[position];
        let value = numbers[position];
        let before = position.saturating_sub(1);
        let beside =
            |words: &str, other: usize| format!("{words} `{}` ({})", parameters[other].key, numbers[other]);
        let wanted = match rule.breach(value, numbers[before], numbers[0]) {
            None => return Ok(()),
            Some(Breach::MustBe(words)) => words.to_owned(),
            Some(Breach::BelowTheOneBefore) => beside("at least", before),
            Some(Breach::AboveTheFirst) => beside("at most", 0),
        };
        Err(Flaw::of(key, &wanted, value))
    }

    #[inline]
    pub(super) fn check_all(parameters: &[Self], numbers: &[f64]) -> Result<(), Flaw> {
        (0..parameters.len()).try_for_each(|position| Self::check(parameters, numbers, position))
    }
}

impl Family {
    pub(crate) fn is_continuous(&self) -> bool {
        matches!(self.values, Values::Real | Values::Positive)
    }

    pub(crate) fn allows(&self, numbers: Numbers) -> bool {
        Parameter::check_all(self.parameters, &numbers).is_ok()
    }

    /// Sets NaN for each row in which a parameter breaks its rule, and 0 for the others.
    pub(super) fn mark_flaws(&self, columns: &[&[f64]], marks: &mut [f64]) {
        marks.fill(0.0);
        for (position, parameter) in self.parameters.iter().enumerate() {
            let rows = columns[position].iter().zip(columns[position.saturating_sub(1)]).zip(columns[0]);
            for (mark, ((&value, &before), &first)) in marks.iter_mut().zip(rows) {
                if parameter.rule.breach(value, before, first).is_some() {
                    *mark = f64::NAN;
                }
            }
        }
    }

    pub(crate) fn rank_of(&self, numbers: Numbers, value: f64) -> Rank {
        match self.values {
            _ if value == f64::INFINITY => Rank::HIGHEST,
            _ if value == f64::NEG_INFINITY => Rank::LOWEST,
            Values::Positive if value <= 0.0 => Rank::LOWEST,
            Values::Whole | Values::Flags => (self.rank)(numbers, libm::floor(value)),
            Values::Real | Values::Positive => (self.rank)(numbers, value),
        }
    }

    /// Moves one parameter by an amount that has no unit, and keeps its sign where it must.
    pub(crate) fn nudged(
        &self,
        mut numbers: Numbers,
        position: usize,
        amount: f64,
        sketch: &Sketch,
    ) -> Numbers {
        let number = &mut numbers[position];
        match self.parameters[position].rule {
            Rule::Shape => *number += amount,
            Rule::Place | Rule::Next if self.values != Values::Positive => *number += amount * sketch.std_dev,
            Rule::Whole | Rule::NextWhole | Rule::Count => {
                *number = libm::round(*number + amount * sketch.std_dev)
            }
            _ => *number *= libm::exp(amount),
        }
        numbers
    }
}
