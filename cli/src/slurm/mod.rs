//! `muster slurm`: keeps as many nodes in Slurm's queue as the fleet's jobs need.

mod queue;
mod rule;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::StreamExt;
use muster_engine::content_hash;
use muster_node::Config;
use muster_protocol::accounts::{NewToken, TokenKind, TokenRequest};
use muster_protocol::api::Job;

use self::queue::Queue;
use self::rule::{Demand, Plan, Rule};
use crate::access::Access;
use crate::args::{Logging, NodeOptions, Slurm, flags_given};
use crate::client::Client;
use crate::settings::{default_folder, node_config};
use crate::{accounts, hosted, signals};

const INTERVAL: Duration = Duration::from_secs(5);
/// Of each status. More would not ask for more nodes.
const JOBS_MAX: usize = 1000;
const TOKEN_SECS: u64 = 300;

struct Supplier {
    client: Client,
    queue: Queue,
    rule: Rule,
    /// Every node's, but for its name and its folder, which is inside this one's.
    config: Config,
    words: Vec<String>,
    enrolled: BTreeSet<u32>,
    started: Instant,
}

pub(crate) async fn keep_supplied(args: Slurm) -> anyhow::Result<()> {
    let mut stop_requests = signals::stop_requests()?;
    let mut supplier = Supplier::new(args)?;
    let _lock = supplier.lock()?;
    // Mistakes show at once, and not when the first job comes.
    supplier.queue.list()?;
    supplier.enrol(1).await?;
    supplier.queue.try_out(&supplier.folder(1))?;
    tracing::info!("watching the jobs at {}; Ctrl-C withdraws all nodes", supplier.client.endpoint.url());

    let mut is_first = true;
    loop {
        if let Err(error) = supplier.turn(std::mem::take(&mut is_first)).await {
            tracing::warn!("{error:#}");
        }
        if tokio::time::timeout(INTERVAL, stop_requests.next()).await.is_ok() {
            return supplier.queue.cancel(&supplier.queue.list()?);
        }
    }
}

impl Supplier {
    fn new(args: Slurm) -> anyhow::Result<Self> {
        let is_vouched_for = args.server.network.private_network;
        let access = Access::choose(args.server)?;
        let private_network = is_vouched_for || (access.private_network && args.node_url.is_none());
        let url = args.node_url.map_or_else(|| access.url.parse(), Ok)?;
        let name = args.options.name.clone().unwrap_or_else(|| "slurm".to_owned());
        let folder = args.folder.map_or_else(|| default_folder("slurm"), Ok)?;
        let folder =
            std::path::absolute(folder)?.join(&content_hash(format!("{url} {name}").as_bytes())[..8]);

        let mut words =
            vec![std::env::current_exe()?.display().to_string(), "node".to_owned(), format!("--url={url}")];
        words.push(format!("--until-idle={}s", args.until_idle.as_secs()));
        words.push(format!("--time-limit={}s", args.time_limit.as_secs()));
        words.extend(private_network.then(|| "--private-network".to_owned()));
        words.extend(flags_given::<NodeOptions>(&["name"]).into_iter().chain(flags_given::<Logging>(&[])));

        let minutes = args.time_limit.as_secs().div_ceil(60);
        let wanted = [format!("--cpus-per-task={}", args.cores), format!("--time={minutes}")];
        let memory = args.options.memory_mb.map(|megabytes| format!("--mem={megabytes}M"));
        let queue = Queue {
            prefix: format!("muster-{:.8}-", content_hash(folder.as_os_str().as_encoded_bytes())),
            arguments: wanted.into_iter().chain(memory).map(Into::into).chain(args.sbatch).collect(),
        };
        let stay_min = (args.until_idle + 4 * INTERVAL).min(args.time_limit / 2);
        let config =
            Config { name: Some(name), private_network, ..node_config(url, folder, 1, None, args.options) };
        Ok(Self {
            client: Client::with(&access)?,
            queue,
            rule: Rule::new(args.nodes, stay_min),
            config,
            words,
            enrolled: BTreeSet::new(),
            started: Instant::now(),
        })
    }

    fn lock(&self) -> anyhow::Result<File> {
        let folder = &self.config.data_dir;
        let lock =
            muster_system::create_private_folder(folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| format!("cannot use {}", folder.display()))?;
        lock.try_lock().context("another `muster slurm` has these nodes; give this one another --name")?;
        Ok(lock)
    }

    fn folder(&self, number: u32) -> PathBuf {
        self.config.data_dir.join(number.to_string())
    }

    async fn turn(&mut self, is_first: bool) -> anyhow::Result<()> {
        let jobs = self.demand().await?;
        // An idle fleet does not trouble Slurm.
        let nodes = if is_first || self.rule.has_nodes() { self.queue.list()? } else { Vec::new() };
        let Plan { submit, withdraw, duds } = self.rule.plan(self.started.elapsed(), &jobs, &nodes);
        if let Some(&number) = duds.first() {
            let log = self.folder(number).join("slurm.log");
            tracing::warn!(
                "a node ended without work, so the next must wait; see `muster status` and {}",
                log.display()
            );
        }
        self.queue.cancel(&withdraw)?;
        withdraw.iter().for_each(|node| tracing::info!("withdrew Slurm's job {}", node.id));
        for number in submit {
            self.enrol(number).await?;
            let folder = self.folder(number);
            let words = [&self.words[..], &[format!("--data-dir={}", folder.display())]].concat();
            let id = self.queue.submit(number, &folder, &words)?;
            tracing::info!("submitted node {number} as Slurm's job {id}");
        }
        Ok(())
    }

    async fn demand(&self) -> anyhow::Result<Vec<Demand>> {
        let mut jobs: Vec<Job> = Vec::new();
        for status in ["pending", "running"] {
            let listed =
                hosted::list(&self.client, "jobs", "before", &format!("&status={status}"), JOBS_MAX).await?;
            jobs.append(&mut serde_json::from_value(listed)?);
        }
        let demand = |job: Job| Demand {
            id: job.id,
            is_waiting: job.waiting.is_some(),
            eta_secs: job.progress.eta_secs,
        };
        Ok(jobs.into_iter().map(demand).collect())
    }

    /// Here, so that no token passes through Slurm. Identities are used again, and keep their grants.
    async fn enrol(&mut self, number: u32) -> anyhow::Result<()> {
        let name = self.config.name.as_ref().map(|name| format!("{name}-{number}"));
        let mut config = Config { name, data_dir: self.folder(number), ..self.config.clone() };
        if self.enrolled.contains(&number) {
            return Ok(());
        }
        match muster_node::enrol(&config).await {
            Err(error) if error.is::<muster_node::InUse>() => {}
            Err(error) if !error.is::<muster_node::Revoked>() => {
                config.join_token = Some(self.join_token().await?);
                muster_node::enrol(&config).await?;
            }
            known => known?,
        }
        self.enrolled.insert(number);
        Ok(())
    }

    async fn join_token(&self) -> anyhow::Result<String> {
        let request = TokenRequest {
            kind: TokenKind::Join,
            user: None,
            label: Some("muster slurm".to_owned()),
            is_single_use: true,
            expires_in_secs: Some(TOKEN_SECS),
        };
        Ok(serde_json::from_str::<NewToken>(&accounts::create(&self.client, "token", &request).await?)?
            .secret)
    }
}
