//! The variables that a command model gets, and those that it is not left without in silence.

use muster_engine::{JobResult, features};

use crate::support::models::{command_job, python, with_script};
use crate::support::{Finished, Folder, Process, assert_contains, intent, muster};

const READS_SCALE: &str = "y = float(os.environ.get('SCALE', 1))";

async fn in_shell(folder: &Folder, variables: &[(&str, &str)], command: &[&str]) -> Finished {
    Process::run(muster(folder.path()).args(command).arg("job.toml").envs(variables.iter().copied())).await
}

async fn means(folder: &Folder, variables: &[(&str, &str)]) -> Vec<f64> {
    let result: JobResult = in_shell(folder, variables, &["run", "--json"]).await.json();
    result.variants.iter().map(|variant| variant.metrics["y"].mean.unwrap()).collect()
}

#[tokio::test]
async fn env_reaches_the_program_and_variants_and_sweeps_override_it() {
    let more =
        "env = { SCALE = '4' }\n[variants.text]\nmodel.env.SCALE = '5'\n[sweep]\nmodel.env.SCALE = [0.5, 6]";
    let folder = with_script(4, more, &python(READS_SCALE));
    assert_eq!(means(&folder, &[]).await, [4.0, 5.0, 0.5, 6.0]);
    assert_eq!(means(&folder, &[("SCALE", "4.0")]).await, [4.0, 5.0, 0.5, 6.0]);

    let threads = with_script(1, "env.OMP_NUM_THREADS = 2", &python("y = int(os.getenv('OMP_NUM_THREADS'))"));
    assert_eq!(means(&threads, &[("OMP_NUM_THREADS", "8")]).await, [2.0]);
    with_script(1, "env.'A=B' = 1", "").run().await.assert_fails(2, "a variable's name cannot");
}

#[test]
fn env_is_a_part_of_the_intent_and_a_feature() {
    let with = |env: &str| intent(&command_job(1, env).replace("files = ['model.py']", ""));
    assert_ne!(with("env.SCALE = '4'").hash(), with("env.SCALE = '5'").hash());
    assert!(with("[variants.v]\nmodel.env.SCALE = 4").features().contains(&features::COMMAND_ENV));
    assert!(!with("").features().contains(&features::COMMAND_ENV));
}

#[tokio::test]
async fn a_variable_that_the_program_would_miss_stops_every_command() {
    let folder = with_script(4, "", &python(READS_SCALE));
    for command in [&["run"][..], &["check"], &["samples"], &["replay", "--iteration", "0"], &["submit"]] {
        let stopped = in_shell(&folder, &[("SCALE", "hush")], command).await;
        stopped.assert_fails(2, "the program reads SCALE");
        assert_contains(&stopped.stderr, "env = { SCALE =");
        assert!(!stopped.stderr.contains("hush"));
    }
    assert_eq!(means(&folder, &[]).await, [1.0]);

    let contradicted = with_script(4, "env.SCALE = 4", &python(READS_SCALE));
    in_shell(&contradicted, &[("SCALE", "5")], &["run"]).await.assert_fails(2, "SCALE has another value");
}

#[tokio::test]
async fn a_read_is_found_wherever_the_code_is() {
    let in_module = with_script(1, "[variants.v]\nmodel.files = ['model.py', 'settings']", &python(""))
        .and("settings/scale.py", READS_SCALE);
    let in_command =
        Folder::with_job(&command_job(1, "").replace("'python3', ", "'sh', '-c', 'solve $SCALE', "))
            .and("model.py", "");
    let elsewhere = Folder::empty().and("far.py", python(READS_SCALE));
    let command = format!("'python3', {:?}", elsewhere.path().join("far.py"));
    let by_path =
        Folder::with_job(&command_job(1, "").replace("'python3', 'model.py'", &command)).and("model.py", "");
    for folder in [in_module, in_command, by_path] {
        in_shell(&folder, &[("SCALE", "2")], &["run"]).await.assert_fails(2, "the program reads SCALE");
    }
}

#[tokio::test]
async fn other_variables_neither_stop_a_job_nor_reach_its_program() {
    let body = "SCALE = 3\nhome, user = os.environ['HOME'], os.environ.get('USER')\n\
                y = SCALE + sum(value == 'set' for value in os.environ.values())";
    let variables = ["SCALE", "USER", "x", "y", "seed", "line", "API_KEY"].map(|name| (name, "set"));
    assert_eq!(means(&with_script(2, "", &python(body)), &variables).await, [3.0]);
}
