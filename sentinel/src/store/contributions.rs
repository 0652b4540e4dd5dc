use muster_protocol::api::Contribution;
use muster_protocol::{JobId, NodeId, OwnerId};
use muster_sentinel_core::{Credits, Pace};
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result, column};

/// A job's iterations, by how far they can be believed.
pub(crate) struct Tally {
    pub(crate) all: i64,
    pub(crate) strangers: i64,
    pub(crate) unaudited: i64,
}

pub(crate) struct NodePace {
    pub(crate) job: JobId,
    pub(crate) node: NodeId,
    pub(crate) pace: Pace,
}

/// Also forgives the strikes of the nodes that did some work, and notes the jobs' owners' CPU time. A stranger's word
/// on that is not taken, for it could use up their cap.
pub(crate) async fn add(db: &mut Db, credits: &Credits) -> Result<()> {
    let contributors = Vec::from_iter(credits.keys());
    let credits = Vec::from_iter(credits.values());
    let add = query!(
        "WITH forgiven AS (
             UPDATE muster.nodes SET strikes = 0 WHERE strikes > 0 AND id = ANY(ARRAY(
                 SELECT node FROM unnest($2::bytea[], $6::float8[]) AS work (node, iterations) WHERE iterations > 0))
         ),
         spent AS (
             INSERT INTO muster.new_usage
             SELECT (SELECT owner_id FROM muster.jobs WHERE id = job), sum(secs)
             FROM unnest($1::uuid[], $7::float8[], $8::boolean[]) AS work (job, secs, is_strangers)
             WHERE secs > 0 AND NOT is_strangers GROUP BY 1
         )
         INSERT INTO muster.contributions AS old (
             job_id, node_id, chunks, iterations, audits, recent_iterations, busy_secs, recent_secs,
             is_strangers, unaudited_iterations, is_doubted)
         SELECT * FROM unnest($1::uuid[], $2, $3::bigint[], $4::bigint[], $5::bigint[], $6, $7::float8[], $7,
                              $8::boolean[], $9::bigint[], $10::boolean[])
         ON CONFLICT (job_id, node_id) DO UPDATE SET
             chunks = old.chunks + excluded.chunks,
             iterations = old.iterations + excluded.iterations,
             audits = old.audits + excluded.audits,
             busy_secs = old.busy_secs + excluded.busy_secs,
             recent_iterations = old.recent_iterations * CASE WHEN excluded.busy_secs > 0 THEN $11::float8 ELSE 1 END
                                 + excluded.recent_iterations,
             recent_secs = old.recent_secs * CASE WHEN excluded.busy_secs > 0 THEN $11 ELSE 1 END + excluded.busy_secs,
             unaudited_iterations = old.unaudited_iterations + excluded.unaudited_iterations,
             is_doubted = old.is_doubted OR excluded.is_doubted",
        column(&contributors, |contributor| contributor.job) as _,
        column(&contributors, |contributor| contributor.node) as _,
        &column(&credits, |credit| credit.chunks as i64),
        &column(&credits, |credit| credit.iterations as i64),
        &column(&credits, |credit| credit.audits as i64),
        &column(&credits, |credit| credit.timed_iterations as f64),
        &column(&credits, |credit| credit.busy_secs),
        &column(&credits, |credit| credit.is_strangers),
        &column(&credits, |credit| credit.unaudited_iterations),
        &column(&credits, |credit| credit.is_doubted),
        Pace::FADE,
    );
    add.execute(db).await.map(drop)
}

/// After reports were taken back. Doubt stays only where there is still something to doubt.
pub(crate) async fn recount(db: &mut Db, job: JobId) -> Result<()> {
    let update = query!(
        "WITH kept AS (
             SELECT node_id, count(*) AS chunks, sum(size) AS iterations, sum(size) FILTER (WHERE is_unaudited) AS unaudited
             FROM muster.reports, LATERAL (SELECT (end_iteration - start_iteration) * cardinality(variants)) AS _ (size)
             WHERE job_id = $1 GROUP BY node_id
         )
         UPDATE muster.contributions AS work SET (chunks, iterations, unaudited_iterations, is_doubted) = (
             SELECT coalesce(sum(chunks), 0), coalesce(sum(iterations), 0), coalesce(sum(unaudited), 0),
                    work.is_doubted AND sum(unaudited) IS NOT NULL
             FROM kept WHERE kept.node_id = work.node_id)
         WHERE job_id = $1",
        job as _
    );
    update.execute(db).await.map(drop)
}

/// The caught nodes whose unaudited reports the job holds.
pub(crate) async fn doubted(db: &mut Db, job: JobId) -> Result<Vec<NodeId>> {
    let select = query_scalar!(
        "SELECT node_id FROM muster.contributions WHERE job_id = $1 AND unaudited_iterations > 0 AND is_doubted",
        job as _
    );
    select.fetch_all(db).await
}

pub(crate) async fn unfinished_jobs_in_doubt(db: &mut Db) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        "SELECT DISTINCT job_id FROM muster.contributions JOIN muster.jobs ON id = job_id
         WHERE unaudited_iterations > 0 AND is_doubted AND finished_at IS NULL"
    );
    select.fetch_all(db).await
}

pub(crate) async fn tally(db: &mut Db, job: JobId) -> Result<Tally> {
    let select = query_as!(
        Tally,
        r#"SELECT coalesce(sum(iterations), 0)::bigint AS "all!",
                  coalesce(sum(iterations) FILTER (WHERE is_strangers), 0)::bigint AS "strangers!",
                  coalesce(sum(unaudited_iterations), 0)::bigint AS "unaudited!"
           FROM muster.contributions WHERE job_id = $1"#,
        job as _
    );
    select.fetch_one(db).await
}

pub(crate) async fn paces(db: &mut Db, jobs: &[JobId], nodes: &[NodeId]) -> Result<Vec<NodePace>> {
    let select = query!(
        "SELECT job_id, node_id, recent_iterations, recent_secs FROM muster.contributions
         WHERE job_id = ANY($1) AND node_id = ANY($2)",
        jobs as _,
        nodes as _
    );
    Ok(column(&select.fetch_all(db).await?, |row| NodePace {
        job: row.job_id,
        node: row.node_id,
        pace: Pace { iterations: row.recent_iterations, secs: row.recent_secs },
    }))
}

/// Most iterations first. The names of nodes outside `scope` are empty.
pub(crate) async fn of_job(db: &mut Db, job: JobId, scope: Option<OwnerId>) -> Result<Vec<Contribution>> {
    let select = query!(
        r#"SELECT node_id, CASE WHEN owner_id = coalesce($2, owner_id) THEN name ELSE '' END AS "name!",
                  chunks, iterations, busy_secs, is_strangers, unaudited_iterations, audits
           FROM muster.contributions JOIN muster.nodes ON id = node_id
           WHERE job_id = $1 ORDER BY iterations DESC, node_id"#,
        job as _,
        scope as _
    );
    Ok(column(&select.fetch_all(db).await?, |row| Contribution {
        node_id: row.node_id,
        node_name: row.name.clone(),
        chunks: row.chunks as u64,
        iterations: row.iterations as u64,
        stranger: row.is_strangers,
        unaudited_iterations: row.unaudited_iterations as u64,
        audits: row.audits as u64,
        busy_secs: row.busy_secs,
    }))
}
