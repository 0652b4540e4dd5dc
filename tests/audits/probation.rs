//! An untrusted node's word counts for its own owner's jobs, and for nobody else's.

use muster_engine::Intent;
use muster_protocol::{Completion, Failure};

use super::shared_job;
use crate::accounts::node_of;
use crate::support::{Api, ScriptedNode, Stack, chunked_job, intent, one_percent_more};

/// Runs one chunk of a job of `owner`'s on `stranger`, with no chance of an audit but probation.
/// Says whether it was audited, by `auditor` with the numbers of `audit`.
async fn is_audited(
    stack: &Stack,
    owner: &Api,
    stranger: &mut ScriptedNode,
    auditor: &mut ScriptedNode,
    audit: &Intent,
) -> bool {
    let file = shared_job(1, "schedule.audit = 1e-12");
    stranger.heartbeat.paused = None;
    let id = owner.submit(&file).await;
    let claim = stranger.claims(1).await.remove(0);
    stranger.complete(&ScriptedNode::work(&claim, &intent(&file))).await;
    stranger.heartbeat.paused = Some("it is not its turn".to_owned());
    stranger.beat(&[]).await;
    if stack.count(&format!("muster.jobs WHERE id = '{id}' AND audits_open > 0")).await == 0 {
        return false;
    }
    auditor.heartbeat.audit_only = true;
    let claim = auditor.claims(1).await.remove(0);
    auditor.complete(&ScriptedNode::work(&claim, audit)).await;
    owner.cancel(id).await;
    true
}

#[tokio::test]
async fn audits_by_a_users_node_end_and_restart_probation_for_that_user_alone() {
    let stack = Stack::start("").await;
    let truth = intent(&shared_job(1, ""));
    let lie = one_percent_more(&shared_job(1, ""));
    let guest = stack.owner("guest").await;
    let friend = stack.owner("friend").await;
    let mut stranger = node_of(&stack, &guest, "stranger").await;
    let mut sibling = node_of(&stack, &guest, "sibling").await;
    let mut friends = node_of(&stack, &friend, "friend's").await;
    let mut trusted = ScriptedNode::enrol(&stack.api, "trusted", 1).await;
    trusted.heartbeat.share = false;
    friends.heartbeat.share = false;

    for audits in 0..=10 {
        assert_eq!(is_audited(&stack, &friend, &mut stranger, &mut friends, &truth).await, audits < 10);
    }
    assert_eq!(stack.api.node("stranger").await.probation, 10);
    for audits in 0..=10 {
        assert_eq!(is_audited(&stack, &stack.api, &mut stranger, &mut trusted, &truth).await, audits < 10);
    }

    stack.execute("DELETE FROM muster.probations").await;
    assert!(is_audited(&stack, &friend, &mut sibling, &mut friends, &lie).await);
    assert!(!is_audited(&stack, &stack.api, &mut stranger, &mut trusted, &truth).await);
    assert!(is_audited(&stack, &friend, &mut stranger, &mut friends, &truth).await);

    assert!(is_audited(&stack, &stack.api, &mut sibling, &mut trusted, &lie).await);
    assert_eq!(stack.api.node("stranger").await.probation, 10);
}

#[tokio::test]
async fn a_users_node_that_finishes_a_failed_chunk_gives_anothers_no_strike() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 10);
    let user = stack.owner("user").await;
    let mut trusted = ScriptedNode::enrol(&stack.api, "trusted", 1).await;
    let id = user.submit(&file).await;
    let claim = trusted.claims(1).await.remove(0);
    let mut own = node_of(&stack, &user, "own").await;
    own.beat(&[]).await;
    trusted.complete(&Completion::new(&claim, Err(Failure::new("the model traps")), 1)).await;
    let claim = own.claims(1).await.remove(0);
    own.complete(&ScriptedNode::work(&claim, &intent(&file))).await;
    user.result(id).await;
    assert_eq!(stack.count("muster.nodes WHERE strikes > 0").await, 0);
}
