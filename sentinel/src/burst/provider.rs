//! Calls to the services that rent servers and join them to the tailnet, and how those calls go wrong.

use std::time::Duration;

use muster_sentinel_core::Time;
use reqwest::{RequestBuilder, Url};
use serde_json::Value;

const CALL_TIMEOUT: Duration = Duration::from_secs(20);
const RETRY_AFTER_DEFAULT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub(crate) struct Listed {
    pub(crate) id: String,
    pub(crate) hostname: String,
    pub(crate) created_at: Option<Time>,
    pub(crate) has_failed: bool,
}

pub(crate) type Answer<T> = Result<T, Trouble>;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("too many calls; waiting {0:?}")]
    Throttled(Duration),
    /// Nothing was done.
    #[error("{1}")]
    Refused(u16, String),
    /// It may have been done.
    #[error("{0}")]
    Unknown(String),
}

/// A JSON API with a bearer key.
pub(super) struct Service {
    name: &'static str,
    http: reqwest::Client,
    url: Url,
    key: String,
}

impl Service {
    pub(super) fn new(name: &'static str, url: Url, key: &str) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder()
            .timeout(CALL_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { name, http, url, key: key.trim().trim_start_matches("Bearer ").to_owned() })
    }

    pub(super) fn request(&self, method: reqwest::Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.http.request(method, url).bearer_auth(&self.key)
    }

    pub(super) async fn send(&self, request: RequestBuilder) -> Answer<Value> {
        let unknown = |error: reqwest::Error| {
            Trouble::Unknown(format!("{}: {}", self.name, anyhow::Error::from(error).root_cause()))
        };
        let response = request.send().await.map_err(unknown)?;
        let status = response.status();
        let bytes = response.bytes().await.map_err(unknown)?;
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let error = &body["errors"][0];
        let words =
            [&error["code"], &error["detail"], &body["message"]].into_iter().filter_map(Value::as_str);
        let said = words
            .fold(format!("{} answered {status}", self.name), |said, words| format!("{said}: {words:.200}"));
        match status.as_u16() {
            200..300 => Ok(body),
            429 => Err(Trouble::Throttled(
                error["meta"]["retry_after"]
                    .as_u64()
                    .map_or(RETRY_AFTER_DEFAULT, |secs| Duration::from_secs(secs.min(120))),
            )),
            code @ 400..500 if code != 408 => Err(Trouble::Refused(code, said)),
            _ => Err(Trouble::Unknown(said)),
        }
    }

    /// For a request about something that may be gone already.
    pub(super) async fn remove(&self, request: RequestBuilder) -> Answer<()> {
        match self.send(request).await {
            Ok(_) | Err(Trouble::Refused(404, _)) => Ok(()),
            Err(trouble) => Err(trouble),
        }
    }

    pub(super) fn text(&self, value: &Value) -> Answer<String> {
        value.as_str().map(str::to_owned).ok_or_else(|| self.nonsense())
    }

    pub(super) fn nonsense(&self) -> Trouble {
        Trouble::Unknown(format!("{} gave an answer that makes no sense", self.name))
    }
}
