use crate::fight::Fight;
use crate::manifest::fire_mage::{aura, spell};
use crate::state::{TARGETS_MAX, Target};

/// A hit that lands this soon after a crit does not end Heating Up.
const GRACE_MILLIS: f64 = 200.0;

/// Two crits in a row give Hot Streak. A player who knew that they were coming needs no time to react.
pub(crate) fn hot_streak(fight: &mut Fight<'_>, _: Target, _: f64) {
    let now = fight.state.now;
    let hit = fight.state.hit;
    let heating_up = *fight.aura(aura::HEATING_UP, 0);
    if hit.is_main == 0.0 {
        return;
    }
    if hit.is_crit == 0.0 {
        if now - heating_up.applied_at > GRACE_MILLIS {
            fight.remove(aura::HEATING_UP, 0);
        }
        return;
    }
    let (gained, was_seen_coming) = if fight.aura(aura::HOT_STREAK, 0).stacks > 0.0 {
        (aura::HOT_STREAK, true)
    } else if heating_up.stacks > 0.0 {
        fight.remove(aura::HEATING_UP, 0);
        fight.apply(aura::HOT_STREAK, 0, 1.0, None);
        (aura::HOT_STREAK, heating_up.noticed_at <= now)
    } else {
        fight.apply(aura::HEATING_UP, 0, 1.0, None);
        (aura::HEATING_UP, true)
    };
    if was_seen_coming && hit.crit_chance >= 1.0 {
        fight.expect(gained, 0);
    }
}

/// Scorch lands just after the next cast has begun, and the game lets its Hot Streak finish a Pyroblast.
pub(crate) fn hot_streak_from_scorch(fight: &mut Fight<'_>, target: Target, amount: f64) {
    let before = fight.aura(aura::HOT_STREAK, 0).stacks;
    hot_streak(fight, target, amount);
    if fight.aura(aura::HOT_STREAK, 0).stacks > before {
        fight.restart_cast(spell::PYROBLAST);
    }
}

/// Of the `count` other targets with the largest Ignites, those with less than this one get a copy of it.
pub(crate) fn spread_ignite(fight: &mut Fight<'_>, source: Target, count: f64) {
    let mut all: [Target; TARGETS_MAX] = std::array::from_fn(|target| target as Target);
    let targets = &mut all[..fight.targets().into()];
    targets.sort_unstable_by(|&a, &b| {
        fight.bank(aura::IGNITE, b).total_cmp(&fight.bank(aura::IGNITE, a)).then(a.cmp(&b))
    });
    for &target in targets.iter().filter(|&&target| target != source).take(count as usize) {
        if fight.bank(aura::IGNITE, target) < fight.bank(aura::IGNITE, source) {
            fight.copy_aura(aura::IGNITE, source, target);
        }
    }
}
