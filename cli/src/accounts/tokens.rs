use muster_protocol::TokenId;
use muster_protocol::accounts::{NewToken, Token, TokenKind, TokenRequest};
use muster_protocol::api::User;

use super::calls::{TIME, create, print, revoke};
use crate::args::{CreateToken, TokenCommand};
use crate::client::Client;
use crate::error::BadInput;
use crate::hosted::escape;
use crate::{hosted, ids, render};

pub(super) async fn execute(command: TokenCommand) -> anyhow::Result<()> {
    match command {
        TokenCommand::Create(args) => create_token(args).await,
        TokenCommand::List { user, call } => {
            let filter = user.map(|user| format!("&user={}", escape(&user))).unwrap_or_default();
            let tokens =
                hosted::list(&Client::new(call.server)?, "tokens", "after", &filter, usize::MAX).await?;
            hosted::print_list(tokens, call.format, table)
        }
        TokenCommand::Revoke { id, call } => {
            // Read here and not by clap, which would repeat a secret that was given by mistake.
            let mistake = |_| BadInput("expected a token's id, as `muster token list` shows it".to_owned());
            let start = id.parse().map_err(mistake)?;
            let client = Client::new(call.server)?;
            let all = async || hosted::list(&client, "tokens", "after", "", usize::MAX).await;
            let id: TokenId = ids::find(&client, "token", &start, all).await?;
            let json = revoke(&client, "token", &id.to_string()).await?;
            print(&json, call.format, |token: Token| format!("{}'s token {id} is revoked", token.owner))
        }
    }
}

async fn create_token(args: CreateToken) -> anyhow::Result<()> {
    let client = Client::new(args.call.server)?;
    let makes_trusted_nodes = args.join
        && args.user.is_none()
        && serde_json::from_str::<User>(&client.get("/v1/me").await?)?.is_admin;
    let request = TokenRequest {
        kind: if args.join { TokenKind::Join } else { TokenKind::Api },
        user: args.user,
        label: args.label,
        is_single_use: args.single_use,
        expires_in_secs: args.expires.map(|lifetime| lifetime.as_secs()),
    };
    print(&create(&client, "token", &request).await?, args.call.format, |NewToken { token, secret }| {
        eprintln!("created {}'s {} token {}; it is not shown again", token.owner, token.kind, token.id);
        if makes_trusted_nodes {
            eprintln!("its nodes will be trusted, as an admin's; for a stranger, `muster user create NAME`");
        }
        secret
    })
}

fn table(tokens: &[Token]) -> String {
    let row = |token: &Token| {
        vec![
            token.id.to_string(),
            token.owner.clone(),
            format!("{}{}", token.kind, if token.is_single_use { ", single-use" } else { "" }),
            token.status.to_string(),
            token.created_at.format(TIME).to_string(),
            token.expires_at.map_or_else(|| "never".to_owned(), |time| time.format(TIME).to_string()),
            token.label.as_deref().map(render::printable).unwrap_or_default(),
        ]
    };
    let headings = ["token", "user", "kind", "status", "created (UTC)", "expires (UTC)", "label"];
    render::table(&headings, tokens.iter().map(row))
}
