//! Held to SimulationCraft's published reports.

use std::collections::BTreeMap;

use muster_engine::JobResult;

use super::{NO_CONSUMABLES, RETRIBUTION_STATS, alone, assert_within, dps, outside, read, telemetry};
use crate::support::{Folder, reference, setting};

type Row = BTreeMap<String, String>;

pub(super) fn rows(file: &str, case: &str) -> Option<Vec<Row>> {
    let mut reader = csv::Reader::from_path(outside(&format!("oracle/{file}.csv"))?).unwrap();
    Some(reader.deserialize().map(Result::unwrap).filter(|row: &Row| row["case"] == case).collect())
}

pub(super) fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// A spell's name here, and the key of the row's outcome.
fn place(row: &Row) -> (&str, &str) {
    let outcome = [["hits", "crits"], ["ticks", "crit_ticks"]][usize::from(row["kind"] == "tick")]
        [usize::from(row["result"] == "crit")];
    (if row["spell_id"] == "59638" { "mirror_image_frostbolt" } else { &row["action"] }, outcome)
}

/// Through the binary, so that `TESTED_BINARY` counts.
async fn run(profile: String, flags: &[&str]) -> JobResult {
    Folder::empty()
        .and("input.simc", profile)
        .muster(&[&["run", "input.simc", "--json"], flags].concat())
        .await
        .json()
}

async fn check_mage(case: &str, percent: f64) {
    let Some(input) = outside(&format!("oracle/{case}/input.simc")) else { return };
    let result = run(alone(&read(&input), setting("COMBAT_FIGHTS", 4000)), &[]).await;
    assert!(result.warnings.is_empty(), "{:?}", result.warnings);
    let total = number(&rows("totals", case).unwrap()[0], "dps_mean");
    assert_within(case, dps(&result, 0), total, percent);

    let spells = &result.variants[0].telemetry.as_ref().unwrap()["spells"];
    let mut worst = [0f64; 3];
    for row in rows("per_spell", case).unwrap().iter().filter(|row| number(row, "dps") > 0.02 * total) {
        let (spell, outcome) = place(row);
        let mean = spells[spell][outcome]["mean"].as_f64().unwrap();
        let casts = spells[spell]["casts"].as_f64().unwrap();
        let hit = if row["min"] == row["max"] { (0, 0.1) } else { (1, 2.0) };
        for (found, column, (kind, percent)) in [(mean, "mean", hit), (casts, "executes_per_fight", (2, 3.0))]
        {
            assert_within(&format!("{spell} {outcome} {column}"), found, number(row, column), percent);
            worst[kind] = worst[kind].max(100.0 * (found / number(row, column) - 1.0).abs());
        }
    }
    println!(
        "{case}: {:.1} against {total}; worst constant hit, mean hit and casts: {worst:.3?}%",
        dps(&result, 0)
    );
}

#[tokio::test]
async fn frost_on_one_target_matches_simc() {
    check_mage("frost_mage_1t", 0.5).await;
}

#[tokio::test]
async fn frost_on_five_targets_matches_simc() {
    check_mage("frost_mage_5t", 0.5).await;
}

#[tokio::test]
async fn fire_matches_simc() {
    check_mage("fire_mage_1t", 0.5).await;
}

#[tokio::test]
async fn nearly_all_talent_builds_are_within_two_percent_of_simc() {
    for case in ["frost_mage_1t", "fire_mage_1t"] {
        let Some(input) = outside(&format!("oracle/{case}/input.simc")) else { return };
        let profile =
            format!("{}\ntarget_error=0 iterations={}", read(&input), setting("COMBAT_BUILD_FIGHTS", 60));
        // Cranelift is slow in a debug build, and would compile each build's rotation.
        let result = run(profile, &["--jit", "none"]).await;
        let miss = |row: &Row| {
            let variant =
                result.variants.iter().position(|variant| variant.name == row["profileset"]).unwrap();
            100.0 * (dps(&result, variant) / number(row, "dps_mean") - 1.0).abs()
        };
        let misses: Vec<_> = rows("talent_rankings", case).unwrap().iter().map(miss).collect();
        let near = misses.iter().filter(|&&miss| miss <= 2.0).count();
        println!(
            "{case}: {near} of {} within 2%, the worst by {:.2}%",
            misses.len(),
            misses.iter().fold(0f64, |a, &b| a.max(b))
        );
        assert!(misses.len() == 243 && near * 100 >= 95 * 243, "{case}: {near}");
    }
}

#[tokio::test]
async fn retributions_smallest_hits_match_both_reports() {
    let second = "gear_strength=805 gear_stamina=1322 gear_crit_rating=182 gear_haste_rating=599 gear_mastery_rating=704 \
                  gear_versatility_rating=307";
    for (case, stats) in [("retribution_paladin_a", ""), ("retribution_paladin_b", second)] {
        let Some(input) = outside(&format!("oracle/{case}/input.simc")) else { return };
        let result =
            run(format!("{}{RETRIBUTION_STATS} {stats}", alone(&read(&input), 200)), &["--allow-unmodelled"])
                .await;
        let spells = &result.variants[0].telemetry.as_ref().unwrap()["spells"];
        let mut worst = 0f64;
        // A trinket, a conduit, and the covenant's spell, whose every hit has a soulbind's bonus.
        let foreign = ["shattered_psyche", "virtuous_command", "divine_toll_judgment"];
        for row in rows("per_spell", case)
            .unwrap()
            .iter()
            .filter(|row| !row["min"].is_empty() && !foreign.contains(&place(row).0))
        {
            let (spell, outcome) = place(row);
            let smallest = spells[spell][outcome]["min"].as_f64().unwrap();
            assert_within(&format!("{case} {spell} {outcome}"), smallest, number(row, "min"), 0.5);
            worst = worst.max(100.0 * (smallest / number(row, "min") - 1.0).abs());
        }
        println!("{case}: the worst smallest hit is off by {worst:.2}%");
    }
}

/// The reports' character, with our own rotations. It needs nothing from outside.
#[test]
fn the_headline_figures_hold_without_the_reports() {
    let mage = |spec: &str, more: &str| {
        format!(
            "mage=m\nspec={spec} race=troll iterations=1000 gear_intellect=2000 gear_crit_rating=600 gear_haste_rating=600 \
             gear_mastery_rating=600 gear_versatility_rating=600 {NO_CONSUMABLES} {more}"
        )
    };
    for (spec, hits) in [
        (
            "frost",
            [
                ("frostbolt", 1549.49),
                ("flurry_bolt", 1249.82),
                ("frozen_orb_bolt", 633.94),
                ("waterbolt", 578.44),
            ],
        ),
        (
            "fire",
            [
                ("fireball", 1978.47),
                ("pyroblast", 3612.85),
                ("phoenix_flames_splash", 2624.35),
                ("mirror_image_frostbolt", 43.3),
            ],
        ),
    ] {
        let spells = &telemetry(&mage(spec, ""))["spells"];
        hits.iter().for_each(|(spell, hit)| {
            assert_within(spell, spells[spell]["hits"]["mean"].as_f64().unwrap(), *hit, 0.1)
        });
    }
    // Without talents, the Frost rotation comes to the same choices as the reports'.
    assert_within("one target", dps(&reference(&mage("frost", "")), 0), 4850.83, 1.0);
    assert_within("five targets", dps(&reference(&mage("frost", "desired_targets=5")), 0), 11420.05, 1.0);
    assert_within("fire", dps(&reference(&mage("fire", "")), 0), 3918.53, 1.5);
}
