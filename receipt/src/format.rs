//! The lines of a receipt. Each is a JSON object with one key, which says what it is.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use muster_engine_core::{Audit, Chunk, Round};
use muster_protocol::source::Source;
use muster_protocol::{ClaimId, Completion, DeploymentId, Hash, JobId, NodeId};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A header, its artifacts, each round with its batches and their chunks or else its totals, and the result.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Line {
    #[serde(rename = "receipt")]
    Header(Header),
    Artifact(Artifact),
    Round(RoundEntry),
    Batch(Batch),
    Chunk(ChunkEntry),
    Totals(TotalsEntry),
    Result(Figures),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub version: u32,
    /// Both are left out for a job that ran on one machine, where nobody signs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deployment: Option<DeploymentId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<JobId>,
    pub engine_version: String,
    /// The version of the planner that made the rounds and the result.
    #[serde(default = "first_method", skip_serializing_if = "is_first_method")]
    pub method: u32,
    pub intent_hash: Hash,
    /// The canonical text, as a string, which no tool that reformats JSON will change.
    pub intent: String,
    /// From version 2 on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<About>,
}

/// What its maker says of the job. Nothing proves any of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    pub name: Option<String>,
    /// When the job ended.
    pub date: DateTime<Utc>,
    pub owner: Option<String>,
    pub metric_order: Vec<String>,
    pub audit: Audit,
    /// Its reports were gone, so the result follows the artifacts.
    pub is_pruned: bool,
    pub source: Option<Source>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    pub hash: Hash,
    #[serde(with = "as_base64")]
    pub contents: Vec<u8>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoundEntry {
    pub number: u32,
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
}

/// The signature for the chunks that follow it. It may cover other completions too.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    pub node: NodeId,
    pub completions: Vec<Hash>,
    #[serde(with = "as_base64")]
    pub signature: Vec<u8>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChunkEntry {
    pub claim: ClaimId,
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
    pub report_hash: Hash,
    #[serde(with = "as_base64")]
    pub report: Vec<u8>,
}

/// All of a round's iterations for some of its variants, from a job that ran on one machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TotalsEntry {
    pub variants: Vec<u32>,
    #[serde(with = "as_base64")]
    pub report: Vec<u8>,
}

/// The part of a result that follows from the reports.
#[derive(Debug, Clone, Serialize)]
pub struct Figures(pub(crate) Box<RawValue>);

impl Line {
    /// How a receipt's last line starts, and no other.
    pub const LAST_START: &[u8] = br#"{"result":"#;

    pub fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("a line is plain data");
        out.push(b'\n');
    }
}

impl Artifact {
    /// Its line in parts, from its contents in parts. Each of those but the last must have a multiple of three bytes.
    pub fn line<E>(
        hash: Hash,
        contents: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> impl Iterator<Item = Result<Vec<u8>, E>> {
        let head = format!(r#"{{"artifact":{{"hash":"{hash}","contents":""#);
        let body = contents.map(|part| part.map(|part| BASE64_STANDARD.encode(part)));
        let parts = [Ok(head)].into_iter().chain(body).chain([Ok("\"}}\n".to_owned())]);
        parts.map(|part| part.map(String::into_bytes))
    }
}

fn first_method() -> u32 {
    muster_engine_core::first_method::METHOD
}

fn is_first_method(method: &u32) -> bool {
    *method == first_method()
}

impl Header {
    pub const VERSION: u32 = 2;

    /// The files that the intent and the source name, in their order in the receipt. It needs no engine.
    pub fn artifacts(&self) -> serde_json::Result<BTreeSet<Hash>> {
        #[derive(Deserialize)]
        struct Named {
            #[serde(default)]
            artifacts: BTreeMap<String, Hash>,
        }
        let of_source = self.source().into_iter().flat_map(|source| source.files.values().copied());
        Ok(serde_json::from_str::<Named>(&self.intent)?.artifacts.into_values().chain(of_source).collect())
    }

    pub fn name(&self) -> Option<&str> {
        self.about.as_ref()?.name.as_deref()
    }

    pub fn source(&self) -> Option<&Source> {
        self.about.as_ref()?.source.as_ref()
    }

    pub fn metric_order(&self) -> &[String] {
        self.about.as_ref().map_or(&[], |about| &about.metric_order)
    }

    pub fn is_pruned(&self) -> bool {
        self.about.as_ref().is_some_and(|about| about.is_pruned)
    }
}

impl From<Round> for RoundEntry {
    fn from(Round { number, variants, start, end, .. }: Round) -> Self {
        Self { number, variants, start, end }
    }
}

impl ChunkEntry {
    /// What its node signed, if it ran the chunk for that intent and with that steering.
    pub fn completion_hash(&self, header: &Header, intent_hash: Hash, steering: &str) -> Hash {
        let completion = Completion {
            claim_id: self.claim.to_vec(),
            job_id: header.job.map(JobId::to_vec).unwrap_or_default(),
            intent_hash: intent_hash.0.to_vec(),
            engine_version: header.engine_version.clone(),
            variants: self.variants.clone(),
            start: self.start,
            end: self.end,
            report_hash: self.report_hash.0.to_vec(),
            steering_hash: Completion::hash_of_steering(steering),
            ..Completion::default()
        };
        completion.hash()
    }

    pub(crate) fn chunk(&self, steering: &str) -> Chunk {
        Chunk {
            variants: self.variants.clone(),
            start: self.start,
            end: self.end,
            steering: steering.to_owned(),
        }
    }
}

impl Figures {
    /// A sentinel adds to a result what only it can know, so these are named rather than the rest.
    const KEYS: [&str; 17] = [
        "digest",
        "intent_hash",
        "engine_version",
        "method",
        "stopped",
        "provisional",
        "iterations",
        "probes",
        "objective",
        "goal",
        "closest_to",
        "winner",
        "why_no_winner",
        "variants",
        "sensitivity",
        "drivers",
        "rare_event",
    ];

    pub fn of(result_json: &str) -> serde_json::Result<Self> {
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(result_json)?;
        fields.retain(|key, _| Self::KEYS.contains(&key.as_str()));
        serde_json::value::to_raw_value(&fields).map(Self)
    }

    /// The JSON of a whole result.
    pub fn to_result(&self, warnings: &[String], audit: &Audit) -> serde_json::Result<String> {
        let warnings = serde_json::value::to_raw_value(warnings)?;
        let audit = serde_json::value::to_raw_value(audit)?;
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.0.get())?;
        fields.extend([("warnings".to_owned(), &*warnings), ("audit".to_owned(), &*audit)]);
        serde_json::to_string(&fields)
    }
}

mod as_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        let decoded = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        decoded.map_err(|error| D::Error::custom(format!("expected base64: {error}")))
    }
}
