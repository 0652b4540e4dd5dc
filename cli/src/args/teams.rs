//! Commands about teams, and about who may run on a node.

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Subcommand};

use super::{Call, Server};

#[derive(Subcommand)]
pub(crate) enum TeamCommand {
    /// Create a team, as an admin
    Create {
        /// Up to 64 letters, digits or -_.@
        team: String,
        /// Its first members
        users: Vec<String>,
        #[command(flatten)]
        server: Server,
    },
    /// Put users into a team, as an admin. Its members then see all their jobs, the earlier ones too
    Add(Members),
    /// Take users out of a team, as an admin, or leave one
    Remove(Members),
    /// List your teams, or all as an admin
    List(Call),
    /// Delete a team, as an admin
    Delete {
        team: String,
        #[command(flatten)]
        server: Server,
    },
}

#[derive(clap::Args)]
pub(crate) struct Members {
    pub(crate) team: String,
    #[arg(required = true)]
    pub(crate) users: Vec<String>,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("whom").args(["user", "team"]).required(true).multiple(true)))]
pub(crate) struct Grant {
    /// Each node's name, or the start of its id
    #[arg(required = true, value_parser = NonEmptyStringValueParser::new())]
    pub(crate) nodes: Vec<String>,
    /// Users, with commas between them
    #[arg(long, env = "MUSTER_USER", value_name = "NAME", value_delimiter = ',')]
    pub(crate) user: Vec<String>,
    /// Teams, with commas between them
    #[arg(long, env = "MUSTER_TEAM", value_name = "NAME", value_delimiter = ',')]
    pub(crate) team: Vec<String>,
    #[command(flatten)]
    pub(crate) server: Server,
}
