//! The game's numbers: packs, the one resolver over them, and what imported packs add.

mod import;
mod items;
mod pack;
mod resolver;
mod talents;

pub use import::{DataError, Imported, import_pack};
pub(crate) use items::Gaps;
pub(crate) use pack::{Effect, Pack, SpellData, Trait, aura_type, effect_type, operation};
pub(crate) use resolver::Resolver;
pub use talents::{Loadout, Talent, decode_talents};
