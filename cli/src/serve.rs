//! `muster sentinel` and `muster node`.

use futures_util::StreamExt;
use muster_sentinel::{FirstToken, Sentinel};

use crate::args::{self, ServiceAction, or_cores};
use crate::error::BadInput;
use crate::settings::{default_folder, node_config, sentinel_config};
use crate::{render, service, signals};

pub(crate) async fn sentinel(args: args::Sentinel) -> anyhow::Result<()> {
    let config = sentinel_config(args.database.database_url, args.options)?;
    let mut stop_requests = signals::stop_requests()?;
    // The port stays closed meanwhile, so that a load balancer passes this sentinel over.
    let start = async {
        muster_sentinel::wait_for_database(&config.database_url).await?;
        Sentinel::start(config).await
    };
    let sentinel = tokio::select! {
        started = start => started?,
        _ = stop_requests.next() => return Ok(()),
    };
    if !sentinel.first_tokens.is_empty() {
        eprintln!("This database had no tokens. Keep these, as they are not shown again:");
    }
    for FirstToken { variable, secret } in &sentinel.first_tokens {
        render::print(format!("{variable}={secret}"))?;
    }
    tracing::info!("listening on {}://{}", sentinel.scheme(), sentinel.address()?);
    sentinel.serve(async { stop_requests.next().await.unwrap_or_default() }).await
}

pub(crate) async fn node(args: args::Node) -> anyhow::Result<()> {
    match args.service {
        None => muster_node::run(config(args)?, signals::stop_requests()?).await,
        Some(ServiceAction::Install) => service::install(config(args)?).await,
        Some(ServiceAction::Uninstall) => service::uninstall(),
    }
}

fn config(args: args::Node) -> anyhow::Result<muster_node::Config> {
    let url = args.url.ok_or_else(|| BadInput("give the sentinel's address as --url".to_owned()))?;
    let data_dir = args.data_dir.map_or_else(|| default_folder("node"), Ok)?;
    let mut config = node_config(url, data_dir, or_cores(args.slots), args.join_token, args.options);
    config.private_network = args.network.private_network;
    config.manners.idle_limit = args.until_idle;
    config.manners.time_limit = args.time_limit;
    Ok(config)
}
