//! The parts of a result that say what moves it: slopes, drivers, and the ways to a rare event.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Estimated, Withheld};

/// A central difference of the objective, paired, with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Slope {
    pub slope: Option<f64>,
    pub error: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// How far the input or parameter was moved to each side.
    pub step: f64,
}

/// Shares of the objective's variance, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Driver {
    /// What knowing this input alone would take away.
    pub first: Estimated,
    /// With `drivers`: what would be left if all the others were known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Estimated>,
    /// It tells something about other inputs, so `first` has their part in it too, and may be above `total`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_correlated: bool,
}

/// The chance that a metric is below zero.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RareEvent {
    pub metric: String,
    /// Null while the job still looks for the ways to fail.
    pub probability: Option<f64>,
    /// Half the distance from `low` to `high`.
    pub error: Option<f64>,
    /// With `high`, bounds it at 95%, however the invalid iterations would have come out.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Why the interval is null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    /// Of the model, probes included.
    pub runs: u64,
    /// The likeliest first.
    pub ways: Vec<FailureWay>,
}

/// Failures that lie in one direction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FailureWay {
    /// Of the probability, with its 95% bounds.
    pub share: f64,
    pub low: f64,
    pub high: f64,
    /// The likeliest of them that was seen.
    pub iteration: u64,
    /// Its twelve inputs that lie farthest out, in that order. Empty for a job that draws from a data file.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub inputs: IndexMap<String, serde_json::Value>,
}
