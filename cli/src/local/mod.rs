//! `muster run`: the same planner and the same chunks as a fleet, on this machine's threads.

mod checkpoint;
mod rounds;
mod work;
mod worker;

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use futures_util::StreamExt;
use muster_engine::{Failure, Host, Intent, Round, Setting, Watch};

use self::checkpoint::Checkpoint;
pub(crate) use self::rounds::Outcome;
use self::rounds::Run;
pub(crate) use self::work::WholeRound;
use crate::archives::Saving;
use crate::args::{self, Here, ResultFormat, Resume, or_cores};
use crate::job_file::{self, Loaded};
use crate::render::{self, ProgressBar};
use crate::{report, signals};

/// Whoever waits for a run.
pub(crate) trait Audience {
    /// In iterations.
    fn show(&self, done: u64, planned: u64);
    /// News that is to stay in sight.
    fn tell(&self, news: &str);
}

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub(crate) threads: Option<u32>,
    pub(crate) resume: Resume,
    /// Where to write its archive.
    pub(crate) save: Option<&'a Path>,
}

/// A job as the command line names it.
pub(crate) struct Named<'a> {
    pub(crate) file: &'a Path,
    pub(crate) settings: &'a [Setting],
}

pub(crate) struct Simulated {
    pub(crate) outcome: Outcome,
    /// To be reported once the result has been shown.
    pub(crate) saved: anyhow::Result<()>,
}

pub(crate) async fn run(args: args::Run) -> anyhow::Result<()> {
    let mut loaded = job_file::load_whole(&args.file, &args.overrides)?;
    loaded.host.allows_jit = args.here.compiling.jit.allows(true);
    run_loaded(
        loaded,
        Named { file: &args.file, settings: &args.overrides.settings.set },
        &args.here,
        &args.format,
    )
    .await
}

pub(crate) async fn run_loaded(
    loaded: Loaded,
    named: Named<'_>,
    here: &Here,
    format: &ResultFormat,
) -> anyhow::Result<()> {
    render::check_compared(&format.compare, &Vec::from_iter(loaded.job.intent.variant_names()))?;
    report::check(format.html.as_deref())?;
    let name = loaded.job.name.clone();
    let intent = loaded.job.intent.canonical().to_owned();
    let options = Options { threads: here.threads.threads, resume: here.resume, save: here.save.as_deref() };
    let Simulated { outcome, saved } = simulate(loaded, options, ProgressBar::new()).await?;
    if outcome.has_figures() {
        let name = name.as_deref();
        let json = serde_json::to_string(&outcome.result)?;
        // All are tried, so that neither a full disk nor a closed pipe loses the others.
        let written = format.html.as_deref().map_or(Ok(()), |path| {
            let failure = outcome.failure.as_ref().map(|failure| failure.message.as_str());
            report::write(path, report::Contents { name, intent: &intent, result: &json, failure })
        });
        saved.and(written).and(render::print_result(name, &json, format))?;
    }
    if let Some(failure) = outcome.failure {
        // They go after the command that replays it.
        let settings = named.settings.iter().filter(|_| failure.iteration.is_some());
        let flags = String::from_iter(
            settings.map(|setting| format!(" --set {}", render::shell_word(&setting.to_string()))),
        );
        bail!(render::local_failure(failure, &named.file.to_string_lossy()) + &flags);
    }
    if outcome.result.provisional {
        bail!("interrupted before the result");
    }
    Ok(())
}

/// Runs until the end, or until a signal.
pub(crate) async fn simulate(
    Loaded { job, host, source, included }: Loaded,
    options: Options<'_>,
    audience: impl Audience + Send + 'static,
) -> anyhow::Result<Simulated> {
    let saving = options
        .save
        .map(|path| Saving::prepare(path, &job, source, &host.artifacts, included))
        .transpose()?;
    let watches: Arc<[Watch]> = watches(options.threads).into();
    let mut stop_requests = signals::stop_requests()?;
    let on_stop = watches.clone();
    tokio::spawn(async move {
        stop_requests.next().await;
        on_stop.iter().for_each(Watch::cancel);
    });

    let intent = Arc::new(job.intent);
    let checkpoint = Checkpoint::of(&intent);
    let fixed_size = job.schedule.chunk_iterations;
    let resume = options.resume;
    let shared = intent.clone();
    let run = move || {
        Run { intent: shared, host: &host, fixed_size, watches: &watches, audience: &audience, checkpoint }
            .until(u64::MAX, resume)
    };
    let mut outcome = tokio::task::spawn_blocking(run).await?;
    outcome.result.order_metrics(&job.metric_order);
    let saving = saving.filter(|_| !outcome.result.provisional);
    let saved = saving.map_or(Ok(()), |saving| saving.write(&intent, &outcome.work.rounds, &outcome.result));
    // With its checkpoint, a job whose archive could not be written is quick to run again.
    outcome.checkpoint.take().filter(|_| saved.is_ok()).into_iter().for_each(Checkpoint::discard);
    Ok(Simulated { outcome, saved })
}

/// Runs the rounds before the one that has `iteration`. None if the job stops before that.
pub(crate) fn round_of(intent: Arc<Intent>, host: &Host, iteration: u64) -> Result<Option<Round>, Failure> {
    let Outcome { failure, next_round, .. } = run_afresh(intent, host, None, iteration);
    failure.map_or(Ok(next_round), Err)
}

/// Trusts no earlier work, and keeps none. No round goes beyond `end`.
pub(crate) fn run_afresh(intent: Arc<Intent>, host: &Host, threads: Option<u32>, end: u64) -> Outcome {
    let audience = &ProgressBar::new();
    Run { intent, host, fixed_size: None, watches: &watches(threads), audience, checkpoint: None }
        .until(end, Resume::Never)
}

fn watches(threads: Option<u32>) -> Vec<Watch> {
    (0..or_cores(threads)).map(|_| Watch::default()).collect()
}

impl Outcome {
    pub(crate) fn has_figures(&self) -> bool {
        let leaves_some =
            |failure: &Failure| self.result.iterations > 0 && !Failure::voids_figures(&failure.message);
        self.failure.as_ref().is_none_or(leaves_some)
    }
}

impl Audience for ProgressBar {
    fn show(&self, done: u64, planned: u64) {
        self.show(done, planned, None);
    }

    fn tell(&self, news: &str) {
        self.print_above(news);
    }
}
