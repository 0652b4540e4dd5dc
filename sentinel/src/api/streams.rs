//! The event streams that this sentinel holds. Each counts against a quota, and ends with its right.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_protocol::{NodeId, TokenId};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::Api;
use super::auth::FromNode;
use super::error::ApiResult;
use crate::limits::Excess;
use crate::store::owners::streams;
use crate::store::tokens::Credential;
use crate::store::{enrolment, tokens};

/// How long the streams of a sentinel that died still count.
const LEASE: Duration = Duration::from_secs(15);
const RENEW_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Streams(Mutex<HashMap<Uuid, Entry>>);

struct Entry {
    right: Right,
    /// The user or node whose quota it counts against, unless they are exempt.
    holder: Option<Vec<u8>>,
    leased_at: Instant,
    end: CancellationToken,
}

#[derive(Clone, Copy)]
enum Right {
    Token(TokenId),
    Node(NodeId),
}

/// A place among the streams, until it is dropped.
pub(super) struct OpenStream {
    end: CancellationToken,
    streams: Arc<Streams>,
    id: Uuid,
}

impl OpenStream {
    /// When its token or node is no longer good, or the sentinel stops.
    pub(super) async fn ended(self) {
        self.end.cancelled().await;
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.end.cancel();
        // One that counts stays until its row is deleted.
        let mut entries = self.streams.0.lock();
        if entries.get(&self.id).is_some_and(|entry| entry.holder.is_none()) {
            entries.remove(&self.id);
        }
    }
}

impl Api {
    pub(super) async fn open_user_stream(&self, caller: Credential) -> ApiResult<OpenStream> {
        let holder = caller.owner.scope().map(|owner| owner.to_vec());
        self.open_stream(Right::Token(caller.token), holder).await
    }

    pub(super) async fn open_node_stream(&self, request: &FromNode) -> ApiResult<OpenStream> {
        let holder = (!request.is_trusted).then(|| request.node.0.to_vec());
        self.open_stream(Right::Node(request.node), holder).await
    }

    async fn open_stream(&self, right: Right, holder: Option<Vec<u8>>) -> ApiResult<OpenStream> {
        let (id, end) = (Uuid::now_v7(), self.stopping.child_token());
        if let Some(holder) = &holder {
            let (who, limit) = match right {
                Right::Token(_) => ("user", self.scheduler.limits.user_streams),
                Right::Node(_) => ("node", self.scheduler.limits.node_streams),
            };
            let mut db = self.scheduler.store.begin().await?;
            if streams::insert(&mut db, id, holder, LEASE).await? > limit.into() {
                return Err(Excess(format!("a {who} may have {limit} open event streams; close one")).into());
            }
            db.commit().await?;
        }
        self.streams
            .0
            .lock()
            .insert(id, Entry { right, holder, leased_at: Instant::now(), end: end.clone() });
        Ok(OpenStream { end, streams: self.streams.clone(), id })
    }

    pub(super) async fn tend_streams(&self) -> anyhow::Result<()> {
        self.end_void_streams().await?;
        self.record_streams().await
    }

    /// Needs no NOTIFY, and so works behind a pooler too.
    async fn end_void_streams(&self) -> anyhow::Result<()> {
        let (mut token_ids, mut nodes) = (Vec::new(), Vec::new());
        for entry in self.streams.0.lock().values() {
            match entry.right {
                Right::Token(token) => token_ids.push(token),
                Right::Node(node) => nodes.push(node),
            }
        }
        if token_ids.is_empty() && nodes.is_empty() {
            return Ok(());
        }
        let mut db = self.db().await?;
        let inactive = tokens::inactive_among(&mut db, &token_ids).await?;
        let revoked = enrolment::revoked_among(&mut db, &nodes).await?;
        let is_void = |entry: &&Entry| match entry.right {
            Right::Token(token) => inactive.contains(&token),
            Right::Node(node) => revoked.contains(&node),
        };
        self.streams.0.lock().values().filter(is_void).for_each(|entry| entry.end.cancel());
        Ok(())
    }

    /// If this fails, closed streams count until their leases run out.
    async fn record_streams(&self) -> anyhow::Result<()> {
        let (mut closed, mut due) = (Vec::new(), Vec::new());
        self.streams.0.lock().retain(|&id, entry| {
            let Some(holder) = &entry.holder else { return true };
            if entry.end.is_cancelled() {
                closed.push(id);
                return false;
            }
            if entry.leased_at.elapsed() >= RENEW_AFTER {
                entry.leased_at = Instant::now();
                due.push((id, holder.clone()));
            }
            true
        });
        if closed.is_empty() && due.is_empty() {
            return Ok(());
        }
        let mut db = self.scheduler.store.begin().await?;
        streams::renew(&mut db, due, LEASE).await?;
        streams::delete(&mut db, &closed).await?;
        Ok(db.commit().await?)
    }
}
