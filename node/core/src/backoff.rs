use std::time::Duration;

const FIRST_DELAY: Duration = Duration::from_millis(100);

/// Delays that double after each failure. Jitter keeps a fleet from retrying in step.
#[derive(Debug, Clone)]
pub struct Backoff {
    failures: u32,
    random: fastrand::Rng,
}

impl Backoff {
    pub fn new(seed: u64) -> Self {
        Self { failures: 0, random: fastrand::Rng::with_seed(seed) }
    }

    /// The next delay: from half of the doubled one to all of it, and never over `ceiling`.
    pub fn delay(&mut self, ceiling: Duration) -> Duration {
        let doubled = FIRST_DELAY.saturating_mul(1 << self.failures.min(16)).min(ceiling);
        self.failures = self.failures.saturating_add(1);
        doubled.mul_f64(0.5 + self.random.f64() / 2.0)
    }

    /// The same, or a share of `slack` if that is longer, so that a large fleet does not come back all at once.
    pub fn scattered_delay(&mut self, ceiling: Duration, slack: Duration) -> Duration {
        self.delay(ceiling).max(slack.mul_f64(self.random.f64()))
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }
}
