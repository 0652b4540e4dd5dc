//! Prometheus metrics. Each sentinel counts what it did itself. No label takes a user's text or an id.

pub(crate) mod gauges;

use std::sync::atomic::AtomicU64;
use std::time::SystemTime;

use muster_protocol::Outcome;
use muster_sentinel_core::{ClaimState, Delivery, Settlement, Time};
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type ByLabel<M> = Family<[(&'static str, &'static str); 1], M>;

pub(crate) struct Metrics {
    registry: Registry,
    completions: ByLabel<Counter>,
    audits: ByLabel<Counter>,
    work: ByLabel<Counter<f64, AtomicU64>>,
    claims: Counter,
    dispatch_latency: Histogram,
    pub(crate) reclaims: Counter,
    pub(crate) beacon_errors: Counter,
    pub(crate) burst_errors: Counter,
}

/// With a series for each value from the start, so that a rate sees the first count.
fn by_label<M: Default>(label: &'static str, values: &[&'static str]) -> ByLabel<M> {
    let family = ByLabel::default();
    values.iter().for_each(|&value| drop(family.get_or_create(&[(label, value)])));
    family
}

fn listed<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

fn counter(registry: &mut Registry, name: &str, help: &str) -> Counter {
    listed(registry, name, help, Counter::default())
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("muster");
        let all = &mut registry;
        let outcomes = by_label("outcome", &Outcome::ALL.map(Outcome::name));
        let audits = by_label("outcome", &["passed", "failed"]);
        let fates = by_label("fate", &["used", "wasted"]);
        let work_help = "Time on chunks that were handed in, as nodes report it";
        let latency = Histogram::new(exponential_buckets(0.001, 3.0, 15));
        let latency_help = "From a job's submission to the claim on its first chunk";
        Self {
            completions: listed(all, "completions", "Completions answered, by outcome", outcomes),
            audits: listed(all, "audits", "Strangers' chunks recomputed, by outcome", audits),
            work: listed(all, "work_seconds", work_help, fates),
            claims: counter(all, "claims", "Claims handed to nodes"),
            dispatch_latency: listed(all, "dispatch_latency_seconds", latency_help, latency),
            reclaims: counter(all, "reclaims", "Claims whose lease ran out"),
            beacon_errors: counter(all, "beacon_errors", "Pushes made while the broker could not be reached"),
            burst_errors: counter(all, "burst_errors", "Calls to the provider or to headscale that failed"),
            registry,
        }
    }

    pub(crate) fn count_claim(&self, claim: &ClaimState, now: Time) {
        self.claims.inc();
        // A job's id starts with the time of its submission.
        if let Some(submitted) = claim.job.0.get_timestamp().filter(|_| claim.chunk_number == 0) {
            let waited = now - Time::from(SystemTime::from(submitted));
            self.dispatch_latency.observe(waited.as_seconds_f64());
        }
    }

    pub(crate) fn count_settlement(&self, settlement: &Settlement<'_>, deliveries: &[Delivery]) {
        for audit in &settlement.audits {
            self.audits.get_or_create(&[("outcome", if audit.agrees { "passed" } else { "failed" })]).inc();
        }
        for (verdict, Delivery { completion, .. }) in settlement.verdicts.iter().zip(deliveries) {
            self.completions.get_or_create(&[("outcome", verdict.outcome().name())]).inc();
            let fate = match verdict.outcome() {
                Outcome::Idempotent => continue,
                Outcome::Accepted if completion.failure.is_none() => "used",
                _ => "wasted",
            };
            self.work.get_or_create(&[("fate", fate)]).inc_by(completion.busy_micros as f64 / 1e6);
        }
    }

    /// In the OpenMetrics text format.
    pub(crate) fn encode_with(&self, gauges: &Registry) -> String {
        let mut text = String::new();
        let written = encode_registry(&mut text, &self.registry).and_then(|()| encode(&mut text, gauges));
        written.expect("writing to a string cannot fail");
        text
    }
}
