//! `muster login`, `muster user`, `muster token`, `muster team`, `muster webhook`, rights to nodes, and links into the portal.

mod calls;
mod grants;
mod login;
mod nodes;
mod teams;
mod tokens;
mod users;
mod webhooks;

use muster_protocol::accounts::Link;

pub(crate) use self::calls::create;
pub(crate) use self::grants::{allow, disallow};
pub(crate) use self::teams::execute as team;
pub(crate) use self::webhooks::execute as webhook;
use crate::args::{AccountCommand, Call};
use crate::client::Client;
use crate::render;

pub(crate) async fn execute(command: AccountCommand) -> anyhow::Result<()> {
    match command {
        AccountCommand::Revoke { node, call } => nodes::revoke(&node, call).await,
        AccountCommand::Login(args) => login::login(args).await,
        AccountCommand::Logout => login::logout(),
        AccountCommand::Portal(call) => print_link(call, "sign-in").await,
        AccountCommand::Invite(call) => print_link(call, "invitation").await,
        AccountCommand::User(command) => users::execute(command).await,
        AccountCommand::Token(command) => tokens::execute(command).await,
    }
}

async fn print_link(call: Call, noun: &str) -> anyhow::Result<()> {
    let client = Client::new(call.server)?;
    let Link { path } = serde_json::from_str(&create(&client, noun, &()).await?)?;
    let url = format!("{}{path}", client.endpoint.url());
    render::print(if call.format.json { serde_json::json!({ "url": url }).to_string() } else { url })
}
