//! Making, showing, pausing and deleting worlds.

use std::time::Duration;

use muster_engine::physics::STEPS_PER_SECOND;
use muster_protocol::{Hash, WorldId};
use muster_worlds::NewWorld;
use muster_worlds::api::{SectorState, World, WorldStatus};
use serde_json::Value;
use tokio::time::Instant;

use super::commands::LogWriter;
use super::{KEY_REUSED, Outcome, SectorMessage, Worlds, no_world};
use crate::refusal::Refusal;
use crate::store::owners;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::Owner;
use crate::store::worlds;
use crate::store::worlds::views::{self, WorldView};

/// A sector below this many ticks a second is said to be slow.
const RATE_MIN: f32 = 0.95 * STEPS_PER_SECOND as f32;
/// How long a pause waits for last checkpoints, so that what is read after it stands still.
const PAUSE_WAIT: Duration = Duration::from_secs(3);
const PAUSE_POLL: Duration = Duration::from_millis(20);

impl Worlds {
    pub(crate) async fn create(&self, owner: Owner, key: Option<&str>, tree: Value) -> Outcome<World> {
        let request = Hash::of(tree.to_string().as_bytes());
        let new =
            tokio::task::spawn_blocking(move || NewWorld::read(&tree)).await?.map_err(Refusal::BadCommand)?;
        let mut db = self.store.begin().await?;
        if !owners::lock(&mut db, owner.id).await? {
            return Err(Refusal::OwnerRevoked);
        }
        let id = match worlds::insert(&mut db, owner.id, &new, key, request).await? {
            Some(id) => {
                self.limits.check(&mut db, owner, Quota::Sectors).await?;
                let mut writer = LogWriter::open(&mut db, id).await?;
                for command in new.commands {
                    writer.record(command).await?;
                }
                writer.close().await.map(|_| id)?
            }
            None => worlds::made_by(&mut db, owner.id, key, request).await?.ok_or(KEY_REUSED)?,
        };
        db.commit().await?;
        self.to_place.notify_one();
        self.show(owner, id).await
    }

    pub(crate) async fn show(&self, owner: Owner, id: WorldId) -> Outcome<World> {
        self.view(owner, id).await.map(explain)
    }

    pub(super) async fn view(&self, owner: Owner, id: WorldId) -> Outcome<WorldView> {
        views::one(&mut *self.store.read().await?, owner.scope(), id).await?.ok_or_else(|| no_world(id))
    }

    pub(crate) async fn list(
        &self,
        owner: Owner,
        before: Option<WorldId>,
        limit: usize,
    ) -> Outcome<Vec<World>> {
        let page = views::page(&mut *self.store.read().await?, owner.scope(), before, limit).await?;
        Ok(page.into_iter().map(explain).collect())
    }

    pub(crate) async fn set_paused(&self, owner: Owner, id: WorldId, is_paused: bool) -> Outcome<World> {
        let sectors = self.show(owner, id).await?.plan.cuts.sector_count();
        self.store.write(async |db| worlds::set_paused(db, id, is_paused, None).await).await?;
        self.tell_sectors(id, 0..sectors, &SectorMessage::Changed);
        self.to_place.notify_one();

        let deadline = Instant::now() + PAUSE_WAIT;
        loop {
            let world = self.show(owner, id).await?;
            let is_closing = world.status == WorldStatus::Paused
                && world.sectors.iter().any(|sector| sector.node.is_some());
            if !is_closing || Instant::now() >= deadline {
                return Ok(world);
            }
            tokio::time::sleep(PAUSE_POLL).await;
        }
    }

    pub(crate) async fn delete(&self, owner: Owner, id: WorldId) -> Outcome<()> {
        let sectors = self.show(owner, id).await?.plan.cuts.sector_count();
        self.store.write(async |db| worlds::delete(db, id).await).await?;
        self.tell_sectors(id, 0..sectors, &SectorMessage::Changed);
        Ok(())
    }
}

/// Adds its warning.
pub(super) fn explain(WorldView { world, .. }: WorldView) -> World {
    let warning = match world.status {
        WorldStatus::Paused => world.warning.as_ref().map(|failure| format!("its node paused it: {failure}")),
        _ => world.sectors.iter().enumerate().find_map(|(index, sector)| {
            let name = if world.sectors.len() == 1 { "it".to_owned() } else { format!("sector {index}") };
            Some(format!("{name} {}", trouble(sector, world.plan.logic.as_deref())?))
        }),
    };
    World { warning, ..world }
}

fn trouble(sector: &SectorState, logic: Option<&str>) -> Option<String> {
    if sector.node.is_none() {
        let logic = logic.map(|name| format!(" and the logic `{name}`")).unwrap_or_default();
        return Some(format!(
            "waits for a node with a free slot{logic}: its owner's, or a trusted one that shares"
        ));
    }
    let pace = sector.pace.as_ref()?;
    let slow = (pace.ticks_per_sec < RATE_MIN).then(|| {
        let rate = pace.ticks_per_sec;
        let millis = pace.mean_tick_millis;
        format!(
            "cannot hold its rate: {rate:.0} of {STEPS_PER_SECOND} ticks a second, at {millis:.1} ms each"
        )
    });
    pace.trouble.as_ref().map(|trouble| format!("is in trouble: {trouble}")).or(slow)
}
