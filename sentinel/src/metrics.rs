//! Prometheus metrics. Each sentinel counts what it did itself.

use muster_protocol::Outcome;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

pub(crate) struct Metrics {
    registry: Registry,
    completions: Family<[(&'static str, &'static str); 1], Counter>,
    audits: Family<[(&'static str, &'static str); 1], Counter>,
    pub(crate) claims: Counter,
    pub(crate) reclaims: Counter,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let (completions, claims, reclaims) = (Family::default(), Counter::default(), Counter::default());
        for outcome in Outcome::ALL {
            drop(completions.get_or_create(&[("outcome", outcome.name())]));
        }
        let audits = Family::default();
        for outcome in ["passed", "failed"] {
            drop(audits.get_or_create(&[("outcome", outcome)]));
        }
        let mut registry = Registry::with_prefix("muster");
        registry.register("completions", "Completions answered, by outcome", completions.clone());
        registry.register("audits", "Strangers' chunks recomputed, by outcome", audits.clone());
        registry.register("claims", "Claims handed to nodes", claims.clone());
        registry.register("reclaims", "Claims whose lease ran out", reclaims.clone());
        Self { registry, completions, audits, claims, reclaims }
    }

    pub(crate) fn count_completion(&self, outcome: Outcome) {
        self.completions.get_or_create(&[("outcome", outcome.name())]).inc();
    }

    pub(crate) fn count_audit(&self, agrees: bool) {
        self.audits.get_or_create(&[("outcome", if agrees { "passed" } else { "failed" })]).inc();
    }

    /// In the OpenMetrics text format.
    pub(crate) fn encode(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string cannot fail");
        text
    }
}
