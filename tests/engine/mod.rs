//! The engine through its public functions, with no process and no server.

mod distributions;
mod expressions;
mod golden;
mod honesty;
mod job_files;
mod own_model;
mod studies;
