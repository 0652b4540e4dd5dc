use muster_protocol::accounts::{Account, AccountRequest, Cap, NewAccount};
use reqwest::Method;

use super::calls::{TIME, create, print, revoke};
use crate::args::{CpuCap, UserCommand};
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
        UserCommand::Cap { name, hours, call } => {
            let client = Client::new(call.server)?;
            let path = format!("/v1/users/{}/cap", hosted::escape(&name));
            let request = match hours {
                CpuCap::Hours(cpu_hours) => client.request(Method::PUT, &path).json(&Cap { cpu_hours }),
                CpuCap::None => client.request(Method::DELETE, &path),
            };
            print(&client.send(request).await?.text().await?, call.format, |account: Account| {
                let cap =
                    account.cpu_hours_max.map_or("no cap".to_owned(), |most| format!("a cap of {most}"));
                format!(
                    "{} has used {} CPU hours this month, and has {cap}",
                    account.name,
                    cpu_hours(account.cpu_hours)
                )
            })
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

/// Down to a few seconds while they are few.
fn cpu_hours(hours: f64) -> String {
    format!("{hours:.*}", if hours < 10.0 { 3 } else { 1 })
}

fn table(accounts: &[Account]) -> String {
    let row = |account: &Account| {
        let status = if account.revoked_at.is_some() { "revoked" } else { "active" };
        vec![
            account.name.clone(),
            role(account).into(),
            status.into(),
            account.created_at.format(TIME).to_string(),
            cpu_hours(account.cpu_hours),
            account.cpu_hours_max.map_or("-".to_owned(), |most| most.to_string()),
            cpu_hours(account.cpu_hours_in_all),
        ]
    };
    render::table(
        &["name", "role", "status", "created (UTC)", ">CPU hours this month", ">cap", ">in all"],
        accounts.iter().map(row),
    )
}
