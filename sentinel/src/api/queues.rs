//! Nodes' requests wait here for their turn at the database. At the pool, thousands of them would hold up the
//! scheduler's own steps, time out, and come again.

use tokio::sync::Semaphore;

pub(super) struct Queues {
    /// Apart, so that no flood of completions costs a lease.
    pub(super) heartbeats: Queue,
    pub(super) others: Queue,
}

pub(super) struct Queue(Semaphore);

impl Queues {
    pub(super) fn new(database_connections: u32) -> Self {
        let queue = || Queue(Semaphore::new(database_connections as usize));
        Self { heartbeats: queue(), others: queue() }
    }

    pub(super) fn for_path(&self, path: &str) -> &Queue {
        if path == "/v1/nodes/heartbeat" { &self.heartbeats } else { &self.others }
    }
}

impl Queue {
    /// `step` is made only when its turn has come, so a request that waits takes little memory.
    pub(super) async fn serve<Step: Future>(&self, step: impl FnOnce() -> Step) -> Step::Output {
        let _turn = self.0.acquire().await;
        Box::pin(step()).await
    }
}
