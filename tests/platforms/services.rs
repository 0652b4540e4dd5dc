//! `muster node install`. A script stands in for systemd's commands, and notes how it is called.

use std::os::unix::fs::PermissionsExt;

use muster_protocol::api::NodeStatus;
use tokio::process::Command;

use super::foreign::{System, wine};
use crate::support::{JOIN_TOKEN, Process, Stack, assert_contains, muster};

const UNIT: &str = ".config/systemd/user/muster-node.service";

fn with_stand_ins(stack: &Stack, mut command: Command) -> Command {
    for name in ["systemctl", "loginctl"] {
        stack.write(name, "#!/bin/sh\necho \"$@\" >> \"$HOME/calls\"\n");
        std::fs::set_permissions(stack.home().join(name), std::fs::Permissions::from_mode(0o700)).unwrap();
    }
    command.env("PATH", stack.home());
    command
}

#[tokio::test]
async fn a_service_has_the_nodes_flags_and_needs_no_token() {
    let stack = Stack::start("").await;
    let read = |name: &str| std::fs::read_to_string(stack.home().join(name));
    let mut install = with_stand_ins(&stack, stack.node_command("pc"));
    install.args(["install", "--hours", "mon-sun 0-24"]).env("MUSTER_ALLOW_COMMANDS", "yes");
    Process::run(install.env("MUSTER_JOIN_TOKEN", "a-token-that-is-wrong"))
        .await
        .assert_fails(1, "refused this node");
    assert!(read(UNIT).is_err());
    Process::run(install.env("MUSTER_JOIN_TOKEN", JOIN_TOKEN)).await.output();
    assert_contains(&read("calls").unwrap(), "--user enable --now muster-node.service");
    let unit = read(UNIT).unwrap();
    assert!(!unit.contains(JOIN_TOKEN));
    assert_contains(&unit, r#" "--hours=mon-sun 0-24""#);

    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    let _node = Process::start(
        Command::new("sh").env_clear().current_dir("/").args(["-c", &format!("exec {start}")]),
    );
    let node = stack.api.node_becomes("pc", NodeStatus::Online).await;
    assert!(node.share && node.slots == 1 && node.engine_versions.contains(&"command/1".to_owned()));

    let mut uninstall = with_stand_ins(&stack, muster(stack.home()));
    Process::run(uninstall.args(["node", "uninstall"])).await.output();
    assert_contains(&read("calls").unwrap(), "--user disable --now muster-node.service");
    Process::run(&mut uninstall).await.assert_fails(1, "no node is installed");
}

#[tokio::test]
#[ignore = "needs systemd's tools"]
async fn systemd_reads_a_unit_with_an_awkward_folder() {
    let stack = Stack::start("").await;
    let mut install = with_stand_ins(&stack, muster(stack.home()));
    install.args([
        "node",
        "install",
        "--url",
        &stack.api.url,
        "--join-token",
        JOIN_TOKEN,
        r#"--data-dir=100% "my" $HOME\"#,
    ]);
    Process::run(&mut install).await.output();
    let mut verify = Command::new("systemd-analyze");
    verify.env("XDG_RUNTIME_DIR", stack.home()).current_dir(stack.home()).args(["--user", "verify", UNIT]);
    assert_eq!(Process::run(&mut verify).await.stderr, "");
    // It shows the words as a shell would take them, with `$$` still doubled.
    let shown = Process::run(verify.env("SYSTEMD_LOG_LEVEL", "debug")).await;
    assert_contains(shown.output(), r#"/100% \"my\" \$\$HOME\\""#);
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn the_task_scheduler_takes_the_task() {
    let stack = Stack::start("").await;
    let has_task = async || {
        Process::run(wine("schtasks").args(["/change", "/tn", "Muster node", "/enable"])).await.code
            == Some(0)
    };
    // Wine starts its scheduler for the first who asks, whose output it then holds open.
    assert!(!has_task().await);
    Process::run(&mut System::Windows.translate(stack.node_command("pc").arg("install"))).await.output();
    assert!(has_task().await);
    assert_eq!(stack.count("muster.nodes WHERE name = 'pc'").await, 1);
    Process::run(&mut System::Windows.translate(muster(stack.home()).args(["node", "uninstall"])))
        .await
        .output();
    assert!(!has_task().await);
}
