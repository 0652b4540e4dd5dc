//! Plausible but wrong results, in a fleet of twenty.

use std::time::Duration;

use muster_engine::JobResult;

use super::{add_stranger, quarantined, shared_job};
use crate::accounts::cli;
use crate::support::{Api, Stack, Swarm, assert_contains, assert_near, reference};

const LIARS: [&str; 4] = ["greedy", "patient", "twin-1", "twin-2"];
const PACE: Duration = Duration::from_millis(4);

/// One trusted node and nineteen strangers. Gives the user who submits, and has no node.
async fn twenty_nodes(stack: &Stack, file: &str, lies: u64) -> (Api, Swarm) {
    let mut swarm = Swarm::new(&stack.api, file);
    swarm.add("trusted", PACE / 4);
    for index in 0..15 {
        add_stranger(stack, &mut swarm, &format!("honest-{index}"), PACE).await;
    }
    add_stranger(stack, &mut swarm, "greedy", PACE).await.lie(0, lies);
    // It is quick, so that its 200 good chunks take only a few jobs.
    add_stranger(stack, &mut swarm, "patient", PACE / 10).await.lie(200, lies);
    let twins = stack.join_token(&stack.owner("twins").await).await;
    for name in ["twin-1", "twin-2"] {
        swarm.join(&twins, name, PACE).lie(0, lies);
    }
    stack.until_listening(20).await;
    (stack.owner("user").await, swarm)
}

#[tokio::test]
async fn liars_among_twenty_nodes_are_caught_and_every_wrong_result_is_flagged() {
    let stack = Stack::start("").await;
    let file = shared_job(300, "");
    let (user, _swarm) = twenty_nodes(&stack, &file, u64::MAX).await;
    let mut jobs = Vec::new();
    while quarantined(&stack).await.len() < LIARS.len() {
        assert!(jobs.len() < 100, "only {:?} were caught", quarantined(&stack).await);
        let id = user.submit(&file).await;
        user.ended(id).await;
        jobs.push(id);
    }
    assert_eq!(quarantined(&stack).await, LIARS);
    let by_strangers = "muster.audits JOIN muster.nodes ON nodes.id = node_id WHERE name <> 'trusted'";
    assert_eq!(stack.count(by_strangers).await, 0);

    let truth = reference(&file).digest;
    let mut flagged = 0;
    let mut wrong = 0;
    for &id in &jobs {
        let first = user.result(id).await;
        wrong += usize::from(first.digest != truth);
        assert!(first.audit.flagged || first.digest == truth, "a wrong result is not flagged");
        if first.audit.flagged {
            flagged += 1;
            assert_contains(&first.warnings.concat(), &format!("muster recompute {id}"));
            let second: JobResult = cli(&stack, &user, &format!("recompute {id} --json")).await.json();
            assert_eq!((&second.digest, second.audit.revision, second.audit.flagged), (&truth, 2, false));
            let kept: JobResult =
                cli(&stack, &user, &format!("result {id} --revision 1 --json")).await.json();
            assert_eq!((kept.digest, kept.audit.flagged), (first.digest, true));
        }
    }
    assert!(flagged > 0, "the patient liar's earlier jobs rest on its word");
    println!("{} jobs, {flagged} flagged, {wrong} of them wrong until recomputed", jobs.len());
}

#[tokio::test]
async fn when_all_is_audited_no_liar_changes_a_digest() {
    let stack = Stack::start("").await;
    let file = shared_job(300, "schedule.audit = 1.0");
    let (user, _swarm) = twenty_nodes(&stack, &file, u64::MAX).await;
    let mut jobs = Vec::new();
    while quarantined(&stack).await != LIARS {
        assert!(jobs.len() < 100, "only {:?} were caught", quarantined(&stack).await);
        let id = user.submit(&file).await;
        let result = user.result(id).await;
        assert_eq!((result.digest, result.audit.unaudited_share), (reference(&file).digest, 0.0));
        jobs.push(id);
    }
    for id in jobs {
        assert!(!user.job(id).await.flagged);
    }
}

#[tokio::test]
async fn an_honest_fleet_loses_nobody_and_has_a_twentieth_audited() {
    let stack = Stack::start("").await;
    let file = shared_job(2000, "");
    let (user, _swarm) = twenty_nodes(&stack, &file, 0).await;
    while super::nodes(&stack).await.iter().any(|node| node.probation > 0) {
        user.assert_digest(user.submit(&file).await, &file).await;
    }
    let audit = user.assert_digest(user.submit(&file).await, &file).await.audit;
    assert!(audit.strangers_share > 0.5 && !audit.flagged, "{audit:?}");
    let standard_error = (0.05 * 0.95 / (2000.0 * audit.strangers_share)).sqrt();
    assert_near(Some(1.0 - audit.unaudited_share / audit.strangers_share), 0.05, 5.0 * standard_error);
    assert!(quarantined(&stack).await.is_empty());
    assert_eq!(stack.api.metric("audits_total{outcome=\"failed\"}").await, 0);
}
