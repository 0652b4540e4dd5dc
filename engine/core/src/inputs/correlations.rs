//! `[correlations]`, `[rank_correlations]` and `copula`.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use super::factor::{Factor, StudentCopula};
use super::input::{Distribution, Input};
use super::staircase::{Reach, Staircase, Unfit};
use crate::document::{Field, InputError, Table, position_of};
use crate::expression::{Parameter, Type};
use crate::random::{Bounds, Outcome, rank_of};

/// Factoring is cubic in this, and a variant may ask for it again.
const CORRELATED_INPUTS_MAX: usize = 128;
/// Fitting an input that is not normal takes time, which is charged as so many bytes.
const FITTING_BYTES: usize = 16 << 10;
const FITTING_BYTES_UNDER_T: usize = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Correlations {
    /// The positions of the correlated inputs, ascending.
    pub(super) members: Vec<usize>,
    pairs: Vec<Pair>,
    pub(super) copula: Option<StudentCopula>,
    /// It is found when the job is read, unless it depends on a data file.
    factor: OnceLock<Result<Factor, InputError>>,
}

#[derive(Debug, Clone, Copy)]
struct Pair {
    first: usize,
    second: usize,
    coefficient: f64,
    measure: Measure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Pearson,
    Spearman,
}

/// The inputs that correlations are fitted to.
#[derive(Clone, Copy)]
pub(super) struct Marginals<'a> {
    pub(super) names: &'a [String],
    pub(super) inputs: &'a [Arc<Input>],
    /// A data input's values, ascending.
    pub(super) data: &'a dyn Fn(usize) -> Vec<f64>,
}

impl Measure {
    fn section(self) -> &'static str {
        if self == Self::Pearson { "correlations" } else { "rank_correlations" }
    }
}

impl Correlations {
    /// Reads tables of `first.second = coefficient`.
    pub(crate) fn read(root: Table<'_>, names: &[String], inputs: &[Arc<Input>]) -> Result<Self, InputError> {
        let position = |name: &str, field: Field<'_>| {
            let position =
                position_of("input", name, names).and_then(|at| check_member(name, &inputs[at]).map(|()| at));
            position.map_err(|reason| field.key_error(reason))
        };
        let mut pairs: BTreeMap<_, Pair> = BTreeMap::new();
        for measure in [Measure::Pearson, Measure::Spearman] {
            for (first_name, row) in root.entries_of(measure.section())? {
                let first = position(first_name, row)?;
                for (second_name, cell) in row.open_table()?.entries() {
                    let second = position(second_name, cell)?;
                    let coefficient = cell.number_that("from -1 to 1", |number| number.abs() <= 1.0)?;
                    let pair = Pair { first, second, coefficient, measure };
                    let earlier = pairs.insert([first.max(second), first.min(second)], pair);
                    pair.check(earlier, names, inputs).map_err(|reason| cell.error(reason))?;
                }
            }
        }
        let is_any_named = !pairs.is_empty();
        // A variant may fix one of the two.
        pairs.retain(|pair, _| pair.iter().all(|&input| inputs[input].is_random()));
        let members = Vec::from_iter(pairs.keys().flatten().copied().collect::<BTreeSet<_>>());
        if members.len() > CORRELATED_INPUTS_MAX {
            let message = format!("at most {CORRELATED_INPUTS_MAX} inputs can be correlated");
            return Err(InputError::new(message)
                .under(&[pairs.values().next().map_or("", |pair| pair.measure.section())]));
        }
        let copula = root.optional("copula", |field| read_copula(field, is_any_named))?.flatten();
        let pairs = pairs.into_values().filter(|pair| pair.first != pair.second).collect();
        Ok(Self { members, pairs, copula, factor: OnceLock::new() })
    }

    /// Refuses coefficients that cannot be had, as far as that can be told without the data files.
    pub(crate) fn check(&self, names: &[String], inputs: &[Arc<Input>]) -> Result<(), InputError> {
        if self.members.iter().any(|&member| inputs[member].data().is_some()) {
            return Ok(());
        }
        self.factor(Marginals { names, inputs, data: &|_| Vec::new() }).map(drop)
    }

    /// Roughly the bytes it holds, and its work.
    pub(crate) fn size(&self, inputs: &[Arc<Input>]) -> usize {
        let fitted = self.pairs.iter().filter(|pair| self.closed_form(pair, inputs).is_none());
        let fitted = BTreeSet::from_iter(fitted.flat_map(|pair| [pair.first, pair.second]));
        let of_each = if self.copula.is_some() { FITTING_BYTES_UNDER_T } else { FITTING_BYTES };
        4 * self.members.len() * self.members.len() + of_each * fitted.len()
    }

    pub(crate) fn includes(&self, input: usize) -> bool {
        self.members.binary_search(&input).is_ok()
    }

    /// Whether one of these inputs is correlated with one that is not among them.
    pub(crate) fn reach_out_of(&self, inputs: &BTreeSet<usize>) -> bool {
        let reaches_out = |pair: &Pair| inputs.contains(&pair.first) != inputs.contains(&pair.second);
        self.pairs.iter().any(|pair| pair.coefficient != 0.0 && reaches_out(pair))
    }

    pub(crate) fn has_copula(&self) -> bool {
        self.copula.is_some()
    }

    /// Whether they would be just the same with `new` in the place of `old`.
    pub(crate) fn survive(&self, input: usize, old: &Input, new: &Input) -> bool {
        let are_alike =
            is_normal(old) && is_normal(new) && new.sum_of.is_none() && old.is_each_step == new.is_each_step;
        are_alike || (!self.includes(input) && old.is_random() == new.is_random())
    }

    pub(super) fn factor(&self, marginals: Marginals<'_>) -> Result<&Factor, InputError> {
        self.factor.get_or_init(|| self.fit(marginals)).as_ref().map_err(Clone::clone)
    }

    fn fit(&self, marginals: Marginals<'_>) -> Result<Factor, InputError> {
        let names = marginals.names;
        let mut staircases = BTreeMap::new();
        let mut of_scores = BTreeMap::new();
        for pair in &self.pairs {
            let coefficient = match self.closed_form(pair, marginals.inputs) {
                Some(coefficient) => Ok(coefficient),
                None => self.fit_pair(pair, marginals, &mut staircases),
            };
            let place = [pair.measure.section(), &names[pair.first], &names[pair.second]];
            let coefficient = coefficient.map_err(|reason| InputError::new(reason).under(&place))?;
            of_scores.insert([pair.first.max(pair.second), pair.first.min(pair.second)], coefficient);
        }
        let members = &self.members;
        let coefficient = |row: usize, column: usize| {
            of_scores.get(&[members[row], members[column]]).copied().unwrap_or(0.0)
        };
        Factor::new(members.len(), coefficient).map_err(|row| {
            let pair = self.pairs.iter().find(|pair| [pair.first, pair.second].contains(&members[row]));
            InputError::new(format!(
                "these inputs cannot have all these correlations at once (the matrix is not positive semi-definite); \
                 look at those of `{}`",
                names[members[row]]
            ))
            .under(&[pair.map_or(Measure::Pearson, |pair| pair.measure).section()])
        })
    }

    fn closed_form(&self, pair: &Pair, inputs: &[Arc<Input>]) -> Option<f64> {
        let both = |holds: fn(&Input) -> bool| holds(&inputs[pair.first]) && holds(&inputs[pair.second]);
        match pair.measure {
            // Two tails that lean the same way are correlated by a t copula alone.
            _ if pair.coefficient == 0.0 && (self.copula.is_none() || pair.measure == Measure::Spearman) => {
                Some(0.0)
            }
            _ if self.copula.is_some() => None,
            Measure::Pearson => both(is_normal).then_some(pair.coefficient),
            Measure::Spearman if pair.coefficient.abs() == 1.0 => {
                both(is_continuous).then_some(pair.coefficient)
            }
            Measure::Spearman => both(is_continuous).then(|| 2.0 * libm::sin(PI * pair.coefficient / 6.0)),
        }
    }

    fn fit_pair(
        &self,
        pair: &Pair,
        marginals: Marginals<'_>,
        staircases: &mut BTreeMap<(usize, Measure), Staircase>,
    ) -> Result<f64, String> {
        for input in [pair.first, pair.second] {
            if let Entry::Vacant(missing) = staircases.entry((input, pair.measure)) {
                missing.insert(self.staircase(input, pair.measure, marginals)?);
            }
        }
        let solved = staircases[&(pair.first, pair.measure)]
            .solve(&staircases[&(pair.second, pair.measure)], pair.coefficient);
        solved.map_err(|Reach { least, most }| {
            format!(
                "with their distributions, these two can only have a correlation from {least:.6} to {most:.6}"
            )
        })
    }

    fn staircase(
        &self,
        position: usize,
        measure: Measure,
        marginals: Marginals<'_>,
    ) -> Result<Staircase, String> {
        let input = &marginals.inputs[position];
        let name = &marginals.names[position];
        let df = self.copula.as_ref().map(|copula| copula.df);
        let of_outcomes = |outcomes: &[Outcome]| match measure {
            Measure::Pearson => Staircase::of_outcomes(outcomes.iter().copied(), df),
            Measure::Spearman => Staircase::of_outcomes(middle_ranks(outcomes), df),
        };
        let staircase = match (&input.distribution, measure) {
            (_, Measure::Pearson) if is_normal(input) => Staircase::of_curve(|score| score, df),
            (_, Measure::Spearman) if is_continuous(input) => Staircase::of_curve(rank_of, df),
            (Distribution::Data(_), _) => of_outcomes(&equal_outcomes(&(marginals.data)(position))),
            (Distribution::Fixed(fixed), _) => match (fixed.outcomes(), measure) {
                (Some(outcomes), _) => of_outcomes(&outcomes),
                (None, Measure::Pearson) => Staircase::of_curve(|score| fixed.law().at_score(score), df),
                (None, Measure::Spearman) => Staircase::of_curve(rank_of, df),
            },
            _ if is_continuous(input) => {
                return Err(format!(
                    "the parameters of `{name}` vary, so only `[rank_correlations]` can name it"
                ));
            }
            _ => {
                return Err(format!(
                    "the parameters of `{name}` vary, and with them the correlations that it can have"
                ));
            }
        };
        staircase.map_err(|unfit| match unfit {
            Unfit::NeverVaries => format!("`{name}` has only one value, so it has no correlation"),
            Unfit::NoVariance => {
                format!("`{name}` has too heavy a tail to have a variance; use `[rank_correlations]`")
            }
        })
    }
}

impl Pair {
    fn check(&self, earlier: Option<Self>, names: &[String], inputs: &[Arc<Input>]) -> Result<(), String> {
        if self.first == self.second && self.coefficient != 1.0 {
            return Err("an input's correlation with itself is 1".to_owned());
        }
        if self.coefficient != 0.0 && inputs[self.first].is_each_step != inputs[self.second].is_each_step {
            return Err(
                "one is drawn at each step and the other once; let the first's parameters read the second"
                    .to_owned(),
            );
        }
        let differs =
            |earlier: &Self| earlier.coefficient != self.coefficient || earlier.measure != self.measure;
        match earlier.filter(|earlier| self.first != self.second && differs(earlier)) {
            Some(Self { first, second, measure, .. }) => {
                Err(format!("contradicts `{}.{}.{}`", measure.section(), names[first], names[second]))
            }
            None => Ok(()),
        }
    }
}

fn check_member(name: &str, input: &Input) -> Result<(), String> {
    match input {
        Input { kind: Type::Text, .. } => Err(format!("`{name}` is text, so it has no correlation")),
        Input { sum_of: Some(_), .. } => {
            Err(format!("`{name}` is a sum; correlate its count, or let its parameters vary"))
        }
        _ => Ok(()),
    }
}

fn read_copula(field: Field<'_>, is_any_named: bool) -> Result<Option<StudentCopula>, InputError> {
    let example = |_| field.mismatch("a table like { t = { df = 4 } }");
    field.open_table().map_err(example)?;
    field.table(&["t"])?.optional("t", |t| {
        let df = t.table(&["df"])?.require("df")?.number_that("1 or more", |df| df >= 1.0)?;
        if !is_any_named {
            return Err(t.key_error(
                "it joins the inputs that have a correlation, and there are none; one of 0 will do",
            ));
        }
        Ok(StudentCopula::new(df))
    })
}

/// Given its parameters, if those vary.
fn is_normal(input: &Input) -> bool {
    match &input.distribution {
        Distribution::Fixed(fixed) => fixed.is_normal(),
        Distribution::Varying(varying) => {
            let is_uncut =
                varying.parameters.ends_with(&[Bounds::NONE.min, Bounds::NONE.max].map(Parameter::Number));
            is_uncut && varying.form.family().is_some_and(|family| family.name == "normal")
        }
        _ => false,
    }
}

fn is_continuous(input: &Input) -> bool {
    match &input.distribution {
        Distribution::Fixed(fixed) => fixed.law().is_continuous(),
        Distribution::Varying(varying) => varying.form.is_continuous(),
        _ => false,
    }
}

fn equal_outcomes(values: &[f64]) -> Vec<Outcome> {
    let share = |rows: usize| rows as f64 / values.len() as f64;
    values
        .iter()
        .enumerate()
        .map(|(row, &value)| Outcome { value, from: share(row), to: share(row + 1) })
        .collect()
}

/// Spearman's coefficient is Pearson's of these. They fall where the values do.
fn middle_ranks(outcomes: &[Outcome]) -> impl Iterator<Item = Outcome> {
    let sign = if outcomes.is_sorted_by(|a, b| a.value <= b.value) { 1.0 } else { -1.0 };
    outcomes.chunk_by(|a, b| a.value == b.value).map(move |equals| {
        let from = equals[0].from;
        let to = equals[equals.len() - 1].to;
        Outcome { value: sign * from.midpoint(to), from, to }
    })
}
