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
        let (mut audits_open, mut moot) = (BTreeSet::new(), BTreeSet::new());
        for claim in claims.values().filter(|claim| claim.job == job.id) {
            let (is_audit, is_withdrawn) = (claim.audited.is_some(), database.withdrawn.contains(&claim.id));
            assert!(!(is_audit && claim.is_strangers), "a stranger audits");
            assert!(job.terms.schedule.strangers || !claim.is_strangers, "a stranger got a private job");
            let holder = database.nodes.get(&claim.node);
            assert!(
                holder.is_none_or(|node| !node.heartbeat.features.is_empty()),
                "an outdated node got a claim"
            );
            audits_open.extend((is_audit && claim.is_chunk_open).then_some(claim.chunk_number));
            moot.extend((is_audit && !claim.is_chunk_open).then_some(claim.chunk_number));
            let (is_accepted, chunk) =
                (matches!(claim.status, ClaimStatus::Accepted(_)), &mut chunks[claim.chunk_number as usize]);
            assert!(is_accepted || !acknowledged.contains(&claim.id), "an acknowledged report was lost");
            chunk[0] += u32::from(is_accepted);
            chunk[1] += u32::from(claim.is_chunk_open);
            chunk[2] += u32::from(claim.is_live());
            done += if is_accepted && !is_audit && !is_withdrawn { claim.chunk.iterations() } else { 0 };
        }
        assert_eq!(job.iterations_done, done, "the job's count is not that of its reports");
        assert!(done <= job.iterations_carved && job.iterations_carved <= job.iterations_planned);
        assert!(
            job.has_work || job.iterations_carved == job.iterations_planned,
            "uncarved work is forgotten"
        );
        assert_eq!(job.audits_open, audits_open.len() as u64, "the job's count is not that of its audits");
        for (number, chunk) in (0..).zip(chunks) {
            match chunk {
                [0, 0, 0] if moot.contains(&number) => {}
                [1, 0, 0] | [0, 1..=u32::MAX, 1..=3] => {}
                [0, 1..=u32::MAX, 0] => assert!(job.has_work, "a chunk that nobody holds is forgotten"),
                [reports, open, live] => {
                    panic!("a chunk has {reports} reports, {open} open claims and {live} live ones")
                }
            }
        }
    }
}
