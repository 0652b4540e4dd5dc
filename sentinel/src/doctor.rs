//! Checks what a sentinel needs, and changes nothing.

use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, ensure};
use muster_beacon::Beacon;
use muster_sentinel_core::Time;

use crate::Config;
use crate::store::notices::{self, Listener};
use crate::store::{Store, deployment, schema};

const CHECK_TIMEOUT: Duration = Duration::from_secs(6);
const CLOCK_GAP_SECS_MAX: f64 = 5.0;

#[derive(Debug)]
pub struct Finding {
    pub check: &'static str,
    pub found: String,
    /// None if all is well.
    pub remedy: Option<&'static str>,
}

pub async fn examine(config: &Config) -> Vec<Finding> {
    const UNREACHABLE: &str = "check --database-url, and that Postgres runs and lets this machine in";
    let mut findings = Vec::new();
    match Store::connect(&config.database_url).await {
        Err(error) => findings.push(check("database", UNREACHABLE, async { Err(error) }).await),
        Ok(store) => findings.extend([
            check("database", "turn fsync and synchronous_commit on, or a power cut can lose what was acknowledged", database(&store)).await,
            check("migrations", "run `muster migrate` with the newest release that uses this database", migrations(&store)).await,
            check("LISTEN", "connect directly or in session mode (Supabase's port 5432, not 6543); jobs start a second late without it", listen(&store)).await,
            check("clock", "run NTP on this machine and the database's; leases use the database's clock, but logs and traces do not", clock(&store)).await,
        ]),
    }
    let remedy =
        "check the broker's URL and key, and that it runs; nodes fall back on the sentinel's own streams";
    findings.push(check("beacon", remedy, beacon(config)).await);
    findings
}

async fn check(
    check: &'static str,
    remedy: &'static str,
    look: impl Future<Output = anyhow::Result<String>>,
) -> Finding {
    match tokio::time::timeout(CHECK_TIMEOUT, look).await.unwrap_or_else(|_| Err(anyhow!("no answer came"))) {
        Ok(found) => Finding { check, found, remedy: None },
        Err(error) => Finding { check, found: with_cause(&error), remedy: Some(remedy) },
    }
}

/// Some libraries repeat their cause in their own message.
fn with_cause(error: &anyhow::Error) -> String {
    let cause = error.root_cause().to_string();
    if error.to_string().contains(&cause) { error.to_string() } else { format!("{error}: {cause}") }
}

async fn database(store: &Store) -> anyhow::Result<String> {
    let schema::Server { version, is_durable } = schema::server(&mut *store.read().await?).await?;
    ensure!(is_durable, "Postgres {version} does not wait for the disk");
    Ok(format!("Postgres {version}"))
}

async fn migrations(store: &Store) -> anyhow::Result<String> {
    let applied = schema::applied_version(&mut *store.read().await?).await?;
    let known = schema::known_version();
    ensure!(applied == known, "the database is at {applied}, and this release at {known}");
    Ok(format!("at {known}"))
}

async fn listen(store: &Store) -> anyhow::Result<String> {
    ensure!(!store.is_pooled, "a transaction-mode pooler is in between");
    let mut listener = Listener::connect(store).await?;
    notices::ping(store).await?;
    listener.next().await?.context("the connection was closed").map(|_| "a notification arrived".to_owned())
}

async fn clock(store: &Store) -> anyhow::Result<String> {
    let gap = (deployment::now(&mut *store.read().await?).await? - Time::from(SystemTime::now()))
        .as_seconds_f64()
        .abs();
    let found = format!("{gap:.1} s from the database's");
    if gap <= CLOCK_GAP_SECS_MAX { Ok(found) } else { Err(anyhow!(found)) }
}

async fn beacon(config: &Config) -> anyhow::Result<String> {
    let beacon = Beacon::connect(config.beacon.clone()).await?;
    beacon.check().await.map_err(|error| anyhow!("{}: {error}", beacon.name()))?;
    Ok(beacon.name().to_owned())
}
