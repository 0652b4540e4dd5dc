//! What a sentinel holds while completions come faster than it commits them.

use std::time::Duration;

use futures_util::future::join_all;
use muster_node_core::{Call, Reply};
use muster_protocol::{Completion, NodeKey};
use muster_sentinel_core::Timing;
use tokio::runtime::Handle;

use super::cluster::Cluster;

#[tokio::test]
async fn batches_that_wait_for_a_commit_have_no_task_each() {
    let mut cluster = Cluster::start().await;
    cluster.reset(Timing::new(Duration::from_secs(8))).await;
    let node = NodeKey::from_seed(&[1; 32]).id();
    let call = Call::Complete(vec![Completion { claim_id: vec![1; 16], ..Completion::default() }]);
    let tasks_once_answered = async || {
        let Reply::Completed(answer) = cluster.sentinels[0].serve(node, &call).await else { panic!() };
        assert_eq!(answer.verdicts.len(), 1);
        Handle::current().metrics().num_alive_tasks()
    };

    let tasks = join_all((0..1000).map(|_| tasks_once_answered())).await;

    let most = tasks.into_iter().max().unwrap();
    assert!(most < 30, "{most} tasks");
}
