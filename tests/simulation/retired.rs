//! The moment between an upgrade and the restart of a retired job, which real processes pass too quickly.

use std::sync::Arc;
use std::time::Duration;

use muster_engine::METHOD;
use muster_protocol::node::Heartbeat;
use muster_protocol::{Completion, Failure, NodeKey, Outcome};
use muster_sentinel_core::{Time, Timing};

use super::database::Database;
use crate::support::{ScriptedNode, all_features, intent, job};

#[test]
fn a_retired_job_takes_no_report_or_failure_and_gives_no_claim() {
    let now = Time::default();
    let intent = Arc::new(intent(&job(1000, "")));
    let node = NodeKey::from_seed(&[1; 32]).id();
    let mut database = Database::new(Timing { lease: Duration::from_secs(30) });
    let id = database.submit(&intent, 0, |terms| terms.schedule.chunk_iterations = Some(10));
    database.enrol(node, true);
    let mut heartbeat = Heartbeat {
        sequence: 1,
        slots: 1,
        engine_versions: vec!["formula/1".to_owned()],
        features: all_features(),
        ..Heartbeat::default()
    };
    database.heartbeat(node, &heartbeat, now);
    database.dispatch(None, now);
    heartbeat.sequence += 1;
    heartbeat.slots = 8;
    let claims = database.heartbeat(node, &heartbeat, now).claims;

    database.ledger.jobs.get_mut(&id).unwrap().terms.method = METHOD - 1;
    let before = database.ledger.jobs[&id].clone();
    let report = ScriptedNode::work(&claims[0], &intent);
    let failure = Completion::new(&claims[1], Err(Failure::new("cannot read the intent")), 1);
    let verdicts = database.complete(node, &[report, failure], now);
    assert_eq!(verdicts, [Outcome::Stale.into(), Outcome::Stale.into()]);
    database.dispatch(None, now);
    assert_eq!(database.ledger.jobs[&id], before);
    assert_eq!(database.ledger.claims.len(), claims.len());
}
