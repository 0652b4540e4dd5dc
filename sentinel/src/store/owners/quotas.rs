//! How much of each quota an owner uses. The count holds only under [`super::lock`].

use muster_protocol::OwnerId;
use sqlx::{query, query_scalar};

use crate::store::{Db, Result};

#[derive(Clone, Copy)]
pub(crate) enum Quota {
    UnfinishedJobs,
    ArtifactBytes,
    Nodes,
    Tokens,
    Webhooks,
    #[cfg_attr(not(feature = "physics"), expect(dead_code))]
    Sectors,
}

pub(crate) async fn used(db: &mut Db, OwnerId(owner): OwnerId, quota: Quota) -> Result<u64> {
    let select = match quota {
        Quota::UnfinishedJobs => query_scalar!(
            "SELECT count(*) FROM muster.jobs WHERE owner_id = $1 AND finished_at IS NULL",
            owner
        ),
        // A small file counts as 4 KiB, which bounds the number of rows too.
        Quota::ArtifactBytes => query_scalar!(
            "SELECT sum(greatest(octet_length(contents), 4096))
             FROM muster.uploads JOIN muster.artifacts USING (hash) WHERE owner_id = $1",
            owner
        ),
        Quota::Nodes => query_scalar!(
            "SELECT count(*) FROM muster.nodes WHERE owner_id = $1 AND revoked_at IS NULL",
            owner
        ),
        Quota::Sectors => query_scalar!(
            "SELECT count(*) FROM muster.worlds JOIN muster.sectors ON world_id = id WHERE owner_id = $1",
            owner
        ),
        Quota::Webhooks => query_scalar!("SELECT count(*) FROM muster.webhooks WHERE owner_id = $1", owner),
        Quota::Tokens => query_scalar!(
            "SELECT count(*) FROM muster.tokens WHERE owner_id = $1 AND muster.token_status(tokens) = 'active'",
            owner
        ),
    };
    Ok(select.fetch_one(db).await?.unwrap_or(0) as u64)
}

/// For `muster.submit_job`, which sees no flags.
pub(crate) async fn publish(db: &mut Db, unfinished_jobs: u32) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.quotas (unfinished_jobs) VALUES ($1) ON CONFLICT (is_only_row) DO UPDATE SET unfinished_jobs = $1",
        i64::from(unfinished_jobs)
    );
    insert.execute(db).await.map(drop)
}
