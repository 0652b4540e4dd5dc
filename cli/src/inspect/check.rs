use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use indicatif::HumanDuration;
use muster_engine::{Chunk, Halt, Watch, Workspace, simulate_intent};
use serde_json::json;

use super::Subject;
use crate::args::{Check, or_cores};
use crate::render::{self, digits::count};

/// Each part of the check stops growing once it has taken this long.
const BUDGET: Duration = Duration::from_millis(300);
const REPEATED_MAX: u64 = 32;

pub(crate) fn check(args: &Check) -> anyhow::Result<()> {
    let subject = Subject::from_file(&args.file, &args.overrides)?;
    let (intent, mut workspace) = (&subject.intent, subject.workspace());
    let first_pass = first_iterations(&subject, &mut workspace)?;
    let invalid = first_pass.iter().filter(|metrics| metrics.contains(&None)).count();

    // In a fresh program and backwards, which shows both stray randomness and state that carries over.
    let (mut fresh, mut differing) = (subject.workspace(), None);
    for (iteration, first) in first_pass.iter().enumerate().rev() {
        let iteration = iteration as u64;
        if run(&subject, &mut fresh, iteration..iteration + 1)?[0] != *first {
            differing = Some(iteration);
        }
    }
    let threads = or_cores(args.threads.threads);
    let secs =
        secs_per_iteration(&subject, &mut workspace)? * intent.total_iterations() as f64 / f64::from(threads);

    if args.format.json {
        render::print(json!({
            "intent_hash": intent.hash(), "engine_version": intent.kind().engine_version,
            "variants": intent.variant_names().len(), "iterations": intent.total_iterations(),
            "tried": first_pass.len(), "invalid": invalid, "repeats": differing.is_none(),
            "threads": threads, "estimated_secs": secs,
        }))?;
    } else {
        let repeats = match (differing, intent.is_repeatable()) {
            (None, true) => "yes",
            (None, false) => "yes; `repeatable = true` would let slow chunks be copied",
            (Some(_), _) => "no, so no two runs will have the same digest",
        };
        let time = match Duration::try_from_secs_f64(secs) {
            Ok(time) if secs >= 1.0 => format!("about {}", HumanDuration(time)),
            _ => "under a second".to_owned(),
        };
        let most = if intent.may_stop_early() { " at most" } else { "" };
        let (variants, metrics) = (intent.variant_names().len(), intent.metric_names().join(", "));
        render::print(format!(
            "valid     {}, {variants} variant(s), metrics: {metrics}\n\
             tried     {} iterations of the baseline, {invalid} invalid\n\
             repeats   {repeats}\n\
             run time  {time}{most} for {} iterations on {threads} threads here",
            intent.kind().engine_version,
            first_pass.len(),
            count(intent.total_iterations()),
        ))?;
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

/// Each iteration's metrics as bits, with none for what is not finite.
type Metrics = Vec<Option<u64>>;

/// Two at least, so that there is an order to reverse.
fn first_iterations(subject: &Subject, workspace: &mut Workspace) -> anyhow::Result<Vec<Metrics>> {
    let mut rows = run(subject, workspace, 0..1)?;
    let (started, most) = (Instant::now(), subject.intent.iterations().min(REPEATED_MAX));
    while (rows.len() as u64) < most && started.elapsed() < BUDGET {
        let done = rows.len() as u64;
        rows.extend(run(subject, workspace, done..most.min(2 * done))?);
    }
    Ok(rows)
}

fn run(subject: &Subject, workspace: &mut Workspace, iterations: Range<u64>) -> anyhow::Result<Vec<Metrics>> {
    let mut rows = Vec::new();
    subject.sample(workspace, 0, iterations, None, |samples| {
        let row = |row: usize| {
            samples
                .metrics
                .iter()
                .map(|column| column[row].is_finite().then(|| column[row].to_bits()))
                .collect()
        };
        rows.extend((0..samples.metrics[0].len()).map(row));
        Ok(())
    })?;
    Ok(rows)
}

/// From ever larger chunks in a started model, so that neither start-up nor set-up counts.
fn secs_per_iteration(subject: &Subject, workspace: &mut Workspace) -> anyhow::Result<f64> {
    let mut chunk = Chunk { variants: vec![0], start: 0, end: 1 };
    loop {
        let started = Instant::now();
        if let Err(Halt::Failed(failure)) =
            simulate_intent(&subject.intent, &chunk, workspace, &Watch::default())
        {
            bail!(render::local_failure(failure, &subject.source));
        }
        if started.elapsed() > BUDGET / 2 || chunk.end == subject.intent.iterations() {
            return Ok(started.elapsed().as_secs_f64() / chunk.end as f64);
        }
        chunk.end = subject.intent.iterations().min(2 * chunk.end);
    }
}
