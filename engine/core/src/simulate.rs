//! Runs chunks: draws a block of inputs, runs the model on it, computes the metrics, and tallies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::expression::Program;
use crate::intent::Variant;
use crate::mishaps::Mishaps;
use crate::report::{Rows, Tally, VariantReport};
use crate::{
    Block, Chunk, Failure, Halt, Host, Intent, Model, Report, Runner, Telemetry, Trace, Watch, probes,
};

/// A few dozen columns of this length stay in the processor's nearest caches.
const BLOCK_ITERATIONS: u64 = 512;
/// Later variants have no telemetry, or a large study's totals would be mostly that.
const DETAILED_VARIANTS_MAX: usize = 256;

/// What one thread keeps between chunks of a job: its columns and its started model.
pub struct Workspace {
    host: Host,
    columns: Vec<Vec<f64>>,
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
    /// In the order of [`Intent::input_names`].
    pub inputs: &'a [Vec<f64>],
    /// In the order of [`Intent::metric_names`].
    pub metrics: Vec<&'a [f64]>,
    outputs: &'a [Vec<f64>],
    program: &'a Program,
    reasons: &'a BTreeMap<u64, String>,
}

impl<'a> Samples<'a> {
    /// None if every metric is valid in that iteration.
    pub fn why_invalid(&self, iteration: u64) -> Option<&'a str> {
        let row = (iteration - self.iterations.start) as usize;
        let &first = self.program.order.iter().find(|&&metric| !self.metrics[metric][row].is_finite())?;
        Some(self.reasons.get(&iteration).unwrap_or(&self.program.metrics[first].why_invalid))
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
        let mut tally = Tally::new(intent.layout());
        let mut first_outputs = None;
        sample_intent(intent, number, chunk.start..chunk.end, workspace, watch, None, |samples| {
            tally.add(samples.iterations.start, &samples.metrics, |iteration| samples.why_invalid(iteration));
            if samples.iterations.start == 0 {
                first_outputs = Some(Vec::from_iter(samples.outputs.iter().map(|column| column[0])));
            }
        })?;
        let variant = &intent.variants[number as usize];
        let mut part = workspace.add_remarks(variant, tally.finish());
        part.probes = workspace.probe(intent, number, intent.probes.beside(chunk.start..chunk.end), watch)?;
        if let Some(outputs) = first_outputs {
            part.search = probes::search(intent, variant, &outputs, watch)?;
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

impl Workspace {
    pub fn new(host: Host) -> Self {
        Self { host, columns: Vec::new(), remarks: Remarks::default(), started: None }
    }

    /// Moves what the model said in the last pass into its report.
    pub(crate) fn add_remarks(&mut self, variant: &Variant, report: VariantReport) -> VariantReport {
        let Remarks { telemetry, mishaps, flag_outputs } = std::mem::take(&mut self.remarks);
        let is_flag = |column: usize| {
            column
                .checked_sub(variant.inputs.len())
                .is_some_and(|output| flag_outputs.get(output) == Some(&true))
        };
        let metrics = variant.program.metrics.iter().zip(0..);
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
        let pass = Pass { intent, variant, numbers, is_probe: true, watch: &watch.uncounted(), trace: None };
        self.run(pass, |samples| rows.add(samples.iterations, &samples.metrics))?;
        Ok(rows)
    }

    fn run(&mut self, mut pass: Pass<'_>, mut see: impl FnMut(Samples<'_>)) -> Result<(), Halt> {
        let Pass { intent, watch, .. } = pass;
        let unknown = || Failure::new(format!("the intent has no variant number {}", pass.variant));
        let variant = intent.variants.get(pass.variant as usize).ok_or_else(unknown)?;
        self.remarks = Remarks {
            telemetry: Telemetry::default(),
            mishaps: Mishaps::new(pass.numbers.start, intent.study.tolerated_failures, intent.iterations()),
            flag_outputs: vec![false; variant.model.outputs().len()],
        };
        for first in pass.numbers.clone().step_by(BLOCK_ITERATIONS as usize) {
            let block = first..pass.numbers.end.min(first.saturating_add(BLOCK_ITERATIONS));
            let done_after = watch.done() + (block.end - first);
            self.run_block(&mut pass, variant, block.clone()).map_err(|halt| match halt {
                Halt::Failed(failure) => {
                    Halt::Failed(Failure { variant: Some(variant.name.clone()), ..failure })
                }
                Halt::Cancelled => Halt::Cancelled,
            })?;
            let (inputs, rest) = self.columns.split_at(variant.inputs.len());
            see(Samples {
                iterations: block,
                inputs,
                metrics: variant.program.metrics.iter().map(|metric| &*self.columns[metric.column]).collect(),
                outputs: &rest[..variant.model.outputs().len()],
                program: &variant.program,
                reasons: &self.remarks.mishaps.reasons,
            });
            // The model may have counted some of the block itself.
            watch.advance(done_after.saturating_sub(watch.done()))?;
        }
        Ok(())
    }

    fn run_block(&mut self, pass: &mut Pass<'_>, variant: &Variant, block: Range<u64>) -> Result<(), Halt> {
        let intent = pass.intent;
        let rows = (block.end - block.start) as usize;
        self.columns.resize(variant.program.columns, Vec::new());
        self.columns.iter_mut().for_each(|column| column.resize(rows, 0.0));
        let (inputs, rest) = self.columns.split_at_mut(variant.inputs.len());
        if pass.is_probe {
            for (input, column) in inputs.iter_mut().enumerate() {
                column
                    .copy_from_slice(&intent.probes.scores(input)[block.start as usize..block.end as usize]);
            }
            variant.inputs_from_scores(inputs);
        } else {
            variant.draw_inputs(&intent.input_keys, block.start, inputs);
        }
        let outputs = &mut rest[..variant.model.outputs().len()];
        outputs.iter_mut().for_each(|column| column.fill(f64::NAN));
        self.remarks.mishaps.reasons.clear();

        // A runner that halts may be anywhere in its work, so it is only put back after a success.
        let (model, mut runner) =
            match self.started.take().filter(|(model, _)| Arc::ptr_eq(model, &variant.model)) {
                Some(started) => started,
                None => (variant.model.clone(), variant.model.start(&self.host)?),
            };
        runner.run(&mut Block {
            iterations: block,
            inputs,
            outputs,
            watch: pass.watch,
            trace: pass.trace.as_deref_mut(),
            telemetry: &mut self.remarks.telemetry,
            wants_detail: (pass.variant as usize) < intent.study.variant_count.min(DETAILED_VARIANTS_MAX),
            is_probe: pass.is_probe,
            seed: intent.seed,
            mishaps: &mut self.remarks.mishaps,
            flag_outputs: &mut self.remarks.flag_outputs,
        })?;
        self.started = Some((model, runner));
        variant.program.run(&mut self.columns);
        Ok(())
    }
}
