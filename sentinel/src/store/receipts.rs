//! What a receipt is made of.

use std::collections::BTreeMap;

use muster_protocol::api::JobStatus;
use muster_protocol::{Hash, JobId};
use muster_receipt::{Batch, ChunkEntry};
use muster_sentinel_core::Time;
use sqlx::{query, query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result, column, parts, variants};
use crate::spool::Spool;

/// A job and what is left of its work, at one moment. Iterations are over all variants.
pub(crate) struct KeptWork {
    pub(crate) status: JobStatus,
    /// It differs from revision to revision.
    pub(crate) finished_at: Option<Time>,
    pub(crate) is_pruned: bool,
    pub(crate) iterations_planned: i64,
    pub(crate) iterations_kept: i64,
}

pub(crate) struct Accepted {
    pub(crate) sequence: u64,
    pub(crate) round: u32,
    pub(crate) batch: Uuid,
    pub(crate) entry: ChunkEntry,
}

/// Pruning marks a job only at its last step, so the reports are counted.
pub(crate) async fn kept_work(db: &mut Db, job: JobId) -> Result<KeptWork> {
    let select = query_as!(
        KeptWork,
        r#"SELECT status, finished_at, pruned_at IS NOT NULL AS "is_pruned!",
                  (SELECT coalesce(sum(cardinality(variants) * (end_iteration - start_iteration)), 0)::bigint
                   FROM muster.rounds WHERE job_id = $1) AS "iterations_planned!",
                  (SELECT coalesce(sum(cardinality(variants) * (end_iteration - start_iteration)), 0)::bigint
                   FROM muster.reports WHERE job_id = $1 AND jobs.status = 'completed') AS "iterations_kept!"
           FROM muster.jobs WHERE id = $1"#,
        job as _
    );
    select.fetch_one(db).await
}

/// The reports that follow sequence `after`: at least one if there is any, and then a few megabytes.
pub(crate) async fn page(db: &mut Db, job: JobId, after: u64) -> Result<Vec<Accepted>> {
    let select = query!(
        "SELECT * FROM (
             SELECT *, sum(octet_length(report)) OVER (ORDER BY sequence) - octet_length(report) AS before FROM (
                 SELECT sequence, round, signature_id, claim_id, variants, start_iteration, end_iteration, report_hash, report
                 FROM muster.reports WHERE job_id = $1 AND sequence > $2 ORDER BY sequence LIMIT 256
             ) AS next
         ) AS sized WHERE before < 2000000 ORDER BY sequence",
        job as _, after as i64
    );
    let accepted = select.map(|row| Accepted {
        sequence: row.sequence as u64,
        round: row.round as u32,
        batch: row.signature_id,
        entry: ChunkEntry {
            claim: row.claim_id,
            variants: variants(&row.variants),
            start: row.start_iteration as u64,
            end: row.end_iteration as u64,
            report_hash: row.report_hash,
            report: row.report,
        },
    });
    accepted.fetch_all(db).await
}

pub(crate) async fn batches(db: &mut Db, job: JobId, page: &[Accepted]) -> Result<BTreeMap<Uuid, Batch>> {
    let select = query!(
        "SELECT id, node_id, completion_hashes, signature FROM muster.signatures WHERE job_id = $1 AND id = ANY($2)",
        job as _,
        &column(page, |accepted| accepted.batch)
    );
    let batches = select.fetch_all(db).await?.into_iter().map(|row| {
        let completions = column(row.completion_hashes.as_chunks().0, |&hash| Hash(hash));
        (row.id, Batch { node: row.node_id, completions, signature: row.signature })
    });
    Ok(batches.collect())
}

/// Only while the job is still the revision that finished then.
pub(crate) async fn result(db: &mut Db, job: JobId, finished_at: Option<Time>) -> Result<Option<Spool>> {
    let select = query_scalar!(
        r#"SELECT muster.split(convert_to(result::text, 'UTF8')) FROM muster.results JOIN muster.jobs USING (revision)
           WHERE id = $1 AND job_id = $1 AND status = 'completed' AND finished_at = $2"#,
        job as _,
        finished_at
    );
    parts::receive(select.fetch(db)).await
}
