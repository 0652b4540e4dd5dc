//! Gear: known or refused, and what consumables, gems and enchants add.

use muster_engine::{Intent, JobResult, MODELS};
use serde_json::Value;

use super::{NO_CONSUMABLES, alone, assert_within, dps, outside, read, refusal, telemetry};
use crate::support::{Folder, Stack, assert_contains, intent, reference};

const FLAG: &str = "--allow-unmodelled";
const TOTALS: &str = "gear_intellect=900 gear_crit_rating=350 gear_haste_rating=0 \
                      gear_mastery_rating=0 gear_versatility_rating=0";

fn mage(more: &str) -> String {
    format!("mage=m\nspec=frost iterations=5 optimal_raid=0 {NO_CONSUMABLES}\n{more}\n")
}

/// The first line of a fight's log, which has the character's stats before any action.
async fn sheet(profile: &str, flags: &[&str]) -> String {
    let arguments = [&["replay", "x.simc", "--iteration", "0", "--json"], flags].concat();
    let replay: Value = Folder::empty().and("x.simc", profile).muster(&arguments).await.json();
    replay["trace"][0].as_str().unwrap().to_owned()
}

/// Does what each error says. Gives the character's stats if that leads to a figure, and else the last error.
async fn follow_advice(mut profile: String, mut flags: Vec<&str>) -> Result<String, String> {
    loop {
        let said =
            Folder::empty().and("x.simc", &profile).muster(&[&["run", "x.simc"], &flags[..]].concat()).await;
        if said.code == Some(0) {
            return Ok(sheet(&profile, &flags).await);
        }
        let message = said.stderr.lines().next().unwrap();
        let asked: Vec<_> = message.split([' ', '`']).filter_map(|word| word.strip_suffix("=…")).collect();
        if message.contains(FLAG) && flags.is_empty() {
            flags.push(FLAG);
        } else if asked.is_empty() {
            return Err(message.to_owned());
        }
        for key in asked {
            let line = match key {
                "gear_weapon_speed" => format!("\n{key}=3.6"),
                "gear_weapon_dps" => format!("\n{key}=58"),
                _ => format!("\n{key}=800"),
            };
            assert!(!profile.contains(&line), "the advice goes round in a circle: {message}");
            profile += &line;
        }
    }
}

#[tokio::test]
async fn no_real_profile_is_led_by_an_errors_advice_to_a_figure_without_its_gear() {
    let Some(profiles) = outside("profiles") else { return };
    // A naked character's primary stat is under 500.
    let endings = [
        ("01", Err("the spec `holy_priest` is not modelled")),
        ("03", Ok("primary stat 1309,")),
        ("05", Err("the spec `holy_priest` is not modelled")),
        ("06", Err("would include another file")),
        ("07", Err("the spec `havoc_demonhunter` is not modelled")),
        ("09", Ok("primary stat 1404,")),
        ("10", Err("that is modelled for this spec")),
        ("12", Ok("primary stat 1785,")),
    ];
    for entry in std::fs::read_dir(profiles).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let (_, ending) = endings.iter().find(|(number, _)| name.starts_with(number)).unwrap();
        for flags in [vec![], vec![FLAG]] {
            match (follow_advice(alone(&read(&entry.path()), 5), flags).await, ending) {
                (Ok(said), Ok(expected)) | (Err(said), Err(expected)) => assert_contains(&said, expected),
                (other, _) => panic!("{name}: {other:?}"),
            }
        }
    }
}

#[tokio::test]
async fn unknown_gear_never_runs_and_the_error_says_what_is_missing() {
    let paladin = "paladin=p\nspec=retribution iterations=5";
    let swap = "head=,id=5\nprofileset.hat+=head=,id=6";
    for (profile, expected) in [
        (mage("head=,id=5"), "no stats for head 5. Give the gear's totals"),
        (mage("head=,id=5"), "or pass --pack"),
        (
            mage("head=cowl gear_intellect=900 gear_haste_rating=9"),
            "as `gear_crit_rating=… gear_mastery_rating=… gear_versatility_rating=…`",
        ),
        (format!("{paladin} neck=,id=5"), "`gear_strength=… gear_stamina=… gear_crit_rating=…"),
        (
            paladin.to_owned(),
            "weapon is unknown. Give its figures as `gear_weapon_dps=… gear_weapon_speed=…`",
        ),
        (mage("head=,id=5\n# Gear Summary\n# gear_intellect=900\nneck=,id=6"), "gear is unknown"),
        (mage("head=,id=5\n# Gear Summary\n# gear_strength=900"), "as `gear_intellect=… "),
        (
            format!("{paladin} main_hand=,id=5\n# Gear Summary\n# gear_strength=9"),
            "weapon is unknown. Give the figures on",
        ),
        (mage("input=gear.simc"), "`input` would read from elsewhere"),
        (mage("armory=us,realm,name"), "`armory` would read from elsewhere"),
        (mage("gear_intelect=900"), "did you mean `intellect`?"),
        (mage("haed=,id=5"), "did you mean `head`?"),
        (mage(&format!("enemy=boss {TOTALS}")), "this is the enemy's gear; move it above"),
    ] {
        let folder = Folder::empty().and("x.simc", profile);
        for command in [&["run", "x.simc"][..], &["run", "x.simc", FLAG], &["check", "x.simc", FLAG]] {
            let said = folder.muster(command).await;
            said.assert_fails(2, expected);
            assert!(!said.stderr.contains(FLAG), "{}", said.stderr);
        }
    }
    let swapped = Folder::empty().and("x.simc", mage(&format!("{TOTALS} {swap}")));
    swapped
        .muster(&["run", "x.simc", FLAG])
        .await
        .assert_fails(2, "variants.hat.model.gear: this profileset changes the gear");
    let restated = mage(&format!("{TOTALS} {swap}\nprofileset.hat+=gear_intellect=1000"));
    let result: JobResult =
        Folder::empty().and("x.simc", restated).muster(&["run", "x.simc", FLAG, "--json"]).await.json();
    assert_within("hat", dps(&result, 1) / dps(&result, 0), 1450.0 / 1350.0, 0.05);
}

#[tokio::test]
async fn a_sentinel_refuses_unknown_gear_and_a_stored_intent_with_it_still_opens() {
    let job = "iterations = 1\n[model]\nkind = 'combat'\nspec = 'fire_mage'\nallow_unmodelled = true\n\
               gear = [{ slot = 'head', id = 5 }]";
    assert!(Intent::from_canonical(intent(job).canonical().as_bytes(), MODELS).is_ok());
    let stack = Stack::start("").await;
    let response = stack.api.request(reqwest::Method::POST, "/v1/jobs").body(job).send().await.unwrap();
    assert!(response.status().is_client_error());
    assert_contains(&response.text().await.unwrap(), "gear is unknown");
}

#[tokio::test]
async fn totals_come_from_a_gear_summary_or_from_items_that_state_their_own() {
    let summed =
        mage("head=,id=5\n# Gear Summary\n# gear_ilvl=200.5\n# gear_intellect=900\n# gear_crit_rating=350");
    let stated = mage("head=cowl,stats=800int_300crit_40armor,gems=50crit\nneck=chain,stats=100stragiint");
    assert_contains(
        &sheet(&summed, &[FLAG]).await,
        "primary stat 1350, spell power 1350, attack power 0, crit 15.00%",
    );
    assert_contains(
        &sheet(&stated, &[]).await,
        "primary stat 1350, spell power 1350, attack power 0, crit 15.00%",
    );
    assert_contains(
        &sheet(&format!("{summed}gear_intellect=50 enchant_intellect=7"), &[FLAG]).await,
        "primary stat 507,",
    );
    let result: JobResult =
        Folder::empty().and("x.simc", summed).muster(&["run", "x.simc", FLAG, "--json"]).await.json();
    assert_contains(&result.warnings.concat(), "come from the profile's Gear Summary");
}

#[tokio::test]
async fn a_job_file_changes_what_its_profile_says_of_gear() {
    let job = |more: &str| format!("iterations = 5\n[model]\nkind = 'combat'\nprofile = 'x.simc'\n{more}");
    let bare = Folder::with_job(&job("")).and("x.simc", mage("")).result().await;
    assert_eq!(bare.warnings, ["no gear is given, so the character wears none"]);
    let dressed = Folder::with_job(&job("stats.intellect = 900")).and("x.simc", mage("")).result().await;
    assert!(dressed.warnings.is_empty());

    let summed = mage("head=,id=5\n# Gear Summary\n# gear_intellect=900");
    let folder = Folder::with_job(&job("gear = [{ slot = 'head', id = 6 }]")).and("x.simc", summed);
    folder.muster(&["run", "job.toml", FLAG]).await.assert_fails(2, "no stats for head 6");
}

#[tokio::test]
async fn gems_and_enchants_add_their_stats_unless_a_total_has_them() {
    let gear = mage(
        "chest=robe,stats=100int,enchant=eternal_stats,gem_id=173127/0/173121\n\
         finger1=band,stats=7crit,enchant_id=6166 wrists=cuffs,stats=1sta,enchant_id=6220",
    );
    let said = sheet(&gear, &[]).await;
    assert_contains(&said, "primary stat 595, spell power 595, attack power 0, crit 6.00%, haste 0.48%");
    assert_contains(&sheet(&format!("{gear}gear_intellect=100"), &[]).await, "primary stat 550,");
    for (option, expected) in [
        ("enchant=sinful_revelation", "the effect of the enchant `sinful_revelation` on head"),
        ("enchant_id=9", "`enchant_id=9` on head"),
        ("gem_id=9", "`gem_id=9` on head"),
    ] {
        assert_contains(&refusal(&mage(&format!("head=cowl,stats=1int,{option}"))), expected);
    }
}

#[test]
fn a_profile_that_names_no_consumables_gets_simcs_defaults() {
    let figures = |more: &str| {
        telemetry(&format!(
            "mage=m\nspec=frost iterations=5 optimal_raid=0 gear_intellect=550 vary_combat_length=0 max_time=100\n\
             actions=frostbolt actions.precombat=flask/food/augmentation/potion {more}"
        ))
    };
    let hit = |more: &str, end: &str| figures(more)["spells"]["frostbolt"]["hits"][end].as_f64().unwrap();
    let per_intellect = hit(NO_CONSUMABLES, "min") / 1000.0;
    for (more, end, intellect) in [
        ("", "min", 1108.0),
        ("", "max", 1298.0),
        ("flask=disabled potion=potion_of_spectral_intellect", "max", 1228.0),
        ("override.allow_food=0 override.allow_potions=0", "max", 1088.0),
        ("potion=spectral_strength", "max", 1108.0),
    ] {
        assert_within(more, hit(more, end) / per_intellect, intellect, 0.01);
    }
    assert_eq!(figures("")["auras"]["potion"]["uptime"], 0.23);
    assert_eq!(
        figures("actions.precombat=flask actions=potion/frostbolt")["auras"]["potion"]["uptime"],
        0.25
    );

    let unused = reference(&mage("gear_intellect=1 flask=spectral_flask_of_power actions=frostbolt"));
    assert_contains(&unused.warnings.concat(), "the `flask` does nothing");
    assert_contains(&refusal(&mage("potion=phantom_fire")), "`potion=phantom_fire`");
    let armed = mage("main_hand=staff,stats=90int");
    assert_contains(&refusal(&armed), "SimC's default `temporary_enchant=shadowcore_oil`");
    assert!(reference(&(armed + "temporary_enchant=disabled")).warnings.is_empty());
}
