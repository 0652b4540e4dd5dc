//! Auto-attacks.

use super::{Event, Fight};
use crate::state::whole;

impl Fight<'_> {
    pub(super) fn swing_if_due(&mut self, hand: u8) {
        if self.state.player.swings_at[usize::from(hand)] == self.state.now {
            self.swing_after(hand, self.state.stats.swing_time);
            self.execute(self.plan.swings[usize::from(hand)], 0);
        }
    }

    fn swing_after(&mut self, hand: u8, delay: f64) {
        let time = self.state.now + delay;
        self.state.player.swings_at[usize::from(hand)] = time;
        self.schedule(time, Event::Swing { hand });
    }

    /// `change` gives the new wait for each hand from the old.
    #[inline]
    fn move_swings(&mut self, change: impl Fn(f64) -> f64) {
        for hand in 0..self.plan.swings.len() as u8 {
            let wait = self.state.player.swings_at[usize::from(hand)] - self.state.now;
            if wait > 0.0 {
                self.swing_after(hand, change(wait));
            }
        }
    }

    pub(super) fn delay_swings(&mut self, millis: f64) {
        self.move_swings(|wait| wait + millis);
    }

    pub(super) fn rescale_swings(&mut self, factor: f64) {
        self.move_swings(|wait| whole(wait * factor));
    }
}
