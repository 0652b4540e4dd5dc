//! Live worlds.

mod bodies;
mod link;
mod stream;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_engine::physics::Settings;
use muster_protocol::WorldId;
use muster_worlds::Cuts;
use muster_worlds::api::{World, WorldPage};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::{IdempotencyKey, Path, Query, cut_page, page_size, read_tree};
use crate::store::tokens::Owner;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(create, list))
        .routes(routes!(get, delete))
        .routes(routes!(pause))
        .routes(routes!(resume))
        .merge(bodies::routes())
        .routes(routes!(stream::stream))
        .routes(routes!(link::link))
}

/// Every key may be left out.
#[derive(ToSchema, Deserialize)]
#[expect(dead_code, reason = "it only documents what `muster_worlds::NewWorld` reads")]
struct NewWorld {
    name: Option<String>,
    /// A physics job's file, as text or as a tree. Its bodies and joints are as its first iteration starts.
    #[schema(value_type = Option<String>)]
    scene: Option<Value>,
    /// The name under which a node has registered its `on_tick`.
    logic: Option<String>,
    cuts: Option<Cuts>,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WorldFilter {
    /// The `next` of the page before.
    before: Option<WorldId>,
    /// From 1 to 1000; 50 by default.
    limit: Option<usize>,
}

/// Create a world
#[utoipa::path(post, path = "/v1/worlds", operation_id = "create_world", security(("token" = [])),
    params(("Idempotency-Key" = Option<String>, Header)), request_body = NewWorld, responses((status = 201, body = World)))]
async fn create(
    State(api): State<Api>,
    owner: Owner,
    IdempotencyKey(key): IdempotencyKey,
    body: Body,
) -> ApiResult<Response> {
    let world = api.worlds.create(owner, key.as_deref(), read_tree(body).await?).await?;
    Ok((StatusCode::CREATED, [(header::LOCATION, format!("/v1/worlds/{}", world.id))], Json(world))
        .into_response())
}

/// List worlds, newest first
#[utoipa::path(get, path = "/v1/worlds", operation_id = "list_worlds", security(("token" = [])), params(WorldFilter),
    responses((status = 200, body = WorldPage)))]
async fn list(
    State(api): State<Api>,
    owner: Owner,
    Query(filter): Query<WorldFilter>,
) -> ApiResult<Json<WorldPage>> {
    let size = page_size(filter.limit)?;
    let mut worlds = api.worlds.list(owner, filter.before, size + 1).await?;
    let next = cut_page(&mut worlds, size).map(|last| last.id);
    Ok(Json(WorldPage { worlds, next }))
}

/// Get a world
#[utoipa::path(get, path = "/v1/worlds/{id}", operation_id = "get_world", security(("token" = [])),
    params(("id" = WorldId, Path)), responses((status = 200, body = World)))]
async fn get(State(api): State<Api>, owner: Owner, Path(id): Path<WorldId>) -> ApiResult<Json<World>> {
    Ok(Json(api.worlds.show(owner, id).await?))
}

/// Delete a world, for good
#[utoipa::path(delete, path = "/v1/worlds/{id}", operation_id = "delete_world", security(("token" = [])),
    params(("id" = WorldId, Path)), responses((status = 204)))]
async fn delete(State(api): State<Api>, owner: Owner, Path(id): Path<WorldId>) -> ApiResult<StatusCode> {
    api.worlds.delete(owner, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Pause a world
///
/// It is saved, and gives its slots back. It still takes commands, and its bodies can be read.
#[utoipa::path(post, path = "/v1/worlds/{id}/pause", operation_id = "pause_world", security(("token" = [])),
    params(("id" = WorldId, Path)), responses((status = 200, body = World)))]
async fn pause(State(api): State<Api>, owner: Owner, Path(id): Path<WorldId>) -> ApiResult<Json<World>> {
    Ok(Json(api.worlds.set_paused(owner, id, true).await?))
}

/// Resume a world
#[utoipa::path(post, path = "/v1/worlds/{id}/resume", operation_id = "resume_world", security(("token" = [])),
    params(("id" = WorldId, Path)), responses((status = 200, body = World)))]
async fn resume(State(api): State<Api>, owner: Owner, Path(id): Path<WorldId>) -> ApiResult<Json<World>> {
    Ok(Json(api.worlds.set_paused(owner, id, false).await?))
}

impl From<WebSocketUpgradeRejection> for ApiError {
    fn from(rejection: WebSocketUpgradeRejection) -> Self {
        let detail = format!("open this route as a WebSocket: {rejection}");
        Self::new(StatusCode::UPGRADE_REQUIRED, "not_websocket", detail)
    }
}
