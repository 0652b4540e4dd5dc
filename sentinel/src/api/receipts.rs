//! Streams a receipt in pages, holding no connection or snapshot while the client reads.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use muster_engine::Audit;
use muster_protocol::api::JobStatus;
use muster_protocol::{Hash, JobId, Problem};
use muster_receipt::{About, Artifact, Figures, Header, Line};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::{Path, Query};
use super::links::Reader;
use crate::attempt::complain;
use crate::scheduler::figures;
use crate::spool::Spool;
use crate::store::receipts::{self, Accepted, KeptWork};
use crate::store::rounds::RoundId;
use crate::store::views::JobView;
use crate::store::{Db, jobs, rounds, sources};

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(receipt))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReceiptOptions {
    /// Gives a pruned job's archive, which has no reports, in place of the 410.
    even_if_pruned: Option<bool>,
}

/// Get a completed job's receipt
///
/// JSON Lines, for `muster verify`. The last line is the result. If the job is pruned or recomputed
/// meanwhile, the response breaks off before that line.
#[utoipa::path(get, path = "/v1/jobs/{id}/receipt", operation_id = "get_receipt", security(("token" = [])),
    params(("id" = JobId, Path), ReceiptOptions),
    responses((status = 200, content_type = "application/jsonl"),
        (status = 409, body = Problem, content_type = "application/problem+json"),
        (status = 410, body = Problem, content_type = "application/problem+json")))]
async fn receipt(
    State(api): State<Api>,
    reader: Reader,
    Path(id): Path<JobId>,
    Query(options): Query<ReceiptOptions>,
) -> ApiResult<Response> {
    let JobView { job, state, .. } = api.view(reader.owner, id).await?;
    let kept = receipts::kept_work(&mut *api.store.read().await?, id).await?;
    let (JobStatus::Completed, Some(state), Some(date)) = (job.status, state, job.finished_at) else {
        return Err(not_completed(job.status));
    };
    if kept.status != JobStatus::Completed {
        return Err(not_completed(kept.status));
    }
    let is_pruned = kept.is_pruned || kept.iterations_kept < kept.iterations_planned;
    if is_pruned && options.even_if_pruned != Some(true) {
        let detail = "the job's chunks have been pruned, so it has no receipt any more; its result stays";
        return Err(ApiError::new(StatusCode::GONE, "job_pruned", detail));
    }
    let about = {
        let mut db = api.store.read().await?;
        About {
            name: job.name,
            date,
            owner: Some(job.owner),
            metric_order: jobs::notes(&mut db, id).await?.metric_order,
            audit: Audit { flagged: job.flagged, ..figures::audit(&mut db, &state, job.revision).await? },
            is_pruned,
            // A link shows the job, and not its author's comments and sheets.
            source: sources::get(&mut db, id).await?.filter(|_| reader.credential.is_some()),
        }
    };
    let intent_hash = state.terms.intent_hash;
    let header = Header {
        version: Header::VERSION,
        deployment: Some(api.deployment),
        job: Some(id),
        engine_version: state.terms.engine_version,
        method: state.terms.method,
        about: Some(about),
        intent_hash,
        intent: String::from_utf8(api.intents.canonical(intent_hash).await?.into())
            .context("an intent is not text")?,
    };
    let artifacts = header.artifacts().context("an intent is not JSON")?;
    let pages =
        Pages { api, job: id, kept, is_pruned, artifacts, last: None, iterations: 0, is_whole: false };
    let rest = stream::try_unfold(pages, async |mut pages| {
        anyhow::Ok(pages.next().await?.map(|page| (page, pages)))
    });
    let pages = stream::iter([spooled([Line::Header(header)])]).chain(rest);
    let body = pages.map_ok(|page| stream::iter(page).err_into()).try_flatten();
    let body = body.inspect_err(|error| complain("finish a receipt", error));
    let headers = [
        (header::CONTENT_TYPE, "application/jsonl".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.receipt.jsonl\"")),
    ];
    Ok((headers, Body::from_stream(body)).into_response())
}

fn not_completed(status: JobStatus) -> ApiError {
    let detail = format!("only a completed job has a receipt, and this one's status is `{status}`");
    ApiError::new(StatusCode::CONFLICT, "job_not_completed", detail)
}

/// Some whole lines, in parts.
type Page = Box<dyn Iterator<Item = std::io::Result<Vec<u8>>> + Send>;

/// All that follows the header.
struct Pages {
    api: Api,
    job: JobId,
    kept: KeptWork,
    is_pruned: bool,
    /// Those not yet sent.
    artifacts: BTreeSet<Hash>,
    last: Option<Place>,
    iterations: u64,
    is_whole: bool,
}

#[derive(Clone, Copy)]
struct Place {
    sequence: u64,
    round: u32,
    batch: Uuid,
}

impl Pages {
    async fn next(&mut self) -> anyhow::Result<Option<Page>> {
        if self.is_whole {
            return Ok(None);
        }
        ensure!(!self.api.stopping.is_cancelled(), "the sentinel is stopping");
        if let Some(hash) = self.artifacts.pop_first() {
            return Ok(Some(Box::new(Artifact::line(hash, self.api.files.get(hash).await?.parts()))));
        }
        if self.is_pruned {
            return self.result().await.map(Some);
        }
        let mut db = self.api.store.read().await?;
        let page = receipts::page(&mut db, self.job, self.last.map_or(0, |last| last.sequence)).await?;
        if !page.is_empty() {
            return spooled(self.chunks(&mut db, page).await?).map(Some);
        }
        drop(db);
        self.result().await.map(Some)
    }

    async fn chunks(&mut self, db: &mut Db, page: Vec<Accepted>) -> anyhow::Result<Vec<Line>> {
        let batches = receipts::batches(db, self.job, &page).await?;
        let mut lines = Vec::new();
        for Accepted { sequence, round, batch, entry } in page {
            let last = self.last.replace(Place { sequence, round, batch }).filter(|last| last.round == round);
            if last.is_none() {
                let mut found = rounds::get(db, &[RoundId { job: self.job, number: round }]).await?;
                lines.push(Line::Round(found.remove(&self.job).context("a round is gone")?.into()));
            }
            if last.is_none_or(|last| last.batch != batch) {
                lines.push(Line::Batch(batches.get(&batch).context("a signature is gone")?.clone()));
            }
            self.iterations += entry.variants.len() as u64 * (entry.end - entry.start);
            lines.push(Line::Chunk(entry));
        }
        Ok(lines)
    }

    /// Given only if every page was of one revision, and none had lost a report.
    async fn result(&mut self) -> anyhow::Result<Page> {
        let _room = self.api.files.room_in_memory().await;
        let result =
            receipts::result(&mut *self.api.store.read().await?, self.job, self.kept.finished_at).await?;
        let result = result.with_context(|| format!("job {} is being recomputed", self.job))?;
        let has_all = self.is_pruned || self.iterations == self.kept.iterations_planned as u64;
        ensure!(has_all, "job {} is being pruned", self.job);
        self.is_whole = true;
        let figures = Figures::of(str::from_utf8(&result.whole()?)?)?;
        spooled([Line::Result(figures)])
    }
}

fn spooled(lines: impl IntoIterator<Item = Line>) -> anyhow::Result<Page> {
    let mut bytes = Vec::new();
    lines.into_iter().for_each(|line| line.write(&mut bytes));
    Ok(Box::new(Spool::of(&bytes)?.parts()))
}
