use muster_engine::csv::{Writer, number, text};

use super::Subject;
use crate::args::Samples;

pub(crate) async fn samples(args: Samples) -> anyhow::Result<()> {
    let subject = Subject::find(args.job).await?;
    let intent = &subject.intent;
    let variants: Vec<(&str, u32)> = match &args.variant {
        Some(name) => vec![(name, subject.variant(name)?)],
        None => intent.variant_names().zip(0..).collect(),
    };
    let iterations = args.iterations.unwrap_or(u64::MAX).min(intent.iterations());
    // An input that is a metric too gets one column.
    let inputs: Vec<_> = intent
        .input_names()
        .iter()
        .enumerate()
        .filter(|(_, name)| !intent.metric_names().contains(name))
        .collect();

    let mut writer = Writer::new(std::io::stdout().lock());
    let mut workspace = subject.workspace();
    let names = inputs.iter().map(|&(_, name)| name).chain(intent.metric_names());
    writer.row(["variant", "iteration", "valid"].map(str::to_owned).into_iter().chain(names.cloned()))?;
    for (name, variant) in variants {
        subject.sample(&mut workspace, variant, 0..iterations, None, |samples| {
            for (row, iteration) in samples.iterations.enumerate() {
                let metrics = samples.metrics.iter().map(|column| column[row]);
                let fixed =
                    [text(name), iteration.to_string(), metrics.clone().all(f64::is_finite).to_string()];
                let values = inputs.iter().map(|&(input, _)| samples.inputs[input][row]).chain(metrics);
                writer.row(fixed.into_iter().chain(values.map(Some).map(number)))?;
            }
            writer.flush()
        })?;
    }
    Ok(writer.flush()?)
}
