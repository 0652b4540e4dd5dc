//! Finding jobs, in a time that does not grow with those that there are. It needs [`super::Store::begin_searching`].

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use muster_protocol::api::JobStatus;
use muster_protocol::{JobId, OwnerId};
use muster_sentinel_core::Time;
use sqlx::{query, query_scalar};
use uuid::Uuid;

use super::{Db, Result};

/// A common name fills its page from one of these numbers of the newest jobs. A rare one is quick to find in the index.
const NEWEST_FOR_NAME: [usize; 2] = [200, 2000];

pub(crate) struct Search {
    /// None for everyone's.
    pub(crate) owners: Option<Vec<OwnerId>>,
    pub(crate) status: Option<JobStatus>,
    /// Any part of it.
    pub(crate) name: Option<String>,
    pub(crate) ids: RangeInclusive<Uuid>,
}

struct Found {
    matches: Vec<JobId>,
    /// How many fitted in all but their name.
    looked_at: usize,
}

/// Ids begin with their time, so no job of that millisecond or later has a lower one.
pub(crate) fn first_id_at(time: Time) -> Uuid {
    let millis = time.timestamp_millis().clamp(0, (1 << 48) - 1);
    Uuid::from_u128((millis as u128) << 80)
}

/// Newest first.
pub(crate) async fn ids(db: &mut Db, search: &Search, limit: usize) -> Result<Vec<JobId>> {
    let Some(name) = &search.name else {
        return Ok(among_newest(db, search, None, limit, limit).await?.matches);
    };
    let spellings = spellings(name);
    for newest in NEWEST_FOR_NAME {
        let Found { matches, looked_at } = among_newest(db, search, Some(&spellings), newest, limit).await?;
        if matches.len() == limit || looked_at < newest {
            return Ok(matches);
        }
    }
    by_name(db, search, &spellings, limit).await
}

/// Postgres may know the cases of ASCII alone, so other letters are looked for in each of the usual ways to write them.
fn spellings(name: &str) -> Vec<String> {
    let capitalized = |text: &str| {
        let mut letters = text.chars();
        String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase)) + letters.as_str()
    };
    let lower = name.to_lowercase();
    let each_word = lower.split_inclusive(' ').map(capitalized).collect();
    let ways = [name.to_owned(), name.to_uppercase(), capitalized(&lower), each_word, lower];
    BTreeSet::from(ways.map(|way| way.to_ascii_lowercase())).into_iter().collect()
}

/// `= ANY` keeps an owner's jobs to the index that starts with the owner, which `=` would not.
async fn among_newest(
    db: &mut Db,
    search: &Search,
    spellings: Option<&[String]>,
    newest: usize,
    limit: usize,
) -> Result<Found> {
    let select = query!(
        r#"SELECT count(*) AS "looked_at!", (array_agg(id ORDER BY id DESC) FILTER (
               WHERE $5::text[] IS NULL OR EXISTS (SELECT FROM unnest($5) AS part WHERE strpos(lower(name COLLATE "C"), part) > 0)
           ))[:$7] AS "matches: Vec<JobId>"
           FROM ((
               SELECT id, name FROM muster.jobs
               WHERE $1::uuid[] IS NULL AND id BETWEEN $2 AND $3
                 AND ($4::text IS NULL OR (status = $4 AND ($4 NOT IN ('pending', 'running') OR finished_at IS NULL)))
               ORDER BY id DESC
           LIMIT $6) UNION ALL (
               SELECT theirs.* FROM unnest($1) AS wanted, LATERAL (
                   SELECT id, name FROM muster.jobs
                   WHERE owner_id = ANY(ARRAY[wanted]) AND id BETWEEN $2 AND $3
                     AND ($4 IS NULL OR (status = $4 AND ($4 NOT IN ('pending', 'running') OR finished_at IS NULL)))
                   ORDER BY owner_id DESC, id DESC LIMIT $6
               ) AS theirs ORDER BY id DESC
           LIMIT $6)) AS newest"#,
        search.owners as _,
        search.ids.start(),
        search.ids.end(),
        search.status as _,
        spellings,
        newest as i64,
        limit as i32
    );
    let row = select.fetch_one(db).await?;
    Ok(Found { matches: row.matches.unwrap_or_default(), looked_at: row.looked_at as usize })
}

async fn by_name(db: &mut Db, search: &Search, spellings: &[String], limit: usize) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        r#"SELECT job_id AS "id!: JobId" FROM (
               SELECT DISTINCT job_id FROM unnest($5::text[]) AS part, LATERAL (
                   SELECT job_id FROM muster.job_names
                   WHERE grams @> muster.grams(part, least(length(part), 3)) COLLATE "C" AND strpos(folded, part) > 0 OFFSET 0
               ) AS named WHERE job_id BETWEEN $2 AND $3 ORDER BY job_id DESC OFFSET 0
           ) AS named
           WHERE (SELECT ($1::uuid[] IS NULL OR owner_id = ANY($1)) AND status = coalesce($4, status) FROM muster.jobs WHERE id = job_id)
           ORDER BY job_id DESC LIMIT $6"#,
        search.owners as _,
        search.ids.start(),
        search.ids.end(),
        search.status as _,
        spellings,
        limit as i64
    );
    select.fetch_all(db).await
}
