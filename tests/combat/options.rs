//! SimC's options, and the words of its own action lists.

use muster_engine::JobResult;
use serde_json::Value;

use super::{RETRIBUTION_STATS, assert_within, dps, frost, refusal, telemetry};
use crate::support::{Folder, assert_contains, intent, read_job, reference};

#[test]
fn options_without_effect_leave_the_intent_alone() {
    let plain = intent(&frost(1)).hash().to_owned();
    let idle = "default_skill=1.0 skill=1.00 fight_style=Patchwerk channel_lag=.250 role=spell target_level+=3 \
                threads=8 report_details=0 json2=x.json gear_leech_rating=56 external_buffs.power_infusion= \
                calculate_scale_factors=0 scale_only=crit default_world_lag=0.05 shadowlands.crimson_choir_in_party=2";
    assert_eq!(intent(&format!("{}{idle}", frost(1))).hash(), plain);
}

#[test]
fn options_that_would_change_the_result_are_refused_by_name() {
    for option in [
        "default_skill=0.9",
        "target_level=3",
        "role=tank",
        "channel_lag=0.1",
        "default_world_lag=0.5",
        "confidence=0.99",
        "tmi_boss=T17",
        "raid_events+=/adds,count=3",
        "external_buffs.power_infusion=10",
        "position=sideways",
        "dps_plot_stat=crit",
    ] {
        assert_contains(&refusal(&format!("{}{option}", frost(1))), &format!("`{option}`"));
    }
}

#[test]
fn standing_in_front_is_refused_in_melee_and_nothing_to_a_caster() {
    let paladin = "paladin=p\nspec=retribution gear_weapon_dps=50";
    assert_contains(
        &refusal(&format!("{paladin} position=front")),
        "`position=front`, where the boss parries",
    );
    assert!(read_job(&format!("{paladin} position=back")).is_ok());
    assert_eq!(dps(&reference(&(frost(5) + "position=front")), 0), dps(&reference(&frost(5)), 0));
}

#[test]
fn action_lines_may_have_spaces() {
    let tight = "actions=ice_lance,if=(buff.icicles.stack>=2|time=5)&!prev.ice_lance\nactions+=/frostbolt\nseed=4\n\
                 profileset.\"a b\"+=actions+=/flurry,if=time>1";
    let loose = "actions = ice_lance, if = ( buff.icicles.stack >= 2 | time=5 ) & ! prev.ice_lance  # why\n\
                 actions+=/ frostbolt seed=4\nprofileset.\"a b\"+=actions+=/flurry,if=time > 1";
    assert_eq!(intent(&(frost(1) + loose)).hash(), intent(&(frost(1) + tight)).hash());
    assert_contains(&refusal(&(frost(1) + "actions=frostbolt ice_lance")), "found `ice_lance`");
}

#[test]
fn bloodlust_comes_when_simc_would_cast_it() {
    for (options, uptime) in [
        ("", 0.4),
        ("bloodlust_time=69", 0.3),
        ("bloodlust_time=0", 0.24),
        ("bloodlust_time=90", 0.24),
        ("bloodlust_time=0 bloodlust_percent=10", 0.09),
        ("bloodlust_time=-20 bloodlust_percent=0", 0.19),
    ] {
        let figures = telemetry(&format!("{}max_time=100 vary_combat_length=0 {options}", frost(1)));
        assert_eq!(figures["auras"]["bloodlust"]["uptime"], uptime, "{options}");
    }
}

#[test]
fn scale_factors_become_stat_weights() {
    let result = reference(
        &(frost(200) + "calculate_scale_factors=1 gear_versatility_rating=0 enchant_intellect=100"),
    );
    let stats = ["crit_rating", "haste_rating", "intellect", "mastery_rating", "versatility_rating"];
    assert_eq!(Vec::from_iter(result.sensitivity.keys()), stats);
    // Damage is in proportion to intellect, and to 1 + versatility, which is 1% for each 40 of rating.
    let weight = |stat: &str| result.sensitivity[stat].slope.unwrap();
    assert_within("intellect", weight("intellect"), dps(&result, 0) / 1947.0, 0.5);
    assert_within("versatility", weight("versatility_rating"), dps(&result, 0) / 4000.0, 0.1);

    let narrowed =
        intent(&(frost(1) + "calculate_scale_factors=1 scale_only=int,crit scale_crit_rating=-50"));
    let tree: Value = serde_json::from_str(narrowed.canonical()).unwrap();
    assert_eq!(tree["sensitivity"], serde_json::json!({ "crit_rating": 50, "intellect": 116 }));
}

#[test]
fn the_words_of_simcs_own_lists_are_known() {
    let job = |actions: &str| {
        format!("{}talents=0000030 max_time=20 vary_combat_length=0\nactions={actions}\n", frost(1))
    };
    let idle = "fleshcraft,if=soulbind.volatile_solvent/cancel_buff,name=soul_ignition/\
                flurry,if=ptr|cooldown.gladiators_badge_345228.remains|target.debuff.casting.react/frostbolt";
    let alone = dps(&reference(&job("frostbolt")), 0);
    assert_eq!(dps(&reference(&(job(idle) + "covenant=necrolord")), 0), alone);
    assert_contains(
        &refusal(&(job("fleshcraft/frostbolt") + "covenant=necrolord")),
        "the action `fleshcraft`",
    );

    // The comets fall until 2.4 s after the cast, so there is time for one spell on the global cooldown.
    let figures = telemetry(&(job("comet_storm/ice_lance,if=comet_storm_remains>0") + "optimal_raid=0"));
    assert_eq!(figures["spells"]["ice_lance"]["casts"], 1.0);

    let switch = "variable,name=lance,op=reset/ice_lance,if=variable.lance/frostbolt";
    assert_eq!(telemetry(&(job(switch) + "apl_variable.lance=1"))["spells"].get("frostbolt"), None);
    let worked_out = switch.replace("reset", "reset,default=2*talent.comet_storm");
    assert_eq!(telemetry(&job(&worked_out))["spells"].get("frostbolt"), None);
    assert_contains(
        &refusal(&job(&switch.replace("reset", "reset,default=time"))),
        "settled before the pull",
    );
    let cancelled = telemetry(&job("cancel_buff,name=icy_veins,if=time>5/icy_veins/wait,sec=0.5"));
    assert_eq!(cancelled["auras"]["icy_veins"]["uptime"], 0.275);
}

#[tokio::test]
async fn a_rotation_does_not_wait_for_what_the_flag_leaves_out() {
    let actions = "actions=vanquishers_hammer/final_reckoning/crusader_strike/templars_verdict,if=\
                   (!covenant.necrolord|cooldown.vanquishers_hammer.remains)&\
                   (!talent.final_reckoning|cooldown.final_reckoning.remains)";
    let profile =
        |more: &str| format!("paladin=p\nspec=retribution iterations=5 {RETRIBUTION_STATS} {actions} {more}");
    let without = dps(&reference(&profile("")), 0);
    for (more, warning) in
        [("covenant=necrolord", "`vanquishers_hammer`"), ("talents=0000003", "`final_reckoning`")]
    {
        let folder = Folder::empty().and("x.simc", profile(more));
        let result: JobResult =
            folder.muster(&["run", "x.simc", "--allow-unmodelled", "--json"]).await.json();
        assert_eq!(dps(&result, 0), without, "{more}");
        assert_contains(&result.warnings.concat(), warning);
    }
}
