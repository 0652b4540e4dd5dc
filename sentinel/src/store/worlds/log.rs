//! Each sector's log. Writers hold the world's lock.

use muster_protocol::WorldId;
use muster_worlds::link::Logged;
use sqlx::Row;

use crate::store::{Db, Result, column, count};

/// What a row costs beside its text, so that the backlog's limit bounds the rows too.
const ROW_BYTES: i64 = 200;
const ENTRIES_PER_READ: i64 = 2000;

/// Each entry is JSON, with the body that it steers. Gives the last one's position, and the backlog's bytes.
pub(crate) async fn append(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    entries: &[(Option<u64>, String)],
) -> Result<(u64, u64)> {
    let row = sqlx::query(
        "WITH head AS (
             UPDATE muster.sectors SET logged = logged + cardinality($4), backlog_bytes = backlog_bytes + $5
             WHERE world_id = $1 AND sector = $2 RETURNING logged, backlog_bytes
         ), added AS (
             INSERT INTO muster.sector_log (world_id, sector, position, steers, entry)
             SELECT $1, $2, logged - cardinality($4) + number, steers, entry
             FROM head, unnest($3, $4) WITH ORDINALITY AS new (steers, entry, number)
         )
         SELECT * FROM head",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(column(entries, |(steers, _)| steers.map(|body| body as i64)))
    .bind(Vec::from_iter(entries.iter().map(|(_, json)| json.as_str())))
    .bind(entries.iter().map(|(_, json)| json.len() as i64 + ROW_BYTES).sum::<i64>())
    .fetch_one(db)
    .await?;
    Ok((count(&row, "logged"), count(&row, "backlog_bytes")))
}

pub(crate) async fn after(db: &mut Db, world: WorldId, sector: u32, position: u64) -> Result<Vec<Logged>> {
    let rows = sqlx::query(
        "SELECT position, entry, (extract(epoch FROM logged_at) * 1000)::bigint AS millis FROM muster.sector_log
         WHERE world_id = $1 AND sector = $2 AND position > $3 ORDER BY position LIMIT $4",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(position as i64)
    .bind(ENTRIES_PER_READ)
    .fetch_all(db)
    .await?;
    Ok(column(&rows, |row| Logged {
        position: count(row, "position"),
        millis: row.get("millis"),
        json: row.get("entry"),
    }))
}

/// The entries after `position` that steer any of these bodies.
pub(crate) async fn steering(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    position: u64,
    bodies: &[u64],
) -> Result<Vec<(Option<u64>, String)>> {
    let rows = sqlx::query(
        "SELECT steers, entry FROM muster.sector_log
         WHERE world_id = $1 AND sector = $2 AND position > $3 AND steers = ANY($4) ORDER BY position",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(position as i64)
    .bind(column(bodies, |&id| id as i64))
    .fetch_all(db)
    .await?;
    Ok(column(&rows, |row| (Some(count(row, "steers")), row.get("entry"))))
}

/// Whether the log still has all that follows `position`.
pub(crate) async fn reaches_back(db: &mut Db, world: WorldId, sector: u32, position: u64) -> Result<bool> {
    let sql = "SELECT $3 BETWEEN saved AND logged FROM muster.sectors WHERE world_id = $1 AND sector = $2";
    sqlx::query_scalar(sql).bind(world).bind(sector as i32).bind(position as i64).fetch_one(db).await
}

/// Drops what a checkpoint has taken in.
pub(crate) async fn trim(db: &mut Db, world: WorldId, sector: u32, position: u64) -> Result<()> {
    sqlx::query(
        "WITH dropped AS (
             DELETE FROM muster.sector_log WHERE world_id = $1 AND sector = $2 AND position <= $3
               AND position > (SELECT saved FROM muster.sectors WHERE world_id = $1 AND sector = $2)
             RETURNING octet_length(entry) + $4 AS bytes
         )
         UPDATE muster.sectors SET saved = $3, backlog_bytes = backlog_bytes - (SELECT coalesce(sum(bytes), 0) FROM dropped)
         WHERE world_id = $1 AND sector = $2 AND saved < $3",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(position as i64)
    .bind(ROW_BYTES)
    .execute(db)
    .await
    .map(drop)
}

/// What a sector's bodies can be worked out from.
pub(crate) struct Tail {
    /// The tick and the portable form of its checkpoint, if the entries follow that and not the caller's frame.
    pub(crate) checkpoint: Option<(u64, Option<Vec<u8>>)>,
    pub(crate) entries: Vec<String>,
}

/// For each sector that is named with how far the caller's frame of it goes. It is one statement, so
/// that a hand-off is in both of its logs or in neither.
pub(crate) async fn tails(db: &mut Db, world: WorldId, known: &[(u32, Option<u64>)]) -> Result<Vec<Tail>> {
    let rows = sqlx::query(
        "SELECT known < saved AS is_stale, coalesce(tick, 0) AS tick, CASE WHEN known < saved THEN portable END AS portable,
                ARRAY(SELECT entry FROM muster.sector_log AS log WHERE world_id = $1 AND log.sector = sectors.sector
                        AND position > greatest(known, saved) ORDER BY position) AS entries
         FROM unnest($2, $3) AS wanted (number, known) JOIN muster.sectors ON world_id = $1 AND sector = number
         LEFT JOIN muster.checkpoints USING (world_id, sector) ORDER BY sector",
    )
    .bind(world)
    .bind(column(known, |&(sector, _)| sector as i32))
    .bind(column(known, |(_, position)| position.map_or(-1, |position| position as i64)))
    .fetch_all(db)
    .await?;
    Ok(column(&rows, |row| Tail {
        checkpoint: row.get::<bool, _>("is_stale").then(|| (count(row, "tick"), row.get("portable"))),
        entries: row.get("entries"),
    }))
}
