//! Everything that a rotation can read, as one dense buffer of floats. Times are whole milliseconds.

use bytemuck::{Pod, Zeroable};

pub(crate) const SPELLS_MAX: usize = 64;
pub(crate) const AURAS_MAX: usize = 64;
pub(crate) const TARGETS_MAX: usize = 32;
pub(crate) const RESOURCES_MAX: usize = 4;
pub(crate) const PETS_MAX: usize = 8;
/// A manifest's counters come first, then a rotation's variables and line cooldowns.
pub(crate) const VARIABLES_MAX: usize = 128;
pub(crate) const HISTORY: usize = 4;
/// Long before any pull.
pub(crate) const NEVER: f64 = -1e9;

/// Positions in a manifest, whose tables are sorted by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct SpellId(pub(crate) u8);
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct AuraId(pub(crate) u8);
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CounterId(pub(crate) u8);

/// The main target is 0.
pub(crate) type Target = u8;

impl SpellId {
    /// The remainder spares each access a bounds check.
    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % SPELLS_MAX
    }

    /// How the buffer names it, where 0 is no spell.
    pub(crate) fn code(self) -> f64 {
        f64::from(self.0) + 1.0
    }
}

impl AuraId {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % AURAS_MAX
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct State {
    pub(crate) now: f64,
    pub(crate) end: f64,
    pub(crate) player: Player,
    pub(crate) stats: Stats,
    pub(crate) hit: Hit,
    pub(crate) resources: [Resource; RESOURCES_MAX],
    pub(crate) pets: [Pet; PETS_MAX],
    pub(crate) variables: [f64; VARIABLES_MAX],
    pub(crate) spells: [Spell; SPELLS_MAX],
    /// By target. The player's own auras share the main target's row.
    pub(crate) auras: [[Aura; AURAS_MAX]; TARGETS_MAX],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Player {
    pub(crate) gcd_ends_at: f64,
    /// The spell that is being cast or channelled.
    pub(crate) casting: f64,
    pub(crate) cast_ends_at: f64,
    pub(crate) cast_was_instant: f64,
    pub(crate) cast_cost: f64,
    pub(crate) is_in_combat: f64,
    /// Of a whole tick, for the one that is happening.
    pub(crate) tick_share: f64,
    pub(crate) previous: f64,
    pub(crate) previous_on_gcd: [f64; HISTORY],
    pub(crate) gcd_count: f64,
    pub(crate) swings_at: [f64; 2],
    /// Where a rotation leaves the length of a wait.
    pub(crate) wait_secs: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stats {
    pub(crate) primary: f64,
    pub(crate) health: f64,
    pub(crate) spell_power: f64,
    /// With the weapon's share.
    pub(crate) attack_power: f64,
    pub(crate) swing_damage: f64,
    pub(crate) swing_time: f64,
    pub(crate) crit_rating: f64,
    pub(crate) crit: f64,
    /// What haste multiplies times by.
    pub(crate) pace: f64,
    pub(crate) mastery_points: f64,
    pub(crate) versatility: f64,
    pub(crate) resource_gain: f64,
}

/// The hit that is being rolled, or has just landed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Hit {
    pub(crate) crit_chance: f64,
    pub(crate) multiplier: f64,
    pub(crate) spell_power: f64,
    /// A flag that travels from the roll to the landing.
    pub(crate) mark: f64,
    pub(crate) amount: f64,
    pub(crate) is_crit: f64,
    pub(crate) is_main: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Resource {
    pub(crate) amount: f64,
    pub(crate) max: f64,
    pub(crate) per_second: f64,
    pub(crate) settled_at: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pet {
    pub(crate) count: f64,
    pub(crate) leaves_at: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spell {
    /// When it has a charge.
    pub(crate) ready_at: f64,
    /// When it has all of them. With `recharge` this gives the charges at any time, and needs no event.
    pub(crate) full_at: f64,
    pub(crate) recharge: f64,
    /// The short pause between two charges.
    pub(crate) locked_until: f64,
    pub(crate) cast_time: f64,
    pub(crate) gcd: f64,
    pub(crate) cost: f64,
    pub(crate) used_at: f64,
    /// The player's `gcd_count` when it was last used off the global cooldown.
    pub(crate) off_gcd_count: f64,
    pub(crate) in_flight: f64,
    pub(crate) first_lands_at: f64,
    pub(crate) last_lands_at: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Aura {
    pub(crate) stacks: f64,
    /// What its effects are multiplied by: the stacks, or 1 where those are only charges.
    pub(crate) strength: f64,
    pub(crate) applied_at: f64,
    pub(crate) expires_at: f64,
    pub(crate) ended_at: f64,
    /// The time of its pending expiry event, which a refresh leaves in the queue.
    pub(crate) checked_at: f64,
    pub(crate) period: f64,
    pub(crate) ticks_at: f64,
    /// A rolling aura's tick, or else the multiplier that was frozen when it was applied.
    pub(crate) value: f64,
    /// When the player notices the newest stacks, and the `older_stacks` beneath them.
    pub(crate) noticed_at: f64,
    pub(crate) older_noticed_at: f64,
    pub(crate) older_stacks: f64,
    /// In the first row only: how many targets have it.
    pub(crate) holders: f64,
}

/// A float's position in the buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Word(pub(crate) u32);

pub(crate) const WORDS_PER_TARGET: u32 = (size_of::<[Aura; AURAS_MAX]>() / size_of::<f64>()) as u32;

/// The word of a field of [`State`], as in `word!(stats.crit)` or `word!(auras[index]: Aura.stacks)`.
macro_rules! word {
    (variables[$index:expr]) => {
        $crate::state::Word((std::mem::offset_of!($crate::state::State, variables) / 8 + $index) as u32)
    };
    ($list:ident[$index:expr]: $item:ident.$field:ident) => {{
        use $crate::state::{State, Word, $item};
        let item = std::mem::offset_of!(State, $list) + $index * size_of::<$item>();
        Word(((item + std::mem::offset_of!($item, $field)) / 8) as u32)
    }};
    ($($path:ident).+) => {
        $crate::state::Word((std::mem::offset_of!($crate::state::State, $($path).+) / 8) as u32)
    };
}
pub(crate) use word;

impl State {
    pub(crate) fn words(&self) -> &[f64] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    pub(crate) fn words_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

/// Drops a time's fraction of a millisecond, as the game does. Anything below 0, or no number, gives 0.
pub(crate) fn whole(millis: f64) -> f64 {
    f64::from(millis as u32)
}
