//! What `muster verify` says of an archive that holds: what it checked, and what it could not.

use std::fmt;

use chrono::{DateTime, Utc};
use muster_protocol::{DeploymentId, Hash, JobId};
use muster_receipt::{Checked, Header, Verified};
use serde::Serialize;

use super::recompute::Recomputed;
use crate::render::{printable, table};

const NOT_RECOMPUTED: &str =
    "that a chunk which was not recomputed is right: a signature says only who sent it";
const NOT_RUN_AGAIN: &str = "that the reports are right: nobody signed them, and anyone can make some up";
const KEYS: &str = "who holds these keys: anyone can make a key and sign a whole receipt with it";
const MEANING: &str = "that the intent models anything real, or that it was the only one tried";
const ABOUT: &str = "its name, its date or its comments, which are only its maker's word";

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

impl LeftOut {
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::NotAsked => "recomputing: add --recompute N, or --recompute all",
            Self::NotPicked => "recomputing the chunks that were not picked",
            Self::NotRepeatable => {
                "recomputing: the model is not repeatable, so another report would show nothing"
            }
            Self::Retired => "recomputing: the engine version is retired; use a release that has it",
        }
    }
}

#[derive(Serialize)]
pub(super) struct Findings {
    verified: bool,
    /// Both are null for a job that ran on one machine.
    job: Option<JobId>,
    deployment: Option<DeploymentId>,
    name: Option<String>,
    date: Option<DateTime<Utc>>,
    intent_hash: Hash,
    engine_version: String,
    #[serde(flatten)]
    checked: Verified,
    recomputed: Recomputed,
    left_out: Vec<&'static str>,
    not_proved: Vec<&'static str>,
}

impl Findings {
    pub(super) fn new(
        header: Header,
        checked: Verified,
        recomputed: Recomputed,
        left_out: Option<LeftOut>,
    ) -> Self {
        let is_signed = checked.chunks > 0;
        let doubts = [
            left_out.map(|_| if is_signed { NOT_RECOMPUTED } else { NOT_RUN_AGAIN }),
            is_signed.then_some(KEYS),
            Some(MEANING),
            header.about.as_ref().map(|_| ABOUT),
        ];
        let not_proved = doubts.into_iter().flatten().collect();
        let mut left_out = Vec::from_iter(left_out.map(LeftOut::in_words));
        if matches!(checked.result, Checked::Plain(_)) {
            left_out.extend(LEFT_OUT_OF_PLAIN);
        }
        let name = header.name().map(str::to_owned);
        let Header { job, deployment, intent_hash, engine_version, about, .. } = header;
        Self {
            verified: true,
            job,
            deployment,
            name,
            date: about.map(|about| about.date),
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
        match self.job {
            Some(job) => writeln!(out, "The receipt of job {job} verifies.\n")?,
            None => writeln!(out, "The archive verifies.\n")?,
        }
        let facts = [
            ("name", self.name.as_deref().map(printable)),
            ("ended", self.date.map(|date| date.format("%Y-%m-%d %H:%M:%S UTC").to_string())),
            ("deployment", self.deployment.map(|deployment| deployment.to_string())),
            ("intent", Some(self.intent_hash.to_string())),
            ("engine", Some(self.engine_version.clone())),
            ("digest", Some(result.digest().to_owned())),
        ];
        for (label, fact) in facts {
            fact.iter().try_for_each(|fact| writeln!(out, "{label:<11} {fact}"))?;
        }

        let figures = match result {
            Checked::Whole(_) => {
                "the planner gives these rounds, and the reports merge to every figure of the result"
            }
            Checked::Plain(_) => {
                "the reports merge to the digest, and to every count, mean, deviation and extreme"
            }
        };
        let Recomputed { chunks: some, iterations: theirs } = self.recomputed;
        let checks = [
            (*chunks > 0, format!("the signature for every chunk ({chunks})")),
            (*chunks > 0, format!("the chunks tile every round ({rounds})")),
            (*chunks > 0 || theirs == 0, figures.to_owned()),
            (
                some > 0,
                format!(
                    "{some} of {chunks} chunks ({theirs} of {iterations} iterations) recompute to the same bits"
                ),
            ),
            (
                some == 0 && theirs > 0,
                format!("run again, all {theirs} iterations give the same digest and figures"),
            ),
        ];
        let checked =
            Vec::from_iter(checks.into_iter().filter(|(was_made, _)| *was_made).map(|(_, check)| check));
        list(out, "Checked", &checked)?;
        list(out, "Left out", &self.left_out)?;
        list(out, "This does not prove", &self.not_proved)?;
        if nodes.is_empty() {
            return Ok(());
        }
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
