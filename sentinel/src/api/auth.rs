//! Who is asking: an owner with a token, or a node with a signature.

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use bytes::Bytes;
use muster_protocol::api::User;
use muster_protocol::{CLOCK_SKEW_SECS_MAX, CompletionBatch, NodeId, Problem, RequestParts};

use super::Api;
use super::error::{ApiError, ApiResult};
use super::extract::read_body;
use crate::store::enrolment;
use crate::store::tokens::{self, Owner, TokenKind};

/// For keys that are not enrolled yet.
const STRANGER_BODY_BYTES_MAX: usize = 1 << 20;

impl FromRequestParts<Api> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> ApiResult<Self> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(ApiError::unauthorized(
                "no_token",
                "send an API token as `Authorization: Bearer TOKEN`",
            ));
        };
        let owner = tokens::owner_of(&mut *api.db().await?, TokenKind::Api, token.trim()).await?;
        owner.ok_or_else(|| ApiError::unauthorized("bad_token", "this API token is not known here"))
    }
}

/// Ask whose token this is
#[utoipa::path(get, path = "/v1/me", operation_id = "get_user", security(("token" = [])), responses((status = 200, body = User)))]
pub(super) async fn whoami(State(api): State<Api>, owner: Owner) -> ApiResult<Json<User>> {
    Ok(Json(User {
        name: tokens::owner_name(&mut *api.db().await?, owner.id).await?,
        is_admin: owner.is_admin,
    }))
}

/// A request signed by an enrolled node.
pub(super) struct FromNode {
    pub(super) node: NodeId,
    pub(super) body: Bytes,
}

/// A request signed by any key.
pub(super) struct FromKey(pub(super) FromNode);

impl FromRequest<Api> for FromNode {
    type Rejection = ApiError;

    async fn from_request(request: Request, api: &Api) -> ApiResult<Self> {
        let stated = Stated::of(&request)?;
        // Asked first, so that only enrolled keys can make the sentinel read a large body.
        if !enrolment::exists(&mut *api.db().await?, stated.node).await? {
            let detail = "this node is not enrolled; start it with a --join-token";
            return Err(ApiError::unauthorized(Problem::UNKNOWN_NODE, detail));
        }
        stated.verify(request, api, CompletionBatch::BYTES_MAX).await
    }
}

impl FromRequest<Api> for FromKey {
    type Rejection = ApiError;

    async fn from_request(request: Request, api: &Api) -> ApiResult<Self> {
        Stated::of(&request)?.verify(request, api, STRANGER_BODY_BYTES_MAX).await.map(Self)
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

    async fn verify(self, request: Request, api: &Api, bytes_max: usize) -> ApiResult<FromNode> {
        // Taken before the body, which may be slow to arrive.
        let now = api.scheduler.clock.now().timestamp();
        let (parts, body) = request.into_parts();
        let body = read_body(body, bytes_max).await?;
        let signed = RequestParts {
            deployment: api.scheduler.deployment,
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
        Ok(FromNode { node: self.node, body })
    }
}
