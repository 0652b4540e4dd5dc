//! `muster allow` and `muster disallow`.

use muster_protocol::api::Node;
use reqwest::Method;

use super::nodes::pick;
use crate::args::Grant;
use crate::client::Client;
use crate::hosted::{escape, managed_nodes};
use crate::render::{self, printable};

pub(crate) async fn allow(args: Grant) -> anyhow::Result<()> {
    let nodes = change(args, Method::PUT).await?;
    eprintln!("their programs run with the rights of each node's process, and can read whatever it can");
    for node in nodes
        .iter()
        .filter(|node| !node.engine_versions.iter().any(|version| version.starts_with("command/")))
    {
        eprintln!("node {:.12} runs no commands until it is started with --allow-commands", node.id);
    }
    Ok(())
}

pub(crate) async fn disallow(args: Grant) -> anyhow::Result<()> {
    change(args, Method::DELETE).await.map(drop)
}

/// Says whom each node serves afterwards, since a right may stay through another grant.
async fn change(args: Grant, method: Method) -> anyhow::Result<Vec<Node>> {
    let client = Client::new(args.server)?;
    let known = managed_nodes(&client).await?;
    let picked = args
        .nodes
        .iter()
        .map(|name| Ok(pick(known.clone(), name)?.id))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let users = args.user.iter().map(|user| format!("users/{}", escape(user.trim())));
    let teams = args.team.iter().map(|team| format!("teams/{}", escape(team.trim())));
    for grantee in users.chain(teams) {
        for node in &picked {
            client.send(client.request(method.clone(), &format!("/v1/nodes/{node}/{grantee}"))).await?;
        }
    }
    let mut nodes = managed_nodes(&client).await?;
    nodes.retain(|node| picked.contains(&node.id));
    for node in &nodes {
        render::print(format!(
            "node {:.12} ({}) takes commands from {}",
            node.id,
            printable(&node.name),
            render::commanders(node)
        ))?;
    }
    Ok(nodes)
}
