//! What sentinels, nodes and clients say to each other: ids, wire types and signatures. No I/O.

pub mod accounts;
pub mod api;
mod completion;
mod ids;
pub mod node;
mod pinning;
mod problem;
mod signing;
pub mod source;
pub mod teams;
pub mod webhooks;

pub use completion::{Completion, CompletionBatch, Failure, Outcome, Verdict, Verdicts};
pub use ids::{
    ClaimId, DeploymentId, Hash, IdStart, JobId, NodeId, OwnerId, ParseIdError, TokenId, WebhookId, WorldId,
};
pub use pinning::{OWN_CERTIFICATE_ALPN, TokenText};
pub use problem::Problem;
pub use signing::{CLOCK_SKEW_SECS_MAX, NodeKey, RequestParts, Signature, verify_batch};
