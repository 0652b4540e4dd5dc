use std::sync::Arc;

use serde_json::{Value, json};

use super::forger::{receipt, sign, text};
use crate::support::{Folder, assert_contains, intent, job, other_numbers};

fn honest() -> Vec<Value> {
    receipt(Arc::new(intent(&job(400, ""))), &intent(&job(400, "")), 100)
}

fn holding(lines: &[Value]) -> Folder {
    Folder::empty().and("r", text(lines))
}

#[tokio::test]
async fn only_recomputing_shows_a_signed_lie() {
    let file = job(400, "");
    let folder = holding(&receipt(Arc::new(intent(&file)), &other_numbers(&file), 100));
    let unchecked = folder.muster(&["verify", "r"]).await;
    assert_eq!(unchecked.code, Some(0));
    assert_contains(&unchecked.stdout, "a signature says only who sent it");
    for amount in ["1", "all"] {
        let caught = folder.muster(&["verify", "r", "--recompute", amount, "--json"]).await;
        caught.assert_fails(1, "gives another report than node");
        let said: Value = serde_json::from_str(&caught.stdout).unwrap();
        assert_eq!((&said["verified"], &said["flaw"]["field"]), (&json!(false), &json!("chunk.report")));
    }
}

#[tokio::test]
async fn it_says_how_much_was_recomputed() {
    let folder = holding(&honest());
    for (amount, chunks) in [("0", 0), ("3", 3), ("99", 4), ("ALL", 4)] {
        let said: Value = folder.muster(&["verify", "r", "--json", "--recompute", amount]).await.json();
        assert_eq!(said["recomputed"], json!({ "chunks": chunks, "iterations": 100 * chunks }));
        assert_eq!(said["left_out"] == json!([]), chunks == 4);
    }
}

#[tokio::test]
async fn a_retired_version_has_its_figures_checked_and_a_later_one_is_not_judged() {
    let under = |version: &str| {
        let mut lines = honest();
        lines[0]["receipt"]["engine_version"] = json!(version);
        lines.last_mut().unwrap()["result"]["engine_version"] = json!(version);
        sign(&mut lines).unwrap();
        lines
    };
    let mut retired = under("formula/0");
    let said = holding(&retired).muster(&["verify", "r", "--recompute", "all"]).await;
    assert_eq!(said.code, Some(0), "{said:?}");
    assert_contains(&said.stdout, "the engine version is retired");
    let mut edited = retired.clone();
    edited.last_mut().unwrap()["result"]["variants"][0]["metrics"]["margin"]["mean"] = json!(99);
    holding(&edited).muster(&["verify", "r"]).await.assert_fails(1, "metrics.margin.mean");
    retired.remove(3);
    holding(&retired).muster(&["verify", "r"]).await.assert_fails(1, "no chunk has iterations 200..300");
    holding(&under("formula/99")).muster(&["verify", "r"]).await.assert_fails(2, "try a later one");
}

#[tokio::test]
async fn a_receipt_of_the_first_release_has_every_printed_figure_checked() {
    let stored = include_str!("../compatibility/0.1/receipt.jsonl");
    let lines: Vec<Value> = stored.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let said: Value = holding(&lines).muster(&["verify", "r", "--json", "--recompute", "all"]).await.json();
    assert_eq!(said["recomputed"]["iterations"], 3);

    let (name, printed) =
        said["result"]["variants"][0]["metrics"].as_object().unwrap().iter().next().unwrap();
    assert!(printed["mean"].is_number() && printed.get("low").is_none());
    for figure in printed.as_object().unwrap().keys() {
        let mut edited = lines.clone();
        edited.last_mut().unwrap()["result"]["variants"][0]["metrics"][name][figure] = json!(99);
        holding(&edited).muster(&["verify", "r"]).await.assert_fails(1, &format!("{name}.{figure}"));
    }
}

#[tokio::test]
async fn what_is_no_receipt_is_bad_input() {
    let utf16: Vec<u8> = text(&honest()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder =
        Folder::with_job(&job(1, "")).and("wide", utf16).and("later", r#"{"receipt":{"version":3}}"#);
    for (file, message) in
        [("job.toml", "no receipt"), ("wide", "UTF-16"), ("later", "not 3"), ("absent", "cannot read absent")]
    {
        folder.muster(&["verify", file]).await.assert_fails(2, message);
    }
}
