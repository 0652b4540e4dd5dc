//! What a node's manners ask of it, from what it sees. Times count from its start.

use std::time::Duration;

use super::{Manners, Sight};

/// Others must be busy for so long, so that a page that loads is no reason to stop.
const BUSY_MIN: Duration = Duration::from_secs(2);
/// And then quiet for so long, so that the node does not come back at every pause for thought.
const QUIET_MIN: Duration = Duration::from_secs(30);
/// Programs grow between two looks.
const MEMORY_PERCENT_MAX: u64 = 85;
/// For the look that starts a drain, and the goodbye that ends it.
const LEAVING_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Conduct {
    manners: Manners,
    drain_limit: Duration,
    worked_at: Duration,
    /// When others last used less than their share, and when they last had used more for a while.
    quiet_at: Duration,
    needed_at: Option<Duration>,
    resting_since: Option<Duration>,
    slots_that_fit: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Ruling {
    /// Why it should take no chunks.
    pub(crate) pause: Option<String>,
    /// The machine is wanted for something else, so worlds move too.
    pub(crate) is_resting: bool,
    /// Slots beyond these must stop, and end their programs.
    pub(crate) slots_max: Option<u32>,
    /// Why it should drain.
    pub(crate) leave: Option<&'static str>,
}

impl Conduct {
    pub(crate) fn new(manners: Manners, drain_limit: Duration) -> Self {
        Self {
            manners,
            drain_limit,
            worked_at: Duration::ZERO,
            quiet_at: Duration::ZERO,
            needed_at: None,
            resting_since: None,
            slots_that_fit: None,
        }
    }

    /// A short stay is not all spent on draining.
    pub(crate) fn drain_limit(manners: &Manners, wanted: Duration) -> Duration {
        manners.time_limit.map_or(wanted, |limit| wanted.min(limit / 4))
    }

    pub(crate) fn worked(&mut self, now: Duration) {
        self.worked_at = now;
    }

    /// The next job may need less memory.
    pub(crate) fn job_ended(&mut self) {
        self.slots_that_fit = None;
    }

    /// `slots` are those that have been started, busy or not.
    pub(crate) fn rule(&mut self, now: Duration, sight: Sight, slots: u32) -> Ruling {
        let rest = self.reason_to_rest(now, &sight);
        self.resting_since = rest.as_ref().map(|_| self.resting_since.unwrap_or(now));
        let is_overdue = self.resting_since.is_some_and(|since| now >= since + self.drain_limit);
        self.fit_memory(sight.own_memory_bytes, slots);
        Ruling {
            is_resting: rest.is_some(),
            pause: rest.or(sight.shortage),
            slots_max: if is_overdue { Some(0) } else { self.slots_that_fit },
            leave: self.reason_to_leave(now),
        }
    }

    fn reason_to_rest(&mut self, now: Duration, sight: &Sight) -> Option<String> {
        if self.manners.give_way_percent.is_none_or(|percent| sight.others_cpu_percent < percent as f32) {
            self.quiet_at = now;
        } else if now >= self.quiet_at + BUSY_MIN {
            self.needed_at = Some(now);
        }
        match &self.manners.hours {
            Some(hours) if sight.is_after_hours => Some(format!("its hours are {hours}")),
            _ if sight.is_on_battery => Some("its machine is on battery".to_owned()),
            _ if self.needed_at.is_some_and(|then| now < then + QUIET_MIN) => {
                Some("its machine is in use".to_owned())
            }
            _ => None,
        }
    }

    /// One slot always stays, since the job's own `memory_mb` must decide whether a chunk fails.
    fn fit_memory(&mut self, used_bytes: u64, slots: u32) {
        let allowed = self.manners.memory_bytes.map(|bytes| bytes / 100 * MEMORY_PERCENT_MAX);
        if let Some(allowed) = allowed.filter(|&allowed| used_bytes > allowed && slots > 0) {
            let fitting = (u64::from(slots) * allowed / used_bytes).max(1) as u32;
            self.slots_that_fit = Some(fitting.min(self.slots_that_fit.unwrap_or(fitting)));
        }
    }

    fn reason_to_leave(&self, now: Duration) -> Option<&'static str> {
        let last_call =
            |limit: Duration| limit.saturating_sub(self.drain_limit + LEAVING_TIME).max(limit / 2);
        let is_late = self.manners.time_limit.is_some_and(|limit| now >= last_call(limit));
        let is_idle = self.manners.idle_limit.is_some_and(|limit| now >= self.worked_at + limit);
        is_late.then_some("its time limit is near").or(is_idle.then_some("it has had no work for a while"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEC: Duration = Duration::from_secs(1);

    #[test]
    fn it_gives_way_to_lasting_use_and_comes_back_after_a_quiet_while() {
        let mut conduct = Conduct::new(Manners { give_way_percent: Some(25), ..Manners::default() }, 5 * SEC);
        let rulings = Vec::from_iter((0..60).map(|secs| {
            let others_cpu_percent = if secs == 3 || (10..20).contains(&secs) { 60.0 } else { 20.0 };
            conduct.rule(secs * SEC, Sight { others_cpu_percent, ..Sight::default() }, 2)
        }));
        let when = |holds: fn(&Ruling) -> bool| Vec::from_iter((0..60).filter(|&secs| holds(&rulings[secs])));
        assert_eq!(when(|ruling| ruling.pause.is_some()), Vec::from_iter(11..49));
        assert_eq!(when(|ruling| ruling.slots_max == Some(0)), Vec::from_iter(16..49));
    }

    #[test]
    fn it_keeps_the_slots_that_fit_in_its_memory_until_the_job_ends() {
        let mut conduct = Conduct::new(Manners { memory_bytes: Some(1000), ..Manners::default() }, SEC);
        let mut slots_max = |own_memory_bytes, slots| {
            conduct.rule(SEC, Sight { own_memory_bytes, ..Sight::default() }, slots).slots_max
        };
        let seen = [slots_max(800, 8), slots_max(1600, 8), slots_max(800, 4), slots_max(9000, 4)];
        assert_eq!(seen, [None, Some(4), Some(4), Some(1)]);
        conduct.job_ended();
        assert_eq!(conduct.rule(SEC, Sight::default(), 1).slots_max, None);
    }

    #[test]
    fn it_starts_to_leave_in_time_to_drain() {
        for (limit, leaves_at) in [(3600, 3575), (60, 40), (8, 4)] {
            let manners = Manners { time_limit: Some(limit * SEC), ..Manners::default() };
            let drain_limit = Conduct::drain_limit(&manners, 20 * SEC);
            let mut conduct = Conduct::new(manners, drain_limit);
            let is_leaving = |&secs: &u32| conduct.rule(secs * SEC, Sight::default(), 1).leave.is_some();
            assert_eq!((0..limit).find(is_leaving), Some(leaves_at));
        }
    }
}
