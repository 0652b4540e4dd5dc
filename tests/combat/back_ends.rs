//! Machine code, bytecode and wasm32 give one digest.

use std::sync::Arc;

use muster_engine::combat::Decisions;
use muster_engine::{Host, Planner, Watch, Workspace, simulate_intent};

use super::{alone, frost, outside, read};
use crate::support::{bits_digest, example, intent, reference, setting, wasm32_digests};

fn native_digest(file: &str) -> String {
    let mut planner = Planner::new(Arc::new(intent(file)));
    let mut workspace = Workspace::new(Host { allows_jit: true, ..Host::default() });
    while let Some(round) = planner.round() {
        let chunk = round.whole();
        planner
            .advance(simulate_intent(planner.intent(), &chunk, &mut workspace, &Watch::default()).unwrap());
    }
    planner.result().digest.unwrap()
}

async fn assert_one_digest(files: &[String]) {
    for (file, wasm32) in files.iter().zip(wasm32_digests(files).await) {
        let bytecode = reference(file).digest.unwrap();
        assert_eq!((&native_digest(file), &wasm32), (&bytecode, &bytecode), "{file}");
    }
}

fn examples() -> Vec<String> {
    let shrunk = |name| read(&example(name)).replace("iterations = 5000", "iterations = 20");
    let paladin =
        "paladin=p\nspec=retribution talents=2230031 covenant=kyrian gear_weapon_dps=50 iterations=20";
    vec![
        frost(20),
        alone(&read(&example("combat/fire.simc")), 20),
        shrunk("combat/own-spec.toml"),
        paladin.to_owned(),
        alone(&read(&example("combat/arcane.simc")), 20),
    ]
}

#[tokio::test]
async fn the_examples_have_one_digest_on_every_back_end() {
    assert!(Decisions::record(&intent(&frost(1))).is_some(), "there is no machine code to compare");
    assert_one_digest(&examples()).await;
}

#[tokio::test]
async fn simcs_profiles_have_one_digest_on_every_back_end() {
    let Some(oracle) = outside("oracle") else { return };
    let profile = |case: &str, talents| {
        format!("{}talents={talents}", alone(&read(&oracle.join(case).join("input.simc")), 20))
    };
    let builds = [
        ("frost_mage_1t", "0000000"),
        ("frost_mage_1t", "1033032"),
        ("frost_mage_5t", "0000000"),
        ("fire_mage_1t", "0000000"),
        ("fire_mage_1t", "1023023"),
        ("arcane_mage_1t", "1032021"),
        ("arcane_mage_1t", "3013033"),
    ];
    assert_one_digest(&builds.map(|(case, talents)| profile(case, talents))).await;
}

/// If a digest here changes, so did some job's bits: raise the engine version.
#[test]
fn combat_2_keeps_its_bits() {
    let digests: Vec<_> = examples().iter().map(|file| bits_digest(file)).collect();
    assert_eq!(reference(&frost(1)).engine_version, "combat/2");
    assert_eq!(
        digests,
        [
            "7521fea031013af7af1f8153992e428e0a4e8a8485fb1332a1c165cd2e4d7b6e",
            "a90b7df9b6f8087b9162a0aab44114f8ff0787eaf07ce575cfd172507dd72699",
            "2fc8b168c467279624ab475221b773606f98fe83067f6c59583400360d577a2b",
            "2f0ded57d10a761cf4eaa16d09ae70be32840f8ace9df71683b46657458ce796",
            "40d0121a03d363d17dd0851da593899a0127d14e1ced510f7eaa2f73552bae06"
        ]
    );
}

/// Divisions by zero and endless auras make infinities and NaN common here.
fn expression(random: &mut fastrand::Rng, depth: u32) -> String {
    const READS: &str = "time mana.pct mana.time_to_max target.health.pct gcd.remains buff.hot_streak.react buff.heating_up.remains \
        buff.incanters_flow.remains dot.ignite.ticks_remain dot.ignite.tick_dmg dot.pyroblast_dot.refreshable active_dot.ignite \
        cooldown.fire_blast.charges_fractional cooldown.combustion.remains action.fireball.execute_remains prev_gcd.1.fireball \
        action.pyroblast.in_flight pet.mirror_image.remains variable.a variable.b talent.kindling 0 1 0.5 3 40";
    const OPERATORS: &str = "| ^ & = != < <= > >= <? >? + - * % %%";
    let pick = |random: &mut fastrand::Rng, words: &'static str| {
        random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
    };
    match if depth == 0 { 0 } else { random.u8(..6) } {
        0 => pick(random, READS).to_owned(),
        1 => format!("{}({})", pick(random, "! - @ floor ceil"), expression(random, depth - 1)),
        _ => format!(
            "({}{}{})",
            expression(random, depth - 1),
            pick(random, OPERATORS),
            expression(random, depth - 1)
        ),
    }
}

fn random_profile(seed: u64) -> String {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut profile = format!(
        "mage=m\nspec=fire iterations=3 max_time=60 gear_intellect=900 gear_haste_rating=500 desired_targets={} talents={}0{}{}0{}{}\n\
         actions.precombat=variable,name=a,op=reset/variable,name=b,default=2,op=reset\n",
        random.u8(1..4),
        random.u8(..4),
        random.u8(..4),
        random.u8(..4),
        random.u8(..4),
        random.u8(..4)
    );
    for (list, may_call) in [("actions", true), ("actions.other", false)] {
        for _ in 0..random.u8(3..12) {
            let [value, otherwise, condition] = [0; 3].map(|_| expression(random, 3));
            let spells = [
                "fireball",
                "pyroblast",
                "scorch",
                "phoenix_flames",
                "meteor",
                "mirror_image",
                "flamestrike",
                "living_bomb",
            ];
            let action = match random.u8(..10) {
                0 if may_call => {
                    format!("{}_action_list,name=other", random.choice(["call", "run"]).unwrap())
                }
                1 => format!(
                    "variable,name=a,op={},value={value}",
                    random.choice(["set", "add", "mul", "div", "min", "max"]).unwrap()
                ),
                2 => format!(
                    "variable,use_while_casting=1,name=b,op=setif,condition={condition},value={value},value_else={otherwise}"
                ),
                3 => format!("wait,line_cd=7,sec=2>?{value}"),
                4 => format!(
                    "{},use_off_gcd=1,use_while_casting=1",
                    random.choice(["fire_blast", "combustion"]).unwrap()
                ),
                _ => random.choice(spells).unwrap().to_owned(),
            };
            profile += &format!("{list}+=/{action},if={}\n", expression(random, 4));
        }
    }
    profile + "actions+=/fireball"
}

#[tokio::test]
async fn random_rotations_have_one_digest_on_every_back_end() {
    assert_one_digest(&Vec::from_iter((0..setting("COMBAT_ROTATIONS", 60)).map(random_profile))).await;
}
