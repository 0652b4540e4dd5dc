use crate::fight::Fight;
use crate::manifest::frost_mage::{aura, counter, spell};
use crate::state::Target;

/// Both are in tooltips, and in no effect.
const SHATTER_MULTIPLIER: f64 = 1.5;
const FROZEN_LANCE_MULTIPLIER: f64 = 3.0;

/// A boss cannot be rooted, so only Winter's Chill freezes it.
fn is_frozen(fight: &Fight<'_>, target: Target) -> bool {
    fight.aura(aura::WINTERS_CHILL, target).stacks > 0.0
}

fn raise_crit(fight: &mut Fight<'_>, percent: f64) {
    fight.state.hit.crit_chance = fight.state.hit.crit_chance * SHATTER_MULTIPLIER + percent / 100.0;
}

pub(crate) fn shatter(fight: &mut Fight<'_>, target: Target, percent: f64) {
    if is_frozen(fight, target) {
        raise_crit(fight, percent);
    }
}

/// Marks the hit if it counts as frozen.
pub(crate) fn shatter_lance(fight: &mut Fight<'_>, target: Target, percent: f64) {
    if is_frozen(fight, target) || fight.state.variables[usize::from(counter::LANCE_HAS_FINGERS.0)] != 0.0 {
        raise_crit(fight, percent);
        fight.state.hit.multiplier *= FROZEN_LANCE_MULTIPLIER;
        fight.state.hit.mark = 1.0;
    }
}

/// A bit for each stored Icicle, the oldest lowest, which is set if Flurry made it.
fn origins<'a>(fight: &'a mut Fight<'_>) -> &'a mut f64 {
    &mut fight.state.variables[usize::from(counter::ICICLE_ORIGINS.0)]
}

/// One beyond the cap launches the oldest.
pub(crate) fn store_icicle(fight: &mut Fight<'_>, target: Target, is_from_flurry: f64) {
    if fight.aura(aura::ICICLES, 0).stacks == fight.max_stacks(aura::ICICLES) {
        launch_icicle(fight, target, 0.0);
    }
    let bit = 1 << (fight.aura(aura::ICICLES, 0).stacks as u32).min(31);
    let older = *origins(fight) as u32 & (bit - 1);
    *origins(fight) = f64::from(if is_from_flurry == 0.0 { older } else { older | bit });
    fight.apply(aura::ICICLES, 0, 1.0, None);
}

pub(crate) fn launch_icicle(fight: &mut Fight<'_>, target: Target, _: f64) {
    if fight.aura(aura::ICICLES, 0).stacks > 0.0 {
        let stored = *origins(fight) as u32;
        *origins(fight) = f64::from(stored >> 1);
        fight.execute(if stored & 1 == 1 { spell::FLURRY_ICICLE } else { spell::FROSTBOLT_ICICLE }, target);
        fight.consume(aura::ICICLES, 0);
    }
}
