//! The table of fields: what each name in a rotation reads from the state. Rotations count in seconds.

use super::term::Term::{self, Fixed, Load};
use super::tree::{Binary, Test, Unary};
use crate::plan::{AuraPlan, FULL_GCD, PANDEMIC_SHARE, ResourcePlan, SHORTEST_GCD, SpellPlan};
use crate::settings::Encounter;
use crate::state::{Word, word};

/// A line may be chosen this long before its cooldown ends, and then waits for it.
const QUEUE_WINDOW: f64 = 250.0;

/// Names with a space between them mean the same.
pub(super) type Fields<T> = &'static [(&'static str, fn(&T) -> Term)];

pub(super) fn now() -> Term {
    Load(word!(now))
}

fn secs(word: Word) -> Term {
    Load(word) / 1000.0
}

fn secs_until(word: Word) -> Term {
    (Load(word) - now()).max(0.0) / 1000.0
}

fn health_percent() -> Term {
    Fixed(100.0) - now() * 100.0 / Load(word!(end))
}

pub(super) fn secs_to_health(percent: f64) -> Term {
    (Load(word!(end)) * (1.0 - percent / 100.0) - now()).max(0.0) / 1000.0
}

pub(super) const FIGHT: Fields<()> = &[
    ("time", |()| secs(word!(now))),
    ("fight_remains interpolated_fight_remains target.time_to_die time_to_die", |()| secs_until(word!(end))),
    ("expected_combat_length", |()| secs(word!(end))),
    ("target.health.pct", |()| health_percent()),
    ("gcd gcd.max", |()| (Load(word!(stats.pace)) * FULL_GCD).max(SHORTEST_GCD) / 1000.0),
    ("gcd.remains", |()| secs_until(word!(player.gcd_ends_at))),
    ("swing.mh.remains", |()| secs_until(word!(player.swings_at))),
    ("swing.oh.remains", |()| secs_until(Word(word!(player.swings_at).0 + 1))),
    ("spell_haste attack_haste haste", |()| Load(word!(stats.pace))),
    ("haste_pct", |()| Fixed(100.0) / Load(word!(stats.pace)) - 100.0),
    ("crit_pct", |()| Load(word!(stats.crit)) * 100.0),
    ("crit_rating", |()| Load(word!(stats.crit_rating))),
    ("mastery_points", |()| Load(word!(stats.mastery_points))),
    ("spell_power", |()| Load(word!(stats.spell_power))),
    ("attack_power", |()| Load(word!(stats.attack_power))),
    ("health health.max", |()| Load(word!(stats.health))),
    ("health.pct", |()| Fixed(100.0)),
    ("in_combat", |()| Load(word!(player.is_in_combat))),
    ("moving movement.distance movement.remains stealthed ptr", |()| Fixed(0.0)),
    ("cast.was_instant", |()| Load(word!(player.cast_was_instant))),
    ("cast.cost", |()| Load(word!(player.cast_cost))),
    ("tick.share", |()| Load(word!(player.tick_share))),
    ("hit.amount", |()| Load(word!(hit.amount))),
    ("hit.is_crit", |()| Load(word!(hit.is_crit))),
    ("hit.is_main", |()| Load(word!(hit.is_main))),
    ("hit.mark", |()| Load(word!(hit.mark))),
];

macro_rules! aura {
    ($aura:ident.$field:ident) => {
        word!(auras[$aura.id.index()]: Aura.$field)
    };
}

pub(super) const AURA: Fields<AuraPlan> = &[
    ("up ticking", |aura| Load(aura!(aura.stacks)).truth()),
    ("down", |aura| !Load(aura!(aura.stacks))),
    ("stack", |aura| Load(aura!(aura.stacks))),
    ("max_stack", |aura| Fixed(aura.max_stacks)),
    ("at_max_stacks", |aura| Load(aura!(aura.stacks)).is(Test::AtLeast, aura.max_stacks)),
    ("react", noticed_stacks),
    ("remains", |aura| secs_until(aura!(aura.expires_at))),
    ("elapsed", |aura| Load(aura!(aura.stacks)).choose((now() - Load(aura!(aura.applied_at))) / 1000.0, 0.0)),
    ("duration", |aura| Fixed(aura.duration / 1000.0)),
    ("refreshable", |aura| {
        (Load(aura!(aura.expires_at)) - now()).is(Test::AtMost, PANDEMIC_SHARE * aura.duration)
    }),
    ("last_expire", |aura| secs(aura!(aura.ended_at))),
    ("tick_time", |aura| secs(aura!(aura.period))),
    ("tick_time_remains", |aura| Load(aura!(aura.stacks)).choose(secs_until(aura!(aura.ticks_at)), 0.0)),
    ("ticks_remain", |aura| {
        let after_next =
            (Load(aura!(aura.expires_at)) - Load(aura!(aura.ticks_at))) / Load(aura!(aura.period));
        Load(aura!(aura.stacks)).choose(Term::unary(Unary::Ceil, after_next) + 1.0, 0.0)
    }),
    ("tick_dmg pmultiplier", |aura| Load(aura!(aura.stacks)).choose(Load(aura!(aura.value)), 0.0)),
    ("expiration_delay_remains", |_| Fixed(0.0)),
    ("holders", |aura| Load(aura!(aura.holders))),
];

fn noticed_stacks(aura: &AuraPlan) -> Term {
    let stacks = || Load(aura!(aura.stacks));
    let has_passed = |word| now().is(Test::AtLeast, Load(word));
    let older = has_passed(aura!(aura.older_noticed_at)).choose(Load(aura!(aura.older_stacks)), 0.0);
    stacks().choose(has_passed(aura!(aura.noticed_at)).choose(stacks(), older), 0.0)
}

macro_rules! spell {
    ($spell:ident.$field:ident) => {
        word!(spells[$spell.id.index()]: Spell.$field)
    };
}

pub(super) const SPELL: Fields<SpellPlan> = &[
    ("ready up cooldown_react", |spell| now().is(Test::AtLeast, Load(spell!(spell.ready_at)))),
    ("remains remains_expected usable_in", |spell| secs_until(spell!(spell.ready_at))),
    ("duration cooldown", |spell| secs(spell!(spell.recharge))),
    ("charges", |spell| Term::unary(Unary::Floor, charges(spell))),
    ("charges_fractional", charges),
    ("max_charges", |spell| Fixed(spell.charges)),
    ("full_recharge_time", |spell| secs_until(spell!(spell.full_at))),
    ("recharge_time", |spell| {
        let part = Term::unary(Unary::Floor, charges(spell)) + 1.0 - charges(spell);
        part * secs(spell!(spell.recharge))
    }),
    ("cast_time", |spell| secs(spell!(spell.cast_time))),
    ("gcd", |spell| secs(spell!(spell.gcd))),
    ("execute_time", |spell| Load(spell!(spell.cast_time)).max(Load(spell!(spell.gcd))) / 1000.0),
    ("travel_time", |spell| spell.travel.term()),
    ("cost", |spell| Load(spell!(spell.cost))),
    ("usable", |spell| is_off_cooldown(spell).and(is_affordable(spell))),
    ("last_used", |spell| secs(spell!(spell.used_at))),
    ("executing channeling", is_casting),
    ("execute_remains", |spell| is_casting(spell).choose(secs_until(word!(player.cast_ends_at)), 0.0)),
    ("in_flight in_flight_to_target", |spell| Load(spell!(spell.in_flight)).truth()),
    ("in_flight_count", |spell| Load(spell!(spell.in_flight))),
    ("in_flight_remains", |spell| secs_until(spell!(spell.first_lands_at))),
    ("spell_targets", |spell| Fixed(spell.shares.len() as f64)),
];

fn charges(spell: &SpellPlan) -> Term {
    if spell.recharge == 0.0 {
        return Fixed(spell.charges);
    }
    Fixed(spell.charges) - (Load(spell!(spell.full_at)) - now()).max(0.0) / Load(spell!(spell.recharge))
}

/// The cast and the channel after it.
pub(super) fn channel_secs(spell: &SpellPlan, channel: &AuraPlan) -> Term {
    let length = match channel.quickened {
        Some(quickened) => {
            let is_quick = Load(word!(auras[quickened.by.index()]: Aura.stacks));
            is_quick.choose(quickened.ticks * quickened.period, channel.duration)
        }
        None => Fixed(channel.duration),
    };
    let pace = if channel.is_duration_hasted { Load(word!(stats.pace)) } else { Fixed(1.0) };
    (Load(spell!(spell.cast_time)) + length * pace) / 1000.0
}

/// As SimC does, it looks once a second whether the end or the boss's health is near enough.
pub(super) fn bloodlust_secs(fight: &Encounter) -> Term {
    let next_second = |secs: Term| Term::unary(Unary::Floor, secs.max(0.0)) + 1.0;
    let length = || secs(word!(end));
    let timed = match fight.bloodlust_time {
        time if time < 0.0 => next_second(length() + time),
        time => Fixed(time),
    };
    match fight.bloodlust_percent {
        0.0 => timed,
        percent => Term::binary(Binary::Min, timed, next_second(length() * (1.0 - percent / 100.0))),
    }
}

fn is_casting(spell: &SpellPlan) -> Term {
    Load(word!(player.casting)).is(Test::Equal, spell.id.code())
}

pub(super) fn was_used_off_gcd(spell: &SpellPlan) -> Term {
    Load(spell!(spell.off_gcd_count)).is(Test::Equal, Load(word!(player.gcd_count)))
}

pub(super) fn is_off_cooldown(spell: &SpellPlan) -> Term {
    let has_charge = Load(spell!(spell.ready_at)).is(Test::AtMost, now() + QUEUE_WINDOW);
    let is_unlocked = Load(spell!(spell.locked_until)).is(Test::AtMost, now());
    Term::from(spell.recharge > 0.0)
        .choose(has_charge, true)
        .and(Term::from(spell.lockout > 0.0).choose(is_unlocked, true))
}

pub(super) fn is_affordable(spell: &SpellPlan) -> Term {
    let Some(resource) = spell.resource else { return true.into() };
    Load(word!(resources[resource]: Resource.amount)).is(Test::AtLeast, Load(spell!(spell.cost)))
}

fn amount(resource: &ResourcePlan) -> Term {
    Load(word!(resources[resource.index]: Resource.amount))
}

fn max(resource: &ResourcePlan) -> Term {
    resource.max.term().fixed().map_or(Load(word!(resources[resource.index]: Resource.max)), Fixed)
}

fn regen(resource: &ResourcePlan) -> Term {
    Load(word!(resources[resource.index]: Resource.per_second))
}

pub(super) const RESOURCE: Fields<ResourcePlan> = &[
    ("current", amount),
    ("max", max),
    ("pct", |resource| amount(resource) * 100.0 / max(resource)),
    ("deficit", |resource| max(resource) - amount(resource)),
    ("deficit_pct", |resource| Fixed(100.0) - amount(resource) * 100.0 / max(resource)),
    ("regen", regen),
    ("time_to_max", |resource| (max(resource) - amount(resource)) / regen(resource)),
];

/// By the pet's position in the manifest.
pub(super) const PET: Fields<usize> = &[
    ("active", |&pet| Load(word!(pets[pet]: Pet.count)).truth()),
    ("count", |&pet| Load(word!(pets[pet]: Pet.count))),
    ("remains", |&pet| secs_until(word!(pets[pet]: Pet.leaves_at))),
];
