//! The one place where causes become HTTP.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_protocol::Problem;

use crate::scheduler::Refusal;

pub(super) type ApiResult<T> = Result<T, ApiError>;

pub(super) struct ApiError {
    status: StatusCode,
    pub(super) problem: Box<Problem>,
    cause: Option<Cause>,
}

/// What went wrong inside. It goes to the log, not to the client.
#[derive(Clone)]
pub(super) struct Cause(pub(super) String);

impl ApiError {
    pub(super) fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        let mut problem = Box::<Problem>::default();
        problem.title = status.canonical_reason().unwrap_or_default().to_owned();
        (problem.status, problem.code, problem.detail) = (status.as_u16(), code.to_owned(), detail.into());
        Self { status, problem, cause: None }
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
        let Refusal::BadJobFile(cause, position) = refusal else {
            return Self::new(StatusCode::CONFLICT, "idempotency_key_reused", detail);
        };
        let mut error = Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_job", detail);
        error.problem.field = cause.field();
        (error.problem.line, error.problem.column) = position.unzip();
        error
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let extra = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.status, extra, content_type, self.cause.map(axum::Extension), Json(self.problem))
            .into_response()
    }
}
