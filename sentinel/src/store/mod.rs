//! All SQL, one module to a table. Functions take a connection, so the caller draws the transaction.
//!
//! The compiler checks each query against the schema. After changing one, run `scripts/queries`.

pub(crate) mod artifacts;
pub(crate) mod audits;
pub(crate) mod census;
pub(crate) mod claims;
pub(crate) mod contributions;
pub(crate) mod deployment;
pub(crate) mod enrolment;
pub(crate) mod grants;
pub(crate) mod intents;
pub(crate) mod jobs;
pub(crate) mod links;
pub(crate) mod nodes;
pub(crate) mod notices;
mod outage;
pub(crate) mod owners;
pub(crate) mod parts;
mod pool;
pub(crate) mod probations;
pub(crate) mod quarantines;
pub(crate) mod receipts;
pub(crate) mod reports;
pub(crate) mod results;
pub(crate) mod rounds;
pub(crate) mod schema;
pub(crate) mod search;
pub(crate) mod servers;
pub(crate) mod sources;
pub(crate) mod teams;
pub(crate) mod tokens;
mod url;
pub(crate) mod vacuum;
pub(crate) mod views;
pub(crate) mod webhooks;
#[cfg(feature = "physics")]
pub(crate) mod worlds;

pub use self::outage::wait_for_database;
pub use self::pool::{CONNECTIONS_DEFAULT, Store};

pub(crate) type Db = sqlx::PgConnection;
pub(crate) type Result<T> = sqlx::Result<T>;

/// One field of each item, as an array for `unnest`.
fn column<'a, T, U>(items: &'a [T], field: impl Fn(&'a T) -> U) -> Vec<U> {
    items.iter().map(field).collect()
}

fn variants(stored: &[i32]) -> Vec<u32> {
    column(stored, |&variant| variant as u32)
}

/// As the text of an `integer[]`: `unnest` cannot give lists of different lengths.
fn variants_literal(variants: &[u32]) -> String {
    format!("{{{}}}", column(variants, u32::to_string).join(","))
}

fn chunk(stored: &[i32], start: i64, end: i64, steering: Option<String>) -> muster_engine::Chunk {
    let steering = steering.unwrap_or_default();
    muster_engine::Chunk { variants: variants(stored), start: start as u64, end: end as u64, steering }
}
