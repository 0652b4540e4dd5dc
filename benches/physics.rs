//! A step of a pile of 1,000: the stepping core, bare Rapier and PyBullet, on one thread each.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Instant;

use muster_engine::physics::{BodyKind, Collider, Entity, EntityId, Logic, Shape, Tick, World};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use serde::Serialize;

const OVER_RAPIER_MAX: f64 = 1.1;
const OVER_PYBULLET_MIN: f64 = 2.5;
/// The three take turns of this many steps, so that a busy machine slows them alike.
const TURN_STEPS: u32 = 10;
const TURNS: u32 = 60;
const RUNS: usize = 3;

/// Bodies of 1 kg, a metre across, that fall into a pit.
#[derive(Serialize)]
struct Pile {
    is_of_cubes: bool,
    positions: Vec<[f32; 3]>,
    /// Each one's position and half extents.
    walls: Vec<([f32; 3], [f32; 3])>,
}

trait Engine {
    /// Takes a turn, and gives its seconds and the bodies' mean height.
    fn turn(&mut self) -> [f64; 2];
}

fn main() -> ExitCode {
    let mut has_missed = false;
    println!(
        "| pile of 1,000 | ms a step: ours | Rapier | PyBullet | ours / Rapier | PyBullet / ours | mean heights |"
    );
    for (name, is_of_cubes) in [("cubes", true), ("balls", false)] {
        let mut runs: Vec<_> = (0..RUNS).map(|_| race(&Pile::new(is_of_cubes))).collect();
        runs.sort_by(|(a, _), (b, _)| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let ([ours, rapier, pybullet], heights) = runs[RUNS / 2];
        let misses = ours / rapier > OVER_RAPIER_MAX || pybullet / ours < OVER_PYBULLET_MIN;
        println!(
            "| {name} | {ours:.2} | {rapier:.2} | {pybullet:.2} | {:.3} | {:.2} | {heights:.2?} |{}",
            ours / rapier,
            pybullet / ours,
            if misses { " MISSED" } else { "" }
        );
        has_missed |= misses;
    }
    ExitCode::from(u8::from(has_missed))
}

/// Each engine's milliseconds a step, and its pile's height at the end.
fn race(pile: &Pile) -> ([f64; 3], [f64; 3]) {
    let mut engines: [&mut dyn Engine; 3] = [&mut Ours::new(pile), &mut bare(pile), &mut PyBullet::new(pile)];
    let mut millis = [0.0; 3];
    let mut heights = [0.0; 3];
    for _ in 0..TURNS {
        for (at, engine) in engines.iter_mut().enumerate() {
            let [secs, height] = engine.turn();
            millis[at] += 1e3 * secs / f64::from(TURNS * TURN_STEPS);
            heights[at] = height;
        }
    }
    (millis, heights)
}

fn timed(mut step: impl FnMut()) -> f64 {
    let started = Instant::now();
    (0..TURN_STEPS).for_each(|_| step());
    started.elapsed().as_secs_f64()
}

impl Pile {
    fn new(is_of_cubes: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut place = |index: u16| 1.3 * (f32::from(index % 10) - 4.5) + 0.25 * (random.f32() - 0.5);
        let positions = (0..1000).map(|at| [place(at), 7.0 + place(at / 100), place(at / 10)]).collect();
        let mut walls = vec![([0.0, -1.0, 0.0], [9.0, 1.0, 9.0])];
        for side in [-8.0, 8.0] {
            walls.extend([([side, 8.0, 0.0], [1.0, 8.0, 9.0]), ([0.0, 8.0, side], [9.0, 8.0, 1.0])]);
        }
        Self { is_of_cubes, positions, walls }
    }
}

impl Logic for &Pile {
    fn on_tick(&mut self, _: &mut Tick<'_>) {}

    fn collider(&mut self, id: EntityId, _: &Entity) -> Collider {
        let Some(wall) = (id.0 as usize).checked_sub(self.positions.len()) else {
            let cube = Collider::new(Shape::Cuboid { half_extents: [0.5; 3] });
            return if self.is_of_cubes { cube } else { Collider::default() };
        };
        let mut collider = Collider::new(Shape::Cuboid { half_extents: self.walls[wall].1 });
        collider.kind = Some(BodyKind::Fixed);
        collider
    }
}

struct Ours<'a>(World, &'a Pile);

impl<'a> Ours<'a> {
    fn new(pile: &'a Pile) -> Self {
        let mut world = World::default();
        let positions = pile.positions.iter().copied().chain(pile.walls.iter().map(|wall| wall.0));
        world.entities.extend((0..).map(EntityId).zip(positions.map(Entity::at)));
        Self(world, pile)
    }
}

impl Engine for Ours<'_> {
    fn turn(&mut self) -> [f64; 2] {
        let secs = timed(|| assert_eq!(self.0.step(&mut self.1), []));
        [secs, self.0.entities.values().take(1000).map(|entity| f64::from(entity.position[1]) / 1e3).sum()]
    }
}

/// Rapier's defaults, with no events. Nothing sleeps, here or in the other two.
fn bare(pile: &Pile) -> PhysicsWorld {
    let mut world = PhysicsWorld::default();
    for &position in &pile.positions {
        let shape = if pile.is_of_cubes {
            ColliderBuilder::cuboid(0.5, 0.5, 0.5)
        } else {
            ColliderBuilder::ball(0.5)
        };
        world.insert(
            RigidBodyBuilder::dynamic().translation(position.into()).can_sleep(false),
            shape.mass(1.0),
        );
    }
    for &(position, [x, y, z]) in &pile.walls {
        world
            .insert(RigidBodyBuilder::fixed().translation(position.into()), ColliderBuilder::cuboid(x, y, z));
    }
    world
}

impl Engine for PhysicsWorld {
    fn turn(&mut self) -> [f64; 2] {
        let secs = timed(|| self.step());
        [secs, self.bodies.iter().take(1000).map(|(_, body)| f64::from(body.translation().y) / 1e3).sum()]
    }
}

struct PyBullet(Child);

impl PyBullet {
    fn new(pile: &Pile) -> Self {
        let python = std::env::var("PYBULLET_PYTHON").expect("scripts/bench sets PYBULLET_PYTHON");
        let mut command = Command::new(python);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/pybullet_pile.py"));
        let mut peer = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        peer.send(serde_json::to_string(pile).unwrap());
        peer
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }
}

impl Engine for PyBullet {
    fn turn(&mut self) -> [f64; 2] {
        self.send(TURN_STEPS);
        let mut lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        lines.find_map(|line| serde_json::from_str(&line).ok()).expect("PyBullet ended")
    }
}

impl Drop for PyBullet {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        drop(self.0.wait());
    }
}
