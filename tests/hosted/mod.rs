//! Sentinels and nodes as real processes, over real HTTP, Postgres and brokers.

mod api;
mod centrifugo;
mod crashes;
mod models;
mod one_answer;
mod outcomes;
mod sentinels;
mod signatures;
mod sql;
