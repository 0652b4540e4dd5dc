//! Keeps the URL that rented servers are given pointing at a sentinel that is on the tailnet.

use std::net::IpAddr;

use anyhow::bail;
use reqwest::Url;

use super::headscale::{Headscale, Machine};

pub(super) enum Route<'a> {
    Open,
    /// The URL's name is free, or its sentinel is offline, and another sentinel can take it.
    Handover {
        name: &'a str,
        holder: Option<&'a Machine>,
        heir: &'a Machine,
    },
    Closed,
}

pub(super) fn route<'a>(machines: &'a [Machine], url: &'a Url) -> Route<'a> {
    let is_sentinel = |machine: &Machine| machine.tags.iter().any(|tag| tag == "tag:sentinel");
    let mut online = machines.iter().filter(|machine| machine.is_online && is_sentinel(machine));
    let host = url.host_str().unwrap_or_default();
    if let Ok(address) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
        let is_open = online.any(|machine| machine.ip_addresses.contains(&address));
        return if is_open { Route::Open } else { Route::Closed };
    }
    let name = host.split('.').next().unwrap_or_default();
    match machines.iter().find(|machine| machine.given_name == name) {
        Some(holder) if !is_sentinel(holder) => Route::Closed,
        Some(holder) if holder.is_online => Route::Open,
        holder => online.next().map_or(Route::Closed, |heir| Route::Handover { name, holder, heir }),
    }
}

/// Fails unless a server could reach a sentinel at `url`. Servers that are rented already follow the name too.
pub(super) async fn keep_open(headscale: &Headscale, url: &Url) -> anyhow::Result<()> {
    match route(&headscale.machines().await?, url) {
        Route::Open => {}
        Route::Handover { name, holder, heir } => {
            if let Some(holder) = holder {
                headscale.rename(holder, &format!("former-sentinel-{}", holder.id)).await?;
            }
            headscale.rename(heir, name).await?;
            tracing::info!("gave the tailnet's name {name} to {}", heir.given_name);
        }
        Route::Closed => bail!("nothing is ordered: no machine with tag:sentinel is on the tailnet as {url}"),
    }
    Ok(())
}
