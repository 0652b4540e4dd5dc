//! `[tables]`: functions that are given by their values at some points.

use std::collections::BTreeMap;
use std::sync::Arc;

use multiversion::multiversion;

use super::functions::FUNCTIONS;
use super::{check_name, text_code};
use crate::document::{Field, InputError};
use crate::lanes::{LANES, lanes, store};

/// Up to this size, going over every point for a whole column is quicker than searching.
const SWEPT_POINTS_MAX: usize = 16;

pub(crate) type Lookups = BTreeMap<String, Arc<Lookup>>;

#[derive(Debug)]
pub(crate) struct Lookup {
    /// Ascending.
    x: Vec<f64>,
    y: Vec<f64>,
    /// From each point to the next.
    slopes: Vec<f64>,
    between: Between,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Between {
    Linear,
    /// Each value holds from its own point up to the next.
    Steps,
    /// The points are texts, so there is nothing between them.
    Nothing,
}

pub(crate) fn read_lookups(tables: Field<'_>) -> Result<Lookups, InputError> {
    let read = |(name, field): (&str, Field<'_>)| {
        check_name(name).map_err(|reason| field.key_error(reason))?;
        if FUNCTIONS.iter().any(|(known, _)| known.eq_ignore_ascii_case(name)) {
            return Err(field.key_error(format!("`{name}` is already the name of a function")));
        }
        Ok((name.to_owned(), Arc::new(Lookup::read(field)?)))
    };
    tables.open_table()?.entries().map(read).collect()
}

impl Lookup {
    fn read(field: Field<'_>) -> Result<Self, InputError> {
        let table = field.table(&["x", "y", "between"])?;
        let y = table.require("y")?.list()?.into_iter().map(Field::number).collect::<Result<Vec<_>, _>>()?;
        let listed = table.optional("x", Field::list)?;
        let has_texts = listed.iter().flatten().any(|point| point.value().is_string());
        let point = |field: Field<'_>| if has_texts { field.text().map(text_code) } else { field.number() };
        let x: Vec<f64> = match listed {
            Some(listed) => listed.into_iter().map(point).collect::<Result<_, _>>()?,
            None => (1..=y.len()).map(|position| position as f64).collect(),
        };
        if x.len() != y.len() || y.is_empty() {
            return Err(field.error(format!(
                "`x` has {} values and `y` has {}; they need as many, and some",
                x.len(),
                y.len()
            )));
        }
        let mut order = Vec::from_iter(0..x.len());
        order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        if let Some(pair) = order.windows(2).find(|pair| x[pair[0]] == x[pair[1]]) {
            let repeated = table.require("x")?.list()?[pair[1]];
            return Err(repeated.error(format!("{} is there twice", repeated.value())));
        }
        let between = table.optional("between", |word| {
            word.word(&[("linear", Between::Linear), ("steps", Between::Steps)])
        })?;
        let between = if has_texts { Between::Nothing } else { between.unwrap_or(Between::Linear) };
        let slope = |pair: &[usize]| match between {
            Between::Linear => (y[pair[1]] - y[pair[0]]) / (x[pair[1]] - x[pair[0]]),
            Between::Steps | Between::Nothing => 0.0,
        };
        Ok(Self {
            x: order.iter().map(|&position| x[position]).collect(),
            y: order.iter().map(|&position| y[position]).collect(),
            slopes: order.windows(2).map(slope).chain([0.0]).collect(),
            between,
        })
    }

    pub(super) fn takes_text(&self) -> bool {
        self.between == Between::Nothing
    }

    pub(super) fn may_jump(&self) -> bool {
        self.between != Between::Linear
    }

    /// Beyond the ends, the end's value holds.
    pub(super) fn fill(&self, asked: &[f64], out: &mut [f64]) {
        if self.x.len() <= SWEPT_POINTS_MAX {
            sweep(self, asked, out);
        } else {
            for (out, &x) in out.iter_mut().zip(asked) {
                let before = self.x.partition_point(|&point| point <= x).checked_sub(1);
                let value = before.map_or(self.y[0], |point| self.line(point).at(x));
                *out = if x.is_finite() { value } else { f64::NAN };
            }
        }
        if self.takes_text() {
            let is_listed = |x: &f64| self.x.binary_search_by(|point| point.total_cmp(x)).is_ok();
            out.iter_mut().zip(asked).filter(|(_, x)| !is_listed(x)).for_each(|(out, _)| *out = f64::NAN);
        }
    }

    fn line(&self, point: usize) -> Line {
        Line { x: self.x[point], y: self.y[point], slope: self.slopes[point] }
    }
}

/// The table from one point on.
#[derive(Clone, Copy)]
struct Line {
    x: f64,
    y: f64,
    slope: f64,
}

impl Line {
    fn at(self, x: f64) -> f64 {
        self.y + self.slope * (x - self.x)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn sweep(table: &Lookup, asked: &[f64], out: &mut [f64]) {
    for (out, asked) in out.chunks_mut(LANES).zip(asked.chunks(LANES)) {
        let asked = lanes(asked);
        let mut values = [table.y[0]; LANES];
        for line in (0..table.x.len()).map(|point| table.line(point)) {
            for (value, x) in values.iter_mut().zip(asked) {
                *value = if x >= line.x { line.at(x) } else { *value };
            }
        }
        for (value, x) in values.iter_mut().zip(asked) {
            *value = if x.is_finite() { *value } else { f64::NAN };
        }
        store(values, out);
    }
}
