//! An episode as JSON Lines, for drawing: the bodies, and then the poses of those that can move.

use serde::Serialize;

use super::script::Script;
use crate::world::FineWorld;
use crate::{BodyKind, Entity, Shape};

/// A longer film skips steps, evenly.
const POSES_MAX: usize = 1_000_000;

pub(super) struct Camera<'a> {
    film: &'a mut Vec<String>,
    frames: Vec<Frame>,
    steps_per_frame: u64,
    steps: u64,
    now: f64,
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
    let [x, y, z] = entity.position;
    let [qx, qy, qz, qw] = entity.rotation;
    let length = (qx * qx + qy * qy + qz * qz + qw * qw).sqrt();
    [x, y, z, qx / length, qy / length, qz / length, qw / length]
}

impl<'a> Camera<'a> {
    pub(super) fn new(script: &Script<'_>, world: &FineWorld, film: &'a mut Vec<String>) -> Self {
        let bodies = world.entities().iter().map(|(&id, entity)| {
            let collider = script.collider_of(id);
            Body {
                name: script.name(id),
                kind: collider.body_kind(),
                shape: &collider.shape,
                sensor: collider.sensor,
                pose: pose(entity),
            }
        });
        film.extend(serde_json::to_string(&Cast { bodies: bodies.collect() }));
        let mut camera = Self { film, frames: Vec::new(), steps_per_frame: 1, steps: 0, now: 0.0 };
        camera.expose(world);
        camera
    }

    /// After each step.
    pub(super) fn shoot(&mut self, world: &FineWorld, now: f64) {
        self.steps += 1;
        self.now = now;
        if self.steps.is_multiple_of(self.steps_per_frame) {
            self.expose(world);
        }
        if self.frames.len() * world.movers().len().max(1) > POSES_MAX {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.steps_per_frame *= 2;
        }
    }

    /// The last step is always in the film.
    pub(super) fn finish(mut self, world: &FineWorld) {
        if !self.steps.is_multiple_of(self.steps_per_frame) {
            self.expose(world);
        }
        self.film.extend(self.frames.iter().flat_map(serde_json::to_string));
    }

    fn expose(&mut self, world: &FineWorld) {
        let poses = world.movers().iter().map(|mover| pose(&world.entities()[&mover.id])).collect();
        self.frames.push(Frame { time: self.now, poses });
    }
}
