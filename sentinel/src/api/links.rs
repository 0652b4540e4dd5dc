//! Links into the portal: to sign in, to read one job, and to lend a tab.

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use muster_protocol::accounts::{Link, NewToken, Share, SignIn, Token, TokenKind, TokenRequest, TokenStatus};
use muster_protocol::{JobId, OwnerId, TokenId};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Api;
use super::auth::{Admin, bearer};
use super::error::{ApiError, ApiResult};
use super::extract::{Path, read_json};
use super::tokens::{Created, created, issue};
use crate::secrets::random_hex;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::{self, Credential, Owner};
use crate::store::{Store, links, owners};

const SESSION_SECS: u64 = 30 * 86_400;
const INVITATION_SECS: u64 = 7 * 86_400;
/// Owns invited tabs. It is no admin and submits nothing, so they are strangers to every job.
const GUESTS: &str = "invited-tabs";
const SHARE_PREFIX: &str = "share_";

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(offer_sign_in))
        .routes(routes!(sign_in))
        .routes(routes!(invite))
        .routes(routes!(check_invitation))
        .routes(routes!(shared, share, unshare))
}

pub(crate) async fn sign_in_link(
    store: &Store,
    owner: OwnerId,
    token: Option<TokenId>,
) -> anyhow::Result<Link> {
    let secret = random_hex()?;
    store.write(async |db| links::insert_sign_in(db, &secret, owner, token).await).await?;
    Ok(Link { path: format!("/#/sign-in/{secret}") })
}

/// Get a link that signs a browser in
///
/// It works once, within an hour, and until this token asks for another.
#[utoipa::path(post, path = "/v1/sign-ins", operation_id = "create_sign_in", security(("token" = [])), responses((status = 201, body = Link)))]
async fn offer_sign_in(State(api): State<Api>, caller: Credential) -> ApiResult<Created<Link>> {
    Ok(created(sign_in_link(&api.store, caller.owner.id, Some(caller.token)).await?))
}

/// Swap a sign-in link's secret for an API token of 30 days
#[utoipa::path(post, path = "/v1/sign-ins/redeem", operation_id = "redeem_sign_in", request_body = SignIn, responses((status = 201, body = NewToken)))]
async fn sign_in(State(api): State<Api>, body: Body) -> ApiResult<Created<NewToken>> {
    let SignIn { secret } = read_json(body).await?;
    let detail = "this link is used, out of date or cut off; `muster portal` prints a new one";
    let refusal = || ApiError::unauthorized("bad_link", detail);
    let mut db = api.store.begin().await?;
    let links::SpentSignIn { owner: id, ends_at } =
        links::spend_sign_in(&mut db, &secret).await?.ok_or_else(refusal)?;
    if !owners::lock(&mut db, id).await? {
        return Err(refusal());
    }
    let left = ends_at.map_or(SESSION_SECS, |time| (time - api.clock.now()).num_seconds().max(1) as u64);
    let request = TokenRequest {
        label: Some("portal".to_owned()),
        expires_in_secs: Some(left.min(SESSION_SECS)),
        ..TokenRequest::default()
    };
    let token = issue(&api, &mut db, id, &request).await?;
    let is_admin = owners::account(&mut db, id).await?.is_admin;
    api.limits.check(&mut db, Owner { id, is_admin }, Quota::Tokens).await?;
    db.commit().await?;
    Ok(created(token))
}

/// Get a link with which anyone can lend a browser tab, as an admin
///
/// It is a join token of the user `invited-tabs`, and lasts a week.
#[utoipa::path(post, path = "/v1/invitations", operation_id = "create_invitation", security(("token" = [])), responses((status = 201, body = Link)))]
async fn invite(State(api): State<Api>, _: Admin) -> ApiResult<Created<Link>> {
    let mut db = api.store.begin().await?;
    owners::insert(&mut db, GUESTS, false).await?;
    let guests = owners::named(&mut db, GUESTS).await?.ok_or(sqlx::Error::RowNotFound)?;
    if guests.is_admin || !owners::lock(&mut db, guests.id).await? {
        let detail = format!("the user {GUESTS} is revoked or an admin, so tabs cannot be invited");
        return Err(ApiError::new(StatusCode::CONFLICT, "revoked_user", detail));
    }
    let request = TokenRequest {
        kind: TokenKind::Join,
        label: Some("invitation".to_owned()),
        expires_in_secs: Some(INVITATION_SECS),
        ..TokenRequest::default()
    };
    let token = issue(&api, &mut db, guests.id, &request).await?;
    db.commit().await?;
    Ok(created(Link { path: format!("/#/lend/{}", token.secret) }))
}

/// Ask whether an invitation is still good, by its secret
#[utoipa::path(post, path = "/v1/invitations/check", operation_id = "check_invitation", request_body = SignIn,
    responses((status = 200, body = Token)))]
async fn check_invitation(State(api): State<Api>, body: Body) -> ApiResult<Json<Token>> {
    let SignIn { secret } = read_json(body).await?;
    let refusal =
        |why: &str| ApiError::unauthorized("bad_link", format!("this invitation {why}; ask for a new one"));
    let mut db = api.store.read().await?;
    let token = match tokens::find(&mut db, &secret).await?.filter(|found| found.kind == TokenKind::Join) {
        Some(found) => tokens::get(&mut db, found.token, None).await?,
        None => None,
    };
    let token = token.ok_or_else(|| refusal("is cut off, or is not of this fleet"))?;
    match token.status {
        TokenStatus::Active => Ok(Json(token)),
        status => Err(refusal(&format!("is {status}"))),
    }
}

/// Ask whether a job has a read-only link
#[utoipa::path(get, path = "/v1/jobs/{id}/share", operation_id = "get_share", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 200, body = Share)))]
async fn shared(State(api): State<Api>, owner: Owner, Path(id): Path<JobId>) -> ApiResult<Json<Share>> {
    api.view(owner, id).await?;
    Ok(Json(Share { created_at: links::shared_at(&mut *api.store.read().await?, id).await? }))
}

/// Make a job's read-only link, in the place of any other
///
/// As a bearer token, its last part opens the job, its result, its intent and its receipt.
#[utoipa::path(post, path = "/v1/jobs/{id}/share", operation_id = "create_share", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 201, body = Link)))]
async fn share(State(api): State<Api>, owner: Owner, Path(id): Path<JobId>) -> ApiResult<Created<Link>> {
    api.view_own(owner, id).await?;
    let secret = format!("{SHARE_PREFIX}{}", random_hex()?);
    api.store.write(async |db| links::share(db, id, &secret).await).await?;
    Ok(created(Link { path: format!("/#/shared/{id}/{secret}") }))
}

/// Revoke a job's read-only link
#[utoipa::path(delete, path = "/v1/jobs/{id}/share", operation_id = "revoke_share", security(("token" = [])),
    params(("id" = JobId, Path)), responses((status = 204)))]
async fn unshare(State(api): State<Api>, owner: Owner, Path(id): Path<JobId>) -> ApiResult<StatusCode> {
    api.view_own(owner, id).await?;
    api.store.write(async |db| links::unshare(db, id).await).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Someone with an API token, or with the read-only link of the job in the path, who then reads as its owner.
pub(super) struct Reader {
    pub(super) owner: Owner,
    /// None for a link.
    pub(super) credential: Option<Credential>,
}

/// Of a path that may name more.
#[derive(serde::Deserialize)]
struct NamedJob {
    id: JobId,
}

impl FromRequestParts<Api> for Reader {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> ApiResult<Self> {
        let Some(secret) = bearer(parts).filter(|secret| secret.starts_with(SHARE_PREFIX)) else {
            let credential = Credential::from_request_parts(parts, api).await?;
            return Ok(Self { owner: credential.owner, credential: Some(credential) });
        };
        let Path(NamedJob { id: job }) = Path::from_request_parts(parts, api).await?;
        let sharer = links::sharer(&mut *api.store.read().await?, job, &secret).await?;
        let id = sharer
            .ok_or_else(|| ApiError::unauthorized("bad_link", "this link has been revoked, or is cut off"))?;
        // Counted apart, so that a popular link cannot lock its owner out.
        api.link_rate.take(&job).map_err(|wait| ApiError::too_fast("link", api.link_rate.per_sec, wait))?;
        Ok(Self { owner: Owner { id, is_admin: false }, credential: None })
    }
}
