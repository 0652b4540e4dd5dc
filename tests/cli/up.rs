use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use muster_engine::JobResult;
use nix::sys::signal::Signal;
use serde_json::Value;
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

use crate::support::{Process, job, muster, reference};

fn up(home: &Path, data: &Path) -> Process {
    Process::start(
        muster(home).args(["up", "--listen", "127.0.0.1:0", "--slots", "1", "--data-dir"]).arg(data),
    )
}

fn variable(data: &Path, name: &str) -> String {
    let text = std::fs::read_to_string(data.join("env")).unwrap();
    text.lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
}

#[tokio::test]
async fn up_works_from_a_long_private_path_and_restarts_cleanly_after_sigkill() {
    let home = TempDir::new().unwrap();
    let home = home.path();
    std::fs::set_permissions(home, std::fs::Permissions::from_mode(0o700)).unwrap();
    let data = home.join("a folder's long name ".repeat(8)).join("data");
    let file = job(100_000, "");
    std::fs::write(home.join("job.toml"), &file).unwrap();
    let submit =
        async || Process::run(muster(home).args(["submit", "job.toml", "--json"])).await.json::<JobResult>();

    let mut first = up(home, &data);
    first.logs("Muster is up").await;
    assert_eq!(submit().await, reference(&file));
    up(home, &data).finish().await.assert_fails(1, "already running");

    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let token = variable(&data, "MUSTER_TOKEN");
    let database_url = variable(&data, "MUSTER_DATABASE_URL");
    assert_eq!((mode(&data.join("env")), mode(&data.join("node/identity.json"))), (0o600, 0o600));
    assert_eq!(mode(Path::new(database_url.split_once("host=").unwrap().1)), 0o700);
    let mut db = PgConnection::connect(&database_url).await.unwrap();
    assert_eq!(
        sqlx::query_scalar::<_, String>("SHOW listen_addresses").fetch_one(&mut db).await.unwrap(),
        ""
    );

    first.kill().await;
    let mut second = up(home, &data);
    second.logs("Muster is up").await;
    assert_eq!(submit().await, reference(&file));
    assert_eq!(variable(&data, "MUSTER_TOKEN"), token);
    let count =
        async |noun| Process::run(muster(home).args([noun, "--json"])).await.json::<Vec<Value>>().len();
    assert_eq!((count("jobs").await, count("nodes").await), (2, 1));

    second.signal(Signal::SIGINT);
    assert_eq!(second.finish().await.code, Some(0));
    assert!(PgConnection::connect(&database_url).await.is_err(), "Postgres outlived `muster up`");
}

#[tokio::test]
async fn a_missing_postgres_is_named_with_its_install_command() {
    let home = TempDir::new().unwrap();
    std::fs::create_dir_all(home.path().join("postgres/data")).unwrap();
    std::fs::write(home.path().join("postgres/data/PG_VERSION"), "99\n").unwrap();
    up(home.path(), home.path()).finish().await.assert_fails(1, "sudo apt-get install postgresql-99");
}
