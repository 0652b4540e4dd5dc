//! `muster sentinel` and `muster node`, and their settings, which `muster up` shares.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::StreamExt;
use muster_sentinel::{Centrifugo, Sentinel, Transport};
use reqwest::Url;

use crate::args::{self, BeaconKind, NodeOptions, SentinelOptions, or_cores};
use crate::error::BadInput;
use crate::{accounts, job_file, operate, render, signals, up};

pub(crate) async fn sentinel(args: args::Sentinel) -> anyhow::Result<()> {
    let sentinel = Sentinel::start(sentinel_config(args.database.database_url, args.options)?).await?;
    let mut stop_requests = signals::stop_requests()?;
    if !sentinel.first_tokens().is_empty() {
        eprintln!("This database had no tokens. Keep these, as they are not shown again:");
        sentinel
            .first_tokens()
            .iter()
            .try_for_each(|(variable, secret)| render::print(format!("{variable}={secret}")))?;
    }
    tracing::info!("listening on http://{}", sentinel.address()?);
    sentinel.serve(async { stop_requests.next().await.unwrap_or_default() }).await
}

pub(crate) async fn node(args: args::Node) -> anyhow::Result<()> {
    let data_dir = args.data_dir.map_or_else(|| up::default_folder("node"), Ok)?;
    let config = node_config(args.url, data_dir, or_cores(args.slots), args.join_token, args.options);
    muster_node::run(config, signals::stop_requests()?).await
}

pub(crate) fn sentinel_config(
    database_url: String,
    options: SentinelOptions,
) -> Result<muster_sentinel::Config, BadInput> {
    let mut config = muster_sentinel::Config::new(database_url, options.listen);
    config.relay_nats_url = options.nats_url.clone();
    config.beacon = match options.beacon {
        BeaconKind::Builtin => Transport::Builtin,
        BeaconKind::Nats => {
            let url = options.nats_url.unwrap_or_default();
            Transport::Nats { node_url: options.nats_node_url.unwrap_or_else(|| url.clone()), url }
        }
        BeaconKind::Centrifugo => {
            let public_url = options.centrifugo_url.map(String::from).unwrap_or_default();
            Transport::Centrifugo(Centrifugo {
                api_url: options.centrifugo_api_url.map_or_else(|| public_url.clone(), String::from),
                api_key: options.centrifugo_api_key.unwrap_or_default(),
                public_url,
                token_secret: options.centrifugo_token_secret.unwrap_or_default(),
                token_lifetime: Duration::from_secs(options.centrifugo_token_secs),
            })
        }
    };
    config.retention = Duration::from_secs(options.retention_secs.into());
    config.lease = Duration::from_secs(options.lease_secs);
    config.limits = accounts::limits(&options.limits);
    config.admin_token = options.admin_token;
    config.join_token = options.join_token;
    config.metrics_listen = options.metrics_listen;
    config.burst = operate::burst_settings(options.burst)?;
    Ok(config)
}

pub(crate) fn node_config(
    url: Url,
    data_dir: PathBuf,
    slots: u32,
    join_token: Option<String>,
    options: NodeOptions,
) -> muster_node::Config {
    let mut config = muster_node::Config::new(url, data_dir, slots);
    config.join_token = join_token;
    config.name = options.name;
    config.share = options.share.unwrap_or(false);
    config.audit_only = options.audit_only;
    config.jit = options.compiling.jit;
    config.cache_bytes = u64::from(options.cache_mb) << 20;
    config.drain_limit = Duration::from_secs(options.drain_secs);
    config.guard_program = job_file::guard_program().filter(|_| options.allow_commands);
    config
}
