//! `[tables]`: functions that are given by their values at some points.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::functions::FUNCTIONS;
use super::{check_name, text_code};
use crate::document::{Field, InputError};

pub(crate) type Lookups = BTreeMap<String, Arc<Lookup>>;

#[derive(Debug)]
pub(crate) struct Lookup {
    /// Ascending.
    x: Vec<f64>,
    y: Vec<f64>,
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
        Ok(Self {
            x: order.iter().map(|&position| x[position]).collect(),
            y: order.iter().map(|&position| y[position]).collect(),
            between: if has_texts { Between::Nothing } else { between.unwrap_or(Between::Linear) },
        })
    }

    pub(super) fn takes_text(&self) -> bool {
        self.between == Between::Nothing
    }

    /// Beyond the ends, the end's value holds.
    pub(super) fn at(&self, x: f64) -> f64 {
        let after = self.x.partition_point(|&point| point <= x);
        let before = after.saturating_sub(1);
        match self.between {
            _ if !x.is_finite() => f64::NAN,
            Between::Nothing if self.x[before] != x => f64::NAN,
            Between::Linear if after > 0 && after < self.x.len() => {
                let share = (x - self.x[before]) / (self.x[after] - self.x[before]);
                self.y[before] + share * (self.y[after] - self.y[before])
            }
            _ => self.y[before],
        }
    }
}
