//! The control plane. A sentinel holds caches, never truth: run several on one database, kill any.

mod api;
pub mod burst;
mod clock;
mod cron;
mod doctor;
mod first_tokens;
mod limits;
mod metrics;
mod scheduler;
mod store;
#[cfg(feature = "physics")]
mod worlds;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::serve::ListenerExt;
use futures_util::future::OptionFuture;
use muster_beacon::Beacon;
pub use muster_beacon::{Centrifugo, Transport};
use muster_sentinel_core::Timing;
use tokio::net::TcpListener;

pub use crate::doctor::{Finding, examine};
pub use crate::limits::Limits;
use crate::scheduler::Scheduler;
use crate::store::Store;
use crate::store::owners::quotas;

/// How long requests under way may take once the sentinel is told to stop.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    pub database_url: String,
    pub listen: SocketAddr,
    /// Serves `/metrics` without a token.
    pub metrics_listen: Option<SocketAddr>,
    pub beacon: Transport,
    /// Carries live worlds' frames between sentinels, whatever the beacon is.
    pub relay_nats_url: Option<String>,
    pub lease: Duration,
    /// How long a finished job keeps its chunks. Its result stays for good.
    pub retention: Duration,
    pub limits: Limits,
    pub burst: Option<burst::Settings>,
    /// Added as an API token of the oldest admin's, unless it is a token already.
    pub admin_token: Option<String>,
    /// Added as a reusable join token of the oldest admin's, unless it is a token already.
    pub join_token: Option<String>,
    /// If one of those two is no longer active, make another, and give it among the first tokens.
    pub replaces_tokens: bool,
}

impl Config {
    pub fn new(database_url: String, listen: SocketAddr) -> Self {
        let (lease, retention) = (Duration::from_secs(30), Duration::from_secs(7 * 86_400));
        Self {
            database_url,
            listen,
            metrics_listen: None,
            beacon: Transport::Builtin,
            relay_nats_url: None,
            lease,
            retention,
            limits: Limits::default(),
            burst: None,
            admin_token: None,
            join_token: None,
            replaces_tokens: false,
        }
    }
}

/// A sentinel that has its database and its port, and is ready to serve.
pub struct Sentinel {
    api: api::Api,
    listener: TcpListener,
    metrics_listener: Option<TcpListener>,
    renter: Option<burst::LatitudeRenter>,
    first_tokens: Vec<(&'static str, String)>,
}

impl Sentinel {
    pub async fn start(config: Config) -> anyhow::Result<Self> {
        let bind = async |address, flag| {
            TcpListener::bind(address)
                .await
                .with_context(|| format!("cannot listen on {address}; choose another {flag}"))
        };
        let listener = bind(config.listen, "--listen").await?;
        let metrics_listener =
            OptionFuture::from(config.metrics_listen.map(|address| bind(address, "--metrics-listen")))
                .await
                .transpose()?;
        let store = Store::open(&config.database_url).await.context("cannot use the database")?;
        let beacon = Beacon::connect(config.beacon.clone()).await.context("cannot use the beacon")?;

        let mut db = store.begin().await?;
        let first_tokens = first_tokens::provide(&mut db, &config).await?;
        quotas::publish(&mut db, config.limits.unfinished_jobs).await?;
        db.commit().await?;
        let scheduler = Arc::new(
            Scheduler::new(store, beacon, Timing { lease: config.lease }, config.retention, config.limits)
                .await?,
        );
        let api = api::Api::new(scheduler.clone(), &config).await?;
        let renter = config.burst.map(|settings| burst::renter(scheduler, settings)).transpose()?;
        Ok(Self { api, listener, metrics_listener, renter, first_tokens })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Tokens made just now because the database had none, or as replacements, by the variable that takes
    /// each. They cannot be read again.
    pub fn first_tokens(&self) -> &[(&'static str, String)] {
        &self.first_tokens
    }

    /// The path of a link that signs the oldest admin in to the portal. None if the binary has no portal.
    pub async fn sign_in_path(&self) -> anyhow::Result<Option<String>> {
        let mut db = self.api.scheduler.store.begin().await?;
        let admin = store::owners::first_admin(&mut db).await?;
        let link = api::links::sign_in_link(&mut db, admin, None).await?;
        db.commit().await?;
        Ok(api::portal::is_built().then_some(link.path))
    }

    pub async fn serve(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let (api, scheduler, stopping) = (self.api.clone(), self.api.scheduler, self.api.stopping);
        let mut loops = scheduler.spawn_loops();
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        loops.spawn(api.clone().keep_house());
        loops.spawn(scheduler.clone().keep_clearing_up());
        #[cfg(feature = "physics")]
        loops.spawn(api.worlds.clone().keep_placing());
        if let Some(renter) = self.renter {
            loops.spawn(renter.keep_tending());
        }
        if let Some(listener) = self.metrics_listener {
            let server = axum::serve(listener, api::metrics_router(api.clone()));
            loops.spawn(async { drop(server.await) });
        }
        let server = axum::serve(listener, api::router(api).into_make_service());
        let mut server =
            std::pin::pin!(server.with_graceful_shutdown(stopping.clone().cancelled_owned()).into_future());
        let mut cron = std::pin::pin!(cron::run(&scheduler, &stopping));
        tokio::select! {
            () = stop => stopping.cancel(),
            served = &mut server => served?,
            ended = &mut cron => bail!("the cron ended: {ended:?}"),
            // Exiting is safe at any moment; limping on without a loop is not.
            Some(ended) = loops.join_next() => bail!("a scheduler loop ended: {ended:?}"),
        }
        cron.await?;
        drop(tokio::time::timeout(SHUTDOWN_LIMIT, server).await);
        loops.shutdown().await;
        drop(tokio::time::timeout(SHUTDOWN_LIMIT, scheduler.store.close()).await);
        Ok(())
    }
}

/// A fresh secret, fit for an API token or a join token.
pub fn new_token() -> anyhow::Result<String> {
    Ok(format!("mst_{}", random_hex()?))
}

fn random_hex() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

/// What `/openapi.json` gives.
pub fn openapi() -> String {
    api::documented_routes().1
}

/// Brings the schema up to date, as a sentinel does when it starts.
pub async fn migrate(database_url: &str) -> anyhow::Result<()> {
    Store::open(database_url).await.context("cannot use the database").map(drop)
}
