//! A job that a seed may draw, with its right answer.

use muster_engine::{Intent, JobResult};
use muster_protocol::JobId;
use muster_sentinel::scheduler::{Reach, Wanted};

use super::cluster::Cluster;
use crate::support::{intent, other_numbers, reference};

pub(super) struct Study {
    file: String,
    pub(super) intent: Intent,
    /// What a liar runs in its place.
    pub(super) lie: Intent,
    pub(super) reference: JobResult,
}

impl Study {
    pub(super) fn new(file: String) -> Self {
        Self { intent: intent(&file), lie: other_numbers(&file), reference: reference(&file), file }
    }

    pub(super) async fn submit(&self, cluster: &mut Cluster, random: &mut fastrand::Rng) -> JobId {
        let mut file =
            format!("{}\nschedule.strangers = {}\nschedule.audit = 1", self.file, random.u8(..4) > 0);
        if random.bool() {
            let size = 1 + self.intent.total_iterations() / random.u64(2..12);
            file += &format!("\nschedule.chunk_iterations = {size}");
        }
        let owner = if random.bool() { "admin" } else { "user" };
        let submit = sqlx::query_scalar("SELECT muster.submit_job($1, $2)").bind(file).bind(owner);
        let id = submit.fetch_one(&mut cluster.db).await.unwrap();
        cluster.sentinels[0].plan(Wanted { items: [id].into(), reach: Reach::Named }).await;
        // Terms that other models have.
        let sql = "UPDATE muster.jobs SET first_chunk_iterations = 20, may_fail = $2, is_repeatable = $3 WHERE id = $1";
        let adjust = sqlx::query(sql).bind(id).bind(random.bool()).bind(random.u8(..4) > 0);
        adjust.execute(&mut cluster.db).await.unwrap();
        id
    }
}
