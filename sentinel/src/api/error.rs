//! The one place where causes become HTTP.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_engine::PlacedError;
use muster_protocol::Problem;

use crate::attempt::complain;
use crate::refusal::Refusal;

pub(super) fn no_such_user(name: &str) -> ApiError {
    ApiError::not_found(format!("there is no user named {name}"))
}

/// Nobody knows when a quota will have room, so this only keeps clients from asking all the time.
const QUOTA_RETRY_SECS: u64 = 30;

pub(super) type ApiResult<T> = Result<T, ApiError>;

pub(crate) struct ApiError {
    status: StatusCode,
    pub(super) problem: Box<Problem>,
    retry_after_secs: Option<u64>,
}

impl ApiError {
    pub(super) fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        let problem = Box::new(Problem {
            title: status.canonical_reason().unwrap_or_default().to_owned(),
            status: status.as_u16(),
            code: code.to_owned(),
            detail: detail.into(),
            ..Problem::default()
        });
        let retry_after_secs = (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1);
        Self { status, problem, retry_after_secs }
    }

    pub(super) fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, Problem::BAD_REQUEST, detail)
    }

    pub(super) fn unauthorized(code: &str, detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, code, detail)
    }

    pub(super) fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", detail)
    }

    fn invalid(code: &str, detail: String, cause: &PlacedError) -> Self {
        let mut error = Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail);
        error.problem.field = cause.error.field();
        error.problem.line = cause.position.map(|position| position.line);
        error.problem.column = cause.position.map(|position| position.column);
        error
    }

    pub(super) fn too_fast(who: &str, per_sec: NonZeroU32, wait: Duration) -> Self {
        let detail = format!("a {who} may make {per_sec} requests a second");
        let error = Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail);
        Self { retry_after_secs: Some(wait.as_secs() + 1), ..error }
    }
}

/// The cause goes to the log, and not to the client.
impl From<anyhow::Error> for ApiError {
    fn from(cause: anyhow::Error) -> Self {
        complain("answer a request", &cause);
        let detail = "the sentinel cannot do this just now, and its log says why; try again";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
    }
}

impl From<sqlx::Error> for ApiError {
    fn from(cause: sqlx::Error) -> Self {
        anyhow::Error::from(cause).into()
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        let detail = refusal.to_string();
        match refusal {
            Refusal::BadJobFile(cause) => Self::invalid("invalid_job", detail, &cause),
            Refusal::BadCommand(cause) => Self::invalid("invalid_command", detail, &cause),
            Refusal::NotFound(_) => Self::not_found(detail),
            Refusal::Conflict(_) => Self::new(StatusCode::CONFLICT, "impossible_command", detail),
            Refusal::KeyReused(_) => Self::new(StatusCode::CONFLICT, "idempotency_key_reused", detail),
            Refusal::NotExtensible(_) => Self::new(StatusCode::CONFLICT, "job_not_extensible", detail),
            Refusal::OwnerRevoked => Self::unauthorized("bad_token", detail),
            Refusal::OverQuota(_) => Self {
                retry_after_secs: Some(QUOTA_RETRY_SECS),
                ..Self::new(StatusCode::TOO_MANY_REQUESTS, "quota_exceeded", detail)
            },
            Refusal::Database(_) | Refusal::Panic(_) | Refusal::Trouble(_) => {
                anyhow::Error::from(refusal).into()
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let retry_after = self.retry_after_secs.map(|secs| [(header::RETRY_AFTER, secs)]);
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.status, challenge, retry_after, content_type, Json(self.problem)).into_response()
    }
}
