//! Combat jobs on a fleet.

use muster_engine::JobResult;
use serde_json::{Value, json};

use super::oracle::{number, rows};
use super::{data, frost, outside, read};
use crate::accounts::node_of;
use crate::support::{Stack, setting};

#[tokio::test]
async fn a_fleet_gives_the_local_result_for_a_profile_with_a_pack_and_its_receipt_verifies() {
    let stack = Stack::start("").await;
    let _nodes =
        (stack.node("a").await, stack.start_node("b", stack.node_command("b").args(["--jit", "none"])).await);
    // Sent as it is, which is what a page or a script would do.
    stack.api.assert_reference(stack.api.submit(&frost(300)).await, &frost(300)).await;

    data::write_tables(stack.home(), 0.6);
    stack.write("frost.simc", frost(100));
    assert_eq!(stack.cli(&["data", "import", "."]).await.code, Some(0));
    let local: JobResult = stack.cli(&["run", "frost.simc", "--pack", "pack.json", "--json"]).await.json();
    let id = stack.cli(&["submit", "frost.simc", "--pack", "pack.json", "--detach"]).await.stdout;
    assert_eq!(stack.api.result(id.trim().parse().unwrap()).await, local);
    assert_eq!(stack.cli(&["receipt", id.trim(), "-o", "receipt"]).await.code, Some(0));
    let verified: Value = stack.cli(&["verify", "receipt", "--recompute", "all", "--json"]).await.json();
    assert_eq!(verified["result"]["digest"], json!(local.digest));
}

#[tokio::test]
async fn a_node_is_told_whether_a_rotation_is_its_owners() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let guest = stack.owner("guest").await;
    let mut node = node_of(&stack, &guest, "guest").await;
    node.heartbeat.engine_versions = vec!["combat/2".into()];
    for (owner, is_own) in [(&user, "false"), (&guest, "true")] {
        let id = owner
            .submit(
                "iterations = 1\nschedule.strangers = true\nmodel = { kind = 'combat', spec = 'fire_mage' }",
            )
            .await;
        node.claims(1).await;
        assert_eq!(node.open(&format!("/v1/jobs/{id}/work_context")).await.headers()["x-own-job"], is_own);
        owner.cancel(id).await;
    }
}

#[tokio::test]
async fn a_hosted_tournament_picks_one_of_simcs_five_best_builds() {
    let stack = Stack::start("").await;
    let _node =
        stack.start_node("node", stack.node_command("node").args(["--jit", "none", "--slots", "2"])).await;
    for case in ["frost_mage_1t", "fire_mage_1t"] {
        let Some(input) = outside(&format!("oracle/{case}/input.simc")) else { return };
        // The profile asks for 0.2%, which takes a debug build minutes.
        let error = setting("COMBAT_ERROR_PER_MILLE", 4) as f64 / 10.0;
        stack.write("input.simc", format!("{}\ntarget_error={error}", read(&input)));
        let id = stack.cli(&["submit", "input.simc", "--strategy", "tournament", "--detach"]).await.stdout;
        let result = stack.api.result(id.trim().parse().unwrap()).await;
        let best = &result.variants.iter().find(|variant| variant.rank == Some(1)).unwrap().name;
        let mut ranking = rows("talent_rankings", case).unwrap();
        ranking.sort_by(|a, b| number(b, "dps_mean").total_cmp(&number(a, "dps_mean")));
        let place = 1 + ranking.iter().position(|row| row["profileset"] == *best).unwrap();
        println!("{case}: {best}, which is SimC's number {place}, after {} fights", result.iterations);
        assert!(place <= 5, "{best} is SimC's number {place}");
    }
}
