//! The one way to a number. An imported pack lies over the built-in one, and a character's passives over both.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::pack::{BUILT_IN, Class, Effect, Pack, SpellData, aura_type, operation};
use crate::manifest::schema::Manifest;
use crate::settings::LEVEL;

/// The figures that each table gives. Every spell has a row in the first two, so a missing row says nothing.
const TABLES: [(&str, &[&str]); 8] = [
    ("SpellName", &["name"]),
    ("SpellMisc", &["school", "traits", "cast_ms", "duration_ms", "speed"]),
    ("SpellClassOptions", &["family", "flags"]),
    ("SpellCooldowns", &["gcd_ms", "cooldown_ms"]),
    ("SpellCategories", &["category", "charges", "recharge_ms"]),
    ("SpellAuraOptions", &["stacks", "proc_chance", "proc_cooldown_ms", "procs_per_minute"]),
    ("SpellTargetRestrictions", &["max_targets"]),
    ("SpellPower", &["costs"]),
];
const ARMOR_REDUCTION_MAX: f64 = 0.85;

pub(crate) struct Resolver<'a> {
    pub(crate) pack: Option<&'a Pack>,
    /// The real pack is not at hand, so any spell may be in it.
    pub(crate) is_trial: bool,
    /// Each with its spell's family.
    passive_effects: Vec<(u32, Effect)>,
    /// The spells for which the imported pack was not enough.
    borrowed: RefCell<BTreeSet<u32>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(pack: Option<&'a Pack>) -> Self {
        Self { pack, is_trial: false, passive_effects: Vec::new(), borrowed: RefCell::default() }
    }

    pub(crate) fn built_in(is_trial: bool) -> Self {
        Self { is_trial, ..Self::new(None) }
    }

    pub(crate) fn learn(&mut self, passives: &[u32]) -> Result<(), String> {
        for &id in passives {
            let spell = self.spell(id)?.into_owned();
            self.passive_effects.extend(spell.effects.into_iter().map(|effect| (spell.family, effect)));
        }
        Ok(())
    }

    pub(crate) fn spell(&self, id: u32) -> Result<Cow<'static, SpellData>, String> {
        let built_in = BUILT_IN.spells.get(&id);
        if let Some((pack, json)) = self.pack.and_then(|pack| Some((pack, pack.spells.get(&id)?))) {
            let spell = self.overlay(pack, json.get(), id, built_in);
            return spell
                .map(Cow::Owned)
                .map_err(|error| format!("spell {id} of the pack is damaged: {error}"));
        }
        self.borrowed.borrow_mut().extend(self.pack.map(|_| id));
        let stand_in = self.is_trial.then(|| Cow::Owned(SpellData::default()));
        built_in.map(Cow::Borrowed).or(stand_in).ok_or_else(|| match self.pack {
            Some(_) => format!("the pack has no effects for spell {id}"),
            None => format!("spell {id} is not in the built-in data; name an imported pack in `model.data`"),
        })
    }

    fn overlay(
        &self,
        pack: &Pack,
        json: &str,
        id: u32,
        built_in: Option<&SpellData>,
    ) -> serde_json::Result<SpellData> {
        let mut figures: Map<String, Value> = serde_json::from_str(json)?;
        let base = serde_json::to_value(built_in)?;
        let unsaid = TABLES
            .iter()
            .enumerate()
            .filter(|&(index, (table, _))| index < 2 || !pack.tables.contains(*table));
        for &key in unsaid.flat_map(|(_, (_, keys))| *keys) {
            if let Some(figure) = base.get(key).filter(|_| !figures.contains_key(key)) {
                figures.insert(key.to_owned(), figure.clone());
                self.borrowed.borrow_mut().extend((key != "name").then_some(id));
            }
        }
        serde_json::from_value(figures.into())
    }

    /// `base` after the passives that change this about the spell.
    pub(crate) fn modified(&self, spell: &SpellData, operation: i64, base: f64) -> f64 {
        let reaching = |aura| {
            let effects = self.passive_effects.iter().filter(move |(family, effect)| {
                effect.aura == aura && effect.misc[0] == operation && effect.reaches(*family, spell)
            });
            effects.map(|(_, effect)| effect.value)
        };
        let sum = base + reaching(aura_type::FLAT_MODIFIER).sum::<f64>();
        reaching(aura_type::PERCENT_MODIFIER).fold(sum, |value, percent| value * (1.0 + percent / 100.0))
    }

    pub(crate) fn value(&self, spell: &SpellData, effect: &Effect) -> f64 {
        let operation =
            (effect.number as usize).checked_sub(1).and_then(|index| operation::EFFECT_VALUES.get(index));
        operation.map_or(effect.value, |&operation| self.modified(spell, operation, effect.value))
    }

    pub(crate) fn duration_ms(&self, spell: &SpellData) -> f64 {
        self.modified(spell, operation::DURATION, spell.duration_ms)
    }

    /// A figure as tooltips name them, such as `116s1` for the value of spell 116's first effect.
    pub(crate) fn figure(&self, name: &str) -> Result<f64, String> {
        let bad = || {
            format!(
                "`${name}` is no figure; after the spell's id comes s, sp, ap or t with an effect's number, or d, h, cd, icd, ppm or speed"
            )
        };
        let (id, rest) = name.split_at(name.find(|c: char| !c.is_ascii_digit()).ok_or_else(bad)?);
        let (kind, number) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let spell = self.spell(id.parse().map_err(|_| bad())?)?;
        let missing = Effect { value: 1.0, ..Effect::default() };
        let effect = || {
            let found = spell.effects.iter().find(|effect| number.parse() == Ok(effect.number));
            found
                .or(self.is_trial.then_some(&missing))
                .ok_or_else(|| format!("spell {id} has no effect {number}"))
        };
        Ok(match kind {
            "s" => self.value(&spell, effect()?),
            "sp" => effect()?.spell_power,
            "ap" => effect()?.attack_power,
            "t" => effect()?.period_ms / 1000.0,
            "d" => self.duration_ms(&spell) / 1000.0,
            "h" => self.modified(&spell, operation::PROC_CHANCE, spell.proc_chance),
            "cd" => spell.recharge_ms.max(spell.cooldown_ms) / 1000.0,
            "icd" => spell.proc_cooldown_ms / 1000.0,
            "ppm" => spell.procs_per_minute,
            "speed" => spell.speed,
            _ => return Err(bad()),
        })
    }

    /// Ask last, when every spell has been looked up.
    pub(crate) fn borrowed_spells(&self) -> u64 {
        self.borrowed.borrow().len() as u64
    }

    pub(crate) fn level(&self) -> f64 {
        LEVEL.into()
    }

    pub(crate) fn class(&self, manifest: &Manifest) -> Result<Class, String> {
        let name = manifest.class.as_deref().unwrap_or_default();
        let known = || BUILT_IN.classes.keys().cloned().collect::<Vec<_>>().join(", ");
        BUILT_IN
            .classes
            .get(name)
            .copied()
            .ok_or_else(|| format!("`{name}` is none of the classes {}", known()))
    }

    pub(crate) fn race(&self, race: Option<&str>) -> [f64; 4] {
        race.and_then(|race| BUILT_IN.races.get(race)).copied().unwrap_or_default()
    }

    pub(crate) fn ratings(&self) -> [f64; 4] {
        BUILT_IN.ratings
    }

    pub(crate) fn diminishing_returns(&self) -> Vec<[f64; 2]> {
        let imported = self.pack.map(|pack| &pack.diminishing_returns).filter(|curve| !curve.is_empty());
        imported.unwrap_or(&BUILT_IN.diminishing_returns).clone()
    }

    /// The share of a direct physical hit that gets through a boss's armor.
    pub(crate) fn armor_factor(&self) -> f64 {
        1.0 - (BUILT_IN.boss_armor / (BUILT_IN.boss_armor + BUILT_IN.armor_constant)).min(ARMOR_REDUCTION_MAX)
    }
}
