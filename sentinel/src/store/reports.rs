//! Accepted reports, the evidence against them, and the signatures over both.

use muster_protocol::{ClaimId, Hash, JobId, NodeId, Outcome};
use muster_sentinel_core::{ClaimState, Delivery};
use uuid::Uuid;

use super::{Db, Result, column};

/// A batch's signature and all that it covers.
pub(crate) struct BatchSignature {
    pub(crate) id: Uuid,
    pub(crate) node: NodeId,
    pub(crate) completion_hashes: Vec<Hash>,
    pub(crate) signature: Vec<u8>,
}

pub(crate) struct Signed<'a> {
    pub(crate) claim: &'a ClaimState,
    pub(crate) delivery: &'a Delivery,
    pub(crate) signature: &'a BatchSignature,
}

/// Moves each claim here, with its report and sequence. The primary key refuses a chunk's second report.
pub(crate) async fn insert(db: &mut Db, reports: &[(Signed<'_>, u64)]) -> Result<()> {
    if reports.is_empty() {
        return Ok(());
    }
    let inserted = sqlx::query(
        "WITH moved AS (DELETE FROM muster.claims WHERE id = ANY($1) RETURNING *)
         INSERT INTO muster.reports (job_id, chunk, sequence, claim_id, node_id, round, variants,
                                     start_iteration, end_iteration, report_hash, report, signature_id)
         SELECT job_id, chunk, sequence, id, node_id, round, variants,
                start_iteration, end_iteration, hash, report, signature
         FROM unnest($1, $2, $3, $4, $5) AS new (id, sequence, hash, report, signature) FULL JOIN moved USING (id)",
    )
    .bind(column(reports, |(signed, _)| signed.claim.id))
    .bind(column(reports, |(_, sequence)| *sequence as i64))
    .bind(reports.iter().map(|(signed, _)| &signed.delivery.completion.report_hash[..]).collect::<Vec<_>>())
    .bind(reports.iter().map(|(signed, _)| &signed.delivery.completion.report[..]).collect::<Vec<_>>())
    .bind(column(reports, |(signed, _)| signed.signature.id));
    inserted.execute(db).await.map(drop)
}

/// Says which claims' evidence is new. A repeat stores nothing.
pub(crate) async fn insert_evidence(db: &mut Db, evidence: &[(Signed<'_>, Outcome)]) -> Result<Vec<ClaimId>> {
    if evidence.is_empty() {
        return Ok(Vec::new());
    }
    sqlx::query_scalar(
        "INSERT INTO muster.evidence (job_id, claim_id, chunk, node_id, outcome, report, signature_id)
         SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING claim_id",
    )
    .bind(column(evidence, |(signed, _)| signed.claim.job))
    .bind(column(evidence, |(signed, _)| signed.claim.id))
    .bind(column(evidence, |(signed, _)| signed.claim.chunk_number as i64))
    .bind(column(evidence, |(signed, _)| signed.claim.node))
    .bind(column(evidence, |(_, outcome)| outcome.name()))
    .bind(evidence.iter().map(|(signed, _)| &signed.delivery.completion.report[..]).collect::<Vec<_>>())
    .bind(column(evidence, |(signed, _)| signed.signature.id))
    .fetch_all(db)
    .await
}

pub(crate) async fn insert_signatures(db: &mut Db, signatures: &[(JobId, &BatchSignature)]) -> Result<()> {
    if signatures.is_empty() {
        return Ok(());
    }
    sqlx::query(
        "INSERT INTO muster.signatures (job_id, id, node_id, completion_hashes, signature)
         SELECT * FROM unnest($1, $2, $3, $4, $5)",
    )
    .bind(column(signatures, |(job, _)| *job))
    .bind(column(signatures, |(_, batch)| batch.id))
    .bind(column(signatures, |(_, batch)| batch.node))
    .bind(column(signatures, |(_, batch)| column(&batch.completion_hashes, |hash| hash.0).into_flattened()))
    .bind(column(signatures, |(_, batch)| batch.signature.clone()))
    .execute(db)
    .await
    .map(drop)
}

/// The reports that follow sequence `after`, up to `through`: at least one, and then a few megabytes.
pub(crate) async fn page(db: &mut Db, job: JobId, after: u64, through: u64) -> Result<Vec<Vec<u8>>> {
    sqlx::query_scalar(
        "SELECT report FROM (
             SELECT sequence, report, sum(octet_length(report)) OVER (ORDER BY sequence) - octet_length(report) AS before
             FROM muster.reports WHERE job_id = $1 AND sequence > $2 AND sequence <= least($3, $2 + 512)
         ) AS sized WHERE before < 8000000 ORDER BY sequence",
    )
    .bind(job)
    .bind(after as i64)
    .bind(through as i64)
    .fetch_all(db)
    .await
}

/// Says how many went, `limit` at most.
pub(crate) async fn delete_some(db: &mut Db, jobs: &[JobId], limit: u64) -> Result<u64> {
    let delete = sqlx::query(
        "DELETE FROM muster.reports
         WHERE ctid = ANY(ARRAY(SELECT ctid FROM muster.reports WHERE job_id = ANY($1) LIMIT $2))",
    );
    Ok(delete.bind(jobs).bind(limit as i64).execute(db).await?.rows_affected())
}

/// Forgets all work on these jobs.
pub(crate) async fn delete_work(db: &mut Db, jobs: &[JobId]) -> Result<()> {
    sqlx::query(
        "WITH claims AS (DELETE FROM muster.claims WHERE job_id = ANY($1)),
              reports AS (DELETE FROM muster.reports WHERE job_id = ANY($1)),
              evidence AS (DELETE FROM muster.evidence WHERE job_id = ANY($1)),
              signatures AS (DELETE FROM muster.signatures WHERE job_id = ANY($1))
         DELETE FROM muster.rounds WHERE job_id = ANY($1)",
    )
    .bind(jobs)
    .execute(db)
    .await
    .map(drop)
}
