//! What follows a failed audit: new revisions of flagged jobs, and the end of a quarantine.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use muster_engine::JobResult;
use muster_protocol::api::Job;
use muster_protocol::{JobId, NodeId};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Api;
use super::auth::Admin;
use super::error::{ApiError, ApiResult};
use super::extract::Path;
use super::jobs::JSON;
use crate::scheduler::withdraw;
use crate::store::quarantines;
use crate::store::tokens::Owner;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(recompute)).routes(routes!(revision)).routes(routes!(reinstate))
}

/// Recompute a flagged job as its next revision
///
/// The job runs again under the same id, for the doubted chunks only unless it has been pruned.
/// A job that is not both completed and flagged stays as it is.
#[utoipa::path(post, path = "/v1/jobs/{id}/recompute", operation_id = "recompute_job", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Job)))]
async fn recompute(State(api): State<Api>, owner: Owner, Path(id): Path<JobId>) -> ApiResult<Json<Job>> {
    if let Some(job) = api.view_own(owner, id).await?.state {
        withdraw::recompute(&api.store, &api.intents, &api.announcer, &job).await?;
    }
    api.job(owner, id).await.map(Json)
}

/// Get the result of one of a job's revisions
#[utoipa::path(get, path = "/v1/jobs/{id}/revisions/{revision}", operation_id = "get_revision", security(("token" = [])),
    params(("id" = JobId, Path), ("revision" = u32, Path)), responses((status = 200, body = JobResult)))]
async fn revision(
    State(api): State<Api>,
    owner: Owner,
    Path((id, revision)): Path<(JobId, u32)>,
) -> ApiResult<Response> {
    let view = api.view(owner, id).await?;
    let missing = || ApiError::not_found(format!("job {id} has no result for revision {revision}"));
    let stored = api.results.of_revision(&view.job, &view.state.ok_or_else(missing)?, revision).await?;
    Ok((JSON, stored.ok_or_else(missing)?).into_response())
}

/// End a node's quarantine, as an admin
///
/// It starts on probation again. Jobs that were flagged stay so.
#[utoipa::path(post, path = "/v1/nodes/{id}/reinstate", operation_id = "reinstate_node", security(("token" = [])),
    params(("id" = NodeId, Path)), responses((status = 204)))]
async fn reinstate(State(api): State<Api>, _: Admin, Path(id): Path<NodeId>) -> ApiResult<StatusCode> {
    if !api.store.write(async |db| quarantines::lift(db, id).await).await? {
        return Err(ApiError::not_found(format!("there is no node {id}")));
    }
    Ok(StatusCode::NO_CONTENT)
}
