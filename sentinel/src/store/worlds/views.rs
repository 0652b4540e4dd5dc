use muster_protocol::{NodeId, OwnerId, WorldId};
use muster_worlds::api::{SectorState, World, WorldStatus};

use super::from_json;
use crate::store::{Db, Result, column};

/// Its `warning` is only its failure so far.
pub(crate) struct WorldView {
    pub(crate) world: World,
    /// One for each sector.
    pub(crate) marks: Vec<Mark>,
}

/// Which state of a sector Postgres has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    pub(crate) logged: u64,
    saved_tick: u64,
}

pub(crate) async fn one(db: &mut Db, scope: Option<OwnerId>, id: WorldId) -> Result<Option<WorldView>> {
    Ok(of(db, scope, &[id]).await?.pop())
}

/// Newest first.
pub(crate) async fn page(
    db: &mut Db,
    scope: Option<OwnerId>,
    before: Option<WorldId>,
    limit: usize,
) -> Result<Vec<WorldView>> {
    let select = sqlx::query_scalar!(
        "SELECT id FROM muster.worlds WHERE owner_id = coalesce($1, owner_id) AND ($2::uuid IS NULL OR id < $2)
         ORDER BY id DESC LIMIT $3",
        scope as _, before as _, limit as i64
    );
    let ids = select.fetch_all(&mut *db).await?;
    of(db, scope, &ids).await
}

async fn of(db: &mut Db, scope: Option<OwnerId>, ids: &[WorldId]) -> Result<Vec<WorldView>> {
    let select = sqlx::query!(
        r#"SELECT id, name, is_paused, failure, body_count, plan, created_at, logged, epoch, pace, lease.tick AS reported_tick,
                  (SELECT name FROM muster.owners WHERE id = owner_id) AS "owner!",
                  CASE WHEN expires_at > now() THEN node_id END AS "node: NodeId",
                  coalesce((SELECT tick FROM muster.checkpoints WHERE world_id = id AND sector = lease.sector), 0) AS "saved_tick!"
           FROM muster.worlds JOIN muster.sectors ON world_id = id JOIN muster.sector_leases AS lease USING (world_id, sector)
           WHERE id = ANY($2) AND owner_id = coalesce($1, owner_id) ORDER BY id DESC, sector"#,
        scope as _,
        ids as _
    );
    let rows = select.fetch_all(db).await?;
    let views = rows.chunk_by(|a, b| a.id == b.id).map(|rows| {
        let sectors = column(rows, |row| SectorState {
            node: row.node,
            epoch: row.epoch as u64,
            tick: row.saved_tick.max(row.node.map_or(0, |_| row.reported_tick)) as u64,
            pace: row.node.and(row.pace.as_deref()).and_then(|pace| from_json(pace).ok()),
        });
        let first = &rows[0];
        let is_hosted = sectors.iter().all(|sector| sector.node.is_some());
        let unpaused = if is_hosted { WorldStatus::Running } else { WorldStatus::Waiting };
        let world = World {
            id: first.id,
            name: first.name.clone(),
            owner: first.owner.clone(),
            status: if first.is_paused { WorldStatus::Paused } else { unpaused },
            warning: first.failure.clone(),
            tick: sectors.iter().map(|sector| sector.tick).max().unwrap_or(0),
            body_count: first.body_count as u64,
            plan: from_json(&first.plan)?,
            sectors,
            created_at: first.created_at,
        };
        let marks = column(rows, |row| Mark { logged: row.logged as u64, saved_tick: row.saved_tick as u64 });
        Ok(WorldView { world, marks })
    });
    views.collect()
}
