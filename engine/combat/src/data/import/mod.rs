//! Makes a pack from the game's DB2 tables, exported as CSV.

mod items;
mod spells;
mod table;
mod talents;

use table::{Open, Tables};

use super::DataError;
use super::pack::{FORMAT, Pack};

/// The curve that secondary stats follow.
const DIMINISHING_RETURNS: f64 = 21024.0;

#[derive(Debug)]
pub struct Imported {
    pub pack: Vec<u8>,
    pub spells: usize,
    pub items: usize,
    pub talent_trees: usize,
    /// The tables that were not there, or had no rows.
    pub missing: Vec<String>,
}

/// `open` gives a table's bytes by its name, such as `SpellEffect`, or none if there is no such file.
pub fn import_pack(open: Open<'_>) -> Result<Imported, DataError> {
    let mut tables = Tables::new(open);
    let mut pack = Pack { muster_pack: FORMAT, ..Pack::default() };
    let names = spells::import(&mut tables, &mut pack)?;
    items::import(&mut tables, &mut pack)?;
    talents::import(&mut tables, &mut pack, &names)?;
    tables.each("CurvePoint", |row| {
        if row.number("CurveID")? == DIMINISHING_RETURNS {
            pack.diminishing_returns.push([row.number("Pos_0")?, row.number("Pos_1")?]);
        }
        Ok(())
    })?;
    pack.diminishing_returns.sort_by(|a, b| a[0].total_cmp(&b[0]));
    if tables.found.is_empty() {
        return Err(DataError(
            "no table with rows was found; the files need names such as SpellEffect.csv".to_owned(),
        ));
    }
    pack.tables = tables.found;
    Ok(Imported {
        pack: serde_json::to_vec(&pack).map_err(|error| DataError(error.to_string()))?,
        spells: pack.spells.len(),
        items: pack.items.len(),
        talent_trees: pack.trees.len(),
        missing: tables.missing,
    })
}
