use std::collections::BTreeMap;

use muster_engine::Round;
use muster_protocol::JobId;
use muster_sentinel_core::JobState;
use sqlx::Row;

use super::{Db, Result, Write, column, count, small_count, variants, variants_literal};

/// A round's reports up to a sequence, merged and encoded.
pub(crate) struct Totals {
    pub(crate) folded_through: u64,
    pub(crate) report: Option<Vec<u8>>,
}

/// The round's reports will be those after the job's `chunks_done` so far.
pub(crate) fn insert(job: &JobState, round: &Round) -> Write<'static> {
    Write::new(
        "INSERT INTO muster.rounds (job_id, number, variants, start_iteration, end_iteration, folded_through, generation)
         VALUES ($1, $2, $3::integer[], $4, $5, $6, $7)",
    )
    .bind(job.id)
    .bind(round.number as i32)
    .bind(variants_literal(&round.variants))
    .bind(round.start as i64)
    .bind(round.end as i64)
    .bind(job.chunks_done as i64)
    .bind(job.generation as i32)
}

pub(crate) async fn current(db: &mut Db, jobs: &[JobState]) -> Result<BTreeMap<JobId, Round>> {
    let rows = sqlx::query(
        "SELECT job_id, number, variants, start_iteration, end_iteration
         FROM unnest($1, $2) AS wanted (job_id, number) JOIN muster.rounds USING (job_id, number)
         WHERE job_id = ANY($1)",
    )
    .bind(column(jobs, |job| job.id))
    .bind(column(jobs, |job| job.round as i32))
    .fetch_all(db)
    .await?;
    let round = |row| Round {
        number: small_count(row, "number"),
        variants: variants(row),
        start: count(row, "start_iteration"),
        end: count(row, "end_iteration"),
    };
    Ok(rows.iter().map(|row| (row.get("job_id"), round(row))).collect())
}

/// None if reports were taken back since `job` was read.
pub(crate) async fn totals(db: &mut Db, job: &JobState, round: u32) -> Result<Option<Totals>> {
    let found = sqlx::query(
        "SELECT folded_through, totals FROM muster.rounds WHERE job_id = $1 AND number = $2 AND generation <= $3",
    );
    let row = found.bind(job.id).bind(round as i32).bind(job.generation as i32).fetch_optional(db).await?;
    Ok(row.map(|row| Totals { folded_through: count(&row, "folded_through"), report: row.get("totals") }))
}

/// Of all the reports that `job` counts. It needs no lock: within a generation, totals up to a sequence are the same whoever merges them.
pub(crate) fn save_totals(job: &JobState, totals: Vec<u8>) -> Write<'static> {
    Write::new(
        "UPDATE muster.rounds SET folded_through = $3, totals = $4
         WHERE job_id = $1 AND number = $2 AND folded_through < $3 AND generation = $5",
    )
    .bind(job.id)
    .bind(job.round as i32)
    .bind(job.chunks_done as i64)
    .bind(totals)
    .bind(job.generation as i32)
}

/// The current round has lost reports, so it must be merged again from those that are left.
pub(crate) async fn void_totals(db: &mut Db, job: &JobState) -> Result<()> {
    let sql = "UPDATE muster.rounds SET folded_through = 0, totals = NULL, generation = $3
               WHERE job_id = $1 AND number = $2";
    sqlx::query(sql)
        .bind(job.id)
        .bind(job.round as i32)
        .bind(job.generation as i32)
        .execute(db)
        .await
        .map(drop)
}
