//! What a model must provide, and what it gets.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::expression::Vocabulary;
use crate::inputs::Drawn;
use crate::intent::Artifacts;
use crate::mishaps::Mishaps;
use crate::random::StreamKey;
use crate::{
    Column, Failure, Field, FileSet, FileSource, Glob, Halt, Host, InputError, Metrics, Quantity, Stream,
    Telemetry, Watch,
};

/// One line of the model registry.
#[derive(Debug)]
pub struct ModelKind {
    /// The value of `model.kind`.
    pub name: &'static str,
    /// Changes whenever any bit of an iteration's values could.
    pub engine_version: &'static str,
    /// Whether it runs users' programs outside any sandbox, so only on their own machines.
    pub needs_trust: bool,
    pub dialect: Option<Dialect>,
    pub load: fn(ModelSetup<'_, '_>) -> Result<Arc<dyn Model>, InputError>,
}

/// A format that a model's users already have. It becomes a job file's tree before anything reads it.
#[derive(Debug)]
pub struct Dialect {
    pub recognizes: fn(&str) -> bool,
    pub translate: fn(&str) -> Result<Value, InputError>,
    /// Writes the files that a `[model]` table names into it.
    pub include: Include,
}

type Include = fn(&mut Map<String, Value>, &mut dyn FileSource) -> Result<(), InputError>;

/// What a model is loaded from.
pub struct ModelSetup<'a, 'files> {
    /// The `[model]` table, with a variant's overrides applied.
    pub table: Field<'a>,
    /// The job's inputs, in the order of [`Block::inputs`].
    pub input_names: &'a [String],
    /// The job's `steps`, or 0.
    pub steps: u32,
    pub(crate) vocabulary: Vocabulary<'a>,
    pub(crate) artifacts: &'a mut Artifacts<'files>,
}

impl ModelSetup<'_, '_> {
    /// Makes the file that `path` names part of the intent. Gives its tidied path and its hash.
    pub fn attach(&mut self, path: Field<'_>) -> Result<String, InputError> {
        self.artifacts.attach(path)
    }

    /// As [`Self::attach`], where `path` may also be a folder, or a pattern that `read_glob` knows.
    pub fn attach_all(
        &mut self,
        path: Field<'_>,
        read_glob: fn(&str) -> Result<Option<Glob>, String>,
    ) -> Result<Arc<FileSet>, InputError> {
        self.artifacts.attach_all(path, read_glob)
    }

    /// Reads a number, or an expression over the inputs.
    pub fn quantity(&self, field: Field<'_>) -> Result<Quantity, InputError> {
        Quantity::read(field, self.vocabulary)
    }

    /// Reads the model's `outputs` and `series`. Their names must suit expressions, and differ from the inputs'.
    pub fn outputs(&self) -> Result<Outputs, InputError> {
        let table = self.table.open_table()?;
        let mut outputs = Outputs { single: Vec::new(), series: Vec::new(), steps: self.steps as usize };
        for key in ["outputs", "series"] {
            for field in table.optional(key, Field::list)?.into_iter().flatten().take(1024) {
                let name = field.text()?;
                crate::expression::check_name(name).map_err(|reason| field.error(reason))?;
                if outputs.names().chain(self.input_names).any(|taken| taken == name) {
                    return Err(field.error(format!("`{name}` is already the name of an input or an output")));
                }
                if key == "series" && self.steps == 0 {
                    return Err(field.error("a series needs `steps` at the top of the job file"));
                }
                if key == "series" { &mut outputs.series } else { &mut outputs.single }.push(name.to_owned());
            }
        }
        if outputs.names().next().is_none() {
            return Err(table.require("outputs")?.error("a model needs at least one output"));
        }
        Ok(outputs)
    }

    /// The position in [`Block::inputs`] of the input that `name` names.
    pub fn input(&self, name: Field<'_>) -> Result<usize, InputError> {
        crate::document::position_of("input", name.text()?, self.input_names)
            .map_err(|reason| name.error(reason))
    }
}

/// What a user's program gives in each iteration.
#[derive(Debug, Clone)]
pub struct Outputs {
    pub single: Vec<String>,
    /// Those that are lists, with a value for each of the `steps`.
    pub series: Vec<String>,
    pub steps: usize,
}

impl Outputs {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.single.iter().chain(&self.series)
    }

    /// How many of [`Block::outputs`] they fill.
    pub fn columns(&self) -> usize {
        self.single.len() + self.series.len() * self.steps
    }

    /// The one that has this position in [`Block::outputs`].
    pub fn name_at(&self, column: usize) -> Option<&String> {
        self.single.get(column).or_else(|| self.series.get((column - self.single.len()) / self.steps.max(1)))
    }
}

/// A loaded `[model]` table. Loading must be cheap: sentinels do it, and never run the model.
pub trait Model: Any + Debug + Send + Sync {
    fn outputs(&self) -> &[String];

    /// More outputs, which have a value for each of the job's `steps`.
    fn series(&self) -> &[String] {
        &[]
    }

    /// If not, only the job's own metrics read them, and variants may differ in them.
    fn are_outputs_metrics(&self) -> bool {
        true
    }

    /// The output that a job is about, unless it names another.
    fn default_objective(&self) -> Option<&str> {
        None
    }

    /// Its cells of [`Block::telemetry`] are numbered below this.
    fn telemetry_cells(&self) -> u32 {
        0
    }

    /// A variant's `telemetry` in the result. The totals may come from a node that lies.
    fn describe(&self, _totals: &Telemetry, _metrics: &Metrics) -> Option<Value> {
        None
    }

    /// What a result should say about the model.
    fn warnings(&self, _totals: &Telemetry) -> Vec<String> {
        Vec::new()
    }

    /// Whether an iteration gives the same bits every time it runs.
    fn is_repeatable(&self) -> bool {
        true
    }

    /// Whether it moves through time in steps, and heeds [`Host::halves_step`].
    fn has_step(&self) -> bool {
        false
    }

    /// Whether it is a user's program, which may draw random numbers that no probe can steer.
    fn hides_randomness(&self) -> bool {
        false
    }

    /// What it needs of a node, from [`crate::features`].
    fn features(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether a job that was read without errors can still fail. If so, it is tried on one node first.
    fn may_fail(&self) -> bool {
        true
    }

    /// How many iterations take a millisecond or so. It sizes first chunks, never results.
    fn first_chunk_iterations(&self) -> u64 {
        1
    }

    fn blocks(&self) -> crate::Blocks {
        crate::Blocks::Short
    }

    /// Looks for mistakes that would fail every iteration, in the model's files too. Unlike `load`, it is
    /// not asked about a stored job.
    fn check(&self, _host: &Host) -> Result<(), InputError> {
        Ok(())
    }

    /// Sets up one slot to run this model, for as many blocks as it is given.
    fn start(&self, host: &Host) -> Result<Box<dyn Runner>, Failure>;
}

/// A model at work on one thread. No state may carry from one iteration to the next.
pub trait Runner {
    /// Fills [`Block::outputs`]. An output left non-finite is invalid, and so is what depends on it.
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt>;
}

/// Consecutive iterations of one variant, as columns.
pub struct Block<'a> {
    pub iterations: std::ops::Range<u64>,
    pub inputs: Drawn<'a>,
    /// Filled with NaN: one for each of [`Model::outputs`], and then one for each step of each of [`Model::series`].
    pub outputs: &'a mut [Column],
    /// Slow models call [`Watch::advance`] after each iteration.
    pub watch: &'a Watch,
    /// Set when someone replays an iteration and wants to read what happened in it.
    pub trace: Option<&'a mut Trace>,
    pub telemetry: &'a mut Telemetry,
    /// False for most variants of a large study, which keep only the telemetry that warnings need.
    pub wants_detail: bool,
    /// The inputs are from far out in their tails, and the outputs count towards no mean.
    pub is_probe: bool,
    pub(crate) seed: u64,
    pub(crate) mishaps: &'a mut Mishaps,
    /// One for each output.
    pub(crate) flag_outputs: &'a mut [bool],
}

/// What happened in an iteration.
#[derive(Debug, Default)]
pub struct Trace {
    pub lines: Vec<String>,
    /// Set when someone wants to draw it. A model that can be drawn adds lines of JSON.
    pub frames: Option<Vec<String>>,
}

impl Block<'_> {
    /// One for each iteration.
    pub fn values(&self, quantity: &Quantity) -> Vec<f64> {
        self.inputs.values(quantity, (self.iterations.end - self.iterations.start) as usize)
    }

    /// Says why an iteration's outputs were left non-finite.
    pub fn invalidate(&mut self, iteration: u64, reason: impl Into<String>) {
        self.mishaps.reasons.insert(iteration, reason.into());
    }

    /// Takes the crash or hang of `failure.iteration` as an invalid iteration, after which the runner goes
    /// on with the next. Gives the failure back if the job does not tolerate it.
    pub fn tolerate(&mut self, failure: Failure) -> Result<(), Failure> {
        if self.is_probe && failure.iteration.is_some() { Ok(()) } else { self.mishaps.tolerate(failure) }
    }

    /// Whether the job has `tolerated_failures`.
    pub fn tolerates_failures(&self) -> bool {
        self.mishaps.tolerated_share > 0.0
    }

    /// Says that an output was given as true or false, so that its mean is a probability.
    pub fn note_flag(&mut self, output: usize) {
        self.flag_outputs[output] = true;
    }

    /// The stream called `name`, by iteration. All variants share it, and no input does.
    pub fn streams(&self, name: &str) -> impl Fn(u64) -> Stream + use<> {
        let key = StreamKey::of_model(self.seed, name);
        move |iteration| key.at(iteration)
    }
}

/// The default kind: the metrics are the model.
pub const FORMULA: ModelKind = ModelKind {
    name: "formula",
    engine_version: "formula/1",
    needs_trust: false,
    dialect: None,
    load: |setup| setup.table.table(&["kind"]).map(|_| Arc::new(Formula) as _),
};

#[derive(Debug)]
struct Formula;

impl Model for Formula {
    fn outputs(&self) -> &[String] {
        &[]
    }

    fn may_fail(&self) -> bool {
        false
    }

    fn first_chunk_iterations(&self) -> u64 {
        1 << 16
    }

    fn start(&self, _host: &Host) -> Result<Box<dyn Runner>, Failure> {
        Ok(Box::new(Formula))
    }
}

impl Runner for Formula {
    fn run(&mut self, _block: &mut Block<'_>) -> Result<(), Halt> {
        Ok(())
    }
}
