//! How a figure differs between two jobs.

use serde::{Deserialize, Serialize};

use super::Estimated;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FigureChange {
    pub variant: String,
    /// A metric's name for its mean, or a figure such as `quantile(loss, 0.99)`.
    pub figure: String,
    pub before: Estimated,
    pub after: Estimated,
    /// After minus before.
    pub change: Estimated,
    pub pairing: Pairing,
}

/// What a change's interval takes the two figures' errors to have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Pairing {
    /// They share draws, and how closely they move together was measured.
    Paired,
    /// They share no draws.
    Independent,
    /// They may share draws, and the interval holds however they move together.
    #[serde(other)]
    WorstCase,
}
