use std::collections::{BTreeMap, BTreeSet};

use super::Distribution;
use crate::intent::position_of;
use crate::{Field, InputError};

/// Factoring is cubic in this, and a variant may ask for it again.
const CORRELATED_INPUTS_MAX: usize = 128;
/// Rounding that a perfect correlation may leave behind.
const TOLERANCE: f64 = 1e-12;

/// How to mix independent standard normals into correlated ones: a Cholesky factor.
#[derive(Debug, Default)]
pub(crate) struct Correlations {
    /// The positions of the correlated inputs, ascending.
    members: Vec<usize>,
    /// For each member, its weights on the members up to and including itself.
    factor: Vec<Vec<f64>>,
}

impl Correlations {
    /// Reads a table of `first.second = coefficient`.
    pub(crate) fn read(
        field: Field<'_>,
        names: &[String],
        inputs: &[Distribution],
    ) -> Result<Self, InputError> {
        let position = |name: &str, field: Field<'_>| match position_of("input", name, names) {
            Ok(position) if matches!(inputs[position], Distribution::Normal { .. }) => Ok(position),
            Ok(_) => {
                Err(field.key_error(format!("only normal inputs can be correlated, and `{name}` is not one")))
            }
            Err(reason) => Err(field.key_error(reason)),
        };
        let mut pairs = BTreeMap::new();
        for (first_name, row) in field.open_table()?.entries() {
            let first = position(first_name, row)?;
            for (second_name, cell) in row.open_table()?.entries() {
                let second = position(second_name, cell)?;
                let coefficient = cell.number_that("from -1 to 1", |number| number.abs() <= 1.0)?;
                if first == second && coefficient != 1.0 {
                    return Err(cell.error("an input's correlation with itself is 1"));
                }
                let earlier = pairs.insert((first.max(second), first.min(second)), coefficient);
                if earlier.is_some_and(|earlier| earlier != coefficient) {
                    return Err(cell.error(format!("contradicts `{second_name}.{first_name}`")));
                }
            }
        }
        let members = Vec::from_iter(pairs.keys().flat_map(|&(a, b)| [a, b]).collect::<BTreeSet<_>>());
        if members.len() > CORRELATED_INPUTS_MAX {
            return Err(field.error(format!("at most {CORRELATED_INPUTS_MAX} inputs can be correlated")));
        }
        let coefficient = |row: usize, column: usize| pairs.get(&(members[row], members[column])).copied();
        let factor = cholesky(members.len(), |row, column| coefficient(row, column).unwrap_or(0.0)).map_err(|row| {
            field.error(format!(
                "no inputs can have all these correlations at once (the matrix is not positive semi-definite); \
                 look at those of `{}`",
                names[members[row]]
            ))
        })?;
        Ok(Self { members, factor })
    }

    /// Roughly the bytes it holds.
    pub(crate) fn size(&self) -> usize {
        4 * self.members.len() * self.members.len()
    }

    pub(crate) fn includes(&self, input: usize) -> bool {
        self.members.binary_search(&input).is_ok()
    }

    /// Turns the members' columns of independent standard normals into correlated ones.
    pub(crate) fn mix(&self, columns: &mut [Vec<f64>]) {
        // Last row first: each row reads only earlier ones, which are then still unmixed.
        for (row, weights) in self.factor.iter().enumerate().rev() {
            let (earlier, rest) = columns.split_at_mut(self.members[row]);
            let mixed = &mut rest[0];
            mixed.iter_mut().for_each(|value| *value *= weights[row]);
            for (&weight, &member) in weights[..row].iter().zip(&self.members).filter(|(w, _)| **w != 0.0) {
                mixed.iter_mut().zip(&earlier[member]).for_each(|(value, source)| *value += weight * source);
            }
        }
    }
}

/// Factors a matrix with ones on its diagonal, or gives the first row at which that is impossible.
fn cholesky(size: usize, coefficient: impl Fn(usize, usize) -> f64) -> Result<Vec<Vec<f64>>, usize> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut factor: Vec<Vec<f64>> = Vec::new();
    for row in 0..size {
        let mut weights = Vec::new();
        for (column, earlier) in factor.iter().enumerate() {
            let rest = coefficient(row, column) - dot(&weights, earlier);
            if earlier[column] == 0.0 && rest.abs() > TOLERANCE.sqrt() {
                return Err(row);
            }
            weights.push(if earlier[column] == 0.0 { 0.0 } else { rest / earlier[column] });
        }
        let rest = 1.0 - dot(&weights, &weights);
        if rest < -TOLERANCE {
            return Err(row);
        }
        weights.push(if rest > TOLERANCE { rest.sqrt() } else { 0.0 });
        factor.push(weights);
    }
    Ok(factor)
}
