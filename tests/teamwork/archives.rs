use muster_engine::JobResult;
use muster_protocol::accounts::Link;
use reqwest::Method;
use serde_json::{Value, json};

use super::{SHOP, completed, digest_of};
use crate::support::models::{python, with_script};
use crate::support::{Folder, Stack, assert_contains, job};

async fn saved(folder: &Folder) -> String {
    folder.muster(&["run", "job.toml", "--save", "kept"]).await.output();
    std::fs::read_to_string(folder.path().join("kept")).unwrap()
}

/// In an empty folder, with no server.
async fn show_verify_and_rerun(archive: &str, result: &JobResult) -> Folder {
    let folder = Folder::empty().and("kept", archive);
    assert_eq!(folder.muster(&["show", "kept", "--json"]).await.json::<JobResult>(), *result);
    folder.muster(&["verify", "kept"]).await.output();
    let checked: Value =
        folder.muster(&["verify", "kept", "--recompute=all", "--allow-commands", "--json"]).await.json();
    assert_eq!(checked["recomputed"]["iterations"], result.iterations);
    assert_eq!(
        folder.muster(&["rerun", "kept", "--allow-commands", "--json"]).await.json::<JobResult>(),
        *result
    );
    folder
}

#[tokio::test]
async fn the_archive_of_each_kind_of_study_is_shown_verified_and_rerun() {
    for study in [
        "",
        "objective = 'margin'\nstrategy = 'tournament'\nsweep.inputs.strength = [3, 4, 5.01]",
        "objective = 'margin'\ndrivers = true",
        "rare_event = 'margin'",
    ] {
        let folder = Folder::with_job(&job(20_000, study));
        show_verify_and_rerun(&saved(&folder).await, &folder.result().await).await;
    }
}

#[tokio::test]
async fn a_program_in_an_archive_runs_only_when_it_is_allowed() {
    let folder = with_script(5, "repeatable = true", &python(""));
    let result = folder.result().await;
    let elsewhere = show_verify_and_rerun(&saved(&folder).await, &result).await;
    for command in [&["rerun"][..], &["samples"], &["replay", "--iteration=0"], &["verify", "--recompute=1"]]
    {
        elsewhere.muster(&[command, &["kept"]].concat()).await.assert_fails(2, "--allow-commands");
    }
    elsewhere.muster(&["run", "kept"]).await.assert_fails(2, "is an archive");
    elsewhere.muster(&["get", "kept"]).await.output();
    assert_eq!(elsewhere.result().await, result);
}

#[tokio::test]
async fn a_fleets_archive_has_its_name_date_and_comments_and_outlasts_pruning() {
    let stack = Stack::start("--retention-secs 3600").await;
    let _node = stack.node("a").await;
    stack.write("job.toml", SHOP);
    let id = completed(&stack, &["submit", "job.toml"]).await;
    let result = stack.api.result(id).await;
    let fetch = async || stack.cli(&["receipt", &id.to_string()[..18], "-o", "-"]).await.output().to_owned();
    let folder = show_verify_and_rerun(&fetch().await, &result).await;
    let ended = stack.api.job(id).await.finished_at.unwrap().format("%F %T");
    let shown = folder.muster(&["show", "kept"]).await;
    assert!(shown.output().starts_with("Shop\n"));
    assert_contains(&shown.stdout, &format!("it ran as job {id} of admin's, and ended {ended} UTC"));
    folder.muster(&["get", "kept"]).await.output();
    assert_eq!(std::fs::read_to_string(folder.path().join("job.toml")).unwrap(), SHOP);

    let link: Link = stack
        .api
        .request(Method::POST, &format!("/v1/jobs/{id}/share"))
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    let reader = stack.api.with_token(link.path.rsplit('/').next().unwrap().to_owned());
    let by_link = reader
        .request(Method::GET, &format!("/v1/jobs/{id}/receipt"))
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(by_link.contains("Shop") && !by_link.contains("kiosk"));

    stack.execute("UPDATE muster.jobs SET finished_at = finished_at - interval '2 hours'").await;
    stack.until_any("muster.jobs WHERE pruned_at IS NOT NULL").await;
    let pruned = fetch().await;
    let folder = Folder::empty()
        .and("kept", &pruned)
        .and("edited", pruned.replace(r#""iterations":2000,"in"#, r#""iterations":2001,"in"#));
    assert_contains(folder.muster(&["show", "kept"]).await.output(), "had pruned");
    folder.muster(&["verify", "kept"]).await.assert_fails(2, "--recompute");
    folder.muster(&["verify", "kept", "--recompute=all"]).await.output();
    folder.muster(&["verify", "edited", "--recompute=all"]).await.assert_fails(1, "run again here");
    assert_eq!(Some(digest_of(&folder.muster(&["rerun", "kept", "--json"]).await)), result.digest);
}

#[tokio::test]
async fn an_edited_archive_is_refused_and_saving_replaces_nothing_else() {
    let folder = Folder::with_job(SHOP);
    let lines: Vec<Value> =
        saved(&folder).await.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let last = lines.len() - 1;
    let edited = |line: usize, pointer: &str, value: Value| {
        let mut lines = lines.clone();
        *lines[line].pointer_mut(pointer).unwrap() = value;
        Folder::empty().and("kept", String::from_iter(lines.iter().map(|line| format!("{line}\n"))))
    };
    for command in ["show", "verify"] {
        let richer = edited(last, "/result/variants/0/metrics/profit/mean", json!(999));
        richer.muster(&[command, "kept"]).await.assert_fails(1, "metrics.profit.mean");
        edited(2, "/totals/variants", json!([1]))
            .muster(&[command, "kept"])
            .await
            .assert_fails(1, "line 3, `totals`");
    }
    let escaping = edited(0, "/receipt/about/source/file_name", json!("../out.toml"));
    escaping.muster(&["get", "kept", "inside"]).await.assert_fails(2, "without a folder");

    folder.muster(&["run", "job.toml", "--save", "job.toml"]).await.assert_fails(2, "not an archive");
    folder.muster(&["run", "job.toml", "--save", "absent/kept"]).await.assert_fails(2, "cannot write");
    folder.muster(&["run", "job.toml", "--save", "kept"]).await.output();
}

#[tokio::test]
async fn a_receipt_of_the_first_release_is_shown_with_a_warning_and_unpacked() {
    let folder = Folder::empty().and("kept", include_str!("../compatibility/0.1/receipt.jsonl"));
    assert_contains(folder.muster(&["show", "kept"]).await.output(), "a method that can be wrong");
    folder.muster(&["get", "kept"]).await.output();
    assert_eq!(folder.result().await.variants[0].metrics["y"].mean, Some(2.0));
}
