//! Specs: a manifest, with the hooks and the default rotation that a built-in one has.

mod references;
pub(crate) mod schema;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use muster_engine_core::{Field, InputError, suggestion};
use schema::{Manifest, Primary};

use crate::gear::Stat;
use crate::hooks::Hook;
use crate::rotation::Rotation;
use crate::state::{AURAS_MAX, AuraId, PETS_MAX, RESOURCES_MAX, SPELLS_MAX, SpellId};

const COUNTERS_MAX: usize = 32;
/// For each of a manifest's other lists.
const ENTRIES_MAX: usize = 1000;

struct Source {
    name: &'static str,
    manifests: &'static [&'static str],
    rotation: &'static str,
    hooks: &'static [(&'static str, Hook)],
}

include!(concat!(env!("OUT_DIR"), "/specs.rs"));

static BUILT_IN: LazyLock<Vec<Arc<Spec>>> = LazyLock::new(|| {
    let spec = |source: &Source| {
        let mut manifest = Manifest::default();
        source.manifests.iter().for_each(|text| manifest.extend(checked_by_the_build(text)));
        let rotation = Rotation::from_text(source.rotation).expect("a built-in rotation is tested");
        Spec::new(manifest, source.hooks, Some(Arc::new(rotation)))
    };
    SOURCES.iter().map(spec).map(Arc::new).collect()
});

fn checked_by_the_build(text: &str) -> Manifest {
    toml::from_str(text).expect("the build script has read it")
}

#[derive(Debug)]
pub(crate) struct Spec {
    pub(crate) manifest: Manifest,
    pub(crate) hooks: &'static [(&'static str, Hook)],
    pub(crate) rotation: Option<Arc<Rotation>>,
    /// The spells that only steps, auras, pets and swings cast.
    pub(crate) triggered: Vec<SpellId>,
}

impl Spec {
    fn new(
        manifest: Manifest,
        hooks: &'static [(&'static str, Hook)],
        rotation: Option<Arc<Rotation>>,
    ) -> Self {
        let cast = references::steps(&manifest).into_iter().filter_map(|(_, step)| step.cast.as_ref());
        let names = cast.chain(manifest.pets.values().flat_map(|pet| &pet.spells)).chain(&manifest.swings);
        let triggered = names.filter_map(|name| position(&manifest.spells, name)).map(SpellId).collect();
        Self { manifest, hooks, rotation, triggered }
    }

    pub(crate) fn built_in(field: Field<'_>) -> Result<Arc<Self>, InputError> {
        let name = field.text()?;
        Self::named(name).ok_or_else(|| {
            let known = SOURCES.iter().map(|source| source.name).collect::<Vec<_>>().join("`, `");
            field
                .error(format!("the spec `{name}` is not modelled; those that are: `{known}`"))
                .quoting("spec=")
        })
    }

    pub(crate) fn named(name: &str) -> Option<Arc<Self>> {
        let position = SOURCES.iter().position(|source| source.name.eq_ignore_ascii_case(name))?;
        Some(BUILT_IN[position].clone())
    }

    /// A job's own manifest.
    pub(crate) fn read(field: Field<'_>) -> Result<Arc<Self>, InputError> {
        let mut manifest = checked_by_the_build(include_str!("../../specs/common.toml"));
        manifest.extend(field.parse()?);
        let blame = |path: &[String], message: &str| {
            let keys = ["model", "manifest"].into_iter().chain(path.iter().map(String::as_str));
            InputError::new(message).under(&keys.collect::<Vec<_>>())
        };
        let steps = references::steps(&manifest);
        let others = [
            manifest.passives.len(),
            manifest.passives_if.len(),
            manifest.mastery.len(),
            manifest.talents.len(),
        ];
        let grants = manifest.auras.values().map(|aura| aura.grants.len()).sum();
        for (noun, count, limit) in [
            ("spells", manifest.spells.len(), SPELLS_MAX),
            ("auras", manifest.auras.len(), AURAS_MAX),
            ("resources", manifest.resources.len(), RESOURCES_MAX),
            ("pets", manifest.pets.len(), PETS_MAX),
            ("counters", manifest.counters.len(), COUNTERS_MAX),
            ("swings", manifest.swings.len(), 2),
            ("steps", steps.len(), ENTRIES_MAX),
            ("grants", grants, ENTRIES_MAX),
            ("passives and talents", others.iter().sum(), ENTRIES_MAX),
        ] {
            if count > limit {
                return Err(field
                    .error(format!("a manifest may have {limit} {noun} at most, the common ones included")));
            }
        }
        references::check(&manifest).map_err(|flaw| blame(&flaw.path, &flaw.message))?;
        if let Some((path, _)) = steps.iter().find(|(_, step)| step.hook.is_some()) {
            return Err(blame(path, "a job's own manifest cannot have hooks"));
        }
        if manifest.class.is_none() || manifest.primary.is_none() {
            return Err(field.error("a manifest needs `class` and `primary`"));
        }
        Ok(Arc::new(Self::new(manifest, &[], None)))
    }

    pub(crate) fn primary(&self) -> Stat {
        match self.manifest.primary {
            Some(Primary::Strength) => Stat::Strength,
            Some(Primary::Agility) => Stat::Agility,
            _ => Stat::Intellect,
        }
    }

    pub(crate) fn spell(&self, name: &str) -> Option<SpellId> {
        position(&self.manifest.spells, name).map(SpellId)
    }

    pub(crate) fn aura(&self, name: &str) -> Option<AuraId> {
        position(&self.manifest.auras, name).map(AuraId)
    }

    /// Whether a rotation may use the name although there is nothing behind it.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        // SimC names an item's cooldown after the item and its spell's id.
        let stem = name.rsplit_once('_').filter(|(_, id)| id.parse::<u32>().is_ok()).map(|(stem, _)| stem);
        self.manifest.absent.iter().any(|absent| absent == name || Some(absent.as_str()) == stem)
            || self.manifest.unmodelled.contains_key(name)
    }
}

pub(crate) fn position<T>(table: &BTreeMap<String, T>, name: &str) -> Option<u8> {
    table.keys().position(|known| known == name).map(|position| position as u8)
}

pub(crate) fn unknown<T>(noun: &str, name: &str, table: &BTreeMap<String, T>) -> String {
    format!(
        "`{name}` is no {noun} that is modelled for this spec{}",
        suggestion(name, table.keys().map(String::as_str))
    )
}
