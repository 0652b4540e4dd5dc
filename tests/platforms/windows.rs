//! What only Windows has, under Wine.

use muster_engine::JobResult;
use muster_protocol::api::NodeStatus;

use super::foreign::{System, wine};
use super::processes_with;
use crate::support::models::{command_job, python, with_script};
use crate::support::{Finished, Folder, Process, Stack, assert_contains, job, muster, until};

async fn on_windows(folder: &Folder, arguments: &[&str]) -> Finished {
    Process::run(&mut System::Windows.translate(muster(folder.path()).args(arguments))).await
}

async fn run(folder: &Folder) -> Finished {
    on_windows(folder, &["run", "job.toml", "--json"]).await
}

/// Starts a grandchild that has left its console and its group, with `mark` in its command line, and hangs.
fn runaway(mark: &str) -> String {
    python(&format!(
        "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)', '{mark}'], \
         creationflags=subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP)\ntime.sleep(600)"
    ))
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn a_cancel_and_a_killed_node_leave_no_process() {
    let stack = Stack::start("").await;
    let mut node = stack
        .start_node("pc", &mut System::Windows.translate(stack.node_command("pc").arg("--allow-commands")))
        .await;
    for kills_node in [false, true] {
        let mark = format!("runaway-{}", fastrand::u64(..));
        let file = command_job(1, "").replace("'model.py']\nfiles", &format!("'model.py', '{mark}']\nfiles"));
        let id = stack.submit_script(&file, &runaway(&mark)).await;
        until("the script and its runaway", async || processes_with(&mark) == 2).await;
        if kills_node {
            node.kill().await
        } else {
            stack.api.cancel(id).await
        }
        until("both to end", async || processes_with(&mark) == 0).await;
    }
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn programs_answer_crash_and_hang_as_they_do_on_linux() {
    let holding_back = "import json, sys\nfor line in sys.stdin.readlines():\n    print(json.dumps({'y': json.loads(line)['inputs']['x']}))";
    let chatty = python("print('é' * 100_000, file=sys.stderr)");
    for script in [&python(""), holding_back, &chatty] {
        let folder = with_script(50, "repeatable = true", script);
        assert_eq!(run(&folder).await.json::<JobResult>().digest, folder.result().await.digest);
    }
    for (script, message) in [
        (python("assert i != 7, 'seven'"), "AssertionError: seven"),
        (python("if i == 7: time.sleep(600)"), "no answer within `timeout_secs`"),
        (
            python("subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']); os._exit(3)"),
            "exited with code 3",
        ),
    ] {
        run(&with_script(9, "timeout_secs = 10", &script)).await.assert_fails(1, message);
    }
    let missing = Folder::with_job(&command_job(1, "").replace("python3", "nothing")).and("model.py", "");
    run(&missing).await.assert_fails(1, "cannot start nothing");
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn paths_follow_the_rules_of_windows_and_give_the_same_intent() {
    let script = python("y += float(open('data/deep/é.txt').read())");
    let with_files = |files: &str| {
        let file =
            command_job(3, "repeatable = true").replace("files = ['model.py']", &format!("files = {files}"));
        Folder::with_job(&file).and("model.py", &script).and("data/deep/é.txt", "2")
    };
    for files in ["['*.py', 'data']", r"['.\model.py', 'data\deep\é.txt']", "['**/*.{py,txt}']"] {
        let folder = with_files(files);
        assert_eq!(run(&folder).await.json::<JobResult>(), folder.result().await, "{files}");
    }
    let batch = command_job(3, "").replace("['python3', 'model.py']", r"['.\start']");
    let batch =
        Folder::with_job(&batch.replace("files = [", "files = ['start.cmd', ")).and("model.py", python(""));
    run(&batch.and("start.cmd", "@python model.py\r\n")).await.output();

    let stack = Stack::start("").await;
    let _node = stack
        .start_node("pc", &mut System::Windows.translate(stack.node_command("pc").arg("--allow-commands")))
        .await;
    for (name, message) in
        [("aux.py", "does not allow"), ("what?.py", "does not allow"), ("Model.py", "letter case")]
    {
        stack.write(name, "");
        let id = stack
            .submit_script(&command_job(1, "").replace("files = ['model.py']", "files = ['*.py']"), "")
            .await;
        assert_contains(&stack.api.ended(id).await.failure.unwrap().message, message);
        std::fs::remove_file(stack.home().join(name)).unwrap();
    }
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn client_commands_work() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let cli = async |words: &str| {
        Process::run(&mut System::Windows.translate(&stack.client(&Vec::from_iter(words.split(' '))))).await
    };
    stack.write("job.toml", job(1000, "").replace('\n', "\r\n"));
    let id = cli("submit job.toml --detach").await.output().trim().to_owned();
    let result: JobResult = cli(&format!("watch {id} --json")).await.json();
    for words in
        ["jobs", "nodes", "receipt ID -o kept", "verify kept --recompute all", r"get ID a\b", "diff ID kept"]
    {
        cli(&words.replace("ID", &id)).await.output();
    }
    assert_eq!(cli(r"run a\b\job.toml --json --save again").await.json::<JobResult>().digest, result.digest);
    cli("up").await.assert_fails(2, "needs Linux or macOS");

    let mut leaving = System::Windows.translate(stack.node_command("pc").args([
        "--until-idle=1s",
        "--give-way",
        "--mains-only",
    ]));
    assert_contains(&Process::run(&mut leaving).await.stderr, "it has had no work");
    stack.api.node_becomes("pc", NodeStatus::Offline).await;
}

#[tokio::test]
#[ignore = "needs Wine"]
async fn the_wheel_runs_a_function_here_and_on_a_node() {
    let stack = Stack::start("").await;
    let mut node = System::Windows.translate(stack.node_command("pc").arg("--allow-commands"));
    let _node = stack.start_node("pc", &mut node).await;
    stack.write("prices.py", "def price(): return 5");
    stack.write("days.csv", "sold\n80\n100\n120\n");
    stack.write(
        "study.py",
        "import muster, prices\n\
         def profit(demand): return prices.price() * min(demand, 90)\n\
         study = dict(inputs={'demand': muster.data('days.csv', column='sold')}, iterations=500)\n\
         here = muster.run(profit, **study)\n\
         there = muster.connect().submit(profit, **study).result()\n\
         print(here['profit'].min, here['profit'].max, here.digest == there.digest)",
    );
    // Python cannot print to a file that was opened outside Wine.
    let mut shell = wine("cmd");
    shell.args(["/c", "python study.py <NUL >printed.txt 2>&1"]).current_dir(stack.home());
    Process::run(shell.env("MUSTER_URL", &stack.api.url).env("MUSTER_TOKEN", &stack.api.token)).await;
    let printed = std::fs::read_to_string(stack.home().join("printed.txt")).unwrap();
    assert!(printed.trim().ends_with("400.0 450.0 True"), "{printed}");
}
