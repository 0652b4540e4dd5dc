//! Runs chunks: draws a block of inputs, runs the model on it, computes the metrics, and tallies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::columns::{BlockRows, Columns};
use crate::expression::Program;
use crate::inputs::{Drawn, Origin};
use crate::intent::Variant;
use crate::mishaps::Mishaps;
use crate::report::{Rows, Tally, VariantReport};
use crate::{
    Block, Chunk, Failure, Halt, Host, Intent, Model, Report, Runner, Telemetry, Trace, Watch, probes,
};

/// A few dozen columns of this length stay in the processor's nearest caches.
const BLOCK_ITERATIONS: usize = 512;
/// Blocks are shorter where each iteration holds very many values.
const BLOCK_VALUES_MAX: usize = 1 << 21;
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
    all: &'a [&'a [f64]],
    outputs: &'a [Vec<f64>],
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
        let variant = intent.variant(number)?;
        let mut tally = Tally::new(intent.layout());
        let conditional =
            variant.program.metrics.iter().enumerate().filter(|(_, metric)| metric.has_condition);
        conditional.for_each(|(position, _)| tally.expect_condition(position));
        let mut first_outputs = None;
        sample_intent(intent, number, chunk.start..chunk.end, workspace, watch, None, |samples| {
            tally.add(samples.iterations.start, samples.all, |iteration| samples.why_invalid(iteration));
            if samples.iterations.start == 0 {
                first_outputs = Some(Vec::from_iter(samples.outputs.iter().map(|column| column[0])));
            }
        })?;
        let mut part = workspace.add_remarks(variant, tally.finish());
        part.probes = workspace.probe(intent, number, intent.probes.beside(chunk.start..chunk.end), watch)?;
        if let Some(outputs) = first_outputs {
            let prepared = intent.prepare(variant, &workspace.host).map_err(Failure::from)?;
            part.search = probes::search(intent, variant, &prepared, &outputs, watch)?;
        }
        report.variants.insert(number, part);
    }
    Ok(report)
}

/// Runs iterations of one variant and shows them to `see`, a block at a time and in order.
pub fn sample_intent(
    intent: &Intent,
    variant: u32,
    iterations: Range<u64>,
    workspace: &mut Workspace,
    watch: &Watch,
    trace: Option<&mut Trace>,
    see: impl FnMut(Samples<'_>),
) -> Result<(), Halt> {
    workspace.run(Pass { intent, variant, numbers: iterations, is_probe: false, watch, trace }, see)
}

/// Consecutive iterations or probes of one variant.
struct Pass<'a> {
    intent: &'a Intent,
    variant: u32,
    numbers: Range<u64>,
    is_probe: bool,
    watch: &'a Watch,
    trace: Option<&'a mut Trace>,
}

impl Intent {
    /// Shows one iteration's inputs to `see`, without running the model.
    pub fn with_inputs_at<T>(
        &self,
        variant: u32,
        iteration: u64,
        host: &Host,
        see: impl FnOnce(Drawn<'_>) -> T,
    ) -> Result<T, Halt> {
        let variant = self.variant(variant)?;
        let prepared = &self.prepare(variant, host).map_err(Failure::from)?;
        let watch = &Watch::default();
        let mut columns = Columns::default();
        columns.draw_inputs(&BlockRows {
            variant,
            prepared,
            origin: Origin::Iterations,
            numbers: iteration..iteration + 1,
            watch,
        })?;
        Ok(see(columns.inputs(variant)))
    }

    fn variant(&self, number: u32) -> Result<&Variant, Failure> {
        self.variants
            .get(number as usize)
            .ok_or_else(|| Failure::new(format!("the intent has no variant number {number}")))
    }
}

impl Workspace {
    pub fn new(host: Host) -> Self {
        Self { host, columns: Columns::default(), remarks: Remarks::default(), started: None }
    }

    /// Moves what the model said in the last pass into its report.
    pub(crate) fn add_remarks(&mut self, variant: &Variant, report: VariantReport) -> VariantReport {
        let Remarks { telemetry, mishaps, flag_outputs } = std::mem::take(&mut self.remarks);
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

    fn probe(
        &mut self,
        intent: &Intent,
        variant: u32,
        numbers: Range<u64>,
        watch: &Watch,
    ) -> Result<Rows, Halt> {
        let mut rows = Rows::default();
        if !numbers.is_empty() {
            let pass =
                Pass { intent, variant, numbers, is_probe: true, watch: &watch.uncounted(), trace: None };
            self.run(pass, |samples| rows.add(samples.iterations, samples.all))?;
        }
        Ok(rows)
    }

    fn run(&mut self, mut pass: Pass<'_>, mut see: impl FnMut(Samples<'_>)) -> Result<(), Halt> {
        let Pass { intent, watch, .. } = pass;
        let variant = intent.variant(pass.variant)?;
        let prepared = &intent.prepare(variant, &self.host).map_err(Failure::from)?;
        let origin = if pass.is_probe { Origin::Probes(intent.probes.scores()) } else { Origin::Iterations };
        self.remarks = Remarks {
            telemetry: Telemetry::default(),
            mishaps: Mishaps::new(pass.numbers.start, intent.study.tolerated_failures, intent.iterations()),
            flag_outputs: vec![false; variant.model_columns().len()],
        };
        let length = (BLOCK_VALUES_MAX / Columns::of_iteration(variant)).clamp(1, BLOCK_ITERATIONS);
        for first in pass.numbers.clone().step_by(length) {
            let numbers = first..pass.numbers.end.min(first.saturating_add(length as u64));
            let done_after = watch.done() + (numbers.end - first);
            let rows = BlockRows { variant, prepared, origin, numbers, watch };
            self.run_block(&mut pass, &rows).map_err(|halt| match halt {
                Halt::Failed(failure) => {
                    Halt::Failed(Failure { variant: Some(variant.name.clone()), ..failure })
                }
                Halt::Cancelled => Halt::Cancelled,
            })?;
            let program = &variant.program;
            let all =
                Vec::from_iter(program.metrics.iter().map(|metric| &*self.columns.values[metric.column]));
            see(Samples {
                iterations: rows.numbers,
                inputs: self.columns.inputs(variant),
                metrics: &all[..program.named],
                all: &all,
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
            self.columns.draw_inputs(rows)?;
            self.run_model(pass, rows)?;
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
            wants_detail: (pass.variant as usize)
                < pass.intent.study.variant_count.min(DETAILED_VARIANTS_MAX),
            is_probe: pass.is_probe,
            seed: pass.intent.seed,
            mishaps: &mut self.remarks.mishaps,
            flag_outputs: &mut self.remarks.flag_outputs,
        })?;
        self.started = Some((model, runner));
        Ok(())
    }
}
