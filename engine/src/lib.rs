//! The engine: every model, behind [`simulate_intent`]. It needs no network and no database.

pub use muster_engine_core::*;

/// The registry. A new model adds its line here.
pub const MODELS: &[ModelKind] = &[FORMULA];
