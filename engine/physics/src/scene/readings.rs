//! What metrics can read about an episode.

use std::ops::Range;

use rapier3d::prelude::{Rotation, Vector};

use super::{Group, Scene};
use crate::{Entity, EntityId, STEPS_PER_SECOND, Settings, World};

/// All is at rest once it has been slow for this long, which a pendulum at the end of its swing is not.
const QUIET_STEPS: u64 = 30;
/// Slow turning, in radians a second, for each `length_scale` a second of slow moving.
const SPIN_PER_SPEED: f32 = 5.0;

const OF_SCENE: [&str; 3] = ["end_time", "time_to_rest", "at_rest"];
const OF_BODY: [&str; 23] = [
    "x",
    "y",
    "z",
    "qx",
    "qy",
    "qz",
    "qw",
    "vx",
    "vy",
    "vz",
    "wx",
    "wy",
    "wz",
    "speed",
    "up_face",
    "tilt",
    "max_y",
    "max_acceleration",
    "contact_count",
    "first_contact_time",
    "first_contact_x",
    "first_contact_y",
    "first_contact_z",
];
const OF_GRID: [&str; 11] = [
    "min_x",
    "min_y",
    "min_z",
    "mean_x",
    "mean_y",
    "mean_z",
    "max_x",
    "max_y",
    "max_z",
    "contact_count",
    "first_contact_time",
];
/// Numbered as a die is, with opposite faces adding up to seven.
const FACES: [(Vector, f32); 6] = [
    (Vector::Y, 1.0),
    (Vector::X, 2.0),
    (Vector::Z, 3.0),
    (Vector::NEG_Z, 4.0),
    (Vector::NEG_X, 5.0),
    (Vector::NEG_Y, 6.0),
];

pub(super) fn names(groups: &[Group]) -> Vec<String> {
    let of_groups = groups.iter().flat_map(|group| {
        let fields = if group.grid.is_some() { &OF_GRID[..] } else { &OF_BODY };
        fields.iter().map(|field| format!("{}.{field}", group.name))
    });
    OF_SCENE.map(str::to_owned).into_iter().chain(of_groups).collect()
}

pub(super) fn secs(steps: u64) -> f64 {
    steps as f64 / f64::from(STEPS_PER_SECOND)
}

pub(super) struct Observer {
    /// By group.
    histories: Vec<History>,
    moving: Vec<Range<u64>>,
    up: Vector,
    rest_speed: f32,
    rest_spin: f32,
    /// The last step in which anything moved, or was pushed.
    restless_step: u64,
}

struct History {
    members: Range<u64>,
    is_grid: bool,
    velocity: Vector,
    max_y: f32,
    max_acceleration: f32,
    contact_count: u64,
    /// Its step, and where the body then was.
    first_contact: Option<(u64, [f32; 3])>,
}

impl Observer {
    pub(super) fn new(
        scene: &Scene,
        world: &World,
        settings: &Settings,
        moving: Vec<Range<u64>>,
        rest_speed: f32,
    ) -> Self {
        let history = |group: &Group| {
            let Entity { position, velocity, .. } = world.entities[&EntityId(group.members.start)];
            let (members, is_grid, velocity) = (group.members.clone(), group.grid.is_some(), velocity.into());
            History {
                members,
                is_grid,
                velocity,
                max_y: position[1],
                max_acceleration: 0.0,
                contact_count: 0,
                first_contact: None,
            }
        };
        Self {
            histories: scene.groups.iter().map(history).collect(),
            moving,
            up: (-Vector::from(settings.gravity)).normalize_or(Vector::Y),
            rest_speed,
            rest_spin: SPIN_PER_SPEED * rest_speed / settings.length_scale,
            restless_step: 0,
        }
    }

    /// After each step.
    pub(super) fn observe(&mut self, world: &World, is_pushed: bool) {
        for id in
            world.contacts().iter().filter(|contact| contact.started).flat_map(|contact| contact.entities)
        {
            let group = self.histories.partition_point(|history| history.members.end <= id.0);
            let history = &mut self.histories[group];
            history.contact_count += 1;
            history.first_contact.get_or_insert_with(|| (world.steps(), world.entities[&id].position));
        }
        for (history, entity) in
            self.histories.iter_mut().take_while(|history| !history.is_grid).zip(world.entities.values())
        {
            let change = Vector::from(entity.velocity)
                .distance(std::mem::replace(&mut history.velocity, entity.velocity.into()));
            history.max_acceleration = history.max_acceleration.max(change * STEPS_PER_SECOND as f32);
            history.max_y = history.max_y.max(entity.position[1]);
        }
        let is_fast = |entity: &Entity| {
            Vector::from(entity.velocity).length() > self.rest_speed
                || Vector::from(entity.angular_velocity).length() > self.rest_spin
        };
        if is_pushed || self.moving.iter().any(|ids| members(world, ids).any(is_fast)) {
            self.restless_step = world.steps();
        }
    }

    pub(super) fn is_at_rest(&self, world: &World) -> bool {
        world.steps() >= self.restless_step + QUIET_STEPS
    }

    /// In the order of [`names`]. What never happened is timed at the scene's `full` length.
    pub(super) fn readings(&self, world: &World, full: u64) -> Vec<f64> {
        let is_at_rest = self.is_at_rest(world);
        let mut readings = vec![
            secs(world.steps()),
            secs(if is_at_rest { self.restless_step } else { full }),
            is_at_rest.into(),
        ];
        for history in &self.histories {
            let entity = &world.entities[&EntityId(history.members.start)];
            let (step, place) = history.first_contact.unwrap_or((full, entity.position));
            if history.is_grid {
                readings.extend(extent(members(world, &history.members)).as_flattened());
            } else {
                readings.extend(self.of_body(entity, history).into_iter().map(f64::from));
            }
            readings.extend([history.contact_count as f64, secs(step)]);
            readings.extend(place.into_iter().filter(|_| !history.is_grid).map(f64::from));
        }
        readings
    }

    fn of_body(&self, entity: &Entity, history: &History) -> Vec<f32> {
        let up = Rotation::from_array(entity.rotation).conjugate() * self.up;
        let face =
            FACES.into_iter().max_by(|a, b| a.0.dot(up).total_cmp(&b.0.dot(up))).map_or(0.0, |face| face.1);
        let tilt = libm::atan2f(libm::hypotf(up.x, up.z), up.y);
        let derived =
            [Vector::from(entity.velocity).length(), face, tilt, history.max_y, history.max_acceleration];
        [&entity.position[..], &entity.rotation, &entity.velocity, &entity.angular_velocity, &derived]
            .concat()
    }
}

fn members<'a>(world: &'a World, ids: &Range<u64>) -> impl Iterator<Item = &'a Entity> + use<'a> {
    world.entities.range(EntityId(ids.start)..EntityId(ids.end)).map(|(_, entity)| entity)
}

/// The least, the mean and the greatest position on each axis.
fn extent<'a>(members: impl Iterator<Item = &'a Entity>) -> [[f64; 3]; 3] {
    let (mut least, mut sum, mut greatest, mut count) =
        ([f64::INFINITY; 3], [0.0; 3], [f64::NEG_INFINITY; 3], 0.0);
    for entity in members {
        count += 1.0;
        for (axis, place) in entity.position.map(f64::from).into_iter().enumerate() {
            (least[axis], sum[axis], greatest[axis]) =
                (least[axis].min(place), sum[axis] + place, greatest[axis].max(place));
        }
    }
    [least, sum.map(|sum| sum / count), greatest]
}
