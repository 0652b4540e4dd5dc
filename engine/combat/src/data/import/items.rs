//! The item tables, and the two game tables that scale their stats.

use std::collections::BTreeMap;

use super::DataError;
use super::table::{Row, Tables};
use crate::data::pack::{ItemData, Pack};

const STATS_PER_ITEM: usize = 10;

pub(super) fn import(tables: &mut Tables<'_>, pack: &mut Pack) -> Result<(), DataError> {
    tables.each("ItemSparse", |row| {
        if row.id("InventoryType")? != 0 {
            pack.items.insert(row.id("ID")?, item(row)?);
        }
        Ok(())
    })?;
    tables.each("ItemXItemEffect", |row| {
        pack.items.entry(row.id("ItemID")?).and_modify(|item| item.has_effect = true);
        Ok(())
    })?;
    tables.each("ItemBonus", |row| {
        let bonus =
            [row.number("Type")?, row.number("Value_0")?, row.number("Value_1")?].map(|value| value as i64);
        pack.bonuses.entry(row.id("ParentItemBonusListID")?).or_default().push(bonus);
        Ok(())
    })?;
    pack.budgets = tables.by_id("RandPropPoints", |row| {
        let budget = |quality: &str, slot| {
            row.number(&format!("{quality}F_{slot}")).or_else(|_| row.number(&format!("{quality}_{slot}")))
        };
        each(|quality| each(|slot| budget(["Epic", "Superior", "Good"][quality], slot)))
    })?;
    for (hands, table) in ["ItemDamageOneHand", "ItemDamageTwoHand"].into_iter().enumerate() {
        tables.each(table, |row| {
            let by_quality = each(|quality| row.number(&format!("Quality_{quality}")))?;
            pack.weapon_dps.entry(row.id("ItemLevel")?).or_default()[hands] = by_quality;
            Ok(())
        })?;
    }
    pack.rating_multipliers = multipliers(tables, "CombatRatingsMultByILvl")?;
    pack.stamina_multipliers = multipliers(tables, "StaminaMultByILvl")?;
    Ok(())
}

fn item(row: &Row<'_>) -> Result<ItemData, String> {
    let stat = |index| {
        Ok([
            row.number(&format!("StatModifier_bonusStat_{index}"))? as i64,
            row.number(&format!("StatPercentEditor_{index}"))? as i64,
        ])
    };
    let stats: [_; STATS_PER_ITEM] = each(stat)?;
    Ok(ItemData {
        level: row.id("ItemLevel")?,
        quality: row.id("OverallQualityID")?,
        inventory_type: row.id("InventoryType")?,
        stats: stats.into_iter().filter(|&[id, share]| id > 0 && share != 0).collect(),
        swing_ms: row.number("ItemDelay")?,
        has_effect: false,
    })
}

fn multipliers(tables: &mut Tables<'_>, table: &str) -> Result<BTreeMap<u32, [f64; 4]>, DataError> {
    let mut by_level = BTreeMap::new();
    tables.each(table, |row| {
        by_level.insert(row.at(0)? as u32, each(|kind| row.at(1 + kind))?);
        Ok(())
    })?;
    Ok(by_level)
}

fn each<T: Copy + Default, const N: usize>(
    read: impl Fn(usize) -> Result<T, String>,
) -> Result<[T; N], String> {
    let mut values = [T::default(); N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = read(index)?;
    }
    Ok(values)
}
