use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_engine::{Extension, JOB_FILE_BYTES_MAX, JobResult, Round};
use muster_protocol::api::{Contribution, Job, JobBeacon, JobRound};
use muster_protocol::{JobId, Problem, source};
use serde::Deserialize;
use utoipa::IntoParams;

use super::error::{ApiError, ApiResult};
use super::extract::{IdempotencyKey, Path, Query, parse_json, read_body, read_json};
use super::links::Reader;
use super::{Api, ApiState, waiting, watch};
use crate::scheduler::admit::{self, Submission, Written};
use crate::scheduler::{end, extend};
use crate::store::tokens::Owner;
use crate::store::views::{self, JobView};
use crate::store::{contributions, rounds};

pub(super) const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

/// Two job files, with room for JSON's escapes.
const SUBMISSION_BYTES_MAX: usize = 6 * JOB_FILE_BYTES_MAX;

/// Submit a job
///
/// The body is a job file, as JSON or TOML, or a `Submission`. A repeat with the same `Idempotency-Key` gives the same job.
#[utoipa::path(post, path = "/v1/jobs", operation_id = "submit_job", security(("token" = [])),
    params(("Idempotency-Key" = Option<String>, Header)),
    request_body(content((Object = "application/json"), (String = "application/toml"),
        (source::Submission = "application/vnd.muster.submission+json"))),
    responses((status = 201, body = Job), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn submit(
    State(api): State<Api>,
    owner: Owner,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    headers: HeaderMap,
    body: Body,
) -> ApiResult<Response> {
    let kind = headers.get(header::CONTENT_TYPE).map(HeaderValue::as_bytes).unwrap_or_default();
    if !kind.starts_with(source::Submission::CONTENT_TYPE.as_bytes()) {
        let file = read_body(body, JOB_FILE_BYTES_MAX).await?;
        return api.admit(Submission { owner, idempotency_key, file, written: Written::TheFile }).await;
    }
    let source::Submission { job, source } = parse_json(&read_body(body, SUBMISSION_BYTES_MAX).await?)?;
    api.admit(Submission { owner, idempotency_key, file: job.into(), written: Written::Apart(source) }).await
}

/// Get a job
#[utoipa::path(get, path = "/v1/jobs/{id}", operation_id = "get_job", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Job)))]
pub(super) async fn get(
    State(api): State<Api>,
    Reader { owner, .. }: Reader,
    Path(id): Path<JobId>,
) -> ApiResult<Json<Job>> {
    api.job(owner, id).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ResultOptions {
    /// Seconds to wait for the job to end, up to 300. Meanwhile the request counts as an open event stream.
    wait: Option<f64>,
    /// Gives a failed job's provisional figures in place of the 409.
    even_if_failed: Option<bool>,
}

/// Get a job's result
///
/// Until the job completes, and if it was cancelled, the figures are provisional. A failed job answers 409,
/// unless its figures are asked for with `even_if_failed`.
#[utoipa::path(get, path = "/v1/jobs/{id}/result", operation_id = "get_result", security(("token" = [])),
    params(("id" = JobId, Path), ResultOptions),
    responses((status = 200, body = JobResult), (status = 409, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn result(
    State(api): State<Api>,
    reader: Reader,
    Path(id): Path<JobId>,
    Query(options): Query<ResultOptions>,
) -> ApiResult<Response> {
    let view = match options.wait {
        Some(secs) => watch::view_once_ended(&api, reader.credential, id, secs).await?,
        None => api.view(reader.owner, id).await?,
    };
    let is_wanted = view.job.failure.is_none() || options.even_if_failed == Some(true);
    let figures = match &view.state {
        Some(state) if is_wanted => api.results.latest(&view.job, state).await?,
        _ => None,
    };
    Ok((JSON, figures.ok_or_else(|| no_figures(&view))?).into_response())
}

fn no_figures(view: &JobView) -> ApiError {
    match &view.job.failure {
        Some(failure) => ApiError::new(
            StatusCode::CONFLICT,
            Problem::JOB_FAILED,
            format!("the job failed: {}", failure.message),
        ),
        None if view.state.is_none() => unread(),
        None => {
            let detail = "the job ended under a version that is retired, before its figures were stored";
            ApiError::new(StatusCode::CONFLICT, "job_retired", detail)
        }
    }
}

/// Get a job's intent
///
/// The canonical bytes that `intent_hash` covers. They are a job file too.
#[utoipa::path(get, path = "/v1/jobs/{id}/intent", operation_id = "get_intent", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Object)))]
pub(super) async fn intent(
    State(api): State<Api>,
    Reader { owner, .. }: Reader,
    Path(id): Path<JobId>,
) -> ApiResult<Response> {
    let hash = api.view(owner, id).await?.job.intent_hash.ok_or_else(unread)?;
    Ok((JSON, api.intents.canonical(hash).await?).into_response())
}

/// Get the round that ran an iteration
///
/// An iteration that was steered towards a rare event can be replayed only with its round's `steering`.
#[utoipa::path(get, path = "/v1/jobs/{id}/iterations/{iteration}/round", operation_id = "get_round",
    security(("token" = [])), params(("id" = JobId, Path), ("iteration" = u64, Path)),
    responses((status = 200, body = JobRound), (status = 404, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn round(
    State(api): State<Api>,
    Reader { owner, .. }: Reader,
    Path((id, iteration)): Path<(JobId, u64)>,
) -> ApiResult<Json<JobRound>> {
    api.view(owner, id).await?;
    let round = rounds::of_iteration(&mut *api.store.read().await?, id, iteration).await?;
    let missing =
        || ApiError::not_found(format!("the job has not run iteration {iteration}, or has been pruned"));
    let Round { number, variants, start, end, steering } = round.ok_or_else(missing)?;
    Ok(Json(JobRound { number, variants, start, end, steering }))
}

/// Cancel a job
///
/// A job that has already ended stays as it is.
#[utoipa::path(post, path = "/v1/jobs/{id}/cancel", operation_id = "cancel_job", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Job)))]
pub(super) async fn cancel(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
) -> ApiResult<Json<Job>> {
    api.view_own(owner, id).await?;
    end::cancel(&api.store, &api.announcer, id).await?;
    api.job(owner, id).await.map(Json)
}

/// Extend a completed job
///
/// It goes on from the work that is done, under the same id and as its next revision. A tournament cannot be extended.
#[utoipa::path(post, path = "/v1/jobs/{id}/extend", operation_id = "extend_job", security(("token" = [])),
    params(("id" = JobId, Path)), request_body = Extension,
    responses((status = 200, body = Job), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn extend(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
    body: Body,
) -> ApiResult<Json<Job>> {
    let extension = read_json(body).await?;
    let job = api.view_own(owner, id).await?.state.ok_or_else(unread)?;
    let request = extend::Request { owner, extension };
    extend::extend(&api.store, &api.intents, &api.announcer, &api.limits, &job, request).await?;
    api.job(owner, id).await.map(Json)
}

/// Delete a job that has ended
///
/// Its results go for good, and so do its intent and files unless another job needs them.
#[utoipa::path(delete, path = "/v1/jobs/{id}", operation_id = "delete_job", security(("token" = [])),
    params(("id" = JobId, Path)),
    responses((status = 204), (status = 409, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn delete(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
) -> ApiResult<StatusCode> {
    api.view_own(owner, id).await?;
    if !end::delete(&api.store, id).await? {
        let detail = format!("job {id} has not ended; cancel it first");
        return Err(ApiError::new(StatusCode::CONFLICT, "job_not_ended", detail));
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Get tokens for a job's channel on Centrifugo
///
/// Each publication has the job's `id`, `status` and `progress`. With another beacon, use `events`.
#[utoipa::path(get, path = "/v1/jobs/{id}/beacon", operation_id = "get_job_beacon", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = JobBeacon)))]
pub(super) async fn beacon(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
) -> ApiResult<Json<JobBeacon>> {
    api.view(owner, id).await?;
    let access = api.beacon.job_access(owner.id, id, api.clock.now().timestamp());
    let detail = "this deployment's beacon is not Centrifugo; follow the job's `events` instead";
    access.map(Json).ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "no_client_beacon", detail))
}

/// List what each node did for a job
///
/// Only an admin and its owner see a node's name. To others it is empty.
#[utoipa::path(get, path = "/v1/jobs/{id}/contributions", operation_id = "list_contributions", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Vec<Contribution>)))]
pub(super) async fn contributions(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
) -> ApiResult<Json<Vec<Contribution>>> {
    api.view(owner, id).await?;
    Ok(Json(contributions::of_job(&mut *api.store.read().await?, id, owner.scope()).await?))
}

impl ApiState {
    pub(super) async fn admit(&self, submission: Submission) -> ApiResult<Response> {
        let owner = submission.owner;
        let id =
            admit::submit(&self.store, &self.intents, &self.files, &self.announcer, &self.limits, submission)
                .await?;
        let location = [(header::LOCATION, format!("/v1/jobs/{id}"))];
        Ok((StatusCode::CREATED, location, Json(self.job(owner, id).await?)).into_response())
    }

    /// For whoever would change the job. A teammate may only look.
    pub(super) async fn view_own(&self, owner: Owner, id: JobId) -> ApiResult<JobView> {
        let view = self.view(owner, id).await?;
        if owner.is_admin || view.owner == owner.id {
            return Ok(view);
        }
        let detail = format!("job {id} is {}'s, and only they or an admin may change it", view.job.owner);
        Err(ApiError::new(StatusCode::FORBIDDEN, "not_owner", detail))
    }

    /// The job of someone who is no teammate is not found, so that ids tell nothing.
    pub(super) async fn view(&self, owner: Owner, id: JobId) -> ApiResult<JobView> {
        let view = views::job(&mut *self.store.read().await?, id, owner.scope()).await?;
        view.ok_or_else(|| no_job(id))
    }

    pub(super) async fn job(&self, owner: Owner, id: JobId) -> ApiResult<Job> {
        let mut db = self.store.read().await?;
        let view = views::job(&mut db, id, owner.scope()).await?.ok_or_else(|| no_job(id))?;
        Ok(waiting::explain(&mut db, vec![view]).await?.remove(0))
    }
}

fn no_job(id: JobId) -> ApiError {
    ApiError::not_found(format!("there is no job {id}"))
}

pub(super) fn unread() -> ApiError {
    ApiError::new(StatusCode::CONFLICT, "job_unread", "the job's file has not been read")
}
