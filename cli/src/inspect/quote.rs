//! What a job would take on the user's fleet, if that rents servers.

use std::time::Duration;

use muster_protocol::Problem;
use muster_protocol::api::Quote;
use reqwest::Method;

use crate::args::Server;
use crate::client::Client;

/// A check needs no fleet, so it does not wait long for one.
const PATIENCE: Duration = Duration::from_secs(3);

/// The sentinel learns nothing of the job but this number.
pub(super) async fn quote(server: Server, cpu_secs: f64) -> Option<Quote> {
    let client = Client::new(server).ok()?;
    let request = client.request(Method::GET, "/v1/quote").query(&[("cpu_secs", cpu_secs)]).timeout(PATIENCE);
    let answer = async { anyhow::Ok(client.send_once(&request).await?.json().await?) }.await;
    let rents_nothing = |error: &anyhow::Error| {
        error.downcast_ref::<Problem>().is_some_and(|it| it.code == Problem::NO_RENTING)
    };
    if let Some(error) = answer.as_ref().err().filter(|error| !rents_nothing(error)) {
        eprintln!("warning: there is no quote for the fleet: {error}");
    }
    answer.ok()
}
