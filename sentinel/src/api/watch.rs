//! Following a job until it ends.

use std::pin::pin;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use futures_util::{StreamExt, stream};
use muster_beacon::{Channel, Subscription};
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobStatus, JobUpdate};
use tokio::time::{Instant, sleep, timeout};

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::Path;
use super::links::Reader;
use crate::store::jobs;
use crate::store::tokens::{self, Credential};
use crate::store::views::JobView;

/// A watcher hears of progress this often, whichever sentinel made it, and of the end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// An end on another sentinel is found by looking: after a fifth of the time waited so far, up to this.
const LOOK_INTERVAL_MAX: Duration = Duration::from_secs(1);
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
    let owner = caller.owner;
    // Subscribed before the first read, so that no ending falls between the two.
    let updates = api.scheduler.beacon.subscribe(&[Channel::Job(id)]);
    let first = api.job(owner, id).await?;
    let open = api.open_user_stream(caller).await?;
    let state = (api.clone(), updates, first.clone());
    let changes = stream::unfold(state, move |(api, mut updates, last)| async move {
        while !last.status.has_ended() {
            drop(timeout(WATCH_INTERVAL, hears_of_end(&mut updates)).await);
            let job = api.job(owner, id).await.ok()?;
            if job != last {
                let inactive =
                    tokens::inactive_among(&mut *api.db().await.ok()?, &[caller.token]).await.ok()?;
                return inactive.is_empty().then(|| (job.clone(), (api, updates, job)));
            }
        }
        None
    });
    let jobs = stream::iter([first]).chain(changes);
    Ok(api.event_stream(open, jobs.map(|job| Event::default().json_data(job).unwrap_or_default())))
}

impl Api {
    /// The job as it ended, or as it stands after `secs`.
    pub(super) async fn view_once_ended(&self, reader: Reader, id: JobId, secs: f64) -> ApiResult<JobView> {
        if !(0.0..=WAIT_SECS_MAX).contains(&secs) {
            return Err(ApiError::bad_request(format!("`wait` is in seconds, from 0 to {WAIT_SECS_MAX}")));
        }
        let caller =
            reader.credential.ok_or_else(|| ApiError::bad_request("a read-only link cannot `wait`"))?;
        let mut updates = self.scheduler.beacon.subscribe(&[Channel::Job(id)]);
        let mut view = self.view(caller.owner, id).await?;
        if view.job.status.has_ended() {
            return Ok(view);
        }
        let has_strangers = view.state.as_ref().is_none_or(|job| job.terms.schedule.strangers);
        let mut stream_ends = pin!(self.open_user_stream(caller).await?.ended());
        let (started, mut time_is_up) = (Instant::now(), pin!(sleep(Duration::from_secs_f64(secs))));
        loop {
            let look_interval = (started.elapsed() / 5).clamp(WATCH_INTERVAL, LOOK_INTERVAL_MAX);
            tokio::select! {
                heard = timeout(look_interval, hears_of_end(&mut updates)) => match heard {
                    // Without strangers there are no flags and no revisions, so nothing else is worth reading.
                    Ok(Some(JobStatus::Completed)) if !has_strangers => {
                        view.job.status = JobStatus::Completed;
                        return Ok(view);
                    }
                    _ if jobs::ended_among(&mut *self.db().await?, &[id]).await?.is_empty() => {}
                    _ => break,
                },
                () = &mut time_is_up => break,
                () = &mut stream_ends => return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "wait_cut_short", "the sentinel is stopping, or the token has ended; ask again")),
            }
        }
        self.view(caller.owner, id).await
    }
}

async fn hears_of_end(updates: &mut Subscription) -> Option<JobStatus> {
    loop {
        match serde_json::from_slice::<JobUpdate>(&updates.next().await?) {
            Ok(update) if update.status.has_ended() => return Some(update.status),
            _ => {}
        }
    }
}
