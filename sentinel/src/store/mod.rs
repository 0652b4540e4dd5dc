//! All SQL, one module to a table. Functions take a connection or give a [`Write`], so the caller draws the transaction.

pub(crate) mod artifacts;
pub(crate) mod audits;
pub(crate) mod census;
pub(crate) mod claims;
pub(crate) mod contributions;
pub(crate) mod deployment;
pub(crate) mod enrolment;
pub(crate) mod intents;
pub(crate) mod jobs;
pub(crate) mod links;
mod loans;
pub(crate) mod nodes;
pub(crate) mod notices;
pub(crate) mod owners;
mod pool;
pub(crate) mod quarantines;
pub(crate) mod receipts;
pub(crate) mod reports;
pub(crate) mod results;
pub(crate) mod rounds;
pub(crate) mod schema;
pub(crate) mod servers;
pub(crate) mod tokens;
mod vacuum;
pub(crate) mod views;
#[cfg(feature = "physics")]
pub(crate) mod worlds;
mod write;

use muster_engine::Chunk;
use sqlx::Row;
use sqlx::postgres::PgRow;

pub(crate) use self::loans::Loan;
pub(crate) use self::pool::Store;
pub(crate) use self::write::Write;

pub(crate) type Db = sqlx::PgConnection;
pub(crate) type Result<T> = sqlx::Result<T>;

/// One field of each item, as an array for `unnest`.
fn column<T, U>(items: &[T], field: impl Fn(&T) -> U) -> Vec<U> {
    items.iter().map(field).collect()
}

/// Counts are `bigint` in SQL, and far below its limit.
fn count(row: &PgRow, name: &str) -> u64 {
    row.get::<i64, _>(name) as u64
}

fn small_count(row: &PgRow, name: &str) -> u32 {
    row.get::<i32, _>(name) as u32
}

fn variants(row: &PgRow) -> Vec<u32> {
    row.get::<Vec<i32>, _>("variants").into_iter().map(|variant| variant as u32).collect()
}

/// As the text of an `integer[]`: `unnest` cannot give lists of different lengths.
fn variants_literal(variants: &[u32]) -> String {
    format!("{{{}}}", column(variants, u32::to_string).join(","))
}

fn chunk(row: &PgRow) -> Chunk {
    Chunk { variants: variants(row), start: count(row, "start_iteration"), end: count(row, "end_iteration") }
}
