//! The files of users' models, by content hash.

use std::io::Write;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_engine::ARTIFACT_BYTES_MAX;
use muster_protocol::{Hash, JobId, OwnerId};
use sha2::{Digest, Sha256};

use super::Api;
use super::auth::FromNode;
use super::error::{ApiError, ApiResult};
use super::extract::{Path, copy_body};
use crate::spool::Spool;
use crate::store::artifacts;
use crate::store::tokens::Owner;

/// Upload a file under its SHA-256
#[utoipa::path(put, path = "/v1/artifacts/{hash}", operation_id = "upload_artifact", security(("token" = [])),
    params(("hash" = Hash, Path)), request_body(content_type = "application/octet-stream"), responses((status = 204)))]
pub(super) async fn upload(
    State(api): State<Api>,
    owner: Owner,
    Path(hash): Path<Hash>,
    body: Body,
) -> ApiResult<StatusCode> {
    let mut contents = Spool::new();
    let mut hasher = Sha256::new();
    let keep = |part: &[u8]| {
        hasher.update(part);
        contents.write_all(part)
    };
    copy_body(body, ARTIFACT_BYTES_MAX, keep).await?;
    let found = Hash(hasher.finalize().into());
    if found != hash {
        return Err(ApiError::bad_request(format!("expected a body with the SHA-256 {hash}, found {found}")));
    }
    api.files.put(&api.limits, owner, hash, contents).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ask whether you have uploaded a file
#[utoipa::path(head, path = "/v1/artifacts/{hash}", operation_id = "find_artifact", security(("token" = [])),
    params(("hash" = Hash, Path)), responses((status = 204), (status = 404)))]
pub(super) async fn find(
    State(api): State<Api>,
    owner: Owner,
    Path(hash): Path<Hash>,
) -> ApiResult<StatusCode> {
    let exists = artifacts::exists(&mut *api.store.read().await?, hash, Some(owner.id)).await?;
    if exists { Ok(StatusCode::NO_CONTENT) } else { Err(missing(hash)) }
}

/// Download a file of yours, or of a teammate's job
#[utoipa::path(get, path = "/v1/artifacts/{hash}", operation_id = "download_artifact", security(("token" = [])),
    params(("hash" = Hash, Path)), responses((status = 200, content_type = "application/octet-stream")))]
pub(super) async fn download(
    State(api): State<Api>,
    owner: Owner,
    Path(hash): Path<Hash>,
) -> ApiResult<Response> {
    let is_shown = artifacts::is_of_teammate(&mut *api.store.read().await?, hash, owner.id).await?;
    send(&api, hash, owner.scope().filter(|_| !is_shown)).await
}

/// Download a file of a job on which this node has a claim
#[utoipa::path(get, path = "/v1/jobs/{id}/artifacts/{hash}", operation_id = "get_work_artifact", security(("node" = [])),
    params(("id" = JobId, Path), ("hash" = Hash, Path)),
    responses((status = 200, content_type = "application/octet-stream")))]
pub(super) async fn for_node(
    State(api): State<Api>,
    Path((job, hash)): Path<(JobId, Hash)>,
    request: FromNode,
) -> ApiResult<Response> {
    let intent = api.intents.find(api.claimed_intent(job, request.node).await?.hash).await?;
    if !intent.is_some_and(|intent| intent.artifacts().values().any(|needed| *needed == hash.to_string())) {
        return Err(missing(hash));
    }
    send(&api, hash, None).await
}

async fn send(api: &Api, hash: Hash, scope: Option<OwnerId>) -> ApiResult<Response> {
    if !artifacts::exists(&mut *api.store.read().await?, hash, scope).await? {
        return Err(missing(hash));
    }
    let contents = api.files.get(hash).await?;
    let headers =
        [(header::CONTENT_TYPE, "application/octet-stream"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, contents).into_response())
}

fn missing(hash: Hash) -> ApiError {
    ApiError::not_found(format!("there is no file with the hash {hash}"))
}
