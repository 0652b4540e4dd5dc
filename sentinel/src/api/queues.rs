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

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures_util::future::join_all;

    use super::{Errand, Queues};

    #[tokio::test]
    async fn a_heartbeat_overtakes_the_other_requests_that_wait() {
        let queues = Queues::new(2);
        let served = RefCell::new(Vec::new());
        let paths = ["/v1/chunks/complete"; 20].into_iter().chain(["/v1/nodes/heartbeat"]);
        let request = |path| {
            let served = &served;
            queues.serve(Errand::of_path(path), move || async move {
                served.borrow_mut().push(path);
                tokio::task::yield_now().await;
            })
        };

        join_all(paths.map(request)).await;

        let served = served.into_inner();
        assert_eq!(served.len(), 21);
        assert!(served[..4].contains(&"/v1/nodes/heartbeat"), "{served:?}");
    }
}
