//! What changes when there are thousands of nodes. `scripts/bench` runs that many.

use crate::support::{ScriptedNode, Stack, chunked_job, until};

const TEN_THOUSAND_NODES: &str = "
    INSERT INTO muster.nodes (id, owner_id, name, expected_until)
    SELECT sha256(number::text::bytea), (SELECT id FROM muster.owners), number, now() + interval '1 hour'
    FROM generate_series(1, 9999) AS number";

#[tokio::test]
async fn heartbeats_slow_down_and_leases_lengthen_to_match() {
    let stack = Stack::start("").await;
    let mut node = ScriptedNode::enrol(&stack.api, "a", 1).await;
    assert_eq!(node.beat(&[]).await.heartbeat_millis, 2000);
    stack.execute(TEN_THOUSAND_NODES).await;
    until("slower heartbeats", async || node.beat(&[]).await.heartbeat_millis == 40_000).await;

    stack.api.submit(&chunked_job(1, 10)).await;
    stack.until_any("muster.claims WHERE expires_at = created_at + interval '120 s'").await;
    let offer = node.beat(&[]).await;
    assert_eq!((offer.claims.len(), offer.heartbeat_millis), (1, 2000));
    assert_eq!(node.beat(&offer.claims).await.heartbeat_millis, 40_000);
    let leased = "muster.claims JOIN muster.nodes ON nodes.id = node_id WHERE expires_at >= last_seen_at + interval '160 s'";
    assert_eq!(stack.count(leased).await, 1);
}
