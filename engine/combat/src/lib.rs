//! The combat model: a discrete-event simulator of World of Warcraft fights.
//!
//! A `[model]` table (`settings`, `gear`), a spec's `manifest` and the game's `data` make a `plan`. A `fight`
//! plays it on one `state` buffer, which the compiled `rotation` reads. Only `hooks` know any class.

mod data;
mod decisions;
mod fight;
mod gear;
mod hooks;
mod manifest;
mod model;
mod plan;
mod rotation;
mod runner;
mod settings;
mod simc;
mod state;
mod telemetry;

pub use data::{DataError, Imported, Loadout, Talent, decode_talents, import_pack};
#[doc(hidden)]
pub use decisions::Decisions;
pub use model::COMBAT;
