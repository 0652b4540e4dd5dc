//! Deployment files that cannot be run here, read by their own programs.

use std::fs::read_to_string;

use serde_json::Value;
use tokio::process::Command;

use crate::support::{Folder, Process, assert_contains, in_checkout};

#[tokio::test]
async fn compose_accepts_its_file_and_every_service_returns_after_a_reboot() {
    let secrets = "POSTGRES_PASSWORD=p@ss/word\nMUSTER_ADMIN_TOKEN=admin\nMUSTER_JOIN_TOKEN=join\n";
    let home = Folder::empty().and("secrets", secrets);
    let mut compose = Command::new("docker-compose");
    compose.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path());
    compose.arg("--file").arg(in_checkout("infra/compose.yaml"));
    compose.arg("--env-file").arg(home.path().join("secrets")).args(["config", "--format", "json"]);
    let project: Value = Process::run(&mut compose).await.json();

    let services = &project["services"];
    for (name, service) in services.as_object().unwrap() {
        // Docker does not apply `on-failure` when its daemon starts.
        assert_eq!(service["restart"], "unless-stopped", "{name}");
        let volumes = service["volumes"].as_array().into_iter().flatten();
        for volume in volumes.filter(|volume| volume["type"] == "bind") {
            assert!(std::fs::exists(volume["source"].as_str().unwrap()).unwrap(), "{volume}");
        }
    }
    assert_eq!(services["node"]["environment"]["MUSTER_PRIVATE_NETWORK"], "true");
    assert_eq!(services["sentinel"]["environment"]["PGPASSWORD"], "p@ss/word");
}

#[tokio::test]
async fn the_workflow_packages_on_the_ubuntu_that_rented_servers_run() {
    let workflow = read_to_string(in_checkout(".github/workflows/ci.yml")).unwrap();
    let release = workflow.split_once("os: [ubuntu-").unwrap().1.split_once(',').unwrap().0.replace('.', "_");
    let help = Folder::empty().muster(&["sentinel", "--help"]).await;
    assert_contains(help.output(), &format!("ubuntu_{release}_x64_lts"));
}

#[tokio::test]
async fn alloys_parser_reads_its_configuration_and_the_login_has_both_halves() {
    let mut outline = Command::new(in_checkout(".tools/bin/alloy-outline"));
    let outline = Process::run(outline.arg(in_checkout("fly/alloy/config.alloy"))).await;
    // With these two only in a `client_auth` block, the component does not load.
    assert_contains(outline.output(), "otelcol.auth.basic.grafana/username\n");
    assert_contains(outline.output(), "otelcol.auth.basic.grafana/password\n");
}
