//! The list of jobs, and what narrows it.

use axum::Json;
use axum::extract::State;
use muster_protocol::api::{JobPage, JobStatus};
use muster_protocol::{IdStart, JobId, OwnerId};
use muster_sentinel_core::Time;
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::error::{ApiError, ApiResult};
use super::extract::{Query, check_label, cut_page, page_size};
use super::{Api, waiting};
use crate::store::search::{self, Search, first_id_at};
use crate::store::tokens::Owner;
use crate::store::{Db, owners, teams, views};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct JobFilter {
    /// Any part of the name, in any letter case.
    name: Option<String>,
    /// A user's name.
    owner: Option<String>,
    status: Option<JobStatus>,
    /// Submitted at this time or later.
    #[param(value_type = Option<String>, format = DateTime)]
    since: Option<Time>,
    /// Submitted before this time.
    #[param(value_type = Option<String>, format = DateTime)]
    until: Option<Time>,
    /// Four or more of an id's first digits.
    #[param(value_type = Option<String>)]
    id: Option<IdStart>,
    /// The `next` of the page before.
    before: Option<JobId>,
    /// From 1 to 1000; 50 by default.
    limit: Option<usize>,
}

/// List jobs, newest first
///
/// A user sees their own and their teammates', and an admin everyone's.
#[utoipa::path(get, path = "/v1/jobs", operation_id = "list_jobs", security(("token" = [])), params(JobFilter),
    responses((status = 200, body = JobPage)))]
pub(super) async fn list(
    State(api): State<Api>,
    caller: Owner,
    Query(filter): Query<JobFilter>,
) -> ApiResult<Json<JobPage>> {
    if filter.status == Some(JobStatus::Unknown) {
        return Err(ApiError::bad_request("`status` is pending, running, completed, failed or cancelled"));
    }
    let name = filled("name", filter.name.as_deref())?;
    let owner = filled("owner", filter.owner.as_deref())?;
    let size = page_size(filter.limit)?;
    let starting = filter.id.as_ref().map_or(Uuid::nil()..=Uuid::max(), IdStart::range);
    let ends = filter.until.map(first_id_at).into_iter().chain(filter.before.map(|before| before.0));
    let last =
        ends.map(|end| Uuid::from_u128(end.as_u128().saturating_sub(1))).fold(*starting.end(), Ord::min);
    let first = filter.since.map(first_id_at).into_iter().fold(*starting.start(), Ord::max);

    let mut db = api.store.begin_searching().await?;
    let owners = owners_for(&mut db, caller, owner).await?;
    let wanted = Search { owners, status: filter.status, name: name.map(str::to_owned), ids: first..=last };
    let mut ids = search::ids(&mut db, &wanted, size + 1).await?;
    db.commit().await?;
    let next = cut_page(&mut ids, size).copied();
    let mut db = api.store.read().await?;
    let page = views::jobs(&mut db, &ids).await?;
    Ok(Json(JobPage { jobs: waiting::explain(&mut db, page).await?, next }))
}

/// A box that was left empty narrows nothing.
fn filled<'a>(field: &str, text: Option<&'a str>) -> ApiResult<Option<&'a str>> {
    let text = text.map(str::trim).filter(|text| !text.is_empty());
    text.iter().try_for_each(|text| check_label(field, text)).map(|()| text)
}

/// None for everyone. A name that the caller may not see gives no jobs, as one that nobody has.
async fn owners_for(db: &mut Db, caller: Owner, name: Option<&str>) -> sqlx::Result<Option<Vec<OwnerId>>> {
    let visible = match caller.scope() {
        Some(user) => Some(teams::circle_of(db, user).await?),
        None => None,
    };
    let Some(name) = name else { return Ok(visible) };
    let named = owners::named(db, name).await?.map(|owner| owner.id);
    Ok(Some(Vec::from_iter(named.filter(|owner| visible.is_none_or(|visible| visible.contains(owner))))))
}
