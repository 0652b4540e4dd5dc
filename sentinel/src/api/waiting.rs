//! Says why no node works on a job.

use std::collections::BTreeSet;

use muster_protocol::api::Job;
use muster_sentinel_core::{Age, JobState, JobTerms, Role};

use crate::store::Db;
use crate::store::grants::{self, Host};
use crate::store::owners::usage;
use crate::store::views::{self, Capability, JOBS_AHEAD_MAX, JobView};

pub(super) async fn explain(db: &mut Db, views: Vec<JobView>) -> sqlx::Result<Vec<Job>> {
    let waits = |view: &JobView| !view.job.status.has_ended() && !view.has_live_claims;
    let online = if views.iter().any(waits) { views::capabilities(db).await? } else { Vec::new() };
    let mut jobs = Vec::new();
    for view in views {
        let waiting = match &view.state {
            _ if !waits(&view) => None,
            None => Some("no sentinel has read it yet".to_owned()),
            Some(job) => match job.terms.age() {
                Age::Later(version) => Some(format!("it waits for a newer sentinel, with {version}")),
                Age::Retired(version) => {
                    Some(format!("it is about to start again, because {version} is retired"))
                }
                Age::Current if job.has_work => Some(why_waiting(db, job, &online).await?),
                Age::Current => None,
            },
        };
        jobs.push(Job { waiting, ..view.job });
    }
    Ok(jobs)
}

async fn why_waiting(db: &mut Db, job: &JobState, online: &[Capability]) -> sqlx::Result<String> {
    if let Some(owner) = usage::name_if_capped(db, job.owner).await? {
        return Ok(format!(
            "{owner} has used this month's CPU time; an admin can raise it with `muster user cap {owner} HOURS`"
        ));
    }
    let version = &job.terms.engine_version;
    let terms = &job.terms;
    let allowed: Vec<_> = online.iter().filter(|nodes| nodes.trust.role(job).is_some()).collect();
    let able: Vec<_> = allowed.iter().filter(|nodes| nodes.abilities.can_run(terms)).collect();
    let ready: Vec<_> = able.iter().filter(|nodes| nodes.takes_work).collect();

    let has_auditor = ready.iter().any(|nodes| nodes.trust.role(job) != Some(Role::Stranger));
    let own_or_trusted =
        allowed.iter().copied().filter(|nodes| nodes.trust.role(job) != Some(Role::Stranger));
    let auditors = newer_node(terms, own_or_trusted).unwrap_or_else(|| {
        "one of its owner's nodes or a trusted one with --share, and none is taking work".to_owned()
    });
    if !has_auditor && job.audits_open > 0 {
        return Ok(format!(
            "{} of strangers' chunks wait for an auditor: that takes {auditors}",
            job.audits_open
        ));
    }
    if !has_auditor && terms.is_audited() && views::is_disputed(db, job.id).await? {
        return Ok(format!("a stranger failed a chunk, and it waits for an auditor: that takes {auditors}"));
    }
    if ready.iter().any(|nodes| !nodes.trust.is_audit_only || job.audits_open > 0) {
        return Ok(queue_position(views::jobs_ahead(db, job).await?));
    }

    if let Some(node) = newer_node(terms, allowed.iter().copied()) {
        return Ok(format!("it waits for {node}"));
    }

    let model = |version: &str| version.split('/').next().map(str::to_owned);
    let stated = allowed.iter().flat_map(|nodes| &nodes.abilities.engine_versions).map(String::as_str);
    let found = Vec::from_iter(BTreeSet::from_iter(stated.filter(|found| model(found) == model(version))));
    let others_share = online.iter().any(|nodes| nodes.trust.shares && nodes.trust.quarantines.is_empty());
    let reason = match found.as_slice() {
        _ if online.is_empty() => "no node is online",
        _ if able.iter().any(|nodes| nodes.is_full) => {
            "worlds hold every slot that could run it; pause or delete one, or add a node"
        }
        _ if !ready.is_empty() => "every node that could run it does only audits",
        _ if !able.is_empty() => {
            "every node that could run it is draining, paused or benched; `muster nodes` says why"
        }
        [] if terms.needs_trust => &whom_to_ask(&grants::hosts_for(db, job).await?),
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

/// For a job that runs commands.
fn whom_to_ask(hosts: &[Host]) -> String {
    let ask = |Host { node, owner, asker, has_engine, is_granted }: &Host| {
        let allow = format!("run `muster allow {node:.12} --user {asker}`");
        match (has_engine, is_granted) {
            (true, _) => format!(", or ask {owner} to {allow}"),
            (false, true) => format!(", or ask {owner} to restart node {node:.12} with that flag"),
            (false, false) => {
                format!(", or ask {owner} to restart node {node:.12} with that flag and to {allow}")
            }
        }
    };
    "none of its owner's nodes allows commands; start one with --allow-commands".to_owned()
        + &String::from_iter(hosts.iter().map(ask))
}

/// Says what is wanted, if some of the nodes have the job's engine version, and none of those all its features.
fn newer_node<'a>(terms: &JobTerms, nodes: impl Iterator<Item = &'a Capability>) -> Option<String> {
    let lacked_by = |nodes: &Capability| {
        Vec::from_iter(
            terms.features.iter().map(String::as_str).filter(|feature| !nodes.abilities.has(feature)),
        )
    };
    let fewest =
        nodes.filter(|nodes| nodes.abilities.has_engine_of(terms)).map(lacked_by).min_by_key(Vec::len)?;
    (!fewest.is_empty()).then(|| format!("a newer node, with `{}`: upgrade one", fewest.join("` and `")))
}

fn queue_position(ahead: i64) -> String {
    match ahead {
        0 => "it is first in its owner's queue, and waits for a free slot".to_owned(),
        JOBS_AHEAD_MAX => format!("it is behind {ahead} or more jobs in its owner's queue"),
        _ => format!("it is number {} in its owner's queue", ahead + 1),
    }
}
