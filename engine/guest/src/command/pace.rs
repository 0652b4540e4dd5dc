//! How long a program has taken so far, and so when to give up on it.

use std::time::Duration;

/// Inputs from far out often make a loop endless, and hundreds of probes cannot each have `timeout_secs`.
const PROBE_SLOWDOWN_MAX: u32 = 100;
/// A busy machine stalls for less than this.
const PROBE_TIME_MIN: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pace {
    /// The longest time from a start to its first answer.
    start_up: Option<Duration>,
    /// The longest time for an answer, averaged over a batch, in a program that had started.
    answer: Option<Duration>,
    /// The last batch's time for each request, start-up included.
    request: Duration,
}

impl Pace {
    /// After a batch that was answered in full. `start_up` is set if it was its program's first.
    pub(super) fn note(&mut self, requests: usize, time: Duration, start_up: Option<Duration>) {
        self.request = time / requests as u32;
        self.start_up = self.start_up.max(start_up);
        let later_answers = requests - usize::from(start_up.is_some());
        let answer = time.saturating_sub(start_up.unwrap_or_default()).checked_div(later_answers as u32);
        self.answer = self.answer.max(answer);
    }

    /// None if nothing is known yet.
    pub(super) fn probe_limit(&self, is_starting: bool) -> Option<Duration> {
        let start_up = self.start_up?;
        let answer = (PROBE_SLOWDOWN_MAX * self.answer.unwrap_or(start_up)).max(PROBE_TIME_MIN);
        Some(if is_starting { 2 * start_up + answer } else { answer })
    }

    /// A generous time for `requests` that are all answered at the end.
    pub(super) fn batch_time(&self, requests: usize) -> Duration {
        2 * self.request * requests as u32
    }
}
