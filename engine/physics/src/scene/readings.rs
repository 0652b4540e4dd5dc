//! What metrics can read about an episode.

use std::ops::Range;

use rapier3d::prelude::{Rotation, Vector};

use super::history::History;
use super::parts::Length;
use super::{Group, Scene};
use crate::world::FineWorld;
use crate::{Entity, EntityId, STEP_SECS, Settings};

/// All is at rest once it has been slow for this long, which a pendulum at the end of its swing is not.
const QUIET_SECS: f64 = 0.5;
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

pub(super) struct Observer {
    /// By group.
    histories: Vec<History>,
    up: Vector,
    rest_speed: f32,
    rest_spin: f32,
    duration: f64,
    now: f64,
    /// The end of the last step in which anything moved, or had a push to come.
    restless_until: f64,
}

impl Observer {
    pub(super) fn new(scene: &Scene, world: &FineWorld, settings: &Settings, length: &Length) -> Self {
        let impact_secs = length.impact_duration.unwrap_or(STEP_SECS);
        let history = |group: &Group| {
            History::new(group, &world.entities()[&EntityId(group.members.start)], impact_secs)
        };
        let rest_speed = length.rest_speed.unwrap_or(0.01 * settings.length_scale);
        Self {
            histories: scene.groups.iter().map(history).collect(),
            up: (-Vector::from(settings.gravity)).normalize_or(Vector::Y),
            rest_speed,
            rest_spin: SPIN_PER_SPEED * rest_speed / settings.length_scale,
            duration: length.duration,
            now: 0.0,
            restless_until: 0.0,
        }
    }

    /// After a push has begun or ended, and before the step.
    pub(super) fn note_jumps(&mut self, world: &FineWorld) {
        for history in self.histories.iter_mut().filter(|history| !history.is_grid) {
            history.jump(&world.entities()[&EntityId(history.members.start)]);
        }
    }

    /// After each step.
    pub(super) fn observe(&mut self, world: &FineWorld, step: &Range<f64>, is_pushed: bool) {
        self.now = step.end;
        for event in world.events().iter().filter(|event| event.contact.started) {
            for (id, position) in event.contact.entities.into_iter().zip(event.positions) {
                self.history_of(id).touch(step.start + f64::from(event.secs), position);
            }
        }
        let mut is_restless = is_pushed;
        for mover in world.movers() {
            let entity = &world.entities()[&mover.id];
            is_restless |= Vector::from(entity.velocity).length() > self.rest_speed
                || Vector::from(entity.angular_velocity).length() > self.rest_spin;
            let history = self.history_of(mover.id);
            if !history.is_grid {
                history.follow(entity, mover, (step.end - step.start) as f32);
            }
        }
        if is_restless {
            self.restless_until = step.end;
        }
    }

    fn history_of(&mut self, id: EntityId) -> &mut History {
        let group = self.histories.partition_point(|history| history.members.end <= id.0);
        &mut self.histories[group]
    }

    pub(super) fn is_at_rest(&self) -> bool {
        // Steps add up to a hair less than they should.
        self.now - self.restless_until > QUIET_SECS - 1e-9
    }

    /// In the order of [`names`]. What never happened is timed at the scene's full length.
    pub(super) fn readings(&self, world: &FineWorld) -> Vec<f64> {
        let is_at_rest = self.is_at_rest();
        let time_to_rest = if is_at_rest { self.restless_until } else { self.duration };
        let mut readings = vec![self.now, time_to_rest, is_at_rest.into()];
        for history in &self.histories {
            let entity = &world.entities()[&EntityId(history.members.start)];
            let (time, place) = history.first_contact.unwrap_or((self.duration, entity.position));
            if history.is_grid {
                readings.extend(extent(members(world, &history.members)).as_flattened());
            } else {
                readings.extend(self.of_body(entity, history).into_iter().map(f64::from));
            }
            readings.extend([history.contact_count as f64, time]);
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

fn members<'a>(world: &'a FineWorld, ids: &Range<u64>) -> impl Iterator<Item = &'a Entity> + use<'a> {
    world.entities().range(EntityId(ids.start)..EntityId(ids.end)).map(|(_, entity)| entity)
}

/// The least, the mean and the greatest position on each axis.
fn extent<'a>(members: impl Iterator<Item = &'a Entity>) -> [[f64; 3]; 3] {
    let mut least = [f64::INFINITY; 3];
    let mut sum = [0.0; 3];
    let mut greatest = [f64::NEG_INFINITY; 3];
    let mut count = 0.0;
    for entity in members {
        count += 1.0;
        for (axis, place) in entity.position.map(f64::from).into_iter().enumerate() {
            least[axis] = least[axis].min(place);
            sum[axis] += place;
            greatest[axis] = greatest[axis].max(place);
        }
    }
    [least, sum.map(|sum| sum / count), greatest]
}
