//! Teams. Only an admin puts a user into one, since that shows the user's jobs to its members.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::teams::{Team, TeamList};
use muster_protocol::{OwnerId, Problem};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::auth::{Admin, not_admin};
use super::error::{ApiError, ApiResult};
use super::extract::{Path, read_json};
use super::users::check_name;
use super::{Api, ApiState};
use crate::scheduler::revoke;
use crate::store::teams::{self, TeamId};
use crate::store::tokens::Owner;

const MEMBERS_AT_ONCE_MAX: usize = 1000;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(create, list)).routes(routes!(delete)).routes(routes!(add, remove))
}

/// Create a team, as an admin
#[utoipa::path(post, path = "/v1/teams", operation_id = "create_team", security(("token" = [])), request_body = Team,
    responses((status = 201, body = Team), (status = "4XX", body = Problem, content_type = "application/problem+json")))]
async fn create(State(api): State<Api>, _: Admin, body: Body) -> ApiResult<(StatusCode, Json<Team>)> {
    let team: Team = read_json(body).await?;
    check_name("team", &team.name)?;
    if team.members.len() > MEMBERS_AT_ONCE_MAX {
        return Err(ApiError::bad_request(format!(
            "a team may start with {MEMBERS_AT_ONCE_MAX} members at most"
        )));
    }
    let mut members = Vec::new();
    for name in &team.members {
        members.push(api.known_user(name).await?);
    }
    let mut db = api.store.begin().await?;
    let Some(id) = teams::insert(&mut db, &team.name).await? else {
        let detail = format!("there is a team named {} already; letter case does not count", team.name);
        return Err(ApiError::new(StatusCode::CONFLICT, "name_taken", detail));
    };
    for member in members {
        teams::add(&mut db, id, member.id).await?;
    }
    db.commit().await?;
    Ok((StatusCode::CREATED, Json(team)))
}

/// List your teams, or all as an admin
#[utoipa::path(get, path = "/v1/teams", operation_id = "list_teams", security(("token" = [])),
    responses((status = 200, body = TeamList)))]
async fn list(State(api): State<Api>, caller: Owner) -> ApiResult<Json<TeamList>> {
    Ok(Json(TeamList { teams: teams::list(&mut *api.store.read().await?, caller.scope()).await? }))
}

/// Delete a team, as an admin
///
/// Work that nodes ran for its sake is stopped, and queued again.
#[utoipa::path(delete, path = "/v1/teams/{team}", operation_id = "delete_team", security(("token" = [])),
    params(("team" = String, Path)), responses((status = 204)))]
async fn delete(State(api): State<Api>, _: Admin, Path(team): Path<String>) -> ApiResult<StatusCode> {
    let team = api.team_named(&team, None).await?;
    api.store.write(async |db| teams::delete(db, team).await).await?;
    revoke::recall(&api.store, &api.announcer).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Put a user into a team, as an admin
#[utoipa::path(put, path = "/v1/teams/{team}/members/{name}", operation_id = "add_member", security(("token" = [])),
    params(("team" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn add(
    State(api): State<Api>,
    _: Admin,
    Path((team, name)): Path<(String, String)>,
) -> ApiResult<StatusCode> {
    let team = api.team_named(&team, None).await?;
    let member = api.known_user(&name).await?;
    api.store.write(async |db| teams::add(db, team, member.id).await).await?;
    api.announcer.to_dispatch.post_all();
    Ok(StatusCode::NO_CONTENT)
}

/// Take a user out of a team, as an admin or as that user
///
/// Work that nodes ran only because of it is stopped, and queued again.
#[utoipa::path(delete, path = "/v1/teams/{team}/members/{name}", operation_id = "remove_member", security(("token" = [])),
    params(("team" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn remove(
    State(api): State<Api>,
    caller: Owner,
    Path((team, name)): Path<(String, String)>,
) -> ApiResult<StatusCode> {
    let member = api.managed_user(caller, Some(&name)).await?.ok_or_else(not_admin)?;
    let team = api.team_named(&team, caller.scope()).await?;
    api.store.write(async |db| teams::remove(db, team, member).await).await?;
    revoke::recall(&api.store, &api.announcer).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl ApiState {
    /// Among the teams of `scope`.
    pub(super) async fn team_named(&self, name: &str, scope: Option<OwnerId>) -> ApiResult<TeamId> {
        check_name("team", name)?;
        let team = teams::named(&mut *self.store.read().await?, name, scope).await?;
        let whose = if scope.is_some() { "you are in" } else { "there is" };
        team.ok_or_else(|| ApiError::not_found(format!("{whose} no team named {name}")))
    }
}
