//! Finished audits. Those under way are claims like any other.

use muster_sentinel_core::FinishedAudit;

use super::{Db, Result, column};

/// Moves each claim here with its report's hash, and marks the reports that it agrees with as audited.
/// Those that it refutes are copied to the evidence.
pub(crate) async fn insert(db: &mut Db, audits: &[FinishedAudit<'_>]) -> Result<()> {
    if audits.is_empty() {
        return Ok(());
    }
    let insert = sqlx::query!(
        "WITH moved AS (DELETE FROM muster.claims WHERE id = ANY($1) RETURNING *),
         done AS (
             INSERT INTO muster.audits (job_id, chunk, claim_id, node_id, round, variants, start_iteration,
                                        end_iteration, report_hash, audited_chunk, audited_node_id, audited_hash)
             SELECT job_id, chunk, id, node_id, round, variants, start_iteration,
                    end_iteration, hash, audited_chunk, audited_node_id, audited_hash
             FROM unnest($1::uuid[], $2::bytea[]) AS new (id, hash) FULL JOIN moved USING (id)
             RETURNING job_id, audited_chunk AS chunk, report_hash = audited_hash AS agrees
         ),
         refuted AS (
             INSERT INTO muster.evidence (job_id, claim_id, chunk, node_id, outcome, report, signature_id)
             SELECT job_id, claim_id, chunk, node_id, 'refuted', report, signature_id
             FROM done JOIN muster.reports USING (job_id, chunk) WHERE NOT agrees ON CONFLICT DO NOTHING
         )
         UPDATE muster.reports SET is_unaudited = false
         FROM done WHERE agrees AND reports.job_id = done.job_id AND reports.chunk = done.chunk",
        column(audits, |audit| audit.claim.id) as _,
        column(audits, |audit| audit.delivery.report_hash) as _,
    );
    insert.execute(db).await.map(drop)
}
