//! What work would cost on rented servers.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::Problem;
use muster_protocol::api::Quote;
use muster_sentinel_core::burst;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::Query;
use crate::store::tokens::Owner;
use crate::store::{census, servers};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Work {
    /// How long it would take one slot.
    cpu_secs: f64,
}

/// Ask what some work would take, on a fleet that rents servers
#[utoipa::path(get, path = "/v1/quote", operation_id = "get_quote", security(("token" = [])), params(Work),
    responses((status = 200, body = Quote), (status = 409, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn quote(
    State(api): State<Api>,
    _: Owner,
    Query(work): Query<Work>,
) -> ApiResult<Json<Quote>> {
    if !(0.0..=f64::MAX).contains(&work.cpu_secs) {
        return Err(ApiError::bad_request("`cpu_secs` is a number from 0"));
    }
    let rents_nothing =
        || ApiError::new(StatusCode::CONFLICT, Problem::NO_RENTING, "this fleet rents no servers");
    let policy = api.burst_policy.as_ref().ok_or_else(rents_nothing)?;
    let mut db = api.store.read().await?;
    let servers = servers::recent(&mut db).await?;
    let is_working = |server: &&burst::Server| {
        server.state() == "working" && server.node.is_some_and(|node| node.is_online)
    };
    let rented_slots = servers.iter().filter(is_working).count() as u64 * u64::from(policy.server_slots);
    let slots = census::demand(&mut db).await?.slots.saturating_sub(rented_slots);
    let budget = policy.monthly_cents_max.saturating_sub(burst::spent(&servers, policy, api.clock.now()));
    Ok(Json(burst::quote(policy, work.cpu_secs, slots, budget)))
}
