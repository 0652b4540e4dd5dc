//! The game's numbers: packs, the one resolver over them, and what imported packs add.

mod enhancements;
mod error;
mod import;
mod items;
mod pack;
mod resolver;
mod talents;

pub(crate) use enhancements::{consumable, enchant_id};
pub use error::DataError;
pub use import::{Imported, import_pack};
pub(crate) use items::{Equipment, Gaps, equip, unmodelled_enhancements};
pub(crate) use pack::{Effect, Pack, SpellData, Trait, aura_type, effect_type, operation};
pub(crate) use resolver::Resolver;
pub use talents::{Loadout, Talent, decode_talents};
