use muster_engine::csv::{Writer, number, text};
use muster_engine::{Chunk, InputValue};

use super::Subject;
use crate::args::Samples;

pub(crate) async fn samples(args: Samples) -> anyhow::Result<()> {
    let subject = Subject::find(args.job).await?;
    let intent = &subject.intent;
    let variants: Vec<(&str, u32)> = match &args.variant {
        Some(name) => vec![(name, subject.variant(name)?)],
        None => intent.variant_names().zip(0..).collect(),
    };
    let iterations = args.iterations.unwrap_or(u64::MAX).min(intent.ordinary_iterations());
    // An input that is a metric too gets one column, and one that has a value at each step gets none.
    let inputs: Vec<_> = intent
        .input_names()
        .iter()
        .enumerate()
        .filter(|&(input, name)| !intent.metric_names().contains(name) && !intent.is_each_step(input))
        .collect();

    let mut writer = Writer::new(std::io::stdout().lock());
    let mut workspace = subject.workspace();
    let names = inputs.iter().map(|&(_, name)| name).chain(intent.metric_names());
    writer.row(["variant", "iteration", "valid"].map(str::to_owned).into_iter().chain(names.cloned()))?;
    for (name, variant) in variants {
        subject.sample(&mut workspace, &Chunk::new(vec![variant], 0..iterations), None, |samples| {
            for (row, iteration) in samples.iterations.clone().enumerate() {
                let fixed =
                    [text(name), iteration.to_string(), samples.why_invalid(iteration).is_none().to_string()];
                let drawn = inputs.iter().map(|&(input, _)| cell(&samples.inputs.get(input, row)));
                let metrics = samples.metrics.iter().map(|column| number(Some(column[row])));
                writer.row(fixed.into_iter().chain(drawn).chain(metrics))?;
            }
            writer.flush()
        })?;
    }
    Ok(writer.flush()?)
}

fn cell(input: &InputValue<'_>) -> String {
    match input {
        InputValue::Number(value) => number(Some(*value)),
        InputValue::Text { text: words, .. } => text(words),
        InputValue::List(list) => list.to_string(),
        InputValue::Steps(_) => String::new(),
    }
}
