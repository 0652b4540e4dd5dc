//! When to rent servers, and when to give them up.

mod quote;

use std::time::Duration;

use chrono::{Datelike, NaiveTime};

pub use self::quote::quote;
use crate::Time;

/// Keeps a pass within the provider's limit on writes.
const ORDERS_PER_PASS_MAX: usize = 2;
/// A server that has not joined after so many times its boot never will.
const BOOTS_MAX: u32 = 3;
/// After so many of those in a row, the next would most likely fail too.
const DUDS_MAX: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    pub server_slots: u32,
    pub hourly_cents: u64,
    pub monthly_cents_max: u64,
    pub servers_max: u32,
    pub boot: Duration,
    /// What a new server must find to do.
    pub work_min: Duration,
    pub idle: Duration,
    /// The provider bills each one that has begun. All other timings are shares of it.
    pub hour: Duration,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Demand {
    pub cpu_secs: f64,
    /// Of the oldest job whose speed nobody has measured yet.
    pub unmeasured_since: Option<Time>,
    /// Those that work now, rented ones included.
    pub slots: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Server {
    pub hostname: String,
    pub hourly_cents: u64,
    pub ordered_at: Time,
    /// None while it is not known whether the order went through.
    pub provider_id: Option<String>,
    pub has_failed: bool,
    pub node: Option<RentedNode>,
    pub ended_at: Option<Time>,
    pub end_reason: Option<String>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RentedNode {
    pub seen_at: Time,
    pub is_online: bool,
    pub is_draining: bool,
    /// It holds a chunk or a sector.
    pub is_busy: bool,
    pub busy_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Order,
    Drain(String),
    Delete(String, &'static str),
}

#[derive(Debug)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Why it orders no more.
    pub verdict: &'static str,
}

impl Server {
    pub fn is_rented(&self) -> bool {
        self.ended_at.is_none()
    }

    pub fn state(&self) -> &'static str {
        match self.node {
            _ if !self.is_rented() => "ended",
            Some(node) if node.is_draining => "draining",
            Some(_) => "working",
            None => "booting",
        }
    }

    /// Its billed hours that began in `now`'s month. An order that may have gone through counts.
    pub fn cents(&self, policy: &Policy, now: Time) -> u64 {
        let month = now.date_naive().with_day(1).unwrap_or_default().and_time(NaiveTime::MIN).and_utc();
        let begun_by = |time: Time| {
            (since(self.ordered_at, time).as_secs_f64() / policy.hour.as_secs_f64()).ceil() as u64
        };
        let hours = begun_by(self.ended_at.unwrap_or(now)).max(1).saturating_sub(begun_by(month));
        if self.is_rented() || self.provider_id.is_some() { hours * self.hourly_cents } else { 0 }
    }

    fn is_ending(&self, policy: &Policy, now: Time) -> bool {
        self.rest_of_hour(policy, now) <= policy.hour / 10
    }

    fn rest_of_hour(&self, policy: &Policy, now: Time) -> Duration {
        // At the very end of an hour, the next has not begun.
        let used = since(self.ordered_at, now).as_nanos().saturating_sub(1) % policy.hour.as_nanos() + 1;
        policy.hour - Duration::from_nanos(used as u64)
    }
}

fn since(then: Time, now: Time) -> Duration {
    (now - then).to_std().unwrap_or_default()
}

pub fn spent(servers: &[Server], policy: &Policy, now: Time) -> u64 {
    servers.iter().map(|server| server.cents(policy, now)).sum()
}

/// `servers` are those of this month, oldest first. Nothing is ordered before `rents_from`.
pub fn plan(policy: &Policy, servers: &[Server], demand: Demand, rents_from: Time, now: Time) -> Plan {
    let mut budget = policy.monthly_cents_max.saturating_sub(spent(servers, policy, now));
    let mut steps = Vec::new();
    let rented = Vec::from_iter(servers.iter().filter(|server| server.is_rented()));
    // Whoever is next to begin an hour has first call on the money, and holds it until it is really gone.
    let mut by_urgency = Vec::from_iter(rented.iter().zip(0..));
    by_urgency.sort_by_key(|(server, _)| server.rest_of_hour(policy, now));
    for (server, index) in by_urgency {
        let is_affordable = budget >= server.hourly_cents;
        if is_affordable && server.is_ending(policy, now) {
            budget -= server.hourly_cents;
        }
        steps.extend(tend(policy, server, index < policy.servers_max, is_affordable, now));
    }

    let booting = rented.iter().filter(|server| server.node.is_none()).count();
    let recent = servers
        .iter()
        .rev()
        .filter(|server| server.provider_id.is_some() && since(server.ordered_at, now) < 6 * policy.hour);
    let duds = recent.take_while(|server| server.node.is_none()).filter(|server| !server.is_rented()).count();
    let mut orders = 0;
    let verdict = loop {
        break match () {
            () if !would_help(policy, demand, (booting + orders) as u64, now) => {
                "one more server would not boot in time to help"
            }
            () if rented.len() + orders >= policy.servers_max as usize => "the cap on servers is reached",
            () if budget < policy.hourly_cents => "the monthly cap is reached",
            () if duds >= DUDS_MAX => "the last servers never joined, so none is rented for some hours",
            () if now < rents_from => "orders wait, after a refusal or a destroy",
            () if orders == ORDERS_PER_PASS_MAX => "more may follow at the next turn",
            () => {
                orders += 1;
                budget -= policy.hourly_cents;
                steps.push(Step::Order);
                continue;
            }
        };
    };
    Plan { steps, verdict }
}

fn would_help(policy: &Policy, demand: Demand, booting: u64, now: Time) -> bool {
    // With no node at all, nobody would ever measure a job.
    let is_stranded = demand.slots + booting == 0
        && demand.unmeasured_since.is_some_and(|then| since(then, now) > policy.hour / 60);
    let left_after_boot = demand.cpu_secs - demand.slots as f64 * policy.boot.as_secs_f64();
    let slots_then = demand.slots + (booting + 1) * u64::from(policy.server_slots);
    let is_alone = demand.slots + booting == 0 && demand.cpu_secs > 0.0;
    is_stranded || is_alone || left_after_boot / slots_then as f64 > policy.work_min.as_secs_f64()
}

fn tend(
    policy: &Policy,
    server: &Server,
    is_within_cap: bool,
    is_affordable: bool,
    now: Time,
) -> Option<Step> {
    let delete = |reason| server.provider_id.as_ref().map(|_| Step::Delete(server.hostname.clone(), reason));
    let is_ending = server.is_ending(policy, now);
    let is_last_call = server.rest_of_hour(policy, now) <= policy.hour / 20;
    let Some(node) = server.node else {
        return match () {
            () if server.has_failed => delete("its deployment failed"),
            () if is_ending || since(server.ordered_at, now) > BOOTS_MAX * policy.boot => {
                delete("it never joined")
            }
            () => None,
        };
    };
    if !node.is_online
        && !node.is_busy
        && (node.is_draining || is_ending || since(node.seen_at, now) > policy.hour / 6)
    {
        return delete(if node.is_draining { "it drained" } else { "its node went silent" });
    }
    if !is_ending {
        return None;
    }
    let is_needed = node.is_busy
        || (!node.is_draining && node.busy_at.is_some_and(|then| since(then, now) < policy.idle));
    let is_paid_for = is_needed && is_affordable;
    match () {
        () if !is_paid_for && is_last_call => {
            delete(if is_needed { "the monthly cap left no next hour" } else { "it was idle" })
        }
        () if node.is_draining || (is_paid_for && is_within_cap) => None,
        () => Some(Step::Drain(server.hostname.clone())),
    }
}

#[cfg(test)]
mod tests;
