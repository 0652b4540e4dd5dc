//! How things stand, read at each scrape. What comes from the database is the same at every sentinel.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use muster_beacon::Beacon;
use muster_sentinel_core::burst::{self, Policy};
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::ByLabel;
use crate::store::{Store, census, deployment, servers};

const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);

type Level = Gauge<f64, AtomicU64>;

struct Gauges(Registry);

impl Gauges {
    fn one(&mut self, name: &str, help: &str, value: impl Into<f64>) {
        super::listed(&mut self.0, name, help, Level::default()).set(value.into());
    }

    fn by(
        &mut self,
        name: &str,
        help: &str,
        label: &'static str,
        values: impl IntoIterator<Item = (&'static str, f64)>,
    ) {
        let family = super::listed(&mut self.0, name, help, ByLabel::<Level>::default());
        for (word, value) in values {
            family.get_or_create(&[(label, word)]).set(value);
        }
    }
}

pub(crate) async fn read(
    store: &Store,
    beacon: &Beacon,
    is_listening: bool,
    policy: Option<&Policy>,
) -> Registry {
    let mut gauges = Gauges(Registry::with_prefix("muster"));
    let outcome = tokio::time::timeout(DATABASE_TIMEOUT, from_database(&mut gauges, store, policy)).await;
    let has_answered = outcome.is_ok_and(|read| read.is_ok());
    gauges.one("database_up", "Whether the database answered this scrape", has_answered);
    gauges.one("listening", "Whether NOTIFY is known to arrive", is_listening);
    gauges.one("beacon_up", "Whether the broker can be reached, if there is one", beacon.is_healthy());
    gauges.0
}

async fn from_database(gauges: &mut Gauges, store: &Store, policy: Option<&Policy>) -> sqlx::Result<()> {
    let mut db = store.read().await?;
    let count = census::take(&mut db).await?;
    let demand = census::demand(&mut db).await?;
    gauges.by("jobs", "Unfinished jobs", "status", [("pending", count.pending), ("running", count.running)]);
    gauges.one("queue_age_seconds", "How long the oldest pending job has waited", count.oldest_secs);
    gauges.one("queued_cpu_seconds", "What is left of the jobs whose speed is known", demand.cpu_secs);
    let nodes = [
        ("online", count.online),
        ("resting", count.resting),
        ("offline", count.offline),
        ("quarantined", count.quarantined),
    ];
    let help = "Nodes seen within a day; the resting are draining, paused or benched";
    gauges.by("nodes", help, "status", nodes);
    gauges.one("slots", "Of the nodes that are online", count.slots);
    gauges.one("claims_live", "Chunks that nodes hold", count.claims);
    let sectors = [("running", count.hosted), ("waiting", count.unhosted)];
    gauges.by("world_sectors", "Of the worlds that are not paused", "status", sectors);
    gauges.one("world_tick_seconds", "The slowest sector's mean tick", count.tick_millis / 1000.0);

    let now = deployment::now(&mut db).await?;
    let servers = servers::recent(&mut db).await?;
    let in_state = |state| (state, servers.iter().filter(|server| server.state() == state).count() as f64);
    let money = |cents: Option<u64>| cents.unwrap_or(0) as f64 / 100.0;
    let hourly = servers.iter().filter(|server| server.is_rented()).map(|server| server.hourly_cents).sum();
    gauges.by("burst_servers", "Rented servers", "state", ["booting", "working", "draining"].map(in_state));
    let spent = policy.map(|policy| burst::spent(&servers, policy, now));
    gauges.one("burst_spend", "The billed hours that began this month", money(spent));
    let cap = policy.map(|policy| policy.monthly_cents_max);
    gauges.one("burst_spend_cap", "The most that may be spent in a month", money(cap));
    gauges.one("burst_hourly_spend", "What the rented servers cost an hour", money(Some(hourly)));
    Ok(())
}
