//! Two variants by spell and by aura, on the command line.

use super::frost;
use crate::support::{Folder, assert_contains, reference};

#[tokio::test]
async fn two_variants_are_shown_side_by_side() {
    let builds = "profileset.Spike+=talents=2032023\nprofileset.Ray+=talents=2032022\nprofileset.None+=talents=0000000";
    let folder = Folder::empty().and("x.simc", frost(50) + builds);
    let text = folder.muster(&["run", "x.simc", "--compare", "Spike", "--compare", "Ray"]).await.stdout;
    let (_, tables) = text.split_once("A is Spike (50 fights), B is Ray (50 fights)").unwrap();
    let row = |name: &str| -> Vec<&str> {
        tables
            .lines()
            .find(|line| line.starts_with(&format!("{name} ")))
            .unwrap()
            .split_whitespace()
            .collect()
    };
    let result = reference(&(frost(50) + builds));
    let figures = |name: &str| {
        result.variants.iter().find(|variant| variant.name == name).unwrap().telemetry.as_ref().unwrap()
    };
    let spike = format!("{:.0}", figures("Spike")["spells"]["glacial_spike"]["dps"].as_f64().unwrap());
    assert_eq!(row("glacial_spike")[1..4], [&spike, "0", &format!("+{spike}")]);
    let uptime = |name: &str| {
        format!("{:.1}%", 100.0 * figures(name)["auras"]["icy_veins"]["uptime"].as_f64().unwrap())
    };
    assert_eq!(row("icy_veins")[1..3], [uptime("Spike"), uptime("Ray")]);

    let best = &result.variants.iter().find(|variant| variant.rank == Some(1)).unwrap().name;
    assert_contains(&folder.muster(&["run", "x.simc"]).await.stdout, &format!("A is {best} "));
    let against_baseline = folder.muster(&["run", "x.simc", "--compare", "None"]).await.stdout;
    assert_contains(&against_baseline, "A is None (50 fights), B is baseline");
    folder.muster(&["run", "x.simc", "--compare", "Spik"]).await.assert_fails(2, "did you mean `Spike`?");
}
