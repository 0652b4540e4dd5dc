//! Commands that start sentinels.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ValueEnum, value_parser};
use muster_protocol::node::SLOTS_MAX;
use reqwest::Url;

use super::{Limits, NodeOptions, http_url};

#[derive(clap::Args)]
pub(crate) struct Up {
    /// Where the database, the node's identity and the `env` file live [default: in your data folder]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) sentinel: SentinelOptions,
    /// Serve TLS, with a certificate that is kept in the data folder [default: on, unless --listen is loopback]
    #[arg(long, env = "MUSTER_TLS", value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(crate) tls: Option<bool>,
    /// Chunks to run at once; 0 starts no node [default: one for each core]
    #[arg(long, env = "MUSTER_SLOTS", value_name = "N", value_parser = value_parser!(u32).range(..=SLOTS_MAX as i64))]
    pub(crate) slots: Option<u32>,
    #[command(flatten)]
    pub(crate) node: NodeOptions,
}

#[derive(clap::Args)]
pub(crate) struct Database {
    /// A Postgres database; Muster keeps to its `muster` schema
    #[arg(long, env = "MUSTER_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub(crate) database_url: String,
}

#[derive(clap::Args)]
pub(crate) struct Sentinel {
    #[command(flatten)]
    pub(crate) database: Database,
    #[command(flatten)]
    pub(crate) options: SentinelOptions,
}

#[derive(clap::Args)]
pub(crate) struct SentinelOptions {
    /// Where to serve HTTP
    #[arg(long, env = "MUSTER_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7411", value_parser = address)]
    pub(crate) listen: SocketAddr,
    /// Serve TLS with this certificate and its chain, in PEM. A renewal needs no restart
    #[arg(long, env = "MUSTER_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub(crate) tls_cert: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, env = "MUSTER_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub(crate) tls_key: Option<PathBuf>,
    /// How long a connection may be idle, or stall in a request or an answer, before it is closed
    #[arg(long, env = "MUSTER_SILENCE_SECS", value_name = "S", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub(crate) silence_secs: u64,
    /// Where to serve `/metrics` without a token, on a private network
    #[arg(long, env = "MUSTER_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    pub(crate) metrics_listen: Option<SocketAddr>,
    /// What carries pushes to nodes
    #[arg(long, env = "MUSTER_BEACON", value_enum, ignore_case = true, default_value = "builtin")]
    pub(crate) beacon: BeaconKind,
    /// The NATS server, for `--beacon nats`. With any beacon, it carries live worlds between sentinels
    #[arg(
        long,
        env = "MUSTER_NATS_URL",
        value_name = "URL",
        hide_env_values = true,
        required_if_eq("beacon", "nats")
    )]
    pub(crate) nats_url: Option<String>,
    /// How nodes reach NATS, if not by --nats-url
    #[arg(long, env = "MUSTER_NATS_NODE_URL", value_name = "URL", hide_env_values = true)]
    pub(crate) nats_node_url: Option<String>,
    /// Centrifugo as nodes and clients reach it, for `--beacon centrifugo`
    #[arg(long, env = "MUSTER_CENTRIFUGO_URL", value_name = "URL", value_parser = http_url)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_url: Option<Url>,
    /// Centrifugo's internal port, which serves its API [default: --centrifugo-url]
    #[arg(long, env = "MUSTER_CENTRIFUGO_API_URL", value_name = "URL", value_parser = http_url)]
    pub(crate) centrifugo_api_url: Option<Url>,
    /// Centrifugo's `http_api.key`
    #[arg(long, env = "MUSTER_CENTRIFUGO_API_KEY", value_name = "KEY", hide_env_values = true)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_api_key: Option<String>,
    /// Centrifugo's `client.token.hmac_secret_key`
    #[arg(long, env = "MUSTER_CENTRIFUGO_TOKEN_SECRET", value_name = "SECRET", hide_env_values = true)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_token_secret: Option<String>,
    /// How long a token for Centrifugo lasts before it must be refreshed
    #[arg(long, env = "MUSTER_CENTRIFUGO_TOKEN_SECS", value_name = "S", default_value_t = 300)]
    #[arg(value_parser = value_parser!(u64).range(2..=86_400))]
    pub(crate) centrifugo_token_secs: u64,
    /// The most connections to hold to Postgres, counting the one for LISTEN
    #[arg(long, env = "MUSTER_DATABASE_CONNECTIONS", value_name = "N")]
    #[arg(default_value_t = muster_sentinel::CONNECTIONS_DEFAULT, value_parser = value_parser!(u32).range(2..=1000))]
    pub(crate) database_connections: u32,
    /// How long a finished job keeps its chunks; its result stays for good
    #[arg(long, env = "MUSTER_RETENTION_SECS", value_name = "S", default_value_t = 7 * 86_400)]
    pub(crate) retention_secs: u32,
    /// How long a silent node keeps its chunks
    #[arg(long, env = "MUSTER_LEASE_SECS", value_name = "S", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub(crate) lease_secs: u64,
    /// An API token to give the admin [default: made at the first start]
    #[arg(long, env = "MUSTER_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = token)]
    pub(crate) admin_token: Option<String>,
    /// A reusable join token to accept from nodes [default: made at the first start]
    #[arg(long, env = "MUSTER_JOIN_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = token)]
    pub(crate) join_token: Option<String>,
    #[command(flatten)]
    pub(crate) limits: Limits,
    #[command(flatten)]
    pub(crate) burst: super::Burst,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum BeaconKind {
    /// The sentinel streams to nodes itself
    Builtin,
    /// A NATS server, on a private network
    Nats,
    /// Centrifugo, whose tokens suit the open internet
    Centrifugo,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1)
        .parse()
        .map_err(|_| "expected an address and a port, like 127.0.0.1:7411")
}

fn token(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte));
    (is_plain && text.len() >= 16)
        .then(|| text.to_owned())
        .ok_or("expected 16 or more letters, digits or -_.+/=")
}
