//! The talent trees.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::DataError;
use super::table::Tables;
use crate::data::pack::{Entry, Node, Pack, SpecData};

/// The types of node that offer a choice: of talents, and of hero trees.
const CHOICES: [u32; 2] = [2, 3];

pub(super) fn import(
    tables: &mut Tables<'_>,
    pack: &mut Pack,
    spell_names: &BTreeMap<u32, String>,
) -> Result<(), DataError> {
    let spells = tables.by_id("TraitDefinition", |row| row.id("SpellID"))?;
    let hero_trees = tables.by_id("TraitSubTree", |row| Ok(row.text("Name_lang")?.to_owned()))?;
    let entries = tables.by_id("TraitNodeEntry", |row| {
        Ok((row.id("TraitDefinitionID")?, row.id("MaxRanks")?, row.or_zero("TraitSubTreeID")? as u32))
    })?;
    let mut links = BTreeMap::<u32, Vec<(i64, u32)>>::new();
    tables.each("TraitNodeXTraitNodeEntry", |row| {
        let order = row.number("_Index")? as i64;
        links.entry(row.id("TraitNodeID")?).or_default().push((order, row.id("TraitNodeEntryID")?));
        Ok(())
    })?;
    for (id, (tree, kind)) in
        tables.by_id("TraitNode", |row| Ok((row.id("TraitTreeID")?, row.id("Type")?)))?
    {
        let mut linked = links.remove(&id).unwrap_or_default();
        linked.sort_unstable();
        let entry = |(_, id)| {
            let (definition, ranks, hero_tree) = entries.get(&id)?;
            let spell = spells.get(definition).copied().unwrap_or(0);
            Some(Entry {
                id,
                spell,
                ranks: *ranks,
                name: spell_names.get(&spell).or(hero_trees.get(hero_tree)).cloned(),
            })
        };
        let entries = linked.into_iter().filter_map(entry).collect();
        pack.trees.entry(tree).or_default().push(Node { id, is_choice: CHOICES.contains(&kind), entries });
    }

    let names = tables.by_id("ChrSpecialization", |row| Ok(row.text("Name_lang")?.to_owned()))?;
    let in_use = tables.by_id("SkillLineXTraitTree", |row| row.id("TraitTreeID"))?;
    tables.each("TraitTreeLoadout", |row| {
        let id = row.id("ChrSpecializationID")?;
        let name = names.get(&id).cloned().unwrap_or_else(|| format!("spec {id}"));
        let trees = &mut pack.specs.entry(id).or_insert(SpecData { name, trees: Vec::new() }).trees;
        trees.push(row.id("TraitTreeID")?);
        trees.sort_by_key(|&tree| Reverse((in_use.values().any(|&used| used == tree), tree)));
        trees.dedup();
        Ok(())
    })
}
