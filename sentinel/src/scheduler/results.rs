//! Results as their owners get them: the planner's figures, and how far they rest on strangers.

use std::collections::BTreeMap;

use muster_engine::{Failure, JobResult, Planner, Stopped};
use muster_protocol::api::{Job, JobStatus};
use muster_sentinel_core::{Age, JobState, Version};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use tokio::task::spawn_blocking;

use super::{Intents, totals};
use crate::store::{Db, Store, contributions, jobs, results};

const FAILED: &str =
    "the job failed, so these figures leave out the chunks that failed or never ran, and may lean one way";

/// The stored result of one of the job's revisions, as JSON. Only a flagged one is ever followed by another.
pub(crate) async fn of_revision(store: &Store, job: &Job, revision: u32) -> anyhow::Result<Option<String>> {
    let stored = results::get(&mut *store.read().await?, job.id, revision).await?;
    Ok(stored.map(|json| flag_if_doubted(json, job, revision)).transpose()?)
}

/// The job's result or else its figures so far, as JSON. None if it ended under a retired version with neither,
/// or if its failure voids them.
pub(crate) async fn figures(
    store: &Store,
    intents: &Intents,
    job: &Job,
    state: &JobState,
) -> anyhow::Result<Option<String>> {
    let stored = match &job.failure {
        Some(failure) if Failure::voids_figures(&failure.message) => return Ok(None),
        Some(_) => results::of_failed(&mut *store.read().await?, job.id).await?,
        None => results::get(&mut *store.read().await?, job.id, job.revision).await?,
    };
    let json = if stored.is_some() { stored } else { figures_so_far(store, intents, state).await? };
    Ok(json.map(|json| flag_if_doubted(json, job, job.revision)).transpose()?)
}

/// Stores a cancelled or failed job's figures, while there are reports and a planner to make them from.
pub(super) async fn keep_figures(store: &Store, intents: &Intents, job: &JobState) -> anyhow::Result<()> {
    let is_cut_short = matches!(job.status, JobStatus::Cancelled | JobStatus::Failed);
    let is_later = matches!(job.terms.age(), Age::Later(_));
    if !is_cut_short || is_later || results::exists(&mut *store.read().await?, job.id).await? {
        return Ok(());
    }
    let Some(json) = figures_so_far(store, intents, job).await? else { return Ok(()) };
    Ok(store.write(async |db| results::insert(db, job.id, job.status, &json).await).await?)
}

/// A provisional result, as JSON.
async fn figures_so_far(store: &Store, intents: &Intents, job: &JobState) -> anyhow::Result<Option<String>> {
    let (planner, partial) = match job.terms.age() {
        // Its rounds cannot be replayed, but its reports hold the values that this release would get.
        Age::Retired(Version::Method(_)) if job.status == JobStatus::Cancelled => {
            let Ok(intent) = intents.of_any(job).await? else { return Ok(None) };
            let partial = totals::of_all_rounds(store, job, &intent).await?;
            (Planner::new(intent), partial)
        }
        Age::Retired(_) if job.status.has_ended() => return Ok(None),
        _ => {
            let planner = totals::replay(store, job, intents.of_current(job).await?).await?;
            let partial = totals::of_round(store, job, job.round, planner.intent()).await?;
            (planner, partial)
        }
    };
    let mut result = spawn_blocking(move || planner.provisional(partial)).await?;
    result.stopped = (job.status == JobStatus::Cancelled).then_some(Stopped::Cancelled);
    annotated(&mut *store.read().await?, job, result).await.map(Some)
}

/// As JSON, with what the planner cannot know. None of that is in the digest.
pub(super) async fn annotated(db: &mut Db, job: &JobState, mut result: JobResult) -> anyhow::Result<String> {
    let notes = jobs::notes(db, job.id).await?;
    result.order_metrics(&notes.metric_order);
    let restart = |version| format!("the job was started again, because {version} was retired");
    result.warnings.extend(notes.restarted_from.map(restart));
    result.warnings.extend((job.status == JobStatus::Failed).then(|| FAILED.to_owned()));
    result.audit.revision = notes.revision as u32;
    if job.terms.schedule.strangers {
        let tally = contributions::tally(db, job.id).await?;
        let share = |iterations: i64| iterations as f64 / tally.all.max(1) as f64;
        result.audit.strangers_share = share(tally.strangers);
        result.audit.unaudited_share = share(tally.unaudited);
    }
    Ok(serde_json::to_string(&result)?)
}

/// The figures stay the text that they were. Read as a [`JobResult`], an earlier release's would gain
/// defaults that look like findings, and a later one's would lose fields.
fn flag_if_doubted(json: String, job: &Job, revision: u32) -> serde_json::Result<String> {
    let remedy = match job.status {
        _ if revision < job.revision => format!("revision {} replaces this one", revision + 1),
        _ if !job.flagged => return Ok(json),
        JobStatus::Completed => format!("`muster recompute {}` replaces them", job.id),
        _ => "do not rely on them".to_owned(),
    };
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_str(&json)?;
    let text_of = |key: &str| fields.get(key).map_or("null", |field| field.get());
    let mut audit: BTreeMap<String, Value> = serde_json::from_str(text_of("audit"))?;
    let mut warnings: Vec<String> = serde_json::from_str(text_of("warnings"))?;
    audit.insert("flagged".to_owned(), true.into());
    warnings.push(format!("some reports come from a node that has since failed an audit; {remedy}"));
    fields.insert("audit".to_owned(), to_raw_value(&audit)?);
    fields.insert("warnings".to_owned(), to_raw_value(&warnings)?);
    serde_json::to_string(&fields)
}
