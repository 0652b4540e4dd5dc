//! Who is asking: an owner with a token, or a node with a signature.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL};
use axum::http::request::Parts;
use bytes::Bytes;
use muster_protocol::accounts::{Account, TokenKind, TokenStatus};
use muster_protocol::api::User;
use muster_protocol::{CLOCK_SKEW_SECS_MAX, CompletionBatch, NodeId, Problem, RequestParts};

use super::error::{ApiError, ApiResult};
use super::extract::read_body;
use super::queues::Errand;
use super::{Api, ApiState};
use crate::store::enrolment::{self, EnrolledNode};
use crate::store::owners;
use crate::store::tokens::{self, Credential, Owner};

/// For keys that are not enrolled yet.
const STRANGER_BODY_BYTES_MAX: usize = 1 << 20;
/// A node whose body took longer is looked up again, since it may have been revoked meanwhile.
const SLOW_BODY: Duration = Duration::from_millis(100);

/// A browser cannot give a WebSocket headers, so there the token may be the subprotocol `bearer.` and its hex.
pub(super) fn bearer(parts: &Parts) -> Option<String> {
    let header = |name| parts.headers.get(name)?.to_str().ok();
    if let Some((scheme, token)) = header(AUTHORIZATION).and_then(|value| value.split_once(' ')) {
        return scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned());
    }
    let digits = header(SEC_WEBSOCKET_PROTOCOL)?
        .split(',')
        .find_map(|protocol| protocol.trim().strip_prefix("bearer."))?;
    String::from_utf8(hex::decode(digits).ok()?).ok()
}

/// An active API token.
impl FromRequestParts<Api> for Credential {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> ApiResult<Self> {
        let Some(token) = bearer(parts) else {
            return Err(ApiError::unauthorized(
                "no_token",
                "send an API token as `Authorization: Bearer TOKEN`",
            ));
        };
        let refuse = |why: &str| ApiError::unauthorized("bad_token", format!("this API token is {why}"));
        let found = tokens::find(&mut *api.store.read().await?, &token).await?;
        let found =
            found.filter(|found| found.kind == TokenKind::Api).ok_or_else(|| refuse("not known here"))?;
        if found.status != TokenStatus::Active {
            return Err(refuse(&found.status.to_string()));
        }
        api.count_request(found.owner).map(|()| found)
    }
}

impl FromRequestParts<Api> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> ApiResult<Self> {
        Credential::from_request_parts(parts, api).await.map(|credential| credential.owner)
    }
}

/// A request with an admin's API token.
pub(super) struct Admin;

impl FromRequestParts<Api> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> ApiResult<Self> {
        let owner = Owner::from_request_parts(parts, api).await?;
        if owner.is_admin { Ok(Self) } else { Err(not_admin()) }
    }
}

pub(super) fn not_admin() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "not_admin", "only an admin may do this")
}

pub(super) fn revoked_node() -> ApiError {
    ApiError::unauthorized(Problem::REVOKED_NODE, "this node is revoked, and its key cannot enrol again")
}

/// Ask whose token this is
#[utoipa::path(get, path = "/v1/me", operation_id = "get_user", security(("token" = [])), responses((status = 200, body = User)))]
pub(super) async fn whoami(State(api): State<Api>, owner: Owner) -> ApiResult<Json<User>> {
    let Account { name, is_admin, cpu_hours, cpu_hours_max, .. } =
        owners::account(&mut *api.store.read().await?, owner.id).await?;
    Ok(Json(User { name, is_admin, cpu_hours, cpu_hours_max }))
}

/// A request signed by a node that is enrolled and not revoked.
pub(super) struct FromNode {
    pub(super) node: NodeId,
    /// Its owner is an admin.
    pub(super) is_trusted: bool,
    pub(super) body: Bytes,
}

/// A request signed by any key.
pub(super) struct FromKey {
    pub(super) key: NodeId,
    pub(super) body: Bytes,
}

impl FromRequest<Api> for FromNode {
    type Rejection = ApiError;

    async fn from_request(request: Request, api: &Api) -> ApiResult<Self> {
        let stated = Stated::of(&request)?;
        let errand = Errand::of_path(request.uri().path());
        // Asked first, so that only enrolled keys can make the sentinel read a large body.
        let EnrolledNode { is_trusted, .. } =
            api.queues.serve(errand, || api.admitted_node(stated.node)).await?;
        let asked_at = Instant::now();
        let FromKey { key: node, body } = stated.verify(request, api, CompletionBatch::BYTES_MAX).await?;
        // Counted only now, or anyone could use up a node's rate by naming it.
        if !is_trusted {
            api.node_rate
                .take(&node)
                .map_err(|wait| ApiError::too_fast("node", api.node_rate.per_sec, wait))?;
        }
        if asked_at.elapsed() > SLOW_BODY {
            api.queues.serve(errand, || api.admitted_node(node)).await?;
        }
        Ok(Self { node, is_trusted, body })
    }
}

impl FromRequest<Api> for FromKey {
    type Rejection = ApiError;

    async fn from_request(request: Request, api: &Api) -> ApiResult<Self> {
        Stated::of(&request)?.verify(request, api, STRANGER_BODY_BYTES_MAX).await
    }
}

impl ApiState {
    pub(super) fn count_request(&self, owner: Owner) -> ApiResult<()> {
        let Some(user) = owner.scope() else { return Ok(()) };
        self.user_rate.take(&user).map_err(|wait| ApiError::too_fast("user", self.user_rate.per_sec, wait))
    }

    async fn admitted_node(&self, node: NodeId) -> ApiResult<EnrolledNode> {
        let detail = "this node is not enrolled; start it with a --join-token";
        match enrolment::find(&mut *self.store.read().await?, node).await? {
            None => Err(ApiError::unauthorized(Problem::UNKNOWN_NODE, detail)),
            Some(found) if found.is_revoked => Err(revoked_node()),
            Some(found) => Ok(found),
        }
    }
}

/// What the headers say, not yet checked.
struct Stated {
    node: NodeId,
    time: i64,
    signature: String,
}

impl Stated {
    fn of(request: &Request) -> ApiResult<Self> {
        let [node, time, signature] =
            RequestParts::HEADERS.map(|name| request.headers().get(name)?.to_str().ok());
        let stated = || {
            Some(Self { node: node?.parse().ok()?, time: time?.parse().ok()?, signature: signature?.into() })
        };
        let detail = "sign the request with X-Node-Key, X-Node-Ts and X-Node-Sig";
        stated().ok_or_else(|| ApiError::unauthorized(Problem::BAD_SIGNATURE, detail))
    }

    async fn verify(self, request: Request, api: &Api, bytes_max: usize) -> ApiResult<FromKey> {
        // Taken before the body, which may be slow to arrive.
        let now = api.clock.now().timestamp();
        let (parts, body) = request.into_parts();
        let body = read_body(body, bytes_max).await?;
        let signed = RequestParts {
            deployment: api.deployment,
            method: parts.method.as_str(),
            path_and_query: parts.uri.path_and_query().map_or("/", |path| path.as_str()),
            time: self.time,
            body: &body,
        };
        if !signed.is_signed_by(self.node, &self.signature) {
            return Err(ApiError::unauthorized(
                Problem::BAD_SIGNATURE,
                "the signature does not match the request",
            ));
        }
        let skew = self.time.abs_diff(now);
        if skew > CLOCK_SKEW_SECS_MAX {
            let detail =
                format!("the request's time is {skew} s off, and {CLOCK_SKEW_SECS_MAX} s are allowed");
            let mut error = ApiError::unauthorized(Problem::CLOCK_SKEW, detail);
            error.problem.server_time = Some(now);
            return Err(error);
        }
        Ok(FromKey { key: self.node, body })
    }
}
