//! A manifest's steps, with every name looked up, and without those that cannot happen to this character.

use std::ops::Range;

use muster_engine_core::InputError;

use super::{at, millis};
use crate::hooks::Hook;
use crate::manifest::position;
use crate::manifest::schema::{self, Formula, Raise, Trigger};
use crate::rotation::{Reading, Scope, Term};
use crate::state::{AuraId, SpellId};

/// Shared steps are written out for each of their spells.
const STEPS_MAX: usize = 10_000;

/// A run of [`Plan::steps`](super::Plan::steps).
pub(crate) type Steps = Range<usize>;

#[derive(Clone)]
pub(crate) struct Amount {
    pub(crate) reading: Reading,
    term: Box<Term>,
}

pub(crate) struct Step {
    pub(crate) verb: Verb,
    pub(crate) amount: Amount,
    pub(crate) gate: Option<Gate>,
    pub(crate) timing: Option<Box<Timing>>,
    pub(crate) is_on_others: bool,
}

/// In seconds. It ends with `times` or `lasting`, whichever comes first.
pub(crate) struct Timing {
    pub(crate) after: Amount,
    /// Read afresh each time.
    pub(crate) every: Amount,
    pub(crate) times: Amount,
    pub(crate) lasting: Amount,
}

pub(crate) struct Gate {
    pub(crate) condition: Option<Reading>,
    /// In percent.
    pub(crate) chance: Option<Amount>,
    pub(crate) per_minute: Option<Amount>,
    pub(crate) cooldown: f64,
}

#[repr(u8)]
pub(crate) enum Verb {
    Cast(SpellId),
    Reduce(SpellId),
    Reset(SpellId),
    Restart(SpellId),
    Apply {
        aura: AuraId,
        duration: Option<Amount>,
        is_expected: bool,
    },
    Consume(AuraId),
    Remove(AuraId),
    Extend(AuraId),
    Stack(AuraId),
    Feed(AuraId),
    Gain(usize),
    Summon(usize),
    Set(usize),
    Raise(Raise),
    Hook(Hook),
    /// Brings the resources up to date for the steps that read them.
    Settle,
}

impl Amount {
    pub(super) fn new(term: Term) -> Result<Self, String> {
        Ok(Self { reading: Reading::new(&term)?, term: term.into() })
    }

    pub(super) fn fixed(value: f64) -> Self {
        Self { reading: Reading::Fixed(value), term: Term::Fixed(value).into() }
    }

    pub(crate) fn term(&self) -> Term {
        (*self.term).clone()
    }
}

#[derive(Default)]
pub(super) struct Built {
    pub(super) all: Vec<Step>,
    /// On cast, on landing, before a hit and on a hit.
    pub(super) of_spells: Vec<[Steps; 4]>,
    /// On a tick, on expiry and at any end.
    pub(super) of_auras: Vec<[Steps; 3]>,
    pub(super) on_pull: Steps,
}

pub(super) struct Builder<'a> {
    scope: &'a Scope<'a>,
    built: Built,
}

impl<'a> Builder<'a> {
    pub(super) fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, built: Built::default() }
    }

    pub(super) fn finish(mut self) -> Result<Built, InputError> {
        let scope = self.scope;
        let manifest = &self.scope.settings.spec.manifest;
        for ((name, spell), plan) in manifest.spells.iter().zip(scope.spells) {
            let shared = |list: fn(&Trigger) -> &Vec<schema::Step>| {
                manifest.triggers.iter().filter(|trigger| trigger.spells.contains(name)).flat_map(list)
            };
            let own = [
                self.list(plan.is_known, spell.on_cast.iter().chain(shared(|trigger| &trigger.on_cast))),
                self.list(plan.is_known, &spell.on_land),
                self.list(
                    plan.is_known,
                    spell.before_hit.iter().chain(shared(|trigger| &trigger.before_hit)),
                ),
                self.list(plan.is_known, spell.on_hit.iter().chain(shared(|trigger| &trigger.on_hit))),
            ];
            let [a, b, c, d] = own.map(|steps| steps.map_err(at(&["spells", name])));
            self.built.of_spells.push([a?, b?, c?, d?]);
        }
        for ((name, aura), plan) in manifest.auras.iter().zip(scope.auras) {
            let [a, b, c] = [&aura.on_tick, &aura.on_expire, &aura.on_end]
                .map(|steps| self.list(plan.is_known, steps).map_err(at(&["auras", name])));
            self.built.of_auras.push([a?, b?, c?]);
        }
        self.built.on_pull = self.list(true, &manifest.on_pull).map_err(at(&["on_pull"]))?;
        Ok(self.built)
    }

    fn list<'b>(
        &mut self,
        is_known: bool,
        written: impl IntoIterator<Item = &'b schema::Step>,
    ) -> Result<Steps, String> {
        let start = self.built.all.len();
        let mut has_settled = false;
        for step in written.into_iter().filter(|_| is_known) {
            self.scope.has_read_resource.set(false);
            let Some(step) = self.step(step)? else { continue };
            if self.scope.has_read_resource.get() && !std::mem::replace(&mut has_settled, true) {
                let amount = Amount::fixed(0.0);
                self.built.all.push(Step {
                    verb: Verb::Settle,
                    amount,
                    gate: None,
                    timing: None,
                    is_on_others: false,
                });
            }
            self.built.all.push(step);
        }
        if self.built.all.len() > STEPS_MAX {
            return Err(format!("with its triggers written out, the manifest has over {STEPS_MAX} steps"));
        }
        Ok(start..self.built.all.len())
    }

    fn step(&self, written: &schema::Step) -> Result<Option<Step>, String> {
        let condition =
            written.r#if.as_ref().map_or(Ok(true.into()), |condition| self.scope.formula(condition))?;
        if condition.fixed() == Some(0.0) {
            return Ok(None);
        }
        let Some(verb) = self.verb(written)? else { return Ok(None) };
        let gate = Gate {
            condition: condition.fixed().is_none().then(|| Reading::new(&condition)).transpose()?,
            chance: self.amount(&written.chance)?,
            per_minute: self.amount(&written.per_minute)?,
            cooldown: millis(self.scope, &written.cooldown)?.unwrap_or(0.0),
        };
        let is_gated = gate.condition.is_some()
            || gate.chance.is_some()
            || gate.per_minute.is_some()
            || gate.cooldown > 0.0;
        let or = |formula, default| Ok::<_, String>(self.amount(formula)?.unwrap_or(Amount::fixed(default)));
        let timing = Timing {
            after: or(&written.after, 0.0)?,
            every: or(&written.every, 0.0)?,
            times: or(&written.times, if written.lasting.is_some() { f64::INFINITY } else { 1.0 })?,
            lasting: or(&written.lasting, f64::INFINITY)?,
        };
        let is_timed = written.after.is_some() || written.times.is_some() || written.lasting.is_some();
        Ok(Some(Step {
            verb,
            amount: or(&written.amount, 1.0)?,
            gate: is_gated.then_some(gate),
            timing: is_timed.then(|| Box::new(timing)),
            is_on_others: written.on_others,
        }))
    }

    fn amount(&self, formula: &Option<Formula>) -> Result<Option<Amount>, String> {
        formula.as_ref().map(|formula| Amount::new(self.scope.formula(formula)?)).transpose()
    }

    /// None if the character lacks what it is about.
    fn verb(&self, written: &schema::Step) -> Result<Option<Verb>, String> {
        let scope = self.scope;
        let spec = &self.scope.settings.spec;
        let spell =
            |name: &Option<String>| spec.spell(name.as_ref()?).filter(|id| scope.spells[id.index()].is_known);
        let aura =
            |name: &Option<String>| spec.aura(name.as_ref()?).filter(|id| scope.auras[id.index()].is_known);
        if let Some(aura) = aura(&written.apply) {
            return Ok(Some(Verb::Apply {
                aura,
                duration: self.amount(&written.duration)?,
                is_expected: written.expected,
            }));
        }
        let manifest = &spec.manifest;
        let verbs = [
            spell(&written.cast).map(Verb::Cast),
            spell(&written.reduce).map(Verb::Reduce),
            spell(&written.reset).map(Verb::Reset),
            spell(&written.restart).map(Verb::Restart),
            aura(&written.consume).map(Verb::Consume),
            aura(&written.remove).map(Verb::Remove),
            aura(&written.extend).map(Verb::Extend),
            aura(&written.stack).map(Verb::Stack),
            aura(&written.feed).map(Verb::Feed),
            written
                .gain
                .as_ref()
                .and_then(|name| position(&manifest.resources, name))
                .map(|at| Verb::Gain(at.into())),
            written
                .summon
                .as_ref()
                .and_then(|name| position(&manifest.pets, name))
                .map(|at| Verb::Summon(at.into())),
            manifest.counters.iter().position(|name| Some(name) == written.set.as_ref()).map(Verb::Set),
            written.raise.map(Verb::Raise),
            spec.hooks
                .iter()
                .find(|(name, _)| Some(*name) == written.hook.as_deref())
                .map(|&(_, hook)| Verb::Hook(hook)),
        ];
        Ok(verbs.into_iter().flatten().next())
    }
}
