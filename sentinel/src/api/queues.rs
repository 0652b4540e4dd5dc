//! Nodes' requests wait here for their turn at the database. At the pool, thousands of them would hold up the
//! scheduler's own steps, time out, and come again.

use tokio::sync::Semaphore;

pub(super) struct Queues {
    heartbeats: Semaphore,
    others: Semaphore,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    Heartbeat,
    Other,
}

impl Errand {
    pub(super) fn of_path(path: &str) -> Self {
        if path == "/v1/nodes/heartbeat" { Self::Heartbeat } else { Self::Other }
    }
}

impl Queues {
    pub(super) fn new(database_connections: u32) -> Self {
        let queue = || Semaphore::new(database_connections as usize);
        Self { heartbeats: queue(), others: queue() }
    }

    /// `step` is made only when its turn has come, so a request that waits takes little memory.
    pub(super) async fn serve<Step: Future>(
        &self,
        errand: Errand,
        step: impl FnOnce() -> Step,
    ) -> Step::Output {
        // Only a few others at a time may join the heartbeats' queue, so that no flood of them costs a lease.
        let _place = if errand == Errand::Other { Some(self.others.acquire().await) } else { None };
        let _turn = self.heartbeats.acquire().await;
        Box::pin(step()).await
    }
}
