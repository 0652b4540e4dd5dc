//! Runs a chunk in a second `muster` process, so that its crash, or its want of memory, fails the chunk and not
//! the node.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use muster_engine::{Chunk, Failure, Halt, Host, Intent, MODELS, Watch, Workspace, simulate_intent};
use muster_system::Death;
use serde::{Deserialize, Serialize};

use crate::jobs::Job;

const NAME: &str = "muster-chunk";
/// Also how soon the node can cancel the chunk, and how soon the process notices that the node is gone.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// All of the process's input.
#[derive(Serialize, Deserialize)]
struct Request<'a> {
    intent: &'a str,
    chunk: Chunk,
    artifacts: BTreeMap<&'a str, &'a [u8]>,
    guard_program: Option<PathBuf>,
    allows_jit: bool,
}

/// A line of its output.
#[derive(Serialize, Deserialize)]
enum Message {
    Done(u64),
    /// In hex.
    Report(String),
    Failed {
        message: String,
        variant: Option<String>,
        iteration: Option<u64>,
        log: String,
    },
}

/// Gives the encoded report.
pub(crate) fn simulate(program: &Path, job: &Job, chunk: &Chunk, watch: &Watch) -> Result<Vec<u8>, Halt> {
    let trouble = |error| Failure::new(format!("cannot run a chunk in a process of its own: {error}"));
    let mut command = muster_system::own_process(program, NAME);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(trouble)?;
    if let Some(outcome) = follow(&mut child, job, chunk, watch) {
        child.kill().and_then(|()| child.wait()).map_err(trouble)?;
        return outcome;
    }
    Err(explain(child.wait().map_err(trouble)?, job, chunk))
}

/// None if the process ends without an answer.
fn follow(child: &mut Child, job: &Job, chunk: &Chunk, watch: &Watch) -> Option<Result<Vec<u8>, Halt>> {
    let request = Request {
        intent: job.intent.canonical(),
        chunk: chunk.clone(),
        artifacts: job.host.artifacts.iter().map(|(hash, contents)| (&**hash, &**contents)).collect(),
        guard_program: job.host.guard_program.clone(),
        allows_jit: job.host.allows_jit,
    };
    postcard::to_io(&request, io::BufWriter::new(child.stdin.take()?)).ok()?.flush().ok()?;
    for line in BufReader::new(child.stdout.take()?).lines() {
        match serde_json::from_str(&line.ok()?).ok()? {
            Message::Done(done) => {
                if let Err(halt) = watch.advance(done - watch.done()) {
                    return Some(Err(halt));
                }
            }
            Message::Report(digits) => return hex::decode(digits).ok().map(Ok),
            Message::Failed { message, variant, iteration, log } => {
                return Some(Err(Failure { message, variant, iteration, log }.into()));
            }
        }
    }
    None
}

fn explain(status: ExitStatus, job: &Job, chunk: &Chunk) -> Halt {
    let how = match muster_system::death(status) {
        // The whole service is being stopped, which is not the chunk's doing.
        Death::Stopped => return Halt::Cancelled,
        Death::Killed => "was killed, as happens when memory runs out".to_owned(),
        Death::OutOfTime | Death::Crashed => format!("crashed ({status})"),
    };
    let name = |&number: &u32| job.intent.variant_names().nth(number as usize).unwrap_or_default();
    let variants = match chunk.variants.as_slice() {
        [first, .., last] => format!("the variants from `{}` to `{}`", name(first), name(last)),
        only => format!("`{}`", String::from_iter(only.iter().map(name))),
    };
    let iterations = format!("{} to {}", chunk.start, chunk.end - 1);
    Failure::new(format!("the process that ran the chunk of iterations {iterations} of {variants} {how}"))
        .into()
}

/// If this process was started to run a chunk, it does that and gives the exit code.
pub(crate) fn run_chunk_if_asked() -> Option<ExitCode> {
    drop(muster_system::started_as(NAME)?);
    // Asks Linux to end this process first when memory runs out.
    #[cfg(target_os = "linux")]
    drop(std::fs::write("/proc/self/oom_score_adj", "1000"));
    Some(if run_chunk().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_chunk() -> anyhow::Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let Request { intent, chunk, artifacts, guard_program, allows_jit } = postcard::from_bytes(&input)?;
    let intent = Intent::from_canonical(intent.as_bytes(), MODELS)?;
    let artifacts =
        artifacts.into_iter().map(|(hash, contents)| (hash.to_owned(), contents.into())).collect();
    let host = Host { artifacts, guard_program, allows_jit, ..Host::default() };
    drop(input);

    let watch = Watch::default();
    let worker_watch = watch.clone();
    let (sender, outcome) = mpsc::channel();
    std::thread::spawn(move || {
        let report = simulate_intent(&intent, &chunk, &mut Workspace::new(host), &worker_watch);
        sender.send(report)
    });
    let say = |message: Message| anyhow::Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&message)?)?);
    loop {
        match outcome.recv_timeout(PROGRESS_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => say(Message::Done(watch.done()))?,
            Ok(Ok(report)) => return say(Message::Report(hex::encode(report.encode()))),
            Ok(Err(Halt::Failed(Failure { message, variant, iteration, log }))) => {
                return say(Message::Failed { message, variant, iteration, log });
            }
            Ok(Err(Halt::Cancelled)) | Err(RecvTimeoutError::Disconnected) => {
                anyhow::bail!("the model panicked")
            }
        }
    }
}
