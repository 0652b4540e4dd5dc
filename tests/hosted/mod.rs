//! Sentinels and nodes as real processes, over real HTTP, Postgres and brokers.

mod api;
mod centrifugo;
mod compiling;
mod crashes;
mod examples;
mod extending;
mod methods;
mod metric_order;
mod models;
mod one_answer;
mod outcomes;
mod provisional;
mod sentinels;
mod signatures;
mod sql;
