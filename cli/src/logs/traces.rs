//! One trace for each job. Its id is the job's, so every sentinel and node adds to the same one, and
//! no context has to be stored or passed on.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use muster_protocol::JobId;
use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceId, TraceState};
use opentelemetry::{InstrumentationScope, KeyValue};
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{BatchSpanProcessor, IdGenerator, RandomIdGenerator, SpanData, SpanProcessor};
use reqwest::Url;
use tracing::field::{Field, Visit};
use tracing_subscriber::layer::{Context, Layer};

/// An event with this target is a span that has just ended. It has a `job` and its `secs`, and its message names it.
pub(super) const TARGET: &str = "job_span";
const ROOT: &str = "submit";
const FINISH_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Traces(Arc<BatchSpanProcessor>);

impl Traces {
    pub(super) fn new(url: &Url, service: &'static str) -> anyhow::Result<Self> {
        let endpoint =
            format!("{}/v1/traces", url.as_str().trim_end_matches('/').trim_end_matches("/v1/traces"));
        let mut processor =
            BatchSpanProcessor::builder(SpanExporter::builder().with_http().with_endpoint(endpoint).build()?)
                .build();
        processor.set_resource(&Resource::builder().with_service_name(service).build());
        Ok(Self(processor.into()))
    }

    pub(super) fn finish(&self) {
        drop(self.0.shutdown_with_timeout(FINISH_LIMIT));
    }
}

impl<S: tracing::Subscriber> Layer<S> for Traces {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let Fields { name, job: Some(job), took, attributes } = fields else { return };
        let bits = job.0.as_u128();
        let end_time = SystemTime::now();
        let root = SpanId::from(bits as u64);
        let (id, parent_span_id) = if name == ROOT {
            (root, SpanId::INVALID)
        } else {
            (RandomIdGenerator::default().new_span_id(), root)
        };
        let has_failed = attributes.iter().any(|attribute| attribute.value.as_str() == "failed");
        self.0.on_end(SpanData {
            span_context: SpanContext::new(
                TraceId::from(bits),
                id,
                TraceFlags::SAMPLED,
                false,
                TraceState::NONE,
            ),
            parent_span_id,
            parent_span_is_remote: false,
            span_kind: SpanKind::Internal,
            name: name.into(),
            start_time: end_time - took,
            end_time,
            attributes,
            dropped_attributes_count: 0,
            events: Default::default(),
            links: Default::default(),
            status: if has_failed { Status::error("") } else { Status::Unset },
            instrumentation_scope: InstrumentationScope::builder("muster").build(),
        });
    }
}

#[derive(Default)]
struct Fields {
    name: String,
    job: Option<JobId>,
    took: Duration,
    attributes: Vec<KeyValue>,
}

impl Visit for Fields {
    fn record_f64(&mut self, _: &Field, secs: f64) {
        self.took = Duration::try_from_secs_f64(secs).unwrap_or_default();
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        match (field.name(), format!("{value:?}")) {
            ("message", name) => self.name = name,
            ("job", id) => self.job = id.parse().ok(),
            (key, value) => self.attributes.push(KeyValue::new(key, value)),
        }
    }
}
