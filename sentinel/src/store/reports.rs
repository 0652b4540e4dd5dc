//! Accepted reports, the evidence against them, and the signatures over both.

use std::collections::BTreeMap;

use muster_protocol::{ClaimId, JobId, NodeId};
use muster_sentinel_core::{AcceptedReport, Evidence, Settlement, Withdrawal};
use sqlx::{query, query_scalar};

use super::{Db, Result, chunk, column, variants_literal};

/// Moves each accepted claim here with its report, and keeps the evidence and the signatures over both.
/// The primary key refuses a chunk's second report.
pub(crate) async fn insert(db: &mut Db, settlement: &Settlement<'_>) -> Result<()> {
    let reports = &settlement.reports;
    let mut signed = BTreeMap::new();
    for AcceptedReport { claim, delivery, .. } in reports {
        signed.insert((claim.job, delivery.batch.id), &delivery.batch);
    }
    let new_evidence = insert_evidence(db, &settlement.evidence).await?;
    for Evidence { claim, delivery, .. } in &settlement.evidence {
        if new_evidence.contains(&claim.id) {
            signed.insert((claim.job, delivery.batch.id), &delivery.batch);
        }
    }
    let batches = Vec::from_iter(signed.values());
    let insert = query!(
        "WITH moved AS (DELETE FROM muster.claims WHERE id = ANY($1)),
         signed AS (
             INSERT INTO muster.signatures (job_id, id, node_id, completion_hashes, signature)
             SELECT * FROM unnest($14::uuid[], $15::uuid[], $16::bytea[], $17::bytea[], $18::bytea[])
         )
         INSERT INTO muster.reports (claim_id, job_id, chunk, node_id, round, variants, start_iteration,
                                     end_iteration, is_unaudited, sequence, report_hash, report, signature_id)
         SELECT unnest($1), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::bytea[]), unnest($5::integer[]),
                unnest($6::text[])::integer[], unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::boolean[]),
                unnest($10::bigint[]), unnest($11::bytea[]), unnest($12::bytea[]), unnest($13::uuid[])",
        column(reports, |report| report.claim.id) as _,
        column(reports, |report| report.claim.job) as _,
        &column(reports, |report| report.claim.chunk_number as i64),
        column(reports, |report| report.delivery.node()) as _,
        &column(reports, |report| report.claim.round as i32),
        &column(reports, |report| variants_literal(&report.claim.chunk.variants)),
        &column(reports, |report| report.claim.chunk.start as i64),
        &column(reports, |report| report.claim.chunk.end as i64),
        &column(reports, |report| report.claim.is_strangers),
        &column(reports, |report| report.sequence as i64),
        column(reports, |report| report.delivery.report_hash) as _,
        column(reports, |report| &report.delivery.completion.report[..]) as _,
        &column(reports, |report| report.delivery.batch.id),
        Vec::from_iter(signed.keys().map(|&(job, _)| job)) as _,
        &column(&batches, |batch| batch.id),
        column(&batches, |batch| batch.node) as _,
        &column(&batches, |batch| column(&batch.completion_hashes, |hash| hash.0).into_flattened()),
        &column(&batches, |batch| batch.signature.clone()),
    );
    insert.execute(db).await.map(drop)
}

/// Says which claims' evidence is new. A repeat stores nothing.
async fn insert_evidence(db: &mut Db, evidence: &[Evidence<'_>]) -> Result<Vec<ClaimId>> {
    if evidence.is_empty() {
        return Ok(Vec::new());
    }
    let insert = query_scalar!(
        "INSERT INTO muster.evidence (job_id, claim_id, chunk, node_id, outcome, report, signature_id)
         SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::bytea[], $5::text[], $6::bytea[], $7::uuid[])
         ON CONFLICT DO NOTHING RETURNING claim_id",
        column(evidence, |item| item.claim.job) as _,
        column(evidence, |item| item.claim.id) as _,
        &column(evidence, |item| item.claim.chunk_number as i64),
        column(evidence, |item| item.delivery.node()) as _,
        column(evidence, |item| item.outcome) as _,
        column(evidence, |item| &item.delivery.completion.report[..]) as _,
        &column(evidence, |item| item.delivery.batch.id),
    );
    insert.fetch_all(db).await
}

/// Less than the job has done, once pruning has begun.
pub(crate) async fn iterations(db: &mut Db, job: JobId) -> Result<u64> {
    let select = query_scalar!(
        "SELECT sum((end_iteration - start_iteration) * cardinality(variants))::bigint FROM muster.reports WHERE job_id = $1",
        job as _
    );
    Ok(select.fetch_one(db).await?.unwrap_or(0) as u64)
}

/// Deletes the unaudited reports of `nodes`, and every round after the first that has one.
pub(crate) async fn withdraw(db: &mut Db, job: JobId, nodes: Vec<NodeId>) -> Result<Option<Withdrawal>> {
    let select = query!(
        "SELECT max(number) AS round, sum((end_iteration - start_iteration) * cardinality(variants))::bigint AS planned
         FROM muster.rounds WHERE job_id = $1 AND number <= (
             SELECT min(round) FROM muster.reports WHERE job_id = $1 AND node_id = ANY($2) AND is_unaudited)",
        job as _, &nodes as _
    );
    let first = select.fetch_one(&mut *db).await?;
    let Some((round, planned)) = first.round.zip(first.planned) else { return Ok(None) };
    let delete = query!(
        "WITH later_rounds AS (DELETE FROM muster.rounds WHERE job_id = $1 AND number > $3),
              later_reports AS (DELETE FROM muster.reports WHERE job_id = $1 AND round > $3)
         DELETE FROM muster.reports WHERE job_id = $1 AND round = $3 AND node_id = ANY($2) AND is_unaudited
         RETURNING variants, start_iteration, end_iteration,
                   (SELECT steering FROM muster.rounds WHERE job_id = $1 AND number = $3) AS steering",
        job as _,
        &nodes as _,
        round
    );
    let chunks = delete
        .map(|row| chunk(&row.variants, row.start_iteration, row.end_iteration, row.steering))
        .fetch_all(db)
        .await?;
    Ok(Some(Withdrawal { nodes, round: round as u32, iterations_planned: planned as u64, chunks }))
}

/// Says how many went, `limit` at most.
pub(crate) async fn delete_some(db: &mut Db, job: JobId, limit: u64) -> Result<u64> {
    let delete = query!(
        "DELETE FROM muster.reports WHERE ctid = ANY(ARRAY(SELECT ctid FROM muster.reports WHERE job_id = $1 LIMIT $2))",
        job as _,
        limit as i64
    );
    Ok(delete.execute(db).await?.rows_affected())
}

/// Forgets all work on the job.
pub(crate) async fn delete_work(db: &mut Db, job: JobId) -> Result<()> {
    let delete = query!(
        "WITH claims AS (DELETE FROM muster.claims WHERE job_id = $1),
              reports AS (DELETE FROM muster.reports WHERE job_id = $1),
              audits AS (DELETE FROM muster.audits WHERE job_id = $1),
              evidence AS (DELETE FROM muster.evidence WHERE job_id = $1),
              signatures AS (DELETE FROM muster.signatures WHERE job_id = $1)
         DELETE FROM muster.rounds WHERE job_id = $1",
        job as _
    );
    delete.execute(db).await.map(drop)
}
