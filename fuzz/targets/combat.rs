//! Any bytes as a SimC profile or a job with its own manifest. One that is accepted must fight, or fail in words.
#![no_main]

use muster_engine_core::{Chunk, Host, Planner, Report, Watch, Workspace, simulate_intent};
use muster_fuzz::{read, sow};

const SEEDS: [&str; 7] = [
    include_str!("../../examples/combat/arcane.simc"),
    include_str!("../../examples/combat/fire.simc"),
    include_str!("../../examples/combat/frost.simc"),
    include_str!("../../examples/combat/own-spec.toml"),
    include_str!("../../examples/combat/stat-weights.toml"),
    "paladin=p\nspec=retribution talents=1312131 max_time=40 main_hand=axe,weapon=axe_3.6speed_50dps",
    "mage=m\nspec=arcane calculate_scale_factors=1 head=cowl,stats=90int,gem_id=173127,enchant=16haste\n\
     actions=cancel_action,if=mana.pct > 95/arcane_missiles,chain=1/evocation,interrupt=1\n\
     # Gear Summary\n# gear_intellect=9",
];

libfuzzer_sys::fuzz_target!(init: sow("combat", SEEDS), |bytes: &[u8]| {
    let Some(intent) = read(bytes) else { return };
    let chunk = Chunk::new(vec![0], 0..1);
    if let Ok(report) = simulate_intent(&intent, &chunk, &mut Workspace::new(Host::default()), &Watch::default()) {
        let report = Report::decode_for(&report.encode(), &intent, &chunk).unwrap();
        serde_json::to_string(&Planner::new(intent).provisional(report)).unwrap();
    }
});
