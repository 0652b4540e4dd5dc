//! The sentinel's API, as client commands use it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use muster_engine::content_hash;
use muster_node::{Endpoint, Untrusted};
use muster_protocol::{Problem, TokenText};
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response};

use crate::access::Access;
use crate::args::Server;
use crate::error::BadInput;

/// As long as a sentinel gives a request.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// Event streams send a comment more often than this.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// Enough to ride out a sentinel's restart, and still a quick error if there is none.
const RETRY_DELAYS_MILLIS: [u64; 4] = [100, 300, 600, 1000];
/// How long one request may wait, in all, because a limit asks it to. A longer wait is reported instead.
const LIMIT_WAIT_MAX: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    http: reqwest::Client,
    /// The other takes a long upload for silence, since no answer comes until its end.
    uploads: reqwest::Client,
    pub(crate) endpoint: Endpoint,
    token: String,
}

impl Client {
    pub(crate) fn new(server: Server) -> anyhow::Result<Self> {
        Self::with(&Access::choose(server)?)
    }

    pub(crate) fn with(access: &Access) -> anyhow::Result<Self> {
        if !access.token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadInput("MUSTER_TOKEN holds characters that no token has".to_owned()).into());
        }
        let fingerprint = TokenText::read(&access.token).fingerprint;
        let endpoint = Endpoint::new(access.url.parse()?, fingerprint, access.private_network)?;
        Ok(Self {
            http: endpoint.http().read_timeout(SILENCE_TIMEOUT).build()?,
            uploads: endpoint.http().timeout(UPLOAD_TIMEOUT).build()?,
            endpoint,
            token: access.token.clone(),
        })
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let http = if method == Method::PUT { &self.uploads } else { &self.http };
        http.request(method, format!("{}{path}", self.endpoint.url())).bearer_auth(&self.token)
    }

    pub(crate) async fn get(&self, path: &str) -> anyhow::Result<String> {
        Ok(self.send(self.request(Method::GET, path)).await?.text().await?)
    }

    /// One of a job's files, which `path` names in errors.
    pub(crate) async fn artifact(&self, path: &str, hash: &str) -> anyhow::Result<Arc<[u8]>> {
        let contents =
            self.send(self.request(Method::GET, &format!("/v1/artifacts/{hash}"))).await?.bytes().await?;
        ensure!(content_hash(&contents) == hash, "{path} arrived with another hash than the job's");
        Ok(contents.as_ref().into())
    }

    /// For a request that is safe to repeat. A refusal comes back as its [`Problem`].
    pub(crate) async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let mut delays = RETRY_DELAYS_MILLIS.into_iter();
        loop {
            match (self.send_once(&request).await, delays.next()) {
                (Err(error), Some(delay)) if is_passing(&error) => {
                    tokio::time::sleep(Duration::from_millis(delay)).await
                }
                (attempt, _) => return attempt,
            }
        }
    }

    /// Sends it again only after a 429, which says that nothing was done.
    pub(crate) async fn send_once(&self, request: &RequestBuilder) -> anyhow::Result<Response> {
        let mut patience = LIMIT_WAIT_MAX;
        loop {
            let request = request.try_clone().context("the request cannot be repeated")?;
            let response = request.send().await.map_err(|error| self.explain(error))?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let Some(wait) = asked_wait(&response).filter(|&wait| wait <= patience) else {
                return Err(Problem::from_response(status.as_u16(), &response.bytes().await?).into());
            };
            patience -= wait;
            tokio::time::sleep(wait).await;
        }
    }

    fn explain(&self, error: reqwest::Error) -> anyhow::Error {
        if let Some(untrusted) = self.endpoint.distrust(&error) {
            return untrusted.into();
        }
        let error = anyhow::Error::from(error);
        anyhow!("cannot reach the sentinel at {}: {}", self.endpoint.url(), error.root_cause())
    }
}

fn asked_wait(response: &Response) -> Option<Duration> {
    let secs: u64 = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    (response.status() == 429).then(|| Duration::from_secs(secs.max(1)))
}

/// Whether trying again could help.
pub(crate) fn is_passing(error: &anyhow::Error) -> bool {
    !error.is::<Untrusted>() && error.downcast_ref::<Problem>().is_none_or(|problem| problem.status >= 500)
}
