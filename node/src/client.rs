//! Signed HTTP to the sentinel.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use muster_beacon::BeaconError;
use muster_node_core::{Call, CallError, Lane, Reply, Request, Signer};
use muster_protocol::Problem;
use muster_protocol::node::BeaconAccess;
use parking_lot::RwLock;
use reqwest::header::HeaderMap;

use crate::endpoint::{Endpoint, is_exposed};

/// The builtin stream sends a comment more often than this.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// Short, so that a frozen sentinel costs a heartbeat and not a lease.
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
/// Large uploads get extra time, enough for a slow home connection.
const UPLOAD_BYTES_PER_SEC: u64 = 50_000;

#[derive(Clone)]
pub(crate) struct Client {
    http: reqwest::Client,
    pub(crate) endpoint: Endpoint,
    private_network: bool,
    started: Instant,
    signer: Arc<RwLock<Option<Signer>>>,
}

impl Client {
    pub(crate) fn new(endpoint: Endpoint, private_network: bool) -> reqwest::Result<Self> {
        Ok(Self {
            http: endpoint.http().read_timeout(SILENCE_TIMEOUT).build()?,
            endpoint,
            private_network,
            started: Instant::now(),
            signer: Arc::default(),
        })
    }

    /// The machine's clock.
    pub(crate) fn now(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn set_signer(&self, signer: Option<&Signer>) {
        *self.signer.write() = signer.cloned();
    }

    pub(crate) async fn call(&self, call: &Call) -> Result<Reply, CallError> {
        let request = call.request(self.signer.read().as_ref(), self.now());
        let upload_time = Duration::from_secs(request.body.len() as u64 / UPLOAD_BYTES_PER_SEC);
        let timeout = CALL_TIMEOUT * if call.lane() == Lane::Outbox { 2 } else { 1 } + upload_time;
        let response = self.build(request).timeout(timeout).send().await;
        let response = response.map_err(|error| match self.endpoint.distrust(&error) {
            Some(untrusted) => CallError::Untrusted(untrusted.to_string()),
            None => unreachable(error),
        })?;
        let status = response.status().as_u16();
        call.read_response(status, &response.bytes().await.map_err(unreachable)?)
    }

    pub(crate) async fn fetch(&self, path: String) -> Result<(HeaderMap, Bytes), CallError> {
        let response = self.open(path).await?;
        Ok((response.headers().clone(), response.bytes().await.map_err(unreachable)?))
    }

    pub(crate) fn signed_get(&self, path: String) -> Result<Request, CallError> {
        let request = self.signer.read().as_ref().map(|signer| signer.get(path, self.now()));
        request.ok_or_else(|| CallError::Unreachable("the sentinel has not answered yet".to_owned()))
    }

    async fn open(&self, path: String) -> Result<reqwest::Response, CallError> {
        let request = self.signed_get(path)?;
        let response = tokio::time::timeout(CALL_TIMEOUT * 2, self.build(request).send()).await;
        let response = response.map_err(unreachable)?.map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = response.bytes().await.map_err(unreachable)?;
        Err(CallError::Refused(Problem::from_response(status.as_u16(), &body).into()))
    }

    fn build(&self, request: Request) -> reqwest::RequestBuilder {
        let method = if request.method == "GET" { reqwest::Method::GET } else { reqwest::Method::POST };
        let builder =
            self.http.request(method, format!("{}{}", self.endpoint.url(), request.path)).body(request.body);
        request.headers.into_iter().fold(builder, |builder, (name, value)| builder.header(name, value))
    }
}

impl muster_beacon::Sentinel for Client {
    async fn beacon_access(&self) -> Result<BeaconAccess, BeaconError> {
        let (_, body) = self.fetch("/v1/nodes/beacon".to_owned()).await.map_err(BeaconError::new)?;
        let access = serde_json::from_slice(&body).map_err(BeaconError::new)?;
        if let BeaconAccess::Centrifugo { url, .. } = &access
            && !self.private_network
            && is_exposed(&url.parse().map_err(BeaconError::new)?)
        {
            tracing::warn!("not using Centrifugo at {url}, which is plain HTTP to another machine");
            return Ok(BeaconAccess::Builtin);
        }
        Ok(access)
    }

    async fn open_stream(&self) -> Result<reqwest::Response, BeaconError> {
        self.open("/v1/nodes/stream".to_owned()).await.map_err(BeaconError::new)
    }
}

fn unreachable(error: impl Into<anyhow::Error>) -> CallError {
    CallError::Unreachable(format!("cannot reach the sentinel: {}", error.into().root_cause()))
}
