//! The effects that a character can have, and what they do to each figure of a spell.

use muster_engine_core::InputError;

use super::at;
use crate::data::{Effect, SpellData, aura_type};
use crate::manifest::schema::{Aura, Boost};
use crate::rotation::Scope;
use crate::state::{AuraId, State, Target, WORDS_PER_TARGET, Word, word};

/// What an effect's value is multiplied by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Source {
    Passive,
    Mastery,
    Aura { id: AuraId, is_on_target: bool },
}

/// An effect whose value has been settled for this character.
pub(super) struct Held {
    pub(super) source: Source,
    pub(super) family: u32,
    pub(super) effect: Effect,
    /// A manifest's own bonus names its spells, where the game's data has flags. Empty is all.
    pub(super) spells: Option<Vec<String>>,
}

pub(super) struct Effects(pub(super) Vec<Held>);

/// A figure that auras change: (base + flat modifiers) × factor × each percent modifier.
#[derive(Debug, Clone)]
pub(crate) struct Scaled {
    pub(crate) base: f64,
    pub(super) factor: f64,
    flat: Vec<Modifier>,
    percent: Vec<Modifier>,
}

#[derive(Debug, Clone, Copy)]
struct Modifier {
    word: Word,
    /// How far apart two targets' words are, or 0 for the player's own.
    stride: u32,
    amount: f64,
    source: Source,
}

impl Effects {
    pub(super) fn gather(scope: &Scope<'_>, passives: &[u32]) -> Result<Self, InputError> {
        let manifest = &scope.settings.spec.manifest;
        let mut effects = Self(Vec::new());
        for &id in passives {
            effects.add(scope, id, Source::Passive, &Aura::default()).map_err(at(&["passives"]))?;
        }
        for &id in &manifest.mastery {
            effects.add(scope, id, Source::Mastery, &Aura::default()).map_err(at(&["mastery"]))?;
        }
        for ((name, aura), id) in manifest.auras.iter().zip(0..) {
            let source = Source::Aura { id: AuraId(id), is_on_target: aura.on_target };
            let mut add = || {
                if !scope.holds(&aura.known)? {
                    return Ok(());
                }
                aura.id.map_or(Ok(()), |id| effects.add(scope, id, source, aura))?;
                for grant in aura.grants.iter().filter(|grant| grant.boost == Boost::Damage) {
                    let effect = Effect { value: scope.number(&grant.amount)?, ..Effect::default() };
                    effects.0.push(Held { source, family: 0, effect, spells: Some(grant.spells.clone()) });
                }
                Ok(())
            };
            add().map_err(at(&["auras", name]))?;
        }
        Ok(effects)
    }

    fn add(&mut self, scope: &Scope<'_>, id: u32, source: Source, written: &Aura) -> Result<(), String> {
        let spell = scope.data.spell(id)?;
        let value = scope.optional(&written.value)?;
        let counts =
            |effect: &&Effect| written.effects.as_ref().is_none_or(|only| only.contains(&effect.number));
        for effect in spell.effects.iter().filter(|effect| effect.aura != 0).filter(counts) {
            // A mastery's effects keep their worth for each point where others keep spell power.
            let own =
                if source == Source::Mastery { effect.spell_power } else { scope.data.value(&spell, effect) };
            let effect = Effect { value: value.unwrap_or(own), ..effect.clone() };
            self.0.push(Held { source, family: spell.family, effect, spells: None });
        }
        Ok(())
    }

    pub(super) fn of_type(&self, aura: u32) -> impl Iterator<Item = &Held> {
        self.0.iter().filter(move |held| held.effect.aura == aura)
    }

    /// Those of one type that reach any of a spell's records, each once.
    pub(super) fn reaching<'a>(
        &'a self,
        aura: u32,
        records: &'a [&SpellData],
    ) -> impl Iterator<Item = &'a Held> {
        self.of_type(aura)
            .filter(|held| records.iter().any(|record| held.effect.reaches(held.family, record)))
    }

    /// `unit` is what one point of a flat modifier is worth.
    pub(super) fn scaled(&self, records: &[&SpellData], operation: i64, base: f64, unit: f64) -> Scaled {
        let mut scaled = Scaled::fixed(base);
        let about_it = |held: &&Held| held.effect.misc[0] == operation;
        self.reaching(aura_type::FLAT_MODIFIER, records)
            .filter(about_it)
            .for_each(|held| scaled.add(held, unit));
        self.reaching(aura_type::PERCENT_MODIFIER, records)
            .filter(about_it)
            .for_each(|held| scaled.multiply(held));
        scaled
    }
}

impl Scaled {
    pub(super) fn fixed(base: f64) -> Self {
        Self { base, factor: 1.0, flat: Vec::new(), percent: Vec::new() }
    }

    pub(super) fn add(&mut self, held: &Held, unit: f64) {
        match Modifier::new(held, unit) {
            Ok(modifier) => self.flat.push(modifier),
            Err(amount) => self.base += amount,
        }
    }

    pub(super) fn multiply(&mut self, held: &Held) {
        match Modifier::new(held, 0.01) {
            Ok(modifier) => self.percent.push(modifier),
            Err(share) => self.factor *= 1.0 + share,
        }
    }

    /// With no aura up.
    pub(super) fn at_rest(&self) -> f64 {
        self.base * self.factor
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.flat.is_empty() && self.percent.is_empty()
    }

    pub(super) fn depends_on(&self, aura: AuraId) -> bool {
        self.flat.iter().chain(&self.percent).any(|modifier| modifier.is_from(&[aura]))
    }

    /// Takes out the percent modifiers of these auras, as a figure of their own.
    pub(super) fn split_off(&mut self, auras: &[AuraId]) -> Self {
        Self {
            percent: self.percent.extract_if(.., |modifier| modifier.is_from(auras)).collect(),
            ..Self::fixed(1.0)
        }
    }

    /// With `more` added to its base.
    #[inline]
    pub(crate) fn now(&self, state: &State, target: Target, more: f64) -> f64 {
        let worth = |modifier: &Modifier| {
            state.words()[(modifier.word.0 + modifier.stride * u32::from(target)) as usize] * modifier.amount
        };
        let sum = self.flat.iter().fold(self.base + more, |sum, modifier| sum + worth(modifier));
        self.percent.iter().fold(sum * self.factor, |product, modifier| product * (1.0 + worth(modifier)))
    }
}

impl Modifier {
    /// An effect that never changes gives its amount instead.
    fn new(held: &Held, unit: f64) -> Result<Self, f64> {
        let amount = held.effect.value * unit;
        let (word, stride) = match held.source {
            Source::Mastery if amount != 0.0 => (word!(stats.mastery_points), 0),
            Source::Aura { id, is_on_target } if amount != 0.0 => {
                (word!(auras[id.index()]: Aura.strength), if is_on_target { WORDS_PER_TARGET } else { 0 })
            }
            _ => return Err(amount),
        };
        Ok(Self { word, stride, amount, source: held.source })
    }

    fn is_from(&self, auras: &[AuraId]) -> bool {
        matches!(self.source, Source::Aura { id, .. } if auras.contains(&id))
    }
}
