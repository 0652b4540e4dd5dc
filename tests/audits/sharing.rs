//! Who runs what.

use muster_protocol::api::Contribution;
use muster_protocol::{JobId, Outcome};

use super::shared_job;
use crate::accounts::node_of;
use crate::support::{
    Api, ScriptedNode, Stack, assert_contains, chunked_job, intent, one_percent_more, read_job, until,
};

async fn waits_because(user: &Api, id: JobId, reason: &str) {
    until(reason, async || user.job(id).await.waiting.is_some_and(|waiting| waiting.contains(reason))).await;
}

#[tokio::test]
async fn a_job_reaches_a_stranger_only_if_both_sides_opt_in() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let guest = stack.owner("guest").await;
    let mut node = node_of(&stack, &guest, "guest").await;
    node.heartbeat.share = false;
    node.beat(&[]).await;
    let open = user.submit(&shared_job(1, "")).await;
    waits_because(&user, open, "that takes --share").await;
    assert!(node.beat(&[]).await.claims.is_empty());
    user.cancel(open).await;

    node.heartbeat.share = true;
    node.beat(&[]).await;
    let private = user.submit(&chunked_job(1, 10)).await;
    waits_because(&user, private, "`strangers = true`").await;
    let open = user.submit(&shared_job(1, "")).await;
    assert_eq!(node.claims(1).await.iter().map(|claim| claim.job_id).collect::<Vec<_>>(), [open]);
    assert_eq!(node.get(&format!("/v1/jobs/{private}/work_context")).await.0, 404);

    let _trusted = stack.node("trusted").await;
    user.assert_reference(private, &chunked_job(1, 10)).await;
}

#[tokio::test]
async fn a_shared_node_serves_its_owner_first() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let guest = stack.owner("guest").await;
    let theirs = user.submit(&shared_job(10, "")).await;
    let own = guest.submit(&shared_job(10, "")).await;
    waits_because(&user, theirs, "no node").await;
    waits_because(&guest, own, "no node").await;
    let claims = node_of(&stack, &guest, "guest").await.claims(2).await;
    assert!(claims.iter().all(|claim| claim.job_id == own));
}

#[tokio::test]
async fn a_job_without_an_auditor_says_so_and_an_audit_only_node_ends_it() {
    let stack = Stack::start("").await;
    let file = shared_job(5, "");
    let user = stack.owner("user").await;
    let guest = stack.owner("guest").await;
    let join = stack.join_token(&guest).await;
    let mut strangers = Vec::new();
    for name in ["guest-1", "guest-2"] {
        strangers
            .push(stack.start_node(name, stack.node_command(name).env("MUSTER_JOIN_TOKEN", &join)).await);
    }
    let id = user.submit(&file).await;
    waits_because(&user, id, "5 of strangers' chunks wait for an auditor").await;

    let _auditor = stack.start_node("auditor", stack.node_command("auditor").arg("--audit-only")).await;
    let audit = user.assert_digest(id, &file).await.audit;
    assert_eq!((audit.strangers_share, audit.unaudited_share), (1.0, 0.0));
    let work: Vec<Contribution> = user.get(&format!("/v1/jobs/{id}/contributions")).await;
    let by_auditor: Vec<_> =
        work.iter().filter(|work| !work.stranger).map(|work| (work.chunks, work.audits)).collect();
    assert_eq!(by_auditor, [(0, 5)]);
    waits_because(&user, user.submit(&chunked_job(1, 10)).await, "does only audits").await;
}

#[tokio::test]
async fn an_owner_who_lies_in_audits_shuts_a_node_out_of_their_own_jobs_alone() {
    let stack = Stack::start("").await;
    let file = shared_job(1, "");
    let framer = stack.owner("framer").await;
    let guest = stack.owner("guest").await;
    let mut honest = node_of(&stack, &guest, "honest").await;
    let framed = framer.submit(&file).await;
    let claim = honest.claims(1).await.remove(0);
    assert_eq!(honest.complete(&ScriptedNode::work(&claim, &intent(&file))).await, Outcome::Accepted);
    let mut auditor = node_of(&stack, &framer, "auditor").await;
    auditor.heartbeat.share = false;
    let audit = auditor.claims(1).await.remove(0);
    auditor.complete(&ScriptedNode::work(&audit, &one_percent_more(&file))).await;
    stack.until_any("muster.quarantines").await;
    assert_contains(&stack.api.node("honest").await.reason.unwrap(), "whose owner's jobs it no longer gets");

    let other = stack.owner("user").await.submit(&file).await;
    let claims = honest.claims(1).await;
    assert!(claims.iter().all(|claim| claim.job_id == other), "it got a chunk of {framed}");
}

#[tokio::test]
async fn bad_audit_settings_are_refused_by_name() {
    let stack = Stack::start("").await;
    stack.write("job.toml", shared_job(1, "schedule.audit = 1.5"));
    stack.cli(&["submit", "job.toml"]).await.assert_fails(2, "audit");
    let command = "iterations = 1\nschedule.strangers = true\n[model]\nkind = 'command'\ncommand = ['true']\noutputs = ['y']";
    assert_contains(&read_job(command).map(drop).unwrap_err().to_string(), "strangers");
}
