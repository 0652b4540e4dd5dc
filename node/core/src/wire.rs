//! The machine's calls as HTTP, for drivers that only know how to send bytes.

use std::time::Duration;

use muster_protocol::node::{Deployment, Enrolment, Heartbeat, HeartbeatReply};
use muster_protocol::{Completion, CompletionBatch, DeploymentId, NodeKey, Problem, RequestParts, Verdicts};
use prost::Message;

/// A request to the sentinel. Each is safe to repeat.
#[derive(Debug, Clone, PartialEq)]
pub enum Call {
    Discover,
    Enrol(Enrolment),
    Heartbeat(Heartbeat),
    Complete(Vec<Completion>),
}

/// The machine has one call under way in each lane, so a large upload never delays a heartbeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Control,
    Outbox,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Discovered(Deployment),
    Enrolled,
    Heartbeat(HeartbeatReply),
    Completed(Verdicts),
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallError {
    /// No answer came, or none that made sense.
    Unreachable(String),
    /// The server did not show that it is the sentinel, so it was sent nothing.
    Untrusted(String),
    Refused(Box<Problem>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: &'static str,
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

/// Signs for one deployment, by that deployment's clock.
#[derive(Debug, Clone)]
pub struct Signer {
    key: NodeKey,
    deployment: DeploymentId,
    /// The deployment's time when the driver's clock read zero, in seconds since 1970.
    epoch: i64,
}

impl Signer {
    pub fn new(key: NodeKey, deployment: &Deployment, now: Duration) -> Self {
        Self { key, deployment: deployment.id, epoch: deployment.time.saturating_sub_unsigned(now.as_secs()) }
    }

    pub fn get(&self, path: String, now: Duration) -> Request {
        self.sign("GET", path, Vec::new(), now)
    }

    fn post(&self, path: &str, content_type: &str, body: Vec<u8>, now: Duration) -> Request {
        let mut request = self.sign("POST", path.to_owned(), body, now);
        request.headers.push(("content-type", content_type.to_owned()));
        request
    }

    fn post_json(&self, path: &str, body: &impl serde::Serialize, now: Duration) -> Request {
        self.post(path, "application/json", serde_json::to_vec(body).expect("messages are plain data"), now)
    }

    fn sign(&self, method: &'static str, path: String, body: Vec<u8>, now: Duration) -> Request {
        let time = self.epoch.saturating_add_unsigned(now.as_secs());
        let parts =
            RequestParts { deployment: self.deployment, method, path_and_query: &path, time, body: &body };
        Request { method, headers: self.key.sign_request(parts).into(), path, body }
    }
}

impl Call {
    pub fn lane(&self) -> Lane {
        if matches!(self, Self::Complete(_)) { Lane::Outbox } else { Lane::Control }
    }

    /// `signer` is the machine's, which exists for every call but the first discovery.
    pub fn request(&self, signer: Option<&Signer>, now: Duration) -> Request {
        match (self, signer) {
            (Self::Enrol(enrolment), Some(signer)) => signer.post_json("/v1/nodes/enrol", enrolment, now),
            (Self::Heartbeat(heartbeat), Some(signer)) => {
                signer.post_json("/v1/nodes/heartbeat", heartbeat, now)
            }
            (Self::Complete(completions), Some(signer)) => {
                let batch = CompletionBatch::signed(completions.clone(), &signer.key, signer.deployment);
                signer.post("/v1/chunks/complete", "application/x-protobuf", batch.encode_to_vec(), now)
            }
            (Self::Discover, _) | (_, None) => Request {
                method: "GET",
                path: "/v1/deployment".to_owned(),
                headers: Vec::new(),
                body: Vec::new(),
            },
        }
    }

    pub fn read_response(&self, status: u16, body: &[u8]) -> Result<Reply, CallError> {
        if !(200..300).contains(&status) {
            return Err(CallError::Refused(Box::new(Problem::from_response(status, body))));
        }
        let reply = match self {
            Self::Discover => serde_json::from_slice(body).ok().map(Reply::Discovered),
            Self::Enrol(_) => Some(Reply::Enrolled),
            Self::Heartbeat(_) => serde_json::from_slice(body).ok().map(Reply::Heartbeat),
            // An empty page from some proxy is valid protobuf too, and must not pass for an answer.
            Self::Complete(sent) => Verdicts::decode(body)
                .ok()
                .filter(|reply| reply.verdicts.len() == sent.len())
                .map(Reply::Completed),
        };
        reply
            .ok_or_else(|| CallError::Unreachable("the server did not answer as a sentinel would".to_owned()))
    }
}

impl std::fmt::Display for CallError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unreachable(cause) | Self::Untrusted(cause) => formatter.write_str(cause),
            Self::Refused(problem) => problem.fmt(formatter),
        }
    }
}

impl std::error::Error for CallError {}
