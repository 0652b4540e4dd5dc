//! Intents: what to simulate, checked and compiled.

mod artifacts;
mod builder;
mod dialect;
mod extension;
mod job_file;
mod names;
mod overrides;
mod reporting;
mod seeds;
mod sensitivities;
mod settings;
mod sheets;
mod statistic;
mod study;
mod sweep;
mod variant;
mod variants;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use artifacts::Artifacts;
pub use artifacts::{
    ARTIFACT_BYTES_MAX, FileSet, FileSource, Glob, JOB_ARTIFACT_BYTES_MAX, NoFiles, tidy_path,
};
pub use extension::Extension;
pub use job_file::{JOB_FILE_KEYS, JobFile, Schedule};
pub(crate) use reporting::WATCHED_ROWS_MAX;
pub(crate) use seeds::Seeds;
pub(crate) use sensitivities::Sensitivity;
pub(crate) use statistic::{Constraint, Statistic};
pub(crate) use study::{Amount, Study};
pub(crate) use variant::{Role, Variant};

use crate::document::{canonical_json, suggestion};
use crate::drivers::Design;
use crate::inputs::{Prepared, Randomness, source_names};
use crate::probes::Probes;
use crate::random::StreamKey;
use crate::rare::RareStudy;
use crate::sampling::{Points, Sampling};
use crate::{Field, Host, InputError, Model, ModelKind, content_hash};
use names::check_label;
pub use names::disturbs_text;
use study::ITERATIONS_MAX;

/// Bounds a result: variants times metrics.
const SUMMARIES_MAX: usize = 200_000;
/// Tail means need far larger totals.
const SUMMARIES_WITH_TAILS_MAX: usize = 20_000;
const SINGLES_PER_SUMMARY: u64 = 256;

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
    pub(crate) seeds: Seeds,
    pub(crate) points: Points,
    pub(crate) metric_names: Vec<String>,
    pub(crate) probes: Probes,
    /// The baseline, the user's other variants, and then two shifted baselines for each sensitivity.
    pub(crate) variants: Vec<Variant>,
    pub(crate) design: Option<Design>,
    pub(crate) rare: Option<RareStudy>,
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
        let variants::Variants { input_names, variants, sensitivities } =
            variants::read(root, kind, &mut artifacts)?;
        let baseline = &variants[0];
        let named = &baseline.program.metrics[..baseline.program.named];
        let metric_names: Vec<_> = named.iter().map(|metric| metric.name.clone()).collect();
        let variant_count = variants.len() - 2 * sensitivities.len();
        let study = Study::read(
            root,
            &metric_names,
            baseline.model.default_objective(),
            variant_count,
            sensitivities,
        )?;

        let (most, when) = if study.has_tails() {
            (SUMMARIES_WITH_TAILS_MAX, "with tail means, ")
        } else {
            (SUMMARIES_MAX, "")
        };
        if variants.len() * metric_names.len() > most {
            return Err(InputError::new(format!("{when}variants times metrics may be {most} at most"))
                .under(&["metrics"]));
        }
        if study.iterations > ITERATIONS_MAX / variants.len() as u64 {
            return Err(root.require("iterations")?.error("iterations times variants may be 10^15 at most"));
        }

        let sources =
            source_names(&input_names, variants.iter().any(|variant| variant.correlations.has_copula()));
        let design =
            study.wants_design.then(|| Design::read(root, &study, baseline, &input_names, sources.len()));
        let design = design.transpose()?;
        let rare =
            study.has_rare_event.then(|| RareStudy::read(root, &study, &variants, sources.len(), seed));
        let rare = rare.transpose()?;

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
            seeds: Seeds::new(seed, &sources),
            points: Points::new(&study, &variants, sources.len()),
            study,
            input_names,
            metric_names,
            probes: Probes::default(),
            variants,
            design,
            rare,
        };
        if intent.is_probed() {
            let most = intent.rare.as_ref().map_or(usize::MAX, |rare| rare.probes_max);
            intent.probes = Probes::plan(seed, &intent.study, &sources, &intent.variants, most);
        }
        Ok(intent)
    }

    /// The same on Sobol's points, unless it has points already. None if it cannot have them.
    pub(crate) fn scrambled(&self) -> Option<Self> {
        let mut tree = self.tree();
        if !self.study.is_scrambled() {
            tree["sampling"] = Sampling::Sobol.name().into();
            tree["iterations"] = self.study.iterations.min(crate::sampling::ITERATIONS_MAX).into();
        }
        Self::read(tree, std::slice::from_ref(self.kind), &mut NoFiles).ok()
    }

    fn tree(&self) -> Value {
        serde_json::from_str(&self.canonical).expect("a canonical intent is JSON")
    }

    /// The one JSON text that every spelling of this intent has in common.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn kind(&self) -> &'static ModelKind {
        self.kind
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

    /// Whether the baseline draws that input at each step.
    pub fn is_each_step(&self, input: usize) -> bool {
        self.variants[0].inputs[input].is_each_step
    }

    pub fn metric_names(&self) -> &[String] {
        &self.metric_names
    }

    /// The user's variants, the baseline first.
    pub fn variant_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.variants[..self.study.variant_count].iter().map(|variant| variant.name.as_str())
    }

    pub(crate) fn user_variants(&self) -> std::ops::Range<u32> {
        0..self.study.variant_count as u32
    }

    /// Those that a method runs for itself. Chunks number them after the others.
    pub(crate) fn auxiliaries(&self) -> &[Variant] {
        let crossings = self.design.as_ref().map(|design| &design.crossings[..]);
        crossings.or(self.rare.as_ref().map(|rare| &rare.steered[..])).unwrap_or_default()
    }

    /// The one that chunks name by this number.
    pub(crate) fn variant(&self, number: u32) -> Option<&Variant> {
        let number = number as usize;
        self.variants.get(number).or_else(|| self.auxiliaries().get(number - self.variants.len()))
    }

    /// The number by which chunks name a variant.
    pub fn variant_number(&self, name: &str) -> Result<u32, InputError> {
        let names = || self.variants.iter().chain(self.auxiliaries()).map(|variant| variant.name.as_str());
        let position = names().position(|known| known == name).map(|position| position as u32);
        position
            .ok_or_else(|| InputError::new(format!("unknown variant `{name}`{}", suggestion(name, names()))))
    }

    /// The most iterations that one variant can take.
    pub fn iterations(&self) -> u64 {
        self.study.iterations - self.counted_probes()
    }

    /// The first of those, which are not steered.
    pub fn ordinary_iterations(&self) -> u64 {
        self.rare.as_ref().map_or(self.study.iterations, |rare| rare.round_iterations)
    }

    /// With `rare_event`, `iterations` caps a variant's probes too.
    fn counted_probes(&self) -> u64 {
        self.rare.as_ref().map_or(0, |rare| self.probes.beside(0..rare.round_iterations).end)
    }

    /// The most iterations that the job can take, over all variants.
    pub fn total_iterations(&self) -> u64 {
        self.iterations() * self.variants.len() as u64 + self.crossed_iterations()
    }

    fn crossed_iterations(&self) -> u64 {
        let of_design =
            |design: &Design| design.iterations.min(self.iterations()) * design.crossings.len() as u64;
        self.design.as_ref().map_or(0, of_design)
    }

    /// Variants times metrics and points of series, which is what its totals and its result grow with.
    /// A method's single values count by their size.
    pub fn summaries(&self) -> usize {
        let scouted = self.rare.as_ref().map_or(0, |rare| rare.scouting_end * self.variants.len() as u64);
        let singles = (self.crossed_iterations() + scouted) / SINGLES_PER_SUMMARY;
        self.variants.len() * self.variants[0].program.metrics.len() + singles as usize
    }

    /// Whether the job may end before [`Self::total_iterations`].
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
        if let crate::Blocks::Fixed(length) = self.blocks() {
            return length;
        }
        let baseline = &self.variants[0];
        let work_of_draw = |input: &crate::inputs::Input| match (input.is_each_step, &input.sum_of) {
            (true, None) => 4 * baseline.program.steps as usize,
            (true, Some(_)) => 1000 * baseline.program.steps as usize,
            (false, None) => 4,
            (false, Some(_)) => 4000,
        };
        let work_of_draws: usize = baseline.inputs.iter().map(|input| work_of_draw(input)).sum();
        let weight = 1 + (baseline.program.operation_count() + work_of_draws) / 64;
        (baseline.model.first_chunk_iterations() / weight as u64).max(1)
    }

    /// How many variants one chunk may cover before its report could grow too large.
    pub fn chunk_variants_max(&self) -> u32 {
        let of_each_role =
            [0, 1, self.variants.len() as u32].into_iter().filter(|&it| self.variant(it).is_some());
        of_each_role.map(|number| self.layout_of(number).variants_per_report()).min().unwrap_or(1)
    }

    /// Checks that each variant can run with the job's files, which `host` holds.
    pub fn check_artifacts(&self, host: &Host) -> Result<(), InputError> {
        self.prepare(&self.variants[0], host)?;
        for variant in &self.variants[1..] {
            self.prepare(variant, host).map_err(|error| error.under(&["variants", &variant.name]))?;
        }
        let mut runs = self.variants.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.model, &b.model));
        runs.next().map_or(Ok(()), |run| run[0].model.check(host))?;
        runs.try_for_each(|run| {
            run[0].model.check(host).map_err(|error| error.under(&["variants", &run[0].name]))
        })
    }

    /// What [`crate::Block::streams`] gives the model in that iteration.
    pub fn model_stream(&self, name: &str, iteration: u64) -> crate::Stream {
        StreamKey::of_model(self.seed, name).at(iteration)
    }

    pub(crate) fn prepare<'a>(
        &'a self,
        variant: &'a Variant,
        host: &Host,
    ) -> Result<Prepared<'a>, InputError> {
        let randomness = Randomness {
            seeds: &self.seeds,
            points: &self.points,
            names: &self.input_names,
            sources: variant.sources(),
            role: &variant.role,
            shift: variant.shift,
        };
        Prepared::new(randomness, host)
    }
}
