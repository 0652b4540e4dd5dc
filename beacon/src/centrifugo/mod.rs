//! The Centrifugo transport. Each listener's token names its channels, so it suits the open internet.

mod publisher;
mod subscriber;
mod tokens;

use std::time::Duration;

pub(crate) use publisher::Publisher;
pub(crate) use subscriber::messages;

pub(crate) const NAME: &str = "centrifugo";
/// Every connected node is on this channel, and its presence says who they are.
const ONLINE: &str = "nodes:online";

#[derive(Clone)]
pub struct Centrifugo {
    /// The server whose `/api` takes publications.
    pub api_url: String,
    pub api_key: String,
    /// The server as nodes and clients reach it, by `http` or `https`.
    pub public_url: String,
    /// Signs tokens; Centrifugo's `client.token.hmac_secret_key`.
    pub token_secret: String,
    pub token_lifetime: Duration,
}
