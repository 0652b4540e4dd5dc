//! Each sector's log. Writers hold the world's lock.

use std::collections::BTreeMap;

use muster_protocol::WorldId;
use muster_worlds::Entry;
use muster_worlds::link::Logged;
use sqlx::{query, query_scalar};

use super::LogPlace;
use crate::store::{Db, Result, column};

/// What a row costs beside its text, so that the backlog's limit bounds the rows too.
const ROW_BYTES: i64 = 200;
const ENTRIES_PER_READ: i64 = 2000;

pub(crate) struct EncodedEntry {
    /// The body, if the entry follows it through a hand-off.
    steers: Option<i64>,
    pub(crate) json: String,
}

pub(crate) struct Appended {
    pub(crate) last: LogPlace,
    pub(crate) backlog_bytes: u64,
}

/// What a sector's bodies can be worked out from.
pub(crate) struct Tail {
    /// The entries follow the checkpoint, and not the caller's frame.
    pub(crate) follows_checkpoint: bool,
    pub(crate) checkpoint_tick: i64,
    pub(crate) portable: Option<Vec<u8>>,
    pub(crate) entries: Vec<String>,
}

impl From<&Entry> for EncodedEntry {
    fn from(entry: &Entry) -> Self {
        let steers = if let Entry::Steer(id, _) = entry { Some(*id as i64) } else { None };
        Self { steers, json: entry.to_json() }
    }
}

pub(crate) async fn append(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    entries: &[EncodedEntry],
) -> Result<Appended> {
    let insert = query!(
        "WITH head AS (
             UPDATE muster.sectors SET logged = logged + cardinality($4::text[]), backlog_bytes = backlog_bytes + $5
             WHERE world_id = $1 AND sector = $2 RETURNING logged, backlog_bytes
         ), added AS (
             INSERT INTO muster.sector_log (world_id, sector, position, steers, entry)
             SELECT $1, $2, logged - cardinality($4) + number, steers, entry
             FROM head, unnest($3::bigint[], $4) WITH ORDINALITY AS new (steers, entry, number)
         )
         SELECT * FROM head",
        world as _,
        sector as i32,
        column(entries, |entry| entry.steers) as _,
        column(entries, |entry| entry.json.as_str()) as _,
        entries.iter().map(|entry| entry.json.len() as i64 + ROW_BYTES).sum::<i64>(),
    );
    let head = insert.fetch_one(db).await?;
    let last = LogPlace { world, sector, position: head.logged as u64 };
    Ok(Appended { last, backlog_bytes: head.backlog_bytes as u64 })
}

pub(crate) async fn after(db: &mut Db, place: LogPlace) -> Result<Vec<Logged>> {
    let select = query!(
        r#"SELECT position, entry, (extract(epoch FROM logged_at) * 1000)::bigint AS "millis!" FROM muster.sector_log
           WHERE world_id = $1 AND sector = $2 AND position > $3 ORDER BY position LIMIT $4"#,
        place.world as _,
        place.sector as i32,
        place.position as i64,
        ENTRIES_PER_READ
    );
    let entries =
        select.map(|row| Logged { position: row.position as u64, millis: row.millis, json: row.entry });
    entries.fetch_all(db).await
}

/// The entries after `place` that steer any of these bodies.
pub(crate) async fn steering(db: &mut Db, place: LogPlace, bodies: &[u64]) -> Result<Vec<EncodedEntry>> {
    let select = query!(
        "SELECT steers, entry FROM muster.sector_log
         WHERE world_id = $1 AND sector = $2 AND position > $3 AND steers = ANY($4) ORDER BY position",
        place.world as _,
        place.sector as i32,
        place.position as i64,
        &column(bodies, |&id| id as i64)
    );
    select.map(|row| EncodedEntry { steers: row.steers, json: row.entry }).fetch_all(db).await
}

/// Whether the log still has all that follows `place`.
pub(crate) async fn reaches_back(db: &mut Db, place: LogPlace) -> Result<bool> {
    let select = query_scalar!(
        r#"SELECT $3 BETWEEN saved AND logged AS "reaches!" FROM muster.sectors WHERE world_id = $1 AND sector = $2"#,
        place.world as _,
        place.sector as i32,
        place.position as i64
    );
    select.fetch_one(db).await
}

/// Drops what a checkpoint has taken in.
pub(crate) async fn trim(db: &mut Db, place: LogPlace) -> Result<()> {
    let delete = query!(
        "WITH dropped AS (
             DELETE FROM muster.sector_log WHERE world_id = $1 AND sector = $2 AND position <= $3
               AND position > (SELECT saved FROM muster.sectors WHERE world_id = $1 AND sector = $2)
             RETURNING octet_length(entry) + $4::bigint AS bytes
         )
         UPDATE muster.sectors SET saved = $3, backlog_bytes = backlog_bytes - (SELECT coalesce(sum(bytes), 0) FROM dropped)
         WHERE world_id = $1 AND sector = $2 AND saved < $3",
        place.world as _, place.sector as i32, place.position as i64, ROW_BYTES
    );
    delete.execute(db).await.map(drop)
}

/// For each sector in `known`, which says how far the caller's frame of it goes. It is one statement, so
/// that a hand-off is in both of its logs or in neither.
pub(crate) async fn tails(
    db: &mut Db,
    world: WorldId,
    known: &BTreeMap<u32, Option<u64>>,
) -> Result<Vec<Tail>> {
    let select = sqlx::query_as!(
        Tail,
        r#"SELECT known IS NULL OR known < saved AS "follows_checkpoint!", coalesce(tick, 0) AS "checkpoint_tick!",
                  CASE WHEN known IS NULL OR known < saved THEN portable END AS portable,
                  ARRAY(SELECT entry FROM muster.sector_log AS log WHERE world_id = $1 AND log.sector = sectors.sector
                          AND position > greatest(known, saved) ORDER BY position) AS "entries!"
           FROM unnest($2::integer[], $3::bigint[]) AS wanted (number, known)
           JOIN muster.sectors ON world_id = $1 AND sector = number
           LEFT JOIN muster.checkpoints USING (world_id, sector) ORDER BY sector"#,
        world as _,
        &Vec::from_iter(known.keys().map(|&sector| sector as i32)),
        Vec::from_iter(known.values().map(|position| position.map(|position| position as i64))) as _,
    );
    select.fetch_all(db).await
}
