//! The spell tables. A spell is in a pack if it has effects.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::DataError;
use super::table::{Row, Tables};
use crate::data::pack::{BUILT_IN, Cost, Effect, Pack, Trait};

/// The game has several hundred thousand. Past this many, only the classes' own are kept.
const SPELLS_MAX: usize = 100_000;
const ATTRIBUTES: [(u32, Trait); 5] = [
    (93, Trait::CannotCrit),
    (169, Trait::TicksAtOnce),
    (173, Trait::HastedTicks),
    (265, Trait::TicksCrit),
    (292, Trait::FixedTravel),
];

struct Spells(BTreeMap<u32, Map<String, Value>>);

/// Gives the names of all spells.
pub(super) fn import(tables: &mut Tables<'_>, pack: &mut Pack) -> Result<BTreeMap<u32, String>, DataError> {
    let mut effects = BTreeMap::<u32, Vec<Effect>>::new();
    tables.each("SpellEffect", |row| {
        effects.entry(row.id("SpellID")?).or_default().push(effect(row)?);
        Ok(())
    })?;
    let mut classes = BTreeMap::new();
    tables.each("SpellClassOptions", |row| {
        classes.insert(row.id("SpellID")?, (row.id("SpellClassSet")?, row.bits("SpellClassMask", 4)?));
        Ok(())
    })?;
    if effects.len() > SPELLS_MAX {
        effects.retain(|id, _| {
            classes.get(id).is_some_and(|class| class.0 > 0) || BUILT_IN.spells.contains_key(id)
        });
    }
    let names = tables.by_id("SpellName", |row| Ok(row.text("Name_lang")?.to_owned()))?;
    let mut spells = Spells(BTreeMap::new());
    for (id, mut effects) in effects {
        effects.sort_by_key(|effect| effect.number);
        let mut figures = Map::from_iter([("effects".to_owned(), json!(effects))]);
        figures.extend(names.get(&id).map(|name| ("name".to_owned(), json!(name))));
        if let Some((family, flags)) = classes.get(&id) {
            figures.extend([("family".to_owned(), json!(family)), ("flags".to_owned(), json!(flags))]);
        }
        spells.0.insert(id, figures);
    }
    spells.add_timing(tables)?;
    spells.add_limits(tables)?;
    let raw = |(id, figures)| Ok((id, serde_json::value::to_raw_value(&figures)?));
    let raw = spells.0.into_iter().map(raw).collect::<serde_json::Result<_>>();
    pack.spells = raw.map_err(|error| DataError(error.to_string()))?;
    Ok(names)
}

fn effect(row: &Row<'_>) -> Result<Effect, String> {
    Ok(Effect {
        number: row.id("EffectIndex")?.saturating_add(1),
        kind: row.id("Effect")?,
        aura: row.id("EffectAura")?,
        value: row.number("EffectBasePointsF")?,
        spell_power: row.number("EffectBonusCoefficient")?,
        attack_power: row.number("BonusCoefficientFromAP")?,
        period_ms: row.number("EffectAuraPeriod")?,
        misc: [row.number("EffectMiscValue_0")? as i64, row.number("EffectMiscValue_1")? as i64],
        flags: row.bits("EffectSpellClassMask", 4)?.into_iter().map(|bit| bit as u8).collect(),
    })
}

/// The row that `column` points to in another table. Null if that is not known, so that the figure stays unsaid.
fn joined(row: &Row<'_>, column: &str, table: &BTreeMap<u32, f64>) -> Result<Option<f64>, String> {
    let id = row.id(column)?;
    Ok(table.get(&id).copied().or((id == 0).then_some(0.0)))
}

impl Spells {
    fn add(
        &mut self,
        tables: &mut Tables<'_>,
        table: &str,
        read: impl Fn(&Row<'_>) -> Result<Value, String>,
    ) -> Result<(), DataError> {
        tables.each(table, |row| {
            if let Some(spell) = self.0.get_mut(&row.id("SpellID")?)
                && let Value::Object(figures) = read(row)?
            {
                spell.extend(figures.into_iter().filter(|(_, figure)| !figure.is_null()));
            }
            Ok(())
        })
    }

    fn add_timing(&mut self, tables: &mut Tables<'_>) -> Result<(), DataError> {
        let cast_times = tables.by_id("SpellCastTimes", |row| row.number("Base"))?;
        let durations = tables.by_id("SpellDuration", |row| row.number("Duration"))?;
        self.add(tables, "SpellMisc", |row| {
            let bits = row.bits("Attributes", 10)?;
            let traits: Vec<_> =
                ATTRIBUTES.iter().filter(|(bit, _)| bits.contains(bit)).map(|(_, name)| name).collect();
            Ok(json!({
                "school": row.id("SchoolMask")?, "traits": traits, "speed": row.number("Speed")?,
                "cast_ms": joined(row, "CastingTimeIndex", &cast_times)?,
                "duration_ms": joined(row, "DurationIndex", &durations)?,
            }))
        })?;
        self.add(tables, "SpellCooldowns", |row| {
            let cooldown = row.number("RecoveryTime")?.max(row.number("CategoryRecoveryTime")?);
            Ok(json!({ "gcd_ms": row.number("StartRecoveryTime")?, "cooldown_ms": cooldown }))
        })?;
        let pools = tables.by_id("SpellCategory", |row| {
            Ok((row.number("MaxCharges")?, row.number("ChargeRecoveryTime")?))
        })?;
        self.add(tables, "SpellCategories", |row| {
            let category = row.id("ChargeCategory")?;
            let pool = pools.get(&category).or((category == 0).then_some(&(0.0, 0.0)));
            let (charges, recharge) = pool.ok_or_else(|| format!("SpellCategory has no row {category}"))?;
            Ok(json!({ "category": category, "charges": charges, "recharge_ms": recharge }))
        })
    }

    fn add_limits(&mut self, tables: &mut Tables<'_>) -> Result<(), DataError> {
        let rates = tables.by_id("SpellProcsPerMinute", |row| row.number("BaseProcRate"))?;
        self.add(tables, "SpellAuraOptions", |row| {
            Ok(json!({
                "stacks": row.number("CumulativeAura")?, "proc_chance": row.number("ProcChance")?,
                "proc_cooldown_ms": row.number("ProcCategoryRecovery")?,
                "procs_per_minute": joined(row, "SpellProcsPerMinuteID", &rates)?,
            }))
        })?;
        self.add(tables, "SpellTargetRestrictions", |row| {
            Ok(json!({ "max_targets": row.number("MaxTargets")? }))
        })?;

        // Rage and a few other pools are stored in tenths.
        let scales = tables
            .by_id("PowerType", |row| Ok((row.number("PowerTypeEnum")?, row.number("DisplayModifier")?)))?;
        let mut costs = BTreeMap::<u32, Vec<Cost>>::new();
        tables.each("SpellPower", |row| {
            let power_type = row.number("PowerType")?;
            let scale = scales
                .values()
                .find(|(known, _)| *known == power_type)
                .map_or(1.0, |(_, scale)| scale.max(1.0));
            let amount = row.number("ManaCost")? / scale;
            let percent = row.number("PowerCostPct")?;
            costs.entry(row.id("SpellID")?).or_default().push(Cost {
                power_type: power_type as i64,
                amount,
                percent,
            });
            Ok(())
        })?;
        for (id, spell) in &mut self.0 {
            spell.extend(costs.get(id).map(|costs| ("costs".to_owned(), json!(costs))));
        }
        Ok(())
    }
}
