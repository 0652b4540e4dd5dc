use axum::extract::State;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use muster_protocol::Problem;
use muster_worlds::link::{MESSAGE_BYTES_MAX, PATH};

use crate::api::Api;
use crate::api::auth::FromNode;
use crate::api::error::{ApiError, ApiResult};
use crate::worlds::Caller;

/// Host sectors of worlds
///
/// A WebSocket, whose messages are those of `muster_worlds::link`.
#[utoipa::path(get, path = "/v1/nodes/worlds", operation_id = "open_world_link", security(("node" = [])),
    params(("version" = u32, Query)), responses((status = 101)))]
pub(super) async fn link(
    State(api): State<Api>,
    uri: Uri,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    request: FromNode,
) -> ApiResult<Response> {
    let upgrade = upgrade?
        .read_buffer_size(16 << 10)
        .max_message_size(MESSAGE_BYTES_MAX)
        .max_frame_size(MESSAGE_BYTES_MAX);
    if uri != PATH {
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            Problem::PROTOCOL_MISMATCH,
            format!("this sentinel's link is {PATH}"),
        ));
    }
    let open = api.streams.open_for_node(request.node, request.is_trusted).await?;
    let caller = Caller { node: request.node, is_trusted: request.is_trusted };
    Ok(upgrade.on_upgrade(async move |socket| {
        let admit = || caller.is_trusted || api.node_rate.take(&caller.node).is_ok();
        tokio::select! {
            () = api.worlds.clone().serve_link(socket, caller, admit) => {}
            () = open.ended() => {}
        }
    }))
}
