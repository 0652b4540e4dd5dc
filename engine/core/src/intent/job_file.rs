use indexmap::IndexSet;
use serde_json::Value;

use super::names::check_new_label;
use super::{FileSource, ITERATIONS_MAX, Intent};
use crate::document::json_keeping_order;
use crate::{Document, Field, InputError, ModelKind};

/// A job file's top-level keys, in the order in which people write them.
pub const JOB_FILE_KEYS: &[&str] = &[
    "name",
    "seed",
    "iterations",
    "target_error",
    "objective",
    "goal",
    "strategy",
    "indifference",
    "tolerated_failures",
    "rarest_event",
    "probes",
    "sampling",
    "drivers",
    "rare_event",
    "subject_to",
    "quantiles",
    "tails",
    "steps",
    "inputs",
    "estimates",
    "correlations",
    "rank_correlations",
    "copula",
    "model",
    "tables",
    "values",
    "series",
    "metrics",
    "variants",
    "sweep",
    "sensitivity",
    "artifacts",
    "schedule",
    "extends",
];

/// An intent, with the name, the order of metrics and the scheduling options that are no part of it.
#[derive(Debug)]
pub struct JobFile {
    pub name: Option<String>,
    pub schedule: Schedule,
    pub intent: Intent,
    /// For [`crate::JobResult::order_metrics`]: the model's outputs as it lists them, then `[metrics]` as written.
    pub metric_order: Vec<String>,
    json: String,
}

/// The `[schedule]` table. It changes when and where a job runs, never its result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    pub priority: i32,
    pub chunk_iterations: Option<u64>,
    /// Strangers' nodes may run it, and so read its intent and files.
    pub strangers: bool,
    /// The share of strangers' chunks to recompute.
    pub audit: f64,
}

impl JobFile {
    pub fn read(
        document: &Document,
        kinds: &'static [ModelKind],
        files: &mut dyn FileSource,
    ) -> Result<Self, InputError> {
        let mut tree = super::dialect::tree(document, kinds, files)?;
        Field::root(&tree).table(JOB_FILE_KEYS)?;
        super::sheets::include(&mut tree, files)?;
        super::settings::apply_late(document.settings(), &mut tree)?;
        let root = Field::root(&tree).open_table()?;
        let name = root.optional("name", |field| {
            let name = field.text()?;
            check_new_label(name).map(|()| name.to_owned()).map_err(|reason| field.error(reason))
        })?;
        let schedule = root.optional("schedule", Schedule::read)?.unwrap_or_default();

        let mut whole = tree.clone();
        if let Some(root) = tree.as_object_mut() {
            root.retain(|key, _| key != "name" && key != "schedule");
        }
        let intent = Intent::read(tree, kinds, files)?;
        for name in intent.variant_names() {
            let is_written = whole["variants"].get(name).is_some();
            let place: &[&str] = if is_written { &["variants", name] } else { &["sweep"] };
            check_new_label(name).map_err(|reason| InputError::new(reason).under(place))?;
        }
        if schedule.strangers && intent.kind().needs_trust {
            let reason = format!("a {} model runs on its owner's nodes only", intent.kind().name);
            return Err(InputError::new(reason).under(&["schedule", "strangers"]));
        }
        if !intent.artifacts().is_empty() {
            whole["artifacts"] = intent.artifacts().clone().into_iter().collect::<Value>();
        }
        let metric_order = metric_order(document, &intent);
        let json = json_keeping_order(&whole, "metrics", &metric_order);
        Ok(Self { name, schedule, intent, metric_order, json })
    }

    /// The body for `POST /v1/jobs`: the same tree as JSON, with the hashes of its files and its metrics in order.
    pub fn json(&self) -> &str {
        &self.json
    }
}

fn metric_order(document: &Document, intent: &Intent) -> Vec<String> {
    let model = &intent.variants[0].model;
    let outputs = model.outputs().iter().filter(|_| model.are_outputs_metrics());
    let written = document.keys_as_written("metrics");
    // A dialect or an override may bring metrics that the text does not list.
    let names: IndexSet<&String> = outputs.chain(&written).chain(intent.metric_names()).collect();
    names.into_iter().cloned().collect()
}

impl Default for Schedule {
    fn default() -> Self {
        Self { priority: 0, chunk_iterations: None, strangers: false, audit: 0.05 }
    }
}

impl Schedule {
    fn read(field: Field<'_>) -> Result<Self, InputError> {
        let table = field.table(&["priority", "chunk_iterations", "strangers", "audit"])?;
        let share = |field: Field<'_>| field.number_that("a share from 0 to 1", |x| (0.0..=1.0).contains(&x));
        Ok(Self {
            priority: table.optional("priority", |field| field.integer(-1_000_000..=1_000_000))?.unwrap_or(0),
            chunk_iterations: table
                .optional("chunk_iterations", |field| field.integer(1..=ITERATIONS_MAX))?,
            strangers: table.optional("strangers", Field::flag)?.unwrap_or(false),
            audit: table.optional("audit", share)?.unwrap_or(Self::default().audit),
        })
    }
}
