//! Two bodies that may meet: where they touch now, and how soon they will touch anew.

use rapier3d::parry::query::{
    ClosestPoints, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, QueryDispatcher,
};
use rapier3d::parry::utils::PoseOpt;
use rapier3d::prelude::{Collider, RigidBodyHandle, Vector};

use super::Course;

/// In radians. Within such a turn, no corner comes round that was not in sight.
const TURN_MAX: f32 = 0.4;
/// Each brings two bodies nearer, and never past each other.
const APPROACHES_MAX: u32 = 48;

#[derive(Clone, Copy)]
pub(super) struct Solid<'a> {
    pub(super) body: RigidBodyHandle,
    pub(super) collider: &'a Collider,
    pub(super) course: Course,
    /// The farthest that a turn of a radian moves its outline.
    swing: f32,
}

pub(super) struct Pair<'a> {
    pub(super) solids: [Solid<'a>; 2],
    /// Nearer than this is touching.
    pub(super) margin: f32,
}

/// Where two surfaces face each other.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    pub(super) point: Vector,
    /// From the first body to the second.
    pub(super) normal: Vector,
    pub(super) width: f32,
}

pub(super) enum Nearness {
    OutOfReach,
    Apart(Gap),
    /// With the points that touch, and those that soon could.
    Touching(Vec<Gap>),
}

/// When a pair needs looking at again, in seconds.
pub(super) struct Meeting {
    pub(super) exactly: f32,
    /// Any later, and one could be through the other.
    pub(super) at_latest: f32,
}

impl<'a> Solid<'a> {
    pub(super) fn new(body: RigidBodyHandle, collider: &'a Collider, course: Course) -> Self {
        let off_center = course.center().distance(course.pose.translation);
        let is_still = course.spin == Vector::ZERO && course.acceleration.angular == Vector::ZERO;
        let shape = collider.shape();
        let reach = if is_still || shape.as_ball().is_some() || shape.as_halfspace().is_some() {
            0.0
        } else {
            let bounds = shape.compute_local_bounding_sphere();
            bounds.center.length() + bounds.radius
        };
        Self { body, collider, course, swing: reach + off_center }
    }

    /// The farthest that its outline gets in that time.
    pub(super) fn travel(&self, secs: f32) -> f32 {
        let straight = self.course.velocity.length() + self.course.acceleration.linear.length() * secs / 2.0;
        (straight + self.swing * self.top_spin(secs)) * secs
    }

    pub(super) fn thickness(&self) -> f32 {
        self.collider.shape().ccd_thickness()
    }

    fn top_spin(&self, secs: f32) -> f32 {
        self.course.spin.length() + self.course.acceleration.angular.length() * secs
    }

    fn is_convex(&self) -> bool {
        self.collider.shape().as_composite_shape().is_none()
    }

    fn after(&self, secs: f32) -> Self {
        Self { course: self.course.after(secs), ..*self }
    }
}

impl Pair<'_> {
    pub(super) fn is_sensed(&self) -> bool {
        self.solids.iter().any(|solid| solid.collider.is_sensor())
    }

    pub(super) fn nearness(&self, secs: f32) -> Nearness {
        match self.closest(self.reach(secs)) {
            Nearness::Apart(gap) if gap.width > self.margin || self.is_sensed() => Nearness::Apart(gap),
            Nearness::OutOfReach => Nearness::OutOfReach,
            _ if self.is_sensed() => Nearness::OutOfReach,
            _ => Nearness::Touching(self.gaps(self.reach(secs).min(self.safe_depth() + self.margin))),
        }
    }

    /// All those up to that width.
    pub(super) fn gaps(&self, width: f32) -> Vec<Gap> {
        let [first, second] = &self.solids;
        let mut manifolds: Vec<ContactManifold<(), ()>> = Vec::new();
        let relative = first.course.pose.inv_mul(&second.course.pose);
        let [one, other] = [first, second].map(|solid| solid.collider.shape());
        // Two planes are the only pair that it cannot do, and neither of those is dynamic.
        _ = DefaultQueryDispatcher.contact_manifolds(&relative, one, other, width, &mut manifolds, &mut None);
        let gaps = manifolds.iter().flat_map(|manifold| {
            let part = manifold.subshape_pos1().prepend_to(&first.course.pose);
            let normal = part.rotation * manifold.local_n1;
            manifold.points.iter().filter(move |point| point.dist <= width).map(move |point| Gap {
                point: part * point.local_p1 + normal * (point.dist / 2.0),
                normal,
                width: point.dist,
            })
        });
        gaps.collect()
    }

    pub(super) fn closing_speed(&self, gap: &Gap) -> f32 {
        let [first, second] = self.solids.each_ref().map(|solid| solid.course.velocity_at(gap.point));
        (first - second).dot(gap.normal)
    }

    pub(super) fn meeting(&self, nearness: &Nearness, secs: f32) -> Meeting {
        let to_sink = self.safe_depth() / (self.reach(secs) / secs);
        match nearness {
            Nearness::OutOfReach => Meeting { exactly: secs, at_latest: secs },
            Nearness::Apart(gap) => {
                let exactly = self.approach(*gap, secs);
                Meeting { exactly, at_latest: exactly + to_sink }
            }
            Nearness::Touching(gaps) => {
                let turning = self.solids.iter().filter(|solid| solid.swing > 0.0);
                let to_turn = turning.map(|solid| TURN_MAX / solid.top_spin(secs));
                let exactly = gaps.iter().map(|gap| self.landing(gap)).chain(to_turn).fold(secs, f32::min);
                // Only between convex bodies do the gaps in sight bar the whole way.
                let is_barred = self.solids.iter().all(Solid::is_convex)
                    && gaps.iter().all(|gap| self.closing_speed(gap) * secs < self.safe_depth());
                let at_latest = if is_barred { exactly + to_sink } else { to_sink };
                Meeting { exactly, at_latest }
            }
        }
    }

    /// When a point of two bodies that touch comes down, or comes down again.
    fn landing(&self, gap: &Gap) -> f32 {
        let [first, second] = self.solids.each_ref().map(|solid| solid.course.acceleration_at(gap.point));
        let gain = (first - second).dot(gap.normal);
        let speed = self.closing_speed(gap);
        let hops = speed < 0.0 && speed * speed > 2.0 * gain * (self.margin - gap.width);
        if gap.width > self.margin || hops { secs_to_close(gap.width, speed, gain) } else { f32::INFINITY }
    }

    /// Moves both along their courses for as long as they cannot touch, and again from there.
    fn approach(&self, mut gap: Gap, secs: f32) -> f32 {
        // A sensor feels only what is inside it.
        let depth = if self.is_sensed() { self.margin } else { 0.0 };
        let mut elapsed = 0.0;
        let mut later = Self { ..*self };
        for _ in 0..APPROACHES_MAX {
            elapsed += later.secs_apart(Gap { width: gap.width + depth, ..gap }, secs - elapsed);
            if elapsed >= secs {
                return secs;
            }
            later.solids = self.solids.map(|solid| solid.after(elapsed));
            match later.closest(later.reach(secs - elapsed)) {
                Nearness::OutOfReach => return secs,
                Nearness::Apart(next) if next.width + depth > self.margin / 2.0 => gap = next,
                _ => break,
            }
        }
        elapsed
    }

    /// The least time in which the narrowest gap could close.
    fn secs_apart(&self, gap: Gap, secs: f32) -> f32 {
        let [first, second] = &self.solids;
        let velocity = first.course.velocity - second.course.velocity;
        let acceleration = first.course.acceleration.linear - second.course.acceleration.linear;
        let turning = first.swing * first.top_spin(secs) + second.swing * second.top_spin(secs);
        let is_plane = |solid: &Solid<'_>| solid.collider.shape().as_halfspace().is_some();
        if self.solids.iter().all(Solid::is_convex) || self.solids.iter().any(is_plane) {
            let drag = self.solids.iter().map(|solid| solid.course.drag()).sum::<f32>();
            secs_to_close(gap.width, velocity.dot(gap.normal) + turning, acceleration.dot(gap.normal) + drag)
        } else {
            secs_to_close(gap.width, velocity.length() + turning, acceleration.length())
        }
    }

    fn closest(&self, reach: f32) -> Nearness {
        let [first, second] = &self.solids;
        let relative = first.course.pose.inv_mul(&second.course.pose);
        let [one, other] = [first, second].map(|solid| solid.collider.shape());
        match DefaultQueryDispatcher.closest_points(&relative, one, other, reach) {
            Ok(ClosestPoints::Disjoint) | Err(_) => Nearness::OutOfReach,
            Ok(ClosestPoints::Intersecting) => Nearness::Touching(Vec::new()),
            Ok(ClosestPoints::WithinMargin(here, there)) => {
                let across = relative * there - here;
                Nearness::Apart(Gap {
                    point: first.course.pose * here,
                    normal: first.course.pose.rotation * across.normalize_or_zero(),
                    width: across.length(),
                })
            }
        }
    }

    /// The widest gap that could close in that time.
    fn reach(&self, secs: f32) -> f32 {
        self.solids[0].travel(secs) + self.solids[1].travel(secs) + self.margin
    }

    /// How far one may sink into the other, and still be pushed out on its own side.
    fn safe_depth(&self) -> f32 {
        (self.solids[0].thickness() / 2.0 + self.solids[1].thickness() / 2.0).max(10.0 * self.margin)
    }
}

/// Infinite if it never closes.
fn secs_to_close(width: f32, speed: f32, acceleration: f32) -> f32 {
    let final_speed = (speed * speed + 2.0 * acceleration * width).sqrt();
    if speed > 0.0 && final_speed >= 0.0 {
        2.0 * width / (speed + final_speed)
    } else if acceleration > 0.0 && final_speed >= 0.0 {
        (final_speed - speed) / acceleration
    } else {
        f32::INFINITY
    }
}
