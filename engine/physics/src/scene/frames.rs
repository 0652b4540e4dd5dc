//! An episode as JSON Lines, for drawing: the bodies, and then the poses of those that can move.

use serde::Serialize;

use super::episode::Script;
use super::readings::secs;
use crate::{BodyKind, Entity, EntityId, Shape, World};

/// A longer film skips steps, evenly.
const POSES_MAX: u64 = 1_000_000;

pub(super) struct Camera<'a> {
    film: &'a mut Vec<String>,
    moving: Vec<EntityId>,
    steps_per_frame: u64,
}

#[derive(Serialize)]
struct Cast<'a> {
    bodies: Vec<Body<'a>>,
}

#[derive(Serialize)]
struct Body<'a> {
    name: String,
    kind: BodyKind,
    shape: &'a Shape,
    sensor: bool,
    pose: [f32; 7],
}

#[derive(Serialize)]
struct Frame {
    time: f64,
    poses: Vec<[f32; 7]>,
}

fn pose(entity: &Entity) -> [f32; 7] {
    let ([x, y, z], [qx, qy, qz, qw]) = (entity.position, entity.rotation);
    let length = (qx * qx + qy * qy + qz * qz + qw * qw).sqrt();
    [x, y, z, qx / length, qy / length, qz / length, qw / length]
}

impl<'a> Camera<'a> {
    pub(super) fn new(script: &Script<'_>, world: &World, steps: u64, film: &'a mut Vec<String>) -> Self {
        let (mut bodies, mut moving) = (Vec::new(), Vec::new());
        for (&id, entity) in &world.entities {
            let collider = &script.colliders[script.scene.group_of(id)];
            let (kind, shape, sensor) = (collider.body_kind(), &collider.shape, collider.sensor);
            bodies.push(Body { name: script.name(id), kind, shape, sensor, pose: pose(entity) });
            moving.extend((kind != BodyKind::Fixed).then_some(id));
        }
        film.extend(serde_json::to_string(&Cast { bodies }));
        let mut camera =
            Self { film, steps_per_frame: (moving.len() as u64 * steps).div_ceil(POSES_MAX).max(1), moving };
        camera.shoot(world);
        camera
    }

    pub(super) fn shoot(&mut self, world: &World) {
        if world.steps().is_multiple_of(self.steps_per_frame) {
            self.expose(world);
        }
    }

    /// The last step is always in the film.
    pub(super) fn finish(mut self, world: &World) {
        if !world.steps().is_multiple_of(self.steps_per_frame) {
            self.expose(world);
        }
    }

    fn expose(&mut self, world: &World) {
        let poses = self.moving.iter().map(|id| pose(&world.entities[id])).collect();
        self.film.extend(serde_json::to_string(&Frame { time: secs(world.steps()), poses }));
    }
}
