//! Whether a program answers line by line, or only once its input has ended.
//!
//! From outside, holding back looks like being slow. So a program is given one request, and its input is
//! closed if it takes that and stays silent, which harms neither kind. An answer before then settles the
//! question. Silence never does: the trial is repeated, ever more rarely.

use std::time::Duration;

const FIRST_PATIENCE: Duration = Duration::from_secs(3);
/// Answers that come this soon after the end of the input were most likely waiting for it.
const FLUSH_TIME: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Buffering {
    Answers,
    /// It is started anew for each batch, and its input is closed at once.
    HoldsBack {
        trials: u32,
        starts_until_trial: u64,
        /// The most that a first answer should take, if it does not hold back after all.
        first_answer: Duration,
    },
}

impl Buffering {
    pub(super) const UNKNOWN: Self =
        Self::HoldsBack { trials: 0, starts_until_trial: 0, first_answer: Duration::ZERO };

    pub(super) fn is_due_for_trial(self) -> bool {
        matches!(self, Self::HoldsBack { starts_until_trial: 0, .. })
    }

    /// In a trial, how long it may be silent once it has read its request.
    pub(super) fn patience(self) -> Duration {
        match self {
            Self::HoldsBack { trials: 1.., first_answer, .. } => 2 * first_answer + FLUSH_TIME,
            _ => FIRST_PATIENCE,
        }
    }

    /// After a trial in which it answered only `delay` after its input was closed, and `wait` after its start.
    pub(super) fn silent_in_trial(&mut self, wait: Duration, delay: Duration) {
        let Self::HoldsBack { trials, starts_until_trial, first_answer } = self else { return };
        *trials += 1;
        *first_answer = wait;
        *starts_until_trial = match *trials {
            _ if delay > FLUSH_TIME => 2u64.saturating_pow(*trials) / 4,
            // One start shows how long it takes without our waiting.
            1 => 1,
            _ => 2u64.saturating_pow(*trials + 3),
        };
    }

    /// After a start whose input was closed at once, and whose first answer took `wait`.
    pub(super) fn closed_at_once(&mut self, wait: Duration) {
        let Self::HoldsBack { starts_until_trial, first_answer, .. } = self else { return };
        *starts_until_trial = starts_until_trial.saturating_sub(1);
        *first_answer = wait.min(*first_answer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often a program is started that reads a request and then takes `wait` over its first answer.
    fn starts(wait: Duration) -> u32 {
        let mut buffering = Buffering::UNKNOWN;
        let is_settled = |_: &u32| {
            if !buffering.is_due_for_trial() {
                buffering.closed_at_once(wait);
                return false;
            }
            let delay = wait.checked_sub(buffering.patience());
            delay.inspect(|&delay| buffering.silent_in_trial(wait, delay)).is_none()
        };
        (1..100).find(is_settled).unwrap()
    }

    #[test]
    fn no_start_up_time_is_taken_for_holding_back() {
        assert_eq!(
            (0..60_000).step_by(10).map(|millis| starts(Duration::from_millis(millis))).max(),
            Some(3)
        );
    }

    #[test]
    fn a_program_that_holds_back_is_seldom_waited_for() {
        let start_up = Duration::from_millis(30);
        let mut buffering = Buffering::UNKNOWN;
        let mut waited = Duration::ZERO;
        for _ in 0..10_000 {
            if buffering.is_due_for_trial() {
                waited += buffering.patience();
                buffering.silent_in_trial(start_up + buffering.patience(), Duration::ZERO);
            } else {
                buffering.closed_at_once(start_up);
            }
        }
        assert!(waited < 2 * FIRST_PATIENCE, "{waited:?}");
    }
}
