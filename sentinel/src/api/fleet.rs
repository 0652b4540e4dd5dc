//! Nodes, as their owners see them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::NodeId;
use muster_protocol::api::NodePage;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::{Path, Query, cut_page, page_size};
use crate::scheduler::revoke::revoke_node;
use crate::store::tokens::Owner;
use crate::store::{nodes, views};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct NodeFilter {
    /// The `next` of the page before.
    after: Option<NodeId>,
    /// From 1 to 1000; 50 by default.
    limit: Option<usize>,
}

/// List nodes
///
/// A user sees their own, their teammates', and those that they were allowed to use.
#[utoipa::path(get, path = "/v1/nodes", operation_id = "list_nodes", security(("token" = [])), params(NodeFilter),
    responses((status = 200, body = NodePage)))]
pub(super) async fn list(
    State(api): State<Api>,
    owner: Owner,
    Query(filter): Query<NodeFilter>,
) -> ApiResult<Json<NodePage>> {
    let size = page_size(filter.limit)?;
    let mut nodes =
        views::nodes(&mut *api.store.read().await?, owner.scope(), filter.after, size + 1).await?;
    let next = cut_page(&mut nodes, size).map(|last| last.id);
    Ok(Json(NodePage { nodes, next }))
}

/// Drain a node
///
/// It gets no more work, hands in what it runs, and exits.
#[utoipa::path(post, path = "/v1/nodes/{id}/drain", operation_id = "drain_node", security(("token" = [])),
    params(("id" = NodeId, Path)), responses((status = 204)))]
pub(super) async fn drain(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<NodeId>,
) -> ApiResult<StatusCode> {
    if !api.store.write(async |db| nodes::ask_to_drain(db, id, owner.scope()).await).await? {
        return Err(no_node(id));
    }
    api.announcer.push_poll(id);
    Ok(StatusCode::NO_CONTENT)
}

/// Revoke a node
///
/// Its requests are refused from now on, its claims are queued again, and its key cannot enrol again.
#[utoipa::path(post, path = "/v1/nodes/{id}/revoke", operation_id = "revoke_node", security(("token" = [])),
    params(("id" = NodeId, Path)), responses((status = 204)))]
pub(super) async fn revoke(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<NodeId>,
) -> ApiResult<StatusCode> {
    if !revoke_node(&api.store, &api.announcer, id, owner.scope()).await? {
        return Err(no_node(id));
    }
    Ok(StatusCode::NO_CONTENT)
}

pub(super) fn no_node(id: NodeId) -> ApiError {
    ApiError::not_found(format!("you have no node {id}"))
}
