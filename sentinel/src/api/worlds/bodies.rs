//! Commands over HTTP. Each route adds its `type` and its path's id, and is then what the stream takes.

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::StatusCode;
use muster_engine::physics::{EntityId, Joint};
use muster_protocol::WorldId;
use muster_worlds::api::{Bodies, NewBody, Stored};
use muster_worlds::{Steering, Templates};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::Api;
use crate::api::error::{ApiError, ApiResult};
use crate::api::extract::{IdempotencyKey, Path, Query, read_tree};
use crate::store::tokens::Owner;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(spawn, list))
        .routes(routes!(remove))
        .routes(routes!(force))
        .routes(routes!(impulse))
        .routes(routes!(velocity))
        .routes(routes!(pose))
        .routes(routes!(join))
        .routes(routes!(unjoin))
        .routes(routes!(templates))
        .routes(routes!(template))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BodyFilter {
    /// Only these, with commas between.
    ids: Option<String>,
    /// Also each one's collider, tag and lasting force.
    #[serde(default)]
    #[param(required = false)]
    detail: bool,
}

/// Get a world's bodies
#[utoipa::path(get, path = "/v1/worlds/{id}/bodies", operation_id = "list_bodies", security(("token" = [])),
    params(("id" = WorldId, Path), BodyFilter), responses((status = 200, body = Bodies)))]
async fn list(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<WorldId>,
    Query(filter): Query<BodyFilter>,
) -> ApiResult<Json<Bodies>> {
    let only = filter.ids.map(|ids| ids.split(',').map(|id| id.trim().parse()).collect()).transpose();
    let only = only.map_err(|_| ApiError::bad_request("`ids` takes whole numbers, with commas between"))?;
    Ok(Json(api.worlds.bodies(owner, id, only, filter.detail).await?))
}

/// Get a world's templates, by name
#[utoipa::path(get, path = "/v1/worlds/{id}/templates", operation_id = "list_templates", security(("token" = [])),
    params(("id" = WorldId, Path)), responses((status = 200, body = Object)))]
async fn templates(
    State(api): State<Api>,
    owner: Owner,
    Path(id): Path<WorldId>,
) -> ApiResult<Json<Templates>> {
    Ok(Json(api.worlds.templates(owner, id, None).await?))
}

/// A command that lacks only its `type`.
struct Draft {
    owner: Owner,
    world: WorldId,
    key: Option<String>,
    tree: Map<String, Value>,
}

impl FromRequest<Api> for Draft {
    type Rejection = ApiError;

    async fn from_request(request: Request<Body>, api: &Api) -> ApiResult<Self> {
        #[derive(Deserialize)]
        struct Place {
            id: WorldId,
            body: Option<u64>,
            joint: Option<u64>,
            name: Option<String>,
        }
        let (mut parts, body) = request.into_parts();
        let owner = Owner::from_request_parts(&mut parts, api).await?;
        let Path(place) = Path::<Place>::from_request_parts(&mut parts, api).await?;
        let IdempotencyKey(key) = IdempotencyKey::from_request_parts(&mut parts, api).await?;
        let mut tree = match read_tree(body).await? {
            Value::Object(tree) => tree,
            bodies @ Value::Array(_) => Map::from_iter([("bodies".to_owned(), bodies)]),
            _ => return Err(ApiError::bad_request("the body must be a JSON object")),
        };
        let from_path =
            [("body", json!(place.body)), ("joint", json!(place.joint)), ("name", json!(place.name))];
        tree.extend(
            from_path
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key.to_owned(), value)),
        );
        Ok(Self { owner, world: place.id, key, tree })
    }
}

/// The route `$path` for the command whose `type` is `$name`.
macro_rules! command {
    ($(#[$doc:meta])* $name:ident: $method:ident $path:literal, $operation:literal, $status:literal $(, id $id:literal $id_type:ident)? $(, body $body:ty)?) => {
        $(#[$doc])*
        #[utoipa::path($method, path = $path, operation_id = $operation, security(("token" = [])),
            params(("id" = WorldId, Path), $(($id = $id_type, Path),)? ("Idempotency-Key" = Option<String>, Header)),
            $(request_body = $body,)? responses((status = $status, body = Stored)))]
        async fn $name(State(api): State<Api>, mut draft: Draft) -> ApiResult<(StatusCode, Json<Stored>)> {
            draft.tree.insert("type".to_owned(), stringify!($name).into());
            let stored = api.worlds.command(draft.owner, draft.world, draft.key.as_deref(), draft.tree.into()).await?;
            Ok((if stored.id.is_some() { StatusCode::CREATED } else { StatusCode::OK }, Json(stored)))
        }
    };
}

command!(
    /// Spawn a body, or a list of up to 10,000
    spawn: post "/v1/worlds/{id}/bodies", "spawn_bodies", 201, body NewBody
);
command!(
    /// Remove a body, with its joints
    remove: delete "/v1/worlds/{id}/bodies/{body}", "remove_body", 200, id "body" u64
);
command!(
    /// Set a body's lasting `force` or `torque`
    force: put "/v1/worlds/{id}/bodies/{body}/force", "set_force", 200, id "body" u64, body Steering
);
command!(
    /// Give a body an `impulse` or a `torque_impulse`
    impulse: post "/v1/worlds/{id}/bodies/{body}/impulse", "apply_impulse", 200, id "body" u64, body Steering
);
command!(
    /// Set a body's `velocity` or `angular_velocity`
    velocity: put "/v1/worlds/{id}/bodies/{body}/velocity", "set_velocity", 200, id "body" u64, body Steering
);
command!(
    /// Teleport a body to a `position` or a `rotation`
    pose: put "/v1/worlds/{id}/bodies/{body}/pose", "set_pose", 200, id "body" u64, body Steering
);
command!(
    /// Join a body to another, or to the world
    join: post "/v1/worlds/{id}/joints", "create_joint", 201, body Joint<EntityId>
);
command!(
    /// Remove a joint
    unjoin: delete "/v1/worlds/{id}/joints/{joint}", "remove_joint", 200, id "joint" u64
);
command!(
    /// Store a template for bodies
    template: put "/v1/worlds/{id}/templates/{name}", "put_template", 200, id "name" String, body NewBody
);
