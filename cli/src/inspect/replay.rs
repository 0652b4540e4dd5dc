use std::path::Path;

use anyhow::{Context, bail};
use muster_engine::{InputValue, Trace, csv};
use serde_json::{Value, json};

use super::Subject;
use crate::args::Replay;
use crate::error::BadInput;
use crate::render::{self, printable, table};

/// An input or a metric.
struct Shown {
    name: String,
    text: String,
    json: Value,
}

pub(crate) async fn replay(args: Replay) -> anyhow::Result<()> {
    let subject = Subject::find(args.job).await?;
    let intent = &subject.intent;
    let variant = subject.variant(&args.variant)?;
    let iteration = args.iteration;
    let chunk = subject.chunk_of(variant, iteration).await?;
    // Drawn apart from the model, so that they can be shown even if it fails.
    let inputs = intent.with_inputs_of(&chunk, &subject.host, |drawn| {
        let shown = |(name, input): (&String, InputValue<'_>)| Shown {
            name: name.clone(),
            text: text_of(&input),
            json: input.to_json(),
        };
        Vec::from_iter(intent.input_names().iter().zip(drawn.row(0)).map(shown))
    })?;
    let mut metrics = Vec::new();
    let mut trace = Trace { frames: args.frames.is_some().then(Vec::new), ..Trace::default() };
    let mut why_invalid = None;
    let outcome = subject.sample(&mut subject.workspace(), &chunk, Some(&mut trace), |samples| {
        metrics.extend(intent.metric_names().iter().zip(samples.metrics).enumerate().map(
            |(metric, (name, column))| {
                let text =
                    if samples.is_left_out(metric, 0) { "left out".to_owned() } else { number(column[0]) };
                Shown { name: name.clone(), text, json: column[0].into() }
            },
        ));
        why_invalid = samples.why_invalid(iteration).map(str::to_owned);
        Ok(())
    });
    let is_valid = outcome.is_ok() && why_invalid.is_none();

    if let Some((path, frames)) = args.frames.zip(trace.frames).filter(|_| outcome.is_ok()) {
        write_frames(&path, &frames, why_invalid.as_deref())?;
    }
    let trace = trace.lines;

    if args.format.json {
        let object = |values: &[Shown]| {
            values.iter().map(|value| (&value.name, value.json.clone())).collect::<Value>()
        };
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
    for (heading, values) in
        [("input", inputs), ("metric", metrics)].into_iter().filter(|(_, values)| !values.is_empty())
    {
        sections.push(table(
            &[heading, "value"],
            values.into_iter().map(|value| vec![value.name, printable(&value.text)]),
        ));
    }
    if !trace.is_empty() {
        sections
            .push(table(&["trace"], trace.iter().map(|line| vec![printable(&line.replace('\t', "    "))])));
    }
    render::print(sections.join("\n\n"))?;
    outcome
}

fn text_of(input: &InputValue<'_>) -> String {
    match input {
        InputValue::Number(value) => number(*value),
        InputValue::Steps(steps) => Vec::from_iter(steps.iter().map(text_of)).join(", "),
        InputValue::Text { text, .. } => (*text).to_owned(),
        InputValue::List(list) => list.to_string(),
    }
}

fn number(value: f64) -> String {
    if value.is_finite() { csv::number(Some(value)) } else { value.to_string() }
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
