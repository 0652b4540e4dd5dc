//! What `muster burst` does, without a sentinel.

use std::time::Duration;

use anyhow::{Context, bail};
use muster_sentinel_core::Time;
use muster_sentinel_core::burst::{Step, plan, spent};
use serde::Serialize;

use super::headscale::Headscale;
use super::latitude::Latitude;
use super::provider::{Answer, Listed, Trouble};
use super::reconcile::reconcile;
use super::tailnet::{Route, route};
use super::{Recipe, Settings, prefix};
use crate::store::{Store, census, deployment, servers};

const ATTEMPTS_MAX: u32 = 5;

#[derive(Serialize)]
pub struct Overview {
    /// The names of this deployment's servers start so.
    pub prefix: String,
    pub spent_cents: u64,
    pub cap_cents: u64,
    pub servers: Vec<ServerSummary>,
    pub trouble: Option<String>,
    pub queued_cpu_secs: f64,
    pub slots: u64,
    /// What a sentinel would do now, and why it would order no more.
    pub steps: Vec<String>,
    pub verdict: &'static str,
}

#[derive(Serialize)]
pub struct ServerSummary {
    pub hostname: String,
    pub state: &'static str,
    pub ordered_at: Time,
    /// This month.
    pub cents: u64,
    pub reason: Option<String>,
}

struct Deployment {
    store: Store,
    prefix: String,
}

async fn open(database_url: &str) -> anyhow::Result<Deployment> {
    let store = Store::connect(database_url).await.context("cannot use the database")?;
    let prefix = prefix(deployment::id(&mut *store.read().await?).await?);
    Ok(Deployment { store, prefix })
}

async fn patiently<T>(call: impl AsyncFn() -> Answer<T>) -> Answer<T> {
    for _ in 1..ATTEMPTS_MAX {
        match call().await {
            Err(Trouble::Throttled(pause)) => tokio::time::sleep(pause).await,
            Err(Trouble::Unknown(_)) => tokio::time::sleep(Duration::from_secs(1)).await,
            answer => return answer,
        }
    }
    call().await
}

async fn ours(provider: &Latitude, prefix: &str) -> Answer<Vec<Listed>> {
    let mut listed = patiently(async || provider.list().await).await?;
    listed.retain(|server| server.hostname.starts_with(prefix));
    Ok(listed)
}

/// Why a new server could not join.
async fn obstacle(recipe: &Recipe) -> anyhow::Result<Option<&'static str>> {
    let Ok(machines) = Headscale::new(recipe)?.machines().await else {
        return Ok(Some("headscale does not list the tailnet's machines"));
    };
    let is_closed = matches!(route(&machines, &recipe.sentinel_url), Route::Closed);
    Ok(is_closed.then_some("no sentinel is on the tailnet"))
}

/// Against the provider's list. Nothing is changed.
pub async fn overview(
    database_url: &str,
    Settings { offer, policy, recipe }: Settings,
) -> anyhow::Result<Overview> {
    let Deployment { store, prefix } = open(database_url).await?;
    let listed_at = deployment::now(&mut *store.read().await?).await?;
    let listed = ours(&Latitude::new(offer)?, &prefix).await?;
    let mut db = store.begin().await?;
    let servers::Control { rents_from, trouble, now } = servers::lock(&mut db).await?;
    let servers = reconcile(&mut db, &policy, &listed, listed_at).await?;
    let demand = census::demand(&mut db).await?;
    db.rollback().await?;

    let mut plan = plan(&policy, &servers, demand, rents_from, now);
    if plan.steps.contains(&Step::Order)
        && let Some(obstacle) = obstacle(&recipe).await?
    {
        plan.steps.retain(|step| *step != Step::Order);
        plan.verdict = obstacle;
    }
    let steps = plan.steps.into_iter().map(|step| match step {
        Step::Order => "order a server".to_owned(),
        Step::Drain(hostname) => format!("drain {hostname}"),
        Step::Delete(hostname, reason) => format!("delete {hostname}, because {reason}"),
    });
    let summaries = servers.iter().map(|server| ServerSummary {
        hostname: server.hostname.clone(),
        state: server.state(),
        ordered_at: server.ordered_at,
        cents: server.cents(&policy, now),
        reason: server.end_reason.clone(),
    });
    Ok(Overview {
        prefix,
        spent_cents: spent(&servers, &policy, now),
        cap_cents: policy.monthly_cents_max,
        servers: summaries.filter(|server| server.cents > 0 || server.state != "ended").collect(),
        trouble,
        queued_cpu_secs: demand.cpu_secs,
        slots: demand.slots,
        steps: steps.collect(),
        verdict: plan.verdict,
    })
}

/// Gives the names of those that it deleted. Sentinels order nothing for an hour afterwards.
pub async fn destroy(database_url: &str, settings: Settings) -> anyhow::Result<Vec<String>> {
    let Deployment { store, prefix } =
        open(database_url).await.context("without the database, give --prefix")?;
    store.write(async |db| servers::hold_orders(db, settings.policy.hour).await).await?;
    let provider = Latitude::new(settings.offer)?;
    let hourly_cents = settings.policy.hourly_cents;
    let record = async |server: &Listed| {
        let mut db = store.begin().await?;
        servers::confirm(&mut db, &server.hostname, &server.id, hourly_cents, server.created_at).await?;
        servers::end(&mut db, &server.hostname, "it was destroyed").await?;
        db.commit().await
    };
    delete_all(&provider, &prefix, record).await
}

/// For when the database is down too. A sentinel finds them gone later.
pub async fn destroy_named(prefix: &str, settings: Settings) -> anyhow::Result<Vec<String>> {
    delete_all(&Latitude::new(settings.offer)?, prefix, async |_| Ok(())).await
}

/// One failure does not spare the rest.
async fn delete_all(
    provider: &Latitude,
    prefix: &str,
    record: impl AsyncFn(&Listed) -> sqlx::Result<()>,
) -> anyhow::Result<Vec<String>> {
    let mut deleted = Vec::new();
    let mut failures = Vec::new();
    for server in ours(provider, prefix).await? {
        match patiently(async || provider.delete(&server.id).await).await {
            Ok(()) => deleted.push(server),
            Err(trouble) => failures.push(format!("{}: {trouble}", server.hostname)),
        }
    }
    for server in &deleted {
        record(server).await?;
    }
    if !failures.is_empty() {
        bail!("deleted {} servers, but these are still billed: {}", deleted.len(), failures.join("; "));
    }
    Ok(deleted.into_iter().map(|server| server.hostname).collect())
}
