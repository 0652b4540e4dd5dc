//! Finished audits. Those under way are claims like any other.

use muster_protocol::{ClaimId, Hash};
use muster_sentinel_core::ClaimState;

use super::{Db, Result, claims, column};

/// Moves each claim here with its report's hash, and marks the reports that it agrees with as audited.
/// Those that it refutes are copied to the evidence.
pub(crate) async fn insert(db: &mut Db, audits: &[(ClaimId, Hash)]) -> Result<()> {
    if audits.is_empty() {
        return Ok(());
    }
    sqlx::query(
        "WITH moved AS (DELETE FROM muster.claims WHERE id = ANY($1) RETURNING *),
         done AS (
             INSERT INTO muster.audits (job_id, chunk, claim_id, node_id, round, variants, start_iteration,
                                        end_iteration, report_hash, audited_chunk, audited_node_id, audited_hash)
             SELECT job_id, chunk, id, node_id, round, variants, start_iteration,
                    end_iteration, hash, audited_chunk, audited_node_id, audited_hash
             FROM unnest($1, $2) AS new (id, hash) FULL JOIN moved USING (id)
             RETURNING job_id, audited_chunk AS chunk, report_hash = audited_hash AS agrees
         ),
         refuted AS (
             INSERT INTO muster.evidence (job_id, claim_id, chunk, node_id, outcome, report, signature_id)
             SELECT job_id, claim_id, chunk, node_id, 'refuted', report, signature_id
             FROM done JOIN muster.reports USING (job_id, chunk) WHERE NOT agrees ON CONFLICT DO NOTHING
         )
         UPDATE muster.reports SET is_unaudited = false
         FROM done WHERE agrees AND reports.job_id = done.job_id AND reports.chunk = done.chunk",
    )
    .bind(column(audits, |audit| audit.0))
    .bind(column(audits, |audit| audit.1))
    .execute(db)
    .await
    .map(drop)
}

/// Those of `ids` that were accepted as audits, so that a resend is known for one.
pub(crate) async fn accepted(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let found = sqlx::query(
        "SELECT claim_id AS id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration,
                'accepted' AS status, false AS is_chunk_open, 0::float8 AS expected_secs,
                NULL::bigint AS iterations_done, accepted_at AS created_at, accepted_at AS expires_at,
                report_hash, false AS is_strangers, audited_chunk, audited_node_id, audited_hash
         FROM muster.audits WHERE claim_id = ANY($1)",
    );
    found.bind(ids).fetch_all(db).await.map(claims::states)
}
