//! SimC profiles and `[model]` tables, good and bad.

use muster_engine::JobResult;
use serde_json::Value;

use super::{assert_within, dps, frost, read, refusal};
use crate::support::{Folder, assert_contains, example, intent, read_job, reference};

#[test]
fn profilesets_become_variants_and_options_carry_over() {
    let file = read(&example("combat/frost.simc"))
        + "profileset.two+=desired_targets=2\nprofileset.two+=gear_intellect=9 seed=5";
    let intent = intent(&file);
    assert_eq!(Vec::from_iter(intent.variant_names()), ["baseline", "Glacial Spike", "Ray of Frost", "two"]);
    let tree: Value = serde_json::from_str(intent.canonical()).unwrap();
    assert_eq!(
        (&tree["target_error"], &tree["iterations"], &tree["seed"]),
        (&"0.1%".into(), &1_000_000.into(), &5.into())
    );
    assert_eq!(tree["variants"]["two"]["model"]["fight"]["targets"], 2);

    let saved = format!(
        "\u{feff}{}",
        file.replace('\n', "\r\n")
            .replace("spec=frost", "Spec=Frost")
            .replace("\"Ray of Frost\"", "“Ray of Frost”")
    );
    assert_eq!(crate::support::intent(&saved).hash(), intent.hash());
}

#[test]
fn text_and_json_rotations_are_one_tree() {
    let job = |rotation: &str| {
        reference(&format!(
            "iterations = 20\n[model]\nkind = 'combat'\nspec = 'frost_mage'\nrotation = {rotation}"
        ))
        .digest
    };
    let text = "'actions=variable,name=n,op=add,value=1/call_action_list,name=x,if=variable.n%%3=0&!buff.icicles.down/frostbolt actions.x=ice_lance'";
    let json = r#"{ variables.n = 0, lists.x = [{ cast = "ice_lance" }], actions = [
        { set = "n", op = "add", value = 1 },
        { call = "x", if = { and = [{ "=" = [{ "%%" = [{ var = "n" }, 3] }, 0] }, { not = { read = "buff.icicles.down" } }] } },
        { cast = "frostbolt" }] }"#;
    assert_eq!(job(text), job(json));
    assert_ne!(job(text), job("'actions=frostbolt'"));
}

#[test]
fn mistakes_name_their_cause() {
    for (more, expected) in [
        (
            "actions=frostbol",
            "`frostbol` is no action that is modelled for this spec; did you mean `frostbolt`?",
        ),
        ("actions=frostbolt,if=buff.brain_freez.up", "did you mean `brain_freeze`?"),
        ("actions=frostbolt,if=buff.brain_freeze.reakt", "did you mean `react`?"),
        ("actions=frostbolt,if=(time>1", "action 1 of the list `default`: expected `)`"),
        ("actions=frostbolt,if=variable.x", "there is no variable `x`"),
        (
            "actions=call_action_list,name=a actions.a=run_action_list,name=default",
            "in a circle: a → default → a",
        ),
        ("actions=flurry_bolt", "only follows from other spells"),
        ("actions=frostbolt,sync=flurry", "the action option `sync`"),
        ("actions=radiant_spark covenant=kyrian", "the action `radiant_spark`"),
        (&format!("actions=frostbolt,if={}1", "!".repeat(99)), "nest 32 deep"),
        (&format!("actions=frostbolt,if={}1", "1+".repeat(9999)), "500 names"),
        ("talents=4000000", "seven digits from 0 to 3"),
        (
            "race=orc fight_style=HelterSkelter potion=x",
            "the race `orc`; `potion=x`; `fight_style=HelterSkelter`",
        ),
        ("head=,id=5,enchant_id=6", "`enchant_id=6` on head; any effects of items without data: head 5"),
        ("spec=holy", "the spec `holy_mage` is not modelled"),
        ("target_error=0,2", "decimal point"),
        ("desired_targets=33", "from 1 to 32"),
        ("gear_intellect=-1", "from 0 to 10^9"),
        ("mage=second", "one character"),
        ("other.simc", "would include another file"),
        (
            "profileset.x+=soulbind=1/2",
            "variants.x: these would change the result, and are not modelled: `soulbind=1/2`",
        ),
    ] {
        assert_contains(&refusal(&format!("{}{more}", frost(1))), expected);
    }
    assert!(
        read_job(&format!("{}actions=radiant_spark/ebonbolt/use_item,name=x/frostbolt", frost(1))).is_ok()
    );

    let own = read(&example("combat/own-spec.toml"));
    for (from, to, expected) in [
        (
            "miss = 19",
            "mis = 19",
            "model.manifest.spells.main_hand.mis: unknown key `mis`; did you mean `miss`?",
        ),
        (
            "apply = \"gash\"",
            "apply = \"gush\"",
            "model.manifest.spells.gash.on_land: the manifest has no aura `gush`",
        ),
        ("apply = \"gash\"", "hook = \"shatter\"", "cannot have hooks"),
        ("cooldown = 15", "id = 5", "spell 5 is not in the built-in data"),
        ("cooldown = 15", "cooldown = 'time'", "cannot depend on the state of the fight"),
    ] {
        assert_contains(&refusal(&own.replace(from, to)), expected);
    }
}

#[tokio::test]
async fn a_mistake_in_a_profile_points_at_its_line() {
    let folder = Folder::empty()
        .and("x.simc", "mage=m\nspec=frost\n# frostbol\nactions=frostbolt,if=time>9\nactions+=/frostbol\n");
    folder.muster(&["run", "x.simc"]).await.assert_fails(2, "x.simc:5:11: ");
}

#[tokio::test]
async fn a_toml_job_takes_a_profile_and_weighs_its_stats() {
    let job = "iterations = 200\ninputs.int = 1400\nsensitivity.int = 100\n\
               [model]\nkind = 'combat'\nprofile = 'frost.simc'\nstats.intellect = '2 * int - 1400'";
    let result = Folder::with_job(job).and("frost.simc", frost(1)).result().await;
    assert_eq!(dps(&result, 0), dps(&reference(&frost(200)), 0));
    // Damage is in proportion to intellect, of which a troll mage has 447 without gear.
    assert_within("slope", result.sensitivity["int"].slope.unwrap(), 2.0 * dps(&result, 0) / 1847.0, 0.5);

    let drawn = "iterations = 50\ninputs.x.normal = { mean = 0, std_dev = 1 }\nmodel = { kind = 'combat', spec = 'frost_mage', stats.crit_rating = 'x' }";
    assert!((10..40).contains(&reference(drawn).variants[0].invalid));
    Folder::with_job(&job.replace("frost.simc", "../frost.simc"))
        .run()
        .await
        .assert_fails(2, "inside the job file's folder");
}

#[tokio::test]
async fn replay_explains_the_representative_fight() {
    let folder = Folder::empty().and("x.simc", frost(500));
    let result: JobResult = folder.muster(&["run", "x.simc", "--json"]).await.json();
    let iteration = result.variants[0].telemetry.as_ref().unwrap()["representative_iteration"].to_string();
    let replay: Value =
        folder.muster(&["replay", "x.simc", "--iteration", &iteration, "--json"]).await.json();
    assert_within("representative", replay["metrics"]["dps"].as_f64().unwrap(), dps(&result, 0), 0.5);
    let log = replay["trace"].to_string();
    assert_contains(&log, "] ice_lance,if=buff.fingers_of_frost.react");
    assert_contains(&log, "frozen_orb (on cooldown)");
    assert_contains(&log, "winters_chill is at 2 on target 1");
    let samples = folder.muster(&["samples", "x.simc"]).await.stdout;
    assert_contains(&samples, &replay["metrics"]["dps"].to_string());
}
