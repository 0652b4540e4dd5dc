//! The node protocol.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use muster_beacon::Channel;
use muster_protocol::node::{
    BeaconAccess, CLAIMS_MAX, Deployment, Heartbeat, HeartbeatReply, JOBS_MAX, LOGICS_MAX, OWN_JOB_HEADER,
    PROTOCOL_VERSION, Push, SLOTS_MAX,
};
use muster_protocol::{CompletionBatch, JobId, NodeId, Problem, Verdicts, verify_batch};
use muster_sentinel_core::BatchSignature;
use prost::Message;
use serde::Deserialize;
use uuid::Uuid;

use super::auth::FromNode;
use super::error::{ApiError, ApiResult};
use super::extract::{Path, check_label, parse_json};
use super::jobs::JSON;
use super::queues::Errand;
use super::{Api, ApiState};
use crate::scheduler;
use crate::store::intents::{self, ClaimedIntent};

const ENGINE_VERSIONS_MAX: usize = 64;
const FEATURES_MAX: usize = 256;

/// Learn what a signature must cover
#[utoipa::path(get, path = "/v1/deployment", operation_id = "get_deployment", responses((status = 200, body = Deployment)))]
pub(super) async fn deployment(State(api): State<Api>) -> Json<Deployment> {
    let time = api.clock.now().timestamp();
    Json(Deployment {
        id: api.deployment,
        time,
        protocol_versions: vec![PROTOCOL_VERSION],
        beacon: api.beacon.name().to_owned(),
    })
}

/// Renew leases, and learn of lost pushes
#[utoipa::path(post, path = "/v1/nodes/heartbeat", operation_id = "send_heartbeat", security(("node" = [])),
    request_body = Heartbeat, responses((status = 200, body = HeartbeatReply)))]
pub(super) async fn heartbeat(State(api): State<Api>, request: FromNode) -> ApiResult<Json<HeartbeatReply>> {
    // Read alone, since the rest of another version's heartbeat may look like anything.
    #[derive(Deserialize)]
    struct Versioned {
        protocol_version: u32,
    }
    let Versioned { protocol_version } = parse_json(&request.body)?;
    if protocol_version != PROTOCOL_VERSION {
        let detail = format!(
            "expected node protocol {PROTOCOL_VERSION}, found {protocol_version}; run the sentinel's release"
        );
        return Err(ApiError::new(StatusCode::CONFLICT, Problem::PROTOCOL_MISMATCH, detail));
    }
    let heartbeat: Heartbeat = parse_json(&request.body)?;
    let sizes = [
        ("sequence", heartbeat.sequence, 1 << 53),
        ("slots", heartbeat.slots.into(), SLOTS_MAX.into()),
        ("claims", heartbeat.claims.len() as u64, 2 * CLAIMS_MAX as u64),
        ("jobs", heartbeat.jobs.len() as u64, JOBS_MAX as u64),
        ("engine_versions", heartbeat.engine_versions.len() as u64, ENGINE_VERSIONS_MAX as u64),
        ("features", heartbeat.features.len() as u64, FEATURES_MAX as u64),
        ("logics", heartbeat.logics.iter().flatten().count() as u64, LOGICS_MAX as u64),
    ];
    if let Some((field, _, limit)) = sizes.iter().find(|(_, size, limit)| size > limit) {
        return Err(ApiError::bad_request(format!("`{field}` is over its limit of {limit}")));
    }
    heartbeat.engine_versions.iter().try_for_each(|version| check_label("engine_versions", version))?;
    heartbeat.features.iter().try_for_each(|feature| check_label("features", feature))?;
    heartbeat.logics.iter().flatten().try_for_each(|logic| check_label("logics", logic))?;
    heartbeat.paused.iter().try_for_each(|reason| check_label("paused", reason))?;
    heartbeat.beacon.iter().try_for_each(|transport| check_label("beacon", transport))?;
    let renew = || scheduler::heartbeat(&api.store, &api.announcer, api.timing, request.node, &heartbeat);
    Ok(Json(api.queues.serve(Errand::Heartbeat, renew).await?))
}

/// Learn where to hear pushes
#[utoipa::path(get, path = "/v1/nodes/beacon", operation_id = "get_node_beacon", security(("node" = [])),
    responses((status = 200, body = BeaconAccess)))]
pub(super) async fn beacon(State(api): State<Api>, request: FromNode) -> Json<BeaconAccess> {
    Json(api.beacon.node_access(request.node, api.clock.now().timestamp()))
}

/// Hear pushes from the sentinel itself
#[utoipa::path(get, path = "/v1/nodes/stream", operation_id = "stream_pushes", security(("node" = [])),
    responses((status = 200, body = Push, content_type = "text/event-stream")))]
pub(super) async fn stream(State(api): State<Api>, request: FromNode) -> ApiResult<Response> {
    let open = api
        .queues
        .serve(Errand::Other, || api.streams.open_for_node(request.node, request.is_trusted))
        .await?;
    let pushes = api.beacon.subscribe(&Channel::of_node(request.node));
    let events = futures_util::stream::unfold(pushes, async |mut pushes| {
        let push = pushes.next().await?;
        Some((Event::default().data(String::from_utf8_lossy(&push)), pushes))
    });
    Ok(open.respond(events))
}

/// Get the intent of a job on which this node has a claim
#[utoipa::path(get, path = "/v1/jobs/{id}/work_context", operation_id = "get_work_context", security(("node" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Object)))]
pub(super) async fn work_context(
    State(api): State<Api>,
    Path(id): Path<JobId>,
    request: FromNode,
) -> ApiResult<Response> {
    let ClaimedIntent { hash, is_own } = api.claimed_intent(id, request.node).await?;
    Ok((JSON, [(OWN_JOB_HEADER, is_own.to_string())], api.intents.canonical(hash).await?).into_response())
}

/// Hand in completions
///
/// The body is a protobuf `CompletionBatch`. The answer, `Verdicts`, comes after the commit.
#[utoipa::path(post, path = "/v1/chunks/complete", operation_id = "complete_chunks", security(("node" = [])),
    request_body(content_type = "application/x-protobuf"),
    responses((status = 200, content_type = "application/x-protobuf")))]
pub(super) async fn complete(State(api): State<Api>, request: FromNode) -> ApiResult<Response> {
    let batch = CompletionBatch::decode_bounded(request.body).map_err(ApiError::bad_request)?;
    let node = request.node;
    let completion_hashes = batch.hashes();
    if !verify_batch(node, api.deployment, &completion_hashes, &batch.signature) {
        let detail = "the batch's signature does not match its completions";
        return Err(ApiError::unauthorized(Problem::BAD_SIGNATURE, detail));
    }
    let signature =
        BatchSignature { id: Uuid::now_v7(), node, completion_hashes, signature: batch.signature };
    let verdicts = api.settler.complete(signature, batch.completions).await?;
    Ok(([(header::CONTENT_TYPE, "application/x-protobuf")], Verdicts { verdicts }.encode_to_vec())
        .into_response())
}

impl ApiState {
    /// A node may read only what its own claims need.
    pub(super) async fn claimed_intent(&self, job: JobId, node: NodeId) -> ApiResult<ClaimedIntent> {
        let no_claim = || {
            ApiError::new(StatusCode::NOT_FOUND, Problem::NO_CLAIM, "this node has no open claim on that job")
        };
        let find = || async { intents::claimed(&mut *self.store.read().await?, job, node).await };
        self.queues.serve(Errand::Other, find).await?.ok_or_else(no_claim)
    }
}
