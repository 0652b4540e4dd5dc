use muster_engine::JobResult;

use crate::support::{Finished, Folder, assert_contains, job, reference};

async fn with_job(file: &str, arguments: &[&str]) -> Finished {
    Folder::with_job(file).muster(arguments).await
}

#[tokio::test]
async fn any_number_of_threads_gives_one_result() {
    let file = job(1_000_003, "objective = 'margin'\nvariants.strong.inputs.strength.normal.mean = 6");
    for threads in ["1", "2", "7"] {
        let result: JobResult =
            with_job(&file, &["run", "job.toml", "--json", "--threads", threads]).await.json();
        assert_eq!(result, reference(&file));
    }
}

#[tokio::test]
async fn people_get_a_rounded_table_with_a_histogram() {
    let run = with_job(&job(100_000, "name = 'a beam'"), &["run", "job.toml"]).await;
    assert_contains(&run.stdout, "a beam\n100,000 iterations");
    let row = run.stdout.lines().find(|line| line.starts_with("margin")).unwrap();
    let cells: Vec<_> = row.split_whitespace().collect();
    assert!(cells[1].starts_with("3.8") && cells[1].len() == 6 && cells[3] == "0.0049", "{row}");
    assert_contains(row, "█");
    assert_eq!(run.stderr, "");
}

#[tokio::test]
async fn bad_input_exits_with_2_and_points_at_the_line() {
    let run = with_job(&job(10, "").replace("- load", "- laod"), &["run", "job.toml"]).await;
    run.assert_fails(2, "job.toml:5:30: metrics.margin: unknown name `laod`; did you mean `load`?");
    assert_contains(&run.stderr, "metrics.margin = 'strength - laod'");
    assert_eq!(run.stdout, "");
    with_job("", &["run", "absent.toml"]).await.assert_fails(2, "cannot read absent.toml");
    with_job("", &["run", "/dev/zero"]).await.assert_fails(2, "4 MiB");
    with_job("", &["run", "job.toml", "--threads", "0"]).await.assert_fails(2, "--threads");
    with_job("", &["submit", "job.toml"]).await.assert_fails(2, "the job file is empty");
}

#[tokio::test]
async fn a_client_with_no_sentinel_says_how_to_get_one() {
    with_job(&job(10, ""), &["submit", "job.toml"])
        .await
        .assert_fails(1, "no `muster up` runs on this machine");
}
