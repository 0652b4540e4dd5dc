//! Runs chunks: draws a block of inputs, runs the model on it, computes the metrics, and tallies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::columns::{BlockRows, Columns};
use crate::expression::Program;
use crate::inputs::{Drawn, Origin, Prepared};
use crate::intent::{Role, Variant, WATCHED_ROWS_MAX};
use crate::mishaps::Mishaps;
use crate::rare::{Mixture, Space};
use crate::recording::Recorder;
use crate::report::{Rows, VariantReport};
use crate::{
    Block, Chunk, Column, Failure, Halt, Host, Intent, Model, Report, Runner, Telemetry, Trace, Watch, probes,
};

/// Later variants have no telemetry, or a large study's totals would be mostly that.
const DETAILED_VARIANTS_MAX: usize = 256;

/// What one thread keeps between chunks of a job: its columns and its started model.
pub struct Workspace {
    host: Host,
    columns: Columns,
    remarks: Remarks,
    started: Option<(Arc<dyn Model>, Box<dyn Runner>)>,
}

/// What a model says beside its outputs, while it runs one variant.
#[derive(Default)]
struct Remarks {
    telemetry: Telemetry,
    mishaps: Mishaps,
    /// One for each output.
    flag_outputs: Vec<bool>,
}

/// A block of single iterations, for people who want to see them.
pub struct Samples<'a> {
    pub iterations: Range<u64>,
    pub inputs: Drawn<'a>,
    /// In the order of [`Intent::metric_names`]. A value that is not finite is invalid, or left out by its condition.
    pub metrics: &'a [&'a [f64]],
    /// The metrics, and then the points of the series.
    pub(crate) all: &'a [&'a [f64]],
    step_sums: &'a BTreeMap<usize, Vec<f64>>,
    outputs: &'a [Column],
    program: &'a Program,
    reasons: &'a BTreeMap<u64, String>,
}

impl<'a> Samples<'a> {
    /// None if every metric is valid in that iteration.
    pub fn why_invalid(&self, iteration: u64) -> Option<&'a str> {
        let row = (iteration - self.iterations.start) as usize;
        let metrics = &self.program.metrics;
        let &first =
            self.program.order.iter().find(|&&metric| metrics[metric].is_invalid(self.all[metric][row]))?;
        Some(self.reasons.get(&iteration).unwrap_or(&metrics[first].why_invalid))
    }

    /// One value for each row of a watched block: the input's own, or its sum over the steps.
    pub(crate) fn summary_of(&self, input: usize) -> &'a [f64] {
        self.step_sums.get(&input).map_or(&self.inputs.columns[input], |sums| sums)
    }

    /// Whether the metric's condition did not hold in that row.
    pub fn is_left_out(&self, metric: usize, row: usize) -> bool {
        self.program.metrics[metric].has_condition && self.metrics[metric][row].is_infinite()
    }
}

/// The report of one chunk: the same bytes on any machine, whatever ran in `workspace` before.
pub fn simulate_intent(
    intent: &Intent,
    chunk: &Chunk,
    workspace: &mut Workspace,
    watch: &Watch,
) -> Result<Report, Halt> {
    let mut report = Report::default();
    for &number in &chunk.variants {
        let pass = Pass::new(intent, chunk, number, watch)?;
        let variant = pass.variant;
        let mixture = pass.mixture.clone();
        let mut recorder = Recorder::new(intent, variant, intent.layout_of(number), mixture.as_ref());
        let mut first_outputs = None;
        workspace.run(pass, |samples| {
            recorder.add(&samples);
            if samples.iterations.start == 0 {
                first_outputs = Some(Vec::from_iter(samples.outputs.iter().map(|column| column[0])));
            }
        })?;
        let mut part = workspace.add_remarks(variant, recorder.finish());
        if matches!(variant.role, Role::Ordinary) {
            let probes = Chunk::new(vec![number], intent.probes.beside(chunk.start..chunk.end));
            part.probes = workspace.probe(intent, &probes, watch)?;
            if let Some(outputs) = first_outputs {
                let prepared = intent.prepare(variant, &workspace.host).map_err(Failure::from)?;
                part.search = probes::search(intent, variant, &prepared, &outputs, watch)?;
            }
        }
        report.variants.insert(number, part);
    }
    Ok(report)
}

/// Runs a chunk and shows its iterations to `see`: variant after variant, a block at a time and in order.
pub fn sample_intent(
    intent: &Intent,
    chunk: &Chunk,
    workspace: &mut Workspace,
    watch: &Watch,
    mut trace: Option<&mut Trace>,
    mut see: impl FnMut(Samples<'_>),
) -> Result<(), Halt> {
    chunk.variants.iter().try_for_each(|&number| {
        workspace
            .run(Pass { trace: trace.as_deref_mut(), ..Pass::new(intent, chunk, number, watch)? }, &mut see)
    })
}

/// Consecutive iterations or probes of one variant.
struct Pass<'a> {
    intent: &'a Intent,
    number: u32,
    variant: &'a Variant,
    /// Set if it is steered.
    mixture: Option<Mixture>,
    numbers: Range<u64>,
    is_probe: bool,
    watch: &'a Watch,
    trace: Option<&'a mut Trace>,
}

impl<'a> Pass<'a> {
    fn new(intent: &'a Intent, chunk: &Chunk, number: u32, watch: &'a Watch) -> Result<Self, Failure> {
        let variant = intent.variant(number);
        let variant =
            variant.ok_or_else(|| Failure::new(format!("the intent has no variant number {number}")))?;
        let steered = intent.rare.as_ref().zip(variant.role.steered_for());
        let mixture =
            steered.map(|(study, of)| Mixture::read(&chunk.steering, of, study.space(of))).transpose()?;
        let numbers = chunk.start..chunk.end;
        Ok(Self { intent, number, variant, mixture, numbers, is_probe: false, watch, trace: None })
    }

    fn space(&self) -> Option<&'a Space> {
        Some(self.intent.rare.as_ref()?.space(self.variant.role.steered_for()?))
    }

    /// Gives the rows of these iterations or probes to `work`.
    fn with_rows<T>(
        &mut self,
        prepared: &Prepared<'_>,
        numbers: Range<u64>,
        work: impl FnOnce(&mut Self, &BlockRows<'_>) -> T,
    ) -> T {
        let Self { intent, variant, watch, .. } = *self;
        let steered = self.mixture.as_ref().zip(self.space());
        let scores = steered.map(|(mixture, space)| mixture.columns_at(space, numbers.clone()));
        let origin = match &scores {
            Some(scores) => Origin::Scores(scores),
            None if self.is_probe => Origin::Probes(intent.probes.scores()),
            None => Origin::Iterations,
        };
        let is_watched = self.number == 0 && numbers.start < WATCHED_ROWS_MAX as u64;
        work(self, &BlockRows { variant, prepared, origin, numbers, is_watched, watch })
    }
}

impl Intent {
    /// Shows the inputs of a short chunk's first variant to `see`, without running the model.
    pub fn with_inputs_of<T>(
        &self,
        chunk: &Chunk,
        host: &Host,
        see: impl FnOnce(Drawn<'_>) -> T,
    ) -> Result<T, Halt> {
        let watch = &Watch::default();
        let mut pass = Pass::new(self, chunk, chunk.variants[0], watch)?;
        let prepared = self.prepare(pass.variant, host).map_err(Failure::from)?;
        let mut columns = Columns::default();
        pass.with_rows(&prepared, chunk.start..chunk.end, |_, rows| columns.draw_inputs(rows))?;
        Ok(see(columns.inputs(pass.variant)))
    }
}

impl Workspace {
    pub fn new(host: Host) -> Self {
        Self { host, columns: Columns::default(), remarks: Remarks::default(), started: None }
    }

    /// Moves what the model said in the last pass into its report.
    pub(crate) fn add_remarks(&mut self, variant: &Variant, report: VariantReport) -> VariantReport {
        let Remarks { telemetry, mishaps, flag_outputs } = std::mem::take(&mut self.remarks);
        if !matches!(variant.role, Role::Ordinary) {
            return VariantReport { failures: mishaps.failures, ..report };
        }
        let is_flag = |column: usize| {
            column
                .checked_sub(variant.inputs.len())
                .is_some_and(|output| flag_outputs.get(output) == Some(&true))
        };
        let metrics = variant.program.metrics[..variant.program.named].iter().zip(0..);
        let flags: BTreeSet<_> =
            metrics.filter(|(metric, _)| is_flag(metric.column)).map(|(_, at)| at).collect();
        VariantReport { telemetry, failures: mishaps.failures, flags, ..report }
    }

    /// The chunk's range is one of probes.
    fn probe(&mut self, intent: &Intent, chunk: &Chunk, watch: &Watch) -> Result<Rows, Halt> {
        let mut rows = Rows::default();
        if chunk.start < chunk.end {
            let watch = watch.uncounted();
            let pass = Pass { is_probe: true, ..Pass::new(intent, chunk, chunk.variants[0], &watch)? };
            self.run(pass, |samples| rows.add(samples.iterations, samples.all))?;
        }
        Ok(rows)
    }

    fn run(&mut self, mut pass: Pass<'_>, mut see: impl FnMut(Samples<'_>)) -> Result<(), Halt> {
        let Pass { intent, variant, watch, .. } = pass;
        let prepared = &intent.prepare(variant, &self.host).map_err(Failure::from)?;
        self.remarks = Remarks {
            telemetry: Telemetry::default(),
            mishaps: Mishaps::new(
                pass.numbers.start,
                intent.tolerated_failures(variant),
                intent.iterations(),
            ),
            flag_outputs: vec![false; variant.model_columns().len()],
        };
        let values = Columns::of_iteration(variant) + pass.space().map_or(0, Space::dimensions);
        for numbers in variant.model.blocks().split(pass.numbers.clone(), values)? {
            let done_after = watch.done() + (numbers.end - numbers.start);
            let outcome = pass.with_rows(prepared, numbers.clone(), |pass, rows| self.run_block(pass, rows));
            outcome.map_err(|halt| match halt {
                Halt::Failed(failure) => {
                    Halt::Failed(Failure { variant: Some(variant.name.clone()), ..failure })
                }
                Halt::Cancelled => Halt::Cancelled,
            })?;
            let program = &variant.program;
            let all =
                Vec::from_iter(program.metrics.iter().map(|metric| &*self.columns.values[metric.column]));
            see(Samples {
                iterations: numbers,
                inputs: self.columns.inputs(variant),
                metrics: &all[..program.named],
                all: &all,
                step_sums: &self.columns.step_sums,
                outputs: &self.columns.values[variant.model_columns()],
                program,
                reasons: &self.remarks.mishaps.reasons,
            });
            // The model may have counted some of the block itself.
            watch.advance(done_after.saturating_sub(watch.done()))?;
        }
        Ok(())
    }

    fn run_block(&mut self, pass: &mut Pass<'_>, rows: &BlockRows<'_>) -> Result<(), Halt> {
        self.remarks.mishaps.reasons.clear();
        if !rows.variant.is_formula() {
            let whole = rows.whole(pass.intent);
            pass.with_rows(rows.prepared, whole.clone(), |pass, whole| {
                self.columns.draw_inputs(whole)?;
                self.run_model(pass, whole)
            })?;
            self.columns.skip(rows.numbers.start - whole.start);
        }
        let reasons = self.columns.compute(rows, pass.trace.as_deref_mut())?;
        self.remarks.mishaps.reasons.extend(reasons);
        Ok(())
    }

    fn run_model(&mut self, pass: &mut Pass<'_>, rows: &BlockRows<'_>) -> Result<(), Halt> {
        let variant = rows.variant;
        // A runner that halts may be anywhere in its work, so it is only put back after a success.
        let (model, mut runner) =
            match self.started.take().filter(|(model, _)| Arc::ptr_eq(model, &variant.model)) {
                Some(started) => started,
                None => (variant.model.clone(), variant.model.start(&self.host)?),
            };
        let (inputs, outputs) = self.columns.for_model(variant);
        runner.run(&mut Block {
            iterations: rows.numbers.clone(),
            inputs,
            outputs,
            watch: pass.watch,
            trace: pass.trace.as_deref_mut(),
            telemetry: &mut self.remarks.telemetry,
            wants_detail: (pass.number as usize) < pass.intent.study.variant_count.min(DETAILED_VARIANTS_MAX),
            is_probe: pass.is_probe,
            seed: pass.intent.seeds.of(variant.role.sample_of_model()),
            mishaps: &mut self.remarks.mishaps,
            flag_outputs: &mut self.remarks.flag_outputs,
        })?;
        self.started = Some((model, runner));
        Ok(())
    }
}
