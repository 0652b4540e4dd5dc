//! The commands about a sentinel's nodes.

use anyhow::bail;
use muster_protocol::api::{Node, NodeStatus, User};
use reqwest::Method;

use super::{list, print_list};
use crate::client::Client;
use crate::error::BadInput;
use crate::{args, render};

pub(crate) async fn nodes(args: args::Nodes) -> anyhow::Result<()> {
    print_list(
        list(&Client::new(args.server)?, "nodes", "after", "", usize::MAX).await?,
        args.format,
        render::nodes,
    )
}

pub(crate) async fn drain(args: args::OneNode) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let is_running = |node: &Node| !matches!(node.status, NodeStatus::Offline | NodeStatus::Revoked);
    let node = find_node(&client, &args.node, "running", is_running).await?;
    client.send(client.request(Method::POST, &format!("/v1/nodes/{}/drain", node.id))).await?;
    render::print(format!("node {:.12} ({}) is draining", node.id, node.name))
}

pub(crate) async fn reinstate(args: args::OneNode) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let is_quarantined = |node: &Node| node.status == NodeStatus::Quarantined;
    let node = find_node(&client, &args.node, "quarantined", is_quarantined).await?;
    client.send(client.request(Method::POST, &format!("/v1/nodes/{}/reinstate", node.id))).await?;
    render::print(format!("node {:.12} ({}) is out of quarantine, and on probation", node.id, node.name))
}

/// Those that the caller may change: their own, or all for an admin.
pub(crate) async fn managed_nodes(client: &Client) -> anyhow::Result<Vec<Node>> {
    let user: User = serde_json::from_str(&client.get("/v1/me").await?)?;
    let mut nodes: Vec<Node> = serde_json::from_value(list(client, "nodes", "after", "", usize::MAX).await?)?;
    nodes.retain(|node| user.is_admin || node.owner == user.name);
    Ok(nodes)
}

/// The one node that has this name or start of an id, among those that are `such`.
async fn find_node(
    client: &Client,
    name: &str,
    such: &str,
    is_such: impl Fn(&Node) -> bool,
) -> anyhow::Result<Node> {
    let mut nodes = managed_nodes(client).await?;
    let is_named =
        |node: &Node| node.name == name || (!name.is_empty() && node.id.to_string().starts_with(name));
    nodes.retain(|node| is_such(node) && is_named(node));
    if nodes.len() != 1 {
        bail!(BadInput(format!(
            "{} {such} nodes match {name:?}; `muster nodes` lists their ids",
            nodes.len()
        )));
    }
    Ok(nodes.remove(0))
}
