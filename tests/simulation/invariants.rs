use std::collections::BTreeSet;

use muster_protocol::ClaimId;
use muster_protocol::api::JobStatus;
use muster_sentinel_core::ClaimStatus;

use super::database::Database;

/// `acknowledged` are the claims whose reports a node was told are stored.
pub(super) fn check(database: &Database, acknowledged: &BTreeSet<ClaimId>) {
    let claims = &database.ledger.claims;
    for job in database.ledger.jobs.values() {
        assert_ne!(job.status, JobStatus::Failed, "a job failed although some node could do every chunk");
        // For each chunk: its accepted reports, open claims and live claims.
        let (mut chunks, mut done) = (vec![[0; 3]; job.chunks_carved as usize], 0);
        for claim in claims.values().filter(|claim| claim.job == job.id) {
            let (is_accepted, chunk) =
                (matches!(claim.status, ClaimStatus::Accepted(_)), &mut chunks[claim.chunk_number as usize]);
            assert!(is_accepted || !acknowledged.contains(&claim.id), "an acknowledged report was lost");
            chunk[0] += u32::from(is_accepted);
            chunk[1] += u32::from(claim.is_chunk_open);
            chunk[2] += u32::from(claim.is_live());
            done += if is_accepted { claim.chunk.iterations() } else { 0 };
        }
        assert_eq!(job.iterations_done, done, "the job's count is not that of its reports");
        assert!(done <= job.iterations_carved && job.iterations_carved <= job.iterations_planned);
        assert!(
            job.has_work || job.iterations_carved == job.iterations_planned,
            "uncarved work is forgotten"
        );
        for chunk in chunks {
            match chunk {
                [1, 0, 0] | [0, 1..=u32::MAX, 1..=3] => {}
                [0, 1..=u32::MAX, 0] => assert!(job.has_work, "a chunk that nobody holds is forgotten"),
                [reports, open, live] => {
                    panic!("a chunk has {reports} reports, {open} open claims and {live} live ones")
                }
            }
        }
    }
}
