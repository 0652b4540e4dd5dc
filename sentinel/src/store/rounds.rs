use std::collections::BTreeMap;

use muster_engine::Round;
use muster_protocol::JobId;
use muster_sentinel_core::JobState;
use sqlx::Row;

use super::{Db, Result, column, count, small_count, variants, variants_literal};

/// A round's reports up to a sequence, merged and encoded.
pub(crate) struct Totals {
    pub(crate) folded_through: u64,
    pub(crate) report: Option<Vec<u8>>,
}

/// The round's reports will be those after the job's `chunks_done` so far.
pub(crate) async fn insert(db: &mut Db, job: &JobState, round: &Round) -> Result<()> {
    sqlx::query(
        "INSERT INTO muster.rounds (job_id, number, variants, start_iteration, end_iteration, folded_through)
         VALUES ($1, $2, $3::integer[], $4, $5, $6)",
    )
    .bind(job.id)
    .bind(round.number as i32)
    .bind(variants_literal(&round.variants))
    .bind(round.start as i64)
    .bind(round.end as i64)
    .bind(job.chunks_done as i64)
    .execute(db)
    .await
    .map(drop)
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

pub(crate) async fn totals(db: &mut Db, job: JobId, round: u32) -> Result<Totals> {
    let row =
        sqlx::query("SELECT folded_through, totals FROM muster.rounds WHERE job_id = $1 AND number = $2")
            .bind(job)
            .bind(round as i32)
            .fetch_one(db)
            .await?;
    Ok(Totals { folded_through: count(&row, "folded_through"), report: row.get("totals") })
}

/// Needs no lock: totals up to a sequence are the same whoever merges them, and the furthest win.
pub(crate) async fn save_totals(db: &mut Db, job: &JobState, totals: &Totals) -> Result<()> {
    sqlx::query(
        "UPDATE muster.rounds SET folded_through = $3, totals = $4
         WHERE job_id = $1 AND number = $2 AND folded_through < $3
           AND (SELECT engine_version FROM muster.jobs WHERE id = $1) = $5",
    )
    .bind(job.id)
    .bind(job.round as i32)
    .bind(totals.folded_through as i64)
    .bind(&totals.report)
    .bind(&job.terms.engine_version)
    .execute(db)
    .await
    .map(drop)
}
