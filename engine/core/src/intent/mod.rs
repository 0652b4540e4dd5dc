//! Intents: what to simulate, checked and compiled.

mod artifacts;
mod dialect;
mod job_file;
mod names;
mod overrides;
mod study;
mod sweep;
mod variants;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub(crate) use artifacts::Artifacts;
pub use artifacts::{ARTIFACT_BYTES_MAX, FileSet, FileSource, Glob, JOB_ARTIFACT_BYTES_MAX, NoFiles};
pub use job_file::{JobFile, Schedule};
pub(crate) use study::{Amount, Study};
pub(crate) use variants::Variant;

use crate::document::{canonical_json, suggestion};
use crate::probes::Probes;
use crate::random::StreamKey;
use crate::report::Layout;
use crate::{Field, Host, InputError, Model, ModelKind, content_hash, features};
use names::check_label;
pub use names::disturbs_text;
pub(crate) use names::position_of;
use study::ITERATIONS_MAX;

/// Bounds a result: variants times metrics.
const SUMMARIES_MAX: usize = 200_000;

/// What to simulate. Together with the engine version it fixes the result, bit for bit.
#[derive(Debug)]
pub struct Intent {
    canonical: String,
    hash: String,
    kind: &'static ModelKind,
    artifacts: BTreeMap<String, String>,
    telemetry_cells: u32,
    pub(crate) seed: u64,
    pub(crate) study: Study,
    pub(crate) input_names: Vec<String>,
    pub(crate) input_keys: Vec<StreamKey>,
    pub(crate) metric_names: Vec<String>,
    pub(crate) probes: Probes,
    /// The baseline, the user's other variants, and then two shifted baselines for each sensitivity.
    pub(crate) variants: Vec<Variant>,
}

impl Intent {
    /// Reads what [`Self::canonical`] gave.
    pub fn from_canonical(canonical: &[u8], kinds: &'static [ModelKind]) -> Result<Self, InputError> {
        let tree = serde_json::from_slice(canonical).map_err(|error| InputError::new(error.to_string()))?;
        Self::read(tree, kinds, &mut NoFiles)
    }

    /// `tree` is a job file's, without its name and schedule.
    fn read(
        mut tree: Value,
        kinds: &'static [ModelKind],
        files: &mut dyn FileSource,
    ) -> Result<Self, InputError> {
        let root = Field::root(&tree).open_table()?;
        let seed = root.optional("seed", |seed| seed.integer(0..=u64::MAX))?.unwrap_or(0);
        let named_kinds: Vec<_> = kinds.iter().map(|kind| (kind.name, kind)).collect();
        let kind = root.optional("model", Field::open_table)?.and_then(|model| model.get("kind"));
        let kind = kind.map(|kind| kind.word(&named_kinds)).transpose()?.unwrap_or(&crate::FORMULA);

        let mut artifacts = Artifacts::read(root, files)?;
        let variants::Variants { input_names, mut variants } = variants::read(root, kind, &mut artifacts)?;
        let metric_names: Vec<_> =
            variants[0].program.metrics.iter().map(|metric| metric.name.clone()).collect();
        let study = Study::read(root, &input_names, &metric_names, &variants)?;
        variants.extend(study.shifted(&variants[0], &input_names));

        if variants.len() * metric_names.len() > SUMMARIES_MAX {
            let message = format!("variants times metrics may be {SUMMARIES_MAX} at most");
            return Err(InputError::new(message).under(&["metrics"]));
        }
        if study.iterations > ITERATIONS_MAX / variants.len() as u64 {
            return Err(root.require("iterations")?.error("iterations times variants may be 10^15 at most"));
        }

        let artifacts = artifacts.into_attached();
        tree["artifacts"] = artifacts.clone().into_iter().collect();
        tree["model"]["kind"] = kind.name.into();
        tree["seed"] = seed.into();
        study.spell_out(&mut tree, &metric_names);
        if let Some(root) = tree.as_object_mut() {
            root.retain(|_, value| value.as_object().is_none_or(|table| !table.is_empty()));
        }
        let canonical = canonical_json(&tree);
        let mut intent = Self {
            hash: content_hash(canonical.as_bytes()),
            canonical,
            kind,
            artifacts,
            telemetry_cells: variants
                .iter()
                .map(|variant| variant.model.telemetry_cells())
                .max()
                .unwrap_or(0),
            seed,
            study,
            input_keys: input_names
                .iter()
                .map(|name| StreamKey::new(seed, &format!("input/{name}")))
                .collect(),
            input_names,
            metric_names,
            probes: Probes::default(),
            variants,
        };
        if intent.is_probed() {
            intent.probes = Probes::plan(seed, &intent.study, &intent.input_names, &intent.variants);
        }
        Ok(intent)
    }

    /// The one JSON text that every spelling of this intent has in common.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub fn kind(&self) -> &'static ModelKind {
        self.kind
    }

    /// What a node must have to run it, sorted.
    pub fn features(&self) -> Vec<&'static str> {
        let calls_invalid = self.variants.iter().any(|variant| variant.program.calls_invalid);
        let mut needed = BTreeSet::from([features::SECTIONS]);
        needed.extend(self.variants.iter().flat_map(|variant| variant.model.features()));
        needed.extend(self.is_probed().then_some(features::PROBES));
        needed.extend(calls_invalid.then_some(features::INVALID));
        needed.extend((self.study.tolerated_failures > 0.0).then_some(features::TOLERATED_FAILURES));
        needed.into_iter().collect()
    }

    /// The hash of each file that the model needs, by its path.
    pub fn artifacts(&self) -> &BTreeMap<String, String> {
        &self.artifacts
    }

    /// The baseline's model, if it is of that type.
    pub fn baseline_model<T: Model>(&self) -> Option<&T> {
        (&*self.variants[0].model as &dyn std::any::Any).downcast_ref()
    }

    /// The baseline's model, and then another wherever a variant has not that of the one before.
    pub fn models(&self) -> Vec<&dyn Model> {
        let runs = self.variants.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.model, &b.model));
        runs.map(|run| &*run[0].model).collect()
    }

    pub fn input_names(&self) -> &[String] {
        &self.input_names
    }

    pub fn metric_names(&self) -> &[String] {
        &self.metric_names
    }

    /// The user's variants, the baseline first.
    pub fn variant_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.variants[..self.study.variant_count].iter().map(|variant| variant.name.as_str())
    }

    /// The number by which chunks name a variant.
    pub fn variant_number(&self, name: &str) -> Result<u32, InputError> {
        let names = || self.variants.iter().map(|variant| variant.name.as_str());
        let position = names().position(|known| known == name).map(|position| position as u32);
        position
            .ok_or_else(|| InputError::new(format!("unknown variant `{name}`{}", suggestion(name, names()))))
    }

    /// The most iterations that one variant can take.
    pub fn iterations(&self) -> u64 {
        self.study.iterations
    }

    /// The most iterations that the job can take, over all variants.
    pub fn total_iterations(&self) -> u64 {
        self.study.iterations * self.variants.len() as u64
    }

    /// Whether the job may end before [`Self::total_iterations`].
    /// Variants times metrics, which is what its totals and its result grow with.
    pub fn summaries(&self) -> usize {
        self.variants.len() * self.metric_names.len()
    }

    pub fn may_stop_early(&self) -> bool {
        self.study.target_error.is_some() || self.study.is_tournament
    }

    pub fn is_repeatable(&self) -> bool {
        self.variants.iter().all(|variant| variant.model.is_repeatable())
    }

    pub fn may_fail(&self) -> bool {
        self.variants[0].model.may_fail()
    }

    /// A size for first chunks, before anything is known about a machine's speed.
    pub fn first_chunk_iterations(&self) -> u64 {
        let baseline = &self.variants[0];
        let weight = 1 + (baseline.program.operation_count() + 4 * self.input_names.len()) / 64;
        (baseline.model.first_chunk_iterations() / weight as u64).max(1)
    }

    /// How many variants one chunk may cover before its report could grow too large.
    pub fn chunk_variants_max(&self) -> u32 {
        self.layout().variants_per_report()
    }

    /// Checks that each variant can run with the model's files, which `host` holds.
    pub fn check_artifacts(&self, host: &Host) -> Result<(), InputError> {
        let mut runs = self.variants.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.model, &b.model));
        runs.next().map_or(Ok(()), |run| run[0].model.check(host))?;
        runs.try_for_each(|run| {
            run[0].model.check(host).map_err(|error| error.under(&["variants", &run[0].name]))
        })
    }

    pub(crate) fn layout(&self) -> Layout {
        let mut layout = Layout::new(self.variants.len(), self.metric_names.len(), self.study.iterations);
        layout.paired_metric = self.paired_metric();
        layout.telemetry_cells = self.telemetry_cells;
        layout.probes = self.probes.count();
        layout
    }

    /// Those whose intervals rest on probes. A probability's own bounds hold however rare its event is.
    pub(crate) fn probed_metrics(&self, variant: &Variant) -> impl Iterator<Item = usize> {
        let metrics = variant.program.metrics.iter().enumerate().filter(|_| self.study.wants_probes);
        let rests_on_probes =
            metrics.filter(|(position, metric)| !metric.is_flag || Some(*position) == self.paired_metric());
        rests_on_probes.map(|(position, _)| position)
    }

    /// Whether something random may happen in it that no probe can bring about.
    pub(crate) fn hides_randomness(&self) -> bool {
        self.variants[0].model.hides_randomness() || !self.study.wants_probes
    }

    fn is_probed(&self) -> bool {
        self.variants.iter().any(|variant| self.probed_metrics(variant).next().is_some())
    }

    fn paired_metric(&self) -> Option<usize> {
        self.study.objective.filter(|_| self.variants.len() > 1)
    }
}
