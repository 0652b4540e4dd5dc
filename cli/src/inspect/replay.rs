use std::path::Path;

use anyhow::{Context, bail};
use muster_engine::{Trace, csv};
use serde_json::{Value, json};

use super::Subject;
use crate::args::Replay;
use crate::error::BadInput;
use crate::render::{self, printable, table};

pub(crate) async fn replay(args: Replay) -> anyhow::Result<()> {
    let subject = Subject::find(args.job).await?;
    let intent = &subject.intent;
    let variant = subject.variant(&args.variant)?;
    let iteration = args.iteration;
    if iteration >= intent.iterations() {
        bail!(BadInput(format!(
            "--iteration: the job's iterations go from 0 to {}",
            intent.iterations() - 1
        )));
    }
    // Drawn apart from the model, so that they can be shown even if it fails.
    let inputs: Vec<_> = intent.input_names().iter().zip(intent.inputs_at(variant, iteration)).collect();
    let mut metrics = Vec::new();
    let mut trace = Trace { frames: args.frames.is_some().then(Vec::new), ..Trace::default() };
    let mut why_invalid = None;
    let outcome = subject.sample(
        &mut subject.workspace(),
        variant,
        iteration..iteration + 1,
        Some(&mut trace),
        |samples| {
            metrics.extend(intent.metric_names().iter().zip(samples.metrics.iter().map(|column| column[0])));
            why_invalid = samples.why_invalid(iteration).map(str::to_owned);
            Ok(())
        },
    );
    let is_valid = outcome.is_ok() && why_invalid.is_none();

    if let Some((path, frames)) = args.frames.zip(trace.frames).filter(|_| outcome.is_ok()) {
        write_frames(&path, &frames, why_invalid.as_deref())?;
    }
    let trace = trace.lines;

    if args.format.json {
        let object = |pairs: &[(&String, f64)]| pairs.iter().copied().collect::<Value>();
        let inputs = object(&inputs);
        let metrics = object(&metrics);
        let variant = args.variant;
        render::print(json!({
            "iteration": iteration, "variant": variant, "valid": is_valid, "invalid_reason": why_invalid,
            "inputs": inputs, "metrics": metrics, "trace": trace,
        }))?;
        return outcome;
    }
    let verdict = why_invalid.map(|reason| format!(": invalid: {}", printable(&reason))).unwrap_or_default();
    let mut sections = vec![format!("iteration {iteration} of {}{verdict}", args.variant)];
    for (heading, pairs) in
        [("input", inputs), ("metric", metrics)].into_iter().filter(|(_, pairs)| !pairs.is_empty())
    {
        let shown = |value: f64| if value.is_finite() { csv::number(Some(value)) } else { value.to_string() };
        sections.push(table(
            &[heading, "value"],
            pairs.into_iter().map(|(name, value)| vec![name.clone(), shown(value)]),
        ));
    }
    if !trace.is_empty() {
        sections
            .push(table(&["trace"], trace.iter().map(|line| vec![printable(&line.replace('\t', "    "))])));
    }
    render::print(sections.join("\n\n"))?;
    outcome
}

fn write_frames(path: &Path, frames: &[String], why_invalid: Option<&str>) -> anyhow::Result<()> {
    if frames.is_empty() {
        bail!(BadInput(match why_invalid {
            Some(reason) =>
                format!("--frames: the scene never started, for it is invalid: {}", printable(reason)),
            None => "--frames: only a physics job has frames".to_owned(),
        }));
    }
    std::fs::write(path, frames.join("\n") + "\n").with_context(|| format!("cannot write {}", path.display()))
}
