//! Jobs as job files again: to read, or to run anew with changes.

use std::sync::Arc;

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use muster_engine::{Document, InputError, JobFile, MODELS, Setting};
use muster_protocol::api::Job;
use muster_protocol::source::{Rerun, RestoredJob, Source};
use muster_protocol::{JobId, Problem};
use muster_source::{Contents, KeptFiles, StoredJob};
use tokio::task::spawn_blocking;

use super::error::{ApiError, ApiResult};
use super::extract::{IdempotencyKey, Path, read_json};
use super::jobs::unread;
use super::{Api, ApiState};
use crate::refusal::Refusal;
use crate::scheduler::admit::{Submission, Written};
use crate::store::tokens::Owner;
use crate::store::views::JobView;
use crate::store::{jobs, sources};

/// Each is held against all the others.
const SETTINGS_MAX: usize = 1000;

struct Restored {
    job: RestoredJob,
    /// Of the files that are written into the job file.
    contents: Contents,
}

/// Get a job's file as it was submitted
///
/// Whatever flags, settings or extensions changed is written into it, so that with its `files` it gives the job's
/// intent. Each of those is at `/v1/artifacts/{hash}`.
#[utoipa::path(get, path = "/v1/jobs/{id}/source", operation_id = "get_source", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = RestoredJob)))]
pub(super) async fn source(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
) -> ApiResult<Json<RestoredJob>> {
    let view = api.view(owner, id).await?;
    let _room = api.files.room_in_memory().await;
    Ok(Json(api.restore(&view).await?.job))
}

/// Submit a job again, with changes
///
/// The new job is the caller's. A repeat with the same `Idempotency-Key` gives the same job.
#[utoipa::path(post, path = "/v1/jobs/{id}/rerun", operation_id = "rerun_job", security(("token" = [])),
    params(("id" = JobId, Path), ("Idempotency-Key" = Option<String>, Header)), request_body = Rerun,
    responses((status = 201, body = Job), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn rerun(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<JobId>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    body: Body,
) -> ApiResult<Response> {
    let view = api.view(owner, id).await?;
    let Rerun { set, allow_commands } = read_json(body).await?;
    let settings = read_settings(&set)?;
    let runs_program = view.state.as_ref().is_some_and(|job| job.terms.needs_trust);
    if runs_program && view.owner != owner.id && !allow_commands {
        let detail =
            format!("this would run a program of {}'s as your own; add --allow-commands", view.job.owner);
        return Err(ApiError::new(StatusCode::FORBIDDEN, "needs_allow_commands", detail));
    }
    let room = api.files.room_in_memory().await;
    let Restored { job: RestoredJob { mut source, .. }, contents } = api.restore(&view).await?;
    let hashes = Vec::from_iter(source.files.values().copied());
    let read = spawn_blocking(move || {
        let file = read_with(&source, &contents, &settings)?;
        source.files.retain(|_, hash| contents.contains_key(&hash.to_string()));
        Ok(Submission { owner, idempotency_key, file: file.into(), written: Written::Apart(Some(source)) })
    });
    let submission =
        read.await.map_err(Refusal::from)?.map_err(|error: InputError| Refusal::BadJobFile(error.into()))?;
    drop(room);
    api.files.adopt(&api.limits, owner, &hashes).await?;
    api.admit(submission).await
}

fn read_settings(texts: &[String]) -> ApiResult<Vec<Setting>> {
    if texts.len() > SETTINGS_MAX {
        return Err(ApiError::bad_request(format!("`set` may have {SETTINGS_MAX} items at most")));
    }
    let read = |text: &String| {
        text.parse().map_err(|reason| ApiError::bad_request(format!("{text:.200}: {reason}")))
    };
    texts.iter().map(read).collect()
}

/// Gives the job file that runs.
fn read_with(source: &Source, contents: &Contents, settings: &[Setting]) -> Result<String, InputError> {
    let document = Document::decode(source.text.as_bytes())?.with_settings(settings);
    let job = JobFile::read(&document, MODELS, &mut KeptFiles { hashes: &source.files, contents })?;
    Ok(job.json().to_owned())
}

impl ApiState {
    /// The caller has made room in memory.
    async fn restore(&self, view: &JobView) -> ApiResult<Restored> {
        let state = view.state.as_ref().ok_or_else(unread)?;
        let source = sources::get(&mut *self.store.read().await?, state.id).await?;
        let metric_order = jobs::notes(&mut *self.store.read().await?, state.id).await?.metric_order;
        let intent = self.intents.canonical(state.terms.intent_hash).await?;
        let mut contents = Contents::new();
        for &hash in source.iter().flat_map(|source| source.files.values()) {
            let bytes = self.files.get(hash).await?.whole().context("cannot read a file")?;
            contents.insert(hash.to_string(), Arc::from(bytes));
        }
        let name = view.job.name.clone();
        let schedule = Some(state.terms.schedule);
        let restored = spawn_blocking(move || {
            let intent = str::from_utf8(&intent)?;
            let name = name.as_deref();
            let source = source.as_ref();
            let stored = StoredJob {
                intent,
                name,
                schedule,
                metric_order: &metric_order,
                source,
                contents: &contents,
            };
            anyhow::Ok(Restored { job: stored.restore(MODELS)?, contents })
        });
        Ok(restored.await.map_err(Refusal::from)??)
    }
}
