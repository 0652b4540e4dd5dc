//! The game's rules, each on a made-up spec whose figures can be worked out by hand.

use muster_engine::{Chunk, Host, Watch, Workspace, simulate_intent};
use serde_json::Value;

use super::{assert_within, telemetry};
use crate::support::{assert_contains, intent};

/// A caster with 1,000 spell power, no crits and no raid, for exactly `secs`.
fn job(secs: f64, rotation: &str, manifest: &str, more: &str) -> String {
    format!(
        "iterations = 1\n[model]\nkind = 'combat'\nrotation = 'actions={rotation}'\nstats.intellect = 550\n\
         fight.duration = {secs}\nfight.duration_spread = 0\nfight.raid_buffs = []\n{more}\n\
         [model.manifest]\nclass = 'mage'\nprimary = 'intellect'\non_pull = [{{ apply = 'calm' }}]\n\
         auras.calm.grants = [{{ boost = 'crit', amount = -5 }}]\n{manifest}"
    )
}

fn total(figures: &Value, spell: &str, outcome: &str) -> f64 {
    let hits = &figures["spells"][spell][outcome];
    (hits["count"].as_f64().unwrap() * hits["mean"].as_f64().unwrap()).round()
}

const DOT: &str = "spells.dot = { gcd = 1, spell_power = 1, on_land = [{ apply = 'dot' }] }\n\
                   auras.dot = { on_target = true, duration = 10, period = 2, hasted_ticks = true, ticks = 'dot', snapshots = ['rage'] }\n\
                   spells.rage = { cooldown = 99, on_cast = [{ apply = 'rage' }] }\n\
                   auras.rage = { duration = 1, grants = [{ boost = 'damage', amount = 50 }] }";

#[test]
fn dots_have_hasted_and_partial_ticks_pandemic_and_snapshots() {
    let ticked = |rotation, more| total(&telemetry(&job(60.0, rotation, DOT, more)), "dot", "ticks");
    assert_eq!(ticked("dot,line_cd=99", ""), 5000.0);
    // 25% haste gives six whole ticks, and a quarter of one.
    assert_eq!(ticked("dot,line_cd=99", "stats.haste_rating = 825"), 6250.0);
    // A refresh with 9 s left carries over 3 s, and so ends at 14 s and its input delay.
    assert_within("pandemic", ticked("dot,if=time<1.5", ""), 7000.0, 0.1);
    assert_eq!(ticked("rage/dot,line_cd=99", ""), 7500.0);
}

#[test]
fn charges_come_back_one_at_a_time_and_hasted_cooldowns_follow_haste() {
    let spell =
        |more| format!("spells.zap = {{ gcd = 1, spell_power = 1, cooldown = 10, charges = 3, {more} }}");
    let casts = |manifest: String| {
        telemetry(&job(39.0, "zap", &manifest, "stats.haste_rating = 825"))["spells"]["zap"]["casts"].clone()
    };
    assert_eq!(casts(spell("")), 6.0);
    assert_eq!(casts(spell("hasted_cooldown = true")), 7.0);
    // 39 s, and 5 s from each of eleven casts, bring nine charges back.
    assert_eq!(casts(spell("on_cast = [{ reduce = 'zap', amount = 5 }]")), 12.0);
}

#[test]
fn haste_sources_multiply_and_ratings_diminish() {
    let manifest = "spells.zap = { cast_time = 2, spell_power = 1 }\nspells.rush = { cooldown = 9999, on_cast = [{ apply = 'rush' }] }\n\
                    auras.rush.grants = [{ boost = 'haste', amount = 100 }]";
    // 50% from rating counts as 47%, so a cast takes 680 ms.
    let figures = telemetry(&job(680.5, "rush/zap", manifest, "stats.haste_rating = 1650"));
    assert_eq!(figures["spells"]["zap"]["casts"], 1000.0);
}

#[test]
fn a_channel_keeps_its_ticks_under_haste_and_can_be_cut_short() {
    let manifest = "spells.beam = { gcd = 1, cooldown = 99, spell_power = 1, channel = 'beam' }\n\
                    auras.beam = { on_target = true, duration = 4, period = 1, hasted_duration = true, ticks = 'beam' }";
    let figures = |rotation| telemetry(&job(10.0, rotation, manifest, "stats.haste_rating = 825"));
    assert_eq!(
        (total(&figures("beam"), "beam", "ticks"), figures("beam")["auras"]["beam"]["uptime"].as_f64()),
        (4000.0, Some(0.32))
    );
    assert_eq!(total(&figures("beam,cancel_if=time>1"), "beam", "ticks"), 2000.0);
    assert_eq!(total(&figures("cancel_action,if=time>2/beam"), "beam", "ticks"), 2000.0);
}

#[test]
fn a_channel_gives_way_only_to_an_earlier_action_and_chains_without_a_pause() {
    let manifest = "spells.beam = { gcd = 1.5, spell_power = 1, channel = 'beam' }\nspells.zap = { gcd = 1.5 }\n\
                    auras.beam = { on_target = true, duration = 4, period = 1, hasted_duration = true, ticks = 'beam' }";
    let ticks = |secs, rotation: &str| {
        total(&telemetry(&job(secs, rotation, manifest, "")), "beam", "ticks") / 1000.0
    };
    for (rotation, expected) in [
        ("beam,line_cd=99,interrupt=1/zap", 4.0),
        ("zap,if=time>0/beam,interrupt_if=time>2.5", 3.0),
        ("zap,if=time>0/beam,interrupt=1", 2.0),
        ("zap,if=time>0/beam,interrupt=1,interrupt_immediate=1", 1.0),
        ("zap,if=time>0/call_action_list,name=x actions.x=beam,interrupt=1", 4.0),
        ("zap,if=time>0/call_action_list,name=x actions.x=beam,interrupt=1,interrupt_global=1", 2.0),
        ("zap,if=time>6/beam,chain=1", 8.0),
        ("beam,chain=1", 40.0),
        ("beam,early_chain_if=1", 40.0),
    ] {
        assert_eq!(ticks(40.5, rotation), expected, "{rotation}");
    }
    assert!(ticks(40.5, "beam") < 39.0);
}

#[test]
fn area_spells_share_their_damage_by_their_form() {
    for (form, targets, expected) in [
        ("targets = 3", 5, 3000.0),
        ("targets = 99, falloff = 'split'", 5, 1000.0),
        ("targets = 3, falloff.chain = 50", 5, 1750.0),
        ("targets = 99, falloff.soft_cap = 4", 16, 8000.0),
        ("targets = 99, falloff.splash = 1", 4, 2500.0),
        ("targets = 99", 25, 20_000.0),
        ("physical = true", 1, 700.0),
    ] {
        let manifest = format!("spells.blast = {{ cooldown = 99, spell_power = 1, travel = 2, {form} }}");
        assert_eq!(
            total(
                &telemetry(&job(3.0, "blast", &manifest, &format!("fight.targets = {targets}"))),
                "blast",
                "hits"
            ),
            expected,
            "{form}"
        );
        assert_eq!(
            telemetry(&job(1.9, "blast", &manifest, ""))["spells"]["blast"]["dps"],
            0.0,
            "it is still in the air"
        );
    }
}

#[test]
fn resources_limit_casts_and_count_their_waste() {
    let manifest = "resources.energy = { power_type = 3, max = 100, per_second = 10 }\n\
                    spells.stab = { gcd = 1, resource = 'energy', cost = 50, spell_power = 1 }\nspells.poke = { gcd = 1, spell_power = 1 }";
    let figures = telemetry(&job(32.0, "wait,sec=10-time/pool_resource,for_next=1/stab/poke", manifest, ""));
    assert_eq!((&figures["spells"]["stab"]["casts"], figures["spells"].get("poke")), (&6.0.into(), None));
    assert_eq!(
        figures["resources"]["energy"],
        serde_json::json!({ "gained": 220.0, "spent": 300.0, "wasted": 100.0 })
    );
}

#[test]
fn procs_per_minute_run_an_eighth_above_their_rate() {
    let manifest = "spells.zap = { gcd = 1, spell_power = 1, on_hit = [{ cast = 'real', per_minute = 2 }, { cast = 'flat', chance = 50, cooldown = 9 }] }\n\
                    spells.real = {}\nspells.flat = {}";
    let spells =
        &telemetry(&job(1800.0, "zap", manifest, "").replace("iterations = 1", "iterations = 200"))["spells"];
    assert_within("real", spells["real"]["casts"].as_f64().unwrap(), 60.0 * 1.13, 3.0);
    // Nine casts to be ready again, and then one more on average.
    assert_within("flat", spells["flat"]["casts"].as_f64().unwrap(), 1800.0 / 10.045, 1.0);
}

#[test]
fn a_fight_that_never_ends_fails_and_says_where() {
    for spell in [
        "spells.zap = {}",
        "spells.zap.on_cast = [{ cast = 'echo' }]\nspells.echo.on_cast = [{ cast = 'echo' }, { cast = 'echo' }]",
    ] {
        let intent = intent(&job(9.0, "zap", spell, ""));
        let chunk = Chunk::new(vec![0], 0..1);
        let halt = simulate_intent(&intent, &chunk, &mut Workspace::new(Host::default()), &Watch::default())
            .unwrap_err();
        assert_contains(&halt.to_string(), "the fight stopped at 0 s, after `zap`");
    }
}

#[test]
fn every_talent_of_every_spec_runs_and_the_figures_add_up() {
    for (class, spec) in [("mage", "arcane"), ("mage", "frost"), ("mage", "fire"), ("paladin", "retribution")]
    {
        for talents in ["1111111", "2222221", "2333331", "3333333", "0000002"] {
            let file = format!(
                "{class}=x\nspec={spec} talents={talents} iterations=5 desired_targets=3 gear_weapon_dps=40 vary_combat_length=0"
            );
            let Ok(job) = crate::support::read_job(&file)
                .map_err(|error| assert_contains(&error.to_string(), "not modelled: the talent"))
            else {
                continue;
            };
            let variant = crate::support::reference(job.json()).variants.remove(0);
            let dps = variant.metrics["dps"].mean.unwrap();
            let figures = variant.telemetry.unwrap();
            let by_spell =
                figures["spells"].as_object().unwrap().values().map(|spell| spell["dps"].as_f64().unwrap());
            let by_second = figures["dps_by_second"]
                .as_array()
                .unwrap()
                .iter()
                .map(|second| second.as_f64().unwrap() / 300.0);
            assert_within(&file, by_spell.sum(), dps, 0.01);
            assert_within(&file, by_second.sum(), dps, 0.05);
        }
    }
}
