//! What follows a whole round: the next one, or the result.

use muster_engine::{JobResult, Planner, Report};
use muster_protocol::api::JobStatus;
use muster_sentinel_core::JobState;

use super::results::annotate;
use super::totals::merge_all;
use super::{Scheduler, compute};
use crate::store::{Db, Write, results, rounds};

/// Larger reports are merged outside the job's lock.
const SMALL_ROUND_BYTES_MAX: usize = 64 << 10;

pub(super) struct Decision {
    planner: Planner,
    totals: Vec<u8>,
    result: Option<JobResult>,
}

impl Decision {
    pub(super) fn new(mut planner: Planner, totals: Report) -> Self {
        let encoded = totals.encode();
        planner.advance(totals);
        Self { result: planner.round().is_none().then(|| planner.result()), totals: encoded, planner }
    }

    /// Moves a locked job on. The caller saves it, along with the rest.
    pub(super) async fn apply(
        self,
        db: &mut Db,
        job: &mut JobState,
    ) -> anyhow::Result<(Write<'static>, Planner)> {
        let mut write = rounds::save_totals(job, self.totals);
        if let Some(round) = self.planner.round() {
            job.begin_round(round);
            write = write.and(rounds::insert(job, round));
        }
        if let Some(mut result) = self.result {
            job.end(JobStatus::Completed, None);
            annotate(db, job, &mut result).await?;
            write = write.and(results::insert(job.id, serde_json::to_string(&result)?));
        }
        Ok((write, self.planner))
    }
}

impl Scheduler {
    /// A small job's reports all come in one commit, which can hold its result too. Without a decision
    /// here, the planning loop takes the job as it does any other.
    pub(super) async fn decide_at_once(&self, job: &JobState, reports: &[&[u8]]) -> Option<Decision> {
        let bytes = reports.iter().map(|report| report.len()).sum();
        let is_all_here = job.is_round_whole() && job.round == 0 && job.chunks_done == reports.len() as u64;
        if !is_all_here || job.terms.schedule.strangers || bytes > SMALL_ROUND_BYTES_MAX {
            return None;
        }
        let intent = self.intents.get(job.terms.intent_hash);
        let intent = intent.filter(|intent| intent.kind().engine_version == job.terms.engine_version)?;
        let reports = Vec::from_iter(reports.iter().map(|report| report.to_vec()));
        let decide =
            move || merge_all(&reports, &intent).map(|totals| Decision::new(Planner::new(intent), totals));
        compute(bytes, decide).await.ok()?.ok()
    }
}
