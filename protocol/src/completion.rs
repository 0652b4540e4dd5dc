//! The protobuf bodies of `POST /v1/chunks/complete`. `docs/internals/node-protocol.md` has the schema.

use bytes::Bytes;
use prost::Message;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::node::Claim;
use crate::{DeploymentId, Hash, NodeKey};

/// A node's report, or failure, for a claim.
#[derive(Clone, PartialEq, Message)]
pub struct Completion {
    #[prost(bytes = "vec", tag = "1")]
    pub claim_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    pub job_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    pub intent_hash: Vec<u8>,
    #[prost(string, tag = "4")]
    pub engine_version: String,
    #[prost(uint32, repeated, tag = "5")]
    pub variants: Vec<u32>,
    #[prost(uint64, tag = "6")]
    pub start: u64,
    #[prost(uint64, tag = "7")]
    pub end: u64,
    /// Of `report`, which is empty for a failure.
    #[prost(bytes = "vec", tag = "8")]
    pub report_hash: Vec<u8>,
    #[prost(bytes = "bytes", tag = "9")]
    pub report: Bytes,
    #[prost(message, optional, tag = "10")]
    pub failure: Option<Failure>,
    /// How long the slot worked on it, which sizes the node's next chunks.
    #[prost(uint64, tag = "11")]
    pub busy_micros: u64,
    /// Of the claim's `steering`. Empty if that is.
    #[prost(bytes = "vec", tag = "12")]
    pub steering_hash: Vec<u8>,
}

/// Why a claim, or a whole job, failed.
#[derive(Clone, PartialEq, Message, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Failure {
    #[prost(string, tag = "1")]
    pub message: String,
    #[prost(string, optional, tag = "2")]
    pub variant: Option<String>,
    #[prost(uint64, optional, tag = "3")]
    pub iteration: Option<u64>,
    /// The end of what the model printed.
    #[prost(string, tag = "4")]
    pub log: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct CompletionBatch {
    #[prost(message, repeated, tag = "1")]
    pub completions: Vec<Completion>,
    /// Over [`CompletionBatch::hashes`].
    #[prost(bytes = "vec", tag = "2")]
    pub signature: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Enumeration)]
#[repr(i32)]
pub enum Outcome {
    /// Malformed: wrong node, range, count or hash. Nothing changed.
    Refused = 0,
    /// Stored, and counted once.
    Accepted = 1,
    /// A resend after a lost reply. Nothing changed.
    Idempotent = 2,
    /// This claim already delivered another report. Recorded, and overwrites nothing.
    Conflict = 3,
    /// Nobody needs it any more.
    Stale = 4,
}

#[derive(Clone, PartialEq, Message)]
pub struct Verdict {
    #[prost(enumeration = "Outcome", tag = "1")]
    pub outcome: i32,
    /// Why it was refused.
    #[prost(string, tag = "2")]
    pub reason: String,
}

/// One verdict for each completion of the batch, in its order.
#[derive(Clone, PartialEq, Message)]
pub struct Verdicts {
    #[prost(message, repeated, tag = "1")]
    pub verdicts: Vec<Verdict>,
}

impl Completion {
    pub fn new(claim: &Claim, result: Result<Bytes, Failure>, busy_micros: u64) -> Self {
        let report = result.as_ref().cloned().unwrap_or_default();
        Self {
            claim_id: claim.id.to_vec(),
            job_id: claim.job_id.to_vec(),
            intent_hash: claim.intent_hash.0.to_vec(),
            engine_version: claim.engine_version.clone(),
            variants: claim.variants.clone(),
            start: claim.start,
            end: claim.end,
            report_hash: Hash::of(&report).0.to_vec(),
            report,
            failure: result.err(),
            busy_micros,
            steering_hash: Self::hash_of_steering(&claim.steering),
        }
    }

    pub fn hash_of_steering(steering: &str) -> Vec<u8> {
        if steering.is_empty() { Vec::new() } else { Hash::of(steering.as_bytes()).0.to_vec() }
    }

    /// What the node vouches for. It can be worked out again from the stored claim and report.
    pub fn hash(&self) -> Hash {
        let variants: Vec<u8> = self.variants.iter().flat_map(|variant| variant.to_le_bytes()).collect();
        let parts: [&[u8]; 8] = [
            &self.claim_id,
            &self.job_id,
            &self.intent_hash,
            self.engine_version.as_bytes(),
            &variants,
            &self.start.to_le_bytes(),
            &self.end.to_le_bytes(),
            &self.report_hash,
        ];
        let mut hash = Sha256::new().chain_update(b"muster/completion/1\n");
        let steering = Some(self.steering_hash.as_slice()).filter(|hash| !hash.is_empty());
        for part in parts.into_iter().chain(steering) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Hash(hash.finalize().into())
    }
}

impl Failure {
    const MESSAGE_BYTES_MAX: usize = 2 << 10;
    const LOG_BYTES_MAX: usize = 8 << 10;

    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Cut to size and free of control characters, so that it is safe to store and to print.
    pub fn tidied(&self) -> Self {
        let plain = |text: &str| text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
        let head = |text: &str| plain(&text[..text.floor_char_boundary(Self::MESSAGE_BYTES_MAX)]);
        let tail_start = self.log.ceil_char_boundary(self.log.len().saturating_sub(Self::LOG_BYTES_MAX));
        Self {
            message: head(&self.message),
            variant: self.variant.as_deref().map(head),
            iteration: self.iteration,
            log: plain(&self.log[tail_start..]),
        }
    }
}

impl CompletionBatch {
    pub const COMPLETIONS_MAX: usize = 1024;
    /// Nodes stop filling a batch here. A single larger report travels alone.
    pub const BYTES_TARGET: usize = 1 << 20;
    pub const BYTES_MAX: usize = 16 << 20;
    /// For all of a completion but its report and its failure: twice what the most variants take.
    const LABEL_BYTES_MAX: usize = 4 << 10;

    pub fn signed(completions: Vec<Completion>, key: &NodeKey, deployment: DeploymentId) -> Self {
        let mut batch = Self { completions, signature: Vec::new() };
        batch.signature = key.sign_batch(deployment, &batch.hashes()).to_vec();
        batch
    }

    pub fn hashes(&self) -> Vec<Hash> {
        self.completions.iter().map(Completion::hash).collect()
    }

    /// Measures before it decodes: an empty completion is two bytes and a variant one, but far more in memory.
    pub fn decode_bounded(body: Bytes) -> Result<Self, String> {
        #[derive(Message)]
        struct Count {
            #[prost(message, repeated, tag = "1")]
            completions: Vec<()>,
        }
        #[derive(Message)]
        struct Slices {
            #[prost(bytes = "bytes", repeated, tag = "1")]
            completions: Vec<Bytes>,
        }
        /// The parts that take no more memory than bytes.
        #[derive(Message)]
        struct Payload {
            #[prost(bytes = "bytes", tag = "9")]
            report: Bytes,
            #[prost(bytes = "bytes", tag = "10")]
            failure: Bytes,
        }
        let malformed = |error| format!("the body is not a CompletionBatch: {error}");
        if body.len() > Self::BYTES_MAX {
            return Err(format!("a batch may hold {} MiB at most", Self::BYTES_MAX >> 20));
        }
        if Count::decode(body.clone()).map_err(malformed)?.completions.len() > Self::COMPLETIONS_MAX {
            return Err(format!("a batch may hold {} completions at most", Self::COMPLETIONS_MAX));
        }
        for (position, slice) in
            Slices::decode(body.clone()).map_err(malformed)?.completions.iter().enumerate()
        {
            let Payload { report, failure } = Payload::decode(slice.clone()).map_err(malformed)?;
            if slice.len() - report.len() - failure.len() > Self::LABEL_BYTES_MAX {
                let limit = Self::LABEL_BYTES_MAX;
                return Err(format!(
                    "completion {position} has over {limit} bytes beside its report or failure"
                ));
            }
        }
        Self::decode(body).map_err(malformed)
    }
}

impl Outcome {
    pub const ALL: [Self; 5] = [Self::Accepted, Self::Idempotent, Self::Conflict, Self::Stale, Self::Refused];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Accepted => "accepted",
            Self::Idempotent => "idempotent",
            Self::Conflict => "conflict",
            Self::Stale => "stale",
        }
    }
}

impl Verdict {
    pub fn refused(reason: impl Into<String>) -> Self {
        Self { outcome: Outcome::Refused.into(), reason: reason.into() }
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self { outcome: outcome.into(), reason: String::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(completions: Vec<Completion>) -> Result<usize, String> {
        let body = CompletionBatch { completions, signature: vec![0; 64] }.encode_to_vec();
        CompletionBatch::decode_bounded(body.into()).map(|batch| batch.completions.len())
    }

    #[test]
    fn a_batch_is_bounded_before_it_is_decoded() {
        let largest = Completion {
            variants: (20_000..20_600).collect(),
            report: vec![0; 1 << 20].into(),
            failure: Some(Failure::new("x".repeat(1 << 16))),
            ..Completion::default()
        };
        assert_eq!(decoded(vec![largest]), Ok(1));
        assert_eq!(decoded(vec![Completion::default(); 1024]), Ok(1024));
        assert!(decoded(vec![Completion::default(); 1025]).unwrap_err().contains("1024 completions"));
        for swollen in [
            Completion { variants: vec![0; 5000], ..Completion::default() },
            Completion { engine_version: "x".repeat(5000), ..Completion::default() },
            Completion { claim_id: vec![0; 5000], ..Completion::default() },
        ] {
            assert!(
                decoded(vec![Completion::default(), swollen])
                    .unwrap_err()
                    .starts_with("completion 1 has over")
            );
        }
    }
}
