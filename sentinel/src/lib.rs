//! The control plane. A sentinel holds caches, never truth: run several on one database, kill any.

mod api;
mod clock;
mod cron;
mod limits;
mod metrics;
mod scheduler;
mod store;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use axum::serve::ListenerExt;
use muster_beacon::Beacon;
pub use muster_beacon::{Centrifugo, Transport};
use muster_sentinel_core::Timing;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use crate::limits::Limits;
use crate::scheduler::Scheduler;
use crate::store::Store;
use crate::store::tokens::{self, TokenKind};

/// Tokens are stored as plain hashes, which is only safe for secrets too long to guess.
const TOKEN_BYTES_MIN: usize = 16;
/// How long requests under way may take once the sentinel is told to stop.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    pub database_url: String,
    pub listen: SocketAddr,
    pub beacon: Transport,
    pub lease: Duration,
    /// How long a finished job keeps its chunks. Its result stays for good.
    pub retention: Duration,
    pub limits: Limits,
    /// Added as the admin's API token, if it is not one already.
    pub admin_token: Option<String>,
    /// Added as a reusable join token of the admin's.
    pub join_token: Option<String>,
}

impl Config {
    pub fn new(database_url: String, listen: SocketAddr) -> Self {
        let (lease, retention) = (Duration::from_secs(30), Duration::from_secs(7 * 86_400));
        Self {
            database_url,
            listen,
            beacon: Transport::Builtin,
            lease,
            retention,
            limits: Limits::default(),
            admin_token: None,
            join_token: None,
        }
    }
}

/// A sentinel that has its database and its port, and is ready to serve.
pub struct Sentinel {
    scheduler: Arc<Scheduler>,
    listener: TcpListener,
    first_tokens: Vec<(&'static str, String)>,
}

impl Sentinel {
    pub async fn start(config: Config) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(config.listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {}; choose another --listen", config.listen))?;
        let store = Store::open(&config.database_url).await.context("cannot use the database")?;
        let beacon = Beacon::connect(config.beacon).await.context("cannot use the beacon")?;

        let mut db = store.begin().await?;
        let mut first_tokens = Vec::new();
        let wanted = [
            ("MUSTER_TOKEN", TokenKind::Api, config.admin_token),
            ("MUSTER_JOIN_TOKEN", TokenKind::Join, config.join_token),
        ];
        for (variable, kind, given) in wanted {
            let secret = match given {
                Some(secret) => secret,
                None if tokens::any(&mut db, kind).await? => continue,
                None => first_tokens.push_mut((variable, new_token()?)).1.clone(),
            };
            ensure!(secret.len() >= TOKEN_BYTES_MIN, "a token needs at least {TOKEN_BYTES_MIN} characters");
            tokens::add_for_admin(&mut db, kind, &secret).await?;
            ensure!(
                tokens::owner_of(&mut db, kind, &secret).await?.is_some(),
                "API and join tokens must differ"
            );
        }
        db.commit().await?;
        let scheduler = Arc::new(
            Scheduler::new(store, beacon, Timing { lease: config.lease }, config.retention, config.limits)
                .await?,
        );
        Ok(Self { scheduler, listener, first_tokens })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Tokens made just now because the database had none, by the variable that takes each.
    /// They cannot be read again.
    pub fn first_tokens(&self) -> &[(&'static str, String)] {
        &self.first_tokens
    }

    pub async fn serve(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let mut loops = self.scheduler.spawn_loops();
        let stopping = CancellationToken::new();
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server =
            axum::serve(listener, api::router(self.scheduler.clone(), stopping.clone()).into_make_service());
        let mut server =
            std::pin::pin!(server.with_graceful_shutdown(stopping.clone().cancelled_owned()).into_future());
        let mut cron = std::pin::pin!(cron::run(&self.scheduler, &stopping));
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
        drop(tokio::time::timeout(SHUTDOWN_LIMIT, self.scheduler.store.close()).await);
        Ok(())
    }
}

/// A fresh secret, fit for an API token or a join token.
pub fn new_token() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)?;
    Ok(format!("mst_{}", hex::encode(bytes)))
}
