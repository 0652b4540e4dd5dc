//! Users' files. Each is stored once, and stays while some owner's upload of it does.

use std::collections::BTreeMap;
use std::time::Duration;

use muster_protocol::{Hash, JobId, OwnerId};
use sqlx::{query, query_scalar};

use super::{Db, Result, parts};
use crate::spool::Spool;

/// Stores the file unless it is there, and keeps it there until the transaction ends.
pub(crate) async fn store(db: &mut Db, hash: Hash, contents: Spool) -> Result<()> {
    let lock = query!("SELECT hash FROM muster.artifacts WHERE hash = $1 FOR KEY SHARE", hash as _);
    if lock.fetch_optional(&mut *db).await?.is_some() {
        return Ok(());
    }
    let sent = parts::send(db, contents).await?;
    let insert = query!(
        "INSERT INTO muster.artifacts (hash, contents) VALUES ($1, muster.join_parts($2, $3)) ON CONFLICT DO NOTHING",
        hash as _,
        sent.id,
        sent.last
    );
    insert.execute(db).await.map(drop)
}

/// False if `owner` has uploaded it before.
pub(crate) async fn note_upload(db: &mut Db, owner: OwnerId, hash: Hash) -> Result<bool> {
    let insert = query!(
        "WITH renewed AS (UPDATE muster.uploads SET uploaded_at = now() WHERE hash = $1 AND owner_id = $2)
         INSERT INTO muster.uploads (hash, owner_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        hash as _,
        owner as _
    );
    Ok(insert.execute(db).await?.rows_affected() > 0)
}

/// Keeps its owner's uploads of `hashes` for as long as the job is.
pub(crate) async fn keep_for(db: &mut Db, job: JobId, owner: OwnerId, hashes: &[Hash]) -> Result<()> {
    if hashes.is_empty() {
        return Ok(());
    }
    let insert = query!(
        "INSERT INTO muster.job_files SELECT $1, unnest($2::bytea[]), $3 ON CONFLICT DO NOTHING",
        job as _,
        hashes as _,
        owner as _
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn of_job(db: &mut Db, job: JobId) -> Result<Vec<Hash>> {
    query_scalar!(r#"SELECT hash AS "hash: Hash" FROM muster.job_files WHERE job_id = $1"#, job as _)
        .fetch_all(db)
        .await
}

/// Files with an upload older than `age` that no job needs.
pub(crate) async fn long_unneeded(db: &mut Db, age: Duration) -> Result<Vec<Hash>> {
    let select = query_scalar!(
        r#"SELECT DISTINCT hash AS "hash: Hash" FROM muster.uploads WHERE uploaded_at < now() - $1::interval
             AND NOT EXISTS (SELECT FROM muster.job_files WHERE hash = uploads.hash AND owner_id = uploads.owner_id)
           LIMIT 1000"#,
        age as _
    );
    select.fetch_all(db).await
}

/// Of these files, deletes the uploads within `scope` that no job needs and that are older than `age`, and then
/// the files that are left with none. A job from SQL may need any of its owner's, until it is read.
pub(crate) async fn delete_unneeded(
    db: &mut Db,
    hashes: &[Hash],
    scope: Option<OwnerId>,
    age: Duration,
) -> Result<()> {
    let lock = query!(
        "SELECT hash FROM muster.artifacts WHERE hash = ANY($1) ORDER BY hash FOR UPDATE",
        hashes as _
    );
    lock.fetch_all(&mut *db).await?;
    let uploads = query!(
        "DELETE FROM muster.uploads
         WHERE hash = ANY($1) AND owner_id = coalesce($2, owner_id) AND uploaded_at <= now() - $3::interval
           AND NOT EXISTS (SELECT FROM muster.job_files WHERE hash = uploads.hash AND owner_id = uploads.owner_id)
           AND NOT EXISTS (
               SELECT FROM muster.jobs WHERE owner_id = uploads.owner_id AND finished_at IS NULL AND unread_file IS NOT NULL)",
        hashes as _, scope as _, age as _
    );
    uploads.execute(&mut *db).await?;
    let files = query!(
        "DELETE FROM muster.artifacts WHERE hash = ANY($1) AND NOT EXISTS (SELECT FROM muster.uploads WHERE hash = artifacts.hash)",
        hashes as _
    );
    files.execute(db).await.map(drop)
}

/// Those of `hashes` that `owner` has uploaded, with their sizes.
pub(crate) async fn sizes(db: &mut Db, owner: OwnerId, hashes: &[Hash]) -> Result<BTreeMap<Hash, usize>> {
    let select = query!(
        r#"SELECT uploads.hash, octet_length(contents) AS "size!" FROM muster.uploads JOIN muster.artifacts USING (hash)
           WHERE owner_id = $1 AND hash = ANY($2)"#,
        owner as _,
        hashes as _
    );
    Ok(select.fetch_all(db).await?.iter().map(|row| (row.hash, row.size as usize)).collect())
}

/// Whether an owner within `scope` has uploaded it.
pub(crate) async fn exists(db: &mut Db, hash: Hash, scope: Option<OwnerId>) -> Result<bool> {
    let select = query!(
        "SELECT hash FROM muster.uploads WHERE hash = $1 AND owner_id = coalesce($2, owner_id) LIMIT 1",
        hash as _,
        scope as _
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

/// Whether a job of one of the owner's teammates needs it.
pub(crate) async fn is_of_teammate(db: &mut Db, hash: Hash, owner: OwnerId) -> Result<bool> {
    let select = query!(
        "SELECT hash FROM muster.job_files
         WHERE hash = $1 AND owner_id IN (SELECT mate_id FROM muster.teammates WHERE owner_id = $2) LIMIT 1",
        hash as _,
        owner as _
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

pub(crate) async fn get(db: &mut Db, hash: Hash) -> Result<Option<Spool>> {
    parts::receive(
        query_scalar!("SELECT muster.split(contents) FROM muster.artifacts WHERE hash = $1", hash as _)
            .fetch(db),
    )
    .await
}
