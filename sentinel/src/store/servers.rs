//! Rented servers.

use std::time::Duration;

use muster_protocol::{NodeId, TokenId};
use muster_sentinel_core::Time;
use muster_sentinel_core::burst::{RentedNode, Server};
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result};

pub(crate) struct Control {
    pub(crate) rents_from: Time,
    pub(crate) trouble: Option<String>,
    pub(crate) now: Time,
}

/// What was made for a server besides itself.
pub(crate) struct Leftovers {
    pub(crate) hostname: String,
    pub(crate) has_ended: bool,
    pub(crate) user_data_id: Option<String>,
    pub(crate) tailnet_key_id: Option<String>,
    pub(crate) join_token_id: Option<TokenId>,
    pub(crate) node: Option<NodeId>,
}

pub(crate) async fn lock(db: &mut Db) -> Result<Control> {
    let select = query_as!(
        Control,
        r#"SELECT rents_from, trouble, clock_timestamp() AS "now!" FROM muster.burst FOR UPDATE"#
    );
    select.fetch_one(db).await
}

/// Says whether the turn was due. It is then this sentinel's, for `limit` at most.
pub(crate) async fn take_turn(db: &mut Db, limit: Duration) -> Result<bool> {
    let update =
        query!("UPDATE muster.burst SET next_turn_at = now() + $1 WHERE next_turn_at <= now()", limit as _);
    Ok(update.execute(db).await?.rows_affected() > 0)
}

pub(crate) async fn end_turn(db: &mut Db, pause: Duration, trouble: Option<&str>) -> Result<()> {
    let update = query!(
        "UPDATE muster.burst
         SET next_turn_at = now() + $1, trouble = coalesce(to_char(now(), 'YYYY-MM-DD HH24:MI ') || $2, trouble)",
        pause as _, trouble
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn hold_orders(db: &mut Db, pause: Duration) -> Result<()> {
    let update = query!("UPDATE muster.burst SET rents_from = greatest(rents_from, now() + $1)", pause as _);
    update.execute(db).await.map(drop)
}

/// Those that are rented, or ended in the last month or so. Oldest first.
pub(crate) async fn recent(db: &mut Db) -> Result<Vec<Server>> {
    let select = query!(
        r#"SELECT hostname AS "hostname!", hourly_cents AS "hourly_cents!", ordered_at AS "ordered_at!", provider_id,
                  busy_at, ended_at, end_reason, coalesce(last_seen_at, enrolled_at) AS seen_at,
                  online_until > now() AND nodes.revoked_at IS NULL AS is_online, is_draining OR should_drain AS is_draining,
                  EXISTS (SELECT FROM muster.claims WHERE node_id = nodes.id AND status = 'live')
                  OR EXISTS (SELECT FROM muster.sector_leases WHERE node_id = nodes.id AND expires_at > now()) AS "is_busy!"
           FROM muster.servers LEFT JOIN muster.tokens ON tokens.id = join_token_id LEFT JOIN muster.nodes ON nodes.id = used_by
           WHERE ended_at IS NULL OR ended_at > now() - interval '32 days' ORDER BY ordered_at, hostname"#
    );
    let servers = select.map(|row| Server {
        hostname: row.hostname,
        hourly_cents: row.hourly_cents as u64,
        ordered_at: row.ordered_at,
        provider_id: row.provider_id,
        has_failed: false,
        node: row.seen_at.map(|seen_at| RentedNode {
            seen_at,
            is_online: row.is_online == Some(true),
            is_draining: row.is_draining == Some(true),
            is_busy: row.is_busy,
            busy_at: row.busy_at,
        }),
        ended_at: row.ended_at,
        end_reason: row.end_reason,
    });
    servers.fetch_all(db).await
}

pub(crate) async fn reserve(db: &mut Db, hostname: &str, hourly_cents: u64, token: TokenId) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.servers (hostname, hourly_cents, join_token_id) VALUES ($1, $2, $3)",
        hostname,
        hourly_cents as i64,
        token as _
    );
    insert.execute(db).await.map(drop)
}

/// Sets those of its ids that are given.
pub(crate) async fn note_ids(
    db: &mut Db,
    hostname: &str,
    tailnet_key: Option<&str>,
    user_data: Option<&str>,
) -> Result<()> {
    let update = query!(
        "UPDATE muster.servers SET tailnet_key_id = coalesce($2, tailnet_key_id), user_data_id = coalesce($3, user_data_id),
                is_cleared = false WHERE hostname = $1",
        hostname, tailnet_key, user_data
    );
    update.execute(db).await.map(drop)
}

/// The provider has it, whatever was thought before. One that this database never heard of is taken on.
pub(crate) async fn confirm(
    db: &mut Db,
    hostname: &str,
    provider_id: &str,
    hourly_cents: u64,
    created_at: Option<Time>,
) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.servers (hostname, provider_id, hourly_cents, ordered_at) VALUES ($1, $2, $3, least($4, now()))
         ON CONFLICT (hostname) DO UPDATE SET provider_id = $2, ended_at = NULL, end_reason = NULL, is_cleared = false",
        hostname, provider_id, hourly_cents as i64, created_at
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn mark_busy(db: &mut Db, hostnames: &[&str]) -> Result<()> {
    let update = query!("UPDATE muster.servers SET busy_at = now() WHERE hostname = ANY($1)", hostnames as _);
    update.execute(db).await.map(drop)
}

pub(crate) async fn end(db: &mut Db, hostname: &str, reason: &str) -> Result<()> {
    let update = query!(
        "UPDATE muster.servers SET ended_at = clock_timestamp(), end_reason = $2 WHERE hostname = $1 AND ended_at IS NULL",
        hostname,
        reason
    );
    update.execute(db).await.map(drop)
}

/// Of the servers that have ended, and of those that have joined and still have their user data.
pub(crate) async fn leftovers(db: &mut Db) -> Result<Vec<Leftovers>> {
    let select = query_as!(
        Leftovers,
        r#"SELECT hostname AS "hostname!", ended_at IS NOT NULL AS "has_ended!", user_data_id, tailnet_key_id,
                  join_token_id, used_by AS node
           FROM muster.servers LEFT JOIN muster.tokens ON tokens.id = join_token_id
           WHERE NOT is_cleared AND (ended_at IS NOT NULL OR (used_by IS NOT NULL AND user_data_id IS NOT NULL))"#
    );
    select.fetch_all(db).await
}

pub(crate) async fn mark_cleared(db: &mut Db, hostname: &str, is_all: bool) -> Result<()> {
    let update = query!(
        "UPDATE muster.servers SET user_data_id = NULL, is_cleared = $2 WHERE hostname = $1",
        hostname,
        is_all
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn node_of(db: &mut Db, hostname: &str) -> Result<Option<NodeId>> {
    let select = query_scalar!(
        "SELECT used_by FROM muster.servers JOIN muster.tokens ON tokens.id = join_token_id WHERE hostname = $1",
        hostname
    );
    Ok(select.fetch_optional(db).await?.flatten())
}
