//! What jobs' authors wrote. As bytes, since Postgres holds no text with a zero in it.

use muster_protocol::JobId;
use muster_protocol::source::Source;

use super::{Db, Result};

pub(super) fn encode(source: &Source) -> Vec<u8> {
    serde_json::to_vec(source).expect("a source is plain data")
}

pub(crate) async fn get(db: &mut Db, job: JobId) -> Result<Option<Source>> {
    let select = sqlx::query_scalar!("SELECT source FROM muster.sources WHERE job_id = $1", job as _);
    let source = select.fetch_optional(db).await?.map(|json| serde_json::from_slice(&json));
    source.transpose().map_err(|error| sqlx::Error::Decode(error.into()))
}
