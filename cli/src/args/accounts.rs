//! Commands about users, tokens and who may join, and the limits on users.

use std::ffi::OsStr;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use clap::Subcommand;
use clap::builder::{BoolishValueParser, NonEmptyStringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use reqwest::Url;

use super::{Format, Network, Server, http_url};

const LIMITS: &str = "Limits, from which admins and their nodes are exempt";

#[derive(Subcommand)]
pub(crate) enum AccountCommand {
    /// Shut a node out for good, and queue its chunks again
    Revoke {
        /// The node's name, or the start of its id
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        node: String,
        #[command(flatten)]
        call: Call,
    },
    /// Keep a fleet's address and an API token, for the commands that follow
    Login(Login),
    /// Forget the address and the token that `muster login` kept
    Logout,
    /// Print a link that signs you in to the portal, once
    Portal(Call),
    /// Print a link with which anyone can lend a browser tab to the fleet, as an admin
    Invite(Call),
    /// Create, list, cap and revoke users, as an admin
    #[command(subcommand)]
    User(UserCommand),
    /// Create, list and revoke API tokens and join tokens
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Args)]
pub(crate) struct Login {
    /// The sentinel
    #[arg(value_parser = http_url)]
    pub(crate) url: Url,
    /// An API token [default: asked for, or read from standard input]
    #[arg(long, env = "MUSTER_TOKEN", hide_env_values = true)]
    pub(crate) token: Option<String>,
    #[command(flatten)]
    pub(crate) network: Network,
}

#[derive(Subcommand)]
pub(crate) enum UserCommand {
    /// Create a user, and print their first API token
    Create {
        /// Up to 64 letters, digits or -_.@; letter case tells no two names apart
        name: String,
        /// They see everything, have no limits, and their nodes are trusted. It cannot be changed later
        #[arg(long, env = "MUSTER_ADMIN", value_parser = BoolishValueParser::new())]
        admin: bool,
        #[command(flatten)]
        call: Call,
    },
    /// List users, with their CPU time
    List(Call),
    /// Cap the CPU time that a user's jobs may take in each calendar month
    Cap {
        /// The user, as `muster user list` shows them
        name: String,
        /// A number of hours, or `none`
        hours: CpuCap,
        #[command(flatten)]
        call: Call,
    },
    /// Revoke a user with their tokens and nodes, and cancel their unfinished jobs
    Revoke {
        /// The user, as `muster user list` shows them
        name: String,
        #[command(flatten)]
        call: Call,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum CpuCap {
    Hours(f64),
    None,
}

impl FromStr for CpuCap {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        let hours = text.trim_end_matches('h').parse().ok().filter(|hours| (0.0..=f64::MAX).contains(hours));
        hours.map(Self::Hours).ok_or("expected a number of hours, like 100 or 0.5, or `none`")
    }
}

#[derive(Subcommand)]
pub(crate) enum TokenCommand {
    /// Create a token, and print its secret, which is never shown again
    Create(CreateToken),
    /// List tokens, without their secrets
    List {
        /// Only this user's [default: yours, or everyone's for an admin]
        #[arg(long, env = "MUSTER_USER", value_name = "NAME")]
        user: Option<String>,
        #[command(flatten)]
        call: Call,
    },
    /// Revoke a token; nodes that enrolled with it stay
    Revoke {
        /// The token's id as `muster token list` shows it, or the start of it
        id: String,
        #[command(flatten)]
        call: Call,
    },
}

#[derive(clap::Args)]
pub(crate) struct CreateToken {
    /// A join token, for `muster node`, and not an API token. An admin's makes trusted nodes, so give a
    /// stranger a user of their own
    #[arg(long, env = "MUSTER_JOIN", value_parser = BoolishValueParser::new())]
    pub(crate) join: bool,
    /// The join token enrols one node only
    #[arg(long, env = "MUSTER_SINGLE_USE", value_parser = BoolishValueParser::new())]
    pub(crate) single_use: bool,
    /// How long it lasts, like 30min or 7d [default: until it is revoked]
    #[arg(long, env = "MUSTER_EXPIRES", value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub(crate) expires: Option<Duration>,
    /// What it is for, to show in lists
    #[arg(long, env = "MUSTER_LABEL", value_name = "TEXT")]
    pub(crate) label: Option<String>,
    /// Whose it is; only an admin may name another [default: yours]
    #[arg(long, env = "MUSTER_USER", value_name = "NAME")]
    pub(crate) user: Option<String>,
    #[command(flatten)]
    pub(crate) call: Call,
}

#[derive(clap::Args)]
pub(crate) struct Call {
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
#[command(mut_arg("admin_token", |flag| flag.value_parser(SecretParser)))]
#[command(mut_arg("join_token", |flag| flag.value_parser(SecretParser)))]
pub(crate) struct Limits {
    /// Jobs that a user may have pending or running
    #[arg(long, env = "MUSTER_MAX_UNFINISHED_JOBS", value_name = "N", default_value_t = defaults().unfinished_jobs)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_unfinished_jobs: u32,
    /// Space for a user's models' files
    #[arg(long, env = "MUSTER_MAX_ARTIFACT_MB", value_name = "MB", default_value_t = defaults().artifact_mb)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_artifact_mb: u32,
    /// Nodes that a user may have, not counting revoked ones
    #[arg(long, env = "MUSTER_MAX_NODES", value_name = "N", default_value_t = defaults().nodes)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_nodes: u32,
    /// Active tokens that a user may have
    #[arg(long, env = "MUSTER_MAX_TOKENS", value_name = "N", default_value_t = defaults().tokens)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_tokens: u32,
    /// Sectors that a user's worlds may have in all; each that runs takes a slot
    #[arg(long, env = "MUSTER_MAX_SECTORS", value_name = "N", default_value_t = defaults().sectors)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_sectors: u32,
    /// Event streams that a user may have open
    #[arg(long, env = "MUSTER_MAX_USER_STREAMS", value_name = "N", default_value_t = defaults().user_streams)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_user_streams: u32,
    /// Event streams that a node may have open
    #[arg(long, env = "MUSTER_MAX_NODE_STREAMS", value_name = "N", default_value_t = defaults().node_streams)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_node_streams: u32,
    /// Requests a second from a user, to each sentinel
    #[arg(long, env = "MUSTER_MAX_USER_RATE", value_name = "N", default_value_t = defaults().user_rate)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_user_rate: NonZeroU32,
    /// Requests a second from a node, to each sentinel
    #[arg(long, env = "MUSTER_MAX_NODE_RATE", value_name = "N", default_value_t = defaults().node_rate)]
    #[arg(help_heading = LIMITS)]
    pub(crate) max_node_rate: NonZeroU32,
}

fn defaults() -> muster_sentinel::Limits {
    muster_sentinel::Limits::default()
}

/// Checks a token. A plain function would do, but clap repeats the value that one refuses.
#[derive(Clone)]
pub(super) struct SecretParser;

impl TypedValueParser for SecretParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte);
        let secret = value.to_str().filter(|text| text.len() >= 16 && text.bytes().all(is_plain));
        secret.map(str::to_owned).ok_or_else(|| {
            let flag = flag.map(ToString::to_string).unwrap_or_default();
            let message =
                format!("invalid value for '{flag}': expected 16 or more letters, digits or -_.+/=\n");
            clap::Error::raw(ErrorKind::ValueValidation, message).with_cmd(command)
        })
    }
}
