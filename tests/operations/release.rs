use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;
use sqlx::Executor;
use tokio::process::Command;
use tokio::sync::OnceCell;

use crate::support::{
    Folder, Process, Stack, assert_contains, binary, chunked_job, example, in_checkout, reference,
};

/// The binary under test as `scripts/package` packs it, and the archive's checksum.
pub(super) async fn archive() -> &'static (PathBuf, String) {
    static ARCHIVE: OnceCell<(PathBuf, String)> = OnceCell::const_new();
    let pack = async || {
        let mut package = Command::new(in_checkout("scripts/package"));
        package.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("dist")).env("MUSTER_BINARY", binary());
        let path = Process::run(&mut package).await.output().trim().to_owned();
        let checksum = std::fs::read_to_string(format!("{path}.sha256")).unwrap();
        (path.into(), checksum[..64].to_owned())
    };
    ARCHIVE.get_or_init(pack).await
}

#[tokio::test]
async fn the_unpacked_archive_runs_the_demo_and_has_completions() {
    let folder = Folder::empty();
    let file = std::fs::read_to_string(example("viscometer.toml")).unwrap();
    let mut unpack = Command::new("tar");
    Process::run(
        unpack.arg("-xzf").arg(&archive().await.0).args(["--strip-components=1", "-C"]).arg(folder.path()),
    )
    .await
    .output();
    let demo = Process::run(
        Command::new(folder.path().join("examples/demo"))
            .current_dir(folder.path())
            .env("HOME", folder.path()),
    )
    .await;
    assert_contains(demo.output(), &reference(&file).digest.unwrap());
    assert_contains(
        &std::fs::read_to_string(folder.path().join("completions/muster.bash")).unwrap(),
        "--database-url",
    );
}

#[tokio::test]
async fn a_dump_taken_mid_job_finishes_in_a_new_database_with_the_same_digest() {
    let mut stack = Stack::start("--lease-secs 2").await;
    let file = chunked_job(60, 100_000);
    let node = stack.node("a").await;
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.jobs WHERE iterations_done > 0").await;
    // So that the job cannot end before the dump has begun.
    node.signal(Signal::SIGSTOP);

    let old = stack.postgres.url();
    let dump = stack.home().join("muster.dump");
    let new = old.replacen("/postgres?", "/restored?", 1);
    Process::run(
        Command::new("pg_dump").args(["--format=custom", "--schema=muster", "--file"]).arg(&dump).arg(&old),
    )
    .await
    .output();
    assert_eq!(stack.count("muster.jobs WHERE finished_at IS NULL").await, 1);
    node.signal(Signal::SIGCONT);
    stack.api.result(id).await;

    stack.db.execute("CREATE DATABASE restored").await.unwrap();
    Process::run(
        Command::new("pg_restore").args(["--no-owner", "--exit-on-error", "--dbname", &new]).arg(&dump),
    )
    .await
    .output();
    stack.move_sentinel_to(&new).await;
    stack.api.assert_reference(id, &file).await;
}
