use nix::sys::signal::Signal;
use sqlx::{Connection, Executor, PgConnection};

use super::home::{cut_dump, names_in};
use crate::support::{
    Finished, Postgres, Process, SmallDisk, Stack, assert_contains, chunked_job, job, until,
};

async fn back_up(stack: &Stack, file: &str) -> Finished {
    stack.cli(&["backup", file, "--database-url", &stack.postgres.url()]).await
}

async fn stop_sentinel(stack: &mut Stack) {
    stack.sentinel.kill().await;
    until("its connections to close", async || {
        stack.count("pg_stat_activity WHERE application_name = 'muster'").await == 0
    })
    .await;
}

#[tokio::test]
async fn a_backup_taken_mid_job_finishes_on_another_server_with_the_grants_that_it_can_have() {
    let mut stack = Stack::start("--lease-secs 2").await;
    let grant = "CREATE ROLE app; CREATE ROLE gone; GRANT USAGE ON SCHEMA muster TO app, gone;
                 GRANT EXECUTE ON FUNCTION muster.submit_job(text, text, text) TO app";
    stack.execute(grant).await;
    let file = chunked_job(60, 100_000);
    let node = stack.node("a").await;
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.jobs WHERE iterations_done > 0").await;
    node.signal(Signal::SIGSTOP);
    back_up(&stack, "saved").await.output();
    assert_eq!(stack.count("muster.jobs WHERE finished_at IS NULL").await, 1);

    let other = Postgres::start(&stack.home().join("other"), &["fsync=off"]).unwrap();
    let mut db = PgConnection::connect(&other.url()).await.unwrap();
    db.execute("CREATE ROLE app; CREATE ROLE stranger; CREATE SCHEMA muster").await.unwrap();
    let restored = stack.cli(&["restore", "saved", "--database-url", &other.url()]).await;
    restored.output();
    assert_contains(&restored.stderr, "role \"gone\" does not exist");
    let allowed = "SELECT rolname::text FROM pg_roles WHERE NOT rolsuper
                   AND has_function_privilege(oid, 'muster.submit_job(text, text, text)', 'EXECUTE')";
    assert_eq!(sqlx::query_scalar::<_, String>(allowed).fetch_all(&mut db).await.unwrap(), ["app"]);

    stack.move_sentinel_to(&other.url()).await;
    node.signal(Signal::SIGCONT);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn a_restore_takes_a_schemas_place_only_when_told_and_keeps_that_schema() {
    let mut stack = Stack::start("").await;
    let url = stack.postgres.url();
    stack.api.submit(&job(10, "")).await;
    back_up(&stack, "saved").await.output();
    stack.api.submit(&job(20, "")).await;
    let replace = ["restore", "saved", "--database-url", &url, "--replace"];
    stack.cli(&replace).await.assert_fails(1, "stop them first");
    stop_sentinel(&mut stack).await;
    stack.cli(&replace[..4]).await.assert_fails(1, "--replace");

    stack.write("damaged", cut_dump(&std::fs::read(stack.home().join("saved")).unwrap()));
    let failed = stack.cli(&["restore", "damaged", "--database-url", &url, "--replace"]).await;
    failed.assert_fails(1, "so nothing has changed: pg_restore");
    assert_eq!(stack.count("pg_namespace WHERE nspname LIKE 'muster%'").await, 1);
    assert_eq!(stack.count("muster.jobs").await, 2);

    let replaced = stack.cli(&replace).await;
    replaced.output();
    let aside = replaced.stderr.split_once("the schema ").unwrap().1.trim_end_matches(['.', '\n']);
    assert_eq!(stack.count(&format!("{aside}.jobs")).await, 2);
    assert_eq!(stack.count("muster.jobs").await, 1);
    stack.start_sentinel_again().await;
    let _node = stack.node("a").await;
    stack.api.assert_reference(stack.api.submit(&job(30, "")).await, &job(30, "")).await;
}

#[tokio::test]
async fn a_backup_that_fails_or_is_stopped_leaves_no_file() {
    let mut stack = Stack::start("").await;
    stop_sentinel(&mut stack).await;
    let url = stack.postgres.url();
    let before = names_in(stack.home());

    let mut holder = stack.db.begin().await.unwrap();
    holder.execute("LOCK muster.jobs").await.unwrap();
    let waiting = "pg_stat_activity WHERE application_name = 'pg_dump' AND wait_event_type = 'Lock'";
    let mut cut_off = Process::start(&mut stack.client(&["backup", "saved", "--database-url", &url]));
    stack.until_any(waiting).await;
    stack.execute(&format!("SELECT pg_terminate_backend(pid, 60000) FROM {waiting}")).await;
    cut_off.finish().await.assert_fails(1, "pg_dump: error");
    let mut stopped = Process::start(&mut stack.client(&["backup", "saved", "--database-url", &url]));
    stack.until_any(waiting).await;
    stopped.signal(Signal::SIGTERM);
    stopped.finish().await.assert_fails(1, "stopped before it was done");
    holder.rollback().await.unwrap();

    let empty = url.replacen("/postgres?", "/template1?", 1);
    stack.cli(&["backup", "saved", "--database-url", &empty]).await.assert_fails(1, "holds no fleet");
    assert_eq!(names_in(stack.home()), before);

    let disk = SmallDisk::mount().await;
    disk.fill();
    back_up(&stack, disk.path.join("saved").to_str().unwrap()).await.assert_fails(1, "No space left");
    assert_eq!(names_in(&disk.path), ["filler"]);
}

#[tokio::test]
async fn a_password_reaches_postgres_and_is_never_shown() {
    let stack = Stack::start("").await;
    stack.execute("CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'open@se+same'").await;
    stack.write("postgres/data/pg_hba.conf", "local all guarded scram-sha-256\nlocal all all trust\n");
    stack.execute("SELECT pg_reload_conf()").await;
    let with = |user: &str| stack.postgres.url().replacen("muster@", &format!("{user}@"), 1);
    let wrong = with("guarded:open-wrong");
    until("the password to be asked for", async || PgConnection::connect(&wrong).await.is_err()).await;

    let refused = stack.cli(&["backup", "saved", "--database-url", &wrong]).await;
    refused.assert_fails(1, "password authentication failed");
    assert!(!refused.stderr.contains("open"));
    for (file, url) in
        [("a", with("guarded:open%40se+same")), ("b", with("guarded") + "&password=open%40se+same")]
    {
        let saved = stack.cli(&["backup", file, "--database-url", &url]).await;
        saved.output();
        assert!(!saved.stderr.contains("open"));
    }
}
