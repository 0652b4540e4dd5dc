use std::fs;

use muster_engine::JobResult;
use sqlx::{Connection, PgConnection};
use tokio::process::Command;

use super::home::{Home, cut_dump, mode, names_in, stop};
use crate::support::models::{module, wasm_job};
use crate::support::{Process, assert_contains};

#[tokio::test]
async fn a_running_fleet_comes_back_whole_in_a_new_folder() {
    let home = Home::new();
    let up = home.up("old").await;
    fs::create_dir_all(home.path("old/tls")).unwrap();
    fs::write(home.path("old/tls/pinned.pem"), "what nodes pin").unwrap();
    fs::write(home.path("wasm.toml"), wasm_job(5, "")).unwrap();
    fs::write(home.path("model.wasm"), module("(call $output (i32.const 0) (f64.const 3))")).unwrap();
    let result: JobResult = home.run("submit wasm.toml --json").await.json();
    let mut node = home.command(&format!("node --url http://{} --data-dir node --slots 1", home.address));
    let mut node = Process::start(node.env("MUSTER_JOIN_TOKEN", home.variable("old", "MUSTER_JOIN_TOKEN")));
    node.logs("hearing pushes").await;
    let jobs = home.ids("jobs").await;
    let nodes = home.ids("nodes").await;
    let tokens = home.ids("token list").await;

    // As for someone who has loaded the `env` file.
    let mut backup = home.command("backup saved");
    Process::run(backup.env("MUSTER_DATABASE_URL", home.variable("old", "MUSTER_DATABASE_URL")))
        .await
        .output();
    assert_eq!(mode(&home.path("saved")), 0o600);
    stop(up).await;
    let mut restore = home.command("restore saved --data-dir new");
    Process::run(restore.env("MUSTER_DATABASE_URL", home.variable("old", "MUSTER_DATABASE_URL")))
        .await
        .output();

    let up = home.up("new").await;
    assert_eq!(home.variable("new", "MUSTER_TOKEN"), home.variable("old", "MUSTER_TOKEN"));
    assert_eq!(home.read("new/node/identity.json"), home.read("old/node/identity.json"));
    assert_eq!(home.read("new/tls/pinned.pem"), "what nodes pin");
    assert_eq!(mode(&home.path("new/tls/pinned.pem")), 0o600);
    assert_eq!(home.run(&format!("result {} --json", jobs[0])).await.json::<JobResult>(), result);
    // A receipt holds the model's file.
    home.run(&format!("receipt {} --output receipt", jobs[0])).await.output();
    home.run("verify receipt --recompute all").await.output();
    home.run("submit job.toml").await.output();
    assert_eq!(home.ids("nodes").await, nodes);
    assert_eq!(home.ids("token list").await, tokens);
    assert!(node.is_running());
    stop(up).await;
}

#[tokio::test]
async fn a_restore_takes_a_fleets_place_only_when_told_and_keeps_that_fleet() {
    let home = Home::new();
    let up = home.up("data").await;
    home.run("submit job.toml").await.output();
    let earlier = home.ids("jobs").await;
    stop(up).await;
    home.run("backup saved --data-dir data").await.output();
    assert!(!home.path("data/postgres/data/postmaster.pid").exists());

    let mut up = home.up("data").await;
    home.run("submit job.toml").await.output();
    let later = home.ids("jobs").await;
    let left_behind = home.variable("data", "MUSTER_DATABASE_URL");
    home.run("restore saved --data-dir data --replace").await.assert_fails(1, "already running");
    up.kill().await;
    home.run("restore saved --data-dir data").await.assert_fails(1, "--replace");
    let replaced = home.run("restore saved --data-dir data --replace").await;
    replaced.output();
    assert!(PgConnection::connect(&left_behind).await.is_err(), "the old Postgres still runs");

    let aside = names_in(&home.path("data")).into_iter().find(|name| name.starts_with("replaced_")).unwrap();
    assert_contains(&replaced.stderr, &aside);
    for (data, jobs) in [("data".to_owned(), earlier), (format!("data/{aside}"), later)] {
        let up = home.up(&data).await;
        assert_eq!(home.ids("jobs").await, jobs);
        stop(up).await;
    }
}

#[tokio::test]
async fn a_bare_dump_is_restored_too_and_the_folder_keeps_its_keys() {
    let home = Home::new();
    let up = home.up("data").await;
    home.run("submit job.toml").await.output();
    let jobs = home.ids("jobs").await;
    let identity = home.read("data/node/identity.json");
    let token = home.variable("data", "MUSTER_TOKEN");
    let mut dump = Command::new("pg_dump");
    dump.args(["--format=custom", "--schema=muster", "--file"]).arg(home.path("muster.dump"));
    Process::run(dump.arg(home.variable("data", "MUSTER_DATABASE_URL"))).await.output();
    home.run("submit job.toml").await.output();
    stop(up).await;

    home.run("restore muster.dump --data-dir data --replace").await.output();
    let up = home.up("data").await;
    assert_eq!(home.ids("jobs").await, jobs);
    assert_eq!(home.read("data/node/identity.json"), identity);
    assert_eq!(home.variable("data", "MUSTER_TOKEN"), token);
    stop(up).await;
}

#[tokio::test]
async fn a_bad_backup_or_a_wrong_place_is_named_and_changes_nothing() {
    let home = Home::new();
    let up = home.up("data").await;
    home.run("submit job.toml").await.output();
    assert_contains(&home.run("backup saved").await.stderr, "/data as saved");
    stop(up).await;
    let whole = fs::read(home.path("saved")).unwrap();
    let before = names_in(&home.path("data"));

    home.run("backup saved --data-dir data").await.assert_fails(2, "saved exists already");
    home.run("backup no/saved --data-dir data").await.assert_fails(2, "cannot write no/saved");
    home.run("backup other --data-dir typo").await.assert_fails(2, "no fleet in typo");
    home.run("backup other --data-dir data --database-url postgres:///x")
        .await
        .assert_fails(2, "give either");
    home.run("backup other --database-url data").await.assert_fails(2, "must look like");
    home.run("restore missing --data-dir typo").await.assert_fails(2, "cannot restore missing");
    assert_eq!(fs::read(home.path("saved")).unwrap(), whole);
    assert!(!home.path("other").exists() && !home.path("typo").exists());

    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    let mut escaping = tar::Builder::new(Vec::new());
    for entry in tar::Archive::new(&*whole).entries().unwrap() {
        let entry = entry.unwrap();
        let mut header = entry.header().clone();
        if *header.path_bytes() == *b"env" {
            header.as_old_mut().name[..14].copy_from_slice(b"tls/../../evil");
            header.set_cksum();
        }
        escaping.append(&header, entry).unwrap();
    }
    for (contents, code, message) in [
        (Vec::new(), 2, "not from `muster backup`"),
        (b"iterations = 1\n".repeat(99), 2, "not from `muster backup`"),
        (whole[..whole.len() / 2].to_vec(), 2, "cut short"),
        (escaping.into_inner().unwrap(), 2, "which no backup does"),
        (damaged, 2, "checksums do not match"),
        (cut_dump(&whole), 1, "so nothing has changed: pg_restore cannot read it"),
    ] {
        fs::write(home.path("bad"), contents).unwrap();
        home.run("restore bad --data-dir data --replace").await.assert_fails(code, message);
        assert_eq!(names_in(&home.path("data")), before);
    }
    let up = home.up("data").await;
    assert_eq!(home.ids("jobs").await.len(), 1);
    stop(up).await;
}
