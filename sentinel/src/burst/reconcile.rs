//! Brings the table of servers in line with the provider's own list, which is what gets billed.

use muster_sentinel_core::Time;
use muster_sentinel_core::burst::{Policy, Server};

use super::provider::Listed;
use crate::store::{Db, servers};

/// `listed` are ours, as of `listed_at`. Gives the servers as they then stand.
pub(super) async fn reconcile(
    db: &mut Db,
    policy: &Policy,
    listed: &[Listed],
    listed_at: Time,
) -> sqlx::Result<Vec<Server>> {
    // The provider's list may be this far behind an order or a deletion.
    let settled = listed_at - policy.hour / 30;
    let known = servers::recent(db).await?;
    for found in listed {
        let server = known.iter().find(|server| server.hostname == found.hostname);
        let is_known = server.is_some_and(|server| {
            server.provider_id.is_some() && server.ended_at.is_none_or(|ended| ended > settled)
        });
        if !is_known {
            servers::confirm(db, &found.hostname, &found.id, policy.hourly_cents, found.created_at).await?;
        }
    }
    let find = |server: &Server| listed.iter().find(|found| found.hostname == server.hostname);
    for server in known.iter().filter(|server| server.is_rented() && find(server).is_none()) {
        match server.provider_id {
            Some(_) if server.ordered_at < settled => {
                servers::end(db, &server.hostname, "the provider took it away").await?
            }
            None if server.ordered_at < listed_at - policy.hour / 6 => {
                servers::end(db, &server.hostname, "its order was lost").await?
            }
            _ => {}
        }
    }
    let busy = known.iter().filter(|server| server.node.is_some_and(|node| node.is_busy));
    servers::mark_busy(db, &Vec::from_iter(busy.map(|server| server.hostname.as_str()))).await?;
    let with_state =
        |server: Server| Server { has_failed: find(&server).is_some_and(|found| found.has_failed), ..server };
    Ok(servers::recent(db).await?.into_iter().map(with_state).collect())
}
