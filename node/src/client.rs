//! Signed HTTP to the sentinel.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::StreamExt;
use muster_beacon::{BeaconError, ByteStream, Heard};
use muster_node_core::{Backoff, Call, CallError, Event, Lane, Reply, Request, Signer, slack};
use muster_protocol::node::BeaconAccess;
use muster_protocol::{NodeId, Problem};
use parking_lot::{Mutex, RwLock};
use reqwest::header::{HeaderMap, HeaderValue};
use tokio::sync::OnceCell;
use tokio::sync::mpsc::UnboundedSender;

use crate::endpoint::{Endpoint, is_exposed};
use crate::line::Line;

const BEACON_DELAY_MAX: Duration = Duration::from_secs(5);
/// Short, so that a frozen sentinel costs a heartbeat and not a lease.
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
/// Large uploads get extra time, enough for a slow home connection.
const UPLOAD_BYTES_PER_SEC: u64 = 50_000;

#[derive(Clone)]
pub struct Client {
    pub(crate) endpoint: Endpoint,
    line: Arc<Mutex<Arc<OnceCell<Line>>>>,
    private_network: bool,
    started: Instant,
    signer: Arc<RwLock<Option<Signer>>>,
    /// As the last heartbeat's reply gave it.
    slack: Arc<Mutex<Duration>>,
}

/// Its body is still to come.
struct Answer {
    response: reqwest::Response,
    line: Line,
}

impl Client {
    pub fn new(endpoint: Endpoint, private_network: bool) -> Self {
        Self {
            endpoint,
            line: Arc::default(),
            private_network,
            started: Instant::now(),
            signer: Arc::default(),
            slack: Arc::default(),
        }
    }

    /// The machine's clock.
    pub fn now(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn set_signer(&self, signer: Option<&Signer>) {
        *self.signer.write() = signer.cloned();
    }

    pub async fn call(&self, call: &Call) -> Result<Reply, CallError> {
        let request = call.request(self.signer.read().as_ref(), self.now());
        let upload_time = Duration::from_secs(request.body.len() as u64 / UPLOAD_BYTES_PER_SEC);
        let limit = self.patience() * if call.lane() == Lane::Outbox { 2 } else { 1 } + upload_time;
        let exchange = async {
            let Answer { response, .. } = self.send(request).await?;
            let status = response.status().as_u16();
            call.read_response(status, &response.bytes().await.map_err(unreachable)?)
        };
        let reply = within(limit, exchange).await;
        match &reply {
            Ok(Reply::Heartbeat(reply)) => {
                *self.slack.lock() = slack(Duration::from_millis(reply.heartbeat_millis))
            }
            Err(CallError::Unreachable(_)) if call.lane() == Lane::Control => self.hang_up(),
            _ => {}
        }
        reply
    }

    /// Tells of pushes, and of each change of their transport. Never ends.
    pub async fn keep_listening(self, node: NodeId, events: UnboundedSender<Event>) {
        let mut backoff = Backoff::new(self.now().as_nanos() as u64);
        loop {
            let started = self.now();
            let ended = muster_beacon::listen(node, &self, |heard| {
                drop(events.send(match heard {
                    Heard::Connected(transport) => Event::BeaconChanged(Some(transport)),
                    Heard::Push(push) => Event::Pushed(push),
                }));
            });
            if let Err(error) = ended.await {
                tracing::debug!(%error, "lost the beacon");
            }
            drop(events.send(Event::BeaconChanged(None)));
            if self.now() - started > BEACON_DELAY_MAX {
                backoff.reset();
            }
            let slack = *self.slack.lock();
            tokio::time::sleep(backoff.scattered_delay(BEACON_DELAY_MAX, slack)).await;
        }
    }

    pub(crate) async fn fetch(&self, path: String) -> Result<(HeaderMap, Bytes), CallError> {
        let Answer { response, .. } = self.open(path).await?;
        Ok((response.headers().clone(), response.bytes().await.map_err(unreachable)?))
    }

    pub(crate) fn signed_get(&self, path: String) -> Result<Request, CallError> {
        let request = self.signer.read().as_ref().map(|signer| signer.get(path, self.now()));
        request.ok_or_else(|| CallError::Unreachable("the sentinel has not answered yet".to_owned()))
    }

    async fn open(&self, path: String) -> Result<Answer, CallError> {
        let answer = within(self.patience() * 2, self.send(self.signed_get(path)?)).await?;
        let status = answer.response.status();
        if status.is_success() {
            return Ok(answer);
        }
        let body = answer.response.bytes().await.map_err(unreachable)?;
        Err(CallError::Refused(Problem::from_response(status.as_u16(), &body).into()))
    }

    async fn send(&self, request: Request) -> Result<Answer, CallError> {
        let explain = |error| match self.endpoint.distrust(&error) {
            Some(untrusted) => CallError::Untrusted(untrusted.to_string()),
            None => unreachable(error),
        };
        let line = self.line.lock().clone();
        let line = line.get_or_try_init(|| Line::open(&self.endpoint)).await.map_err(explain)?.clone();
        let method = if request.method == "GET" { reqwest::Method::GET } else { reqwest::Method::POST };
        let mut builder = line.http.request(method, format!("{}{}", self.endpoint.url(), request.path));
        for (name, value) in request.headers {
            let mut value = HeaderValue::try_from(value).map_err(unreachable)?;
            // Or HTTP/2 would have the sentinel remember each, for every node.
            value.set_sensitive(true);
            builder = builder.header(name, value);
        }
        Ok(Answer { response: builder.body(request.body).send().await.map_err(explain)?, line })
    }

    /// In a large fleet a request may queue behind thousands. To give it up and ask again would only lengthen the queue.
    fn patience(&self) -> Duration {
        CALL_TIMEOUT + *self.slack.lock()
    }

    /// A connection can die without any error, and a new one may reach another sentinel.
    fn hang_up(&self) {
        if let Some(line) = std::mem::take(&mut *self.line.lock()).get() {
            line.hung_up.cancel();
        }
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

    async fn open_stream(&self) -> Result<ByteStream, BeaconError> {
        let Answer { response, line } =
            self.open("/v1/nodes/stream".to_owned()).await.map_err(BeaconError::new)?;
        Ok(response.bytes_stream().take_until(line.hung_up.cancelled_owned()).boxed())
    }
}

async fn within<T>(
    limit: Duration,
    exchange: impl Future<Output = Result<T, CallError>>,
) -> Result<T, CallError> {
    let silence = |_| Err(unreachable(anyhow::anyhow!("no answer came in {} s", limit.as_secs())));
    tokio::time::timeout(limit, exchange).await.unwrap_or_else(silence)
}

fn unreachable(error: impl Into<anyhow::Error>) -> CallError {
    CallError::Unreachable(format!("cannot reach the sentinel: {}", error.into().root_cause()))
}
