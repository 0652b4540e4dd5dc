//! Work on a timer. Every sentinel fires it, and the database's locks let one at a time do it.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler, JobSchedulerError};
use tokio_util::sync::CancellationToken;

use crate::scheduler::Scheduler;

const EVERY_SECOND: &str = "* * * * * *";
const EVERY_OTHER_SECOND: &str = "*/2 * * * * *";
const EVERY_FIVE_SECONDS: &str = "*/5 * * * * *";
const CLOCK_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The cron follows this machine's date and would wait out a jump backwards, so after one it is started anew.
pub(crate) async fn run(
    scheduler: &Arc<Scheduler>,
    stopping: &CancellationToken,
) -> Result<(), JobSchedulerError> {
    while !stopping.is_cancelled() {
        let mut cron = start(scheduler).await?;
        stopping.run_until_cancelled(date_jumps_back()).await;
        cron.shutdown().await?;
    }
    Ok(())
}

async fn date_jumps_back() {
    loop {
        let (date, instant) = (SystemTime::now(), Instant::now());
        tokio::time::sleep(CLOCK_CHECK_INTERVAL).await;
        if SystemTime::now() + CLOCK_CHECK_INTERVAL < date + instant.elapsed() {
            return;
        }
    }
}

async fn start(scheduler: &Arc<Scheduler>) -> Result<JobScheduler, JobSchedulerError> {
    let cron = JobScheduler::new().await?;
    let reclaim = |scheduler: Arc<Scheduler>| async move {
        scheduler.attempt("reclaim chunks", scheduler.reclaim()).await;
    };
    let check_presence = |scheduler: Arc<Scheduler>| async move {
        scheduler.attempt("check who is on the beacon", scheduler.check_presence()).await;
    };
    let prune = |scheduler: Arc<Scheduler>| async move {
        while scheduler.attempt("prune finished jobs", scheduler.prune_some()).await == Some(true) {}
        scheduler.attempt("vacuum", async { Ok(scheduler.store.vacuum().await?) }).await;
    };
    cron.add(without_overlap(EVERY_SECOND, scheduler, reclaim)?).await?;
    cron.add(without_overlap(EVERY_OTHER_SECOND, scheduler, check_presence)?).await?;
    cron.add(without_overlap(EVERY_FIVE_SECONDS, scheduler, prune)?).await?;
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
