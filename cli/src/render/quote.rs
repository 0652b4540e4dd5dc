//! How long a job would take, and what it would cost.

use std::time::Duration;

use indicatif::HumanDuration;
use muster_protocol::api::Quote;

pub(crate) fn about(secs: f64) -> String {
    match Duration::try_from_secs_f64(secs) {
        _ if secs < 1.0 => "under a second".to_owned(),
        Ok(time) => format!("about {}", HumanDuration(time)),
        Err(_) => "an age".to_owned(),
    }
}

/// `most` goes after the time.
pub(crate) fn quote(Quote { slots, servers, secs, cost, reaches_cap }: &Quote, most: &str) -> String {
    let time = secs.map_or("no end this month".to_owned(), |secs| about(secs) + most);
    let cap = if *reaches_cap { ", which is all that the month's cap leaves" } else { "" };
    match servers {
        0 if *reaches_cap => {
            format!("{time} on {slots} slot(s), since the month's cap leaves nothing to rent with")
        }
        0 => format!("{time} on {slots} slot(s), too short to rent for"),
        _ => format!("{time} on {slots} slot(s) and {servers} rented server(s), for ${cost:.2}{cap}"),
    }
}
