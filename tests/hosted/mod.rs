//! Sentinels and nodes as real processes, over real HTTP, Postgres and brokers.

mod api;
mod crashes;
mod models;
mod one_answer;
mod outcomes;
mod signatures;
mod sql;
