//! A job's result, as `--json` and the API give it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct JobResult {
    /// Covers the statistics and nothing about how they were computed. Null while provisional.
    pub digest: Option<String>,
    pub intent_hash: String,
    pub engine_version: String,
    /// Null while the job runs, and if it failed.
    pub stopped: Option<Stopped>,
    /// The figures are those of an unfinished job: they have no digest, no ranks and no winner.
    pub provisional: bool,
    /// Over all variants.
    pub iterations: u64,
    pub objective: Option<String>,
    pub goal: Goal,
    /// The variant shown to be better than every other, if there is one.
    pub winner: Option<String>,
    pub warnings: Vec<String>,
    pub variants: Vec<VariantResult>,
    /// The objective's slope per unit of each input in `[sensitivity]`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sensitivity: BTreeMap<String, Slope>,
    #[serde(default)]
    pub audit: Audit,
}

/// How far a result rests on strangers' word. It is no part of the digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Audit {
    /// Of all iterations, those that strangers' nodes ran.
    pub strangers_share: f64,
    /// Of all iterations, those that strangers' nodes ran and nobody recomputed.
    pub unaudited_share: f64,
    /// Some of those come from a node that has since been caught with a wrong report.
    pub flagged: bool,
    /// From 1, and one more each time that the job is recomputed.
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
#[non_exhaustive]
pub enum Stopped {
    Iterations,
    TargetError,
    Decided,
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
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct VariantResult {
    pub name: String,
    /// Invalid ones included.
    pub iterations: u64,
    pub invalid: u64,
    /// The lowest indices of invalid iterations, eight at most.
    pub invalid_iterations: Vec<u64>,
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
    pub metrics: BTreeMap<String, MetricSummary>,
    /// The model's own figures, for a job's first 256 variants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub telemetry: Option<serde_json::Value>,
}

/// The objective minus the baseline's, paired over the iterations that both ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Delta {
    pub mean: Option<f64>,
    /// Half the width of the 95% interval.
    pub error: Option<f64>,
}

/// Undefined statistics are null.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct MetricSummary {
    pub mean: Option<f64>,
    /// Half the distance from `low` to `high`.
    pub error: Option<f64>,
    /// With `high`, bounds the mean at 95%.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub std_dev: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The first iteration that gave `min`.
    pub min_iteration: Option<u64>,
    pub max_iteration: Option<u64>,
    pub quantiles: BTreeMap<String, Option<f64>>,
    pub histogram: Option<HistogramSummary>,
}

/// Equal bins for drawing. Far outliers lie beyond `low` and `high`, and are not counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct HistogramSummary {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<u64>,
}

/// A central difference of the objective, paired, with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Slope {
    pub slope: Option<f64>,
    pub error: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// How far the input was moved to each side.
    pub step: f64,
}
