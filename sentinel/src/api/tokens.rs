//! API tokens and join tokens. Users manage their own, and admins anyone's.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use muster_protocol::accounts::{NewToken, Token, TokenKind, TokenPage, TokenRequest};
use muster_protocol::{OwnerId, Problem, TokenId, TokenText};
use serde::Deserialize;
use utoipa::IntoParams;

use super::auth::not_admin;
use super::error::{ApiError, ApiResult, no_such_user};
use super::extract::{Path, Query, check_label, cut_page, page_size, read_json};
use super::{Api, ApiState};
use crate::new_token;
use crate::refusal::Refusal;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::{self, Credential, Owner};
use crate::store::{Db, owners};

const LIFETIME_SECS_MAX: u64 = 100 * 31_557_600;

pub(super) type Created<T> = (StatusCode, [(HeaderName, &'static str); 1], Json<T>);

/// Create a token
///
/// Its secret is in this answer and nowhere else. A repeat makes another token.
#[utoipa::path(post, path = "/v1/tokens", operation_id = "create_token", security(("token" = [])),
    request_body = TokenRequest,
    responses((status = 201, body = NewToken), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn create(
    State(api): State<Api>,
    caller: Credential,
    body: Body,
) -> ApiResult<Created<NewToken>> {
    let request = read_json(body).await?;
    check(&request)?;
    let owner = api.managed_user(caller.owner, request.user.as_deref()).await?.unwrap_or(caller.owner.id);
    let mut db = api.store.begin().await?;
    // Asked again, or a request that was held open could swap a revoked token for a new one.
    if !tokens::inactive_among(&mut db, &[caller.token]).await?.is_empty() {
        return Err(Refusal::OwnerRevoked.into());
    }
    if !owners::lock(&mut db, owner).await? {
        return Err(ApiError::new(StatusCode::CONFLICT, "revoked_user", "a revoked user can have no tokens"));
    }
    let token = issue(&api, &mut db, owner, &request).await?;
    api.limits.check(&mut db, caller.owner, Quota::Tokens).await?;
    db.commit().await?;
    Ok(created(token))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TokenFilter {
    /// Only this user's. An admin otherwise sees everyone's.
    user: Option<String>,
    /// The `next` of the page before.
    after: Option<TokenId>,
    /// From 1 to 1000; 50 by default.
    limit: Option<usize>,
}

/// List tokens, without their secrets
#[utoipa::path(get, path = "/v1/tokens", operation_id = "list_tokens", security(("token" = [])), params(TokenFilter),
    responses((status = 200, body = TokenPage)))]
pub(super) async fn list(
    State(api): State<Api>,
    caller: Owner,
    Query(filter): Query<TokenFilter>,
) -> ApiResult<Json<TokenPage>> {
    let scope = api.managed_user(caller, filter.user.as_deref()).await?.or(caller.scope());
    let size = page_size(filter.limit)?;
    let mut tokens = tokens::list(&mut *api.store.read().await?, scope, filter.after, size + 1).await?;
    let next = cut_page(&mut tokens, size).map(|last| last.id);
    Ok(Json(TokenPage { tokens, next }))
}

/// Revoke a token
///
/// Nodes that enrolled with it stay, and so do tokens that were made with it.
#[utoipa::path(post, path = "/v1/tokens/{id}/revoke", operation_id = "revoke_token", security(("token" = [])),
    params(("id" = TokenId, Path)), responses((status = 200, body = Token)))]
pub(super) async fn revoke(
    State(api): State<Api>,
    caller: Owner,
    Path(id): Path<TokenId>,
) -> ApiResult<Json<Token>> {
    let mut db = api.store.begin().await?;
    tokens::revoke(&mut db, id, caller.scope()).await?;
    let token = tokens::get(&mut db, id, caller.scope()).await?;
    db.commit().await?;
    token.map(Json).ok_or_else(|| ApiError::not_found(format!("there is no token {id}")))
}

impl ApiState {
    /// The user that a request names, if any. One who is no admin learns nothing of other names.
    pub(super) async fn managed_user(&self, caller: Owner, name: Option<&str>) -> ApiResult<Option<OwnerId>> {
        let Some(name) = name else { return Ok(None) };
        match self.user_named(name).await? {
            Some(user) if caller.is_admin || user.id == caller.id => Ok(Some(user.id)),
            None if caller.is_admin => Err(no_such_user(name)),
            _ => Err(not_admin()),
        }
    }
}

pub(super) async fn issue(
    api: &Api,
    db: &mut Db,
    owner: OwnerId,
    request: &TokenRequest,
) -> ApiResult<NewToken> {
    let secret = TokenText { secret: &new_token()?, fingerprint: api.fingerprint }.to_string();
    let id = tokens::insert(db, owner, &secret, request).await?.ok_or(sqlx::Error::RowNotFound)?;
    Ok(NewToken { token: tokens::get(db, id, None).await?.ok_or(sqlx::Error::RowNotFound)?, secret })
}

/// An answer with a secret in it, which no cache may keep.
pub(super) fn created<T>(body: T) -> Created<T> {
    (StatusCode::CREATED, [(header::CACHE_CONTROL, "no-store")], Json(body))
}

fn check(request: &TokenRequest) -> ApiResult<()> {
    let fault = match request.kind {
        TokenKind::Unknown => "`kind` is api or join",
        TokenKind::Api if request.is_single_use => "only a join token can be single-use",
        _ if request.expires_in_secs.is_some_and(|secs| !(1..=LIFETIME_SECS_MAX).contains(&secs)) => {
            "a token may expire in 1 second to 100 years"
        }
        _ => return request.label.iter().try_for_each(|label| check_label("label", label)),
    };
    Err(ApiError::bad_request(fault))
}
