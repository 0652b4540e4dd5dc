//! A node past probation that tells n lies is caught with a chance of 1 − (1 − p)ⁿ.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{add_stranger, nodes, quarantined, shared_job};
use crate::support::{Stack, Swarm, assert_near, until};

const LIE_COUNTS: [u64; 3] = [1, 14, 59];

#[tokio::test]
async fn the_catch_rate_follows_the_formula() {
    let group_size = 25;
    // One job that never ends has no tail, where a lie could lose to a spare copy and go unheard.
    let stack = Stack::start("").await;
    let file = shared_job(1_000_000_000, "");
    let mut swarm = Swarm::new(&stack.api, &file);
    let mut liars = Vec::new();
    for index in 0..8 {
        swarm.add(&format!("trusted-{index}"), Duration::from_millis(2));
    }
    for (lies, index) in
        LIE_COUNTS.into_iter().flat_map(|lies| (0..group_size).map(move |index| (lies, index)))
    {
        let name = format!("{lies}-{index}");
        let pace = Duration::from_micros(200 * group_size);
        liars.push((add_stranger(&stack, &mut swarm, &name, pace).await, name, lies));
    }
    stack.until_listening(8 + liars.len()).await;
    stack.owner("user").await.submit(&file).await;
    until("probation to end", async || nodes(&stack).await.iter().all(|node| node.probation == 0)).await;

    liars.iter().for_each(|(quirks, _, lies)| quirks.lie(0, *lies));
    for (quirks, name, _) in &liars {
        until("a liar to be done or caught", async || {
            quirks.lies_left.load(Ordering::Relaxed) == 0 || quarantined(&stack).await.contains(name)
        })
        .await;
    }
    // First the last lies arrive, and then the audits that they drew.
    for _ in 0..2 {
        let open = "SELECT coalesce(max(chunk), 0) FROM muster.claims";
        let last: i64 = sqlx::query_scalar(open).fetch_one(&stack.db).await.unwrap();
        let earlier = format!("muster.claims WHERE status IN ('live', 'lapsed') AND chunk <= {last}");
        until("earlier chunks to close", async || stack.count(&earlier).await == 0).await;
    }

    let caught = quarantined(&stack).await;
    for lies in LIE_COUNTS {
        let count = caught.iter().filter(|name| name.starts_with(&format!("{lies}-"))).count();
        let expected = 1.0 - (0..lies).fold(1.0, |missed, _| missed * 0.95);
        println!("{lies} lies: {count} of {group_size} caught, and the formula gives {expected:.3}");
        // The lot is secret, so it has no seed. These bounds fail a right sentinel under once in 100,000 runs.
        let spread = (expected * (1.0 - expected) * group_size as f64).sqrt();
        assert_near(Some(count as f64), expected * group_size as f64, 4.5 * spread + 3.0);
    }
}
