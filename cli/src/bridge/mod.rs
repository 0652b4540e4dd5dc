//! `muster bridge`: what the Python package asks of this program. The two ship together, so nothing here is promised.
//!
//! One order comes as a line of JSON on standard input, and events go out as such lines. An event with `bytes` is
//! followed by that many. The work stops when standard input ends, so it never outlives Python.

mod events;
mod samples;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use muster_engine::{BlockRequest, Host, Intent, block_request};
use muster_protocol::JobId;
use muster_protocol::api::Job;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::archives::{self, Archive};
use crate::args::{AnyJob, Format, Replay, Resume};
use crate::client::Client;
use crate::error::BadInput;
use crate::inspect::Subject;
use crate::local::{Options, Simulated};
use crate::{hosted, inspect, job_file, local, render};

#[derive(Deserialize)]
struct Order {
    /// They take the place of the job file's.
    keys: Map<String, Value>,
    /// As `--set` takes them.
    set: Vec<String>,
    /// That of the result whose iterations are asked for.
    intent_hash: Option<String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Run {
        threads: Option<NonZeroU16>,
        resume: Resume,
        save: Option<PathBuf>,
    },
    /// An archive's result, and what it says of its job.
    Show,
    /// As `muster diff`, with the source as its first job.
    Diff {
        after: PathBuf,
    },
    Submit,
    /// Gives the job's tree with its sheets written into it, and writes its other files into `folder`.
    Save {
        folder: PathBuf,
    },
    /// A submitted job's result, or its figures so far.
    Read {
        waits: bool,
    },
    /// If the model takes blocks: gives its variables and its request for one iteration, and writes the job's files
    /// into `folder`.
    Request {
        variant: String,
        iteration: u64,
        folder: PathBuf,
    },
    /// As `muster replay --json`.
    Replay {
        variant: String,
        iteration: u64,
    },
    Samples(samples::Wanted),
}

pub(crate) async fn serve(mut args: AnyJob) -> anyhow::Result<()> {
    console::set_colors_enabled(false);
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let order: Order = serde_json::from_str(&line).map_err(|error| BadInput(error.to_string()))?;
    args.overrides.keys = order.keys;
    let read_setting = |text: &String| text.parse().map_err(|reason| BadInput(format!("{text}: {reason}")));
    args.overrides.settings.set = order.set.iter().map(read_setting).collect::<Result<_, _>>()?;
    std::thread::spawn(|| {
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
        muster_system::stop_this_process();
    });
    match order.action {
        Action::Run { threads, resume, save } => {
            run(
                &args,
                Options {
                    threads: threads.map(|threads| threads.get().into()),
                    resume,
                    save: save.as_deref(),
                },
            )
            .await
        }
        Action::Show => {
            let Archive { header, result, .. } = Archive::read(&args.source)?;
            let date = header.about.as_ref().map(|about| about.date.timestamp());
            events::send(&json!({ "name": header.name(), "date": date, "job": header.job }))?;
            events::result(header.name(), &result)
        }
        Action::Diff { after } => {
            let document = archives::diff_json(&args.source, &after, args.server).await?;
            Ok(events::send(
                &json!({ "table": render::diff(&serde_json::from_str(&document)?), "document": document }),
            )?)
        }
        Action::Save { folder } => {
            let loaded = job_file::load_whole(&args.source, &args.overrides)?;
            write_files(&loaded.job.intent, &loaded.host, &folder)?;
            Ok(events::send(&json!({ "tree": loaded.job.json() }))?)
        }
        Action::Submit => {
            let loaded = job_file::load(&args.source, &args.overrides)?;
            let job = hosted::send_job(&Client::new(args.server)?, &loaded).await?;
            Ok(events::send(&json!({ "job": job }))?)
        }
        Action::Read { waits } => read(args, waits).await,
        Action::Request { variant, iteration, folder } => {
            request(&find(args, order.intent_hash).await?, &variant, iteration, &folder).await
        }
        Action::Replay { variant, iteration } => {
            let format = Format { json: true };
            inspect::replay(Replay { iteration, variant, frames: None, format, job: args }).await
        }
        Action::Samples(wanted) => samples::send(&find(args, order.intent_hash).await?, &wanted),
    }
}

async fn find(args: AnyJob, intent_hash: Option<String>) -> anyhow::Result<Subject> {
    let subject = Subject::find(args).await?;
    let changed = BadInput("the job or one of its files has changed since it gave this result".to_owned());
    ensure!(intent_hash.is_none_or(|hash| hash == subject.intent.hash()), changed);
    Ok(subject)
}

async fn run(args: &AnyJob, options: Options<'_>) -> anyhow::Result<()> {
    let loaded = inspect::load(args)?;
    let name = loaded.job.name.clone();
    let Simulated { outcome, saved } = local::simulate(loaded, options, events::Python).await?;
    saved?;
    if outcome.has_figures() {
        events::result(name.as_deref(), &serde_json::to_string(&outcome.result)?)?;
    }
    outcome.failure.map_or(Ok(()), |failure| Ok(events::failure(failure)?))
}

async fn read(args: AnyJob, waits: bool) -> anyhow::Result<()> {
    let source = args.source.to_string_lossy();
    let id: JobId = source.parse().map_err(|_| BadInput(format!("{source:?} is not a job's id")))?;
    let client = Client::new(args.server)?;
    let mut job: Job = serde_json::from_str(&client.get(&format!("/v1/jobs/{id}")).await?)?;
    if waits {
        let show =
            |job: &Job| events::progress(job.progress.done, job.progress.planned, job.waiting.as_deref());
        job = hosted::wait(&client, id, show, |news| events::progress(0, 0, Some(news))).await?;
    }
    match job.failure {
        Some(muster_protocol::Failure { message, variant, iteration, log }) => {
            Ok(events::failure(muster_engine::Failure { message, variant, iteration, log })?)
        }
        None => events::result(job.name.as_deref(), &client.get(&format!("/v1/jobs/{id}/result")).await?),
    }
}

async fn request(subject: &Subject, variant: &str, iteration: u64, folder: &Path) -> anyhow::Result<()> {
    let Subject { intent, host, .. } = subject;
    let chunk = subject.chunk_of(subject.variant(variant)?, iteration).await?;
    let Some(BlockRequest { env, bytes }) = block_request(intent, chunk, host)? else { return Ok(()) };
    write_files(intent, host, folder)?;
    events::send(&json!({ "env": env }))?;
    Ok(events::send_bytes(&bytes)?)
}

fn write_files(intent: &Intent, host: &Host, folder: &Path) -> anyhow::Result<()> {
    let files = intent.artifacts().iter().map(|(path, hash)| Ok((path.as_str(), host.artifact(hash)?)));
    job_file::write_files(folder, &files.collect::<anyhow::Result<_>>()?)
}
