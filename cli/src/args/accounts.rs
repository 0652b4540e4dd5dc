#[derive(clap::Subcommand)]
pub(crate) enum AccountCommand {}

#[derive(clap::Args)]
pub(crate) struct Limits {}
