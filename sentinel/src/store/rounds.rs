use std::collections::BTreeMap;

use muster_engine::Round;
use muster_protocol::JobId;
use muster_sentinel_core::JobState;
use sqlx::query;

use super::{Db, Result, column, parts, variants, variants_literal};
use crate::spool::Spool;

pub(crate) struct RoundId {
    pub(crate) job: JobId,
    pub(crate) number: u32,
}

/// Encoded reports of one round, a few megabytes of them.
pub(crate) struct Page {
    pub(crate) reports: Vec<Vec<u8>>,
    /// The sequence to go on after, unless this is the last page.
    pub(crate) next: Option<i64>,
}

/// The round's reports will be those after the job's `chunks_done` so far.
pub(crate) async fn insert(db: &mut Db, job: &JobState, round: &Round) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.rounds (
             job_id, number, variants, start_iteration, end_iteration, folded_through, generation, steering)
         VALUES ($1, $2, $3::text::integer[], $4, $5, $6, $7, $8)",
        job.id as _,
        round.number as i32,
        variants_literal(&round.variants),
        round.start as i64,
        round.end as i64,
        job.chunks_done as i64,
        job.generation as i32,
        round.steering,
    );
    insert.execute(db).await.map(drop)
}

/// Where each of the job's rounds ends.
pub(crate) async fn ends(db: &mut Db, job: JobId) -> Result<Vec<u64>> {
    let select =
        query!("SELECT end_iteration FROM muster.rounds WHERE job_id = $1 ORDER BY number", job as _);
    select.map(|row| row.end_iteration as u64).fetch_all(db).await
}

pub(crate) async fn of_iteration(db: &mut Db, job: JobId, iteration: u64) -> Result<Option<Round>> {
    let number = ends(db, job).await?.partition_point(|&end| end <= iteration) as u32;
    Ok(get(db, &[RoundId { job, number }]).await?.remove(&job))
}

/// One round of each job.
pub(crate) async fn get(db: &mut Db, ids: &[RoundId]) -> Result<BTreeMap<JobId, Round>> {
    let select = query!(
        "SELECT rounds.job_id, rounds.number, variants, start_iteration, end_iteration, steering
         FROM unnest($1::uuid[], $2::integer[]) AS wanted (job_id, number) JOIN muster.rounds USING (job_id, number)
         WHERE job_id = ANY($1)",
        column(ids, |id| id.job) as _, &column(ids, |id| id.number as i32)
    );
    let rounds = select.fetch_all(db).await?.into_iter().map(|row| {
        let start = row.start_iteration as u64;
        let end = row.end_iteration as u64;
        let round = Round::new(row.number as u32, variants(&row.variants), start..end);
        (row.job_id, Round { steering: row.steering, ..round })
    });
    Ok(rounds.collect())
}

/// The first page starts with the round's totals, if any are stored, and each has the reports that follow.
/// Only the job's current round has any. None if reports were taken back since `job` was read.
pub(crate) async fn page(
    db: &mut Db,
    job: &JobState,
    round: u32,
    after: Option<i64>,
) -> Result<Option<Page>> {
    let select = query!(
        "SELECT CASE WHEN $4::bigint IS NULL THEN totals END AS totals, reports, last FROM muster.rounds, LATERAL (
             SELECT array_agg(report) AS reports, max(sequence) AS last FROM (
                 SELECT sequence, report, sum(octet_length(report)) OVER (ORDER BY sequence) - octet_length(report) AS before
                 FROM muster.reports
                 WHERE job_id = $1 AND round = $2 AND sequence > coalesce($4, folded_through) AND sequence <= $5
                 ORDER BY sequence LIMIT 512
             ) AS sized WHERE before < 8000000
         ) AS page WHERE job_id = $1 AND number = $2 AND generation <= $3",
        job.id as _,
        round as i32,
        job.generation as i32,
        after,
        (if round == job.round { job.chunks_done } else { 0 }) as i64,
    );
    Ok(select.fetch_optional(db).await?.map(|row| Page {
        reports: row.totals.into_iter().chain(row.reports.unwrap_or_default()).collect(),
        next: row.last.filter(|&last| last < job.chunks_done as i64),
    }))
}

/// Of all the reports that `job` counts. It needs no lock: within a generation, the totals up to a
/// sequence are the same whoever merges them.
pub(crate) async fn save_totals(db: &mut Db, job: &JobState, totals: Spool) -> Result<()> {
    let sent = parts::send(db, totals).await?;
    let update = query!(
        "UPDATE muster.rounds SET folded_through = $3, totals = muster.join_parts($4, $6)
         WHERE job_id = $1 AND number = $2 AND folded_through < $3 AND generation = $5",
        job.id as _,
        job.round as i32,
        job.chunks_done as i64,
        sent.id,
        job.generation as i32,
        sent.last
    );
    update.execute(db).await.map(drop)
}

/// The current round has lost reports, so it must be merged again from those that are left.
pub(crate) async fn void_totals(db: &mut Db, job: &JobState) -> Result<()> {
    let update = query!(
        "UPDATE muster.rounds SET folded_through = 0, totals = NULL, generation = $3 WHERE job_id = $1 AND number = $2",
        job.id as _,
        job.round as i32,
        job.generation as i32
    );
    update.execute(db).await.map(drop)
}
