//! Users, as admins see them.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::Problem;
use muster_protocol::accounts::{Account, AccountPage, AccountRequest, Cap, NewAccount, TokenRequest};
use serde::Deserialize;
use utoipa::IntoParams;

use super::auth::Admin;
use super::error::{ApiError, ApiResult, no_such_user};
use super::extract::{Path, Query, cut_page, page_size, read_json};
use super::tokens::{Created, created, issue};
use super::{Api, ApiState};
use crate::scheduler::revoke::revoke_user;
use crate::store::owners::{self, usage};
use crate::store::tokens::Owner;

const NAME_BYTES_MAX: usize = 64;
const CPU_HOURS_MAX: f64 = 1e9;

/// Create a user with their first API token, as an admin
#[utoipa::path(post, path = "/v1/users", operation_id = "create_user", security(("token" = [])),
    request_body = AccountRequest,
    responses((status = 201, body = NewAccount), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn create(State(api): State<Api>, _: Admin, body: Body) -> ApiResult<Created<NewAccount>> {
    let AccountRequest { name, is_admin } = read_json(body).await?;
    check_name("user", &name)?;
    let mut db = api.store.begin().await?;
    let Some(id) = owners::insert(&mut db, &name, is_admin).await? else {
        let detail =
            format!("the name {name} is taken; letter case does not count, and a revoked user keeps theirs");
        return Err(ApiError::new(StatusCode::CONFLICT, "name_taken", detail));
    };
    let token = issue(&api, &mut db, id, &TokenRequest::default()).await?;
    let account = owners::account(&mut db, id).await?;
    db.commit().await?;
    Ok(created(NewAccount { account, token }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct UserFilter {
    /// The `next` of the page before.
    after: Option<String>,
    /// From 1 to 1000; 50 by default.
    limit: Option<usize>,
}

/// List users, as an admin
#[utoipa::path(get, path = "/v1/users", operation_id = "list_users", security(("token" = [])), params(UserFilter),
    responses((status = 200, body = AccountPage)))]
pub(super) async fn list(
    State(api): State<Api>,
    _: Admin,
    Query(filter): Query<UserFilter>,
) -> ApiResult<Json<AccountPage>> {
    filter.after.as_deref().map_or(Ok(()), |name| check_name("user", name))?;
    let size = page_size(filter.limit)?;
    let after = filter.after.unwrap_or_default();
    let mut users = owners::accounts(&mut *api.store.read().await?, &after, size + 1).await?;
    let next = cut_page(&mut users, size).map(|last| last.name.clone());
    Ok(Json(AccountPage { users, next }))
}

/// Revoke a user, as an admin
///
/// Their tokens and nodes are revoked, and their unfinished jobs cancelled. It cannot be undone.
#[utoipa::path(post, path = "/v1/users/{name}/revoke", operation_id = "revoke_user", security(("token" = [])),
    params(("name" = String, Path)),
    responses((status = 200, body = Account), (status = 409, body = Problem, content_type = "application/problem+json")))]
pub(super) async fn revoke(
    State(api): State<Api>,
    _: Admin,
    Path(name): Path<String>,
) -> ApiResult<Json<Account>> {
    let user = api.known_user(&name).await?;
    if !revoke_user(&api.store, &api.announcer, user).await? {
        let detail = format!("{name} is the last admin; create another first");
        return Err(ApiError::new(StatusCode::CONFLICT, "last_admin", detail));
    }
    Ok(Json(owners::account(&mut *api.store.read().await?, user.id).await?))
}

/// Cap a user's CPU time, as an admin
///
/// Once their jobs have taken so much in a calendar month, they get no more chunks until the next.
#[utoipa::path(put, path = "/v1/users/{name}/cap", operation_id = "cap_user", security(("token" = [])),
    params(("name" = String, Path)), request_body = Cap,
    responses((status = 200, body = Account), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn cap(
    State(api): State<Api>,
    _: Admin,
    Path(name): Path<String>,
    body: Body,
) -> ApiResult<Json<Account>> {
    let Cap { cpu_hours } = read_json(body).await?;
    if !(0.0..=CPU_HOURS_MAX).contains(&cpu_hours) {
        return Err(ApiError::bad_request(format!("`cpu_hours` is from 0 to {CPU_HOURS_MAX}")));
    }
    let user = api.known_user(&name).await?;
    if user.is_admin {
        return Err(ApiError::bad_request(format!("{name} is an admin, and admins have no limits")));
    }
    api.store.write(async |db| usage::cap(db, user.id, cpu_hours).await).await?;
    Ok(Json(owners::account(&mut *api.store.read().await?, user.id).await?))
}

/// Lift the cap on a user's CPU time, as an admin
#[utoipa::path(delete, path = "/v1/users/{name}/cap", operation_id = "uncap_user", security(("token" = [])),
    params(("name" = String, Path)), responses((status = 200, body = Account)))]
pub(super) async fn uncap(
    State(api): State<Api>,
    _: Admin,
    Path(name): Path<String>,
) -> ApiResult<Json<Account>> {
    let user = api.known_user(&name).await?;
    api.store.write(async |db| usage::uncap(db, user.id).await).await?;
    Ok(Json(owners::account(&mut *api.store.read().await?, user.id).await?))
}

impl ApiState {
    /// For an admin, who may know which names there are.
    pub(super) async fn known_user(&self, name: &str) -> ApiResult<Owner> {
        self.user_named(name).await?.ok_or_else(|| no_such_user(name))
    }

    pub(super) async fn user_named(&self, name: &str) -> ApiResult<Option<Owner>> {
        check_name("user", name)?;
        Ok(owners::named(&mut *self.store.read().await?, name).await?)
    }
}

/// ASCII only, so that no name can pass for another, and each is safe in a URL and a shell.
pub(super) fn check_name(noun: &str, name: &str) -> ApiResult<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte));
    if is_plain && name.len() <= NAME_BYTES_MAX && name.starts_with(char::is_alphanumeric) {
        return Ok(());
    }
    Err(ApiError::bad_request(format!(
        "a {noun}'s name has 1 to {NAME_BYTES_MAX} ASCII letters, digits or -_.@, and starts with a letter or digit"
    )))
}
