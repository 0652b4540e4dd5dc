use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;

use super::Api;
use super::auth::Admin;
use super::error::{ApiError, ApiResult};
use crate::metrics::gauges;
use crate::store::deployment;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// `ok`, or `degraded` while jobs still run but start more slowly.
    status: &'static str,
    /// NOTIFY is known to arrive. Otherwise the sentinel polls for jobs.
    listening: bool,
    /// The broker, if there is one, can be reached. Otherwise nodes fall back on the builtin stream.
    beacon: bool,
}

/// Ask whether the process is alive
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = Health)))]
pub(super) async fn healthz(State(api): State<Api>) -> Json<Health> {
    let listening = api.is_listening.load(Ordering::Relaxed);
    let beacon = api.beacon.is_healthy();
    Json(Health { status: if listening && beacon { "ok" } else { "degraded" }, listening, beacon })
}

/// Ask whether it can serve, which needs the database
#[utoipa::path(get, path = "/readyz", responses((status = 200, body = Health), (status = 503)))]
pub(super) async fn readyz(State(api): State<Api>) -> ApiResult<Json<Health>> {
    let answer =
        timeout(DATABASE_TIMEOUT, async { deployment::now(&mut *api.store.read().await?).await }).await;
    let cause = match answer {
        Ok(Ok(_)) => return Ok(healthz(State(api)).await),
        Ok(Err(_)) => "the database cannot be used",
        Err(_) => "the database does not answer",
    };
    Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", cause))
}

/// Get Prometheus metrics, as an admin
#[utoipa::path(get, path = "/metrics", security(("token" = [])), responses((status = 200, body = String)))]
pub(super) async fn metrics(api: State<Api>, _: Admin) -> Response {
    open_metrics(api).await
}

pub(crate) async fn open_metrics(State(api): State<Api>) -> Response {
    let content_type = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let is_listening = api.is_listening.load(Ordering::Relaxed);
    let gauges = gauges::read(&api.store, &api.beacon, is_listening, api.burst_policy.as_ref()).await;
    (content_type, api.announcer.metrics.encode_with(&gauges)).into_response()
}
