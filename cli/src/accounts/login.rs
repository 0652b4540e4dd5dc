//! `muster login` and `muster logout`.

use std::io::IsTerminal;

use anyhow::{Context, ensure};
use muster_protocol::api::User;

use crate::access::Access;
use crate::args::Login;
use crate::client::Client;
use crate::error::BadInput;
use crate::render;

/// Nothing is kept until the sentinel has taken the token.
pub(super) async fn login(args: Login) -> anyhow::Result<()> {
    let token = args.token.map_or_else(ask_for_token, Ok).context("cannot read the token")?;
    let access = Access::new(&args.url, &token, args.network.private_network);
    let missing = "no token was given; paste one at the prompt, pipe it in, or set MUSTER_TOKEN";
    ensure!(!access.token.is_empty(), BadInput(missing.to_owned()));
    let user: User = serde_json::from_str(&Client::with(&access)?.get("/v1/me").await?)?;
    access.keep_as_login()?;
    render::print(format!("logged in to {} as {}", access.url, render::printable(&user.name)))
}

pub(super) fn logout() -> anyhow::Result<()> {
    render::print(if Access::forget_login()? {
        "logged out; the token is forgotten here, and `muster token revoke` ends it everywhere"
    } else {
        "you were not logged in"
    })
}

fn ask_for_token() -> std::io::Result<String> {
    let terminal = console::Term::stderr();
    if std::io::stdin().is_terminal() && terminal.is_term() {
        terminal.write_str("API token: ")?;
        return terminal.read_secure_line();
    }
    std::io::stdin().lines().next().unwrap_or(Ok(String::new()))
}
