use muster_protocol::{OwnerId, WorldId};
use muster_worlds::api::{SectorState, World, WorldStatus};
use sqlx::Row;

use super::from_json;
use crate::store::{Db, Result, count};

/// Its `warning` is only its failure so far.
pub(crate) struct WorldView {
    pub(crate) world: World,
    /// For each sector: the end of its log, and its checkpoint's tick.
    pub(crate) marks: Vec<(u64, u64)>,
}

macro_rules! select_worlds {
    ($choice:literal) => {
        concat!(
            "SELECT world.*, (SELECT name FROM muster.owners WHERE id = owner_id) AS owner, logged, epoch, pace,
                    CASE WHEN expires_at > now() THEN node_id END AS node, lease.tick AS reported_tick,
                    coalesce(checkpoints.tick, 0) AS saved_tick
             FROM (SELECT * FROM muster.worlds WHERE owner_id = coalesce($1, owner_id) AND ",
            $choice,
            ") AS world JOIN muster.sectors ON world_id = id JOIN muster.sector_leases AS lease USING (world_id, sector)
             LEFT JOIN muster.checkpoints USING (world_id, sector) ORDER BY id DESC, sector"
        )
    };
}

pub(crate) async fn one(db: &mut Db, scope: Option<OwnerId>, id: WorldId) -> Result<Option<WorldView>> {
    let rows = sqlx::query(select_worlds!("id = $2")).bind(scope).bind(id).fetch_all(db).await?;
    (!rows.is_empty()).then(|| view(&rows)).transpose()
}

/// Newest first.
pub(crate) async fn page(
    db: &mut Db,
    scope: Option<OwnerId>,
    before: Option<WorldId>,
    limit: usize,
) -> Result<Vec<WorldView>> {
    let sql = select_worlds!("($2::uuid IS NULL OR id < $2) ORDER BY id DESC LIMIT $3");
    let rows = sqlx::query(sql).bind(scope).bind(before).bind(limit as i64).fetch_all(db).await?;
    rows.chunk_by(|a, b| a.get::<WorldId, _>("id") == b.get("id")).map(view).collect()
}

fn view(rows: &[sqlx::postgres::PgRow]) -> Result<WorldView> {
    let sectors = Vec::from_iter(rows.iter().map(|row| {
        let node: Option<_> = row.get("node");
        let pace = node.and(row.get::<Option<&str>, _>("pace")).and_then(|pace| from_json(pace).ok());
        let tick = count(row, "saved_tick").max(node.map_or(0, |_| count(row, "reported_tick")));
        SectorState { node, epoch: count(row, "epoch"), tick, pace }
    }));
    let (first, is_hosted) = (&rows[0], sectors.iter().all(|sector| sector.node.is_some()));
    let unpaused = if is_hosted { WorldStatus::Running } else { WorldStatus::Waiting };
    let world = World {
        id: first.get("id"),
        name: first.get("name"),
        owner: first.get("owner"),
        status: if first.get("is_paused") { WorldStatus::Paused } else { unpaused },
        warning: first.get("failure"),
        tick: sectors.iter().map(|sector| sector.tick).max().unwrap_or(0),
        body_count: count(first, "body_count"),
        plan: from_json(first.get("plan"))?,
        sectors,
        created_at: first.get("created_at"),
    };
    Ok(WorldView {
        world,
        marks: rows.iter().map(|row| (count(row, "logged"), count(row, "saved_tick"))).collect(),
    })
}
