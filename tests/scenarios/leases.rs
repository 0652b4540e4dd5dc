use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use muster_protocol::api::NodeStatus;
use muster_protocol::{Completion, Outcome};
use nix::sys::signal::Signal;

use crate::support::scenarios::retry_storm;
use crate::support::{
    HeldJob, MID_CHUNK, ScriptedNode, Server, Stack, chunked_job, intent, job, other_numbers,
};

#[tokio::test]
async fn the_reclaimer_never_undoes_a_completion() {
    const CHUNKS: u64 = 1000;
    let stack = Stack::start("--lease-secs 1").await;
    let file = chunked_job(CHUNKS, 10);
    let (second, _process) = stack.another_sentinel().await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 150).await;
    let senders =
        [ScriptedNode::enrol(&stack.api, "node", 0).await, ScriptedNode::enrol(&second, "node", 0).await];
    let id = stack.api.submit(&file).await;
    let intent = intent(&file);
    let mut random = fastrand::Rng::with_seed(1);

    // No lease is renewed, and each completion is sent around the time that its lease is swept.
    let mut sent = BTreeMap::new();
    let mut under_way = FuturesUnordered::new();
    let mut accepted = Vec::<Completion>::new();
    while (accepted.len() as u64) < CHUNKS || !under_way.is_empty() {
        for claim in
            node.beat(&[]).await.claims.into_iter().filter(|claim| sent.insert(claim.id, ()).is_none())
        {
            let completion = ScriptedNode::work(&claim, &intent);
            let delay = Duration::from_millis(random.u64(700..2200));
            let first = &senders[random.usize(..2)];
            let again = random.bool().then(|| &senders[random.usize(..2)]);
            under_way.push(async move {
                tokio::time::sleep(delay).await;
                let outcome = first.complete(&completion).await;
                if let Some(again) = again {
                    let expected =
                        if outcome == Outcome::Accepted { Outcome::Idempotent } else { Outcome::Stale };
                    assert_eq!(again.complete(&completion).await, expected);
                }
                (outcome == Outcome::Accepted).then_some(completion)
            });
        }
        let answered = under_way.by_ref().take_until(tokio::time::sleep(Duration::from_millis(200)));
        accepted.extend(answered.collect::<Vec<_>>().await.into_iter().flatten());
    }
    assert_eq!(accepted.len() as u64, CHUNKS);
    assert!(stack.api.metric("reclaims_total").await + second.metric("reclaims_total").await > 50);
    assert_eq!(stack.count("muster.claims WHERE is_chunk_open OR status <> 'cancelled'").await, 0);

    let original = &accepted[0];
    let chunk = muster_engine::Chunk::new(vec![0], original.start..original.end);
    let report = crate::support::simulate(&other_numbers(&file), &chunk).encode();
    let altered = Completion {
        report_hash: muster_protocol::Hash::of(&report).0.into(),
        report: report.into(),
        ..original.clone()
    };
    assert_eq!(senders[1].complete(&altered).await, Outcome::Conflict);
    assert_eq!(stack.count("muster.evidence").await, 1);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn offers_that_never_arrive_lapse_at_no_cost_and_the_job_outlives_its_broker() {
    let mut nats = Server::nats().await;
    let stack =
        Stack::start(&format!("--lease-secs 3600 --beacon nats --nats-url {}", nats.url("nats"))).await;
    let mut deaf = ScriptedNode::enrol(&stack.api, "deaf", 2).await;
    let file = chunked_job(300, 10_000);
    let id = stack.api.submit(&file).await;
    // More lapses than a chunk has attempts.
    while stack.count("muster.claims WHERE chunk = 0 AND status = 'lapsed'").await < 4 {
        assert!(deaf.beat(&[]).await.claims.len() <= 4);
        assert_eq!(stack.count("muster.claims WHERE expires_at - created_at > '6 s'").await, 0);
        tokio::time::sleep(Duration::from_millis(500)).await;
    }

    let _node = stack.node("node").await;
    nats.process.kill().await;
    stack.until_any("muster.nodes WHERE beacon = 'builtin'").await;
    nats.start_again().await;
    stack.until_any("muster.nodes WHERE beacon = 'nats'").await;
    nats.process.kill().await;
    stack.api.assert_reference(id, &file).await;
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;
    assert_eq!(stack.count("muster.claims WHERE status = 'failed'").await, 0);
}

#[tokio::test]
async fn a_machine_that_wakes_with_expired_work_has_it_used_or_dropped_and_goes_on() {
    let stack = Stack::start("--lease-secs 1").await;
    let sleeper = stack.command_node("sleeper").await;
    for is_done_elsewhere in [false, true] {
        let held = HeldJob::new(1);
        let id = held.submit(&stack.api).await;
        stack.until_any(MID_CHUNK).await;
        sleeper.signal(Signal::SIGSTOP);
        stack.until_any("muster.nodes WHERE name = 'sleeper' AND now() - last_seen_at > '10 s'").await;
        let lapsed =
            sqlx::query_scalar::<_, String>("SELECT id::text FROM muster.claims WHERE status = 'lapsed'");
        let lapsed = lapsed.fetch_one(&stack.db).await.unwrap();
        if is_done_elsewhere {
            let _other = stack.command_node("other").await;
            held.release();
            stack.api.ended(id).await;
        }
        sleeper.signal(Signal::SIGCONT);
        held.assert_finishes(&stack.api, id).await;
        assert_eq!(
            stack.count(&format!("muster.reports WHERE claim_id = '{lapsed}'")).await,
            i64::from(!is_done_elsewhere)
        );
    }
    stack.api.node_becomes("other", NodeStatus::Offline).await;
    stack.api.assert_reference(stack.api.submit(&job(10, "")).await, &job(10, "")).await;
    assert_eq!(stack.count("muster.nodes WHERE strikes > 0").await, 0);
}

#[tokio::test]
async fn an_outage_of_three_leases_ends_in_no_storm() {
    let storm = retry_storm(&mut Stack::start("--lease-secs 4").await, 50, 9, Duration::from_secs(4)).await;
    assert!(
        storm.recomputed_share < 0.05 && storm.reclaims < 5,
        "{}: {}, {}",
        storm.job,
        storm.recomputed_share,
        storm.reclaims
    );
}
