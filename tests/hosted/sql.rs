use muster_protocol::JobId;
use muster_protocol::api::JobStatus;
use sqlx::postgres::PgListener;

use crate::support::{Stack, assert_contains, job, read_job};

#[tokio::test]
async fn a_job_from_sql_commits_or_rolls_back_with_its_caller() {
    let stack = Stack::start("").await;
    let file = job(10_000, "");
    let _node = stack.node("node").await;
    let mut listener = PgListener::connect_with(&stack.db).await.unwrap();
    listener.listen("pending_job").await.unwrap();
    let submit = || sqlx::query_scalar::<_, JobId>("SELECT muster.submit_job($1)").bind(&file);

    let mut undone = stack.db.begin().await.unwrap();
    submit().fetch_one(&mut *undone).await.unwrap();
    undone.rollback().await.unwrap();
    let id = submit().fetch_one(&stack.db).await.unwrap();
    assert_eq!(listener.recv().await.unwrap().payload(), id.to_string());
    stack.api.assert_reference(id, &file).await;
    assert_eq!((stack.count("muster.jobs").await, stack.api.job(id).await.owner.as_str()), (1, "admin"));
}

#[tokio::test]
async fn only_a_job_from_sql_is_announced_to_the_sentinels() {
    let stack = Stack::start("").await;
    let file = job(100, "");
    let mut listener = PgListener::connect_with(&stack.db).await.unwrap();
    listener.listen("pending_job").await.unwrap();

    stack.api.submit(&file).await;
    let submit = sqlx::query_scalar::<_, JobId>("SELECT muster.submit_job($1)").bind(&file);
    let from_sql = submit.fetch_one(&stack.db).await.unwrap();

    assert_eq!(listener.recv().await.unwrap().payload(), from_sql.to_string());
}

#[tokio::test]
async fn a_job_from_sql_takes_jsonb_an_owner_and_a_key() {
    let stack = Stack::start("").await;
    let file = job(10_000, "");
    let _node = stack.node("node").await;
    let other = stack.owner("other").await;
    let submit = async |file: &str, owner: &str| {
        let json = read_job(file).unwrap().json().to_owned();
        let query = sqlx::query_scalar::<_, JobId>(
            "SELECT muster.submit_job($1::jsonb, $2, idempotency_key => 'once')",
        );
        query.bind(json).bind(owner).fetch_one(&stack.db).await.map_err(|error| error.to_string())
    };
    let id = submit(&file, "other").await.unwrap();
    other.assert_reference(id, &file).await;
    assert_eq!(submit(&file, "other").await, Ok(id));
    assert_contains(&submit(&job(5, ""), "other").await.unwrap_err(), "another job file");
    assert_contains(&submit(&file, "nobody").await.unwrap_err(), "no owner named 'nobody'");
}

#[tokio::test]
async fn a_bad_job_file_from_sql_fails_that_job_with_the_reason() {
    let stack = Stack::start("").await;
    let submit = sqlx::query_scalar::<_, JobId>("SELECT muster.submit_job($1)")
        .bind(job(10, "").replace("0.5 }\nm", "-1 }\nm"));
    let failed = stack.api.ended(submit.fetch_one(&stack.db).await.unwrap()).await;
    assert_eq!(failed.status, JobStatus::Failed);
    assert_contains(&failed.failure.unwrap().message, "inputs.strength.normal.std_dev: must be 0 or more");
    stack.cli(&["watch", &failed.id.to_string()]).await.assert_fails(1, "std_dev");
}
