//! Which handler serves which route, and the OpenAPI document that follows from it.

use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use utoipa::OpenApi;
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::ApiError;
use super::{
    Api, artifacts, audits, auth, diff, enrol, fleet, grants, health, jobs, links, portal, quote, receipts,
    search, sources, teams, tokens, users, watch, webhooks, work,
};

/// Long enough for the largest upload on a slow line. Streams are not bound by it once they start.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(OpenApi)]
#[openapi(
    info(title = "Muster", description = "Monte-Carlo simulation on many machines. Errors are `Problem`s."),
    components(schemas(muster_protocol::Problem, muster_protocol::node::Push))
)]
struct Document;

fn documented_routes() -> OpenApiRouter<Api> {
    let router = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(jobs::submit, search::list))
        .routes(routes!(jobs::get, jobs::delete))
        .routes(routes!(jobs::result))
        .routes(routes!(jobs::intent))
        .routes(routes!(jobs::round))
        .routes(routes!(jobs::cancel))
        .routes(routes!(jobs::extend))
        .routes(routes!(watch::events))
        .routes(routes!(jobs::beacon))
        .routes(routes!(jobs::contributions))
        .routes(routes!(sources::source))
        .routes(routes!(sources::rerun))
        .routes(routes!(diff::diff))
        .routes(routes!(quote::quote))
        .merge(teams::routes())
        .merge(grants::routes())
        .merge(webhooks::routes())
        .merge(audits::routes())
        .merge(receipts::routes())
        .merge(links::routes())
        .routes(routes!(artifacts::upload, artifacts::find, artifacts::download))
        .routes(routes!(artifacts::for_node))
        .routes(routes!(auth::whoami))
        .routes(routes!(users::create, users::list))
        .routes(routes!(users::revoke))
        .routes(routes!(users::cap, users::uncap))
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
    let router = router.merge(super::worlds::routes());
    router
}

/// What `/openapi.json` gives.
pub fn openapi() -> String {
    let mut document = documented_routes().into_openapi();
    let signature = ApiKeyValue::with_description("X-Node-Sig", "Ed25519, with X-Node-Key and X-Node-Ts");
    document.components.get_or_insert_default().add_security_schemes_from_iter([
        ("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer))),
        ("node", SecurityScheme::ApiKey(ApiKey::Header(signature))),
    ]);
    document.to_json().expect("the document is plain data")
}

pub(crate) fn router(api: Api) -> Router {
    let wrong_method = "this route does not take that method";
    Router::from(documented_routes())
        .merge(portal::routes())
        // As bytes, since handlers are cloned for each request.
        .route("/openapi.json", get((jobs::JSON, Bytes::from(openapi()))))
        .fallback(async || ApiError::not_found("there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async move || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", wrong_method)
        })
        .layer(from_fn(limit_time))
        .with_state(api)
}

/// For the private port.
pub(crate) fn metrics_router(api: Api) -> Router {
    Router::new().route("/metrics", get(health::open_metrics)).with_state(api)
}

/// For plain HTTP at a port that serves TLS. Its code makes a node that has just started exit.
pub(crate) fn use_https_router() -> Router {
    let detail = "this port serves TLS, so its address starts with https:// and not with http://";
    Router::new().fallback(async move || {
        ApiError::new(StatusCode::BAD_REQUEST, muster_protocol::Problem::PROTOCOL_MISMATCH, detail)
    })
}

async fn limit_time(request: Request, next: Next) -> Response {
    let response = tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await;
    response.unwrap_or_else(|timeout| ApiError::from(anyhow::Error::from(timeout)).into_response())
}
