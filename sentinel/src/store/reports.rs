//! Accepted reports, the evidence against them, and the signatures over both.

use muster_protocol::{ClaimId, Hash, JobId, NodeId};
use muster_sentinel_core::{ClaimState, Delivery, JobState, Withdrawal};
use uuid::Uuid;

use super::{Db, Result, Write, chunk, claims, column, variants_literal};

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
pub(crate) fn insert<'a>(reports: &[(Signed<'a>, u64)]) -> Write<'a> {
    let claims = column(reports, |(signed, _)| signed.claim);
    Write::of(
        reports,
        "INSERT INTO muster.reports (job_id, chunk, claim_id, node_id, round, variants, start_iteration,
                                     end_iteration, is_unaudited, sequence, report_hash, report, signature_id)
         SELECT job, chunk, claim, node, round, variants::integer[], first, past, is_unaudited, sequence, hash,
                report, signature
         FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) AS new (
             job, chunk, claim, node, round, variants, first, past, is_unaudited, sequence, hash, report, signature)",
    )
    .bind(column(&claims, |claim| claim.job))
    .bind(column(&claims, |claim| claim.chunk_number as i64))
    .bind(column(&claims, |claim| claim.id))
    .bind(column(&claims, |claim| claim.node))
    .bind(column(&claims, |claim| claim.round as i32))
    .bind(column(&claims, |claim| variants_literal(&claim.chunk.variants)))
    .bind(column(&claims, |claim| claim.chunk.start as i64))
    .bind(column(&claims, |claim| claim.chunk.end as i64))
    .bind(column(&claims, |claim| claim.is_strangers))
    .bind(column(reports, |(_, sequence)| *sequence as i64))
    .bind(column(reports, |(signed, _)| signed.delivery.report_hash))
    .bind(column(reports, |(signed, _)| &signed.delivery.completion.report[..]))
    .bind(column(reports, |(signed, _)| signed.signature.id))
    .and(claims::delete(column(&claims, |claim| claim.id)))
}

/// Says which claims' evidence is new. A repeat stores nothing.
pub(crate) async fn insert_evidence(db: &mut Db, evidence: &[(Signed<'_>, &str)]) -> Result<Vec<ClaimId>> {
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
    .bind(column(evidence, |(_, outcome)| *outcome))
    .bind(evidence.iter().map(|(signed, _)| &signed.delivery.completion.report[..]).collect::<Vec<_>>())
    .bind(column(evidence, |(signed, _)| signed.signature.id))
    .fetch_all(db)
    .await
}

pub(crate) fn insert_signatures(signatures: &[(JobId, &BatchSignature)]) -> Write<'static> {
    Write::of(
        signatures,
        "INSERT INTO muster.signatures (job_id, id, node_id, completion_hashes, signature)
         SELECT * FROM unnest($1, $2, $3, $4, $5)",
    )
    .bind(column(signatures, |(job, _)| *job))
    .bind(column(signatures, |(_, batch)| batch.id))
    .bind(column(signatures, |(_, batch)| batch.node))
    .bind(column(signatures, |(_, batch)| column(&batch.completion_hashes, |hash| hash.0).into_flattened()))
    .bind(column(signatures, |(_, batch)| batch.signature.clone()))
}

/// The current round's reports that follow sequence `after`, with theirs: a few megabytes at a time.
pub(crate) async fn page(db: &mut Db, job: &JobState, after: u64) -> Result<Vec<(i64, Vec<u8>)>> {
    sqlx::query_as(
        "SELECT sequence, report FROM (
             SELECT sequence, report, sum(octet_length(report)) OVER (ORDER BY sequence) - octet_length(report) AS before
             FROM muster.reports WHERE job_id = $1 AND sequence > $2 AND sequence <= $3 AND round = $4
             ORDER BY sequence LIMIT 512
         ) AS sized WHERE before < 8000000 ORDER BY sequence",
    )
    .bind(job.id)
    .bind(after as i64)
    .bind(job.chunks_done as i64)
    .bind(job.round as i32)
    .fetch_all(db)
    .await
}

/// Less than the job has done, once pruning has begun.
pub(crate) async fn iterations(db: &mut Db, job: JobId) -> Result<u64> {
    let sum = sqlx::query_scalar(
        "SELECT coalesce(sum((end_iteration - start_iteration) * cardinality(variants)), 0)::bigint
         FROM muster.reports WHERE job_id = $1",
    );
    sum.bind(job).fetch_one(db).await.map(|sum: i64| sum as u64)
}

/// Deletes the unaudited reports of `nodes`, and every round after the first that has one.
pub(crate) async fn withdraw(db: &mut Db, job: JobId, nodes: Vec<NodeId>) -> Result<Option<Withdrawal>> {
    let first = sqlx::query_as(
        "SELECT max(number), sum((end_iteration - start_iteration) * cardinality(variants))::bigint
         FROM muster.rounds WHERE job_id = $1 AND number <= (
             SELECT min(round) FROM muster.reports WHERE job_id = $1 AND node_id = ANY($2) AND is_unaudited)",
    );
    let first: (Option<i32>, Option<i64>) = first.bind(job).bind(&nodes).fetch_one(&mut *db).await?;
    let (Some(round), Some(planned)) = first else { return Ok(None) };
    let withdrawn = sqlx::query(
        "WITH later_rounds AS (DELETE FROM muster.rounds WHERE job_id = $1 AND number > $3),
              later_reports AS (DELETE FROM muster.reports WHERE job_id = $1 AND round > $3)
         DELETE FROM muster.reports WHERE job_id = $1 AND round = $3 AND node_id = ANY($2) AND is_unaudited
         RETURNING variants, start_iteration, end_iteration",
    );
    let chunks = column(&withdrawn.bind(job).bind(&nodes).bind(round).fetch_all(db).await?, chunk);
    Ok(Some(Withdrawal { nodes, round: round as u32, iterations_planned: planned as u64, chunks }))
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
              audits AS (DELETE FROM muster.audits WHERE job_id = ANY($1)),
              evidence AS (DELETE FROM muster.evidence WHERE job_id = ANY($1)),
              signatures AS (DELETE FROM muster.signatures WHERE job_id = ANY($1))
         DELETE FROM muster.rounds WHERE job_id = ANY($1)",
    )
    .bind(jobs)
    .execute(db)
    .await
    .map(drop)
}
