//! Webhooks, the addresses that they may have, and the calls that have yet to get through.

use std::time::Duration;

use muster_protocol::webhooks::Webhook;
use muster_protocol::{OwnerId, WebhookId};
use sqlx::{query, query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result};

pub(crate) struct Call {
    pub(crate) id: Uuid,
    pub(crate) webhook: WebhookId,
    pub(crate) url: String,
    pub(crate) key: Vec<u8>,
    pub(crate) body: String,
    /// This one included.
    pub(crate) attempts: i32,
}

pub(crate) async fn allowed(db: &mut Db) -> Result<Vec<String>> {
    query_scalar!("SELECT url FROM muster.webhook_addresses ORDER BY url").fetch_all(db).await
}

pub(crate) async fn allow(db: &mut Db, url: &str) -> Result<()> {
    query!("INSERT INTO muster.webhook_addresses VALUES ($1) ON CONFLICT DO NOTHING", url)
        .execute(db)
        .await
        .map(drop)
}

/// Says whether it was allowed.
pub(crate) async fn disallow(db: &mut Db, url: &str) -> Result<bool> {
    Ok(query!("DELETE FROM muster.webhook_addresses WHERE url = $1", url).execute(db).await?.rows_affected()
        > 0)
}

pub(crate) async fn insert(db: &mut Db, owner: OwnerId, url: &str, key: &[u8]) -> Result<WebhookId> {
    let insert = query_scalar!(
        "INSERT INTO muster.webhooks (owner_id, url, key) VALUES ($1, $2, $3) RETURNING id",
        owner as _,
        url,
        key
    );
    insert.fetch_one(db).await
}

pub(crate) async fn list(db: &mut Db, scope: Option<OwnerId>) -> Result<Vec<Webhook>> {
    let select = query!(
        r#"SELECT webhooks.id, name, url, webhooks.created_at, trouble,
                  (SELECT count(*) FROM muster.webhook_calls WHERE webhook_id = webhooks.id) AS "waiting!"
           FROM muster.webhooks JOIN muster.owners ON owners.id = owner_id
           WHERE owner_id = coalesce($1, owner_id) ORDER BY webhooks.id"#,
        scope as _
    );
    let webhooks = select.map(|row| Webhook {
        id: row.id,
        owner: row.name,
        url: row.url,
        created_at: row.created_at,
        waiting: row.waiting as u64,
        trouble: row.trouble,
    });
    webhooks.fetch_all(db).await
}

/// With its calls. Says whether there is such a webhook within `scope`.
pub(crate) async fn delete(db: &mut Db, id: WebhookId, scope: Option<OwnerId>) -> Result<bool> {
    let delete = query!(
        "DELETE FROM muster.webhooks WHERE id = $1 AND owner_id = coalesce($2, owner_id)",
        id as _,
        scope as _
    );
    Ok(delete.execute(db).await?.rows_affected() > 0)
}

/// One call that is due of each webhook but the `busy`, and `limit` in all. No other sentinel takes it for `lease`.
pub(crate) async fn take_calls(
    db: &mut Db,
    busy: &[WebhookId],
    limit: usize,
    lease: Duration,
) -> Result<Vec<Call>> {
    let update = query_as!(
        Call,
        r#"UPDATE muster.webhook_calls AS calls SET attempts = attempts + 1, due_at = now() + $3 FROM muster.webhooks
           WHERE webhooks.id = webhook_id AND calls.id = ANY(ARRAY(
               SELECT first.id FROM muster.webhooks, LATERAL (
                   SELECT id, due_at FROM muster.webhook_calls WHERE webhook_id = webhooks.id AND due_at <= now()
                   ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
               ) AS first WHERE webhooks.id <> ALL($1) ORDER BY due_at LIMIT $2))
           RETURNING calls.id, webhooks.id AS webhook, url, key, body, attempts"#,
        busy as _,
        limit as i64,
        lease as _
    );
    update.fetch_all(db).await
}

/// Notes how a call went. The webhook is locked first, as by whoever deletes it.
pub(crate) async fn note_trouble(db: &mut Db, call: &Call, trouble: Option<&str>) -> Result<()> {
    let update = query!("UPDATE muster.webhooks SET trouble = $2 WHERE id = $1", call.webhook as _, trouble);
    update.execute(db).await.map(drop)
}

/// Deletes the call if it is older than `age`, and otherwise makes it due after `pause`.
pub(crate) async fn put_off(db: &mut Db, call: &Call, pause: Duration, age: Duration) -> Result<()> {
    let update = query!(
        "WITH old AS (DELETE FROM muster.webhook_calls WHERE id = $1 AND created_at < now() - $3::interval)
         UPDATE muster.webhook_calls SET due_at = now() + $2 WHERE id = $1 AND created_at >= now() - $3::interval",
        call.id,
        pause as _,
        age as _
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn delete_call(db: &mut Db, call: &Call) -> Result<()> {
    query!("DELETE FROM muster.webhook_calls WHERE id = $1", call.id).execute(db).await.map(drop)
}
