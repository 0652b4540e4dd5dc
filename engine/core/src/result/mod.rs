//! A job's result, as `--json` and the API give it.

mod change;
mod methods;

use std::collections::BTreeMap;

pub use change::{FigureChange, Pairing};
use indexmap::IndexMap;
pub use methods::{Driver, FailureWay, RareEvent, Slope};
use serde::{Deserialize, Serialize};

/// The levels of a job that chooses none.
pub(crate) const QUANTILES: [f64; 9] = [0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobResult {
    /// Covers the statistics and nothing about how they were computed. Null while provisional.
    pub digest: Option<String>,
    pub intent_hash: String,
    /// The version of the model's bits.
    pub engine_version: String,
    /// The version of the planner and its statistics.
    #[serde(default = "first_method")]
    pub method: u32,
    /// Null while the job runs, and if it failed.
    pub stopped: Option<Stopped>,
    /// The figures are those of an unfinished job: they have no digest, no ranks and no winner.
    pub provisional: bool,
    /// Over all variants.
    pub iterations: u64,
    /// Runs with inputs from far out in their tails, over all variants. They count towards no mean.
    #[serde(default)]
    pub probes: u64,
    /// A metric's name, or a figure such as `quantile(loss, 0.99)`, which each variant then has as its `objective`.
    pub objective: Option<String>,
    pub goal: Goal,
    /// What the goal is to be closest to. Ranks and differences are then of the distance from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closest_to: Option<f64>,
    /// The variant shown to be better than every other, if there is one.
    pub winner: Option<String>,
    /// Why no variant could be named, where that is more than a tie. It is also the first warning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why_no_winner: Option<String>,
    pub warnings: Vec<String>,
    pub variants: Vec<VariantResult>,
    /// The objective's slope per unit of each input or parameter in `[sensitivity]`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sensitivity: BTreeMap<String, Slope>,
    /// Each random input's share of the variance of the baseline's objective, the largest first.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, Driver>))]
    pub drivers: IndexMap<String, Driver>,
    /// The baseline's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rare_event: Option<RareEvent>,
    #[serde(default)]
    pub audit: Audit,
}

fn first_method() -> u32 {
    1
}

impl JobResult {
    /// Lists each variant's metrics in the order of `names`, after any that it leaves out.
    pub fn order_metrics(&mut self, names: &[String]) {
        self.variants.iter_mut().for_each(|variant| variant.order_metrics(names));
    }
}

impl VariantResult {
    /// The figure that [`JobResult::objective`] names.
    pub fn figure_of(&self, objective: &str) -> Option<Estimated> {
        self.objective.or_else(|| self.metrics.get(objective).map(MetricSummary::estimated))
    }

    pub fn order_metrics(&mut self, names: &[String]) {
        self.metrics.sort_by_cached_key(|name, _| names.iter().position(|listed| listed == name));
    }
}

/// How far a result rests on strangers' word. It is no part of the digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Audit {
    /// Of all iterations, those that strangers' nodes ran.
    pub strangers_share: f64,
    /// Of all iterations, those that strangers' nodes ran and nobody recomputed.
    pub unaudited_share: f64,
    /// Some of those come from a node that has since been caught with a wrong report.
    pub flagged: bool,
    /// From 1, and one more each time that the job is recomputed or extended.
    pub revision: u32,
}

impl Default for Audit {
    fn default() -> Self {
        Self { strangers_share: 0.0, unaudited_share: 0.0, flagged: false, revision: 1 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Stopped {
    Iterations,
    TargetError,
    Decided,
    /// A tournament that no variant can win, for the reason in `why_no_winner`.
    Undecidable,
    Cancelled,
    /// A reason from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Maximize,
    Minimize,
    Closest,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VariantResult {
    pub name: String,
    /// Invalid ones included.
    pub iterations: u64,
    /// Iterations in which any metric is invalid.
    pub invalid: u64,
    /// The lowest indices of invalid iterations, eight at most.
    pub invalid_iterations: Vec<u64>,
    /// The commonest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invalid_reasons: Vec<InvalidReason>,
    /// Its value for each key of `[sweep]`, such as `inputs.rate`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub swept: BTreeMap<String, serde_json::Value>,
    /// For a program with randomness of its own: an event in it that has a smaller chance may have been missed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unseen_chance: Option<f64>,
    /// For a variant that left a tournament's race early: after how many iterations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_after: Option<u64>,
    /// For a tournament's finalists: how many iterations, all run after the race, gave the figures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fresh_iterations: Option<u64>,
    /// 1 is best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    /// Not shown to be worse than the best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tied_with_best: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta: Option<Delta>,
    /// Against the variant of rank 1, over the iterations that both ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap_to_best: Option<Delta>,
    /// Unless the objective is a metric's mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Estimated>,
    /// In a job that compares variants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rare_event: Option<RareEvent>,
    /// One for each of `subject_to`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<ConstraintResult>,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, MetricSummary>))]
    pub metrics: Metrics,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub series: BTreeMap<String, SeriesSummary>,
    /// The model's own figures, for a job's first 256 variants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub telemetry: Option<serde_json::Value>,
}

/// By name, in the job file's order.
pub type Metrics = IndexMap<String, MetricSummary>;

/// Why some iterations are invalid.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InvalidReason {
    /// In the model's words for the first of them. Reasons that differ only in their figures count as one.
    pub reason: String,
    pub count: u64,
    pub first_iteration: u64,
}

/// Why an interval is null.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Withheld {
    pub cause: Doubt,
    /// Roughly how many iterations would give an interval. Null if no number can be told.
    pub iterations_needed: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// Much of the mean lies in draws that have come up too seldom so far.
    RareDraws,
    /// A few far values carry the mean, which may not exist.
    HeavyTail,
    /// Every value was the same, and another cannot be ruled out.
    NeverVaried,
    /// The job has not yet run its probes.
    NotProbed,
    /// The divisor of a ratio could be near 0.
    UnsureDivisor,
    /// A cause from a later release.
    #[serde(other)]
    Unknown,
}

/// A figure minus another variant's, paired over the iterations that both ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Delta {
    pub mean: Option<f64>,
    /// Half the width of the 95% interval.
    pub error: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
}

/// Undefined statistics are null.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MetricSummary {
    pub mean: Option<f64>,
    /// Half the distance from `low` to `high`.
    pub error: Option<f64>,
    /// With `high`, bounds the mean at 95%.
    pub low: Option<f64>,
    pub high: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// Iterations without a value. A probability's bounds cover them; all other figures leave them out.
    #[serde(default)]
    pub invalid: u64,
    /// For a metric with a `given`: the iterations in which that did not hold. No figure is of them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub left_out: u64,
    /// Its values are true and false, so its mean is a probability.
    #[serde(default)]
    pub is_probability: bool,
    pub std_dev: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The first iteration that gave `min`.
    pub min_iteration: Option<u64>,
    pub max_iteration: Option<u64>,
    pub quantiles: BTreeMap<String, Option<f64>>,
    /// The 95% interval of each quantile.
    #[serde(default)]
    pub quantile_bounds: BTreeMap<String, QuantileBounds>,
    /// For each level of `tails`: the mean of the values beyond that quantile.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tail_means: BTreeMap<String, Estimated>,
    pub histogram: Option<HistogramSummary>,
    /// For whole numbers: each that came up, ascending.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<OutcomeSummary>,
    /// Its mean minus the baseline's, once a comparison has finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta: Option<Delta>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl MetricSummary {
    /// Whether the job file chose its quantiles.
    pub fn has_chosen_levels(&self) -> bool {
        !self.quantiles.keys().map(|level| level.parse().ok()).eq(QUANTILES.map(Some))
    }

    pub fn estimated(&self) -> Estimated {
        Estimated {
            mean: self.mean,
            error: self.error,
            low: self.low,
            high: self.high,
            withheld: self.withheld,
        }
    }
}

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Estimated {
    /// The figure itself, whatever it is of.
    pub mean: Option<f64>,
    /// Half the distance from `low` to `high`.
    pub error: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConstraintResult {
    /// As the job file has it.
    pub constraint: String,
    pub figure: Estimated,
    /// Null while it is shown neither to hold nor to fail.
    pub holds: Option<bool>,
}

/// The chance of one value, and of that or a lower one. Each has its 95% bounds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutcomeSummary {
    pub value: i64,
    pub chance: f64,
    pub low: f64,
    pub high: f64,
    pub cumulative: f64,
    pub cumulative_low: f64,
    pub cumulative_high: f64,
}

/// Every list has one entry for each of `steps`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SeriesSummary {
    /// 0 is the start. A job with very many has only some of them here, and always the last.
    pub steps: Vec<u32>,
    pub mean: Vec<Option<f64>>,
    /// With `high`, bounds the mean at 95%. Null where that is withheld.
    pub low: Vec<Option<f64>>,
    pub high: Vec<Option<f64>>,
    pub quantiles: BTreeMap<String, Vec<Option<f64>>>,
    pub quantile_bounds: BTreeMap<String, BandBounds>,
}

/// The 95% interval of one quantile, at each step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BandBounds {
    pub low: Vec<Option<f64>>,
    pub high: Vec<Option<f64>>,
}

/// An end is null where too few values lie beyond the quantile.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QuantileBounds {
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// Equal bins for drawing. Far outliers lie beyond `low` and `high`, and are not counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HistogramSummary {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<u64>,
    /// Every value is a whole number. Each bin then holds equally many, from `low` up to but without `high`.
    #[serde(default)]
    pub whole_numbers: bool,
}
