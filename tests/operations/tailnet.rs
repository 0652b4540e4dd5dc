//! Rented servers need a sentinel on the tailnet.

use serde_json::{Value, json};

use super::rental::{Provider, Rental};
use crate::support::{assert_contains, job};

fn machine(id: &str, name: &str, tag: &str, is_online: bool) -> Value {
    json!({ "id": id, "givenName": name, "tags": [tag], "online": is_online, "ipAddresses": ["127.0.0.1"] })
}

fn holder<'a>(provider: &'a Provider, name: &str) -> Option<&'a str> {
    provider.residents.iter().find(|machine| machine["givenName"] == name)?["id"].as_str()
}

#[tokio::test]
async fn nothing_is_ordered_until_a_sentinel_is_on_the_tailnet() {
    let Some(rental) = Rental::start("billing-secs=30 boot-secs=30 max-servers=1").await else { return };
    let offline = machine("1", "sentinel", "tag:sentinel", false);
    let no_sentinel = machine("2", "other", "tag:node", true);
    rental.steer(json!({ "residents": [offline, no_sentinel] })).await;
    rental.stack.until_any("muster.burst WHERE trouble LIKE '%on the tailnet%'").await;
    rental.stack.api.submit(&job(1000, "")).await;
    rental.until_verdict("no sentinel is on the tailnet").await;
    let provider = rental.after_a_turn().await;
    assert!(provider.servers.is_empty() && provider.keys.is_empty(), "{provider:?}");
    assert_contains(rental.burst(&["status"]).await.output(), "nothing is ordered");

    rental.steer(json!({ "residents": [machine("1", "sentinel", "tag:sentinel", true)] })).await;
    rental.until("an order", |provider| !provider.servers.is_empty()).await;
}

/// The name is `localhost` here, where a deployment has `sentinel`.
#[tokio::test]
async fn the_sentinels_name_passes_to_one_that_is_online() {
    let Some(rental) = Rental::start("billing-secs=30 sentinel-url=http://localhost:{port}").await else {
        return;
    };
    rental.until("the first to get the name", |provider| holder(provider, "localhost") == Some("1")).await;

    let replaced = machine("1", "localhost", "tag:sentinel", false);
    let replacement = machine("2", "sentinel-b", "tag:sentinel", true);
    rental.steer(json!({ "residents": [replaced, replacement] })).await;
    rental.until("the second to get it", |provider| holder(provider, "localhost") == Some("2")).await;

    let returned = machine("1", "former-sentinel-1", "tag:sentinel", true);
    rental.steer(json!({ "residents": [returned, machine("2", "localhost", "tag:sentinel", true)] })).await;
    assert_eq!(holder(&rental.after_a_turn().await, "localhost"), Some("2"));
}
