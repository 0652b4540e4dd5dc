//! A node with a logic of its own: a fountain throws up a drop every tenth tick, and drops vanish below the ground.
//!
//!     cargo run --release -p muster-node --example fountain -- DATA_DIR   # with MUSTER_URL and MUSTER_JOIN_TOKEN
//!     muster world create --logic fountain

use std::process::ExitCode;

use muster_node::physics::{Collider, Entity, EntityId, Logic, Shape, Tick};
use muster_node::{Config, SectorInfo};

struct Fountain {
    first_id: u64,
}

impl Logic for Fountain {
    fn on_tick(&mut self, tick: &mut Tick<'_>) {
        tick.entities.retain(|_, entity| entity.tag != "drop" || entity.position[1] > -1.0);
        if tick.steps_before.is_multiple_of(10) {
            let sway = (tick.steps_before % 70) as f32 / 30.0 - 1.0;
            let mut drop = Entity::at([0.0; 3]).moving([sway, 8.0, 0.0]);
            drop.tag = "drop".to_owned();
            // Counting by steps gives a fresh id, also on the node that takes over from this one.
            tick.entities.insert(EntityId(self.first_id + tick.steps_before), drop);
        }
    }

    fn collider(&mut self, _id: EntityId, _entity: &Entity) -> Collider {
        Collider::new(Shape::Ball { radius: 0.1 })
    }
}

fn main() -> anyhow::Result<ExitCode> {
    // The node starts this program again to compile WebAssembly models.
    muster_node::guard_if_asked().map_or_else(|| serve().map(|()| ExitCode::SUCCESS), Ok)
}

#[tokio::main]
async fn serve() -> anyhow::Result<()> {
    let data_dir = std::env::args().nth(1).unwrap_or_else(|| "fountain-node".to_owned());
    let mut config = Config::new(std::env::var("MUSTER_URL")?.parse()?, data_dir.into(), 2);
    config.join_token = std::env::var("MUSTER_JOIN_TOKEN").ok();
    config.private_network = std::env::var("MUSTER_PRIVATE_NETWORK").is_ok_and(|value| value == "true");
    config.guard_program = Some(std::env::current_exe()?);
    config.logics.register("fountain", |info: &SectorInfo| Fountain { first_id: info.own_ids.start });
    let interrupts =
        futures_util::stream::unfold((), async |()| tokio::signal::ctrl_c().await.ok().map(|()| ((), ())));
    muster_node::run(config, interrupts).await
}
