use muster_protocol::JobId;

use crate::support::scenarios::starvation;
use crate::support::{ScriptedNode, Stack, job};

#[tokio::test]
async fn a_long_queue_and_an_impossible_job_starve_nobody() {
    starvation(&Stack::start("").await).await;
}

#[tokio::test]
async fn slots_are_shared_between_owners_however_many_jobs_each_has_and_then_go_by_priority() {
    let stack = Stack::start("").await;
    let splitter = stack.owner("splitter").await;
    let modest = stack.owner("modest").await;
    let with_priority =
        |priority| job(1000, &format!("[schedule]\nchunk_iterations = 1\npriority = {priority}"));
    let mut split = Vec::new();
    for number in 0..30 {
        split.push(splitter.submit(&with_priority(if number == 20 { 1000 } else { 999 })).await);
    }
    let whole = modest.submit(&with_priority(-5)).await;
    let claims = ScriptedNode::enrol(&stack.api, "node", 10).await.claims(20).await;
    let share = |job: JobId| claims.iter().filter(|claim| claim.job_id == job).count();
    assert_eq!((share(split[20]), share(whole)), (10, 10));
}
