//! The engine through its public functions, with no process and no server.

mod battery;
mod dependence;
mod distributions;
mod expressions;
pub(crate) mod golden;
mod honesty;
mod invalid;
mod job_files;
mod methods;
mod own_model;
mod quantiles;
mod questions;
mod rare_draws;
mod scipy;
mod studies;
mod tails;
mod time;
