//! A plan: one character's spells, auras and rotation, with all that is fixed worked out before the pull.

mod auras;
mod character;
mod modifiers;
mod spells;
mod steps;

use muster_engine_core::InputError;

pub(crate) use self::auras::AuraPlan;
pub(crate) use self::character::{BOOSTS, Character, PetPlan, ResourcePlan};
use self::modifiers::Effects;
pub(crate) use self::spells::{Damage, SpellPlan};
pub(crate) use self::steps::{Amount, Gate, Step, Steps, Timing, Verb};
use crate::data::{Equipment, Gaps, Resolver, equip};
use crate::gear::TEMPORARY_ENCHANT;
use crate::manifest::schema::Formula;
use crate::rotation::{Bound, Mode, Operation, Program, Scope};
use crate::settings::Settings;
use crate::state::SpellId;

pub(crate) const FULL_GCD: f64 = 1500.0;
pub(crate) const SHORTEST_GCD: f64 = 750.0;
/// How much of its duration a refreshed aura may carry over.
pub(crate) const PANDEMIC_SHARE: f64 = 0.3;

/// Its lists follow the manifest's order, and hold what the character lacks too.
pub(crate) struct Plan {
    pub(crate) targets: u8,
    pub(crate) character: Character,
    pub(crate) resources: Vec<ResourcePlan>,
    pub(crate) has_varying_resources: bool,
    pub(crate) spells: Vec<SpellPlan>,
    pub(crate) auras: Vec<AuraPlan>,
    pub(crate) pets: Vec<PetPlan>,
    pub(crate) swings: Vec<SpellId>,
    pub(crate) steps: Vec<Step>,
    pub(crate) on_pull: Steps,
    pub(crate) rotation: Bound,
    /// For each of [`Mode::ALL`]: the lowered rotation, and what it can choose.
    pub(crate) programs: [Program; 3],
    pub(crate) choices: [Choices; 3],
    /// One for each line.
    pub(crate) precombat: Vec<Program>,
    pub(crate) gaps: Gaps,
}

/// What a rotation can choose in one mode.
pub(crate) struct Choices {
    pub(crate) spells: Vec<SpellId>,
    /// It can cancel a cast or an aura, for which no cooldown has to end.
    pub(crate) can_cancel: bool,
}

/// Places a mistake in the manifest.
fn at<'a>(keys: &'a [&'a str]) -> impl Fn(String) -> InputError + 'a {
    move |message| InputError::new(message).under(keys).under(&["model", "manifest"])
}

impl Plan {
    pub(crate) fn new(settings: &Settings, mut data: Resolver<'_>) -> Result<Self, InputError> {
        let passives = passives(&Scope::new(settings, &data)).map_err(at(&["passives"]))?;
        data.learn(&passives).map_err(at(&["passives"]))?;
        let scope = Scope::new(settings, &data);
        let spec = &settings.spec;

        let effects = Effects::gather(&scope, &passives)?;
        let mut spells = spells::all(&scope, &effects)?;
        let mut auras = auras::all(&scope, &spells)?;
        let pets = character::pets(&scope).map_err(at(&["pets"]))?;

        let scope = scope.with(&spells, &auras, &[]);
        let resources = character::resources(&scope).map_err(at(&["resources"]))?;
        let read_by_resources = scope.named_auras.get();
        let scope = scope.with(&spells, &auras, &resources);
        let mut character = Character::new(&scope, &effects).map_err(at(&[]))?;
        let steps = steps::Builder::new(&scope).finish()?;
        let in_rotation = |error: InputError| error.under(&["model", "rotation"]);
        let rotation = settings.rotation.bind(&scope).map_err(in_rotation)?;
        let lower = |lines: &[u32], mode| {
            rotation.lower(lines, mode, false).map_err(|why| in_rotation(InputError::new(why)))
        };
        let [free, on_gcd, casting] = Mode::ALL.map(|mode| lower(&rotation.main, mode));
        let precombat =
            rotation.precombat.iter().map(|&line| lower(&[line], Mode::Free)).collect::<Result<_, _>>()?;

        let watched = scope.watched.get();
        for (spell, own) in spells.iter_mut().zip(steps.of_spells) {
            [spell.on_cast, spell.on_land, spell.before_hit, spell.on_hit] = own;
        }
        for (aura, own) in auras.iter_mut().zip(steps.of_auras) {
            [aura.on_tick, aura.on_expire, aura.on_end] = own;
            aura.is_watched = watched >> aura.id.index() & 1 == 1;
            aura.changes_stats = read_by_resources >> aura.id.index() & 1 == 1
                || character.boosts.iter().any(|boost| boost.aura == Some(aura.id));
        }
        let Equipment { stats, mut gaps } = equip(settings, data.pack);
        gaps.borrowed_spells = data.borrowed_spells();
        character.gear = stats;
        Ok(Self {
            targets: settings.fight.targets,
            character,
            has_varying_resources: resources.iter().any(ResourcePlan::varies),
            resources,
            spells,
            auras,
            pets,
            swings: spec.manifest.swings.iter().filter_map(|name| spec.spell(name)).collect(),
            steps: steps.all,
            on_pull: steps.on_pull,
            programs: [free?, on_gcd?, casting?],
            choices: Mode::ALL.map(|mode| Choices::new(&rotation, mode)),
            precombat,
            rotation,
            gaps,
        })
    }

    /// As in SimC, a consumable counts only once an action takes it.
    pub(crate) fn unused_consumables(&self, settings: &Settings) -> Vec<String> {
        let is_taken = |kind: &str| {
            settings
                .spec
                .spell(kind)
                .is_some_and(|spell| self.choices[Mode::Free as usize].spells.contains(&spell))
        };
        let named = settings.consumables.named.iter();
        let unused = named.filter(|&&kind| kind != TEMPORARY_ENCHANT && !is_taken(kind));
        unused
            .map(|kind| format!("the `{kind}` does nothing: no action takes it, or it has no stat of use"))
            .collect()
    }
}

fn passives(scope: &Scope<'_>) -> Result<Vec<u32>, String> {
    let manifest = &scope.settings.spec.manifest;
    let mut passives = manifest.passives.clone();
    passives.extend(scope.settings.talents.iter().filter_map(|talent| manifest.talents[talent].id));
    for passive in &manifest.passives_if {
        passives.extend((scope.number(&passive.r#if)? != 0.0).then_some(passive.id));
    }
    Ok(passives)
}

impl Choices {
    fn new(rotation: &Bound, mode: Mode) -> Self {
        let deeds = || rotation.lines.iter().filter(|line| mode.allows(line)).map(|line| &line.operation);
        let mut spells: Vec<_> = deeds().filter_map(Operation::spell).collect();
        spells.sort_by_key(|spell| spell.0);
        spells.dedup();
        Self {
            spells,
            can_cancel: deeds()
                .any(|operation| matches!(operation, Operation::CancelCast | Operation::CancelAura(_))),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.spells.is_empty() && !self.can_cancel
    }
}

/// A time that a manifest gives in seconds.
fn millis(scope: &Scope<'_>, secs: &Option<Formula>) -> Result<Option<f64>, String> {
    Ok(scope.optional(secs)?.map(|secs| libm::round(1000.0 * secs)))
}
