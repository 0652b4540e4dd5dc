//! How a sector keeps its pace. It is read from outside the sector's thread, so a tick that hangs shows too.

use std::time::{Duration, Instant};

use muster_worlds::Sector;
use muster_worlds::api::Pace;
use muster_worlds::link::Report;

const WINDOW: Duration = Duration::from_millis(990);

#[derive(Default)]
pub(super) struct Meter {
    tick: u64,
    trouble: Option<String>,
    /// From the first tick on, since opening a checkpoint is no tick.
    window: Option<Window>,
    last: Option<Pace>,
}

struct Window {
    start: Instant,
    first_tick: u64,
    turns: u32,
    total: Duration,
    longest: Duration,
}

impl Window {
    fn after(first_tick: u64) -> Self {
        Self { start: Instant::now(), first_tick, turns: 0, total: Duration::ZERO, longest: Duration::ZERO }
    }
}

impl Meter {
    pub(super) fn from_tick(tick: u64) -> Self {
        Self { tick, ..Self::default() }
    }

    pub(super) fn count(&mut self, sector: &Sector, took: Duration) {
        self.tick = sector.tick_number();
        self.trouble = sector.trouble().map(str::to_owned);
        let window = self.window.get_or_insert_with(|| Window::after(self.tick));
        window.turns += 1;
        window.total += took;
        window.longest = window.longest.max(took);
    }

    pub(super) fn renewal(&mut self) -> Report {
        if let Some(window) = self.window.as_mut().filter(|window| window.start.elapsed() >= WINDOW) {
            let Window { start, first_tick, turns, total, longest } =
                std::mem::replace(window, Window::after(self.tick));
            self.last = Some(Pace {
                ticks_per_sec: (self.tick - first_tick) as f32 / start.elapsed().as_secs_f32(),
                mean_tick_millis: 1e3 * total.as_secs_f32() / turns.max(1) as f32,
                max_tick_millis: 1e3 * longest.as_secs_f32(),
                trouble: self.trouble.clone(),
            });
        }
        Report::Renew { tick: self.tick, pace: self.last.clone() }
    }
}
