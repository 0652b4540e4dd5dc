//! `muster backup` and `muster restore`.

mod data_folder;
mod database;
mod home;
mod postgres_versions;
