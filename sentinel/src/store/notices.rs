//! LISTEN and NOTIFY. A notice only saves waiting for the next rescan, so any may be lost.

use muster_protocol::{JobId, NodeId};
use sqlx::postgres::{PgListener, PgPoolOptions};

use super::{Result, Store, column};

const PENDING_JOB: &str = "pending_job";
const NODE_NEWS: &str = "muster_node_news";
const REVOKED_NODES: &str = "muster_revoked_nodes";
const PING: &str = "muster_ping";
/// A payload holds under 8,000 bytes.
const NODES_PER_NOTICE: usize = 100;

pub(crate) enum Notice {
    PendingJob(JobId),
    /// These nodes have news, and the sentinel that had it does not hold their streams.
    NodeNews(Vec<NodeId>),
    RevokedNodes(Vec<NodeId>),
    Ping,
}

pub(crate) struct Listener(PgListener);

impl Listener {
    /// On a connection of its own, outside the pool.
    pub(crate) async fn connect(store: &Store) -> Result<Self> {
        let options = store.pool.connect_options().as_ref().clone().application_name("muster listener");
        let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(super::pool::ACQUIRE_TIMEOUT);
        let mut listener = PgListener::connect_with(&pool.connect_lazy_with(options)).await?;
        listener.eager_reconnect(false);
        listener.listen_all([PENDING_JOB, NODE_NEWS, REVOKED_NODES, PING]).await?;
        Ok(Self(listener))
    }

    /// None once the connection is lost.
    pub(crate) async fn next(&mut self) -> Result<Option<Notice>> {
        Ok(self.0.try_recv().await?.map(|notice| match (notice.channel(), notice.payload()) {
            (PENDING_JOB, job) => job.parse().map_or(Notice::Ping, Notice::PendingJob),
            (NODE_NEWS, nodes) => Notice::NodeNews(read_nodes(nodes)),
            (REVOKED_NODES, nodes) => Notice::RevokedNodes(read_nodes(nodes)),
            _ => Notice::Ping,
        }))
    }
}

pub(crate) async fn ping(store: &Store) -> Result<()> {
    notify(store, PING, &[String::new()]).await
}

pub(crate) async fn announce_node_news(store: &Store, nodes: &[NodeId]) -> Result<()> {
    notify(store, NODE_NEWS, &write_nodes(nodes)).await
}

pub(crate) async fn announce_revoked(store: &Store, nodes: &[NodeId]) -> Result<()> {
    notify(store, REVOKED_NODES, &write_nodes(nodes)).await
}

fn write_nodes(nodes: &[NodeId]) -> Vec<String> {
    nodes.chunks(NODES_PER_NOTICE).map(|nodes| column(nodes, NodeId::to_string).join(",")).collect()
}

fn read_nodes(payload: &str) -> Vec<NodeId> {
    payload.split(',').filter_map(|node| node.parse().ok()).collect()
}

async fn notify(store: &Store, channel: &str, payloads: &[String]) -> Result<()> {
    if payloads.is_empty() {
        return Ok(());
    }
    let notify = sqlx::query!("SELECT pg_notify($1, unnest($2::text[]))", channel, payloads);
    store.write(async |db| notify.execute(db).await.map(drop)).await
}
