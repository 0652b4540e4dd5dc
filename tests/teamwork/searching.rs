use muster_protocol::api::{Job, JobPage};

use crate::support::{Stack, assert_contains, job};

async fn names(stack: &Stack, flags: &[&str]) -> Vec<String> {
    let jobs: Vec<Job> = stack.cli(&[&["jobs", "--json"], flags].concat()).await.json();
    jobs.into_iter().map(|job| job.name.unwrap_or_default()).collect()
}

/// Ended ones of the admin's, which are newer than all others.
async fn bury(stack: &Stack, count: usize) {
    let insert = format!(
        "INSERT INTO muster.jobs (owner_id, request_hash, name, status, finished_at)
         SELECT id, '', 'sweep ' || n, 'completed', now() FROM muster.owners, generate_series(1, {count}) AS n WHERE is_admin"
    );
    stack.execute(&insert).await;
}

#[tokio::test]
async fn filters_find_the_same_among_the_newest_jobs_and_in_the_index() {
    let stack = Stack::start("").await;
    let ana = stack.owner("ana").await;
    let named = |name: &str| job(1, &format!("name = '{name}'"));
    ana.cancel(ana.submit(&named("Q3 Budget, 100% sure")).await).await;
    ana.submit(&named("Übersicht der Kosten")).await;
    stack.api.submit(&named("budget_2")).await;
    stack.api.submit(&named("予算案")).await;
    for newer in [0, 2100] {
        bury(&stack, newer).await;
        for (flags, expected) in [
            (&["--name", "BUDGET"][..], &["budget_2", "Q3 Budget, 100% sure"][..]),
            (&["--name", "budget", "--limit", "1"], &["budget_2"]),
            (&["--name", "q3"], &["Q3 Budget, 100% sure"]),
            (&["--name", "%"], &["Q3 Budget, 100% sure"]),
            (&["--name", "t_"], &["budget_2"]),
            (&["--name", "übersicht"], &["Übersicht der Kosten"]),
            (&["--name", "算"], &["予算案"]),
            (&["--name", "budget", "--owner", "Ana"], &["Q3 Budget, 100% sure"]),
            (&["--name", "budget", "--status", "pending"], &["budget_2"]),
            (&["--owner", "ana", "--status", "Cancelled", "--since", "1h"], &["Q3 Budget, 100% sure"]),
            (&["--owner", "nobody"], &[]),
            (&["--name", "budget", "--until", "2020-01-01"], &[]),
            (&["--since", "2999-01-01 10:30"], &[]),
        ] {
            assert_eq!(names(&stack, flags).await, expected, "{flags:?} under {newer}");
        }
    }
    assert_eq!(names(&stack, &["--name", "sweep", "--limit", "5000", "--until", "today"]).await.len(), 2100);
    assert_eq!(ana.get::<JobPage>("/v1/jobs?name=sweep").await.jobs, []);
    stack.cli(&["jobs", "--since", "01-02-03"]).await.assert_fails(2, "expected a day like");
}

#[tokio::test]
async fn the_start_of_an_id_will_do_if_only_one_has_it() {
    let stack = Stack::start("").await;
    let first = stack.api.submit(&job(1, "name = 'first'")).await.to_string();
    let second = stack.api.submit(&job(1, "")).await.to_string();
    let shared = first.bytes().zip(second.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    stack.cli(&["cancel", &first[..shared]]).await.assert_fails(2, &format!("{first}  first"));
    let start = &first[..=shared];
    assert_contains(stack.cli(&["status", &start.to_uppercase()]).await.output(), "pending");
    for command in [
        &["result"][..],
        &["get"],
        &["samples"],
        &["replay", "--iteration=0"],
        &["cancel"],
        &["show"],
        &["delete"],
    ] {
        stack.cli(&[command, &[start]].concat()).await.output();
    }
    stack.cli(&["status", start]).await.assert_fails(1, "there is no job");
    stack.cli(&["delete", "01"]).await.assert_fails(2, "4 or more");

    let world = stack.cli(&["world", "create"]).await.output().to_owned();
    stack.cli(&["world", "delete", &world[..8]]).await.output();
    let token: serde_json::Value = stack.cli(&["token", "create", "--json"]).await.json();
    assert_contains(
        stack.cli(&["token", "revoke", &token["id"].as_str().unwrap()[..20]]).await.output(),
        "revoked",
    );
}
