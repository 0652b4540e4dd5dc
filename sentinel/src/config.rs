use std::net::SocketAddr;
use std::time::Duration;

use muster_beacon::Transport;

use crate::{Certificates, Limits, burst};

pub struct Config {
    pub database_url: String,
    /// At least 2, since one is for LISTEN.
    pub database_connections: u32,
    pub listen: SocketAddr,
    pub certificates: Certificates,
    /// How long a peer may keep a connection waiting.
    pub silence_limit: Duration,
    /// Serves `/metrics` without a token.
    pub metrics_listen: Option<SocketAddr>,
    pub beacon: Transport,
    /// Carries live worlds' frames between sentinels, whatever the beacon is.
    pub relay_nats_url: Option<String>,
    pub lease: Duration,
    /// How long a finished job keeps its chunks. Its result stays for good.
    pub retention: Duration,
    pub limits: Limits,
    pub burst: Option<burst::Settings>,
    /// Added as an API token of the oldest admin's, unless it is a token already.
    pub admin_token: Option<String>,
    /// Added as a reusable join token of the oldest admin's, unless it is a token already.
    pub join_token: Option<String>,
    /// If one of those two is no longer active, make another, and give it among the first tokens.
    pub replaces_tokens: bool,
}
