//! Webhooks. Users manage their own, and admins say where they may go.

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::webhooks::{Address, NewWebhook, WebhookList};
use muster_protocol::{Problem, WebhookId};
use reqwest::Url;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Api;
use super::auth::Admin;
use super::error::{ApiError, ApiResult};
use super::extract::{Path, read_json};
use super::tokens::{Created, created};
use crate::refusal::Refusal;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::Owner;
use crate::store::{owners, webhooks};
use crate::webhooks::{address, secret};

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(create, list))
        .routes(routes!(delete))
        .routes(routes!(allow))
        .routes(routes!(disallow))
}

/// Add a webhook, which is called whenever one of your jobs ends
///
/// Its secret is in this answer and nowhere else. A repeat makes another webhook.
#[utoipa::path(post, path = "/v1/webhooks", operation_id = "create_webhook", security(("token" = [])), request_body = Address,
    responses((status = 201, body = NewWebhook), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
async fn create(State(api): State<Api>, owner: Owner, body: Body) -> ApiResult<Created<NewWebhook>> {
    let url = read_address(body).await?;
    let mut key = [0; 32];
    getrandom::fill(&mut key).context("cannot make a key")?;
    let mut db = api.store.begin().await?;
    if !address::is_allowed(&url, &webhooks::allowed(&mut db).await?) {
        let detail = format!(
            "webhooks may not go there; an admin can run `muster webhook allow {}`",
            url.origin().ascii_serialization()
        );
        return Err(ApiError::new(StatusCode::FORBIDDEN, "address_not_allowed", detail));
    }
    if !owners::lock(&mut db, owner.id).await? {
        return Err(Refusal::OwnerRevoked.into());
    }
    let id = webhooks::insert(&mut db, owner.id, url.as_str(), &key).await?;
    api.limits.check(&mut db, owner, Quota::Webhooks).await?;
    let own = webhooks::list(&mut db, Some(owner.id)).await?;
    let webhook = own.into_iter().find(|webhook| webhook.id == id).ok_or(sqlx::Error::RowNotFound)?;
    db.commit().await?;
    Ok(created(NewWebhook { webhook, secret: secret(&key) }))
}

/// List your webhooks, or all as an admin, and the addresses that are allowed
#[utoipa::path(get, path = "/v1/webhooks", operation_id = "list_webhooks", security(("token" = [])),
    responses((status = 200, body = WebhookList)))]
async fn list(State(api): State<Api>, owner: Owner) -> ApiResult<Json<WebhookList>> {
    let mut db = api.store.read().await?;
    let allowed = webhooks::allowed(&mut db).await?;
    Ok(Json(WebhookList { webhooks: webhooks::list(&mut db, owner.scope()).await?, allowed }))
}

/// Remove a webhook, with the calls that have yet to get through
#[utoipa::path(delete, path = "/v1/webhooks/{id}", operation_id = "delete_webhook", security(("token" = [])),
    params(("id" = WebhookId, Path)), responses((status = 204)))]
async fn delete(State(api): State<Api>, owner: Owner, Path(id): Path<WebhookId>) -> ApiResult<StatusCode> {
    if !api.store.write(async |db| webhooks::delete(db, id, owner.scope()).await).await? {
        return Err(ApiError::not_found(format!("there is no webhook {id}")));
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Let webhooks go to an address and below it, as an admin
#[utoipa::path(post, path = "/v1/webhooks/allow", operation_id = "allow_address", security(("token" = [])),
    request_body = Address, responses((status = 204)))]
async fn allow(State(api): State<Api>, _: Admin, body: Body) -> ApiResult<StatusCode> {
    let url = read_address(body).await?;
    api.store.write(async |db| webhooks::allow(db, url.as_str()).await).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take an allowed address back, as an admin
///
/// Webhooks that only it covered are no longer called.
#[utoipa::path(post, path = "/v1/webhooks/disallow", operation_id = "disallow_address", security(("token" = [])),
    request_body = Address, responses((status = 204)))]
async fn disallow(State(api): State<Api>, _: Admin, body: Body) -> ApiResult<StatusCode> {
    let url = read_address(body).await?;
    if !api.store.write(async |db| webhooks::disallow(db, url.as_str()).await).await? {
        return Err(ApiError::not_found(format!(
            "{url} is not among the addresses that `muster webhook list` shows"
        )));
    }
    Ok(StatusCode::NO_CONTENT)
}

async fn read_address(body: Body) -> ApiResult<Url> {
    let Address { url } = read_json(body).await?;
    address::read(&url).map_err(ApiError::bad_request)
}
