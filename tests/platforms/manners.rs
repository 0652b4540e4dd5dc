use std::path::Path;
use std::time::SystemTime;

use chrono::{DateTime, Timelike, Utc};
use muster_protocol::api::NodeStatus;
use tokio::process::Command;

use crate::support::models::{command_job, hang_with_a_runaway, python, runaway_ends, runaway_starts};
use crate::support::worlds::{Live, weightless};
use crate::support::{Process, Stack, assert_contains, chunked_job, job, until, with_false_date};

async fn rests_because(stack: &Stack, words: &str) {
    assert_contains(&stack.api.node_becomes("pc", NodeStatus::Paused).await.reason.unwrap(), words);
}

#[tokio::test]
async fn programs_run_at_low_priority_by_default() {
    let stack = Stack::start("").await;
    let mut command = stack.node_command("pc");
    let _node = stack.start_node("pc", command.arg("--allow-commands").env_remove("MUSTER_PRIORITY")).await;
    let result =
        stack.api.result(stack.submit_script(&command_job(2, ""), &python("y = os.nice(0)")).await).await;
    assert!(result.variants[0].metrics["y"].min >= Some(10.0));
}

#[tokio::test]
async fn after_its_hours_a_node_gives_all_back_and_later_takes_it_up_again() {
    let stack = Stack::start("").await;
    let hour = DateTime::<Utc>::from(SystemTime::now()).hour();
    let offset = stack.home().join("offset");
    let mut command = stack.node_command("pc");
    command.args([
        "--allow-commands",
        "--drain-secs=1",
        "--slots=2",
        &format!("--hours={hour}-{}", (hour + 2) % 24),
    ]);
    stack.write("offset", "+0");
    let _node = stack.start_node("pc", with_false_date(command.env("TZ", "UTC"), &offset).await).await;
    let world = Live::create(&stack.api, weightless()).await;
    let note = stack.home().join("note");
    stack.submit_script(&command_job(1, ""), &python(&hang_with_a_runaway(&note))).await;
    for _ in 0..2 {
        stack.write("offset", "+0");
        world.runs().await;
        runaway_starts(&note).await;
        stack.write("offset", "+6h");
        rests_because(&stack, "its hours are").await;
        runaway_ends(&note).await;
        until("the world to leave", async || {
            stack.count("muster.sector_leases WHERE node_id IS NOT NULL").await == 0
        })
        .await;
    }
    assert_eq!(stack.count("muster.claims WHERE status = 'failed' OR lost_after_secs IS NOT NULL").await, 0);
}

#[tokio::test]
async fn a_node_gives_way_to_another_program() {
    let stack = Stack::start("").await;
    let _node = stack.start_node("pc", stack.node_command("pc").arg("--give-way=1%")).await;
    let _busy = Process::start(Command::new("sh").args(["-c", "while :; do :; done"]));
    rests_because(&stack, "its machine is in use").await;
}

#[tokio::test]
#[ignore = "needs a mount namespace"]
async fn a_node_rests_while_its_battery_runs_down() {
    let stack = Stack::start("").await;
    let battery = stack.home().join("supplies/BAT0");
    std::fs::create_dir_all(&battery).unwrap();
    let facts = "type=Battery status=Discharging energy_now=30000000 energy_full=50000000 voltage_now=12000000 power_now=9000000";
    for (name, value) in facts.split(' ').filter_map(|fact| fact.split_once('=')) {
        std::fs::write(battery.join(name), value).unwrap();
    }
    let _node = stack
        .start_node("pc", &mut with_supplies(stack.node_command("pc").arg("--mains-only"), stack.home()))
        .await;
    let id = stack.api.submit(&job(100, "")).await;
    rests_because(&stack, "on battery").await;
    assert_eq!(stack.count("muster.claims").await, 0);
    std::fs::write(battery.join("status"), "Charging").unwrap();
    stack.api.result(id).await;
}

/// It finds `supplies` where Linux lists a machine's batteries.
fn with_supplies(node: &Command, home: &Path) -> Command {
    let node = node.as_std();
    let script = r#"mount --bind supplies /sys/class/power_supply && exec "$@""#;
    let mut command = Command::new("unshare");
    command
        .args(["--map-root-user", "--mount", "sh", "-c", script, "sh"])
        .arg(node.get_program())
        .args(node.get_args());
    command
        .env_clear()
        .envs(node.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(home);
    command
}

#[tokio::test]
async fn a_batch_node_takes_its_cores_does_the_work_and_leaves() {
    let stack = Stack::start("").await;
    let file = chunked_job(20, 100);
    let id = stack.api.submit(&file).await;
    let mut command = stack.node_command("pc");
    command.arg("--until-idle=15s").env_remove("MUSTER_SLOTS").env("SLURM_CPUS_ON_NODE", "1");
    let left = Process::run(&mut command).await;
    left.output();
    assert_contains(&left.stderr, "it has had no work for a while");
    stack.api.assert_digest(id, &file).await;
    assert_eq!(stack.api.node_becomes("pc", NodeStatus::Offline).await.slots, 1);
}

#[tokio::test]
async fn a_node_keeps_its_time_limit_in_the_middle_of_a_chunk() {
    let mut stack = Stack::start("").await;
    stack.api.submit(&chunked_job(1, 1 << 48)).await;
    Process::run(stack.node_command("pc").arg("--time-limit=30s")).await.output();
    assert_eq!(
        [stack.count("muster.claims").await, stack.count("muster.claims WHERE status = 'live'").await],
        [1, 0]
    );

    stack.sentinel.kill().await;
    Process::run(stack.node_command("pc").arg("--until-idle=1s"))
        .await
        .assert_fails(1, "never reached the sentinel");
    Process::run(stack.node_command("pc").arg("--time-limit=30"))
        .await
        .assert_fails(2, "like 90s, 45m or 4h");
}

#[tokio::test]
async fn a_node_runs_no_more_programs_than_fit_in_its_memory() {
    let stack = Stack::start("").await;
    let mut command = stack.node_command("pc");
    let _node = stack
        .start_node("pc", command.args(["--allow-commands", "--slots=4"]).env("SLURM_MEM_PER_NODE", "400"))
        .await;
    let go = stack.home().join("go");
    let script = format!(
        "held = b'x' * (180 << 20)\n{}",
        python(&format!("while not os.path.exists({go:?}): time.sleep(0.1)"))
    );
    let file =
        format!("probes = false\nschedule.chunk_iterations = 1\n{}", command_job(8, "repeatable = true"));
    let id = stack.submit_script(&file, &script).await;
    until("one slot to be left", async || stack.api.node("pc").await.slots == 1).await;
    stack.write("go", "");
    assert_eq!(stack.api.result(id).await.iterations, 8);
    until("all slots to be back", async || stack.api.node("pc").await.slots == 4).await;
}

#[tokio::test]
async fn a_signal_to_every_process_is_no_crash_of_the_model() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("pc").await;
    let once = stack.home().join("once");
    let script = python(&format!(
        "if i == 5 and not os.path.exists({once:?}):\n    open({once:?}, 'w')\n    \
         os.kill(os.getppid(), 15); os.kill(os.getpid(), 15)"
    ));
    let file = command_job(9, "repeatable = true");
    let result = stack.api.result(stack.submit_script(&file, &script).await).await;
    assert!(once.exists() && result.iterations == 9);
    assert_eq!(stack.count("muster.claims WHERE status = 'failed'").await, 0);

    let id = stack.submit_script(&file, &python("os.kill(os.getpid(), 15)")).await;
    assert_contains(&stack.api.ended(id).await.failure.unwrap().message, "was ended by SIGTERM");
}
