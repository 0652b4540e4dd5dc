//! The potion, flask, food, rune and temporary enchant that a character brings.

use std::collections::BTreeMap;

use muster_engine_core::{InputError, Table};

use super::{Gear, NamedStats, Stat};
use crate::data::consumable;
use crate::manifest::Spec;

pub(crate) const TEMPORARY_ENCHANT: &str = "temporary_enchant";
pub(crate) const CONSUMABLES: [&str; 5] = ["potion", "flask", "food", "augmentation", TEMPORARY_ENCHANT];
/// Stands for SimC's choice for the spec.
pub(crate) const DEFAULT: &str = "default";
pub(crate) const DISABLED: &str = "disabled";

#[derive(Debug, Default)]
pub(crate) struct Consumables {
    /// By kind.
    stats: BTreeMap<&'static str, &'static NamedStats>,
    /// The kinds that the job chose by name.
    pub(crate) named: Vec<&'static str>,
    pub(crate) unmodelled: Vec<String>,
}

impl Consumables {
    pub(crate) fn read(model: Table<'_>, spec: &Spec, gear: &Gear) -> Result<Self, InputError> {
        let mut all = Self::default();
        let Some(table) = model.optional("consumables", |field| field.table(&CONSUMABLES))? else {
            return Ok(all);
        };
        for kind in CONSUMABLES.into_iter().filter(|&kind| kind != TEMPORARY_ENCHANT || gear.has_weapon(spec))
        {
            let Some(field) = table.get(kind) else { continue };
            let written = field.text()?.to_ascii_lowercase();
            let is_default = written == DEFAULT;
            let name = if is_default { default(kind, spec) } else { written };
            match consumable(kind, &name) {
                Some(stats) => {
                    all.stats.insert(kind, stats);
                    all.named.extend((!is_default).then_some(kind));
                }
                None if name == DISABLED => {}
                None if is_default => all
                    .unmodelled
                    .push(format!("SimC's default `{kind}={name}`, which `{kind}={DISABLED}` takes away")),
                None => all.unmodelled.push(format!("`{kind}={name:.120}`")),
            }
        }
        Ok(all)
    }

    pub(crate) fn stats(&self, kind: &str) -> Option<&'static NamedStats> {
        self.stats.get(kind).copied()
    }

    /// 0 without one of that kind.
    pub(crate) fn amount(&self, kind: &str, stat: Stat) -> f64 {
        self.stats(kind).and_then(|stats| stats.get(stat.name())).copied().unwrap_or(0.0)
    }
}

fn default(kind: &str, spec: &Spec) -> String {
    match kind {
        "potion" => format!("spectral_{}", spec.primary().name()),
        "flask" => "spectral_flask_of_power".to_owned(),
        "food" => "feast_of_gluttonous_hedonism".to_owned(),
        "augmentation" => "veiled".to_owned(),
        _ if spec.manifest.swings.is_empty() => "shadowcore_oil".to_owned(),
        _ => "shaded_sharpening_stone".to_owned(),
    }
}
