//! A job's result, for each revision, and the figures of a job that failed.

use muster_protocol::JobId;
use muster_protocol::api::JobStatus;
use sqlx::{query, query_scalar};

use super::{Db, Result, parts};
use crate::spool::Spool;

/// For the job's current revision.
pub(crate) async fn insert(db: &mut Db, job: JobId, status: JobStatus, json: Spool) -> Result<()> {
    let sent = parts::send(db, json).await?;
    let insert = match status {
        JobStatus::Failed => query!(
            "INSERT INTO muster.failed_figures (job_id, figures)
             VALUES ($1, convert_from(muster.join_parts($2, $3), 'UTF8')::json) ON CONFLICT DO NOTHING",
            job as _, sent.id, sent.last
        ),
        _ => query!(
            "INSERT INTO muster.results (job_id, revision, result)
             SELECT id, revision, convert_from(muster.join_parts($2, $3), 'UTF8')::json FROM muster.jobs WHERE id = $1
             ON CONFLICT DO NOTHING",
            job as _, sent.id, sent.last
        ),
    };
    insert.execute(db).await.map(drop)
}

pub(crate) async fn get(db: &mut Db, job: JobId, revision: u32) -> Result<Option<Spool>> {
    let select = query_scalar!(
        "SELECT muster.split(convert_to(result::text, 'UTF8')) FROM muster.results WHERE job_id = $1 AND revision = $2::bigint",
        job as _,
        i64::from(revision)
    );
    parts::receive(select.fetch(db)).await
}

pub(crate) async fn of_failed(db: &mut Db, job: JobId) -> Result<Option<Spool>> {
    let select = query_scalar!(
        "SELECT muster.split(convert_to(figures::text, 'UTF8')) FROM muster.failed_figures WHERE job_id = $1",
        job as _
    );
    parts::receive(select.fetch(db)).await
}

/// Whether the job's current revision has either.
pub(crate) async fn exists(db: &mut Db, job: JobId) -> Result<bool> {
    let select = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM muster.results JOIN muster.jobs USING (revision) WHERE job_id = $1 AND id = $1)
               OR EXISTS (SELECT FROM muster.failed_figures WHERE job_id = $1) AS "exists!""#,
        job as _
    );
    select.fetch_one(db).await
}
