//! A key becomes a node.

use axum::extract::State;
use axum::http::StatusCode;
use muster_protocol::Problem;
use muster_protocol::accounts::{TokenKind, TokenStatus};
use muster_protocol::node::Enrolment;

use super::Api;
use super::auth::{FromKey, revoked_node};
use super::error::{ApiError, ApiResult};
use super::extract::{check_label, parse_json};
use crate::store::owners::quotas::Quota;
use crate::store::{enrolment, owners, tokens};

/// Enrol the signing key as a node of the join token's owner
///
/// A key that is enrolled already keeps its owner, and spends no token.
#[utoipa::path(post, path = "/v1/nodes/enrol", operation_id = "enrol_node", security(("node" = [])),
    request_body = Enrolment, responses((status = 204)))]
pub(super) async fn enrol(State(api): State<Api>, FromKey { key, body }: FromKey) -> ApiResult<StatusCode> {
    let Enrolment { join_token, name } = parse_json(&body)?;
    check_label("name", &name)?;
    let refuse =
        |why: &str| ApiError::unauthorized(Problem::BAD_JOIN_TOKEN, format!("this join token is {why}"));
    let mut db = api.store.begin().await?;
    // Read before the node, so that a repeat which finds its token spent finds itself enrolled.
    let found = tokens::find(&mut db, join_token.trim()).await?.filter(|found| found.kind == TokenKind::Join);
    let enrolled = enrolment::find(&mut db, key).await?;
    let found = match (found, enrolled) {
        (_, Some(enrolled)) if enrolled.is_revoked => return Err(revoked_node()),
        (None, _) => return Err(refuse("not known here")),
        (Some(_), Some(_)) => return Ok(StatusCode::NO_CONTENT),
        (Some(found), None) if found.status != TokenStatus::Active => {
            return Err(refuse(&found.status.to_string()));
        }
        (Some(found), None) => found,
    };
    api.count_request(found.owner)?;
    if !owners::lock(&mut db, found.owner.id).await? {
        return Err(refuse("revoked"));
    }
    if enrolment::enrol(&mut db, key, found.owner.id, &name).await? {
        if found.is_single_use && !tokens::spend(&mut db, found.token, key).await? {
            return Err(refuse("used"));
        }
        api.limits.check(&mut db, found.owner, Quota::Nodes).await?;
    }
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
