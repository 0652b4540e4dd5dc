//! Says why no node works on a job.

use muster_protocol::api::Job;
use muster_sentinel_core::{JobState, Role};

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
            Some(job) => Some(why_waiting(db, job, &online).await?),
        };
        jobs.push(Job { waiting, ..view.job });
    }
    Ok(jobs)
}

async fn why_waiting(db: &mut Db, job: &JobState, online: &[Capability]) -> sqlx::Result<String> {
    let (version, terms) = (&job.terms.engine_version, &job.terms);
    let allowed: Vec<_> = online.iter().filter(|nodes| nodes.standing.role(job).is_some()).collect();
    let ready: Vec<_> =
        allowed.iter().filter(|nodes| nodes.engine_version == *version && nodes.takes_work).collect();

    let has_auditor = ready.iter().any(|nodes| nodes.standing.role(job) != Some(Role::Stranger));
    let auditors = "one of its owner's nodes or a trusted one with --share, and none is taking work";
    if !has_auditor && job.audits_open > 0 {
        return Ok(format!(
            "{} of strangers' chunks wait for an auditor: that takes {auditors}",
            job.audits_open
        ));
    }
    if !has_auditor && terms.is_audited() && views::is_disputed(db, job.id).await? {
        return Ok(format!("a stranger failed a chunk, and it waits for an auditor: that takes {auditors}"));
    }
    if ready.iter().any(|nodes| !nodes.standing.is_audit_only || job.audits_open > 0) {
        return Ok(queue_position(views::jobs_ahead(db, job).await?));
    }

    let model = |version: &str| version.split('/').next().map(str::to_owned);
    let mut found: Vec<_> = allowed.iter().map(|nodes| nodes.engine_version.as_str()).collect();
    found.retain(|found| model(found) == model(version));
    found.dedup();
    let others_share =
        online.iter().any(|nodes| nodes.standing.shares && nodes.standing.quarantines.is_empty());
    let reason = match found.as_slice() {
        _ if online.is_empty() => "no node is online",
        _ if !ready.is_empty() => "every node that could run it does only audits",
        _ if found.contains(&version.as_str()) => {
            "every node that could run it is draining, paused or benched; `muster nodes` says why"
        }
        [] if terms.needs_trust => {
            "none of its owner's nodes allows commands; start one with --allow-commands"
        }
        _ if allowed.is_empty() && others_share && !terms.schedule.strangers => {
            "only strangers' nodes are on offer; `strangers = true` under [schedule] lets them read and run a job"
        }
        _ if allowed.is_empty() => {
            "none of its owner's nodes is online, and no other may run it: that takes --share"
        }
        [] => &format!("no node has engine version {version}; those online have none of that model"),
        _ => &format!("no node has engine version {version}; those online have {}", found.join(", ")),
    };
    Ok(reason.to_owned())
}

fn queue_position(ahead: i64) -> String {
    match ahead {
        0 => "it is first in its owner's queue, and waits for a free slot".to_owned(),
        JOBS_AHEAD_MAX => format!("it is behind {ahead} or more jobs in its owner's queue"),
        _ => format!("it is number {} in its owner's queue", ahead + 1),
    }
}
