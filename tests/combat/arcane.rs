//! Arcane Mage, held to figures worked out from the spell data. No report of SimC's was used.

use muster_engine::JobResult;
use serde_json::Value;

use super::{NO_CONSUMABLES, assert_within, dps, outside, read, telemetry};
use crate::support::{Folder, setting};

/// 2,569 spell power, under 15% versatility and Chaos Brand.
const POWER: f64 = 2569.0 * 1.15 * 1.05;
const MASTERY: f64 = 8.0 + 600.0 / 35.0;
const MANA: f64 = 50_000.0 * (1.0 + 0.012 * MASTERY);
const REGENERATION: f64 = 1000.0 * 0.82 * (1.0 + 0.012 * MASTERY);

fn arcane(actions: &str, more: &str) -> Value {
    telemetry(&format!(
        "mage=m\nspec=arcane race=troll iterations=20 vary_combat_length=0 override.bloodlust=0 {NO_CONSUMABLES} \
         gear_intellect=2000 gear_mastery_rating=600 gear_versatility_rating=600 {more}\nactions={actions}"
    ))
}

fn figure(figures: &Value, path: &str) -> f64 {
    figures.pointer(&format!("/{path}")).and_then(Value::as_f64).unwrap_or(0.0)
}

fn damage(figures: &Value, spell: &str) -> f64 {
    figure(figures, &format!("spells/{spell}/dps"))
}

#[test]
fn hits_follow_charges_mastery_and_talents() {
    let blast = |charges: f64| 0.457 * POWER * (1.0 + charges * (0.6 + 0.006 * MASTERY));
    let barrage = 0.728 * POWER * (1.0 + 4.0 * (0.3 + 0.003 * MASTERY));
    let savant = POWER * (1.0 + 0.01 * MASTERY);
    let spender = "arcane_barrage,if=buff.arcane_charge.stack=4/arcane_blast";
    let tempest =
        "nether_tempest,if=buff.arcane_charge.stack=4&!ticking/arcane_blast,if=buff.arcane_charge.stack<4";
    for (actions, more, path, expected) in [
        ("arcane_blast", "", "arcane_blast/hits/min", blast(0.0)),
        ("arcane_blast", "", "arcane_blast/hits/max", blast(4.0)),
        ("arcane_power/arcane_blast", "", "arcane_blast/hits/max", 1.3 * blast(4.0)),
        ("arcane_power/arcane_blast", "talents=0030001", "arcane_blast/hits/max", 1.5 * 1.4 * blast(4.0)),
        ("arcane_blast", "talents=0000003", "arcane_blast/hits/min", 1.08 * blast(0.0)),
        (spender, "", "arcane_barrage/hits/mean", barrage),
        (spender, "desired_targets=8", "arcane_barrage/hits/min", 0.4 * barrage),
        (spender, "desired_targets=8 talents=0001", "arcane_barrage/hits/max", 1.75 * barrage),
        ("arcane_missiles", "", "arcane_missiles_tick/hits/mean", 0.405 * savant),
        ("arcane_explosion", "", "arcane_explosion/hits/mean", 0.546 * 1.1 * savant),
        ("arcane_orb", "talents=000002", "arcane_orb_bolt/hits/mean", 1.092 * savant),
        ("supernova", "talents=000003", "supernova/hits/mean", 0.6 * savant),
        ("arcane_familiar", "talents=3", "arcane_assault/hits/mean", 0.0875 * POWER),
        (tempest, "talents=0003", "nether_tempest/ticks/max", 0.01422 / 0.457 * blast(4.0)),
        (tempest, "talents=0003", "nether_tempest_aoe/ticks/max", 0.01422 / 0.457 * blast(4.0)),
    ] {
        let found = figure(&arcane(actions, &format!("max_time=30 {more}")), &format!("spells/{path}"));
        assert_within(&format!("{path} {more}"), found, expected, 0.01);
    }
}

#[test]
fn barrage_hits_one_more_target_for_each_charge() {
    for charges in [0.0, 2.0, 4.0] {
        let actions =
            format!("arcane_blast,if=buff.arcane_charge.stack<{charges}/arcane_barrage/wait,sec=99");
        let figures =
            arcane(&format!("wait,sec=99,if=prev.arcane_barrage/{actions}"), "max_time=20 desired_targets=8");
        let hits = figure(&figures, "spells/arcane_barrage/hits/count")
            + figure(&figures, "spells/arcane_barrage/crits/count");
        assert_within("targets", hits, 1.0 + charges, 0.01);
    }
}

#[test]
fn missiles_fire_five_times_and_more_often_when_clearcast() {
    let clearcast = "arcane_missiles,if=buff.clearcasting.up&time<280/\
                     arcane_barrage,if=buff.arcane_charge.stack>1/arcane_blast";
    for (actions, talents, missiles, secs) in [
        ("arcane_missiles,if=time<1", "0", 5.0, 2.5),
        (clearcast, "0", 6.0, 2.125),
        (clearcast, "1", 8.0, 2.009),
        (&clearcast.replacen("if=", "chain=1,if=", 1), "1", 8.0, 2.009),
    ] {
        let figures = arcane(actions, &format!("talents={talents}"));
        let casts = figure(&figures, "spells/arcane_missiles/casts");
        assert_within(actions, figure(&figures, "spells/arcane_missiles_tick/casts") / casts, missiles, 0.1);
        assert_within(actions, 300.0 * figure(&figures, "auras/arcane_missiles/uptime") / casts, secs, 0.5);
    }
}

#[test]
fn mana_grows_with_mastery_and_comes_back_by_evocation_gem_and_barrage() {
    let regained = |actions: &str, more: &str| {
        let figures = arcane(actions, &format!("max_time=20 {more}"));
        figure(&figures, "resources/mana/gained") + figure(&figures, "resources/mana/wasted")
    };
    assert_within("idle", regained("wait", ""), 20.0 * REGENERATION, 0.01);
    for haste in ["", "gear_haste_rating=825"] {
        let secs = if haste.is_empty() { 6.0 } else { 4.8 };
        assert_within(
            "evocation",
            regained("evocation", haste),
            (20.0 - secs + 8.5 * 6.0) * REGENERATION,
            0.01,
        );
    }
    let gem = "actions.precombat=arcane_familiar/conjure_mana_gem";
    let from_gem = |talents: &str| {
        regained("use_mana_gem/arcane_explosion,line_cd=99", &format!("talents={talents} {gem}"))
            - 20.0 * REGENERATION
    };
    assert_within("gem", from_gem("0"), 0.1 * MANA, 0.01);
    assert_within("gem with a familiar", from_gem("3"), 0.11 * MANA, 0.01);
    let barrage = regained("touch_of_the_magi/arcane_barrage,line_cd=99", "") - 20.0 * REGENERATION;
    assert_within("barrage", barrage, 0.04 * MANA, 0.01);
}

#[test]
fn costs_follow_charges_arcane_power_and_the_rule_of_threes() {
    let spent = |actions: &str, talents: &str| {
        let five = format!("{actions}variable,name=n,op=add,value=1/arcane_blast,if=variable.n<=5");
        figure(&arcane(&five, &format!("max_time=14 talents={talents}")), "resources/mana/spent")
    };
    assert_within("five blasts", spent("", "0"), 1375.0 * 15.0, 0.01);
    assert_within("the fourth is free", spent("", "2"), 1375.0 * 11.0, 0.01);
    assert_within("arcane power", spent("arcane_power/", "0"), 0.7 * 1375.0 * 15.0, 0.01);
    assert_within("overpowered", spent("arcane_power/", "0000001"), 0.5 * 1375.0 * 15.0, 0.01);
}

#[test]
fn procs_come_at_their_rates() {
    let figures = arcane("arcane_blast/arcane_barrage", "iterations=400");
    let expected = figure(&figures, "resources/mana/spent") / 25_000.0;
    assert_within("clearcasting", figure(&figures, "auras/clearcasting/applications"), expected, 4.0);

    // Nine whole decks of sixteen cards, two seconds apart.
    let figures = arcane("wait", "talents=0000002 max_time=289 iterations=400");
    assert_eq!(figure(&figures, "spells/time_anomaly/casts"), 9.0);
    for gift in ["arcane_power", "anomalous_evocation", "time_warp"] {
        assert_within(gift, figure(&figures, &format!("auras/{gift}/applications")), 3.0, 8.0);
    }
}

#[test]
fn touch_of_the_magi_repeats_a_quarter_of_what_it_saw() {
    let actions = "touch_of_the_magi/arcane_missiles,line_cd=99/arcane_barrage,line_cd=99";
    let figures = arcane(actions, "max_time=20 talents=0002");
    let seen: f64 = ["arcane_missiles_tick", "arcane_barrage", "arcane_echo"]
        .map(|spell| damage(&figures, spell))
        .iter()
        .sum();
    assert_within("explosion", damage(&figures, "touch_of_the_magi_explosion"), seen / 4.0, 0.01);
    let hits = figure(&figures, "spells/arcane_missiles_tick/casts") + 1.0;
    assert_within("echoes", figure(&figures, "spells/arcane_echo/casts"), hits, 0.01);
}

#[test]
fn presence_of_mind_cools_down_from_its_last_blast() {
    let casts = |secs: u32| {
        let actions = "presence_of_mind/arcane_blast,if=time>30&buff.presence_of_mind.up";
        figure(&arcane(actions, &format!("max_time={secs}")), "spells/presence_of_mind/casts")
    };
    assert_eq!([casts(92), casts(95)], [1.0, 2.0]);
}

#[tokio::test]
async fn simcs_profile_runs_with_all_its_builds_and_no_flag() {
    let Some(input) = outside("oracle/arcane_mage_1t/input.simc") else { return };
    let profile =
        format!("{}\ntarget_error=0 iterations={}", read(&input), setting("COMBAT_BUILD_FIGHTS", 20));
    let folder = Folder::empty().and("x.simc", profile);
    let result: JobResult = folder.muster(&["run", "x.simc", "--json", "--jit", "none"]).await.json();
    assert_eq!((result.variants.len(), &result.warnings), (244, &Vec::new()));
    for (position, variant) in result.variants.iter().enumerate().skip(1) {
        assert!(dps(&result, position) > dps(&result, 0), "{} is no better than no talents", variant.name);
    }
}
