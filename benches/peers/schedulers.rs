//! Against Dask, HyperQueue, graphile-worker and River. Each starts for its turn, and only Postgres stays.

use std::fmt::{Display, Formatter};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::process::Command;

use self::Entrant::{Bare, Dask, Graphile, HyperQueue, Muster, River};
use crate::contest::{Figures, Target, take_turns};
use crate::support::{Process, Stack, in_checkout};
use crate::tool;

/// Between one round's result and the next one's submission. The peers' programs wait as long.
const PAUSE: Duration = Duration::from_millis(20);
const JOB_SECS: u64 = 10;
/// Runs its arguments with loopback as their only network, which the host's name then means too.
const OFF_THE_NETWORK: [&str; 7] = [
    "--map-root-user",
    "--net",
    "--uts",
    "sh",
    "-c",
    r#"ip link set lo up && hostname localhost && exec "$@""#,
    "sh",
];

/// A peer's settings are named in its program.
#[derive(Clone, Copy)]
enum Entrant {
    Muster,
    Bare,
    Dask(&'static str),
    HyperQueue,
    Graphile(&'static str),
    River(&'static str),
}

/// So many rounds, one after another, of so many tasks that each keep a core busy for so long.
#[derive(Clone, Copy)]
struct Load {
    tasks: u64,
    milliseconds: u64,
    rounds: u64,
}

pub(crate) async fn throughput() -> Vec<Target> {
    let entrants = [
        Muster,
        Dask("default"),
        Dask("unqueued"),
        HyperQueue,
        Graphile("default"),
        Graphile("batched"),
        River("bench"),
    ];
    let mut stack = start().await;
    let [muster, dask, unqueued, hyperqueue, graphile, batched, river] =
        take_turns("chunks a second", entrants, async |who| {
            // The quick ones get time to warm up.
            let rounds = if matches!(who, Dask(_) | HyperQueue | Graphile("default")) { 1 } else { 3 };
            20_000.0 / who.secs(&mut stack, Load { tasks: 20_000, milliseconds: 0, rounds }).await
        })
        .await;
    vec![
        Target::must("against Dask's best", muster / dask.max(unqueued), 5.0..),
        Target::must("against HyperQueue", muster / hyperqueue, 5.0..),
        Target::must("against graphile-worker's default", muster / graphile, 5.0..),
        Target::aim("against batched graphile-worker", muster / batched, 1.0..),
        Target::aim("against River", muster / river, 1.0..),
    ]
}

/// Without HyperQueue, whose Python client asks for a job's state only once a second.
pub(crate) async fn latency() -> Vec<Target> {
    let entrants = [Muster, Dask("default"), Graphile("default"), Graphile("batched"), River("bench")];
    let mut stack = start().await;
    let [muster, dask, graphile, batched, _] = take_turns("milliseconds, p50", entrants, async |who| {
        // River's rounds are long, as it commits on a timer.
        let rounds = if matches!(who, River(_)) { 21 } else { 201 };
        1000.0 * who.secs(&mut stack, Load { tasks: 1, milliseconds: 0, rounds }).await
    })
    .await;
    vec![
        Target::must("against Dask", muster / dask, ..1.0),
        Target::aim("against graphile-worker's best", muster / graphile.min(batched), ..1.0),
    ]
}

pub(crate) async fn efficiency(milliseconds: u64) -> Vec<Target> {
    // Each at the best of its settings. Deep prefetching pays for short tasks, and starves a core at the end of long ones.
    let [dask, graphile] = match milliseconds {
        1 => [Dask("unqueued"), Graphile("batched")],
        10 => [Dask("default"), Graphile("short-queue")],
        _ => [Dask("unqueued"), Graphile("short-queue")],
    };
    let load = Load { tasks: cores() * JOB_SECS * 1000 / milliseconds, milliseconds, rounds: 1 };
    let mut stack = start().await;
    let entrants = [Muster, Bare, dask, graphile, River("bench"), River("few-workers")];
    let [muster, bare, peers @ ..] = take_turns("% of the cores' time in tasks", entrants, async |who| {
        100.0 * JOB_SECS as f64 / who.secs(&mut stack, load).await
    })
    .await;
    vec![
        Target::must("%", muster, 90.0..),
        Target::must("against the best peer", muster / peers.into_iter().fold(0.0, f64::max), 1.0..),
        Target::aim("against bare processes", muster / bare, 0.97..),
    ]
}

pub(crate) async fn idle_memory() -> Vec<Target> {
    let stack = Stack::start_durable("").await;
    let [muster, dask] = take_turns("resident MB", [Muster, Dask("default")], async |who| match who {
        Muster => {
            let node = stack.start_node("node", &mut node_command(&stack)).await;
            stack.api.result(stack.api.submit(&trivial_job(100)).await).await;
            node.resident_megabytes()
        }
        _ => who.run_program(&stack, Load { tasks: 0, milliseconds: 0, rounds: 0 }).await,
    })
    .await;
    let ratio = muster / dask;
    vec![Target::must("against Dask", ratio, ..=0.5), Target::aim("against Dask", ratio, ..=0.25)]
}

fn cores() -> u64 {
    std::thread::available_parallelism().unwrap().get() as u64
}

async fn start() -> Stack {
    let mut stack = Stack::start_durable("").await;
    stack.sentinel.kill().await;
    stack
}

/// With default settings, and so with a slot for each core.
pub(crate) fn node_command(stack: &Stack) -> Command {
    let mut command = stack.node_command("node");
    command.env_remove("MUSTER_SLOTS");
    command
}

pub(crate) fn trivial_job(chunks: u64) -> String {
    format!("iterations = {chunks}\ninputs.x.uniform = {{ min = 0, max = 1 }}\nmetrics.y = 'x'\n")
        + "schedule.chunk_iterations = 1\n"
}

impl Entrant {
    /// The median round's, from its submission to its last commit or result.
    async fn secs(self, stack: &mut Stack, load: Load) -> f64 {
        // Nobody pays for what the last one left behind.
        for chore in ["VACUUM", "CHECKPOINT"] {
            sqlx::raw_sql(chore).execute(&stack.db).await.unwrap();
        }
        match self {
            Muster => muster_secs(stack, load).await,
            Bare => bare_secs(load).await,
            _ => self.run_program(stack, load).await,
        }
    }

    async fn run_program(self, stack: &Stack, load: Load) -> f64 {
        let (program, script, settings) = match self {
            Dask(settings) => (tool("peers/bin/python"), Some("dask_peer.py"), settings),
            HyperQueue => (tool("peers/bin/python"), Some("hyperqueue_peer.py"), "default"),
            Graphile(settings) => ("node".into(), Some("graphile/peer.mjs"), settings),
            River(settings) => (tool("bin/river-peer"), None, settings),
            Muster | Bare => unreachable!("they have no program"),
        };
        let mut command = Command::new(&program);
        if matches!(self, HyperQueue) {
            command = Command::new("unshare");
            command.args(OFF_THE_NETWORK).arg(program);
        }
        command.args(script.map(|script| in_checkout("benches/peers").join(script))).arg(settings);
        command.args([load.tasks, load.milliseconds, load.rounds].map(|number| number.to_string()));
        let finished = Process::run(command.env("DATABASE_URL", stack.postgres.url())).await;
        finished.output().lines().last().unwrap().parse().unwrap()
    }
}

async fn muster_secs(stack: &mut Stack, load: Load) -> f64 {
    stack.start_sentinel_again().await;
    let mut node = stack.start_node("node", node_command(stack).arg("--allow-commands")).await;
    stack.api.result(stack.api.submit(&trivial_job(10 * cores())).await).await;
    let mut times = Vec::new();
    for _ in 0..load.rounds {
        let file = match load.milliseconds {
            0 => trivial_job(load.tasks),
            milliseconds => format!(
                "iterations = {}\ninputs.milliseconds = {milliseconds}\n\
                 model = {{ kind = 'command', command = [{:?}, {:?}], outputs = ['y'] }}\n",
                load.tasks,
                tool("peers/bin/python"),
                in_checkout("benches/peers/spin.py"),
            ),
        };
        // A new intent each time, so that no cache helps.
        let file = format!("{file}seed = {}", getrandom::u32().unwrap());
        tokio::time::sleep(PAUSE).await;
        let started = Instant::now();
        let id = stack.api.submit(&file).await;
        assert_eq!(stack.api.awaited_result(id).await.iterations, load.tasks);
        times.push(started.elapsed().as_secs_f64());
    }
    node.kill().await;
    stack.sentinel.kill().await;
    Figures::from_iter(times).median()
}

async fn bare_secs(load: Load) -> f64 {
    let started = Instant::now();
    let spin = async |_| {
        let mut command = Command::new(tool("peers/bin/python"));
        command.arg(in_checkout("benches/peers/spin.py"));
        Process::run(command.args([load.tasks / cores(), load.milliseconds].map(|n| n.to_string())))
            .await
            .output();
    };
    join_all((0..cores()).map(spin)).await;
    started.elapsed().as_secs_f64()
}

impl Display for Entrant {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        match self {
            Muster => write!(formatter, "Muster"),
            Bare => write!(formatter, "bare processes"),
            Dask(settings) => write!(formatter, "Dask, {settings}"),
            HyperQueue => write!(formatter, "HyperQueue"),
            Graphile(settings) => write!(formatter, "graphile-worker, {settings}"),
            River(settings) => write!(formatter, "River, {settings}"),
        }
    }
}
