//! The control plane. A sentinel holds caches, never truth: run several on one database, kill any.

mod api;
mod attempt;
pub mod burst;
mod cache;
mod certificates;
mod clock;
mod config;
mod cron;
mod doctor;
mod files;
mod first_tokens;
mod limits;
mod listener;
mod metrics;
mod refusal;
pub mod scheduler;
mod secrets;
mod spool;
mod store;
mod webhooks;
#[cfg(feature = "physics")]
mod worlds;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use muster_beacon::Beacon;
pub use muster_beacon::{Centrifugo, Transport};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use crate::api::portal::report_page;
pub use crate::api::routes::openapi;
use crate::api::{Api, ApiState};
use crate::burst::Renter;
pub use crate::certificates::{Certificate, CertificateFiles, Certificates};
pub use crate::clock::Clock;
pub use crate::config::Config;
pub use crate::doctor::{Finding, examine};
pub use crate::files::Files;
pub use crate::first_tokens::FirstToken;
pub use crate::limits::Limits;
use crate::listener::Listener;
use crate::scheduler::{Dispatcher, Planning, listen, prune};
pub use crate::secrets::new_token;
use crate::store::owners::{self, quotas};
pub use crate::store::{CONNECTIONS_DEFAULT, Store, wait_for_database};

/// How long requests under way may take once the sentinel is told to stop.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(3);

/// A sentinel that has its database and its port, and is ready to serve.
pub struct Sentinel {
    api: Api,
    listener: Listener,
    metrics_listener: Option<Listener>,
    given_certificate: Option<Certificate>,
    renter: Option<Renter>,
    retention: Duration,
    /// Made just now because the database had none, or as replacements. They cannot be read again.
    pub first_tokens: Vec<FirstToken>,
}

impl Sentinel {
    pub async fn start(config: Config) -> anyhow::Result<Self> {
        muster_system::allow_many_open_files();
        let tls = config.certificates.acceptor()?;
        let listener = Listener::bind(config.listen, "--listen", tls, config.silence_limit).await?;
        let metrics_listener = match config.metrics_listen {
            Some(address) => {
                Some(Listener::bind(address, "--metrics-listen", None, config.silence_limit).await?)
            }
            None => None,
        };
        let store = Store::open_with(&config.database_url, config.database_connections).await;
        let store = store.context("cannot use the database")?;
        let beacon = Beacon::connect(config.beacon.clone()).await.context("cannot use the beacon")?;

        let mut db = store.begin().await?;
        let first_tokens = first_tokens::provide(&mut db, &config).await?;
        quotas::publish(&mut db, config.limits.unfinished_jobs).await?;
        db.commit().await?;
        let api = ApiState::new(store.clone(), Arc::new(beacon), &config).await?;
        let rent = |settings| Renter::new(store, api.announcer.clone(), api.deployment, settings);
        let renter = config.burst.map(rent).transpose()?;
        Ok(Self {
            api,
            listener,
            metrics_listener,
            given_certificate: config.certificates.given,
            renter,
            retention: config.retention,
            first_tokens,
        })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.address()
    }

    /// `http` or `https`.
    pub fn scheme(&self) -> &'static str {
        self.listener.scheme()
    }

    /// The path of a link that signs the oldest admin in to the portal. None if the binary has no portal.
    pub async fn sign_in_path(&self) -> anyhow::Result<Option<String>> {
        let admin = owners::first_admin(&mut *self.api.store.read().await?).await?;
        let link = api::links::sign_in_link(&self.api.store, admin, None).await?;
        Ok(api::portal::is_built().then_some(link.path))
    }

    pub async fn serve(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let api = self.api;
        let mut loops = spawn_loops(&api, self.retention);
        if let Some(renter) = self.renter {
            loops.spawn(renter.keep_tending());
        }
        if let Some(listener) = self.metrics_listener {
            loops.spawn(listener.serve(api::routes::metrics_router(api.clone()), CancellationToken::new()));
        }
        if let Some(certificate) = self.given_certificate {
            loops.spawn(certificate.keep_renewing());
        }
        let server = self.listener.serve(api::routes::router(api.clone()), api.stopping.clone());
        let mut server = std::pin::pin!(server);
        tokio::select! {
            () = stop => api.stopping.cancel(),
            () = &mut server => bail!("the listener ended"),
            // Exiting is safe at any moment; limping on without a loop is not.
            Some(ended) = loops.join_next() => bail!("a scheduler loop ended: {ended:?}"),
        }
        drop(timeout(SHUTDOWN_LIMIT, server).await);
        loops.shutdown().await;
        drop(timeout(SHUTDOWN_LIMIT, api.store.close()).await);
        Ok(())
    }
}

/// None of them ends by itself.
fn spawn_loops(api: &Api, retention: Duration) -> JoinSet<()> {
    let ApiState { store, planners, files, announcer, beacon, clock, timing, .. } = &**api;
    let mut loops = JoinSet::new();
    loops.spawn(Dispatcher::new(store.clone(), announcer.clone(), *timing).keep_dispatching());
    loops.spawn(Planning::new(planners.clone(), files.clone(), announcer.clone()).keep_planning());
    loops.spawn(listen::keep_listening(store.clone(), announcer.clone(), api.is_listening.clone()));
    loops.spawn(listen::keep_relaying(store.clone(), announcer.clone()));
    loops.spawn(cron::keep_time(store.clone(), announcer.clone(), beacon.clone(), clock.clone(), *timing));
    loops.spawn(prune::keep_pruning(planners.clone(), retention));
    loops.spawn(webhooks::Caller::new(store.clone(), clock.clone()).keep_calling());
    loops.spawn(api.clone().keep_house());
    #[cfg(feature = "physics")]
    loops.spawn(api.worlds.clone().keep_placing(announcer.clone()));
    loops
}

/// Brings the schema up to date, as a sentinel does when it starts.
pub async fn migrate(database_url: &str) -> anyhow::Result<()> {
    Store::open(database_url).await.context("cannot use the database").map(drop)
}
