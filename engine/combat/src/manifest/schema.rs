//! What a manifest may say. `docs/users/reference/combat-specs.md` explains each key, and the build script reads this file too.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A number, or an expression in the rotation language. Times are in seconds, and shares in percent.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number, or an expression in quotes")]
pub(crate) enum Formula {
    Number(f64),
    Text(String),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) class: Option<String>,
    pub(crate) primary: Option<Primary>,
    /// Yards from the target.
    pub(crate) distance: Option<f64>,
    pub(crate) passives: Vec<u32>,
    pub(crate) passives_if: Vec<Passive>,
    /// Passives whose effects grow with mastery.
    pub(crate) mastery: Vec<u32>,
    pub(crate) races: Vec<String>,
    /// Its damage depends on its health, so its gear's stamina must be known.
    pub(crate) uses_stamina: bool,
    /// The spells that swing by themselves, one for each hand.
    pub(crate) swings: Vec<String>,
    pub(crate) counters: Vec<String>,
    /// Names that a rotation may use, and that do nothing here.
    pub(crate) absent: Vec<String>,
    /// Actions that are not modelled, each with the condition under which a character has it.
    pub(crate) unmodelled: BTreeMap<String, Formula>,
    pub(crate) expressions: BTreeMap<String, Formula>,
    /// By the bonus id that puts each on an item.
    pub(crate) runeforges: BTreeMap<String, u32>,
    pub(crate) talents: BTreeMap<String, Talent>,
    pub(crate) resources: BTreeMap<String, Resource>,
    pub(crate) spells: BTreeMap<String, Spell>,
    pub(crate) auras: BTreeMap<String, Aura>,
    pub(crate) pets: BTreeMap<String, Pet>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) on_pull: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Primary {
    Strength,
    Agility,
    Intellect,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Passive {
    pub(crate) id: u32,
    pub(crate) r#if: Formula,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Talent {
    /// Row and column, from 1.
    pub(crate) at: [usize; 2],
    /// The passive that it brings.
    pub(crate) id: Option<u32>,
    #[serde(default)]
    pub(crate) unmodelled: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Resource {
    pub(crate) power_type: i64,
    pub(crate) max: Formula,
    pub(crate) start: Option<Formula>,
    pub(crate) per_second: Option<Formula>,
    #[serde(default)]
    pub(crate) hasted: bool,
}

/// A figure that is given here takes the place of the data's.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spell {
    pub(crate) id: Option<u32>,
    /// Where its damage is, if not in `id`.
    pub(crate) damage_id: Option<u32>,
    pub(crate) known: Option<Formula>,
    pub(crate) requires: Option<Formula>,
    pub(crate) cast_time: Option<Formula>,
    pub(crate) gcd: Option<Formula>,
    pub(crate) cooldown: Option<Formula>,
    pub(crate) charges: Option<Formula>,
    pub(crate) hasted_cooldown: bool,
    pub(crate) resource: Option<String>,
    pub(crate) cost: Option<Formula>,
    pub(crate) usable_while_casting: bool,
    pub(crate) travel: Option<Formula>,
    /// The aura that lasts as long as the channel.
    pub(crate) channel: Option<String>,
    pub(crate) physical: Option<bool>,
    pub(crate) spell_power: Option<Formula>,
    pub(crate) attack_power: Option<Formula>,
    pub(crate) weapon: Option<Formula>,
    pub(crate) flat_damage: Option<Formula>,
    pub(crate) miss: Option<Formula>,
    /// Nothing raises or lowers its damage, and it never crits.
    pub(crate) unmodified: bool,
    pub(crate) rolls_on_landing: bool,
    /// Its hits count as ticks, as those of a patch of ground do.
    pub(crate) periodic: bool,
    pub(crate) targets: Option<Formula>,
    pub(crate) falloff: Option<Falloff>,
    pub(crate) on_cast: Vec<Step>,
    pub(crate) on_land: Vec<Step>,
    pub(crate) before_hit: Vec<Step>,
    pub(crate) on_hit: Vec<Step>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Falloff {
    Split,
    /// The share that each jump keeps.
    Chain(Formula),
    SoftCap(Formula),
    /// The same, but the main target takes the whole.
    Splash(Formula),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Aura {
    pub(crate) id: Option<u32>,
    pub(crate) known: Option<Formula>,
    pub(crate) on_target: bool,
    /// Left out of the telemetry and the log.
    pub(crate) hidden: bool,
    /// 0 is for good.
    pub(crate) duration: Option<Formula>,
    pub(crate) hasted_duration: bool,
    pub(crate) pandemic: Option<bool>,
    pub(crate) max_stacks: Option<Formula>,
    /// Its effects do not grow with its stacks.
    pub(crate) charges: bool,
    /// Takes the place of each effect's value.
    pub(crate) value: Option<Formula>,
    /// The numbers of the effects that count, if not all do.
    pub(crate) effects: Option<Vec<u32>>,
    pub(crate) grants: Vec<Grant>,
    pub(crate) period: Option<Formula>,
    pub(crate) hasted_ticks: Option<bool>,
    pub(crate) ticks_at_once: bool,
    pub(crate) quickened: Option<Quickened>,
    /// The spell whose periodic damage it deals.
    pub(crate) ticks: Option<String>,
    pub(crate) rolling: bool,
    /// Auras whose bonus to its ticks is frozen when it is applied.
    pub(crate) snapshots: Vec<String>,
    pub(crate) on_tick: Vec<Step>,
    pub(crate) on_expire: Vec<Step>,
    /// However it ends.
    pub(crate) on_end: Vec<Step>,
}

/// The figures that a channel has instead, if it starts while the aura `by` is up.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quickened {
    pub(crate) by: String,
    pub(crate) duration: Formula,
    pub(crate) period: Formula,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grant {
    pub(crate) boost: Boost,
    pub(crate) amount: Formula,
    /// For `damage`: only these.
    #[serde(default)]
    pub(crate) spells: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Boost {
    Damage,
    Crit,
    Haste,
    Mastery,
    Versatility,
    CritRating,
    HasteRating,
    MasteryRating,
    VersatilityRating,
    CritRatingPercent,
    HasteRatingPercent,
    MasteryRatingPercent,
    VersatilityRatingPercent,
    Primary,
    PrimaryPercent,
    StaminaPercent,
    AttackPowerPercent,
    SpellPowerFromAttackPower,
    SwingSpeed,
    ResourceGain,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pet {
    /// It casts the first that is ready.
    pub(crate) spells: Vec<String>,
    /// Its share of its owner's spell power and attack power.
    pub(crate) power: Formula,
    pub(crate) count: Option<Formula>,
    pub(crate) duration: Option<Formula>,
}

/// Steps that several spells share. They run after each spell's own.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Trigger {
    pub(crate) spells: Vec<String>,
    pub(crate) on_cast: Vec<Step>,
    pub(crate) before_hit: Vec<Step>,
    pub(crate) on_hit: Vec<Step>,
}

/// One of the verbs from `cast` to `hook`, with the keys after them.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Step {
    pub(crate) cast: Option<String>,
    pub(crate) reduce: Option<String>,
    pub(crate) reset: Option<String>,
    pub(crate) restart: Option<String>,
    pub(crate) apply: Option<String>,
    pub(crate) consume: Option<String>,
    pub(crate) remove: Option<String>,
    pub(crate) extend: Option<String>,
    pub(crate) stack: Option<String>,
    pub(crate) feed: Option<String>,
    pub(crate) gain: Option<String>,
    pub(crate) summon: Option<String>,
    pub(crate) set: Option<String>,
    pub(crate) raise: Option<Raise>,
    pub(crate) hook: Option<String>,

    pub(crate) amount: Option<Formula>,
    pub(crate) duration: Option<Formula>,
    /// The player knows that it is coming, and needs no time to react.
    pub(crate) expected: bool,
    pub(crate) on_others: bool,
    pub(crate) r#if: Option<Formula>,
    pub(crate) chance: Option<Formula>,
    pub(crate) per_minute: Option<Formula>,
    pub(crate) cooldown: Option<Formula>,
    pub(crate) after: Option<Formula>,
    pub(crate) times: Option<Formula>,
    pub(crate) lasting: Option<Formula>,
    pub(crate) every: Option<Formula>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Raise {
    Damage,
    Crit,
    SpellPower,
    Mark,
}

impl Manifest {
    /// Entries of `more` take the place of those with the same name.
    pub(crate) fn extend(&mut self, more: Self) {
        self.class = more.class.or(self.class.take());
        self.primary = more.primary.or(self.primary);
        self.distance = more.distance.or(self.distance);
        self.uses_stamina |= more.uses_stamina;
        macro_rules! join {
            ($($field:ident),+) => { $(self.$field.extend(more.$field);)+ };
        }
        join!(passives, passives_if, mastery, races, swings, counters, absent, unmodelled, expressions);
        join!(runeforges, talents, resources, spells, auras, pets, triggers, on_pull);
    }
}
