use crate::support::{MID_CHUNK, Stack, chunked_job, job};

#[tokio::test]
async fn a_chunk_of_many_hours_on_the_only_slot_keeps_no_other_owner_waiting() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    let hog = stack.owner("hog").await;
    let endless = hog.submit(&chunked_job(3, 1_000_000_000_000)).await;
    stack.until_any(MID_CHUNK).await;

    let user = stack.owner("user").await;
    for file in [job(100_000, "objective = 'margin'\ntarget_error = 0.01"), chunked_job(5, 100)] {
        user.assert_reference(user.submit(&file).await, &file).await;
    }
    assert_eq!(stack.count("muster.claims WHERE status <> 'live' AND is_chunk_open").await, 0);
    assert!(hog.job(endless).await.progress.done > 0);
}
