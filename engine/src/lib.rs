//! The engine: every model, behind [`simulate_intent`]. It needs no network and no database.

pub mod csv;
mod text;

pub use muster_engine_combat as combat;
pub use muster_engine_core::*;
#[cfg(not(target_family = "wasm"))]
pub use muster_engine_guest::{
    BlockRequest, Frame, block_request, check_environment, guard_if_asked, needs_guard,
};
#[cfg(feature = "physics")]
pub use muster_engine_physics as physics;
pub use text::{in_plain_order, percent};

/// The registry. A new model adds its line here.
pub const MODELS: &[ModelKind] = &[
    FORMULA,
    combat::COMBAT,
    #[cfg(feature = "physics")]
    physics::PHYSICS,
    #[cfg(not(target_family = "wasm"))]
    muster_engine_guest::COMMAND,
    muster_engine_guest::WASM,
];
