//! Large values go to Postgres and come back in parts, so that the sentinel never holds one whole.

use std::io::Write;

use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use uuid::Uuid;

use super::{Db, Result};
use crate::spool::Spool;

/// The arguments of `muster.join_parts`.
pub(super) struct Sent {
    /// None if the last part is the only one.
    pub(super) id: Option<Uuid>,
    pub(super) last: Vec<u8>,
}

/// They must be joined in the same transaction.
pub(super) async fn send(db: &mut Db, value: Spool) -> Result<Sent> {
    let mut parts = value.parts();
    let mut sent = Sent { id: None, last: parts.next_back().transpose()?.unwrap_or_default() };
    for (part, number) in parts.zip(0..) {
        let id = *sent.id.get_or_insert_with(Uuid::now_v7);
        sqlx::query!("INSERT INTO muster.parts VALUES ($1, $2, $3)", id, number, part?)
            .execute(&mut *db)
            .await?;
    }
    Ok(sent)
}

/// Takes the rows of `muster.split`. None if there are none.
pub(super) async fn receive(mut rows: BoxStream<'_, Result<Option<Vec<u8>>>>) -> Result<Option<Spool>> {
    let mut value = None;
    while let Some(part) = rows.try_next().await? {
        value.get_or_insert_with(Spool::new).write_all(&part.unwrap_or_default())?;
    }
    Ok(value)
}

/// Any that can be seen from outside their transaction were sent for a change that did not apply.
pub(crate) async fn delete_unused(db: &mut Db) -> Result<()> {
    sqlx::query!("DELETE FROM muster.parts").execute(db).await.map(drop)
}
