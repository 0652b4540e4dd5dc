//! Looks ahead of a step: bounces the bodies that collide now, and says how soon others will.

use std::collections::BTreeMap;

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::{Aabb, Collider, PhysicsWorld, QueryFilter, RigidBodyHandle};

use super::impact::{self, Touch};
use super::pair::{Nearness, Pair, Solid};
use super::{Acceleration, Course};

/// A blow runs down a row of bodies, one in each round. Rapier settles what is left.
const ROUNDS_MAX: u32 = 32;
/// In radians a second. A round body that turns more slowly does not roll.
const ROLLING_SPIN: f32 = 0.5;
/// At the speed limit, it moves a body by a tenth of a millimetre.
const LEG_SECS_MIN: f32 = 1e-8;

pub(crate) struct Lookout {
    /// Nearer than this is touching.
    pub(crate) margin: f32,
    pub(crate) watched: Watched,
    /// How each body that something holds sped up in the last leg, by its index. All others are in flight.
    pub(crate) holds: BTreeMap<u32, Acceleration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watched {
    All,
    /// Those that are fast enough to pass through something.
    Fast,
    /// Fast bullets, against moving bodies.
    Bullets,
}

pub(crate) struct Outlook {
    /// Until two bodies meet.
    secs: f32,
    /// Until one could be through the other.
    secs_max: f32,
    /// The fastest spin of a round body against another, if one rolls.
    pub(crate) rolling_spin: Option<f32>,
    /// The change in each velocity that the impacts made.
    pub(crate) knocks: Vec<impact::Knock>,
}

impl Lookout {
    pub(crate) fn look(&mut self, physics: &mut PhysicsWorld, secs: f32) -> Outlook {
        let mut outlook = Outlook { secs, secs_max: secs, rolling_spin: None, knocks: Vec::new() };
        for round in 0..=ROUNDS_MAX {
            let pairs = self.pairs(physics, secs);
            let nearnesses: Vec<_> = pairs.iter().map(|pair| pair.nearness(secs)).collect();
            let collisions = pairs.iter().zip(&nearnesses).filter_map(|(pair, nearness)| match nearness {
                Nearness::Touching(gaps) if impact::is_collision(pair, gaps) => Some(Touch::new(pair, gaps)),
                _ => None,
            });
            let collisions: Vec<_> = collisions.collect();
            if collisions.is_empty() || round == ROUNDS_MAX {
                pairs.iter().zip(&nearnesses).for_each(|(pair, nearness)| outlook.heed(pair, nearness, secs));
                break;
            }
            for collision in collisions {
                let supports = self.supports(physics, &collision);
                for knock in impact::resolve(physics, collision, supports) {
                    self.holds.remove(&knock.body.into_raw_parts().0);
                    outlook.knocks.push(knock);
                }
            }
        }
        outlook
    }

    /// Those whose paths come near each other, where one at least is watched.
    fn pairs<'a>(&self, physics: &'a PhysicsWorld, secs: f32) -> Vec<Pair<'a>> {
        let candidates = physics
            .active_bodies()
            .filter(|(_, body)| self.watched != Watched::Bullets || body.is_ccd_enabled())
            .filter_map(|(_, body)| self.solid(physics, &physics.colliders[*body.colliders().first()?]));
        let watched: Vec<_> = candidates.filter(|solid| self.is_watched(solid, secs)).collect();
        let paths: Vec<_> = watched.iter().map(|solid| self.path(solid, secs)).collect();
        let mut indices: Vec<_> = watched.iter().map(|solid| solid.body.into_raw_parts().0).collect();
        indices.sort_unstable();
        let is_watched = |body: RigidBodyHandle| indices.binary_search(&body.into_raw_parts().0).is_ok();
        // Rapier's own tree knows where bodies are, and not where they go.
        let tree = (watched.len() > 1).then(|| Bvh::from_leaves(BvhBuildStrategy::Binned, &paths));

        let mut pairs = Vec::new();
        for (index, (solid, path)) in watched.iter().zip(&paths).enumerate() {
            let crossing = tree.iter().flat_map(|tree| tree.intersect_aabb(path));
            let crossing =
                crossing.filter(|&other| other as usize > index).map(|other| watched[other as usize]);
            let standing = physics
                .intersect_aabb_conservative(*path, QueryFilter::new())
                .filter(|(_, collider)| !collider.parent().is_some_and(is_watched))
                .filter_map(|(_, collider)| self.solid(physics, collider));
            let met = crossing.chain(standing).filter(|other| self.can_meet(physics, solid, other));
            pairs.extend(met.map(|other| Pair { solids: [other, *solid], margin: self.margin }));
        }
        pairs
    }

    fn solid<'a>(&self, physics: &PhysicsWorld, collider: &'a Collider) -> Option<Solid<'a>> {
        let handle = collider.parent()?;
        let body = physics.bodies.get(handle)?;
        let course = match self.holds.get(&handle.into_raw_parts().0) {
            Some(&acceleration) => Course::held(body, acceleration),
            None => Course::free(body, physics.gravity),
        };
        Some(Solid::new(handle, collider, course))
    }

    fn is_watched(&self, solid: &Solid<'_>, secs: f32) -> bool {
        match self.watched {
            Watched::All => solid.travel(secs) > 0.0 && !self.is_settled(solid),
            Watched::Fast | Watched::Bullets => solid.travel(secs) > solid.thickness() / 2.0,
        }
    }

    fn is_settled(&self, solid: &Solid<'_>) -> bool {
        solid.travel(crate::STEP_SECS) < self.margin && solid.course.spin.length() < ROLLING_SPIN
    }

    fn path(&self, solid: &Solid<'_>, secs: f32) -> Aabb {
        let start = solid.collider.shape().compute_aabb(&solid.course.pose);
        let straight = solid.course.velocity * secs;
        let end = Aabb::new(start.mins + straight, start.maxs + straight);
        start.merged(&end).loosened((solid.travel(secs) - straight.length()).max(0.0) + self.margin)
    }

    fn can_meet(&self, physics: &PhysicsWorld, one: &Solid<'_>, other: &Solid<'_>) -> bool {
        let bodies = [one, other].map(|solid| &physics.bodies[solid.body]);
        let mut joints = physics.impulse_joints.joints_between(one.body, other.body);
        bodies.iter().any(|body| body.is_dynamic())
            && !(self.watched == Watched::Bullets && bodies[1].is_fixed())
            && one.collider.collision_groups().test(other.collider.collision_groups())
            && joints.all(|(_, joint)| joint.data.contacts_enabled)
    }

    /// The ground that the two stand on, which takes its part of the blow at once.
    fn supports(&self, physics: &PhysicsWorld, collision: &Touch) -> Vec<Touch> {
        let is_dynamic = |body: RigidBodyHandle| physics.bodies[body].is_dynamic();
        let struck = collision.bodies.into_iter().filter(|&body| is_dynamic(body));
        let contacts =
            struck.flat_map(|body| physics.contact_pairs_with(physics.bodies[body].colliders()[0]));
        let support = |colliders: [&Collider; 2]| {
            let solids = [self.solid(physics, colliders[0])?, self.solid(physics, colliders[1])?];
            let is_ground =
                |solid: &Solid<'_>| !is_dynamic(solid.body) && !collision.bodies.contains(&solid.body);
            let pair = solids.iter().any(is_ground).then_some(Pair { solids, margin: self.margin })?;
            Some(Touch::new(&pair, &pair.gaps(self.margin)))
        };
        contacts
            .filter(|contact| contact.has_any_active_contact())
            .filter_map(|contact| {
                support([contact.collider1, contact.collider2].map(|it| &physics.colliders[it]))
            })
            .collect()
    }
}

impl Outlook {
    /// How much of the time that is `left` to take now. Bodies that meet sooner than `shortest` overlap a little.
    pub(crate) fn leg(&self, left: f32, shortest: f32) -> f32 {
        let leg = self.secs.max(shortest).min(self.secs_max).max(LEG_SECS_MIN);
        if leg < left - LEG_SECS_MIN { leg } else { left }
    }

    fn heed(&mut self, pair: &Pair<'_>, nearness: &Nearness, secs: f32) {
        let meeting = pair.meeting(nearness, secs);
        self.secs = self.secs.min(meeting.exactly);
        self.secs_max = self.secs_max.min(meeting.at_latest);
        let Nearness::Touching(gaps) = nearness else { return };
        let stays = gaps.iter().any(|gap| gap.width - pair.closing_speed(gap) * secs <= pair.margin);
        for solid in pair.solids.iter().filter(|solid| stays && is_round(solid.collider)) {
            let spin = solid.course.spin.length();
            if spin > self.rolling_spin.unwrap_or(ROLLING_SPIN) {
                self.rolling_spin = Some(spin);
            }
        }
    }
}

fn is_round(collider: &Collider) -> bool {
    let shape = collider.shape();
    shape.as_cuboid().is_none() && shape.as_convex_polyhedron().is_none()
}
