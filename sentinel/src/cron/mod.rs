//! Work on a timer. Every sentinel fires it, and the database's locks let one at a time do it.

use std::sync::Arc;

use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler, JobSchedulerError};

use crate::scheduler::Scheduler;

const EVERY_SECOND: &str = "* * * * * *";

pub(crate) async fn start(scheduler: &Arc<Scheduler>) -> Result<JobScheduler, JobSchedulerError> {
    let cron = JobScheduler::new().await?;
    let reclaim = |scheduler: Arc<Scheduler>| async move {
        scheduler.attempt("reclaim chunks", scheduler.reclaim()).await;
    };
    cron.add(without_overlap(EVERY_SECOND, scheduler, reclaim)?).await?;
    cron.start().await?;
    Ok(cron)
}

/// Skips a turn while the last is still under way, so that a slow database is not piled upon.
fn without_overlap<Run: Future<Output = ()> + Send + 'static>(
    schedule: &str,
    scheduler: &Arc<Scheduler>,
    run: impl Fn(Arc<Scheduler>) -> Run + Send + Sync + 'static,
) -> Result<Job, JobSchedulerError> {
    let (scheduler, turn) = (scheduler.clone(), Arc::new(Mutex::new(())));
    Job::new_async(schedule, move |_, _| {
        let (turn, run) = (turn.clone().try_lock_owned(), run(scheduler.clone()));
        Box::pin(async move {
            if let Ok(_turn) = turn {
                run.await;
            }
        })
    })
}
