//! The figures that a study can rank by, stop on, or set a limit to.

use crate::document::{Field, InputError, position_of};

const EXAMPLES: &str =
    "expected a metric, or `quantile(x, 0.99)`, `tail_mean(x, 0.99)`, `std_dev(x)` or `mean(x) / mean(y)`";

/// Metrics go by their position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Statistic {
    Mean(usize),
    StdDev(usize),
    Quantile { metric: usize, level: f64 },
    TailMean { metric: usize, level: f64 },
    Ratio { top: usize, bottom: usize },
}

/// One of `subject_to`.
#[derive(Debug)]
pub(crate) struct Constraint {
    pub(crate) text: String,
    pub(crate) statistic: Statistic,
    pub(crate) limit: f64,
    pub(crate) is_upper: bool,
    pub(crate) includes_limit: bool,
}

impl Statistic {
    pub(crate) fn parse(text: &str, metrics: &[String]) -> Result<Self, String> {
        let text = text.trim();
        if let Some((top, bottom)) = text.split_once('/') {
            let mean_in = |text: &str| match Self::parse(text, metrics)? {
                Self::Mean(metric) if text.contains('(') => Ok(metric),
                _ => Err(EXAMPLES.to_owned()),
            };
            return if bottom.contains('/') {
                Err(EXAMPLES.to_owned())
            } else {
                Ok(Self::Ratio { top: mean_in(top)?, bottom: mean_in(bottom)? })
            };
        }
        let Some((function, rest)) = text.split_once('(') else {
            return position_of("metric", text, metrics).map(Self::Mean);
        };
        let arguments = Vec::from_iter(rest.strip_suffix(')').ok_or(EXAMPLES)?.split(',').map(str::trim));
        let metric = position_of("metric", arguments[0], metrics)?;
        let level = |text: &str| {
            let level = number_or_percentage(text).filter(|&level| is_level(level));
            level.ok_or_else(|| format!("`{text}` is not a level between 0 and 1, like 0.99"))
        };
        match (function.trim().to_ascii_lowercase().as_str(), &arguments[1..]) {
            ("mean", []) => Ok(Self::Mean(metric)),
            ("std_dev", []) => Ok(Self::StdDev(metric)),
            ("median", []) => Ok(Self::Quantile { metric, level: 0.5 }),
            ("quantile", [text]) => Ok(Self::Quantile { metric, level: level(text)? }),
            ("tail_mean", [text]) => Ok(Self::TailMean { metric, level: level(text)? }),
            _ => Err(EXAMPLES.to_owned()),
        }
    }

    /// The one text that every spelling of it has in common.
    pub(crate) fn spelled(self, metrics: &[String]) -> String {
        match self {
            Self::Mean(metric) => metrics[metric].clone(),
            Self::StdDev(metric) => format!("std_dev({})", metrics[metric]),
            Self::Quantile { metric, level } => format!("quantile({}, {level})", metrics[metric]),
            Self::TailMean { metric, level } => format!("tail_mean({}, {level})", metrics[metric]),
            Self::Ratio { top, bottom } => format!("mean({}) / mean({})", metrics[top], metrics[bottom]),
        }
    }

    /// Those that it is of. A ratio has two, and any other has the same one twice.
    pub(crate) fn metrics(self) -> [usize; 2] {
        match self {
            Self::Mean(metric)
            | Self::StdDev(metric)
            | Self::Quantile { metric, .. }
            | Self::TailMean { metric, .. } => [metric; 2],
            Self::Ratio { top, bottom } => [top, bottom],
        }
    }
}

impl Constraint {
    pub(super) fn read(field: Field<'_>, metrics: &[String]) -> Result<Self, InputError> {
        let text = field.text()?.trim();
        let example = || field.error("expected a figure, `<` or `>`, and a number, like \"ruined < 5%\"");
        let (figure, rest) = text.split_once(['<', '>']).ok_or_else(example)?;
        Ok(Self {
            text: text.to_owned(),
            statistic: Statistic::parse(figure, metrics).map_err(|reason| field.error(reason))?,
            limit: number_or_percentage(rest.strip_prefix('=').unwrap_or(rest)).ok_or_else(example)?,
            is_upper: text[figure.len()..].starts_with('<'),
            includes_limit: rest.starts_with('='),
        })
    }

    pub(crate) fn allows(&self, value: f64) -> bool {
        if value == self.limit { self.includes_limit } else { (value < self.limit) == self.is_upper }
    }
}

pub(super) fn is_level(level: f64) -> bool {
    level > 0.0 && level < 1.0
}

/// The hundredth is taken in the text, where 99.9% is exactly 0.999.
pub(super) fn number_or_percentage(text: &str) -> Option<f64> {
    let text = text.trim().replace('_', "");
    let exact = text.strip_suffix('%').map_or(text.clone(), |percent| format!("{}e-2", percent.trim()));
    exact.parse().ok().filter(|number: &f64| number.is_finite())
}
