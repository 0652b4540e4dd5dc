use super::scores::{beta_at, rank_of, student_t_at};
use super::stream::{first_bits, unit_interval};
use super::ziggurat::Ziggurat;
use super::{Stream, StreamKey};
use crate::{Field, InputError};

/// How an input gets its value in each iteration.
#[derive(Debug, Clone)]
pub(crate) enum Distribution {
    Constant(f64),
    Flag(bool),
    Normal { mean: f64, std_dev: f64 },
    Uniform { min: f64, max: f64 },
    LogNormal { mu: f64, sigma: f64 },
    Triangular { min: f64, mode: f64, max: f64 },
    Exponential { rate: f64 },
    StudentT { df: f64, location: f64, scale: f64 },
    Beta { alpha: f64, beta: f64 },
    Bernoulli { p: f64 },
    Choice { values: Vec<f64>, running_weights: Vec<f64> },
}

/// A value of a discrete input, and the ranks of the draws that give it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Outcome {
    pub(crate) value: f64,
    pub(crate) from: f64,
    pub(crate) to: f64,
}

type Reader = fn(Field<'_>) -> Result<Distribution, InputError>;

const READERS: [(&str, Reader); 9] = [
    ("normal", |field| {
        let table = field.table(&["mean", "std_dev"])?;
        let mean = table.require("mean")?.number()?;
        let std_dev = not_negative(table.require("std_dev")?)?;
        Ok(Distribution::Normal { mean, std_dev })
    }),
    ("uniform", |field| {
        let table = field.table(&["min", "max"])?;
        let min = table.require("min")?.number()?;
        Ok(Distribution::Uniform { min, max: upper_end(table.require("max")?, "min", min)? })
    }),
    ("lognormal", |field| {
        let table = field.table(&["mu", "sigma"])?;
        let mu = table.require("mu")?.number()?;
        let sigma = not_negative(table.require("sigma")?)?;
        Ok(Distribution::LogNormal { mu, sigma })
    }),
    ("triangular", |field| {
        let table = field.table(&["min", "mode", "max"])?;
        let min = table.require("min")?.number()?;
        let mode = upper_end(table.require("mode")?, "min", min)?;
        Ok(Distribution::Triangular { min, mode, max: upper_end(table.require("max")?, "mode", mode)? })
    }),
    ("exponential", |field| {
        Ok(Distribution::Exponential { rate: field.table(&["rate"])?.require("rate")?.positive()? })
    }),
    ("student_t", |field| {
        let table = field.table(&["df", "location", "scale"])?;
        Ok(Distribution::StudentT {
            df: table.require("df")?.positive()?,
            location: table.optional("location", Field::number)?.unwrap_or(0.0),
            scale: table.optional("scale", not_negative)?.unwrap_or(1.0),
        })
    }),
    ("beta", |field| {
        let table = field.table(&["alpha", "beta"])?;
        let alpha = table.require("alpha")?.positive()?;
        let beta = table.require("beta")?.positive()?;
        Ok(Distribution::Beta { alpha, beta })
    }),
    ("bernoulli", |field| {
        let p =
            field.table(&["p"])?.require("p")?.number_that("from 0 to 1", |p| (0.0..=1.0).contains(&p))?;
        Ok(Distribution::Bernoulli { p })
    }),
    ("choice", read_choice),
];

impl Distribution {
    pub(crate) fn read(field: Field<'_>) -> Result<Self, InputError> {
        if let Some(constant) = field.value().as_f64() {
            return Ok(Self::Constant(constant));
        }
        if let Some(flag) = field.value().as_bool() {
            return Ok(Self::Flag(flag));
        }
        if field.value().as_object().is_none_or(|table| table.is_empty()) {
            return Err(
                field.mismatch("a number or a distribution, like { normal = { mean = 0, std_dev = 1 } }")
            );
        }
        let table = field.table(&READERS.map(|(name, _)| name))?;
        let mut named = READERS.iter().filter_map(|(name, read)| Some(read(table.get(name)?)));
        match (named.next(), named.next()) {
            (Some(distribution), None) => distribution,
            _ => Err(field.error("an input has exactly one distribution")),
        }
    }

    /// Whether its values are true and false, rather than numbers.
    pub(crate) fn is_flag(&self) -> bool {
        matches!(self, Self::Flag(_) | Self::Bernoulli { .. })
    }

    pub(crate) fn is_random(&self) -> bool {
        !matches!(self, Self::Constant(_) | Self::Flag(_))
    }

    /// None for a continuous one.
    pub(crate) fn outcomes(&self) -> Option<Vec<Outcome>> {
        match *self {
            Self::Constant(_) | Self::Flag(_) => Some(Vec::new()),
            Self::Bernoulli { p } => {
                Some(vec![Outcome { value: 1.0, from: 0.0, to: p }, Outcome { value: 0.0, from: p, to: 1.0 }])
            }
            Self::Choice { ref values, ref running_weights } => {
                let mut reached = 0.0;
                let outcome =
                    |(&value, &to)| Outcome { value, from: std::mem::replace(&mut reached, to), to };
                Some(values.iter().zip(running_weights).map(outcome).collect())
            }
            _ => None,
        }
    }

    /// About how many of a formula's operations [`Self::at_score`] costs.
    pub(crate) fn work_at_score(&self) -> usize {
        if matches!(self, Self::StudentT { .. } | Self::Beta { .. }) { 1000 } else { 30 }
    }

    /// The draw that has this normal score.
    pub(crate) fn at_score(&self, score: f64) -> f64 {
        let rank = || rank_of(score).min(1.0 - f64::EPSILON / 2.0);
        match *self {
            Self::Constant(value) => value,
            Self::Flag(flag) => f64::from(flag),
            Self::Normal { mean, std_dev } => mean + std_dev * score,
            Self::Uniform { min, max } => min + (max - min) * rank(),
            Self::LogNormal { mu, sigma } => libm::exp(mu + sigma * score),
            Self::Triangular { min, mode, max } => triangular(min, mode, max, rank()),
            Self::Exponential { rate } => -libm::log1p(-rank()) / rate,
            Self::StudentT { df, location, scale } => location + scale * student_t_at(df, score),
            Self::Beta { alpha, beta } => beta_at(alpha, beta, score),
            Self::Bernoulli { p } => f64::from(rank() < p),
            Self::Choice { ref values, ref running_weights } => {
                let rank = rank();
                values[running_weights.partition_point(|&weight| weight <= rank)]
            }
        }
    }

    /// Roughly the bytes it holds, counted alike on every platform.
    pub(crate) fn size(&self) -> usize {
        32 + if let Self::Choice { values, .. } = self { 16 * values.len() } else { 0 }
    }

    /// Draws one value for each iteration from `first` on.
    pub(crate) fn fill(&self, key: StreamKey, first: u64, column: &mut [f64]) {
        let draws = Draws { key, first, column };
        match *self {
            Self::Constant(value) => draws.column.fill(value),
            Self::Flag(flag) => draws.column.fill(f64::from(flag)),
            Self::Normal { mean, std_dev } => draws.normal(|normal| mean + std_dev * normal),
            Self::Uniform { min, max } => draws.uniform(|point| min + (max - min) * point),
            Self::LogNormal { mu, sigma } => draws.normal(|normal| libm::exp(mu + sigma * normal)),
            Self::Triangular { min, mode, max } => draws.uniform(|point| triangular(min, mode, max, point)),
            Self::Exponential { rate } => draws.uniform(|point| -libm::log(1.0 - point) / rate),
            Self::StudentT { df, location, scale } => draws.each(|stream| {
                let normal = stream.normal();
                location
                    + scale
                        * normal
                        * libm::exp(0.5 * (libm::log(df / 2.0) - ln_gamma_draw(df / 2.0, stream)))
            }),
            Self::Beta { alpha, beta } => draws.each(|stream| {
                let ln_alpha = ln_gamma_draw(alpha, stream);
                1.0 / (1.0 + libm::exp(ln_gamma_draw(beta, stream) - ln_alpha))
            }),
            Self::Bernoulli { p } => draws.uniform(|point| f64::from(point < p)),
            Self::Choice { ref values, ref running_weights } => {
                draws.uniform(|point| values[running_weights.partition_point(|&weight| weight <= point)])
            }
        }
    }
}

struct Draws<'a> {
    key: StreamKey,
    first: u64,
    column: &'a mut [f64],
}

impl Draws<'_> {
    fn normal(self, shape: impl Fn(f64) -> f64) {
        Ziggurat::get().fill(self.key, self.first, self.column, shape);
    }

    fn uniform(self, shape: impl Fn(f64) -> f64) {
        first_bits(self.key, self.first, self.column);
        self.column.iter_mut().for_each(|value| *value = shape(unit_interval(value.to_bits())));
    }

    #[inline]
    fn each(self, draw: impl Fn(&mut Stream) -> f64) {
        for (value, iteration) in self.column.iter_mut().zip(self.first..) {
            *value = draw(&mut self.key.at(iteration));
        }
    }
}

fn not_negative(field: Field<'_>) -> Result<f64, InputError> {
    field.number_that("0 or more", |number| number >= 0.0)
}

fn upper_end(field: Field<'_>, lower_name: &str, lower: f64) -> Result<f64, InputError> {
    field.number_that(&format!("at least `{lower_name}` ({lower})"), |upper| upper >= lower)
}

fn read_choice(field: Field<'_>) -> Result<Distribution, InputError> {
    let table = field.table(&["values", "weights"])?;
    let listed = table.require("values")?;
    let values = listed.list()?.into_iter().map(Field::number).collect::<Result<Vec<_>, _>>()?;
    if values.is_empty() {
        return Err(listed.error("a choice needs at least one value"));
    }
    let weights = table.optional("weights", |field| {
        let weights = field.list()?.into_iter().map(not_negative).collect::<Result<Vec<_>, _>>()?;
        if weights.len() != values.len() {
            return Err(field.error(format!(
                "there are {} values, but {} weights",
                values.len(),
                weights.len()
            )));
        }
        let total: f64 = weights.iter().sum();
        if total > 0.0 && total.is_finite() {
            Ok(weights)
        } else {
            Err(field.error("the weights must add up to a finite number above 0"))
        }
    })?;
    let mut running_weights = weights.unwrap_or_else(|| vec![1.0; values.len()]);
    let mut total = 0.0;
    for weight in &mut running_weights {
        total += *weight;
        *weight = total;
    }
    // The last becomes exactly 1, which is above every uniform draw.
    running_weights.iter_mut().for_each(|weight| *weight /= total);
    Ok(Distribution::Choice { values, running_weights })
}

fn triangular(min: f64, mode: f64, max: f64, point: f64) -> f64 {
    let width = max - min;
    if point * width < mode - min {
        min + (point * width).sqrt() * (mode - min).sqrt()
    } else {
        max - ((1.0 - point) * width).sqrt() * (max - mode).sqrt()
    }
}

/// The logarithm of a gamma draw, by Marsaglia and Tsang's method. Small shapes would underflow without it.
fn ln_gamma_draw(shape: f64, stream: &mut Stream) -> f64 {
    if shape < 1.0 {
        return ln_gamma_draw(shape + 1.0, stream) + libm::log(stream.uniform()) / shape;
    }
    let center = shape - 1.0 / 3.0;
    let spread = 1.0 / (3.0 * center.sqrt());
    loop {
        let normal = stream.normal();
        let step = spread * normal;
        if step <= -1.0 {
            continue;
        }
        let ln_cube = 3.0 * libm::log1p(step);
        if libm::log(stream.uniform()) < 0.5 * normal * normal + center * (ln_cube - libm::expm1(ln_cube)) {
            return libm::log(center) + ln_cube;
        }
    }
}
