//! An impact, by Poisson's law: the bodies stop each other, and then get that impulse again, times their
//! restitution. Friction and joints act all through it. Rapier's own bounce has neither in its second half.

use rapier3d::prelude::{ImpulseJoint, JointAxesMask, PhysicsWorld, RigidBody, RigidBodyHandle, Vector};

use super::pair::{Gap, Pair};
use crate::STEP_SECS;

const PASSES: u32 = 64;
/// A heavy body on a light one needs more, for each time that it is as heavy.
const PASSES_PER_MASS_RATIO: f32 = 16.0;
const PASSES_MAX: u32 = 4096;
/// Meshes touch at hundreds of points, of which a few say it all.
const POINTS_MAX: usize = 12;
/// Of the closing speed: a pass that changes no speed by more is the last.
const TOLERANCE: f32 = 1e-5;
/// Joined bodies beyond these feel the blow in the next leg.
const BODIES_MAX: usize = 32;

/// The points at which two bodies touch.
pub(super) struct Touch {
    pub(super) bodies: [RigidBodyHandle; 2],
    gaps: Vec<Gap>,
    margin: f32,
    friction: f32,
    restitution: f32,
}

pub(crate) struct Knock {
    pub(crate) body: RigidBodyHandle,
    pub(crate) velocity_change: Vector,
}

/// One direction in which two bodies hold each other.
struct Row {
    ends: [End; 2],
    mass: f32,
    impulse: f32,
}

/// A body's part in a row: how its velocities count, and what a unit of impulse does to them.
#[derive(Clone, Copy)]
struct End {
    body: usize,
    counts: Twist,
    gains: Twist,
}

#[derive(Clone, Copy, Default)]
struct Twist {
    linear: Vector,
    angular: Vector,
}

struct Point {
    normal: Row,
    tangents: [Row; 2],
    friction: f32,
    restitution: f32,
    least_impulse: f32,
}

struct Impact<'a> {
    physics: &'a PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    twists: Vec<Twist>,
    points: Vec<Point>,
    joints: Vec<Row>,
}

pub(super) fn is_collision(pair: &Pair<'_>, gaps: &[Gap]) -> bool {
    gaps.iter().any(|gap| gap.width <= pair.margin && pair.closing_speed(gap) > pair.margin / STEP_SECS)
}

pub(super) fn resolve(physics: &mut PhysicsWorld, collision: Touch, supports: Vec<Touch>) -> Vec<Knock> {
    let mut impact =
        Impact { physics, bodies: Vec::new(), twists: Vec::new(), points: Vec::new(), joints: Vec::new() };
    impact.add_touch(&collision);
    let speed = impact.points.iter().map(|point| -point.normal.speed(&impact.twists)).fold(0.0, f32::max);
    // An earlier impact of the same round may have parted them.
    if speed == 0.0 {
        return Vec::new();
    }
    supports.iter().for_each(|support| impact.add_touch(support));
    impact.add_joints();
    impact.settle(TOLERANCE * speed);
    if collision.bounces(speed, physics.gravity) {
        for point in &mut impact.points {
            point.least_impulse = (1.0 + point.restitution) * point.normal.impulse;
        }
        impact.settle(TOLERANCE * speed);
    }

    let Impact { bodies, twists, .. } = impact;
    let mut knocks = Vec::new();
    for (handle, twist) in bodies.into_iter().zip(twists) {
        if physics.bodies[handle].is_dynamic() {
            let body = &mut physics.bodies[handle];
            knocks.push(Knock { body: handle, velocity_change: twist.linear - body.linvel() });
            body.set_linvel(twist.linear, true);
            body.set_angvel(twist.angular, true);
        }
    }
    knocks
}

impl Touch {
    pub(super) fn new(pair: &Pair<'_>, gaps: &[Gap]) -> Self {
        let [first, second] = pair.solids.each_ref().map(|solid| solid.collider);
        Self {
            bodies: pair.solids.each_ref().map(|solid| solid.body),
            gaps: spread(pair, gaps.iter().copied().filter(|gap| gap.width <= pair.margin).collect()),
            margin: pair.margin,
            friction: (first.friction() * second.friction()).sqrt(),
            restitution: first.restitution().max(second.restitution()),
        }
    }

    /// Bounces that would not part the two are left out, or a ball would bounce without end before it rests.
    fn bounces(&self, speed: f32, gravity: Vector) -> bool {
        let pull = self.gaps.iter().map(|gap| gravity.dot(gap.normal).abs()).fold(0.0, f32::max);
        let rebound = self.restitution * speed;
        rebound * rebound > 4.0 * pull * self.margin
    }
}

/// The one that closes fastest, and then each time the farthest from those so far.
fn spread(pair: &Pair<'_>, mut gaps: Vec<Gap>) -> Vec<Gap> {
    if gaps.len() <= POINTS_MAX {
        return gaps;
    }
    gaps.sort_by(|a, b| pair.closing_speed(b).total_cmp(&pair.closing_speed(a)));
    let mut kept = vec![gaps[0]];
    for _ in 1..POINTS_MAX {
        let distance =
            |gap: &Gap| kept.iter().map(|kept| kept.point.distance(gap.point)).fold(f32::MAX, f32::min);
        kept.extend(gaps.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b))));
    }
    kept
}

impl Impact<'_> {
    fn add_touch(&mut self, touch: &Touch) {
        for gap in &touch.gaps {
            let (along, across) = gap.normal.any_orthonormal_pair();
            let [normal, along, across] = [gap.normal, along, across]
                .map(|direction| self.push_row(touch.bodies, gap.point, direction));
            self.points.push(Point {
                normal,
                tangents: [along, across],
                friction: touch.friction,
                restitution: touch.restitution,
                least_impulse: 0.0,
            });
        }
    }

    /// Those of the bodies so far, and of all that they are joined to.
    fn add_joints(&mut self) {
        let physics = self.physics;
        let mut seen = Vec::new();
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next).filter(|_| next < BODIES_MAX) {
            let joints = physics.impulse_joints_with(body).filter(|_| physics.bodies[body].is_dynamic());
            for (_, _, handle, joint) in joints {
                if !seen.contains(&handle) {
                    seen.push(handle);
                    self.add_joint(joint);
                }
            }
            next += 1;
        }
    }

    fn add_joint(&mut self, joint: &ImpulseJoint) {
        let bodies = [joint.body1(), joint.body2()];
        let axes = self.physics.bodies[bodies[0]].rotation() * joint.data.local_frame1.rotation;
        let pivot = self.physics.bodies[bodies[1]].position() * joint.data.local_frame2.translation;
        let is_locked =
            |axis: usize| joint.data.locked_axes.contains(JointAxesMask::from_bits_retain(1 << axis));
        for (axis, direction) in Vector::AXES.map(|direction| axes * direction).into_iter().enumerate() {
            if is_locked(axis) {
                let row = self.push_row(bodies, pivot, direction);
                self.joints.push(row);
            }
            if is_locked(3 + axis) {
                let row = self.row(bodies, |_| Twist { linear: Vector::ZERO, angular: direction });
                self.joints.push(row);
            }
        }
    }

    fn push_row(&mut self, bodies: [RigidBodyHandle; 2], point: Vector, direction: Vector) -> Row {
        self.row(bodies, |body| Twist {
            linear: direction,
            angular: (point - body.center_of_mass()).cross(direction),
        })
    }

    fn row(&mut self, bodies: [RigidBodyHandle; 2], counts: impl Fn(&RigidBody) -> Twist) -> Row {
        let mut end = |handle: RigidBodyHandle, sign: f32| {
            let body = &self.physics.bodies[handle];
            let counts = counts(body).times(sign);
            let mass = body.mass_properties();
            let gains = Twist {
                linear: counts.linear * mass.effective_inv_mass,
                angular: mass.effective_world_inv_inertia.mul_vec(counts.angular),
            };
            End { body: self.number(handle), counts, gains: gains.times(body.is_dynamic().into()) }
        };
        let ends = [end(bodies[0], -1.0), end(bodies[1], 1.0)];
        let mobility: f32 = ends.iter().map(|end| end.counts.dot(&end.gains)).sum();
        Row { ends, mass: if mobility > 0.0 { 1.0 / mobility } else { 0.0 }, impulse: 0.0 }
    }

    fn number(&mut self, handle: RigidBodyHandle) -> usize {
        self.bodies.iter().position(|&known| known == handle).unwrap_or_else(|| {
            let body = &self.physics.bodies[handle];
            let twist = Twist { linear: body.linvel(), angular: body.angvel() };
            self.bodies.push(handle);
            self.twists.push(twist.times((!body.is_fixed()).into()));
            self.bodies.len() - 1
        })
    }

    fn mass_ratio(&self) -> f32 {
        let bodies = self.bodies.iter().map(|&handle| &self.physics.bodies[handle]);
        let masses = bodies.filter(|body| body.is_dynamic()).map(RigidBody::mass);
        let ratio = masses.clone().fold(0.0, f32::max) / masses.fold(f32::MAX, f32::min);
        ratio.min(PASSES_MAX as f32)
    }

    /// Corrects one row after another, until all agree.
    fn settle(&mut self, tolerance: f32) {
        let passes = PASSES + (PASSES_PER_MASS_RATIO * self.mass_ratio()) as u32;
        let twists = &mut self.twists;
        for _ in 0..passes.min(PASSES_MAX) {
            let mut change = 0.0;
            for row in &mut self.joints {
                change += row.set(row.wanted(twists), twists);
            }
            for Point { normal, least_impulse, .. } in &mut self.points {
                change += normal.set(normal.wanted(twists).max(*least_impulse), twists);
            }
            for point in &mut self.points {
                change += point.grip(twists);
            }
            if change <= tolerance {
                break;
            }
        }
    }
}

impl Point {
    /// Both tangents take one mass, so that a body that slips is pushed straight against its slip.
    fn grip(&mut self, twists: &mut [Twist]) -> f32 {
        let mass = self.tangents[0].mass.min(self.tangents[1].mass);
        let [along, across] = self.tangents.each_ref().map(|row| row.impulse - mass * row.speed(twists));
        let wanted = (along * along + across * across).sqrt();
        let most = self.friction * self.normal.impulse;
        let share = if wanted > most { most / wanted } else { 1.0 };
        self.tangents[0].set(along * share, twists) + self.tangents[1].set(across * share, twists)
    }
}

impl Row {
    /// Positive while the two part.
    fn speed(&self, twists: &[Twist]) -> f32 {
        self.ends.iter().map(|end| end.counts.dot(&twists[end.body])).sum()
    }

    fn wanted(&self, twists: &[Twist]) -> f32 {
        self.impulse - self.mass * self.speed(twists)
    }

    /// Gives by how much its speed changed.
    fn set(&mut self, impulse: f32, twists: &mut [Twist]) -> f32 {
        let extra = impulse - std::mem::replace(&mut self.impulse, impulse);
        for end in &self.ends {
            twists[end.body].linear += end.gains.linear * extra;
            twists[end.body].angular += end.gains.angular * extra;
        }
        if self.mass > 0.0 { extra.abs() / self.mass } else { 0.0 }
    }
}

impl Twist {
    fn times(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    fn dot(&self, other: &Self) -> f32 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}
