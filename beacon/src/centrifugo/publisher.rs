//! Centrifugo's HTTP API. All that is published during one request goes out in the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use muster_protocol::NodeId;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Centrifugo, ONLINE};
use crate::{BeaconError, Channel};

/// Past this, pushes are dropped like any lost ones.
const QUEUED_MAX: usize = 8192;
const BATCH_MAX: usize = 256;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);
/// With nothing to publish, how often to test the way through to the broker.
const PROBE_INTERVAL: Duration = Duration::from_secs(2);
/// Nobody listens here.
const PROBE_CHANNEL: &str = "jobs:probe";

pub(crate) struct Publisher {
    pub(crate) api: Arc<Api>,
    queue: mpsc::Sender<(String, Bytes)>,
}

pub(crate) struct Api {
    pub(crate) settings: Centrifugo,
    http: reqwest::Client,
    is_healthy: AtomicBool,
}

impl Publisher {
    pub(crate) fn start(settings: Centrifugo) -> Result<Self, BeaconError> {
        let http = reqwest::Client::builder().timeout(REQUEST_TIMEOUT);
        let http = if settings.api_url.starts_with("http:") { http.tls_certs_only([]) } else { http };
        let api = Arc::new(Api {
            http: http.build().map_err(BeaconError::new)?,
            settings,
            is_healthy: true.into(),
        });
        let (queue, queued) = mpsc::channel(QUEUED_MAX);
        tokio::spawn(api.clone().keep_publishing(queued));
        Ok(Self { api, queue })
    }

    pub(crate) fn publish(&self, channel: Channel, message: Bytes) -> bool {
        self.queue.try_send((channel.to_string(), message)).is_ok() && self.is_healthy()
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.api.is_healthy.load(Ordering::Relaxed)
    }
}

impl Api {
    pub(crate) async fn present_nodes(&self) -> Result<Vec<NodeId>, BeaconError> {
        let reply = self.call("presence", json!({ "channel": ONLINE }).to_string()).await?;
        let clients =
            reply["result"]["presence"].as_object().into_iter().flat_map(|clients| clients.values());
        Ok(clients.filter_map(|client| client["user"].as_str()?.parse().ok()).collect())
    }

    /// Closes the connections whose tokens have these subjects. The tokens themselves last until they expire.
    pub(crate) async fn disconnect(&self, subjects: Vec<String>) -> Result<(), BeaconError> {
        for subjects in subjects.chunks(BATCH_MAX) {
            self.batch(
                subjects.iter().map(|user| json!({ "disconnect": { "user": user } }).to_string()).collect(),
            )
            .await?;
        }
        Ok(())
    }

    /// Ends when the publisher is dropped.
    async fn keep_publishing(self: Arc<Self>, mut queued: mpsc::Receiver<(String, Bytes)>) {
        let probe = || (PROBE_CHANNEL.to_owned(), Bytes::from_static(b"{}"));
        let mut batch = vec![probe()];
        loop {
            let outcome = self.publish_batch(&std::mem::take(&mut batch)).await;
            match (self.is_healthy.swap(outcome.is_ok(), Ordering::Relaxed), outcome) {
                (true, Err(error)) => tracing::warn!("cannot publish through Centrifugo: {error}"),
                (false, Ok(())) => tracing::info!("publishing through Centrifugo again"),
                _ => {}
            }
            match tokio::time::timeout(PROBE_INTERVAL, queued.recv_many(&mut batch, BATCH_MAX)).await {
                Ok(0) => return,
                Ok(_) => {}
                Err(_) => batch.push(probe()),
            }
        }
    }

    async fn publish_batch(&self, batch: &[(String, Bytes)]) -> Result<(), BeaconError> {
        // The messages are JSON already, and channels need no escaping.
        let command = |(channel, json): &(String, Bytes)| {
            format!(r#"{{"publish":{{"channel":"{channel}","data":{}}}}}"#, String::from_utf8_lossy(json))
        };
        self.batch(batch.iter().map(command).collect()).await
    }

    async fn batch(&self, commands: Vec<String>) -> Result<(), BeaconError> {
        let commands = commands.join(",");
        let reply = self.call("batch", format!(r#"{{"commands":[{commands}]}}"#)).await?;
        let replies =
            reply["replies"].as_array().ok_or_else(|| BeaconError::new("the batch got no replies"))?;
        replies.iter().try_for_each(check)
    }

    async fn call(&self, method: &str, body: String) -> Result<Value, BeaconError> {
        let request = self.http.post(format!("{}/api/{method}", self.settings.api_url.trim_end_matches('/')));
        let request =
            request.header("x-api-key", &self.settings.api_key).header("content-type", "application/json");
        let reply = async { request.body(body).send().await?.error_for_status()?.json().await };
        let reply = reply.await.map_err(BeaconError::new)?;
        check(&reply).map(|()| reply)
    }
}

/// Centrifugo's failures come with HTTP status 200.
pub(super) fn check(reply: &Value) -> Result<(), BeaconError> {
    reply.get("error").map_or(Ok(()), |error| Err(BeaconError::new(error)))
}
