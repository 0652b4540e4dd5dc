//! A job's result, for each revision.

use muster_protocol::JobId;

use super::{Db, Result};

/// For the job's current revision.
pub(crate) async fn insert(db: &mut Db, job: JobId, json: &str) -> Result<()> {
    sqlx::query(
        "INSERT INTO muster.results (job_id, revision, result)
         SELECT id, revision, $2::json FROM muster.jobs WHERE id = $1 ON CONFLICT DO NOTHING",
    )
    .bind(job)
    .bind(json)
    .execute(db)
    .await
    .map(drop)
}

/// Of `revision`, or of the current one.
pub(crate) async fn get(db: &mut Db, job: JobId, revision: Option<u32>) -> Result<Option<String>> {
    sqlx::query_scalar(
        "SELECT result::text FROM muster.results
         WHERE job_id = $1 AND revision = coalesce($2, (SELECT revision FROM muster.jobs WHERE id = $1))",
    )
    .bind(job)
    .bind(revision.map(i64::from))
    .fetch_optional(db)
    .await
}
