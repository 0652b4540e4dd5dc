//! A job's result, for each revision.

use muster_protocol::JobId;

use super::{Db, Result, Write};

/// For the job's current revision.
pub(crate) fn insert(job: JobId, json: String) -> Write<'static> {
    Write::new(
        "INSERT INTO muster.results (job_id, revision, result)
         SELECT id, revision, $2::json FROM muster.jobs WHERE id = $1 ON CONFLICT DO NOTHING",
    )
    .bind(job)
    .bind(json)
}

pub(crate) async fn get(db: &mut Db, job: JobId, revision: u32) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT result::text FROM muster.results WHERE job_id = $1 AND revision = $2")
        .bind(job)
        .bind(i64::from(revision))
        .fetch_optional(db)
        .await
}

/// Whether the job's current revision has one.
pub(crate) async fn exists(db: &mut Db, job: JobId) -> Result<bool> {
    sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM muster.results JOIN muster.jobs USING (revision) WHERE job_id = $1 AND id = $1)",
    )
    .bind(job)
    .fetch_one(db)
    .await
}
