//! The HTTP API. Handlers parse, authorize, call the scheduler or the store, and reply.

mod artifacts;
mod audits;
mod auth;
mod enrol;
mod error;
mod extract;
mod fleet;
mod health;
mod jobs;
pub(crate) mod links;
pub(crate) mod portal;
mod receipts;
mod streams;
mod tokens;
mod users;
mod waiting;
mod watch;
mod work;
#[cfg(feature = "physics")]
mod worlds;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use muster_protocol::{JobId, NodeId, OwnerId};
use tokio_util::sync::CancellationToken;
use utoipa::OpenApi;
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::error::{ApiError, Cause};
use self::streams::{OpenStream, Streams};
use crate::Config;
use crate::limits::Rate;
use crate::scheduler::Scheduler;
use crate::store::Loan;

/// Long enough for the largest upload on a slow line. Streams are not bound by it once they start.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);
/// Requests a second, for one read-only link.
const LINK_RATE: NonZeroU32 = NonZeroU32::new(100).unwrap();
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) scheduler: Arc<Scheduler>,
    #[cfg(feature = "physics")]
    pub(crate) worlds: Arc<crate::worlds::Worlds>,
    pub(crate) stopping: CancellationToken,
    burst_policy: Option<crate::burst::Policy>,
    streams: Arc<Streams>,
    user_rate: Arc<Rate<OwnerId>>,
    node_rate: Arc<Rate<NodeId>>,
    link_rate: Arc<Rate<JobId>>,
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Muster", description = "Monte-Carlo simulation on many machines. Errors are `Problem`s."),
    components(schemas(muster_protocol::Problem, muster_protocol::node::Push))
)]
struct Document;

/// With their OpenAPI document.
pub(crate) fn documented_routes() -> (Router<Api>, String) {
    let router = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(jobs::submit, jobs::list))
        .routes(routes!(jobs::get))
        .routes(routes!(jobs::result))
        .routes(routes!(jobs::intent))
        .routes(routes!(jobs::cancel))
        .routes(routes!(watch::events))
        .routes(routes!(jobs::beacon))
        .routes(routes!(jobs::contributions))
        .merge(audits::routes())
        .merge(receipts::routes())
        .merge(links::routes())
        .routes(routes!(artifacts::upload, artifacts::find, artifacts::download))
        .routes(routes!(artifacts::for_node))
        .routes(routes!(auth::whoami))
        .routes(routes!(users::create, users::list))
        .routes(routes!(users::revoke))
        .routes(routes!(tokens::create, tokens::list))
        .routes(routes!(tokens::revoke))
        .routes(routes!(fleet::list))
        .routes(routes!(fleet::revoke))
        .routes(routes!(fleet::drain))
        .routes(routes!(work::deployment))
        .routes(routes!(enrol::enrol))
        .routes(routes!(work::heartbeat))
        .routes(routes!(work::beacon))
        .routes(routes!(work::stream))
        .routes(routes!(work::work_context))
        .routes(routes!(work::complete))
        .routes(routes!(health::healthz))
        .routes(routes!(health::readyz))
        .routes(routes!(health::metrics));
    #[cfg(feature = "physics")]
    let router = router.merge(worlds::routes());
    let (router, mut document) = router.split_for_parts();
    let signature = ApiKeyValue::with_description("X-Node-Sig", "Ed25519, with X-Node-Key and X-Node-Ts");
    document.components.get_or_insert_default().add_security_schemes_from_iter([
        ("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer))),
        ("node", SecurityScheme::ApiKey(ApiKey::Header(signature))),
    ]);
    (router, document.to_json().expect("the document is plain data"))
}

pub(crate) fn router(api: Api) -> Router {
    let (router, document) = documented_routes();
    router
        .merge(portal::routes())
        // As bytes, since handlers are cloned for each request.
        .route("/openapi.json", get((jobs::JSON, Bytes::from(document))))
        .fallback(async || ApiError::not_found("there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "this route does not take that method",
            )
        })
        .layer(from_fn_with_state(api.clone(), supervise))
        .with_state(api)
}

/// For the private port.
pub(crate) fn metrics_router(api: Api) -> Router {
    Router::new().route("/metrics", get(health::open_metrics)).with_state(api)
}

/// Bounds a request's time, and logs the causes that clients are not told.
async fn supervise(State(api): State<Api>, request: Request, next: Next) -> Response {
    let response = tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await;
    let response =
        response.unwrap_or_else(|timeout| ApiError::from(anyhow::Error::from(timeout)).into_response());
    if let Some(Cause(cause)) = response.extensions().get() {
        api.scheduler.complain("answer a request", cause);
    }
    response
}

impl Api {
    pub(crate) async fn new(scheduler: Arc<Scheduler>, config: &Config) -> anyhow::Result<Self> {
        Ok(Self {
            #[cfg(feature = "physics")]
            worlds: crate::worlds::Worlds::new(scheduler.clone(), config.relay_nats_url.as_deref())
                .await?
                .into(),
            stopping: CancellationToken::new(),
            burst_policy: config.burst.as_ref().map(|burst| burst.policy),
            streams: Arc::default(),
            user_rate: Arc::new(Rate::new(scheduler.limits.user_rate)),
            node_rate: Arc::new(Rate::new(scheduler.limits.node_rate)),
            link_rate: Arc::new(Rate::new(LINK_RATE)),
            scheduler,
        })
    }

    /// Never ends by itself.
    pub(crate) async fn keep_house(self) {
        loop {
            tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
            self.scheduler.attempt("look after open streams", self.tend_streams()).await;
            self.user_rate.forget_the_idle();
            self.node_rate.forget_the_idle();
            self.link_rate.forget_the_idle();
        }
    }

    async fn db(&self) -> sqlx::Result<Loan> {
        self.scheduler.store.read().await
    }

    /// Server-sent events, which end with `open`. Comments keep proxies from hanging up.
    fn event_stream(&self, open: OpenStream, events: impl Stream<Item = Event> + Send + 'static) -> Response {
        let opening = futures_util::stream::iter([Event::default().comment("open")]);
        let events = opening.chain(events).take_until(open.ended());
        let stream = Sse::new(events.map(Ok::<_, std::convert::Infallible>)).keep_alive(KeepAlive::default());
        ([("x-accel-buffering", "no")], stream).into_response()
    }
}
