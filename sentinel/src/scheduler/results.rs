//! Results as their owners get them: the planner's figures, and how far they rest on strangers.

use muster_engine::{JobResult, Stopped};
use muster_protocol::api::{Job, JobStatus};
use muster_sentinel_core::JobState;
use tokio::task::spawn_blocking;

use super::Scheduler;
use crate::store::{Db, contributions, jobs, results};

impl Scheduler {
    /// The stored result of one of the job's revisions, as JSON. Only a flagged one is ever followed by another.
    pub(crate) async fn stored_result(&self, job: &Job, revision: u32) -> anyhow::Result<Option<String>> {
        let Some(json) = results::get(&mut *self.store.read().await?, job.id, revision).await? else {
            return Ok(None);
        };
        let remedy = match job.status {
            _ if revision < job.revision => format!("revision {} replaces this one", revision + 1),
            _ if !job.flagged => return Ok(Some(json)),
            JobStatus::Completed => format!("`muster recompute {}` replaces them", job.id),
            _ => "do not rely on them".to_owned(),
        };
        let mut result: JobResult = serde_json::from_str(&json)?;
        result.audit.flagged = true;
        result
            .warnings
            .push(format!("some reports come from a node that has since failed an audit; {remedy}"));
        Ok(Some(serde_json::to_string(&result)?))
    }

    /// A provisional result, as JSON.
    pub(crate) async fn figures_so_far(&self, job: &JobState) -> anyhow::Result<String> {
        let planner = self.replay(job).await?;
        let partial = self.fold(job, planner.intent()).await?;
        let mut result = spawn_blocking(move || planner.provisional(partial)).await?;
        result.stopped = (job.status == JobStatus::Cancelled).then_some(Stopped::Cancelled);
        annotate(&mut *self.store.read().await?, job, &mut result).await?;
        Ok(serde_json::to_string(&result)?)
    }
}

/// Adds what the planner cannot know. None of it is in the digest.
pub(super) async fn annotate(db: &mut Db, job: &JobState, result: &mut JobResult) -> sqlx::Result<()> {
    let may_have_history = job.generation > 0 || job.terms.schedule.strangers;
    let (restarted_from, revision) =
        if may_have_history { jobs::history(db, job.id).await? } else { (None, 1) };
    let note = |old| format!("the job was started again, because engine version {old} was retired");
    result.warnings.extend(restarted_from.map(note));
    result.audit.revision = revision as u32;
    if job.terms.schedule.strangers {
        let tally = contributions::tally(db, job.id).await?;
        let share = |iterations: i64| iterations as f64 / tally.all.max(1) as f64;
        (result.audit.strangers_share, result.audit.unaudited_share) =
            (share(tally.strangers), share(tally.unaudited));
    }
    Ok(())
}
