//! Looks names up for one character.

use std::cell::Cell;

use muster_engine_core::suggestion;

use super::expression::parse;
use super::fields::{self, AURA, FIGHT, Fields, PET, RESOURCE, SPELL};
use super::term::Term::{self, Fixed, Load};
use super::tree::{Expression, Test};
use crate::data::Resolver;
use crate::gear::CONSUMABLES;
use crate::manifest::schema::Formula;
use crate::manifest::{position, unknown};
use crate::plan::{AuraPlan, ResourcePlan, SpellPlan};
use crate::settings::Settings;
use crate::state::{HISTORY, Word, word};

/// How deep a manifest's expressions may refer to each other.
const EXPANSIONS_MAX: usize = 3;
/// Expressions that refer to others multiply, so the parts of all of them are counted.
const TERMS_MAX: usize = 200_000;
const NO_EVENT_SECS: f64 = 1e9;

/// The lists are empty while their own figures are worked out.
pub(crate) struct Scope<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) data: &'a Resolver<'a>,
    pub(crate) spells: &'a [SpellPlan],
    pub(crate) auras: &'a [AuraPlan],
    pub(crate) resources: &'a [ResourcePlan],
    /// A bit for each aura that something reacts to. No other needs a reaction time drawn.
    pub(crate) watched: Cell<u64>,
    /// A bit for each aura that has been read so far.
    pub(crate) named_auras: Cell<u64>,
    pub(crate) has_read_resource: Cell<bool>,
    /// Every covenant reads as not chosen.
    pub(super) hides_covenant: Cell<bool>,
    terms: Cell<usize>,
}

/// Where an expression stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    /// The spell that bare names such as `cast_time` are about.
    pub(super) spell: Option<&'a str>,
    pub(super) variables: &'a [&'a str],
    pub(super) expansions: usize,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(settings: &'a Settings, data: &'a Resolver<'a>) -> Self {
        Self {
            settings,
            data,
            spells: &[],
            auras: &[],
            resources: &[],
            watched: Cell::new(0),
            named_auras: Cell::new(0),
            has_read_resource: Cell::new(false),
            hides_covenant: Cell::new(false),
            terms: Cell::new(0),
        }
    }

    pub(crate) fn with(
        self,
        spells: &'a [SpellPlan],
        auras: &'a [AuraPlan],
        resources: &'a [ResourcePlan],
    ) -> Self {
        Self { spells, auras, resources, ..self }
    }

    pub(crate) fn formula(&self, formula: &Formula) -> Result<Term, String> {
        self.expand(formula, Place::default())
    }

    /// A formula that cannot change during a fight.
    pub(crate) fn number(&self, formula: &Formula) -> Result<f64, String> {
        let number =
            self.formula(formula)?.fixed().ok_or("this figure cannot depend on the state of the fight")?;
        if number.is_finite() { Ok(number) } else { Err(format!("this figure comes to {number}")) }
    }

    pub(crate) fn optional(&self, formula: &Option<Formula>) -> Result<Option<f64>, String> {
        formula.as_ref().map(|formula| self.number(formula)).transpose()
    }

    /// True if there is no condition.
    pub(crate) fn holds(&self, condition: &Option<Formula>) -> Result<bool, String> {
        Ok(self.optional(condition)? != Some(0.0))
    }

    fn expand(&self, formula: &Formula, place: Place<'_>) -> Result<Term, String> {
        match formula {
            Formula::Number(number) => Ok(Fixed(*number)),
            Formula::Text(text) => self.term(&parse(text)?, place),
        }
    }

    pub(super) fn term(&self, expression: &Expression, place: Place<'_>) -> Result<Term, String> {
        if self.terms.replace(self.terms.get() + 1) > TERMS_MAX {
            return Err(format!("written out in full, the expressions have over {TERMS_MAX} parts"));
        }
        let term = |expression| self.term(expression, place);
        Ok(match expression {
            Expression::Number(number) => Fixed(*number),
            Expression::Read(name) => self.read(name, place)?,
            Expression::Unary(operator, operand) => Term::unary(*operator, term(operand)?),
            Expression::Binary(operator, operands) => {
                Term::binary(*operator, term(&operands[0])?, term(&operands[1])?)
            }
            Expression::If(parts) => term(&parts[0])?.choose(term(&parts[1])?, term(&parts[2])?),
        })
    }

    #[inline(never)]
    fn read(&self, name: &str, place: Place<'_>) -> Result<Term, String> {
        let manifest = &self.settings.spec.manifest;
        if let Some(figure) = name.strip_prefix('$') {
            return self.data.figure(figure).map(Fixed);
        }
        if let Some(formula) = manifest.expressions.get(name) {
            if place.expansions == EXPANSIONS_MAX {
                return Err(format!(
                    "`{name}`: expressions may refer to each other {EXPANSIONS_MAX} deep at most"
                ));
            }
            return self.expand(formula, Place { expansions: place.expansions + 1, ..place });
        }
        if let Some(counter) = manifest.counters.iter().position(|counter| counter == name) {
            return Ok(Load(word!(variables[counter])));
        }
        if let Some(own) = place.spell {
            if self.settings.spec.aura(own).is_some() && field_named(AURA, name).is_some() {
                return self.aura(own, name);
            }
            if field_named(SPELL, name).is_some() {
                return self.spell(own, name);
            }
        }

        let parts: Vec<_> = name.split('.').collect();
        if let Some(fixed) = self.character(&parts)? {
            return Ok(Fixed(fixed));
        }
        let resource = self.resources.iter().find(|resource| resource.name == parts[0]);
        self.has_read_resource.set(self.has_read_resource.get() || resource.is_some());
        match (&parts[..], resource) {
            (["buff" | "debuff" | "dot", aura, field] | ["target", "debuff" | "dot", aura, field], _) => {
                self.aura(aura, field)
            }
            (["bloodlust_time"], _) => Ok(fields::bloodlust_secs(&self.settings.fight)),
            (["active_dot", aura], _) => self.aura(aura, "holders"),
            (["cooldown" | "action", spell, field], _) => self.spell(spell, field),
            (["spell_targets", spell], _) if self.settings.spec.lacks(spell) => {
                Ok(Fixed(self.settings.fight.targets.into()))
            }
            (["spell_targets", spell], _) => self.spell(spell, "spell_targets"),
            (["prev", spell], _) => self.was(word!(player.previous), spell),
            (["prev_gcd", back, spell], _) => {
                let back = back.parse::<u32>().ok().filter(|back| (1..=HISTORY as u32).contains(back));
                let back = back.ok_or_else(|| format!("`prev_gcd` looks back from 1 to {HISTORY} casts"))?;
                self.was(Word(word!(player.previous_on_gcd).0 + back - 1), spell)
            }
            (["prev_off_gcd", spell], _) => {
                Ok(self.known_spell(spell)?.map_or(Fixed(0.0), fields::was_used_off_gcd))
            }
            (["variable", variable], _) => self.variable(variable, place).map(Load),
            (["pet", pet, field], _) => {
                let pet = position(&manifest.pets, pet).ok_or_else(|| unknown("pet", pet, &manifest.pets))?;
                Ok(find(PET, field)?(&pet.into()))
            }
            (["target", field], _)
                if let Some(Ok(percent)) = field.strip_prefix("time_to_pct_").map(str::parse) =>
            {
                Ok(fields::secs_to_health(percent))
            }
            ([_], Some(resource)) => Ok(find(RESOURCE, "current")?(resource)),
            ([_, field], Some(resource)) => Ok(find(RESOURCE, field)?(resource)),
            _ => Ok(find(FIGHT, name)?(&())),
        }
    }

    /// What is settled before the pull.
    fn character(&self, parts: &[&str]) -> Result<Option<f64>, String> {
        let settings = self.settings;
        let manifest = &self.settings.spec.manifest;
        Ok(Some(match *parts {
            ["talent", talent] | ["talent", talent, "enabled" | "rank"] => {
                manifest.talents.get(talent).ok_or_else(|| unknown("talent", talent, &manifest.talents))?;
                settings.talents.contains(talent).into()
            }
            ["race", race] => (settings.race.as_deref() == Some(race)).into(),
            ["covenant", _, ..] if self.hides_covenant.get() => 0.0,
            ["covenant", covenant, ..] => (settings.covenant.as_deref() == Some(covenant)).into(),
            ["runeforge", runeforge, ..] => {
                let is_worn = |bonus| settings.gear.items.iter().any(|item| item.bonus_ids.contains(bonus));
                manifest.runeforges.get(runeforge).is_some_and(is_worn).into()
            }
            [
                "soulbind" | "conduit" | "azerite" | "essence" | "equipped" | "set_bonus" | "trinket",
                _,
                ..,
            ] => 0.0,
            ["raid_event", _, "in"] => NO_EVENT_SECS,
            ["raid_event", _, _] => 0.0,
            ["raid", buff] => settings.fight.has(buff)?.into(),
            ["consumable", kind] if CONSUMABLES.contains(&kind) => {
                settings.consumables.amount(kind, settings.spec.primary())
            }
            ["wears_full_armor"] => settings.gear.has_full_armor().into(),
            ["active_enemies" | "desired_targets"] => settings.fight.targets.into(),
            ["level"] => self.data.level(),
            ["target", "level"] => self.data.level() + 3.0,
            ["distance"] | ["target", "distance"] => settings.distance(),
            ["base_mana"] => self.data.class(manifest)?.mana,
            _ => return Ok(None),
        }))
    }

    pub(super) fn variable(&self, name: &str, place: Place<'_>) -> Result<Word, String> {
        let found = place.variables.iter().position(|known| *known == name);
        let hint = || suggestion(name, place.variables.iter().copied());
        let index = found.ok_or_else(|| format!("there is no variable `{name}`{}", hint()))?;
        Ok(word!(variables[self.settings.spec.manifest.counters.len() + index]))
    }

    pub(super) fn aura(&self, name: &str, field: &str) -> Result<Term, String> {
        let spec = &self.settings.spec;
        let aura = match spec.aura(name) {
            Some(id) => Some(self.auras.get(id.index()).ok_or("this figure cannot depend on an aura")?),
            None if spec.lacks(name) => None,
            None => return Err(unknown("aura", name, &spec.manifest.auras)),
        };
        let read = find(AURA, field)?;
        let Some(aura) = aura.filter(|aura| aura.is_known) else {
            return Ok(matches!(field, "down" | "max_stack" | "refreshable").into());
        };
        self.watched.set(self.watched.get() | u64::from(field == "react") << aura.id.index());
        self.named_auras.set(self.named_auras.get() | 1 << aura.id.index());
        Ok(read(aura))
    }

    fn spell(&self, name: &str, field: &str) -> Result<Term, String> {
        match self.known_spell(name)? {
            Some(spell @ SpellPlan { channel: Some(channel), .. }) if field == "execute_time" => {
                Ok(fields::channel_secs(spell, &self.auras[channel.index()]))
            }
            Some(spell) => Ok(find(SPELL, field)?(spell)),
            None => Ok(matches!(field, "ready" | "up").into()),
        }
    }

    fn was(&self, word: Word, spell: &str) -> Result<Term, String> {
        Ok(self.known_spell(spell)?.map_or(Fixed(0.0), |spell| Load(word).is(Test::Equal, spell.id.code())))
    }

    /// None if the character lacks it.
    pub(super) fn known_spell(&self, name: &str) -> Result<Option<&'a SpellPlan>, String> {
        let spec = &self.settings.spec;
        match spec.spell(name) {
            Some(id) => {
                let spell = self.spells.get(id.index()).ok_or("this figure cannot depend on a spell")?;
                Ok(spell.is_known.then_some(spell))
            }
            None if spec.lacks(name) => Ok(None),
            None => Err(unknown("action", name, &spec.manifest.spells)),
        }
    }
}

fn field_named<T>(fields: Fields<T>, name: &str) -> Option<fn(&T) -> Term> {
    let found = fields.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
    found.map(|&(_, read)| read)
}

/// For a name that must exist: working out the suggestion is slow.
fn find<T>(fields: Fields<T>, name: &str) -> Result<fn(&T) -> Term, String> {
    let known = || fields.iter().flat_map(|(names, _)| names.split(' '));
    field_named(fields, name).ok_or_else(|| format!("unknown name `{name}`{}", suggestion(name, known())))
}
