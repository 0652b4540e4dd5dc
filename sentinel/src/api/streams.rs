//! The event streams that this sentinel holds. Each counts against a quota, and ends with its right.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use muster_protocol::{NodeId, TokenId};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::limits::Limits;
use crate::refusal::Refusal;
use crate::store::owners::streams;
use crate::store::tokens::Credential;
use crate::store::{Store, enrolment, tokens};

/// How long the streams of a sentinel that died still count.
const LEASE: Duration = Duration::from_secs(15);
const RENEW_AFTER: Duration = Duration::from_secs(5);

pub(super) struct Streams {
    store: Store,
    limits: Limits,
    stopping: CancellationToken,
    entries: Mutex<HashMap<Uuid, Entry>>,
}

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

    /// Server-sent events, until it ends. Comments keep proxies from hanging up.
    pub(super) fn respond(self, events: impl Stream<Item = Event> + Send + 'static) -> Response {
        let events = stream::iter([Event::default().comment("open")]).chain(events).take_until(self.ended());
        let stream = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
        // Without these, nginx and Fly.io's proxy hold events back.
        ([("x-accel-buffering", "no"), ("content-encoding", "none")], stream).into_response()
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.end.cancel();
        // One that counts stays until its row is deleted.
        let mut entries = self.streams.entries.lock();
        if entries.get(&self.id).is_some_and(|entry| entry.holder.is_none()) {
            entries.remove(&self.id);
        }
    }
}

impl Streams {
    pub(super) fn new(store: Store, limits: Limits, stopping: CancellationToken) -> Self {
        Self { store, limits, stopping, entries: Mutex::default() }
    }

    pub(super) async fn open_for_user(self: &Arc<Self>, caller: Credential) -> Result<OpenStream, Refusal> {
        self.open(Right::Token(caller.token), caller.owner.scope().map(|owner| owner.to_vec())).await
    }

    pub(super) async fn open_for_node(
        self: &Arc<Self>,
        node: NodeId,
        is_trusted: bool,
    ) -> Result<OpenStream, Refusal> {
        self.open(Right::Node(node), (!is_trusted).then(|| node.0.to_vec())).await
    }

    async fn open(self: &Arc<Self>, right: Right, holder: Option<Vec<u8>>) -> Result<OpenStream, Refusal> {
        let id = Uuid::now_v7();
        if let Some(holder) = &holder {
            let (who, limit) = match right {
                Right::Token(_) => ("user", self.limits.user_streams),
                Right::Node(_) => ("node", self.limits.node_streams),
            };
            let mut db = self.store.begin().await?;
            if streams::insert(&mut db, id, holder, LEASE).await? > limit.into() {
                return Err(Refusal::OverQuota(format!(
                    "a {who} may have {limit} open event streams; close one"
                )));
            }
            db.commit().await?;
        }
        let end = self.stopping.child_token();
        self.entries.lock().insert(id, Entry { right, holder, leased_at: Instant::now(), end: end.clone() });
        Ok(OpenStream { end, streams: self.clone(), id })
    }

    pub(super) async fn tend(&self) -> anyhow::Result<()> {
        self.end_void_streams().await?;
        self.record_streams().await
    }

    /// Needs no NOTIFY, and so works behind a pooler too.
    async fn end_void_streams(&self) -> anyhow::Result<()> {
        let mut token_ids = Vec::new();
        let mut nodes = Vec::new();
        for entry in self.entries.lock().values() {
            match entry.right {
                Right::Token(token) => token_ids.push(token),
                Right::Node(node) => nodes.push(node),
            }
        }
        if token_ids.is_empty() && nodes.is_empty() {
            return Ok(());
        }
        let mut db = self.store.read().await?;
        let inactive = tokens::inactive_among(&mut db, &token_ids).await?;
        let revoked = enrolment::revoked_among(&mut db, &nodes).await?;
        let is_void = |entry: &&Entry| match entry.right {
            Right::Token(token) => inactive.contains(&token),
            Right::Node(node) => revoked.contains(&node),
        };
        self.entries.lock().values().filter(is_void).for_each(|entry| entry.end.cancel());
        Ok(())
    }

    /// If this fails, closed streams count until their leases run out.
    async fn record_streams(&self) -> anyhow::Result<()> {
        let mut closed = Vec::new();
        let mut due = BTreeMap::new();
        self.entries.lock().retain(|&id, entry| {
            let Some(holder) = &entry.holder else { return true };
            if entry.end.is_cancelled() {
                closed.push(id);
                return false;
            }
            if entry.leased_at.elapsed() >= RENEW_AFTER {
                entry.leased_at = Instant::now();
                due.insert(id, holder.clone());
            }
            true
        });
        if closed.is_empty() && due.is_empty() {
            return Ok(());
        }
        let mut db = self.store.begin().await?;
        streams::renew(&mut db, &due, LEASE).await?;
        streams::delete(&mut db, &closed).await?;
        Ok(db.commit().await?)
    }
}
