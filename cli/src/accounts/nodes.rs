use anyhow::bail;
use muster_protocol::api::{Node, NodeStatus};
use serde_json::json;

use crate::args::Call;
use crate::client::Client;
use crate::error::BadInput;
use crate::{hosted, render};

/// It cannot be undone, so a short name that is mistyped must not pass for the start of an id.
const ID_DIGITS_MIN: usize = 6;

pub(super) async fn revoke(wanted: &str, call: Call) -> anyhow::Result<()> {
    let client = Client::new(call.server)?;
    let nodes = hosted::managed_nodes(&client).await?;
    let Node { id, name, .. } = pick(nodes, wanted)?;
    super::calls::revoke(&client, "node", &id.to_string()).await?;
    if call.format.json {
        render::print(json!({ "id": id, "name": name, "status": NodeStatus::Revoked }))
    } else {
        render::print(format!("node {id:.12} ({}) is revoked", render::printable(&name)))
    }
}

/// Ids come before names, or a node could shelter behind another's id by taking it as its name.
pub(super) fn pick(mut nodes: Vec<Node>, wanted: &str) -> anyhow::Result<Node> {
    let digits = wanted.to_ascii_lowercase();
    let has_id = |node: &Node| digits.len() >= ID_DIGITS_MIN && node.id.to_string().starts_with(&digits);
    let is_id = nodes.iter().any(has_id);
    nodes.retain(|node| if is_id { has_id(node) } else { node.name == wanted });
    if nodes.iter().any(|node| node.status != NodeStatus::Revoked) {
        nodes.retain(|node| node.status != NodeStatus::Revoked);
    }
    if nodes.len() != 1 {
        bail!(BadInput(format!(
            "{} nodes match {wanted:?}; give {ID_DIGITS_MIN} or more digits of an id that `muster nodes` lists",
            nodes.len()
        )));
    }
    Ok(nodes.remove(0))
}
