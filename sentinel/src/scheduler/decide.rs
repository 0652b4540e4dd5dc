//! What follows a whole round: the next one, the result, or a failure.

use muster_engine::{JobResult, Planner, Report};
use muster_protocol::Failure;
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
    /// None while there is another round.
    end: Option<Result<JobResult, Failure>>,
}

impl Decision {
    pub(super) fn new(mut planner: Planner, totals: Report) -> Self {
        let encoded = totals.encode();
        planner.advance(totals);
        let end = planner.round().is_none().then(|| match planner.failure() {
            Some(muster_engine::Failure { message, variant, iteration, log }) => {
                Err(Failure { message, variant, iteration, log }.tidied())
            }
            None => Ok(planner.result()),
        });
        Self { planner, totals: encoded, end }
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
        match self.end {
            Some(Ok(mut result)) => {
                job.end(JobStatus::Completed, None);
                annotate(db, job, &mut result).await?;
                write = write.and(results::insert(job.id, serde_json::to_string(&result)?));
            }
            Some(Err(failure)) => job.end(JobStatus::Failed, Some(failure)),
            None => {}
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
        let intent = self.intents.get(job.terms.intent_hash).filter(|_| job.terms.is_current())?;
        let reports = Vec::from_iter(reports.iter().map(|report| report.to_vec()));
        let decide =
            move || merge_all(&reports, &intent).map(|totals| Decision::new(Planner::new(intent), totals));
        compute(bytes, decide).await.ok()?.ok()
    }
}
