#[derive(clap::Subcommand)]
pub(crate) enum ReceiptCommand {}
