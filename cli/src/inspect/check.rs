use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use muster_engine::{
    Chunk, Halt, Intent, SamplingGain, SamplingTrial, StepTrial, Watch, Workspace, simulate_intent,
};
use serde_json::json;

use super::Subject;
use super::quote::quote;
use crate::args::{Check, or_cores};
use crate::job_file;
use crate::render::{self, digits::count};

/// Each part of the check stops growing once it has taken this long.
const BUDGET: Duration = Duration::from_millis(300);
const REPEATED_MAX: u64 = 32;
/// Chaos makes pairs differ by chance, so halving the step gets more time.
const HALVING_BUDGET: Duration = Duration::from_secs(2);
const HALVED_MAX: u64 = 2000;
/// Points gain more the more of them there are, so a trial of fewer than the job's errs on the low side.
const SAMPLED_MAX: u64 = 1 << 16;

pub(crate) async fn check(args: Check) -> anyhow::Result<()> {
    let subject = Subject::of(&args.file, job_file::load_whole(&args.file, &args.overrides)?);
    let intent = &subject.intent;
    let mut workspace = subject.workspace();
    let started = Instant::now();
    let first = run(&subject, &mut workspace, 0..1)?;
    let first_secs = started.elapsed().as_secs_f64();
    let first_pass = first_iterations(&subject, &mut workspace, first)?;
    let invalid = first_pass.iter().filter(|metrics| metrics.contains(&None)).count();

    // In a fresh program and backwards, which shows both stray randomness and state that carries over.
    let mut fresh = subject.workspace();
    let mut differing = None;
    for (iteration, first) in first_pass.iter().enumerate().rev() {
        let iteration = iteration as u64;
        if run(&subject, &mut fresh, iteration..iteration + 1)?[0] != *first {
            differing = Some(iteration);
        }
    }
    let threads = or_cores(args.threads.threads);
    let iteration_secs = secs_per_iteration(&subject, &mut workspace)?;
    let start_secs = (first_secs - iteration_secs).max(0.0);
    let secs = run_secs(intent, threads, start_secs, iteration_secs);
    let halving = halve_step(&subject)?;
    let gain = try_sampling(&subject, &mut workspace)?;
    let cpu_secs = iteration_secs * intent.total_iterations() as f64;
    // Rented servers run no commands.
    let quote = if intent.kind().needs_trust { None } else { quote(args.server, cpu_secs).await };

    if args.format.json {
        render::print(json!({
            "intent_hash": intent.hash(), "engine_version": intent.kind().engine_version,
            "variants": intent.variant_names().len(), "iterations": intent.total_iterations(),
            "tried": first_pass.len(), "invalid": invalid, "repeats": differing.is_none(),
            "threads": threads, "estimated_secs": secs, "start_secs": start_secs, "sampling": gain,
            "cpu_secs": cpu_secs, "quote": quote,
            "half_step": halving.map(|trial| json!({ "iterations": trial.iterations(), "metrics": trial.shifts() })),
        }))?;
    } else {
        let repeats = match (differing, intent.is_repeatable()) {
            (None, true) => "yes",
            (None, false) => "yes; `repeatable = true` would let slow chunks be copied",
            (Some(_), _) => "no, so no two runs will have the same digest",
        };
        let time = render::about(secs);
        let most = if intent.may_stop_early() { " at most" } else { "" };
        let start =
            if start_secs >= 0.5 { format!(", with {start_secs:.1} s to start") } else { String::new() };
        let variants = intent.variant_names().len();
        let metrics = intent.metric_names().join(", ");
        render::print(format!(
            "valid     {}, {variants} variant(s), metrics: {metrics}\n\
             tried     {} iterations of the baseline, {invalid} invalid\n\
             repeats   {repeats}\n\
             run time  {time}{most} for {} iterations on {threads} threads here{start}",
            intent.kind().engine_version,
            first_pass.len(),
            count(intent.total_iterations()),
        ))?;
        if let Some(quote) = &quote {
            render::print(format!("fleet     {}", render::quote(quote, most)))?;
        }
        if let Some(gain) = &gain {
            render::print(format!("sampling  {}", render::sampling_gain(gain)))?;
        }
        if let Some(trial) = halving {
            render::print(format!("\n{}", render::step_shifts(&trial.shifts(), trial.iterations())))?;
        }
    }
    if let Some(iteration) = differing.filter(|_| intent.is_repeatable()) {
        bail!(
            "the model is marked repeatable, but iteration {iteration} gave other numbers the second time; \
             draw all randomness from `seed`, and keep nothing between iterations"
        );
    }
    ensure!(
        invalid < first_pass.len(),
        "every iteration tried was invalid; `muster replay --iteration 0` shows one"
    );
    Ok(())
}

fn halve_step(subject: &Subject) -> anyhow::Result<Option<StepTrial<'_>>> {
    let Some(mut trial) = StepTrial::new(&subject.intent, &subject.host) else { return Ok(None) };
    let started = Instant::now();
    let most = subject.intent.iterations().min(HALVED_MAX);
    while trial.iterations() < most && (trial.iterations() < 2 || started.elapsed() < HALVING_BUDGET) {
        trial.add_iteration()?;
    }
    Ok(Some(trial))
}

fn try_sampling(subject: &Subject, workspace: &mut Workspace) -> anyhow::Result<Option<SamplingGain>> {
    let Some(mut trial) = SamplingTrial::new(&subject.intent) else { return Ok(None) };
    let started = Instant::now();
    let most = subject.intent.iterations().min(SAMPLED_MAX);
    while 2 * trial.iterations() <= most && started.elapsed() < BUDGET {
        if let Err(Halt::Failed(failure)) = trial.double(workspace) {
            bail!(render::local_failure(failure, &subject.source));
        }
    }
    Ok(trial.gain())
}

/// Threads start side by side, and each starts again for every variant that has a model of its own.
fn run_secs(intent: &Intent, threads: u32, start_secs: f64, iteration_secs: f64) -> f64 {
    let iterations = intent.total_iterations() as f64;
    let threads = f64::from(threads).min(iterations);
    let models = intent.models().len() as f64;
    // While one thread starts a model, the others take chunks of it too.
    let threads_per_model = threads.min(iterations / models);
    let starts = (models * threads_per_model / threads).max(1.0);
    start_secs * starts + iteration_secs * iterations / threads
}

/// Each iteration's metrics as bits, with none for what is invalid.
type Metrics = Vec<Option<u64>>;

/// Two at least, so that there is an order to reverse.
fn first_iterations(
    subject: &Subject,
    workspace: &mut Workspace,
    mut rows: Vec<Metrics>,
) -> anyhow::Result<Vec<Metrics>> {
    let started = Instant::now();
    let most = subject.intent.iterations().min(REPEATED_MAX);
    while (rows.len() as u64) < most && started.elapsed() < BUDGET {
        let done = rows.len() as u64;
        rows.extend(run(subject, workspace, done..most.min(2 * done))?);
    }
    Ok(rows)
}

fn run(subject: &Subject, workspace: &mut Workspace, iterations: Range<u64>) -> anyhow::Result<Vec<Metrics>> {
    let mut rows = Vec::new();
    subject.sample(workspace, &Chunk::new(vec![0], iterations), None, |samples| {
        let row = |row: usize| {
            let bits = |(metric, column): (usize, &&[f64])| {
                (column[row].is_finite() || samples.is_left_out(metric, row)).then(|| column[row].to_bits())
            };
            samples.metrics.iter().enumerate().map(bits).collect()
        };
        rows.extend((0..samples.metrics[0].len()).map(row));
        Ok(())
    })?;
    Ok(rows)
}

/// From ever larger chunks in a started model, so that neither start-up nor set-up counts.
fn secs_per_iteration(subject: &Subject, workspace: &mut Workspace) -> anyhow::Result<f64> {
    // The probes of a formula all come with its first iteration, and would count many times over.
    let iterations = subject.intent.ordinary_iterations();
    let start = u64::from(iterations > 1);
    let mut chunk = Chunk::new(vec![0], start..start + 1);
    loop {
        let started = Instant::now();
        if let Err(Halt::Failed(failure)) =
            simulate_intent(&subject.intent, &chunk, workspace, &Watch::default())
        {
            bail!(render::local_failure(failure, &subject.source));
        }
        if started.elapsed() > BUDGET / 2 || chunk.end == iterations {
            return Ok(started.elapsed().as_secs_f64() / chunk.iterations() as f64);
        }
        chunk.end = iterations.min(2 * chunk.end);
    }
}
