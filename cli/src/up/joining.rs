//! Where other machines reach a `muster up`, and the line with which they join it.

use std::net::{IpAddr, SocketAddr};

use muster_protocol::TokenText;

/// Nothing for plain HTTP on loopback, which is not meant to be joined.
pub(super) fn print_line(listen: SocketAddr, join_token: &str, allows_commands: bool) {
    let fingerprint = TokenText::read(join_token).fingerprint;
    if fingerprint.is_none() && listen.ip().to_canonical().is_loopback() {
        return;
    }
    let addresses = addresses(listen);
    let Some((&first, others)) = addresses.split_first() else {
        return eprintln!("This machine has no network address yet, so no other can join it.");
    };
    let address = SocketAddr::new(first, listen.port());
    let url = match fingerprint {
        Some(_) => format!("https://{address}"),
        None => format!("http://{address} --private-network"),
    };
    let commands = if allows_commands { " --allow-commands" } else { "" };
    eprintln!("To add a machine of your own, run this on it. Keep the line secret:");
    eprintln!("  muster node --url {url} --join-token {join_token}{commands}");
    if !others.is_empty() {
        let others = Vec::from_iter(others.iter().map(ToString::to_string)).join(", ");
        eprintln!("If it cannot reach {first}, try this machine's other addresses: {others}");
    }
}

/// IPv4 first, and then in the system's order, which has real devices before bridges and tunnels.
pub(super) fn addresses(listen: SocketAddr) -> Vec<IpAddr> {
    if !listen.ip().is_unspecified() {
        return vec![listen.ip()];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces
        .retain(|interface| interface.is_oper_up() && !interface.is_loopback() && !interface.is_link_local());
    interfaces.retain(|interface| interface.ip().is_ipv4() || listen.is_ipv6());
    interfaces.sort_by_key(|interface| (interface.ip().is_ipv6(), interface.index));
    interfaces.iter().map(if_addrs::Interface::ip).collect()
}
