//! Whether a connection has a request under way. HTTP/2 would keep one without any open for good.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::Response;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

pub(super) struct Activity {
    /// Each request that is under way holds this too.
    last_end: Arc<Mutex<Instant>>,
}

/// A request, until this is dropped.
pub(super) struct UnderWay {
    last_end: Arc<Mutex<Instant>>,
}

impl Activity {
    pub(super) fn new() -> Self {
        Self { last_end: Arc::new(Mutex::new(Instant::now())) }
    }

    pub(super) fn begin(&self) -> UnderWay {
        UnderWay { last_end: self.last_end.clone() }
    }

    pub(super) async fn until_idle_for(&self, limit: Duration) {
        loop {
            let is_busy = Arc::strong_count(&self.last_end) > 1;
            let idle_since = if is_busy { Instant::now() } else { *self.last_end.lock() };
            if idle_since.elapsed() >= limit {
                return;
            }
            sleep_until(idle_since + limit).await;
        }
    }
}

impl UnderWay {
    /// Lasts as long as the response's body, which may be a stream.
    pub(super) fn until_sent(self, response: Response) -> Response {
        response.map(|body| {
            Body::new(body.map_err(move |error| {
                let _held = &self;
                error
            }))
        })
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        *self.last_end.lock() = Instant::now();
    }
}
