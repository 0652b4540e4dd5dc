use serde::{Deserialize, Serialize};

/// The body of every error: `application/problem+json`, as in RFC 9457.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{detail}")]
pub struct Problem {
    pub title: String,
    pub status: u16,
    /// A stable word for programs to act on, such as `invalid_job`.
    pub code: String,
    /// The cause, for people.
    pub detail: String,
    /// For a bad job file: the path of the field, such as `inputs.bore.normal.std_dev`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// For a refused signature: the deployment's time, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_time: Option<i64>,
}

impl Problem {
    pub const BAD_SIGNATURE: &str = "bad_signature";
    pub const CLOCK_SKEW: &str = "clock_skew";
    pub const UNKNOWN_NODE: &str = "unknown_node";
    pub const REVOKED_NODE: &str = "revoked_node";
    pub const BAD_JOIN_TOKEN: &str = "bad_join_token";
    pub const PROTOCOL_MISMATCH: &str = "protocol_mismatch";
    pub const NO_CLAIM: &str = "no_claim";
    pub const NO_RENTING: &str = "no_renting";
    pub const JOB_FAILED: &str = "job_failed";
    pub const BAD_REQUEST: &str = "bad_request";

    /// Reads an error response, also one from a proxy that knows nothing of problems.
    pub fn from_response(status: u16, body: &[u8]) -> Self {
        serde_json::from_slice(body).unwrap_or_else(|_| Self {
            status,
            detail: format!("the server answered with HTTP status {status}, and not as a sentinel would"),
            ..Self::default()
        })
    }
}
