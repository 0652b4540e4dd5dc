//! What must hold in the database after every step.

use std::collections::BTreeSet;

use muster_protocol::ClaimId;
use sqlx::PgConnection;

#[derive(Default, sqlx::FromRow)]
pub(super) struct Findings {
    faults: Vec<String>,
    /// Signs that the simulation has reached the cases that it is meant to.
    pub(super) events: Vec<String>,
    pub(super) lapsed: Vec<ClaimId>,
    pub(super) have_jobs_ended: bool,
}

const FINDINGS: &str = "
    WITH open_chunks AS (
        SELECT job_id, chunk, count(*) FILTER (WHERE status = 'live') AS copies,
               bool_or(audited_chunk IS NOT NULL) AS is_audit,
               max((end_iteration - start_iteration) * cardinality(variants)) AS size
        FROM muster.claims WHERE is_chunk_open GROUP BY job_id, chunk
    ), jobs AS (
        SELECT *,
               (SELECT coalesce(sum((end_iteration - start_iteration) * cardinality(variants)), 0)
                FROM muster.reports WHERE job_id = id) AS reported,
               (SELECT coalesce(sum(size), 0) FROM open_chunks WHERE job_id = id AND NOT is_audit) AS out,
               (SELECT count(*) FROM open_chunks WHERE job_id = id AND is_audit) AS audits
        FROM muster.jobs
    ), faults (fault) AS (
        SELECT 'a job failed although some node could do every chunk' FROM jobs WHERE status = 'failed'
        UNION SELECT 'a job''s count is not that of its reports' FROM jobs WHERE iterations_done <> reported
        UNION SELECT 'a job''s count is not that of its audits' FROM jobs WHERE audits_open <> audits
        UNION SELECT 'carved iterations are neither done nor out' FROM jobs WHERE iterations_carved <> reported + out
        UNION SELECT 'uncarved work is forgotten' FROM jobs WHERE NOT has_work AND iterations_carved < iterations_planned
        UNION SELECT 'a chunk that nobody holds is forgotten'
              FROM open_chunks JOIN jobs ON id = job_id WHERE copies = 0 AND NOT has_work
        UNION SELECT 'a chunk has too many copies' FROM open_chunks WHERE copies > 3
        UNION SELECT 'a chunk is both done and open' FROM open_chunks JOIN muster.reports USING (job_id, chunk)
        UNION SELECT 'a closed chunk is still held' FROM muster.claims WHERE status = 'live' AND NOT is_chunk_open
        UNION SELECT 'a stranger audits' FROM muster.claims WHERE is_strangers AND audited_chunk IS NOT NULL
        UNION SELECT 'a stranger got a private job'
              FROM muster.claims JOIN jobs ON jobs.id = job_id WHERE is_strangers AND NOT allows_strangers
        UNION SELECT 'an outdated node got a claim'
              FROM muster.claims JOIN muster.nodes ON nodes.id = node_id WHERE features = '{}'
        UNION SELECT 'an honest node was caught'
              FROM muster.quarantines JOIN muster.nodes ON id = node_id WHERE name <> 'liar'
        UNION SELECT 'an acknowledged report was lost' FROM (
            SELECT unnest($1) EXCEPT SELECT claim_id FROM muster.reports EXCEPT SELECT claim_id FROM muster.audits
        ) AS lost
    ), events (event) AS (
        SELECT CASE WHEN expires_at > simulated.now() THEN 'given back' ELSE 'lapse' END
        FROM muster.claims WHERE status = 'lapsed' AND node_id IS NOT NULL
        UNION SELECT 'spare copy' FROM open_chunks WHERE copies > 1
        UNION SELECT 'failure' FROM muster.claims WHERE status = 'failed'
        UNION SELECT 'bench' FROM muster.nodes WHERE benched_until > simulated.now()
        UNION SELECT 'outage' FROM muster.deployment WHERE swept_at < simulated.now() - interval '3 s'
        UNION SELECT 'audit passed' FROM muster.audits WHERE report_hash = audited_hash
        UNION SELECT 'audit failed' FROM muster.quarantines
        UNION SELECT 'withdrawal' FROM jobs WHERE generation > 0
    )
    SELECT ARRAY(TABLE faults) AS faults, ARRAY(TABLE events) AS events,
           ARRAY(SELECT id FROM muster.claims WHERE status = 'lapsed') AS lapsed,
           (SELECT bool_and(finished_at IS NOT NULL) FROM jobs) AS have_jobs_ended";

/// `acknowledged` are the claims whose reports an honest node was told are stored.
pub(super) async fn check(db: &mut PgConnection, acknowledged: &BTreeSet<ClaimId>) -> Findings {
    let query = sqlx::query_as(FINDINGS).bind(Vec::from_iter(acknowledged.iter().copied()));
    let findings: Findings = query.fetch_one(db).await.unwrap();
    assert_eq!(findings.faults, [""; 0]);
    findings
}
