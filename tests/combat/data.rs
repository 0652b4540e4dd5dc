//! Imported packs.

use std::path::Path;

use muster_engine::JobResult;
use serde_json::Value;

use super::{assert_within, frost, outside, read, telemetry};
use crate::support::{Folder, assert_contains};

fn numbered(name: &str, count: usize) -> String {
    (0..count).map(|index| format!(",{name}_{index}")).collect()
}

/// Frostbolt's damage, a helm with intellect and crit, and a two-hander, in the columns that the importer needs.
pub(super) fn write_tables(folder: &Path, frostbolt: f64) {
    let effects = "SpellID,DifficultyID,EffectIndex,Effect,EffectAura,EffectBasePointsF,EffectBonusCoefficient,\
                   BonusCoefficientFromAP,EffectAuraPeriod,EffectMiscValue_0,EffectMiscValue_1";
    let stats = numbered("StatModifier_bonusStat", 10) + &numbered("StatPercentEditor", 10);
    let budgets = numbered("EpicF", 4) + &numbered("SuperiorF", 4) + &numbered("GoodF", 4);
    let tables = [
        (
            "SpellEffect.csv",
            format!("{effects}\n228597,0,0,2,0,0,{frostbolt},0,0,0,0\n228597,16,0,2,0,0,9,0,0,0,0\n"),
        ),
        (
            "itemsparse.9.0.2.csv",
            format!(
                "ID,ItemLevel,OverallQualityID,InventoryType,ItemDelay{stats}\n\
             7001,190,3,1,0,71,32,-1,-1,-1,-1,-1,-1,-1,-1,5000,4000,0,0,0,0,0,0,0,0\n\
             7002,200,4,17,3600,4,-1,-1,-1,-1,-1,-1,-1,-1,-1,5000,0,0,0,0,0,0,0,0,0\n"
            ),
        ),
        (
            "ItemBonus.csv",
            "sep=,\nID,Value_0,Value_1,ParentItemBonusListID,Type\n1,10,0,81,1\n  \n2,4,0,81,3\n3,0,0,82,23\n"
                .to_owned(),
        ),
        ("RandPropPoints.csv", format!("ID{budgets}\n200,120,90,60,60,100,1,1,1,1,1,1,1\n")),
        ("ItemDamageTwoHand.csv", format!("ID,ItemLevel{}\n1,200,1,1,1,1,50,1,1\n", numbered("Quality", 7))),
        (
            "CombatRatingsMultByILvl.txt",
            "Item Level\tArmor\tWeapon\tTrinket\tJewelry\n200\t1.5\t1\t1\t1\n".to_owned(),
        ),
    ];
    tables.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
}

async fn imported(frostbolt: f64) -> Folder {
    let folder = Folder::empty();
    write_tables(folder.path(), frostbolt);
    let summary: Value = folder.muster(&["data", "import", ".", "--json"]).await.json();
    assert_eq!((&summary["spells"], &summary["items"]), (&1.into(), &2.into()));
    folder
}

async fn first_line_of_log(folder: &Folder, profile: &str) -> String {
    std::fs::write(folder.path().join("x.simc"), profile).unwrap();
    let replay: Value = folder
        .muster(&["replay", "x.simc", "--iteration", "0", "--pack", "pack.json", "--json"])
        .await
        .json();
    replay["trace"][0].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_changed_coefficient_changes_the_hit_and_the_intent() {
    let hit = |telemetry: &Value, spell: &str| telemetry["spells"][spell]["hits"]["min"].as_f64().unwrap();
    let built_in = telemetry(&frost(20));
    let mut intents = Vec::new();
    for coefficient in [0.511, 1.022] {
        let folder = imported(coefficient).await.and("x.simc", frost(20));
        let result: JobResult =
            folder.muster(&["run", "x.simc", "--pack", "pack.json", "--json"]).await.json();
        let figures = result.variants[0].telemetry.as_ref().unwrap();
        assert_within(
            "frostbolt",
            hit(figures, "frostbolt"),
            hit(&built_in, "frostbolt") * coefficient / 0.511,
            0.001,
        );
        assert_eq!(hit(figures, "flurry_bolt"), hit(&built_in, "flurry_bolt"));
        assert_contains(&result.warnings.concat(), "the built-in ones of 9.0 stand in");
        intents.push(result.intent_hash);
    }
    assert_ne!(intents[0], intents[1]);
}

#[tokio::test]
async fn item_ids_become_stats() {
    let folder = imported(0.511).await;
    let mage = "mage=m\nspec=frost optimal_raid=0 iterations=1 head=,id=7001,bonus_id=81";
    // Ten levels up and epic, the helm has a budget of 120: 60 intellect, and 48 × 1.5 crit rating.
    assert_contains(
        &first_line_of_log(&folder, mage).await,
        "primary stat 510, spell power 510, attack power 0, crit 7.06%",
    );
    assert_contains(
        &first_line_of_log(&folder, &format!("{mage} gear_intellect=100")).await,
        "primary stat 550,",
    );
    let paladin = "paladin=p\nspec=retribution optimal_raid=0 main_hand=,id=7002";
    assert_contains(
        &first_line_of_log(&folder, paladin).await,
        "primary stat 510, spell power 797, attack power 830",
    );

    let enhanced = format!("{mage},gem_id=173127,enchant_id=6230\n# Gear Summary\n# gear_intellect=9");
    assert_contains(
        &first_line_of_log(&folder, &enhanced).await,
        "primary stat 540, spell power 540, attack power 0, crit 7.51%",
    );

    let run = ["run", "x.simc", "--pack", "pack.json", "--json", "--allow-unmodelled"];
    let folder = folder.and("x.simc", format!("{mage} neck=,id=9"));
    folder.muster(&run).await.assert_fails(2, "gear is unknown, since there are no stats for neck 9.");
    let folder = folder.and("x.simc", format!("{mage}/82"));
    folder.muster(&run[..5]).await.assert_fails(2, "the effects of: head 7001");
    let result: JobResult = folder.muster(&run).await.json();
    assert_contains(&result.warnings.concat(), "not modelled: the effects of: head 7001");
}

#[tokio::test]
async fn tables_from_a_spreadsheet_give_the_same_pack_and_bad_ones_name_their_place() {
    let folder = imported(0.6).await;
    let pack = read(&folder.path().join("pack.json"));
    let effects = read(&folder.path().join("SpellEffect.csv"));
    let saved = format!(
        "\u{feff}{}",
        effects.to_lowercase().replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    let folder = folder.and("SpellEffect.csv", saved);
    assert_eq!(folder.muster(&["data", "import", "."]).await.code, Some(0));
    assert_eq!(read(&folder.path().join("pack.json")), pack);

    let folder = folder.and("SpellEffect.csv", effects.replace("0.6", "lots"));
    folder
        .muster(&["data", "import", "."])
        .await
        .assert_fails(2, "SpellEffect: line 2: `EffectBonusCoefficient` is \"lots\"");
    assert_eq!(read(&folder.path().join("pack.json")), pack);
    Folder::empty().muster(&["data", "import", "."]).await.assert_fails(2, "no table with rows");
    let folder = folder.and("x.simc", frost(1));
    folder.muster(&["run", "x.simc", "--pack", "ItemBonus.csv"]).await.assert_fails(2, "not a pack");
}

#[tokio::test]
async fn the_games_own_tables_decode_a_talent_string_and_refuse_a_stale_one() {
    let Some(root) = outside("") else { return };
    let folder = Folder::empty();
    let path = |name: &str| root.join(name).to_str().unwrap().to_owned();
    assert_eq!(folder.muster(&["data", "import", &path("db2-12.0.5")]).await.code, Some(0));
    let loadout: Value = folder
        .muster(&["data", "talents", &path("profiles/07_addon_12.0.1_demonhunter.simc"), "--json"])
        .await
        .json();
    assert_eq!(
        (&loadout["spec"], &loadout["spec_id"], &loadout["tree"]),
        (&"Havoc".into(), &577.into(), &854.into())
    );
    assert!(loadout["talents"].as_array().unwrap().len() > 60);
    folder
        .muster(&["data", "talents", &path("profiles/10_official_11.2_frost_mage_apl.simc")])
        .await
        .assert_fails(2, "another patch");

    // Rows under the true headers of the tables whose own rows could not be had.
    let row_under = |table: &str, cells: &[(&str, &str)]| {
        let header = read(&root.join(format!("db2-12.0.5/header-only/{table}.csv")));
        let cell = |column| cells.iter().find(|(name, _)| *name == column).map_or("0", |(_, value)| value);
        format!("{}\n{}\n", header.trim(), header.trim().split(',').map(cell).collect::<Vec<_>>().join(","))
    };
    let helm = [
        ("ID", "1"),
        ("ItemLevel", "200"),
        ("InventoryType", "1"),
        ("StatModifier_bonusStat_0", "5"),
        ("StatPercentEditor_0", "5259"),
    ];
    let folder = Folder::empty()
        .and(
            "SpellEffect.csv",
            row_under(
                "SpellEffect",
                &[("SpellID", "228597"), ("Effect", "2"), ("EffectBonusCoefficient", "2")],
            ),
        )
        .and("SpellMisc.csv", row_under("SpellMisc", &[("SpellID", "228597"), ("SchoolMask", "16")]))
        .and("ItemSparse.csv", row_under("ItemSparse", &helm))
        .and("RandPropPoints.csv", read(&root.join("db2-12.0.5/RandPropPoints.csv")));
    assert_eq!(folder.muster(&["data", "import", "."]).await.code, Some(0));
    let line = first_line_of_log(&folder, "mage=m\nspec=frost optimal_raid=0 head=,id=1").await;
    assert!(line.contains("primary stat") && !line.contains("primary stat 450"), "{line}");
}
