//! Who besides its owner may run commands on a node.

use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::{NodeId, OwnerId};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::{ApiError, ApiResult, no_such_user};
use super::extract::Path;
use super::fleet::no_node;
use super::users::check_name;
use super::{Api, ApiState};
use crate::scheduler::revoke;
use crate::store::grants::{self, Grantee};
use crate::store::tokens::Owner;
use crate::store::{nodes, teams};

type Named = Path<(NodeId, String)>;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(allow_user, disallow_user)).routes(routes!(allow_team, disallow_team))
}

/// Let a user run jobs on your node, commands included
///
/// A node reads the jobs that it runs, so unless you are an admin, the user must be your teammate.
#[utoipa::path(put, path = "/v1/nodes/{id}/users/{name}", operation_id = "allow_user", security(("token" = [])),
    params(("id" = NodeId, Path), ("name" = String, Path)), responses((status = 204)))]
async fn allow_user(
    State(api): State<Api>,
    caller: Owner,
    Path((node, name)): Named,
) -> ApiResult<StatusCode> {
    api.check_may_grant(caller, node).await?;
    let circle = teams::circle_of(&mut *api.store.read().await?, caller.id).await?;
    match api.user_named(&name).await? {
        Some(user) if caller.is_admin || circle.contains(&user.id) => {
            api.grant(node, Grantee::User(user.id)).await
        }
        None if caller.is_admin => Err(no_such_user(&name)),
        _ => {
            let detail =
                format!("your node would read their jobs, so {name} must be your teammate; ask an admin");
            Err(ApiError::new(StatusCode::FORBIDDEN, "not_teammate", detail))
        }
    }
}

/// Take a user's right to a node away, as its owner or an admin
///
/// Their work on it is stopped and queued again, unless they still have the right through a team.
#[utoipa::path(delete, path = "/v1/nodes/{id}/users/{name}", operation_id = "disallow_user", security(("token" = [])),
    params(("id" = NodeId, Path), ("name" = String, Path)), responses((status = 204)))]
async fn disallow_user(
    State(api): State<Api>,
    caller: Owner,
    Path((node, name)): Named,
) -> ApiResult<StatusCode> {
    api.check_manages(caller, node).await?;
    api.withdraw(node, api.user_named(&name).await?.map(|user| Grantee::User(user.id)), &name).await
}

/// Let a team of yours run jobs on your node, commands included
#[utoipa::path(put, path = "/v1/nodes/{id}/teams/{team}", operation_id = "allow_team", security(("token" = [])),
    params(("id" = NodeId, Path), ("team" = String, Path)), responses((status = 204)))]
async fn allow_team(
    State(api): State<Api>,
    caller: Owner,
    Path((node, team)): Named,
) -> ApiResult<StatusCode> {
    api.check_may_grant(caller, node).await?;
    api.grant(node, Grantee::Team(api.team_named(&team, caller.scope()).await?)).await
}

/// Take a team's right to a node away, as its owner or an admin
///
/// The work of those who have no other right to it is stopped, and queued again.
#[utoipa::path(delete, path = "/v1/nodes/{id}/teams/{team}", operation_id = "disallow_team", security(("token" = [])),
    params(("id" = NodeId, Path), ("team" = String, Path)), responses((status = 204)))]
async fn disallow_team(
    State(api): State<Api>,
    caller: Owner,
    Path((node, name)): Named,
) -> ApiResult<StatusCode> {
    api.check_manages(caller, node).await?;
    check_name("team", &name)?;
    let team = teams::named(&mut *api.store.read().await?, &name, None).await?;
    api.withdraw(node, team.map(Grantee::Team), &name).await
}

impl ApiState {
    /// Gives the node's owner, who is the caller unless that is an admin.
    async fn check_manages(&self, caller: Owner, node: NodeId) -> ApiResult<OwnerId> {
        let owner = nodes::owner_of(&mut *self.store.read().await?, node).await?;
        owner.filter(|&owner| caller.is_admin || owner == caller.id).ok_or_else(|| no_node(node))
    }

    async fn check_may_grant(&self, caller: Owner, node: NodeId) -> ApiResult<()> {
        if self.check_manages(caller, node).await? == caller.id {
            return Ok(());
        }
        let detail = "only a node's owner may let others run commands on it";
        Err(ApiError::new(StatusCode::FORBIDDEN, "not_owner", detail))
    }

    async fn grant(&self, node: NodeId, grantee: Grantee) -> ApiResult<StatusCode> {
        self.store.write(async |db| grants::insert(db, node, grantee).await).await?;
        self.announcer.to_dispatch.post_all();
        Ok(StatusCode::NO_CONTENT)
    }

    /// A misspelt name must not pass for a right that was taken away.
    async fn withdraw(&self, node: NodeId, grantee: Option<Grantee>, name: &str) -> ApiResult<StatusCode> {
        let none = || {
            ApiError::not_found(format!(
                "node {node:.12} has no grant to {name}; `muster nodes` shows whom it serves"
            ))
        };
        let grantee = grantee.ok_or_else(none)?;
        if !self.store.write(async |db| grants::delete(db, node, grantee).await).await? {
            return Err(none());
        }
        revoke::recall(&self.store, &self.announcer).await?;
        Ok(StatusCode::NO_CONTENT)
    }
}
