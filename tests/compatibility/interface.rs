//! The routes and the flags, which may only grow.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{read, releases};
use crate::support::Folder;

/// Words for people, which may change.
const PROSE: [&str; 3] = ["description", "summary", "info"];

pub(super) async fn record(folder: &Path) {
    std::fs::write(folder.join("openapi.json"), openapi().await.to_string()).unwrap();
    std::fs::write(folder.join("flags.txt"), Vec::from_iter(flags().await).join("\n") + "\n").unwrap();
}

#[tokio::test]
async fn every_route_and_field_of_each_release_is_still_there() {
    let now = openapi().await;
    for release in releases() {
        let then: Value = serde_json::from_str(&read(&release, "openapi.json")).unwrap();
        assert_eq!(lost(&then, &now, "#"), [""; 0]);
        assert_eq!(newly_required(&then, &now), [""; 0]);
    }
}

#[tokio::test]
async fn every_command_and_flag_of_each_release_is_still_there() {
    let now = flags().await;
    for release in releases() {
        assert_eq!(
            Vec::from_iter(read(&release, "flags.txt").lines().filter(|&flag| !now.contains(flag))),
            [""; 0]
        );
    }
}

#[tokio::test]
async fn a_break_is_noticed() {
    let then = openapi().await;
    let mut now = then.clone();
    now["components"]["schemas"]["Job"]["properties"]["id"].take();
    assert_eq!(lost(&then, &now, "#"), ["#/components/schemas/Job/properties/id/$ref"]);
    let parameters = now["paths"]["/v1/jobs"]["get"]["parameters"].as_array_mut().unwrap();
    let limit = parameters.iter_mut().find(|parameter| parameter["name"] == "limit").unwrap();
    limit["required"] = json!(true);
    now["components"]["schemas"]["Enrolment"]["required"].as_array_mut().unwrap().push(json!("colour"));
    assert_eq!(newly_required(&then, &now), ["get /v1/jobs: limit", "post /v1/nodes/enrol: colour"]);
}

async fn openapi() -> Value {
    Folder::empty().muster(&["openapi"]).await.json()
}

/// Each command with each of its flags, as `--help` gives them.
async fn flags() -> BTreeSet<String> {
    let folder = Folder::empty();
    let mut commands = vec![String::new()];
    let mut found = BTreeSet::new();
    while let Some(command) = commands.pop() {
        let help = folder.muster(&Vec::from_iter(command.split_whitespace().chain(["--help"]))).await.stdout;
        let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest).lines();
        let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
        let names = names.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
        let declared = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        let flags =
            declared.flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')));
        found.extend(flags.map(|flag| format!("muster{command} {}", flag.trim_end_matches([',', '[']))));
    }
    found
}

/// The places of what `then` has and `now` has not.
fn lost(then: &Value, now: &Value, place: &str) -> Vec<String> {
    match then {
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !PROSE.contains(&key.as_str()))
            .flat_map(|(key, field)| lost(field, &now[key], &format!("{place}/{key}")))
            .collect(),
        Value::Array(items) => {
            let is_kept = |item| list(now).iter().any(|other| lost(item, other, place).is_empty());
            items.iter().filter(|item| !is_kept(item)).map(|item| format!("{place}: {item}")).collect()
        }
        _ => Vec::from_iter((then != now).then(|| place.to_owned())),
    }
}

/// Parameters and fields that a request of `then` could leave out, and now cannot.
fn newly_required(then: &Value, now: &Value) -> Vec<String> {
    let required = |document: &Value, path: &str, method: &str| -> BTreeSet<String> {
        let operation = &document["paths"][path][method];
        let parameters =
            list(&operation["parameters"]).iter().filter(|parameter| parameter["required"] == true);
        let body = &operation["requestBody"]["content"]["application/json"]["schema"];
        let body = body["$ref"].as_str().and_then(|name| document.pointer(&name[1..])).unwrap_or(body);
        let names = parameters.map(|parameter| &parameter["name"]).chain(list(&body["required"]));
        names.map(|name| format!("{method} {path}: {}", name.as_str().unwrap())).collect()
    };
    let mut added = Vec::new();
    for (path, methods) in then["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            added.extend(&required(now, path, method) - &required(then, path, method));
        }
    }
    added
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
