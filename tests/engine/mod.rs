//! The engine through its public functions, with no process and no server.

mod battery;
mod distributions;
mod expressions;
mod golden;
mod honesty;
mod invalid;
mod job_files;
mod own_model;
mod quantiles;
mod rare_draws;
mod studies;
