use sqlx::Executor;

use crate::support::{Process, Server, Stack, assert_contains, free_port, with_false_date};

#[tokio::test]
async fn the_doctor_passes_a_sound_stack_and_says_how_to_mend_each_fault() {
    let stack = Stack::start_durable("").await;
    let url = stack.postgres.url();
    let doctor = async |url: &str, more: &[&str]| {
        stack.cli(&[&["doctor", "--database-url", url], more].concat()).await
    };
    assert_eq!(doctor(&url, &[]).await.output().matches(" ok ").count(), 5);

    stack.db.execute("CREATE DATABASE fresh").await.unwrap();
    let fresh = url.replacen("/postgres?", "/fresh?", 1);
    let mut nats = Server::nats().await;
    let beacon = ["--beacon", "nats", "--nats-url", &nats.url("nats")];
    assert_contains(&doctor(&fresh, &beacon).await.stdout, "run `muster migrate`");
    stack.cli(&["migrate", "--database-url", &fresh]).await.output();
    assert_contains(doctor(&fresh, &beacon).await.output(), "beacon      ok      nats");

    nats.process.kill().await;
    let findings = doctor(&format!("postgres://muster@127.0.0.1:{}/none", free_port()), &beacon).await;
    findings.assert_fails(1, "a check failed");
    assert_contains(&findings.stdout, "check --database-url");
    assert_contains(&findings.stdout, "check the broker's URL");

    stack.write("offset", "+1h");
    let mut early = stack.client(&["doctor", "--database-url", &url]);
    with_false_date(&mut early, &stack.home().join("offset")).await;
    assert_contains(&Process::run(&mut early).await.stdout, "run NTP");
}
