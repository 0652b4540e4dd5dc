//! The talent strings of patch 10.0 and later.

use serde::Serialize;

use super::DataError;
use super::pack::{Node, Pack};

const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const TREE_HASH_BITS: usize = 128;

#[derive(Debug, Serialize)]
pub struct Loadout {
    pub spec_id: u32,
    pub spec: String,
    pub tree: u32,
    pub talents: Vec<Talent>,
}

#[derive(Debug, Serialize)]
pub struct Talent {
    pub node: u32,
    pub entry: u32,
    /// 0 for the choice of a hero tree.
    pub spell: u32,
    /// Null unless the pack has spells' names.
    pub name: Option<String>,
    pub rank: u32,
    pub max_rank: u32,
    /// The spec has it without spending a point.
    pub granted: bool,
}

/// `text` is a talent string, or a SimC profile that has one.
pub fn decode_talents(pack: &[u8], text: &str) -> Result<Loadout, DataError> {
    let pack = Pack::read(pack).map_err(DataError)?;
    let in_profile = crate::simc::assignments(text).flatten().filter(|line| line.key == "talents").last();
    let text = in_profile.as_ref().map_or(text.trim(), |line| &line.value);
    let digit = |character: char| {
        let digit = ALPHABET.iter().position(|&known| char::from(known) == character);
        digit.ok_or_else(|| {
            DataError(format!("a talent string has only letters, digits, + and /, not {character:?}"))
        })
    };
    let digits = text.chars().map(digit).collect::<Result<Vec<_>, _>>()?;
    decode(&pack, Bits { digits: &digits, position: 0 }).map_err(DataError)
}

fn decode(pack: &Pack, mut bits: Bits<'_>) -> Result<Loadout, String> {
    let version = bits.take(8)?;
    let spec_id = bits.take(16)?;
    if !(1..=2).contains(&version) {
        return Err(format!("this talent string has version {version}; 1 and 2 are known"));
    }
    bits.position += TREE_HASH_BITS;
    let spec =
        pack.specs.get(&spec_id).ok_or_else(|| format!("the pack has no talent tree for spec {spec_id}"))?;
    let mut first_flaw = None;
    for (&tree, nodes) in spec.trees.iter().filter_map(|tree| pack.trees.get_key_value(tree)) {
        match talents(nodes, version, bits) {
            Ok(talents) => return Ok(Loadout { spec_id, spec: spec.name.clone(), tree, talents }),
            Err(flaw) => first_flaw = first_flaw.or(Some(flaw)),
        }
    }
    let flaw = first_flaw.unwrap_or_else(|| "it has no nodes".to_owned());
    Err(format!(
        "the string does not fit the pack's tree for {}, so it is from another patch: {flaw}",
        spec.name
    ))
}

fn talents(nodes: &[Node], version: u32, mut bits: Bits<'_>) -> Result<Vec<Talent>, String> {
    let mut talents = Vec::new();
    for node in nodes {
        if !bits.flag()? {
            continue;
        }
        let granted = version > 1 && !bits.flag()?;
        let (rank, choice) = if granted { (Some(1), None) } else { (bits.optional(6)?, bits.optional(2)?) };
        let entry = node
            .entries
            .get(choice.unwrap_or(0) as usize)
            .filter(|_| granted || choice.is_some() == node.is_choice);
        let entry = entry.ok_or_else(|| format!("node {} has no such choice", node.id))?;
        // A node that is no choice may still have several entries, which are its tiers.
        let max_rank = if node.is_choice {
            entry.ranks
        } else {
            node.entries.iter().fold(0, |sum: u32, tier| sum.saturating_add(tier.ranks))
        };
        if rank.is_some_and(|rank| rank == 0 || rank > max_rank) {
            return Err(format!("node {} has no such rank", node.id));
        }
        let rank = rank.unwrap_or(max_rank);
        let name = entry.name.clone();
        talents.push(Talent {
            node: node.id,
            entry: entry.id,
            spell: entry.spell,
            name,
            rank,
            max_rank,
            granted,
        });
    }
    // All that may be left is the padding of the last byte.
    if 6 * bits.digits.len() >= bits.position + 8 {
        return Err("it goes on after the last node".to_owned());
    }
    Ok(talents)
}

/// Six to a digit, the lowest first.
#[derive(Clone, Copy)]
struct Bits<'a> {
    digits: &'a [usize],
    position: usize,
}

impl Bits<'_> {
    fn flag(&mut self) -> Result<bool, String> {
        let digit = self.digits.get(self.position / 6).ok_or("the talent string ends too early")?;
        self.position += 1;
        Ok(digit >> ((self.position - 1) % 6) & 1 == 1)
    }

    fn take(&mut self, count: u32) -> Result<u32, String> {
        (0..count).try_fold(0, |value, bit| Ok(value | u32::from(self.flag()?) << bit))
    }

    fn optional(&mut self, count: u32) -> Result<Option<u32>, String> {
        self.flag()?.then(|| self.take(count)).transpose()
    }
}
