//! What `muster verify` says of a receipt that holds: what it checked, and what it could not.

use std::fmt;

use muster_protocol::{DeploymentId, Hash, JobId};
use muster_receipt::{Checked, Header, Verified};
use serde::Serialize;

use super::recompute::Recomputed;
use crate::render::table;

const NOT_PROVED: [&str; 3] = [
    "that a chunk which was not recomputed is right: a signature says only who sent it",
    "who holds these keys: anyone can make a key and sign a whole receipt with it",
    "that the intent models anything real, or that it was the only one tried",
];

const LEFT_OUT_OF_PLAIN: [&str; 2] = [
    "the result's intervals, quantiles, deltas, slopes, ranks and winner: release 0.1 made them by a method \
     that can be wrong and is gone, so do not rely on them; run the job again",
    "whether that release's planner gives these rounds",
];

/// Why some chunks were not recomputed.
#[derive(Clone, Copy)]
pub(super) enum LeftOut {
    NotAsked,
    NotPicked,
    NotRepeatable,
    Retired,
}

#[derive(Serialize)]
pub(super) struct Findings {
    verified: bool,
    job: JobId,
    deployment: DeploymentId,
    intent_hash: Hash,
    engine_version: String,
    #[serde(flatten)]
    checked: Verified,
    recomputed: Recomputed,
    left_out: Vec<&'static str>,
    not_proved: &'static [&'static str],
}

impl Findings {
    pub(super) fn new(
        header: Header,
        checked: Verified,
        recomputed: Recomputed,
        left_out: Option<LeftOut>,
    ) -> Self {
        let mut left_out = match left_out {
            None => vec![],
            Some(LeftOut::NotAsked) => vec!["recomputing: add --recompute N, or --recompute all"],
            Some(LeftOut::NotPicked) => vec!["recomputing the chunks that were not picked"],
            Some(LeftOut::NotRepeatable) => {
                vec!["recomputing: the model is not repeatable, so another report would show nothing"]
            }
            Some(LeftOut::Retired) => {
                vec!["recomputing: the engine version is retired; use a release that has it"]
            }
        };
        let not_proved = &NOT_PROVED[usize::from(left_out.is_empty())..];
        if matches!(checked.result, Checked::Plain(_)) {
            left_out.extend(LEFT_OUT_OF_PLAIN);
        }
        let Header { job, deployment, intent_hash, engine_version, .. } = header;
        Self {
            verified: true,
            job,
            deployment,
            intent_hash,
            engine_version,
            checked,
            recomputed,
            left_out,
            not_proved,
        }
    }

    pub(super) fn to_json(&self) -> serde_json::Result<serde_json::Value> {
        let mut findings = serde_json::to_value(self)?;
        // Only a sentinel knows what was audited, and it signs nothing.
        findings["result"].as_object_mut().map(|result| result.remove("audit"));
        Ok(findings)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verified { rounds, chunks, iterations, nodes, result, .. } = &self.checked;
        writeln!(out, "The receipt of job {} verifies.\n", self.job)?;
        writeln!(out, "deployment  {}\nintent      {}", self.deployment, self.intent_hash)?;
        writeln!(out, "engine      {}", self.engine_version)?;
        writeln!(out, "digest      {}", result.digest())?;

        let figures = match result {
            Checked::Whole(_) => {
                "the planner gives these rounds, and the reports merge to every figure of the result"
            }
            Checked::Plain(_) => {
                "the reports merge to the digest, and to every count, mean, deviation and extreme"
            }
        };
        let mut checked = vec![
            format!("the signature for every chunk ({chunks})"),
            format!("the chunks tile every round ({rounds})"),
            figures.to_owned(),
        ];
        if self.recomputed.chunks > 0 {
            let Recomputed { chunks: some, iterations: theirs } = self.recomputed;
            checked.push(format!(
                "{some} of {chunks} chunks ({theirs} of {iterations} iterations) recompute to the same bits"
            ));
        }
        list(out, "Checked", &checked)?;
        list(out, "Left out", &self.left_out)?;
        list(out, "This does not prove", self.not_proved)?;
        let rows = nodes
            .iter()
            .map(|by| vec![by.node.to_string(), by.chunks.to_string(), by.iterations.to_string()]);
        write!(out, "\n{}", table(&["signed by node", ">chunks", ">iterations"], rows))
    }
}

fn list(out: &mut fmt::Formatter<'_>, heading: &str, items: &[impl fmt::Display]) -> fmt::Result {
    if !items.is_empty() {
        writeln!(out, "\n{heading}:")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "- {item}"))
}
