//! Jobs and nodes.

use std::time::Duration;

use indicatif::HumanDuration;
use muster_protocol::api::{Contribution, Job, JobStatus, Node};

use super::digits::count;
use super::table::table;

const TIME: &str = "%Y-%m-%d %H:%M:%S";

pub(crate) fn job(job: &Job) -> String {
    let progress = &job.progress;
    let ceiling = (progress.ceiling > progress.planned && !job.status.has_ended()).then(|| {
        format!(" so far planned (round {}; {} at most)", progress.round + 1, count(progress.ceiling))
    });
    let eta = progress.eta_secs.and_then(|secs| Duration::try_from_secs_f64(secs).ok());
    let lines = [
        ("job", Some(job.id.to_string())),
        ("name", job.name.as_deref().map(super::printable)),
        ("status", Some(job.status.to_string())),
        (
            "flagged",
            job.flagged.then(|| "it has unaudited reports from a node that has since been caught".to_owned()),
        ),
        ("revision", (job.revision > 1).then(|| job.revision.to_string())),
        ("waiting", job.waiting.clone()),
        (
            "iterations",
            Some(format!(
                "{} of {}{}",
                count(progress.done),
                count(progress.planned),
                ceiling.unwrap_or_default()
            )),
        ),
        ("ETA", eta.map(|eta| HumanDuration(eta).to_string())),
        ("engine", job.engine_version.clone()),
        ("method", job.method.map(|method| method.to_string())),
        ("needs", (!job.features.is_empty()).then(|| job.features.join(" "))),
        ("owner", Some(job.owner.clone())),
        ("submitted", Some(format!("{} UTC", job.created_at.format(TIME)))),
        ("finished", job.finished_at.map(|time| format!("{} UTC", time.format(TIME)))),
    ];
    let lines = lines.into_iter().filter_map(|(label, value)| Some(format!("{label:<11} {}", value?)));
    let failure =
        job.failure.as_ref().map(|failure| format!("\n{}", super::failure(failure, &job.id.to_string())));
    lines.chain(failure).collect::<Vec<_>>().join("\n")
}

/// The nodes that did the most, if any did anything.
pub(crate) fn contributions(contributions: &[Contribution]) -> Option<String> {
    const ROWS_MAX: usize = 10;
    let has_strangers = contributions.iter().any(|work| work.stranger);
    let headings = ["node", "name", ">chunks", ">iterations", ">unaudited", ">audits done"];
    let columns = if has_strangers { headings.len() } else { 4 };
    let row = |work: &Contribution| {
        let counts = [work.chunks, work.iterations, work.unaudited_iterations, work.audits].map(count);
        [format!("{:.12}", work.node_id), work.node_name.clone()]
            .into_iter()
            .chain(counts)
            .take(columns)
            .collect()
    };
    let text = table(&headings[..columns], contributions.iter().take(ROWS_MAX).map(row));
    let more = (contributions.len() > ROWS_MAX)
        .then(|| format!("\nand {} more nodes", contributions.len() - ROWS_MAX));
    contributions.first().map(|_| format!("\n{text}{}", more.unwrap_or_default()))
}

pub(crate) fn jobs(jobs: &[Job]) -> String {
    if jobs.is_empty() {
        return "no jobs; `muster submit FILE` adds one".to_owned();
    }
    let row = |job: &Job| {
        let status = match job.status {
            JobStatus::Running => {
                format!("running {}%", 100 * job.progress.done / job.progress.planned.max(1))
            }
            status if job.flagged => format!("{status}, flagged"),
            status => status.to_string(),
        };
        let submitted = job.created_at.format(TIME).to_string();
        vec![
            job.id.to_string(),
            status,
            count(job.progress.done),
            submitted,
            job.owner.clone(),
            job.name.clone().unwrap_or_default(),
        ]
    };
    table(&["job", "status", ">iterations", "submitted (UTC)", "owner", "name"], jobs.iter().map(row))
}

pub(crate) fn nodes(nodes: &[Node]) -> String {
    if nodes.is_empty() {
        return "no nodes of yours or of your teams'; `muster node --url URL --join-token TOKEN` adds one.\n\
                Other people's shared nodes, which are not listed, run your jobs too, but no commands"
            .to_owned();
    }
    let row = |node: &Node| {
        let reason =
            node.reason.as_ref().map(|reason| format!(": {}", reason.replace('\n', " "))).unwrap_or_default();
        vec![
            format!("{:.12}", node.id),
            node.name.clone(),
            node.owner.clone(),
            serves(node),
            node.slots.to_string(),
            node.claims.to_string(),
            node.beacon.clone().unwrap_or_else(|| "-".to_owned()),
            node.engine_versions.join(" "),
            if node.features.is_empty() { "-".to_owned() } else { node.features.join(" ") },
            format!("{}{reason}", node.status),
        ]
    };
    table(
        &["node", "name", "owner", "serves", ">slots", ">claims", "beacon", "engines", "features", "status"],
        nodes.iter().map(row),
    )
}

/// Those whose commands it runs, if it runs any.
pub(crate) fn commanders(node: &Node) -> String {
    let teams = node.allowed_teams.iter().map(|team| format!("team {team}"));
    Vec::from_iter(["its owner".to_owned()].into_iter().chain(node.allowed_users.clone()).chain(teams))
        .join(", ")
}

fn serves(node: &Node) -> String {
    let has_grants = !(node.allowed_users.is_empty() && node.allowed_teams.is_empty());
    let whom = match (node.share, has_grants) {
        (true, true) => format!("everyone (commands: {})", commanders(node)),
        (true, false) => "everyone".to_owned(),
        (false, _) => commanders(node),
    };
    let notes = [
        (node.share && node.trusted, "trusted"),
        (node.share && node.probation > 0, "on probation"),
        (node.audit_only, "audits only"),
    ];
    notes.iter().filter(|(holds, _)| *holds).fold(whom, |text, (_, note)| format!("{text}, {note}"))
}
