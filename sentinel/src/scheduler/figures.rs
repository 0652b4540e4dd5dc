//! From a planner to a result's JSON: its figures, and what only the sentinel knows of them.

use std::io::{BufWriter, Write};

use anyhow::Context;
use muster_engine::{Audit, Planner, Stopped};
use muster_protocol::api::JobStatus;
use muster_sentinel_core::{Age, JobState, Version};

use super::compute::compute;
use super::{Planners, totals};
use crate::attempt::{in_time, in_time_for};
use crate::spool::Spool;
use crate::store::{Db, Store, contributions, jobs, results};

const FAILED: &str =
    "the job failed, so these figures leave out the chunks that failed or never ran, and may lean one way";
const NO_VARIANTS: &str = r#""variants":[]"#;

/// None of this is in the digest.
struct Annotations {
    metric_order: Vec<String>,
    warnings: Vec<String>,
    audit: Audit,
    is_cancelled: bool,
}

/// Stores a cancelled or failed job's figures, while there are reports and a planner to make them from.
pub(super) async fn keep(planners: &Planners, job: &JobState) -> anyhow::Result<()> {
    let store = &planners.store;
    let is_cut_short = matches!(job.status, JobStatus::Cancelled | JobStatus::Failed);
    let is_later = matches!(job.terms.age(), Age::Later(_));
    let exists = async { results::exists(&mut *store.read().await?, job.id).await };
    if !is_cut_short || is_later || in_time(exists).await? {
        return Ok(());
    }
    let Some(json) = so_far(planners, job).await? else { return Ok(()) };
    in_time_for(json.len(), store.write(async |db| results::insert(db, job.id, job.status, json).await)).await
}

/// A provisional result. None if the job ended under a retired version.
pub(super) async fn so_far(planners: &Planners, seen: &JobState) -> anyhow::Result<Option<Spool>> {
    let Planners { store, intents, .. } = planners;
    match seen.terms.age() {
        // Its rounds cannot be replayed, but its reports hold the values that this release would get.
        Age::Retired(Version::Method(_)) if seen.status == JobStatus::Cancelled => {
            let Ok(intent) = intents.of_any(seen).await? else { return Ok(None) };
            let turn = planners.turn(seen.id, intent).await;
            let partial = totals::of_all_rounds(store, seen, &turn.intent).await?;
            json(store, seen, Planner::new(turn.intent.clone()).cut_short(partial)).await.map(Some)
        }
        Age::Retired(_) if seen.status.has_ended() => Ok(None),
        _ => {
            let mut turn = planners.turn(seen.id, intents.of_current(seen).await?).await;
            // The planner may have moved on during the wait.
            let job = planners.peek(seen.id).await?.context("the job has been deleted")?;
            let planner = turn.take_planner(&job).await?;
            let partial = totals::of_round(store, &job, job.round, &turn.intent).await?;
            let (cut_short, planner) =
                compute(&turn.intent, || (planner.cut_short(partial), planner)).await?;
            turn.keep_planner(&job, planner);
            json(store, &job, cut_short).await.map(Some)
        }
    }
}

pub(super) async fn json(store: &Store, job: &JobState, planner: Planner) -> anyhow::Result<Spool> {
    let annotations = in_time(async { annotations(&mut *store.read().await?, job).await }).await?;
    let intent = planner.intent().clone();
    compute(&intent, move || write(&planner, annotations)).await?
}

async fn annotations(db: &mut Db, job: &JobState) -> sqlx::Result<Annotations> {
    let notes = jobs::notes(db, job.id).await?;
    let restart = |version| format!("the job was started again, because {version} was retired");
    let mut warnings = Vec::from_iter(notes.restarted_from.map(restart));
    warnings.extend((job.status == JobStatus::Failed).then(|| FAILED.to_owned()));
    let audit = audit(db, job, notes.revision as u32).await?;
    let is_cancelled = job.status == JobStatus::Cancelled;
    Ok(Annotations { metric_order: notes.metric_order, warnings, audit, is_cancelled })
}

/// Whether the job is flagged is for its reader to add.
pub(crate) async fn audit(db: &mut Db, job: &JobState, revision: u32) -> sqlx::Result<Audit> {
    let mut audit = Audit { revision, ..Audit::default() };
    if job.terms.schedule.strangers {
        let tally = contributions::tally(db, job.id).await?;
        let share = |iterations: i64| iterations as f64 / tally.all.max(1) as f64;
        audit.strangers_share = share(tally.strangers);
        audit.unaudited_share = share(tally.unaudited);
    }
    Ok(audit)
}

/// The variants are written as they are made, and then put in their place among the rest.
fn write(planner: &Planner, annotations: Annotations) -> anyhow::Result<Spool> {
    let mut variants = BufWriter::new(Spool::new());
    let mut separator = "";
    let mut written = Ok(());
    let mut rest = planner.result_by_variant(|mut variant| {
        variant.order_metrics(&annotations.metric_order);
        let json = serde_json::to_string(&variant).expect("a result is plain data");
        if written.is_ok() {
            written = write!(variants, "{}{json}", std::mem::replace(&mut separator, ","));
        }
    });
    written.and_then(|()| variants.flush())?;
    rest.warnings.extend(annotations.warnings);
    rest.audit = annotations.audit;
    rest.stopped = rest.stopped.or(annotations.is_cancelled.then_some(Stopped::Cancelled));

    let rest = serde_json::to_string(&rest)?;
    let (before, after) = rest.split_once(NO_VARIANTS).context("a result has no variants")?;
    let mut json = Spool::of(format!(r#"{before}"variants":["#).as_bytes())?;
    for part in variants.get_ref().clone().parts() {
        json.write_all(&part?)?;
    }
    write!(json, "]{after}")?;
    Ok(json)
}
