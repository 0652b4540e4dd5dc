//! `muster run`: the same planner and the same chunks as a fleet, on this machine's threads.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::bail;
use futures_util::StreamExt;
use muster_engine::{
    Blocks, Chunk, Failure, Halt, Host, Intent, JobResult, Planner, Report, Round, Stopped, Watch, Workspace,
    simulate_intent,
};
use parking_lot::Mutex;

use crate::args::{Run, or_cores};
use crate::job_file::{self, Loaded};
use crate::render::{self, ProgressBar};
use crate::{report, signals};

/// Long enough to make a chunk's set-up negligible, and short enough to lose little to Ctrl-C.
const CHUNK_SECS: f64 = 0.25;
const SHORTEST_CHUNK_SECS: f64 = 0.005;
const GROWTH_MAX: f64 = 8.0;
const REDRAW: Duration = Duration::from_millis(100);

pub(crate) async fn run(args: Run) -> anyhow::Result<()> {
    let Loaded { job, mut host } = job_file::load_whole(&args.file, &args.overrides)?;
    render::check_compared(&args.format.compare, &Vec::from_iter(job.intent.variant_names()))?;
    report::check(args.format.html.as_deref())?;
    host.allows_jit = args.compiling.jit.allows(true);
    let name = job.name.clone();
    let intent = job.intent.canonical().to_owned();
    let bar = ProgressBar::new();
    let show = move |done, planned| bar.show(done, planned, None);
    let outcome = simulate(Loaded { job, host }, args.threads.threads, show).await?;
    if outcome.has_figures() {
        let name = name.as_deref();
        let json = serde_json::to_string(&outcome.result)?;
        // Both are tried, so that neither a full disk nor a closed pipe loses the other.
        let written = args.format.html.as_deref().map_or(Ok(()), |path| {
            let failure = outcome.failure.as_ref().map(|failure| failure.message.as_str());
            report::write(path, report::Contents { name, intent: &intent, result: &json, failure })
        });
        written.and(render::print_result(name, &json, &args.format))?;
    }
    let Outcome { result, failure, .. } = outcome;
    if let Some(failure) = failure {
        bail!(render::local_failure(failure, &args.file.to_string_lossy()));
    }
    if result.provisional {
        bail!("interrupted before the result");
    }
    Ok(())
}

/// Runs until the end, or until a signal. `show` is told how many iterations are done, and how many planned.
pub(crate) async fn simulate(
    Loaded { job, host }: Loaded,
    threads: Option<u32>,
    show: impl Fn(u64, u64) + Send + 'static,
) -> anyhow::Result<Outcome> {
    let watches: Arc<[Watch]> = (0..or_cores(threads)).map(|_| Watch::default()).collect();
    let mut stop_requests = signals::stop_requests()?;
    let on_stop = watches.clone();
    tokio::spawn(async move {
        stop_requests.next().await;
        on_stop.iter().for_each(Watch::cancel);
    });

    let intent = Arc::new(job.intent);
    let fixed_size = job.schedule.chunk_iterations;
    let mut outcome =
        tokio::task::spawn_blocking(move || run_rounds(intent, &host, fixed_size, &watches, u64::MAX, show))
            .await?;
    outcome.result.order_metrics(&job.metric_order);
    Ok(outcome)
}

/// Runs the rounds before the one that has `iteration`. None if the job stops before that.
pub(crate) fn round_of(intent: Arc<Intent>, host: &Host, iteration: u64) -> Result<Option<Round>, Failure> {
    let watches = Vec::from_iter((0..or_cores(None)).map(|_| Watch::default()));
    let bar = ProgressBar::new();
    let show = |done, planned| bar.show(done, planned, None);
    let Outcome { failure, next_round, .. } = run_rounds(intent, host, None, &watches, iteration, show);
    failure.map_or(Ok(next_round), Err)
}

pub(crate) struct Outcome {
    /// Provisional if the job failed or was interrupted.
    pub(crate) result: JobResult,
    pub(crate) failure: Option<Failure>,
    next_round: Option<Round>,
}

impl Outcome {
    pub(crate) fn has_figures(&self) -> bool {
        let leaves_some =
            |failure: &Failure| self.result.iterations > 0 && !Failure::voids_figures(&failure.message);
        self.failure.as_ref().is_none_or(leaves_some)
    }
}

/// A round that the threads carve up among themselves.
struct SharedRound {
    round: Round,
    carved: Mutex<u64>,
    /// The results of the threads' shares, as they run out of chunks.
    shares: mpsc::Sender<Share>,
}

/// One thread for each watch. Each keeps its started model from round to round. No round goes beyond `end`.
fn run_rounds(
    intent: Arc<Intent>,
    host: &Host,
    fixed_size: Option<u64>,
    watches: &[Watch],
    end: u64,
    show: impl Fn(u64, u64),
) -> Outcome {
    let mut planner = Planner::new(intent.clone());
    std::thread::scope(|scope| {
        let start_thread = |watch| {
            let (rounds, queue) = mpsc::channel::<Arc<SharedRound>>();
            let intent = &*intent;
            let threads = watches.len();
            scope.spawn(move || {
                let workspace = Workspace::new(host.clone());
                let mut worker = Worker {
                    intent,
                    workspace,
                    watch,
                    fixed_size,
                    threads,
                    pace: None,
                    quickest_secs: f64::INFINITY,
                };
                queue.into_iter().for_each(|shared| drop(shared.shares.send(worker.work_on(&shared))));
            });
            rounds
        };
        let threads: Vec<_> = watches.iter().map(start_thread).collect();

        let mut planned = 0;
        while let Some(round) = planner.round().filter(|round| round.end <= end).cloned() {
            planned = if intent.may_stop_early() {
                planned + round.iterations()
            } else {
                intent.total_iterations()
            };
            let (shares, finished) = mpsc::channel();
            let shared = Arc::new(SharedRound { round, carved: Mutex::new(0), shares });
            threads.iter().for_each(|thread| drop(thread.send(shared.clone())));
            drop(shared);

            let mut totals = Report::default();
            let mut halts = Vec::new();
            loop {
                match finished.recv_timeout(REDRAW) {
                    Ok(Share { report, halt }) => {
                        totals.merge(report, &intent);
                        halts.extend(halt.inspect(|_| watches.iter().for_each(Watch::cancel)));
                    }
                    Err(RecvTimeoutError::Timeout) => show(watches.iter().map(Watch::done).sum(), planned),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            if halts.is_empty() {
                planner.advance(totals);
                continue;
            }
            let failures = halts
                .into_iter()
                .filter_map(|halt| if let Halt::Failed(failure) = halt { Some(failure) } else { None });
            let failure = failures.min_by_key(|failure| failure.iteration);
            let mut result = planner.provisional(totals);
            result.stopped = failure.is_none().then_some(Stopped::Cancelled);
            return Outcome { result, failure, next_round: None };
        }
        Outcome { result: planner.result(), failure: planner.failure(), next_round: planner.round().cloned() }
    })
}

/// What one thread did of a round, and why it stopped early if it did.
struct Share {
    report: Report,
    halt: Option<Halt>,
}

#[derive(Clone, Copy)]
struct Pace {
    iterations: f64,
    secs: f64,
}

struct Worker<'a> {
    intent: &'a Intent,
    workspace: Workspace,
    watch: &'a Watch,
    fixed_size: Option<u64>,
    threads: usize,
    /// Of the last chunk.
    pace: Option<Pace>,
    /// No chunk has taken less. It may all be set-up, as for a program that starts anew for each.
    quickest_secs: f64,
}

impl Worker<'_> {
    fn work_on(&mut self, shared: &SharedRound) -> Share {
        let mut share = Report::default();
        while let Some(chunk) = self.carve(shared) {
            let started = Instant::now();
            match simulate_intent(self.intent, &chunk, &mut self.workspace, self.watch) {
                Ok(report) => share.merge(report, self.intent),
                Err(halt) => return Share { report: share, halt: Some(halt) },
            }
            let secs = started.elapsed().as_secs_f64();
            self.pace = Some(Pace { iterations: chunk.iterations() as f64, secs });
            self.quickest_secs = self.quickest_secs.min(secs);
        }
        Share { report: share, halt: None }
    }

    /// Chunks shrink towards the round's end, so that the threads finish together.
    fn carve(&self, shared: &SharedRound) -> Option<Chunk> {
        let mut carved = shared.carved.lock();
        let size = self.fixed_size.or(self.pace.map(|Pace { iterations, secs }| {
            let share = (shared.round.iterations() - *carved) as f64 / (2 * self.threads) as f64;
            let lasting = |wanted: f64| iterations * (wanted / secs).min(GROWTH_MAX);
            lasting(CHUNK_SECS.max(GROWTH_MAX * self.quickest_secs))
                .min(share)
                .max(lasting(SHORTEST_CHUNK_SECS)) as u64
        }));
        let mut size = size.unwrap_or(self.intent.first_chunk_iterations());
        if let (Blocks::Fixed(length), None) = (self.intent.blocks(), self.fixed_size) {
            size = shared.round.in_whole_blocks(*carved, size, length);
        }
        let chunk = shared.round.carve(*carved, size, self.intent.chunk_variants_max())?;
        *carved += chunk.iterations();
        Some(chunk)
    }
}
