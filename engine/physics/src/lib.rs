//! Rigid-body physics: a [`World`] that steps under a user's [`Logic`], and the model that runs scenes on it.
//!
//! ```
//! use muster_engine_physics::{Entity, EntityId, Logic, Tick, World};
//!
//! struct Hover;
//!
//! impl Logic for Hover {
//!     fn on_tick(&mut self, tick: &mut Tick<'_>) {
//!         tick.entities.entry(EntityId(1)).or_insert(Entity::at([0.0, 5.0, 0.0]));
//!         tick.apply_force(EntityId(1), [0.0, 9.81, 0.0]);
//!     }
//! }
//!
//! let mut world = World::default();
//! world.tick(std::time::Duration::from_millis(100), &mut Hover);
//! assert_eq!(world.steps(), 6);
//! assert_eq!(world.entities[&EntityId(1)].position, [0.0, 5.0, 0.0]);
//! ```

mod collider;
mod entity;
mod flaw;
mod joint;
mod motion;
mod scene;
mod shape;
mod world;

pub use collider::{BodyKind, Collider};
pub use entity::{Entity, EntityId};
pub use flaw::{Flaw, check_push};
pub use joint::{Joint, JointId, JointKind};
pub use scene::{Opening, PHYSICS};
pub use shape::{Mesh, Shape, ShapePart};
use world::STEP_SECS;
pub use world::{Contact, Logic, RayHit, Refusal, STEPS_PER_SECOND, Settings, SnapshotError, Tick, World};
