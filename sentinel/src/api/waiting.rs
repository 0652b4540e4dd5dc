//! Says why no node works on a job.

use muster_protocol::api::Job;
use muster_sentinel_core::JobState;

use crate::store::Db;
use crate::store::views::{self, Capability, JOBS_AHEAD_MAX, JobView};

pub(super) async fn explain(db: &mut Db, views: Vec<JobView>) -> sqlx::Result<Vec<Job>> {
    let waits = |view: &JobView| !view.job.status.has_ended() && !view.has_live_claims;
    let online = if views.iter().any(waits) { views::capabilities(db).await? } else { Vec::new() };
    let mut jobs = Vec::new();
    for view in views {
        let waiting = match &view.state {
            _ if !waits(&view) => None,
            None => Some("no sentinel has read it yet".to_owned()),
            Some(job) if !job.has_work => None,
            Some(job) => Some(match missing(job, &online) {
                Some(reason) => reason,
                None => queue_position(views::jobs_ahead(db, job).await?),
            }),
        };
        jobs.push(Job { waiting, ..view.job });
    }
    Ok(jobs)
}

fn missing(job: &JobState, online: &[Capability]) -> Option<String> {
    let (version, needs_trust) = (&job.terms.engine_version, job.terms.needs_trust);
    let allowed: Vec<_> = online.iter().filter(|nodes| !needs_trust || nodes.owner_id == job.owner).collect();
    let model = |version: &str| version.split('/').next().map(str::to_owned);
    let mut found: Vec<_> = allowed.iter().map(|nodes| nodes.engine_version.as_str()).collect();
    found.retain(|found| model(found) == model(version));
    found.dedup();

    if allowed.iter().any(|nodes| nodes.engine_version == *version && nodes.takes_work) {
        None
    } else if online.is_empty() {
        Some("no node is online".to_owned())
    } else if found.contains(&version.as_str()) {
        Some(
            "every node that could run it is draining, paused or benched; `muster nodes` says why".to_owned(),
        )
    } else if needs_trust && found.is_empty() {
        Some("none of its owner's nodes allows commands; start one with --allow-commands".to_owned())
    } else {
        let found = if found.is_empty() { "none of that model".to_owned() } else { found.join(", ") };
        Some(format!("no node has engine version {version}; those online have {found}"))
    }
}

fn queue_position(ahead: i64) -> String {
    match ahead {
        0 => "it is first in its owner's queue, and waits for a free slot".to_owned(),
        JOBS_AHEAD_MAX => format!("it is behind {ahead} or more jobs in its owner's queue"),
        _ => format!("it is number {} in its owner's queue", ahead + 1),
    }
}
