//! Following a job until it ends.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use futures_util::{StreamExt, stream};
use muster_beacon::{Channel, Subscription};
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobUpdate};
use tokio::time::timeout;

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::Path;
use crate::store::tokens::{self, Credential};
use crate::store::views::JobView;

/// A watcher hears of progress this often, whichever sentinel made it, and of an end at this one at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
const WAIT_SECS_MAX: f64 = 300.0;

/// Follow a job
///
/// Server-sent events, each a whole `Job`: one at once, then one for each change, until the job ends.
#[utoipa::path(get, path = "/v1/jobs/{id}/events", operation_id = "follow_job", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Job, content_type = "text/event-stream")))]
pub(super) async fn events(
    State(api): State<Api>,
    caller: Credential,
    Path(id): Path<JobId>,
) -> ApiResult<Response> {
    // Subscribed before the first read, so that no ending falls between the two.
    let updates = api.beacon.subscribe(&[Channel::Job(id)]);
    let first = api.job(caller.owner, id).await?;
    let open = api.streams.open_for_user(caller).await?;
    let changes = stream::unfold((api, updates, first.clone()), move |(api, mut updates, last)| async move {
        while !last.status.has_ended() {
            next_look(&mut updates).await;
            let job = api.job(caller.owner, id).await.ok()?;
            if job != last {
                let inactive =
                    tokens::inactive_among(&mut *api.store.read().await.ok()?, &[caller.token]).await.ok()?;
                return inactive.is_empty().then(|| (job.clone(), (api, updates, job)));
            }
        }
        None
    });
    let jobs = stream::iter([first]).chain(changes);
    Ok(open.respond(jobs.map(|job| Event::default().json_data(job).unwrap_or_default())))
}

/// The job as it ended, or as it stands after `secs`.
pub(super) async fn view_once_ended(
    api: &Api,
    caller: Option<Credential>,
    id: JobId,
    secs: f64,
) -> ApiResult<JobView> {
    if !(0.0..=WAIT_SECS_MAX).contains(&secs) {
        return Err(ApiError::bad_request(format!("`wait` is in seconds, from 0 to {WAIT_SECS_MAX}")));
    }
    let caller = caller.ok_or_else(|| ApiError::bad_request("a read-only link cannot `wait`"))?;
    let mut updates = api.beacon.subscribe(&[Channel::Job(id)]);
    let mut view = api.view(caller.owner, id).await?;
    if view.job.status.has_ended() {
        return Ok(view);
    }
    let open = api.streams.open_for_user(caller).await?;
    let follow = async {
        while !view.job.status.has_ended() {
            next_look(&mut updates).await;
            view = api.view(caller.owner, id).await?;
        }
        Ok(view)
    };
    let cut_short = "the sentinel is stopping, or the token has ended; ask again";
    tokio::select! {
        ended = follow => ended,
        () = tokio::time::sleep(Duration::from_secs_f64(secs)) => api.view(caller.owner, id).await,
        () = open.ended() => Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "wait_cut_short", cut_short)),
    }
}

/// Waits until the job is worth reading again.
async fn next_look(updates: &mut Subscription) {
    let goes_on =
        |json: &[u8]| serde_json::from_slice(json).is_ok_and(|update: JobUpdate| !update.status.has_ended());
    let end = async { while updates.next().await.is_some_and(|json| goes_on(&json)) {} };
    drop(timeout(WATCH_INTERVAL, end).await);
}
