use tokio::process::Command;

use super::{Up, mode};
use crate::support::{Finished, Folder, Process, Stack, assert_contains, binary};

async fn login(home: &Folder, url: &str, token: &str) -> Finished {
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().env("HOME", home.path()).args(["-c", r#"echo "$2" | "$0" login "$1""#]);
    Process::run(shell.arg(binary()).args([url, token])).await
}

#[tokio::test]
async fn a_login_is_kept_privately_until_the_logout() {
    let mut up = Up::start(&["--tls"]).await;
    let url = up.url("https");
    let token = up.home.muster(&["user", "create", "colleague"]).await.output().trim().to_owned();
    let laptop = Folder::with_job(&crate::support::job(10, ""));
    login(&laptop, &url, "").await.assert_fails(2, "no token was given");
    login(&laptop, &url, &format!("wrong{token}")).await.assert_fails(1, "not known here");
    laptop.muster(&["jobs"]).await.assert_fails(1, "muster login");

    assert_contains(login(&laptop, &url, &token).await.output(), "as colleague");
    let mut files = walkdir::WalkDir::new(laptop.path()).into_iter().flatten();
    assert_eq!(mode(files.find(|file| file.file_name() == "login.json").unwrap().path()), 0o600);
    let id = laptop.muster(&["submit", "job.toml", "--detach"]).await.output().trim().to_owned();
    assert_contains(up.home.muster(&["jobs"]).await.output(), &id);

    assert_contains(laptop.muster(&["logout"]).await.output(), "logged out");
    laptop.muster(&["jobs"]).await.assert_fails(1, "muster login");
    assert_contains(laptop.muster(&["logout"]).await.output(), "not logged in");
    up.stop().await;
}

#[tokio::test]
async fn a_login_comes_before_a_local_fleet_and_its_token_goes_to_no_other() {
    let remote = Stack::start("").await;
    remote.owner("far-away").await;
    let mut local = Up::start(&[]).await;
    login(&local.home, &remote.api.url, &remote.api.token).await.output();
    let is_remote = async |flags: &[&str]| {
        local.home.muster(&[&["user", "list"], flags].concat()).await.output().contains("far-away")
    };
    assert!(is_remote(&[]).await && is_remote(&["--url", &remote.api.url]).await);
    assert!(!is_remote(&["--data-dir", "up"]).await && !is_remote(&["--url", &local.url("http")]).await);

    let other_name = remote.api.url.replace("127.0.0.1", "localhost");
    local.home.muster(&["jobs", "--url", &other_name]).await.assert_fails(1, "set MUSTER_TOKEN");
    local.stop().await;
}
