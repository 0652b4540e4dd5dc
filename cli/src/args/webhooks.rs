//! Commands about webhooks.

use clap::Subcommand;
use muster_protocol::IdStart;

use super::Call;

#[derive(Subcommand)]
pub(crate) enum WebhookCommand {
    /// Add a webhook, and print the secret that signs its calls, which is never shown again
    Add(Address),
    /// List your webhooks, and the addresses that are allowed
    List(Call),
    /// Remove a webhook
    Remove {
        /// The webhook's id, or the start of it
        id: IdStart,
        #[command(flatten)]
        call: Call,
    },
    /// Let everyone's webhooks go to an address and below it, as an admin
    Allow(Address),
    /// Take that back, as an admin
    Disallow(Address),
}

#[derive(clap::Args)]
pub(crate) struct Address {
    /// It starts with http:// or https://
    #[arg(value_name = "URL")]
    pub(crate) address: String,
    #[command(flatten)]
    pub(crate) call: Call,
}
