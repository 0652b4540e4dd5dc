//! Revoking nodes, users and grants. One commit shuts them out; what they leave behind is cleared up after it.

use muster_protocol::{NodeId, OwnerId};
use muster_sentinel_core::{Cancellation, ClaimState};

use super::{Announcer, end, reclaim};
use crate::store::tokens::{self, Owner};
use crate::store::{Store, claims, enrolment, notices, owners};

/// Says whether there is such a node within `scope`.
pub(crate) async fn revoke_node(
    store: &Store,
    announcer: &Announcer,
    node: NodeId,
    scope: Option<OwnerId>,
) -> anyhow::Result<bool> {
    if !store.write(async |db| enrolment::revoke(db, &[node], scope).await).await? {
        return Ok(false);
    }
    tracing::info!(?node, "revoked a node");
    clear_up(store, announcer).await?;
    notices::announce_revoked(store, &[node]).await?;
    announcer.beacon.disconnect(&[node], None).await;
    Ok(true)
}

/// With their tokens, nodes and unfinished jobs. False, with nothing done, for the last admin.
pub(crate) async fn revoke_user(store: &Store, announcer: &Announcer, user: Owner) -> anyhow::Result<bool> {
    let mut db = store.begin().await?;
    if !owners::revoke(&mut db, user).await? {
        return Ok(false);
    }
    tokens::revoke_all(&mut db, user.id).await?;
    let nodes = enrolment::of_owner(&mut db, user.id).await?;
    enrolment::revoke(&mut db, &nodes, None).await?;
    db.commit().await?;
    tracing::info!(user = %user.id, "revoked a user");
    notices::announce_revoked(store, &nodes).await?;
    announcer.beacon.disconnect(&nodes, Some(user.id)).await;
    clear_up(store, announcer).await.map(|()| true)
}

/// The cron does this too: a sentinel may die halfway through a revocation, or carve claims during one.
pub(crate) async fn clear_up(store: &Store, announcer: &Announcer) -> anyhow::Result<()> {
    let nodes = enrolment::revoked_with_live_claims(&mut *store.read().await?).await?;
    for node in nodes {
        let held = claims::of_node(&mut *store.read().await?, node, &[]).await?;
        reclaim::requeue(store, announcer, &held, ClaimState::lapse).await?;
    }
    recall(store, announcer).await?;
    let jobs = owners::abandoned_jobs(&mut *store.read().await?).await?;
    let mut outcome = Ok(());
    for job in jobs {
        outcome = outcome.and(end::cancel(store, announcer, job).await);
    }
    outcome
}

/// Stops the work that nodes have under grants that no longer hold.
pub(crate) async fn recall(store: &Store, announcer: &Announcer) -> sqlx::Result<()> {
    let held = claims::without_grant(&mut *store.read().await?).await?;
    reclaim::requeue(store, announcer, &held, ClaimState::recall).await?;
    let cancellation = |claim: &ClaimState| Some(Cancellation { node: claim.node?, claim: claim.id });
    announcer.push_cancellations(&Vec::from_iter(held.iter().filter_map(cancellation)));
    Ok(())
}
