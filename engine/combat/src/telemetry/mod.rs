//! A job's figures beyond its DPS. They travel as whole numbers in numbered cells, so they merge exactly.

mod summary;
mod tally;

pub(crate) use summary::describe;
pub(crate) use tally::Tally;

use crate::data::Gaps;
use crate::settings::Settings;
use crate::state::{AURAS_MAX, RESOURCES_MAX, SPELLS_MAX};

/// Damage and resources are counted in hundredths.
const SCALE: f64 = 100.0;
/// Hits, crits, ticks and critical ticks.
const OUTCOMES: usize = 4;

/// Iterations are sorted into bins by their DPS, 256 to each doubling from 16 on, and each bin keeps its first.
const BIN_SHIFT: u32 = 44;
const LOWEST_BIN: u64 = 16f64.to_bits() >> BIN_SHIFT;
const BINS: u32 = 24 * 256;

/// The first cell of each section. A sum and a peak may have the same number.
const FIGHTS: u32 = Gaps::CELLS;
const FIGHT_MILLIS: u32 = FIGHTS + 1;
const CASTS: u32 = FIGHT_MILLIS + 1;
/// For each spell and outcome, two cells: the sums are count and damage, and the peaks highest and lowest.
const HITS: u32 = CASTS + SPELLS_MAX as u32;
/// For each aura: applications, and milliseconds up.
const AURAS: u32 = HITS + (2 * OUTCOMES * SPELLS_MAX) as u32;
/// For each resource: gained, spent and wasted.
const FLOWS: u32 = AURAS + 2 * AURAS_MAX as u32;
/// The sums are, for each second, its damage and the milliseconds of it that were fought. The peaks are the bins.
const SECONDS: u32 = FLOWS + 3 * RESOURCES_MAX as u32;

pub(crate) fn cell_count(settings: &Settings) -> u32 {
    SECONDS + BINS.max(2 * settings.fight.secs_limit() as u32)
}

fn bin(dps: f64) -> u32 {
    (dps.max(0.0).to_bits() >> BIN_SHIFT).saturating_sub(LOWEST_BIN).min(u64::from(BINS) - 1) as u32
}
