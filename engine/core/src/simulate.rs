//! Runs chunks: draws a block of inputs, runs the model on it, computes the metrics, and tallies.

use std::ops::Range;
use std::sync::Arc;

use crate::intent::Variant;
use crate::mishaps::Mishaps;
use crate::random::{Distribution, StreamKey};
use crate::report::{Tally, VariantReport};
use crate::{
    Block, Chunk, Failure, Halt, Host, Intent, Model, Report, Runner, Stream, Telemetry, Trace, Watch,
};

/// A few dozen columns of this length stay in the processor's nearest caches.
const BLOCK_ITERATIONS: u64 = 512;
/// Later variants have no telemetry, or a large study's totals would be mostly that.
const DETAILED_VARIANTS_MAX: usize = 256;

/// What one thread keeps between chunks of a job: its columns and its started model.
pub struct Workspace {
    host: Host,
    columns: Vec<Vec<f64>>,
    telemetry: Telemetry,
    mishaps: Mishaps,
    started: Option<(Arc<dyn Model>, Box<dyn Runner>)>,
}

/// A block of single iterations, for people who want to see them.
pub struct Samples<'a> {
    pub iterations: Range<u64>,
    /// In the order of [`Intent::input_names`].
    pub inputs: &'a [Vec<f64>],
    /// In the order of [`Intent::metric_names`].
    pub metrics: Vec<&'a [f64]>,
}

/// The report of one chunk: the same bytes on any machine, whatever ran in `workspace` before.
pub fn simulate_intent(
    intent: &Intent,
    chunk: &Chunk,
    workspace: &mut Workspace,
    watch: &Watch,
) -> Result<Report, Halt> {
    let mut report = Report::default();
    for &variant in &chunk.variants {
        let mut tally = Tally::new(intent.layout());
        workspace.telemetry = Telemetry::default();
        sample_intent(intent, variant, chunk.start..chunk.end, workspace, watch, None, |samples| {
            tally.add(samples.iterations.start, &samples.metrics);
        })?;
        report.variants.insert(
            variant,
            VariantReport { telemetry: std::mem::take(&mut workspace.telemetry), ..tally.finish() },
        );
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
    mut trace: Option<&mut Trace>,
    mut see: impl FnMut(Samples<'_>),
) -> Result<(), Halt> {
    let unknown = || Failure::new(format!("the intent has no variant number {variant}"));
    let wants_detail = (variant as usize) < intent.study.variant_count.min(DETAILED_VARIANTS_MAX);
    let variant = intent.variants.get(variant as usize).ok_or_else(unknown)?;
    workspace.mishaps = Mishaps::new(iterations.start, intent.study.tolerated_failures, intent.iterations());
    for first in iterations.clone().step_by(BLOCK_ITERATIONS as usize) {
        let block = first..iterations.end.min(first.saturating_add(BLOCK_ITERATIONS));
        let done_after = watch.done() + (block.end - first);
        workspace.run(intent, variant, block.clone(), wants_detail, watch, trace.as_deref_mut()).map_err(
            |halt| match halt {
                Halt::Failed(failure) => {
                    Halt::Failed(Failure { variant: Some(variant.name.clone()), ..failure })
                }
                Halt::Cancelled => Halt::Cancelled,
            },
        )?;
        let columns = &workspace.columns;
        let metrics = variant.program.metrics.iter().map(|&(_, column)| columns[column].as_slice()).collect();
        see(Samples { iterations: block, inputs: &columns[..variant.inputs.len()], metrics });
        // The model may have counted some of the block itself.
        watch.advance(done_after.saturating_sub(watch.done()))?;
    }
    Ok(())
}

impl Workspace {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            columns: Vec::new(),
            telemetry: Telemetry::default(),
            mishaps: Mishaps::default(),
            started: None,
        }
    }

    fn run(
        &mut self,
        intent: &Intent,
        variant: &Variant,
        iterations: Range<u64>,
        wants_detail: bool,
        watch: &Watch,
        trace: Option<&mut Trace>,
    ) -> Result<(), Halt> {
        self.columns.resize(variant.program.columns, Vec::new());
        self.columns
            .iter_mut()
            .for_each(|column| column.resize((iterations.end - iterations.start) as usize, 0.0));
        let (inputs, rest) = self.columns.split_at_mut(variant.inputs.len());
        draw_inputs(intent, variant, iterations.start, inputs);
        let outputs = &mut rest[..variant.model.outputs().len()];
        outputs.iter_mut().for_each(|column| column.fill(f64::NAN));

        // A runner that halts may be anywhere in its work, so it is only put back after a success.
        let (model, mut runner) =
            match self.started.take().filter(|(model, _)| Arc::ptr_eq(model, &variant.model)) {
                Some(started) => started,
                None => (variant.model.clone(), variant.model.start(&self.host)?),
            };
        runner.run(&mut Block {
            iterations,
            inputs,
            outputs,
            watch,
            trace,
            telemetry: &mut self.telemetry,
            wants_detail,
            is_probe: false,
            seed: intent.seed,
            mishaps: &mut self.mishaps,
            flag_outputs: &mut vec![false; variant.model.outputs().len()],
        })?;
        self.started = Some((model, runner));
        variant.program.run(&mut self.columns);
        Ok(())
    }
}

impl Intent {
    /// What [`Block::streams`] gives the model in that iteration.
    pub fn model_stream(&self, name: &str, iteration: u64) -> Stream {
        StreamKey::of_model(self.seed, name).at(iteration)
    }

    /// One iteration's inputs, without running the model. Empty for a variant that there is not.
    pub fn inputs_at(&self, variant: u32, iteration: u64) -> Vec<f64> {
        let Some(variant) = self.variants.get(variant as usize) else { return Vec::new() };
        let mut columns = vec![vec![0.0]; variant.inputs.len()];
        draw_inputs(self, variant, iteration, &mut columns);
        columns.concat()
    }
}

fn draw_inputs(intent: &Intent, variant: &Variant, first: u64, columns: &mut [Vec<f64>]) {
    const STANDARD: Distribution = Distribution::Normal { mean: 0.0, std_dev: 1.0 };
    let is_correlated = |input| variant.correlations.includes(input);
    for (input, column) in columns.iter_mut().enumerate() {
        let distribution = if is_correlated(input) { &STANDARD } else { &variant.inputs[input] };
        distribution.fill(intent.input_keys[input], first, column);
    }
    variant.correlations.mix(columns);
    for (input, column) in columns.iter_mut().enumerate().filter(|&(input, _)| is_correlated(input)) {
        if let Distribution::Normal { mean, std_dev } = variant.inputs[input] {
            column.iter_mut().for_each(|value| *value = mean + std_dev * *value);
        }
    }
    if let Some((input, step)) = variant.shift {
        columns[input].iter_mut().for_each(|value| *value += step);
    }
}
