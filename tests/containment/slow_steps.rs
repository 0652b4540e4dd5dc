//! A step that is slow, or fails, for one job.

use crate::support::{Stack, chunked_job, until};

/// Reading the round and storing the result each take most of a step's time-out, for the job named `slow`.
const SLOW_PLANNING: &str = "
    CREATE FUNCTION dawdle(job uuid) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_sleep(11) FROM muster.jobs WHERE id = job AND name = 'slow'
            AND current_query() ~ 'array_agg.report|INSERT INTO muster.results';
        RETURN true;
    END $$;
    ALTER TABLE muster.results ADD CHECK (dawdle(job_id));
    ALTER TABLE muster.reports RENAME TO quick_reports;
    CREATE VIEW muster.reports AS SELECT * FROM muster.quick_reports WHERE dawdle(job_id)";

#[tokio::test]
async fn a_round_whose_planning_outlasts_the_time_out_ends_and_holds_up_no_other_job() {
    let stack = Stack::start("").await;
    stack.execute(SLOW_PLANNING).await;
    let _node = stack.node("node").await;
    let file = chunked_job(1, 10);
    let slow = stack.api.submit(&format!("name = 'slow'\n{file}")).await;
    stack.until_any("pg_stat_activity WHERE wait_event = 'PgSleep'").await;
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;
    assert!(!stack.api.job(slow).await.status.has_ended());
    stack.api.assert_reference(slow, &file).await;
}

#[tokio::test]
async fn a_job_that_cannot_be_pruned_keeps_its_reports_and_stops_no_other() {
    let mut stack = Stack::start("--retention-secs 3600").await;
    let node = stack.node("node").await;
    let file = chunked_job(2, 10);
    let broken = stack.api.submit(&file).await;
    stack.api.result(broken).await;
    stack.api.result(stack.api.submit(&file).await).await;
    drop(node);
    let damage = format!(
        "UPDATE muster.jobs SET status = 'cancelled' WHERE id = '{broken}';
         DELETE FROM muster.results WHERE job_id = '{broken}';
         UPDATE muster.reports SET report = 'damaged' WHERE job_id = '{broken}';
         UPDATE muster.jobs SET finished_at = finished_at - interval '2 hours'"
    );
    stack.execute(&damage).await;
    stack.sentinel.logs("cannot prune a job").await;
    until("the other to be pruned", async || stack.count("muster.reports").await == 2).await;
    assert_eq!(stack.count(&format!("muster.reports WHERE job_id = '{broken}'")).await, 2);
}
