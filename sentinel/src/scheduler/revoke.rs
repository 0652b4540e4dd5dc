//! Revoking nodes and users. One commit shuts them out; what they leave behind is cleared up after it.

use std::sync::Arc;
use std::time::Duration;

use muster_protocol::{NodeId, OwnerId};
use muster_sentinel_core::Time;

use super::Scheduler;
use crate::store::tokens::{self, Owner};
use crate::store::{claims, enrolment, notices, owners};

const CLEAR_UP_INTERVAL: Duration = Duration::from_secs(5);

impl Scheduler {
    /// Says whether there is such a node within `scope`.
    pub(crate) async fn revoke_node(&self, node: NodeId, scope: Option<OwnerId>) -> anyhow::Result<bool> {
        let mut db = self.store.begin().await?;
        if !enrolment::revoke(&mut db, node, scope).await? {
            return Ok(false);
        }
        db.commit().await?;
        tracing::info!(?node, "revoked a node");
        self.clear_up().await?;
        self.disconnect(&[node], None).await.map(|()| true)
    }

    /// With their tokens, nodes and unfinished jobs. False, with nothing done, for the last admin.
    pub(crate) async fn revoke_user(&self, user: Owner) -> anyhow::Result<bool> {
        let mut db = self.store.begin().await?;
        if user.is_admin && owners::lock_admins(&mut db).await? == [user.id] {
            return Ok(false);
        }
        owners::revoke(&mut db, user.id).await?;
        tokens::revoke_all(&mut db, user.id).await?;
        let nodes = enrolment::revoke_all(&mut db, user.id).await?;
        db.commit().await?;
        tracing::info!(user = %user.id, "revoked a user");
        self.disconnect(&nodes, Some(user.id)).await?;
        self.clear_up().await.map(|()| true)
    }

    /// For a sentinel that died halfway through a revocation, and for claims that were carved during one.
    pub(crate) async fn keep_clearing_up(self: Arc<Self>) {
        loop {
            tokio::time::sleep(CLEAR_UP_INTERVAL).await;
            self.attempt("clear up after a revocation", self.clear_up()).await;
        }
    }

    async fn clear_up(&self) -> anyhow::Result<()> {
        let nodes = enrolment::revoked_with_live_claims(&mut *self.store.read().await?).await?;
        for node in nodes {
            let held = claims::of_node(&mut *self.store.read().await?, node, &[]).await?;
            self.requeue(&held, Time::MAX_UTC).await?;
        }
        let jobs = owners::abandoned_jobs(&mut *self.store.read().await?).await?;
        for job in jobs {
            self.cancel(job).await?;
        }
        Ok(())
    }

    async fn disconnect(&self, nodes: &[NodeId], user: Option<OwnerId>) -> anyhow::Result<()> {
        notices::announce_revoked(&self.store, nodes).await?;
        self.beacon.disconnect(nodes, user).await;
        Ok(())
    }
}
