//! Like axum's own extractors, but they refuse with a `Problem`.

use std::io::Write;

use anyhow::Context;
use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use bytes::Bytes;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::error::{ApiError, ApiResult};

const PAGE_DEFAULT: usize = 50;
const PAGE_MAX: usize = 1000;
const LABEL_BYTES_MAX: usize = 300;
const IDEMPOTENCY_KEY_BYTES_MAX: usize = 255;
const JSON_BYTES_MAX: usize = 1 << 20;

pub(super) struct Path<T>(pub(super) T);
pub(super) struct Query<T>(pub(super) T);
pub(super) struct IdempotencyKey(pub(super) Option<String>);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        // A parser's own words would be of hyphens and groups.
        let refusal = || format!("an id in {:.200} is cut off or mistyped", parts.uri.path());
        path.map(|path| Self(path.0)).map_err(|_| ApiError::bad_request(refusal()))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        let query = axum::extract::Query::from_request_parts(parts, state).await;
        query.map(|query| Self(query.0)).map_err(|rejection| ApiError::bad_request(rejection.body_text()))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        Self::new(parts.headers.get("idempotency-key").map(|key| key.to_str().unwrap_or_default()))
    }
}

impl IdempotencyKey {
    pub(super) fn new(key: Option<&str>) -> ApiResult<Self> {
        let is_fit = |key: &str| {
            (1..=IDEMPOTENCY_KEY_BYTES_MAX).contains(&key.len())
                && key.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        };
        let rule = || {
            ApiError::bad_request(format!(
                "an Idempotency-Key has 1 to {IDEMPOTENCY_KEY_BYTES_MAX} ASCII characters"
            ))
        };
        if key.is_none_or(is_fit) { Ok(Self(key.map(str::to_owned))) } else { Err(rule()) }
    }
}

pub(super) async fn read_body(body: Body, bytes_max: usize) -> ApiResult<Bytes> {
    let mut bytes = Vec::new();
    copy_body(body, bytes_max, |part| bytes.write_all(part)).await.map(|()| bytes.into())
}

pub(super) async fn copy_body(
    body: Body,
    bytes_max: usize,
    mut write: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> ApiResult<()> {
    let mut stream = body.into_data_stream();
    let mut length = 0;
    // Reading on for a while lets a client finish sending, so that it sees the refusal.
    while length <= 4 * bytes_max
        && let Some(part) = stream.next().await
    {
        let part =
            part.map_err(|_| ApiError::new(StatusCode::BAD_REQUEST, "cut_short", "the body was cut short"))?;
        length += part.len();
        if length <= bytes_max {
            write(&part).context("cannot keep a request's body")?;
        }
    }
    if length > bytes_max {
        let detail = format!("the body may hold {} MiB at most", bytes_max >> 20);
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail));
    }
    Ok(())
}

pub(super) async fn read_json<T: DeserializeOwned>(body: Body) -> ApiResult<T> {
    parse_json(&read_body(body, JSON_BYTES_MAX).await?)
}

/// A command for a world. No body at all is an empty object.
#[cfg(feature = "physics")]
pub(super) async fn read_tree(body: Body) -> ApiResult<serde_json::Value> {
    let bytes = read_body(body, muster_engine::JOB_FILE_BYTES_MAX).await?;
    parse_json(if bytes.is_empty() { b"{}" } else { &bytes })
}

pub(super) fn parse_json<T: DeserializeOwned>(body: &[u8]) -> ApiResult<T> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
        .map_err(|error| ApiError::bad_request(format!("bad JSON body: {error}")))
}

/// Strangers' words end up in tables and terminals.
pub(super) fn check_label(field: &str, label: &str) -> ApiResult<()> {
    if label.is_empty() || label.len() > LABEL_BYTES_MAX || label.contains(muster_engine::disturbs_text) {
        let rule = format!("`{field}` takes 1 to {LABEL_BYTES_MAX} bytes and no control characters");
        return Err(ApiError::bad_request(rule));
    }
    Ok(())
}

pub(super) fn page_size(limit: Option<usize>) -> ApiResult<usize> {
    let size = Some(limit.unwrap_or(PAGE_DEFAULT)).filter(|size| (1..=PAGE_MAX).contains(size));
    size.ok_or_else(|| ApiError::bad_request(format!("`limit` must be from 1 to {PAGE_MAX}")))
}

/// Takes rows fetched one past `size`. If there is a further page, gives the last row of this one.
pub(super) fn cut_page<T>(rows: &mut Vec<T>, size: usize) -> Option<&T> {
    let has_more = rows.len() > size;
    rows.truncate(size);
    rows.last().filter(|_| has_more)
}
