//! Binds a rotation to a character: checks every name, and drops the actions that the character lacks.

use muster_engine_core::{InputError, suggestion};

use super::bytecode::Skip;
use super::channel::Channelling;
use super::fields::{self, now};
use super::scope::{Place, Scope};
use super::term::Term;
use super::tree::{Action, Kind, MAIN, PRECOMBAT, Rotation, Test};
use crate::manifest::schema::Formula;
use crate::plan::SpellPlan;
use crate::state::{AuraId, SpellId, VARIABLES_MAX, Word, word};

const CALL_DEPTH_MAX: usize = 16;
const RETRY_SECS: f64 = 0.1;

#[derive(Default)]
pub(crate) struct Bound {
    pub(crate) lines: Vec<Line>,
    pub(super) lists: Vec<Vec<u32>>,
    pub(crate) main: Vec<u32>,
    pub(crate) precombat: Vec<u32>,
    /// The starting values of the state's variables.
    pub(crate) variables: Vec<f64>,
    pub(crate) unmodelled: Vec<String>,
    /// One of those is an ability of the character's covenant.
    misses_covenant: bool,
}

pub(crate) struct Line {
    pub(crate) operation: Operation,
    pub(super) tests: Vec<(Skip, Term)>,
    /// Where its own cooldown ends, and what to put there.
    pub(super) cooldown: Option<(Word, Term)>,
    pub(super) off_gcd: bool,
    pub(super) while_casting: bool,
    pub(crate) channelling: Option<Box<Channelling>>,
    pub(crate) place: String,
    pub(crate) text: String,
}

pub(crate) enum Operation {
    Cast(SpellId),
    Wait(Term),
    Set(Word, Term),
    Call(usize),
    Run(usize),
    CancelCast,
    CancelAura(AuraId),
}

impl Operation {
    pub(crate) fn spell(&self) -> Option<SpellId> {
        if let Self::Cast(spell) = *self { Some(spell) } else { None }
    }
}

pub(super) fn blame(list: &str, index: usize, text: &str, message: String) -> InputError {
    InputError::new(format!("action {} of the list `{list}`: {message}", index + 1)).quoting(text)
}

impl Rotation {
    pub(crate) fn bind(&self, scope: &Scope<'_>) -> Result<Bound, InputError> {
        let first = self.bind_once(scope)?;
        if !first.misses_covenant {
            return Ok(first);
        }
        // The rotation may wait for that ability for ever, so it is played as by a character with no covenant.
        scope.hides_covenant.set(true);
        let mut second = self.bind_once(scope)?;
        second.unmodelled.retain(|what| !first.unmodelled.contains(what));
        second.unmodelled = [first.unmodelled, second.unmodelled].concat();
        Ok(second)
    }

    fn bind_once(&self, scope: &Scope<'_>) -> Result<Bound, InputError> {
        if self.lists.get(MAIN).is_none_or(Vec::is_empty) {
            return Err(InputError::new("the rotation has no main list of `actions`"));
        }
        let mut variables = vec![0.0; scope.settings.spec.manifest.counters.len()];
        for (name, start) in &self.variables {
            let blame = |why: &str| InputError::new(format!("the `default` of the variable `{name}`: {why}"));
            let start = scope.term(start, Place::default()).map_err(|why| blame(&why))?;
            let start = start.fixed().filter(|start| start.is_finite());
            variables
                .push(start.ok_or_else(|| blame("it must be a number that is settled before the pull"))?);
        }
        if variables.len() > VARIABLES_MAX {
            return Err(InputError::new(too_many_variables()));
        }
        let names: Vec<_> = self.variables.keys().map(String::as_str).collect();
        let mut binder =
            Binder { rotation: self, scope, names: &names, bound: Bound { variables, ..Bound::default() } };
        for (name, actions) in &self.lists {
            let mut list = Vec::new();
            for (index, action) in actions.iter().enumerate() {
                let line = binder.line(action, actions.get(index + 1));
                if let Some(line) = line.map_err(|message| blame(name, index, &action.text, message))? {
                    list.push(binder.bound.lines.len() as u32);
                    binder.bound.lines.push(Line { place: format!("{name} {}", index + 1), ..line });
                }
            }
            match name.as_str() {
                MAIN => binder.bound.main = list.clone(),
                PRECOMBAT => binder.bound.precombat = list.clone(),
                _ => {}
            }
            binder.bound.lists.push(list);
        }
        let mut depths = vec![None; self.lists.len()];
        for list in 0..self.lists.len() {
            self.depth(&binder.bound, list, &mut Vec::new(), &mut depths).map_err(InputError::new)?;
        }
        binder.bound.find_rivals().map_err(InputError::new)?;
        Ok(binder.bound)
    }

    /// How deep the calls below a list go. `trail` holds the lists that led to it.
    fn depth(
        &self,
        bound: &Bound,
        list: usize,
        trail: &mut Vec<usize>,
        depths: &mut [Option<usize>],
    ) -> Result<usize, String> {
        if let Some(start) = trail.iter().position(|&caller| caller == list) {
            let names = trail[start..].iter().chain([&list]).filter_map(|&list| self.lists.keys().nth(list));
            return Err(format!(
                "lists call each other in a circle: {}",
                names.cloned().collect::<Vec<_>>().join(" → ")
            ));
        }
        if trail.len() + depths[list].unwrap_or(0) > CALL_DEPTH_MAX {
            return Err(format!("lists may call each other {CALL_DEPTH_MAX} deep at most"));
        }
        if let Some(depth) = depths[list] {
            return Ok(depth);
        }
        trail.push(list);
        let mut depth = 0;
        for &line in &bound.lists[list] {
            if let Operation::Call(called) | Operation::Run(called) = bound.lines[line as usize].operation {
                depth = depth.max(1 + self.depth(bound, called, trail, depths)?);
            }
        }
        trail.pop();
        Ok(*depths[list].insert(depth))
    }
}

fn all_hold(tests: &[(Skip, Term)]) -> Term {
    tests.iter().fold(true.into(), |all: Term, (_, test)| all.and(test.clone()))
}

fn too_many_variables() -> String {
    format!("there may be {VARIABLES_MAX} counters, variables and line cooldowns at most")
}

struct Binder<'a> {
    rotation: &'a Rotation,
    scope: &'a Scope<'a>,
    names: &'a [&'a str],
    bound: Bound,
}

impl<'a> Binder<'a> {
    /// None for an action that can never do anything.
    fn line(&mut self, action: &Action, next: Option<&Action>) -> Result<Option<Line>, String> {
        let scope = self.scope;
        let place = self.place(action);
        let term = |expression| scope.term(expression, place);
        let mut tests = Vec::new();
        let mut spell = None;
        let operation = match &action.kind {
            Kind::Cast(name) => {
                let Some(known) = self.castable(name, action)? else { return Ok(None) };
                spell = Some(known);
                tests.extend([
                    (Skip::Cooldown, fields::is_off_cooldown(known)),
                    (Skip::Cost, fields::is_affordable(known)),
                    (Skip::Requirement, self.requirement(known)?),
                ]);
                Operation::Cast(known.id)
            }
            Kind::Call(list) => Operation::Call(self.list(list)?),
            Kind::Run(list) => Operation::Run(self.list(list)?),
            Kind::Set(name, value) => {
                let word = scope.variable(name, place)?;
                let value = scope.term(value.as_ref().unwrap_or(&self.rotation.variables[name]), place)?;
                if !self.rotation.lists.values().flatten().any(|other| other.depends_on(name)) {
                    return Ok(None);
                }
                Operation::Set(word, value)
            }
            Kind::Wait(secs) => {
                tests.push((Skip::Requirement, term(secs)?.is(Test::Greater, 0.0)));
                Operation::Wait(term(secs)?)
            }
            Kind::WaitUntil(condition) => {
                tests.push((Skip::Requirement, !term(condition)?));
                Operation::Wait(RETRY_SECS.into())
            }
            Kind::PoolForNext => {
                tests.push((Skip::Requirement, self.lacks_only_its_cost(next)?));
                Operation::Wait(RETRY_SECS.into())
            }
            Kind::UseItem => return Ok(None),
            Kind::CancelCast => {
                tests.push((Skip::Requirement, Term::Load(word!(player.casting))));
                Operation::CancelCast
            }
            Kind::CancelAura(name) => {
                tests.push((Skip::Requirement, scope.aura(name, "up")?));
                let Some(aura) = scope.settings.spec.aura(name) else { return Ok(None) };
                Operation::CancelAura(aura)
            }
        };
        let cooldown = self.line_cooldown(action.line_cooldown_secs)?;
        tests.extend(
            cooldown.iter().map(|(word, _)| (Skip::LineCooldown, now().is(Test::AtLeast, Term::Load(*word)))),
        );
        tests.push((Skip::Condition, self.condition(action)?));
        if tests.iter().any(|(_, test)| test.fixed() == Some(0.0)) {
            return Ok(None);
        }
        tests.retain(|(_, test)| test.fixed().is_none());

        let targeting = action.targeting.iter().filter(|_| scope.settings.fight.targets > 1);
        for option in action.unmodelled_options.iter().chain(targeting) {
            self.note(format!("the action option `{option}`"));
        }
        let takes_no_time =
            matches!(operation, Operation::Set(..) | Operation::CancelCast | Operation::CancelAura(_));
        let channelling = match spell.and_then(|spell| spell.channel) {
            Some(_) => action.channel.bind(all_hold(&tests), |condition| scope.term(condition, place))?,
            None => None,
        };
        let woven =
            spell.filter(|spell| spell.gcd == 0.0 && spell.channel.is_none() && spell.is_always_instant());
        Ok(Some(Line {
            operation,
            tests,
            cooldown,
            off_gcd: action.off_gcd && (takes_no_time || woven.is_some()),
            while_casting: action.while_casting
                && (takes_no_time || woven.is_some_and(|spell| spell.is_usable_while_casting)),
            channelling: channelling.map(Box::new),
            place: String::new(),
            text: action.text.clone(),
        }))
    }

    fn place<'b>(&self, action: &'b Action) -> Place<'b>
    where
        'a: 'b,
    {
        let spell = if let Kind::Cast(name) = &action.kind { Some(name.as_str()) } else { None };
        Place { spell, variables: self.names, expansions: 0 }
    }

    fn condition(&self, action: &Action) -> Result<Term, String> {
        action
            .condition
            .as_ref()
            .map_or(Ok(true.into()), |condition| self.scope.term(condition, self.place(action)))
    }

    fn castable(&mut self, name: &str, action: &Action) -> Result<Option<&'a SpellPlan>, String> {
        let spec = &self.scope.settings.spec;
        let Some(spell) = self.scope.known_spell(name)? else {
            let condition = spec.manifest.unmodelled.get(name);
            let has_it = condition.map(|condition| self.scope.number(condition)).transpose()?;
            if has_it.is_some_and(|has_it| has_it != 0.0)
                && self.condition(action).ok().and_then(|term| term.fixed()) != Some(0.0)
            {
                self.note(format!("the action `{name}`"));
                self.bound.misses_covenant |=
                    matches!(condition, Some(Formula::Text(text)) if text.starts_with("covenant."));
            }
            return Ok(None);
        };
        if spec.triggered.contains(&spell.id) {
            return Err(format!("`{name}` only follows from other spells, so a rotation cannot cast it"));
        }
        Ok(Some(spell))
    }

    fn requirement(&self, spell: &SpellPlan) -> Result<Term, String> {
        let requires = &self.scope.settings.spec.manifest.spells[&spell.name].requires;
        requires.as_ref().map_or(Ok(true.into()), |formula| self.scope.formula(formula))
    }

    fn lacks_only_its_cost(&self, next: Option<&Action>) -> Result<Term, String> {
        let Some(next @ Action { kind: Kind::Cast(name), .. }) = next else {
            return Err("pooling needs a cast as the next action".to_owned());
        };
        let Some(spell) = self.scope.known_spell(name)? else { return Ok(false.into()) };
        let is_wanted =
            fields::is_off_cooldown(spell).and(self.requirement(spell)?).and(self.condition(next)?);
        Ok(is_wanted.and(!fields::is_affordable(spell)))
    }

    fn list(&self, name: &str) -> Result<usize, String> {
        let names = || self.rotation.lists.keys().map(String::as_str);
        names()
            .position(|known| known == name)
            .ok_or_else(|| format!("there is no list `{name}`{}", suggestion(name, names())))
    }

    fn line_cooldown(&mut self, secs: f64) -> Result<Option<(Word, Term)>, String> {
        let index = self.bound.variables.len();
        if secs <= 0.0 {
            return Ok(None);
        }
        if index == VARIABLES_MAX {
            return Err(too_many_variables());
        }
        self.bound.variables.push(0.0);
        Ok(Some((word!(variables[index]), now() + secs * 1000.0)))
    }

    fn note(&mut self, unmodelled: String) {
        if !self.bound.unmodelled.contains(&unmodelled) {
            self.bound.unmodelled.push(unmodelled);
        }
    }
}
