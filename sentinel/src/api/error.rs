//! The one place where causes become HTTP.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_engine::InputError;
use muster_protocol::Problem;

use crate::limits::Excess;
use crate::scheduler::Refusal;

/// Nobody knows when a quota will have room, so this only keeps clients from asking all the time.
const QUOTA_RETRY_SECS: u64 = 30;

pub(super) type ApiResult<T> = Result<T, ApiError>;

pub(crate) struct ApiError {
    status: StatusCode,
    pub(super) problem: Box<Problem>,
    pub(super) cause: Option<Cause>,
    retry_after_secs: Option<u64>,
}

/// What went wrong inside. It goes to the log, not to the client.
#[derive(Clone)]
pub(super) struct Cause(pub(super) String);

impl ApiError {
    pub(super) fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        let mut problem = Box::<Problem>::default();
        problem.title = status.canonical_reason().unwrap_or_default().to_owned();
        (problem.status, problem.code, problem.detail) = (status.as_u16(), code.to_owned(), detail.into());
        let retry_after_secs = (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1);
        Self { status, problem, cause: None, retry_after_secs }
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

    /// `position` is a line and a column.
    pub(super) fn invalid(
        code: &str,
        detail: String,
        cause: &InputError,
        position: Option<(usize, usize)>,
    ) -> Self {
        let mut error = Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail);
        error.problem.field = cause.field();
        (error.problem.line, error.problem.column) = position.unzip();
        error
    }

    pub(super) fn key_reused(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, "idempotency_key_reused", detail)
    }

    pub(super) fn too_fast(who: &str, per_sec: NonZeroU32, wait: Duration) -> Self {
        let detail = format!("a {who} may make {per_sec} requests a second");
        let error = Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail);
        Self { retry_after_secs: Some(wait.as_secs() + 1), ..error }
    }

    /// For a user who was revoked while their request was under way.
    pub(super) fn revoked_caller() -> Self {
        Self::unauthorized("bad_token", "this API token is revoked")
    }
}

impl From<Excess> for ApiError {
    fn from(Excess(detail): Excess) -> Self {
        let error = Self::new(StatusCode::TOO_MANY_REQUESTS, "quota_exceeded", detail);
        Self { retry_after_secs: Some(QUOTA_RETRY_SECS), ..error }
    }
}

impl From<anyhow::Error> for ApiError {
    fn from(cause: anyhow::Error) -> Self {
        let detail = "the sentinel cannot do this just now, and its log says why; try again";
        Self {
            cause: Some(Cause(cause.to_string())),
            ..Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
        }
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
            Refusal::BadJobFile(cause, position) => Self::invalid("invalid_job", detail, &cause, position),
            Refusal::KeyReused => Self::key_reused(detail),
            Refusal::OwnerRevoked => Self::revoked_caller(),
            Refusal::OverQuota(excess) => excess.into(),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let retry_after = self.retry_after_secs.map(|secs| [(header::RETRY_AFTER, secs)]);
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (
            self.status,
            challenge,
            retry_after,
            content_type,
            self.cause.map(axum::Extension),
            Json(self.problem),
        )
            .into_response()
    }
}
