//! What release 0.1 signed, read so that its receipts can be checked.
//!
//! Its planner is gone, and with it its intervals, quantiles and ranks. What the signed reports give by
//! plain arithmetic is still here, and so is the digest.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::planner::digest;
use crate::report::{MetricReport, Tally};
use crate::{Chunk, Halt, Intent, Report, ReportError, Watch, Workspace, sample_intent};

pub const METHOD: u32 = 1;

/// A job's totals, round by round.
pub struct Totals {
    intent: Arc<Intent>,
    /// By the iteration at which each ends.
    rounds: BTreeMap<u64, Report>,
}

/// The part of a result that needs no planner.
#[derive(Debug, Clone, Serialize)]
pub struct PlainResult {
    pub digest: String,
    pub intent_hash: String,
    pub iterations: u64,
    pub variants: Vec<PlainVariant>,
}

#[derive(Debug, Clone, Serialize)]
pub struct PlainVariant {
    pub name: String,
    pub iterations: u64,
    pub invalid: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_iterations: Option<u64>,
    pub metrics: indexmap::IndexMap<String, PlainMetric>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct PlainMetric {
    pub mean: Option<f64>,
    pub std_dev: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub min_iteration: Option<u64>,
    pub max_iteration: Option<u64>,
}

impl Totals {
    pub fn new(intent: Arc<Intent>) -> Self {
        Self { intent, rounds: BTreeMap::new() }
    }

    pub fn add_round(&mut self, end: u64, totals: Report) {
        self.rounds.insert(end, totals);
    }

    /// Where a rule may have stopped the job, any round could be its last.
    pub fn awaits_round(&self) -> bool {
        !self.intent.may_stop_early() && self.end() < self.intent.iterations()
    }

    fn end(&self) -> u64 {
        self.rounds.last_key_value().map_or(0, |(&end, _)| end)
    }

    /// A tournament's last `fresh_iterations` measured its finalists, and those before were its race.
    pub fn result(&self, fresh_iterations: Option<u64>) -> PlainResult {
        let fresh_iterations = fresh_iterations.filter(|_| self.intent.study.is_tournament);
        let race_end = fresh_iterations.map_or(0, |fresh| self.end().saturating_sub(fresh));
        let mut raced = Report::default();
        let mut measured = Report::default();
        for (&end, totals) in &self.rounds {
            let stage = if end <= race_end { &mut raced } else { &mut measured };
            stage.merge(totals.clone(), &self.intent);
        }
        let stages: Vec<_> = [raced, measured].into_iter().filter(|stage| stage.iterations() > 0).collect();
        let variant = |(name, number): (&str, u32)| {
            let parts: Vec<_> = stages.iter().filter_map(|stage| stage.variants.get(&number)).collect();
            let metric = |(position, name): (usize, &String)| {
                let metric = parts.last().and_then(|report| report.metric(position));
                (name.clone(), metric.map(PlainMetric::of).unwrap_or_default())
            };
            PlainVariant {
                name: name.to_owned(),
                iterations: parts.iter().map(|part| part.iterations).sum(),
                invalid: parts.iter().map(|part| part.invalid).sum(),
                fresh_iterations: parts.get(1).map(|measured| measured.iterations),
                metrics: self.intent.metric_names.iter().enumerate().map(metric).collect(),
            }
        };
        PlainResult {
            digest: digest(&self.intent, METHOD, stages.iter().map(|stage| stage.encode_first_format())),
            intent_hash: self.intent.hash().to_owned(),
            iterations: stages.iter().map(|stage| stage.iterations()).sum(),
            variants: self.intent.variant_names().zip(0..).map(variant).collect(),
        }
    }
}

impl PlainMetric {
    fn of(metric: &MetricReport) -> Self {
        Self {
            mean: Some(metric.mean()),
            std_dev: metric.std_dev().filter(|std_dev| std_dev.is_finite()),
            min: Some(metric.min.value),
            max: Some(metric.max.value),
            min_iteration: Some(metric.min.iteration),
            max_iteration: Some(metric.max.iteration),
        }
    }
}

/// Reads a node's report. What passes is safe to merge.
pub fn decode_for(bytes: &[u8], intent: &Intent, chunk: &Chunk) -> Result<Report, ReportError> {
    Report::decode_first_format_for(bytes, intent, chunk)
}

/// The bytes that a node of that release sent for a chunk. It left out an invalid iteration's every metric.
pub fn recompute(
    intent: &Intent,
    chunk: &Chunk,
    workspace: &mut Workspace,
    watch: &Watch,
) -> Result<Vec<u8>, Halt> {
    let mut report = Report::default();
    for &number in &chunk.variants {
        let mut tally = Tally::new(intent.layout().of_first_format());
        sample_intent(
            intent,
            &Chunk::new(vec![number], chunk.start..chunk.end),
            workspace,
            watch,
            None,
            |samples| {
                let void = |(&value, iteration): (&f64, u64)| {
                    samples.why_invalid(iteration).map_or(value, |_| f64::NAN)
                };
                let voided =
                    |column: &&[f64]| column.iter().zip(samples.iterations.clone()).map(void).collect();
                let columns: Vec<Vec<f64>> = samples.metrics.iter().map(voided).collect();
                let columns: Vec<_> = columns.iter().map(Vec::as_slice).collect();
                tally.add(samples.iterations.start, &columns, |iteration| samples.why_invalid(iteration));
            },
        )?;
        let part = workspace.add_remarks(&intent.variants[number as usize], tally.finish());
        report.variants.insert(number, part);
    }
    Ok(report.encode_first_format())
}
