//! Real processes, killed, frozen and cut off at random while jobs flow.
//!
//! `CHAOS_FAULTS` sets the length of the run, and `CHAOS_SEED` the order of its faults.

use std::cell::Cell;
use std::time::Duration;

use muster_protocol::JobId;
use muster_protocol::api::Job;
use nix::sys::signal::{Signal, kill};
use reqwest::Method;
use tokio::time::sleep;

use crate::support::{Api, Brokers, Process, Proxy, Stack, Upstream, eventually, job, setting, until};

const JOBS_IN_FLIGHT: usize = 3;
const DISTINCT_JOBS: usize = 16;

struct Fleet {
    stack: Stack,
    brokers: Brokers,
    sentinels: Vec<(Api, Process)>,
    nodes: Vec<Process>,
    /// Before Postgres, Centrifugo and the sentinels.
    proxies: [Proxy; 3],
}

impl Fleet {
    async fn start() -> Self {
        let brokers = Brokers::start().await;
        let beacon = Proxy::start(vec![Upstream::Port(brokers.centrifugo.port)]).await;
        let mut stack = Stack::start(&format!("--lease-secs 2 {}", brokers.flags(beacon.port))).await;
        stack.sentinel.kill().await;
        let database = Proxy::start(vec![stack.postgres_socket()]).await;
        let mut sentinels = Vec::new();
        for api in [Api::on_free_port(), Api::on_free_port()] {
            let process = api.serve(&mut stack.sentinel_command(), &database.database_url()).await;
            sentinels.push((api, process));
        }
        let balancer =
            Proxy::start(sentinels.iter().map(|(api, _)| Upstream::Port(api.port())).collect()).await;
        stack.api.url = format!("http://127.0.0.1:{}", balancer.port);
        let nodes = vec![stack.node("0").await, stack.node("1").await, stack.node("2").await];
        Self { stack, brokers, sentinels, nodes, proxies: [database, beacon, balancer] }
    }

    /// Breaks one thing for up to two leases, mends it, and says what it was.
    async fn strike(&mut self, random: &mut fastrand::Rng) -> String {
        let outage = sleep(Duration::from_millis(random.u64(100..4000)));
        let freezes = random.bool();
        let Brokers { nats, redis, centrifugo, .. } = &mut self.brokers;
        let brokers = [nats, redis, centrifugo];
        let kind = random.choice(["node", "sentinel", "broker", "postgres", "cut"]).unwrap();
        let which = random.usize(..6);
        let process = match kind {
            "node" => &mut self.nodes[which % 3],
            "sentinel" => &mut self.sentinels[which % 2].1,
            "broker" => &mut brokers[which % 3].process,
            "cut" => {
                self.proxies[which % 3].cut();
                return format!("cut {}", ["database", "beacon", "API"][which % 3]);
            }
            _ if freezes => {
                let processes = self.stack.postgres_processes().await;
                processes.iter().for_each(|&pid| kill(pid, Signal::SIGSTOP).unwrap_or_default());
                outage.await;
                processes.iter().for_each(|&pid| kill(pid, Signal::SIGCONT).unwrap_or_default());
                return "SIGSTOP postgres".to_owned();
            }
            _ => {
                self.stack.kill_postgres().await;
                outage.await;
                tokio::task::block_in_place(|| self.stack.postgres.launch()).unwrap();
                return "SIGKILL postgres".to_owned();
            }
        };
        assert!(process.is_running(), "a {kind} ended by itself");
        if freezes {
            process.signal(Signal::SIGSTOP);
            outage.await;
            process.signal(Signal::SIGCONT);
            return format!("SIGSTOP {kind}");
        }
        process.kill().await;
        outage.await;
        match kind {
            "node" => *process = Process::start(&mut self.stack.node_command(&(which % 3).to_string())),
            "broker" => brokers[which % 3].start_again().await,
            _ => {
                let (api, process) = &mut self.sentinels[which % 2];
                *process =
                    api.serve(&mut self.stack.sentinel_command(), &self.proxies[0].database_url()).await;
            }
        }
        format!("SIGKILL {kind}")
    }
}

/// Fixed and adaptive chunks, one round and many, and each kind of study.
fn job_file(number: usize) -> String {
    let files = [
        job(3_000_000, "schedule.chunk_iterations = 20_000"),
        job(3_000_000, ""),
        job(
            3_000_000,
            "objective = 'margin'\nstrategy = 'tournament'\nsweep.inputs.load.lognormal.sigma = [0.4, 0.41, 0.6]",
        ),
        job(3_000_000, "objective = 'breaks'\ntarget_error = '3%'\nschedule.chunk_iterations = 100_000"),
        job(1 << 19, "sampling = 'sobol'\nschedule.chunk_iterations = 20_000"),
        job(1 << 17, "objective = 'margin'\ndrivers = true"),
        job(100_000, "rare_event = 'margin'\nschedule.chunk_iterations = 3000"),
        job(
            200_000,
            "steps = 5\nseries.wear = { start = '0', next = 'wear + load' }\nmetrics.worn = 'last(wear)'",
        ),
    ];
    files[number % files.len()].replace("seed = 7", &format!("seed = {}", number % DISTINCT_JOBS))
}

async fn try_job(request: reqwest::RequestBuilder) -> Option<Job> {
    request.timeout(Duration::from_secs(3)).send().await.ok()?.error_for_status().ok()?.json().await.ok()
}

/// Keeps a few jobs under way until told to stop, and gives those that were acknowledged.
async fn keep_submitting(api: &Api, stops: &Cell<bool>) -> Vec<JobId> {
    let mut ids = Vec::new();
    while !stops.get() {
        let submit = || {
            api.request(Method::POST, "/v1/jobs")
                .header("idempotency-key", ids.len())
                .body(job_file(ids.len()))
        };
        ids.push(eventually("a submission", async || try_job(submit()).await).await.id);
        if let Some(id) = ids.len().checked_sub(JOBS_IN_FLIGHT).map(|oldest| ids[oldest]) {
            let job = async || try_job(api.request(Method::GET, &format!("/v1/jobs/{id}"))).await;
            until("a job to end", async || job().await.is_some_and(|job| job.status.has_ended())).await;
        }
    }
    ids
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn chaos_loses_no_job_counts_no_chunk_twice_and_changes_no_digest() {
    let faults = setting("CHAOS_FAULTS", 15);
    let seed = setting("CHAOS_SEED", 1);
    let mut fleet = Fleet::start().await;
    let mut random = fastrand::Rng::with_seed(seed);
    let stops = Cell::new(false);
    let api = fleet.stack.api.clone();
    let strike = async {
        for fault in 1..=faults {
            println!("fault {fault}: {}", fleet.strike(&mut random).await);
            sleep(Duration::from_millis(random.u64(..500))).await;
        }
        stops.set(true);
    };
    let (ids, ()) = tokio::join!(keep_submitting(&api, &stops), strike);

    let stack = &fleet.stack;
    until("all jobs to end", async || stack.count("muster.jobs WHERE finished_at IS NULL").await == 0).await;
    let (api, _process) = stack.another_sentinel().await;
    let references: Vec<_> =
        (0..DISTINCT_JOBS).map(|number| crate::support::reference(&job_file(number))).collect();
    for (number, &id) in ids.iter().enumerate() {
        assert_eq!(api.result(id).await, references[number % DISTINCT_JOBS], "job {number}");
    }
    assert_eq!(stack.count("muster.jobs").await, ids.len() as i64);
    let miscounted = "muster.jobs WHERE (iterations_planned, chunks_carved) <> (
        SELECT sum((end_iteration - start_iteration) * cardinality(variants)), count(*) FROM muster.reports WHERE job_id = id)";
    assert_eq!(stack.count(miscounted).await + stack.count("muster.evidence").await, 0);
    println!("{faults} faults, {} jobs, {} chunks", ids.len(), stack.count("muster.reports").await);
}
