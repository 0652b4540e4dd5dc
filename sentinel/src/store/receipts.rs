//! What a receipt is made of.

use std::collections::BTreeMap;

use muster_engine::Round;
use muster_protocol::api::JobStatus;
use muster_protocol::{Hash, JobId};
use muster_receipt::{Batch, ChunkEntry};
use muster_sentinel_core::Time;
use sqlx::Row;
use uuid::Uuid;

use super::{Db, Result, column, count, small_count, variants};

/// A job and what is left of its work, at one moment. Iterations are over all variants.
pub(crate) struct Standing {
    pub(crate) status: JobStatus,
    /// It differs from revision to revision.
    pub(crate) finished_at: Option<Time>,
    pub(crate) is_pruned: bool,
    pub(crate) iterations_planned: u64,
    pub(crate) iterations_kept: u64,
}

pub(crate) struct Accepted {
    pub(crate) sequence: u64,
    pub(crate) round: u32,
    pub(crate) batch: Uuid,
    pub(crate) entry: ChunkEntry,
}

/// Pruning marks a job only at its last step, so the reports are counted.
pub(crate) async fn standing(db: &mut Db, job: JobId) -> Result<Standing> {
    let row = sqlx::query(
        "SELECT status, finished_at, pruned_at IS NOT NULL AS is_pruned,
                (SELECT coalesce(sum(cardinality(variants) * (end_iteration - start_iteration)), 0)::bigint
                 FROM muster.rounds WHERE job_id = $1) AS planned,
                (SELECT coalesce(sum(cardinality(variants) * (end_iteration - start_iteration)), 0)::bigint
                 FROM muster.reports WHERE job_id = $1 AND jobs.status = 'completed') AS kept
         FROM muster.jobs WHERE id = $1",
    );
    let row = row.bind(job).fetch_one(db).await?;
    Ok(Standing {
        status: row.get("status"),
        finished_at: row.get("finished_at"),
        is_pruned: row.get("is_pruned"),
        iterations_planned: count(&row, "planned"),
        iterations_kept: count(&row, "kept"),
    })
}

pub(crate) async fn round(db: &mut Db, job: JobId, number: u32) -> Result<Round> {
    let row = sqlx::query(
        "SELECT variants, start_iteration, end_iteration FROM muster.rounds WHERE job_id = $1 AND number = $2",
    );
    let row = row.bind(job).bind(number as i32).fetch_one(db).await?;
    Ok(Round {
        number,
        variants: variants(&row),
        start: count(&row, "start_iteration"),
        end: count(&row, "end_iteration"),
    })
}

/// The reports that follow sequence `after`: at least one if there is any, and then a few megabytes.
pub(crate) async fn page(db: &mut Db, job: JobId, after: u64) -> Result<Vec<Accepted>> {
    let rows = sqlx::query(
        "SELECT * FROM (
             SELECT *, sum(octet_length(report)) OVER (ORDER BY sequence) - octet_length(report) AS before FROM (
                 SELECT sequence, round, signature_id, claim_id, variants, start_iteration, end_iteration, report_hash, report
                 FROM muster.reports WHERE job_id = $1 AND sequence > $2 ORDER BY sequence LIMIT 256
             ) AS next
         ) AS sized WHERE before < 2000000 ORDER BY sequence",
    );
    Ok(column(&rows.bind(job).bind(after as i64).fetch_all(db).await?, |row| Accepted {
        sequence: count(row, "sequence"),
        round: small_count(row, "round"),
        batch: row.get("signature_id"),
        entry: ChunkEntry {
            claim: row.get("claim_id"),
            variants: variants(row),
            start: count(row, "start_iteration"),
            end: count(row, "end_iteration"),
            report_hash: row.get("report_hash"),
            report: row.get("report"),
        },
    }))
}

pub(crate) async fn batches(db: &mut Db, job: JobId, page: &[Accepted]) -> Result<BTreeMap<Uuid, Batch>> {
    let rows = sqlx::query(
        "SELECT id, node_id, completion_hashes, signature FROM muster.signatures WHERE job_id = $1 AND id = ANY($2)",
    );
    let rows = rows.bind(job).bind(column(page, |accepted| accepted.batch)).fetch_all(db).await?;
    let batches = rows.iter().map(|row| {
        let completions = column(row.get::<&[u8], _>("completion_hashes").as_chunks().0, |&hash| Hash(hash));
        (row.get("id"), Batch { node: row.get("node_id"), completions, signature: row.get("signature") })
    });
    Ok(batches.collect())
}

/// Only while the job is still the revision that finished then.
pub(crate) async fn result(db: &mut Db, job: JobId, finished_at: Option<Time>) -> Result<Option<String>> {
    sqlx::query_scalar(
        "SELECT result::text FROM muster.results JOIN muster.jobs USING (revision)
         WHERE id = $1 AND job_id = $1 AND status = 'completed' AND finished_at = $2",
    )
    .bind(job)
    .bind(finished_at)
    .fetch_optional(db)
    .await
}
