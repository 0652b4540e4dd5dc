//! Prometheus metrics. Each sentinel counts what it did itself. No label takes a user's text or an id.

mod gauges;

use std::sync::atomic::AtomicU64;

use muster_protocol::{Completion, Outcome};
use muster_sentinel_core::{ClaimState, Time};
use prometheus_client::encoding::text::{encode_eof, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::scheduler::Scheduler;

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

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("muster");
        let all = &mut registry;
        Self {
            completions: listed(
                all,
                "completions",
                "Completions answered, by outcome",
                by_label("outcome", &Outcome::ALL.map(Outcome::name)),
            ),
            audits: listed(
                all,
                "audits",
                "Strangers' chunks recomputed, by outcome",
                by_label("outcome", &["passed", "failed"]),
            ),
            work: listed(
                all,
                "work_seconds",
                "Time on chunks that were handed in, as nodes report it",
                by_label("fate", &["used", "wasted"]),
            ),
            claims: listed(all, "claims", "Claims handed to nodes", Counter::default()),
            dispatch_latency: listed(
                all,
                "dispatch_latency_seconds",
                "From a job's submission to the claim on its first chunk",
                Histogram::new(exponential_buckets(0.001, 3.0, 15)),
            ),
            reclaims: listed(all, "reclaims", "Claims whose lease ran out", Counter::default()),
            beacon_errors: listed(
                all,
                "beacon_errors",
                "Pushes made while the broker could not be reached",
                Counter::default(),
            ),
            burst_errors: listed(
                all,
                "burst_errors",
                "Calls to the provider or to headscale that failed",
                Counter::default(),
            ),
            registry,
        }
    }

    pub(crate) fn count_claim(&self, claim: &ClaimState, now: Time) {
        self.claims.inc();
        // A job's id starts with the time of its submission.
        if let Some((secs, nanos)) =
            claim.job.0.get_timestamp().filter(|_| claim.chunk_number == 0).map(|time| time.to_unix())
        {
            self.dispatch_latency
                .observe(now.timestamp_micros() as f64 / 1e6 - (secs as f64 + f64::from(nanos) / 1e9));
        }
    }

    pub(crate) fn count_completion(&self, outcome: Outcome, completion: &Completion) {
        self.completions.get_or_create(&[("outcome", outcome.name())]).inc();
        let fate = match outcome {
            Outcome::Idempotent => return,
            Outcome::Accepted if completion.failure.is_none() => "used",
            _ => "wasted",
        };
        self.work.get_or_create(&[("fate", fate)]).inc_by(completion.busy_micros as f64 / 1e6);
    }

    pub(crate) fn count_audit(&self, agrees: bool) {
        self.audits.get_or_create(&[("outcome", if agrees { "passed" } else { "failed" })]).inc();
    }
}

/// In the OpenMetrics text format.
pub(crate) async fn scrape(scheduler: &Scheduler, burst: Option<&crate::burst::Policy>) -> String {
    let (gauges, mut text) = (gauges::read(scheduler, burst).await, String::new());
    let written = [&scheduler.metrics.registry, &gauges]
        .into_iter()
        .try_for_each(|registry| encode_registry(&mut text, registry));
    written.and_then(|()| encode_eof(&mut text)).expect("writing to a string cannot fail");
    text
}
