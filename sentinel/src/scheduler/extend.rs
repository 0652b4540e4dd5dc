//! Reopens a completed job under an intent that asks for more. Its rounds and reports stay, and planning goes on from the last.

use std::sync::Arc;

use muster_engine::Extension;
use muster_protocol::api::JobStatus;
use muster_sentinel_core::{JobState, JobTerms};
use tokio::task::spawn_blocking;

use super::{Announcer, Intents};
use crate::limits::Limits;
use crate::refusal::Refusal;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::Owner;
use crate::store::{Db, Store, contributions, intents, jobs, owners, reports, rounds};

/// Who asks for what.
pub(crate) struct Request {
    pub(crate) owner: Owner,
    pub(crate) extension: Extension,
}

pub(crate) async fn extend(
    store: &Store,
    intents: &Intents,
    announcer: &Announcer,
    limits: &Limits,
    seen: &JobState,
    Request { owner, extension }: Request,
) -> Result<(), Refusal> {
    let ends = {
        let mut db = store.read().await?;
        check(&mut db, seen).await?;
        rounds::ends(&mut db, seen.id).await?
    };
    let intent = intents.of_current(seen).await?;
    let extended = spawn_blocking(move || intent.extended(&extension, &ends)).await?;
    let extended = Arc::new(extended.map_err(|error| Refusal::BadJobFile(error.into()))?);
    let terms = JobTerms::new(&extended, seen.terms.schedule);

    let mut db = store.begin().await?;
    if !owners::lock(&mut db, seen.owner).await? {
        return Err(Refusal::OwnerRevoked);
    }
    let job = jobs::lock(&mut db, &[seen.id]).await?.pop().filter(|job| job == seen);
    let job = job.ok_or(Refusal::NotExtensible("it has just been changed by another request"))?;
    check(&mut db, &job).await?;
    let started_at = jobs::extend(&mut db, job.id, &terms, extended.canonical()).await?;
    // Other sentinels may still have its planner, which a new generation voids.
    let job =
        JobState { terms, status: JobStatus::Running, generation: job.generation + 1, started_at, ..job };
    rounds::void_totals(&mut db, &job).await?;
    jobs::save(&mut db, std::slice::from_ref(&job)).await?;
    intents::delete_unneeded(&mut db, seen.terms.intent_hash).await?;
    limits.check(&mut db, owner, Quota::UnfinishedJobs).await?;
    db.commit().await?;

    intents.put(job.terms.intent_hash, extended).await;
    announcer.push_progress(&job);
    announcer.to_plan.post([job.id]);
    Ok(())
}

async fn check(db: &mut Db, job: &JobState) -> Result<(), Refusal> {
    let reason = if !job.status.has_ended() {
        "it is still running"
    } else if job.status != JobStatus::Completed {
        "it did not complete; submit it anew"
    } else if !job.terms.is_current() {
        "it ran under another release's engine or method; submit it anew"
    } else if reports::iterations(db, job.id).await? != job.iterations_done {
        "its chunks have been pruned; submit it anew"
    } else if !contributions::doubted(db, job.id).await?.is_empty() {
        "it is flagged; recompute it first"
    } else {
        return Ok(());
    };
    Err(Refusal::NotExtensible(reason))
}
