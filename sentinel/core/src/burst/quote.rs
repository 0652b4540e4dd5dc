//! What the policy would rent for some work, and how long that would then take.

use muster_protocol::api::Quote;

use super::{Demand, Policy, would_help};
use crate::Time;

/// `slots` are those that are not rented, and `budget` is what is left of the month's cap, in cents.
pub fn quote(policy: &Policy, cpu_secs: f64, slots: u64, budget: u64) -> Quote {
    let demand = Demand { cpu_secs, slots, unmeasured_since: None };
    let hours_max = budget / policy.hourly_cents;
    let most = hours_max.min(policy.servers_max.into());
    let servers =
        (0..most).take_while(|&booting| would_help(policy, demand, booting, Time::default())).count() as u64;
    let on_own_slots = |cpu_secs: f64| (slots > 0).then(|| cpu_secs / slots as f64);
    if servers == 0 {
        let reaches_cap = hours_max == 0 && would_help(policy, demand, 0, Time::default());
        return Quote { slots, servers: 0, secs: on_own_slots(cpu_secs), cost: 0.0, reaches_cap };
    }

    let boot = policy.boot.as_secs_f64();
    let hour = policy.hour.as_secs_f64();
    let server_slots = f64::from(policy.server_slots);
    let secs = boot + (cpu_secs - slots as f64 * boot) / (slots as f64 + servers as f64 * server_slots);
    // A server goes only once it has been idle, and at the latest when its hour ends.
    let kept_secs = secs + policy.idle.as_secs_f64();
    let hours = servers.saturating_mul((kept_secs / hour).ceil() as u64);
    let reaches_cap = hours > hours_max;
    let rented_cpu_secs = (hours_max as f64 * hour - servers as f64 * boot) * server_slots;
    let secs = match cpu_secs - rented_cpu_secs {
        left if reaches_cap && left > 0.0 => on_own_slots(left).map(|longer| longer.max(secs)),
        _ => Some(secs),
    };
    let cost = (hours.min(hours_max) * policy.hourly_cents) as f64 / 100.0;
    Quote { slots, servers: servers as u32, secs, cost, reaches_cap }
}
