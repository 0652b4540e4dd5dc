//! The sentinel's API, as client commands use it.

use std::time::Duration;

use anyhow::{Context, anyhow};
use muster_protocol::Problem;
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response};

use crate::args::Server;
use crate::error::BadInput;
use crate::up;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Event streams send a comment more often than this.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// Enough to ride out a sentinel's restart, and still a quick error if there is none.
const RETRY_DELAYS_MILLIS: [u64; 4] = [100, 300, 600, 1000];
/// How long one request may wait, in all, because a limit asks it to. A longer wait is reported instead.
const LIMIT_WAIT_MAX: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    http: reqwest::Client,
    pub(crate) url: String,
    token: String,
}

impl Client {
    pub(crate) fn new(server: Server) -> anyhow::Result<Self> {
        let given_url = server.url.map(|url| url.as_str().trim_end_matches('/').to_owned());
        // The local token goes to the local sentinel only.
        let local = up::find_running(server.data_dir.as_deref());
        let local = local.filter(|local| given_url.as_ref().is_none_or(|url| *url == local.url));
        let (local_url, local_token) = local.map(|local| (local.url, local.token)).unzip();
        let url = given_url
            .or(local_url)
            .context("no `muster up` runs on this machine; start one, or set MUSTER_URL")?;
        let token = server
            .token
            .or(local_token)
            .with_context(|| format!("set MUSTER_TOKEN to an API token for {url}"))?;
        if !token.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadInput("MUSTER_TOKEN holds characters that no token has".to_owned()).into());
        }
        let http = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(SILENCE_TIMEOUT);
        // Loading the system's certificates would take longer than a small job.
        let http = if url.starts_with("http:") { http.tls_certs_only([]) } else { http };
        let http = if url.starts_with("http://127.") { http.no_proxy() } else { http };
        Ok(Self { http: http.build()?, url, token: token.trim().to_owned() })
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    pub(crate) async fn get(&self, path: &str) -> anyhow::Result<String> {
        Ok(self.send(self.request(Method::GET, path)).await?.text().await?)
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
            let response = request.send().await.map_err(|error| {
                anyhow!(
                    "cannot reach the sentinel at {}: {}",
                    self.url,
                    anyhow::Error::from(error).root_cause()
                )
            })?;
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
}

fn asked_wait(response: &Response) -> Option<Duration> {
    let secs: u64 = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    (response.status() == 429).then(|| Duration::from_secs(secs.max(1)))
}

/// Whether trying again could help.
pub(crate) fn is_passing(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Problem>().is_none_or(|problem| problem.status >= 500)
}
