//! Gathers the figures of a block of fights.

use muster_engine_core::Telemetry;

use super::{AURAS, CASTS, FIGHT_MILLIS, FIGHTS, FLOWS, HITS, OUTCOMES, SCALE, SECONDS, bin};
use crate::settings::Settings;
use crate::state::{AuraId, RESOURCES_MAX, SPELLS_MAX, SpellId};

pub(crate) struct Tally {
    /// Of the current fight.
    pub(crate) flows: [Flow; RESOURCES_MAX],
    /// By cell, up to the last second.
    sums: Vec<u64>,
    hits: Box<[[Hits; OUTCOMES]; SPELLS_MAX]>,
    /// Each fight's bin and iteration.
    fights: Vec<(u32, u64)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Flow {
    pub(crate) gained: f64,
    pub(crate) spent: f64,
    pub(crate) wasted: f64,
}

#[derive(Clone, Copy, Default)]
struct Hits {
    count: u64,
    damage: u64,
    highest: u64,
    /// Inverted, so that it merges as a peak does.
    lowest: u64,
}

#[inline]
fn hundredths(amount: f64) -> u64 {
    (amount * SCALE + 0.5) as u64
}

impl Tally {
    pub(crate) fn new(settings: &Settings) -> Self {
        let sums = vec![0; SECONDS as usize + 2 * settings.fight.secs_limit()];
        Self { flows: Default::default(), sums, hits: Box::new([Default::default(); _]), fights: Vec::new() }
    }

    #[inline]
    fn add(&mut self, cell: u32, amount: u64) {
        let sum = &mut self.sums[cell as usize];
        *sum = sum.saturating_add(amount);
    }

    #[inline]
    pub(crate) fn note_cast(&mut self, spell: SpellId) {
        self.add(CASTS + spell.index() as u32, 1);
    }

    #[inline]
    pub(crate) fn note_hit(&mut self, spell: SpellId, is_tick: bool, is_crit: bool, amount: f64, now: f64) {
        let hits = &mut self.hits[spell.index()][2 * usize::from(is_tick) + usize::from(is_crit)];
        let amount = hundredths(amount);
        *hits = Hits {
            count: hits.count + 1,
            damage: hits.damage.saturating_add(amount),
            highest: hits.highest.max(amount),
            lowest: hits.lowest.max(!amount),
        };
        self.add(SECONDS + 2 * (now as u32 / 1000), amount);
    }

    #[inline]
    pub(crate) fn note_application(&mut self, aura: AuraId) {
        self.add(AURAS + 2 * aura.index() as u32, 1);
    }

    pub(crate) fn note_uptime(&mut self, aura: AuraId, millis: f64) {
        self.add(AURAS + 2 * aura.index() as u32 + 1, millis as u64);
    }

    pub(crate) fn note_fight(&mut self, millis: f64) {
        let millis = millis as u32;
        self.add(FIGHTS, 1);
        self.add(FIGHT_MILLIS, millis.into());
        self.sums[SECONDS as usize..]
            .chunks_exact_mut(2)
            .take(millis as usize / 1000)
            .for_each(|second| second[1] += 1000);
        self.add(SECONDS + 2 * (millis / 1000) + 1, (millis % 1000).into());
        let flows = std::mem::take(&mut self.flows)
            .into_iter()
            .flat_map(|flow| [flow.gained, flow.spent, flow.wasted]);
        (FLOWS..).zip(flows).for_each(|(cell, amount)| self.add(cell, hundredths(amount)));
    }

    pub(crate) fn note_dps(&mut self, iteration: u64, dps: f64) {
        self.fights.extend(dps.is_finite().then(|| (bin(dps), iteration)));
    }

    /// Empties it, into the telemetry if that is wanted.
    pub(crate) fn drain_into(&mut self, telemetry: Option<&mut Telemetry>) {
        if let Some(telemetry) = telemetry {
            (0..).zip(&self.sums).for_each(|(cell, &sum)| telemetry.add(cell, sum));
            for (cell, hits) in (HITS..).step_by(2).zip(self.hits.as_flattened()) {
                telemetry.add(cell, hits.count);
                telemetry.add(cell + 1, hits.damage);
                telemetry.raise(cell, hits.highest);
                telemetry.raise(cell + 1, hits.lowest);
            }
            self.fights.iter().for_each(|&(bin, iteration)| telemetry.raise(SECONDS + bin, !iteration));
        }
        self.sums.fill(0);
        self.hits.fill(Default::default());
        self.fights.clear();
    }
}
