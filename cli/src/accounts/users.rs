use muster_protocol::accounts::{Account, AccountRequest, NewAccount};

use super::calls::{TIME, create, print, revoke};
use crate::args::UserCommand;
use crate::client::Client;
use crate::{hosted, render};

pub(super) async fn execute(command: UserCommand) -> anyhow::Result<()> {
    match command {
        UserCommand::Create { name, admin, call } => {
            let request = AccountRequest { name, is_admin: admin };
            let json = create(&Client::new(call.server)?, "user", &request).await?;
            print(&json, call.format, |NewAccount { account, token }| {
                eprintln!(
                    "created the {} {}; this is their MUSTER_TOKEN, and it is not shown again",
                    role(&account),
                    account.name
                );
                token.secret
            })
        }
        UserCommand::List(call) => {
            let users = hosted::list(&Client::new(call.server)?, "users", "after", "", usize::MAX).await?;
            hosted::print_list(users, call.format, table)
        }
        UserCommand::Revoke { name, call } => {
            let json = revoke(&Client::new(call.server)?, "user", &name).await?;
            print(&json, call.format, |account: Account| {
                format!(
                    "{} is revoked, with their tokens and nodes; their unfinished jobs are cancelled",
                    account.name
                )
            })
        }
    }
}

fn role(account: &Account) -> &'static str {
    if account.is_admin { "admin" } else { "user" }
}

fn table(accounts: &[Account]) -> String {
    let row = |account: &Account| {
        let status = if account.revoked_at.is_some() { "revoked" } else { "active" };
        vec![
            account.name.clone(),
            role(account).into(),
            status.into(),
            account.created_at.format(TIME).to_string(),
        ]
    };
    render::table(&["name", "role", "status", "created (UTC)"], accounts.iter().map(row))
}
