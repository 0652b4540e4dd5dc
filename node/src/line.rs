//! A node's one connection to its sentinel, on which HTTP/2 carries its calls and its stream side by side.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::endpoint::Endpoint;

/// The builtin stream sends a comment more often than this.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) http: reqwest::Client,
    /// The node has given it up, so its stream should end too.
    pub(crate) hung_up: CancellationToken,
}

impl Line {
    /// A proxy in between may know only HTTP/1.1, which takes a connection for each request under way.
    pub(crate) async fn open(endpoint: &Endpoint) -> reqwest::Result<Self> {
        let http2 = endpoint.http2().read_timeout(SILENCE_TIMEOUT).build()?;
        let http = match http2.head(format!("{}/v1/deployment", endpoint.url())).send().await {
            Ok(_) => http2,
            Err(error) if error.is_connect() => return Err(error),
            Err(_) => endpoint.http().read_timeout(SILENCE_TIMEOUT).build()?,
        };
        Ok(Self { http, hung_up: CancellationToken::new() })
    }
}
