//! A billed hour lasts some seconds here.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rental::Rental;
use crate::support::{Folder, assert_contains, chunked_job, http, job, until};

const OTHERS: [&str; 2] = ["web-1", "muster-00000000-0badcafe"];

fn endless() -> String {
    job(1_000_000_000_000, "schedule.chunk_iterations = 200_000")
}

#[tokio::test]
async fn a_rented_server_sets_itself_up_finishes_the_backlog_and_is_deleted() {
    let Some(rental) = Rental::start("billing-secs=30 boot-secs=30 max-servers=1").await else { return };
    let file = chunked_job(20, 10_000);
    let id = rental.stack.api.submit(&file).await;
    rental.stack.api.assert_reference(id, &file).await;

    let provider = rental.until_cleared().await;
    let [server] = &provider.servers[..] else { panic!("{provider:?}") };
    assert!(server.deleted.is_some());
    let calls = Vec::from_iter(server.calls.as_ref().unwrap().lines());
    assert!(
        calls[0].starts_with("nft --file") && calls[2].starts_with("tailscale up --login-server"),
        "{calls:?}"
    );
    assert_contains(server.variables.as_ref().unwrap(), "MUSTER_PRIVATE_NETWORK=\"true\"");
    let key = &provider.keys[0];
    assert_eq!(json!([key["aclTags"], key["reusable"], key["used"]]), json!([["tag:node"], false, true]));
    assert_contains(rental.burst(&["status"]).await.output(), &server.hostname);
    assert_contains(rental.burst(&["plan"]).await.output(), "would not boot in time");
}

#[tokio::test]
async fn a_check_quotes_what_a_job_would_cost_and_rents_nothing() {
    let Some(rental) = Rental::start("max-servers=2 monthly-cap=50").await else { return };
    rental.stack.write("job.toml", job(1000, ""));
    assert_contains(
        rental.stack.cli(&["check", "job.toml"]).await.output(),
        "and 1 rented server(s), for $1.00\n",
    );
    let endless: Value =
        rental.stack.cli(&["check", "job.toml", "--set=iterations=1e15", "--json"]).await.json();
    assert_eq!(
        endless["quote"],
        json!({ "slots": 0, "servers": 2, "secs": null, "cost": 50.0, "reaches_cap": true })
    );
    assert_eq!(rental.stack.count("muster.servers").await, 0);
}

#[tokio::test]
async fn rented_machines_always_go_away_and_the_cap_holds() {
    const HOUR: f64 = 60.0;
    let Some(mut rental) = Rental::start("billing-secs=60 boot-secs=12 monthly-cap=3").await else { return };
    let faults = json!({ "order": ["throttled", "no stock", "no reply", "never joins"], "delete": ["fails", "throttled"] });
    rental.steer(json!({ "faults": faults, "add": OTHERS })).await;
    let mut second = rental.another_sentinel().await;
    rental.stack.api.submit(&endless()).await;

    rental.until("an order without a reply", |provider| provider.servers.len() > OTHERS.len()).await;
    second.kill().await;
    rental.restart_sentinel().await;
    let _second = rental.another_sentinel().await;
    rental.until("three servers", |provider| provider.servers.len() >= OTHERS.len() + 3).await;

    let provider = rental.until_cleared().await;
    let (others, ours) = provider.servers.split_at(OTHERS.len());
    assert!(others.iter().all(|server| server.deleted.is_none()));
    assert_eq!(BTreeSet::from_iter(ours.iter().map(|server| &server.hostname)).len(), ours.len());
    assert_eq!(
        ours.iter().map(|server| ((server.deleted.unwrap() - server.created) / HOUR).ceil()).sum::<f64>(),
        3.0,
        "{ours:?}"
    );
    assert_eq!(provider.faults, json!({ "order": [], "delete": [] }));
    let status: Value = rental.burst(&["status", "--json"]).await.json();
    assert_eq!(
        (&status["spent_cents"], &status["verdict"]),
        (&json!(300), &json!("the monthly cap is reached"))
    );
}

#[tokio::test]
async fn scaling_down_spares_busy_machines_and_preemption_costs_no_attempt() {
    let Some(rental) = Rental::start("billing-secs=30 boot-secs=30").await else { return };
    let stack = &rental.stack;
    let api = &rental.stack.api;
    let _second = rental.another_sentinel().await;
    rental.steer(json!({ "faults": { "order": ["no stock", "throttled"] } })).await;
    let backlog = api.submit(&endless()).await;
    stack.until_listening(3).await;

    // These chunks never end, so each server is busy when its hour does.
    let long = api.submit(&(chunked_job(12, 1 << 40) + "\nschedule.priority = 1")).await;
    let holders = format!(
        "(SELECT DISTINCT node_id FROM muster.claims WHERE job_id = '{long}' AND status = 'live') AS holders"
    );
    until("each server to hold a long chunk", async || stack.count(&holders).await == 3).await;
    let before = rental.steer(json!({})).await.servers;
    let victim = &before.iter().find(|server| server.deleted.is_none()).unwrap().hostname;
    rental.steer(json!({ "preempt": victim })).await;
    rental.until("the pool to grow again", |provider| provider.servers.len() > before.len()).await;
    let spared = "muster.servers WHERE ended_at IS NULL AND busy_at > ordered_at + interval '31 seconds'";
    until("two servers to work into their second hour", async || stack.count(spared).await >= 2).await;
    assert_eq!(stack.count("muster.claims WHERE status = 'failed'").await, 0);

    api.cancel(backlog).await;
    api.cancel(long).await;
    stack.until_any("muster.nodes WHERE should_drain OR is_draining").await;
    let file = chunked_job(10, 100_000);
    let racing = api.submit(&file).await;
    api.assert_reference(racing, &file).await;
    assert_eq!(
        stack
            .count(&format!("muster.claims WHERE job_id = '{racing}' AND status IN ('lapsed', 'failed')"))
            .await,
        0
    );
    rental.until_cleared().await;
    assert_eq!(stack.count("muster.servers WHERE end_reason = 'the provider took it away'").await, 1);
    assert_eq!(stack.count("muster.servers WHERE end_reason = 'its node went silent'").await, 0);
}

#[tokio::test]
async fn a_wrong_checksum_starts_nothing_and_destroy_needs_no_sentinel() {
    let policy = format!("billing-secs=120 boot-secs=120 release-sha256={}", "0".repeat(64));
    let Some(mut rental) = Rental::start(&policy).await else { return };
    rental.stack.api.submit(&endless()).await;
    let provider = rental
        .until("a set-up to fail", |provider| {
            provider.servers.iter().any(|server| server.setup_code == Some(1))
        })
        .await;
    assert!(!provider.servers[0].calls.as_ref().unwrap().contains("muster-node"));

    rental.stack.sentinel.kill().await;
    rental.steer(json!({ "add": OTHERS, "faults": { "delete": ["fails", "throttled"] } })).await;
    assert_contains(rental.burst(&["destroy"]).await.output(), "deleted 1 servers");
    let prefix =
        rental.burst(&["status", "--json"]).await.json::<Value>()["prefix"].as_str().unwrap().to_owned();
    rental.steer(json!({ "add": [format!("{prefix}forgotten")] })).await;
    rental.stack.kill_postgres().await;
    assert_contains(rental.burst(&["destroy", "--prefix", &prefix]).await.output(), "forgotten");
    let left = rental.steer(json!({})).await.servers.into_iter().filter(|server| server.deleted.is_none());
    assert_eq!(Vec::from_iter(left.map(|server| server.hostname)), OTHERS);
}

#[tokio::test]
async fn a_listed_server_counts_as_rented_whatever_its_status() {
    let Some(rental) = Rental::start("billing-secs=60 boot-secs=600 max-servers=10").await else { return };
    let overview: Value = rental.burst(&["status", "--json"]).await.json();
    let prefix = overview["prefix"].as_str().unwrap();
    rental.steer(json!({ "add in each status": prefix })).await;
    let provider = rental.after_a_turn().await;
    let failed = format!("{prefix}failed_deployment");
    assert!(provider.servers.iter().any(|server| server.hostname.ends_with("disk_erasing")));
    assert!(provider.servers.iter().any(|server| server.hostname == failed && server.deleted.is_some()));
    assert_eq!(rental.stack.count("muster.servers").await, provider.servers.len() as i64);
    assert_eq!(rental.stack.count("muster.servers WHERE end_reason = 'the provider took it away'").await, 0);

    rental.burst(&["destroy"]).await.output();
    assert!(rental.steer(json!({})).await.servers.iter().all(|server| server.deleted.is_some()));
}

#[tokio::test]
async fn the_fakes_reject_what_their_specs_reject() {
    let Some(rental) = Rental::start("").await else { return };
    let url = rental.latitude.url("http");
    let post = |path: &str, kind, attributes| {
        http()
            .post(format!("{url}{path}"))
            .json(&json!({ "data": { "type": kind, "attributes": attributes } }))
    };
    let requests = [
        post("/servers", "server", json!({})),
        post("/servers", "servers", json!({ "plan": "huge" })),
        post("/user_data", "user_data", json!({ "content": "" })),
        http().get(format!("{url}/servers?page[size]=0")),
        http().get(format!("{url}/servers?project=1")),
    ];
    for request in requests {
        assert_eq!(request.bearer_auth("latitude-key").send().await.unwrap().status(), 422);
    }
    for wish in [json!({ "aclTags": "tag:node" }), json!({ "tags": [] })] {
        let request =
            http().post(format!("{url}/api/v1/preauthkey")).bearer_auth("headscale-key").json(&wish);
        assert_eq!(request.send().await.unwrap().status(), 422);
    }
    let rejected = rental.steer(json!({})).await.rejected;
    for (reason, expected) in rejected.iter().zip([
        "not one of",
        "not one of",
        "required property",
        "less than the minimum",
        "project",
        "not of type",
        "was unexpected",
    ]) {
        assert_contains(reason, expected);
    }
}

#[tokio::test]
async fn nothing_is_rented_without_both_caps() {
    let flags = "sentinel --database-url none --burst-latitude-key k --burst-project p --burst-plan p --burst-server-slots 8 --burst-hourly-price 1";
    Folder::empty()
        .muster(&Vec::from_iter(flags.split(' ')))
        .await
        .assert_fails(2, "also needs --burst-monthly-cap");
}
