//! `muster user`, `muster token`, `muster revoke`, and links into the portal.

mod nodes;
mod tokens;
mod users;

use anyhow::Context;
use muster_protocol::accounts::Link;
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::args::{AccountCommand, Call, Format, Limits};
use crate::client::{Client, is_passing};
use crate::render;

const TIME: &str = "%Y-%m-%d %H:%M:%S";

pub(crate) async fn execute(command: AccountCommand) -> anyhow::Result<()> {
    match command {
        AccountCommand::Revoke { node, call } => nodes::revoke(&node, call).await,
        AccountCommand::Portal(call) => print_link(call, "sign-in").await,
        AccountCommand::Invite(call) => print_link(call, "invitation").await,
        AccountCommand::User(command) => users::execute(command).await,
        AccountCommand::Token(command) => tokens::execute(command).await,
    }
}

pub(crate) fn limits(flags: &Limits) -> muster_sentinel::Limits {
    let mut limits = muster_sentinel::Limits::default();
    limits.unfinished_jobs = flags.max_unfinished_jobs;
    limits.artifact_mb = flags.max_artifact_mb;
    limits.nodes = flags.max_nodes;
    limits.tokens = flags.max_tokens;
    limits.sectors = flags.max_sectors;
    limits.user_streams = flags.max_user_streams;
    limits.node_streams = flags.max_node_streams;
    limits.user_rate = flags.max_user_rate;
    limits.node_rate = flags.max_node_rate;
    limits
}

async fn print_link(call: Call, noun: &str) -> anyhow::Result<()> {
    let client = Client::new(call.server)?;
    let Link { path } = serde_json::from_str(&create(&client, noun, &()).await?)?;
    let url = format!("{}{path}", client.url);
    render::print(if call.format.json { serde_json::json!({ "url": url }).to_string() } else { url })
}

/// Never repeated: a secret whose answer was lost cannot be sent again.
async fn create(client: &Client, noun: &str, request: &impl Serialize) -> anyhow::Result<String> {
    let request = client.request(Method::POST, &format!("/v1/{noun}s")).json(request);
    match async { anyhow::Ok(client.send_once(&request).await?.text().await?) }.await {
        Err(error) if is_passing(&error) => {
            Err(error).context(format!("the {noun} may or may not exist now; `muster {noun} list` will tell"))
        }
        answer => answer,
    }
}

async fn revoke(client: &Client, noun: &str, id: &str) -> anyhow::Result<String> {
    let path = format!("/v1/{noun}s/{}/revoke", escape(id));
    Ok(client.send(client.request(Method::POST, &path)).await?.text().await?)
}

/// `json` is printed as it came, so that fields from a later sentinel are passed on.
fn print<T: DeserializeOwned>(
    json: &str,
    format: Format,
    plain: impl FnOnce(T) -> String,
) -> anyhow::Result<()> {
    if format.json { render::print(json) } else { render::print(plain(serde_json::from_str(json)?)) }
}

/// As one part of a URL's path or query.
fn escape(text: &str) -> String {
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") }
    };
    text.bytes().map(escaped).collect()
}
