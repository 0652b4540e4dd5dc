//! How much of each quota an owner uses. The count holds only under [`super::lock`].

use muster_protocol::OwnerId;

use crate::limits::Quota;
use crate::store::{Db, Result};

pub(crate) async fn used(db: &mut Db, owner: OwnerId, quota: Quota) -> Result<u64> {
    let sql = match quota {
        Quota::UnfinishedJobs => {
            "SELECT count(*) FROM muster.jobs WHERE owner_id = $1 AND finished_at IS NULL"
        }
        // A small file counts as 4 KiB, which bounds the number of rows too.
        Quota::ArtifactBytes => {
            "SELECT coalesce(sum(greatest(octet_length(contents), 4096)), 0)
             FROM muster.uploads JOIN muster.artifacts USING (hash) WHERE owner_id = $1"
        }
        Quota::Nodes => "SELECT count(*) FROM muster.nodes WHERE owner_id = $1 AND revoked_at IS NULL",
        Quota::Sectors => {
            "SELECT count(*) FROM muster.worlds JOIN muster.sectors ON world_id = id WHERE owner_id = $1"
        }
        Quota::Tokens => {
            "SELECT count(*) FROM muster.tokens WHERE owner_id = $1 AND muster.token_status(tokens) = 'active'"
        }
    };
    sqlx::query_scalar::<_, i64>(sql).bind(owner).fetch_one(db).await.map(|used| used as u64)
}

/// For `muster.submit_job`, which sees no flags.
pub(crate) async fn publish(db: &mut Db, unfinished_jobs: u32) -> Result<()> {
    sqlx::query(
        "INSERT INTO muster.quotas (unfinished_jobs) VALUES ($1)
         ON CONFLICT (is_only_row) DO UPDATE SET unfinished_jobs = $1",
    )
    .bind(i64::from(unfinished_jobs))
    .execute(db)
    .await
    .map(drop)
}
