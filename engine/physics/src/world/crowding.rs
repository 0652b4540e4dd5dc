//! Ten thousand bodies in one place are fifty million pairs, which no machine has the memory for.

use rapier3d::prelude::PhysicsWorld;

use crate::flaw::{Flaw, require};

const PAIRS_MAX: usize = 500_000;

/// Bodies that were `placed` since the last step are not among Rapier's pairs yet.
pub(super) fn check(physics: &PhysicsWorld, placed: u64) -> Result<(), Flaw> {
    let known = physics.narrow_phase.contact_pairs().size_hint().0 as u64;
    let has_room =
        known + placed * physics.colliders.len() as u64 <= PAIRS_MAX as u64 || overlaps(physics) <= PAIRS_MAX;
    require(has_room, "bodies", "more than 500,000 pairs of them overlap")
}

/// Of bounding boxes, by a sweep along X. It stops once there are too many.
fn overlaps(physics: &PhysicsWorld) -> usize {
    let mut boxes: Vec<_> = physics.colliders.iter().map(|(_, collider)| collider.compute_aabb()).collect();
    boxes.sort_unstable_by(|a, b| a.mins.x.total_cmp(&b.mins.x));
    let pairs = boxes.iter().enumerate().flat_map(|(index, a)| {
        let near = boxes[index + 1..].iter().take_while(move |b| b.mins.x <= a.maxs.x);
        near.filter(move |b| a.mins.cmple(b.maxs).all() && b.mins.cmple(a.maxs).all())
    });
    pairs.take(PAIRS_MAX + 1).count()
}
