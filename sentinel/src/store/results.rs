//! A job's result, for each revision, and the figures of a job that failed.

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

pub(crate) fn insert_failed(job: JobId, json: String) -> Write<'static> {
    Write::new(
        "INSERT INTO muster.failed_figures (job_id, figures) VALUES ($1, $2::json) ON CONFLICT DO NOTHING",
    )
    .bind(job)
    .bind(json)
}

pub(crate) async fn of_failed(db: &mut Db, job: JobId) -> Result<Option<String>> {
    let sql = "SELECT figures::text FROM muster.failed_figures WHERE job_id = $1";
    sqlx::query_scalar(sql).bind(job).fetch_optional(db).await
}

/// Whether the job's current revision has either.
pub(crate) async fn exists(db: &mut Db, job: JobId) -> Result<bool> {
    sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM muster.results JOIN muster.jobs USING (revision) WHERE job_id = $1 AND id = $1)
             OR EXISTS (SELECT FROM muster.failed_figures WHERE job_id = $1)",
    )
    .bind(job)
    .fetch_one(db)
    .await
}
