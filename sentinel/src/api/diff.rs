//! Two jobs side by side.

use anyhow::Context;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use muster_engine::{JobResult, Planner};
use muster_protocol::api::JobStatus;
use muster_protocol::{JobId, Problem};
use muster_source::{Diff, Side};
use tokio::task::spawn_blocking;

use super::error::{ApiError, ApiResult};
use super::extract::Path;
use super::jobs::{JSON, unread};
use super::{Api, ApiState};
use crate::spool::Spool;
use crate::store::tokens::Owner;
use crate::store::views::JobView;

struct Completed {
    intent: Bytes,
    result: Spool,
    planner: Option<Planner>,
}

/// Compare two completed jobs
///
/// It gives the keys in which `other` differs from this job, and each figure's change with its 95% interval.
#[utoipa::path(get, path = "/v1/jobs/{id}/diff/{other}", operation_id = "diff_jobs", security(("token" = [])),
    params(("id" = JobId, Path), ("other" = JobId, Path)),
    responses((status = 200, body = Diff), (status = 409, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn diff(
    State(api): State<Api>,
    owner: Owner,
    Path((id, other)): Path<(JobId, JobId)>,
) -> ApiResult<Response> {
    let before = api.view(owner, id).await?;
    let after = api.view(owner, other).await?;
    let _room = api.files.room_in_memory().await;
    let before = api.completed(&before).await?;
    let after = api.completed(&after).await?;
    let json =
        spawn_blocking(move || compare(&before, &after)).await.context("cannot compare two jobs")??;
    Ok((JSON, json).into_response())
}

fn compare(before: &Completed, after: &Completed) -> anyhow::Result<Spool> {
    let was: JobResult = serde_json::from_slice(&before.result.whole()?)?;
    let is: JobResult = serde_json::from_slice(&after.result.whole()?)?;
    let diff = Diff::of(before.side(&was)?, after.side(&is)?)?;
    Ok(Spool::of(&serde_json::to_vec(&diff)?)?)
}

impl Completed {
    fn side<'a>(&'a self, result: &'a JobResult) -> anyhow::Result<Side<'a>> {
        Ok(Side { intent: str::from_utf8(&self.intent)?, result, planner: self.planner.as_ref() })
    }
}

impl ApiState {
    async fn completed(&self, JobView { job, state, .. }: &JobView) -> ApiResult<Completed> {
        if job.status != JobStatus::Completed {
            let detail = format!("only completed jobs can be compared, and {} is {}", job.id, job.status);
            return Err(ApiError::new(StatusCode::CONFLICT, "job_not_completed", detail));
        }
        let state = state.as_ref().ok_or_else(unread)?;
        Ok(Completed {
            intent: self.intents.canonical(state.terms.intent_hash).await?,
            result: self.results.latest(job, state).await?.context("a completed job has no result")?,
            planner: self.planners.finished(state).await?,
        })
    }
}
