//! Consumables, gems and enchants. They are always those of 9.0, whatever the pack.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::gear::NamedStats;

static ALL: LazyLock<Enhancements> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/enhancements.toml"))
        .expect("the built-in enhancements are tested")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Enhancements {
    /// By kind.
    consumables: BTreeMap<String, Vec<Enhancement>>,
    gems: BTreeMap<u32, Enhancement>,
    enchants: BTreeMap<u32, Enhancement>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Enhancement {
    #[serde(default)]
    pub(crate) names: Vec<String>,
    #[serde(default)]
    pub(crate) stats: NamedStats,
    /// It does more for damage than its stats say.
    #[serde(default)]
    pub(crate) has_effect: bool,
}

impl Enhancement {
    fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }
}

pub(crate) fn consumable(kind: &str, name: &str) -> Option<&'static NamedStats> {
    ALL.consumables.get(kind)?.iter().find(|known| known.is_called(name)).map(|known| &known.stats)
}

pub(crate) fn gem(id: u32) -> Option<&'static Enhancement> {
    ALL.gems.get(&id)
}

pub(crate) fn enchant(id: u32) -> Option<&'static Enhancement> {
    ALL.enchants.get(&id)
}

pub(crate) fn enchant_id(name: &str) -> Option<u32> {
    ALL.enchants.iter().find(|(_, known)| known.is_called(name)).map(|(&id, _)| id)
}
