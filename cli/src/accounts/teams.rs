use muster_protocol::teams::Team;
use reqwest::Method;

use super::calls::create;
use crate::args::{Members, TeamCommand};
use crate::client::Client;
use crate::hosted::{self, escape};
use crate::render;

pub(crate) async fn execute(command: TeamCommand) -> anyhow::Result<()> {
    match command {
        TeamCommand::Create { team, users, server } => {
            let client = Client::new(server)?;
            create(&client, "team", &Team { name: team.clone(), members: users }).await?;
            print_members(&client, &team).await
        }
        TeamCommand::Add(members) => change(members, Method::PUT).await,
        TeamCommand::Remove(members) => change(members, Method::DELETE).await,
        TeamCommand::List(call) => {
            hosted::print_list(list(&Client::new(call.server)?).await?, call.format, table)
        }
        TeamCommand::Delete { team, server } => {
            let client = Client::new(server)?;
            client
                .send_once(&client.request(Method::DELETE, &format!("/v1/teams/{}", escape(&team))))
                .await?;
            render::print(format!("deleted the team {team}"))
        }
    }
}

async fn change(Members { team, users, server }: Members, method: Method) -> anyhow::Result<()> {
    let client = Client::new(server)?;
    for user in users {
        let path = format!("/v1/teams/{}/members/{}", escape(&team), escape(&user));
        client.send(client.request(method.clone(), &path)).await?;
    }
    print_members(&client, &team).await
}

async fn list(client: &Client) -> anyhow::Result<serde_json::Value> {
    hosted::list(client, "teams", "after", "", usize::MAX).await
}

async fn print_members(client: &Client, name: &str) -> anyhow::Result<()> {
    let teams: Vec<Team> = serde_json::from_value(list(client).await?)?;
    render::print(match teams.iter().find(|team| team.name.eq_ignore_ascii_case(name)) {
        Some(team) if team.members.is_empty() => format!("the team {name} has no members"),
        Some(team) => format!("the team {name} has {}", team.members.join(", ")),
        None => format!("you have left the team {name}"),
    })
}

fn table(teams: &[Team]) -> String {
    if teams.is_empty() {
        return "no teams; an admin makes one with `muster team create NAME USER…`".to_owned();
    }
    render::table(
        &["team", "members"],
        teams.iter().map(|team| vec![team.name.clone(), team.members.join(", ")]),
    )
}
