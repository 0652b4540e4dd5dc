//! The stepping core's contract, a test for each line.

use std::time::Duration;

use muster_engine::physics::{
    BodyKind, Collider, Contact, Entity, EntityId, Joint, JointId, JointKind, Logic, Refusal, Settings,
    Shape, SnapshotError, Tick, World,
};

use crate::support::assert_near;

const A: EntityId = EntityId(1);
const B: EntityId = EntityId(2);
const C: EntityId = EntityId(3);
const FLOOR: EntityId = EntityId(9);

/// Gives each entity the collider that its tag names, and notes who it was asked about.
struct Game<F> {
    act: F,
    asked: Vec<EntityId>,
}

impl<F: FnMut(&mut Tick<'_>)> Logic for Game<F> {
    fn on_tick(&mut self, tick: &mut Tick<'_>) {
        (self.act)(tick);
    }

    fn collider(&mut self, id: EntityId, entity: &Entity) -> Collider {
        self.asked.push(id);
        match entity.tag.as_str() {
            "plane" => Collider::new(Shape::Plane { normal: [0.0, 1.0, 0.0] }),
            "cube" => Collider::new(Shape::Cuboid { half_extents: [0.5; 3] }),
            "capsule" => {
                let mut capsule = Collider::new(Shape::Capsule { radius: 0.25, half_height: 2.0 });
                capsule.kind = Some(BodyKind::Fixed);
                capsule
            }
            "bullet" => {
                let mut bullet = Collider::new(Shape::Ball { radius: 0.05 });
                bullet.bullet = true;
                bullet
            }
            "flat" => Collider::new(Shape::Ball { radius: 0.0 }),
            _ => Collider::default(),
        }
    }
}

struct Idle;

impl Logic for Idle {
    fn on_tick(&mut self, _: &mut Tick<'_>) {}
}

fn game(act: impl FnMut(&mut Tick<'_>)) -> Game<impl FnMut(&mut Tick<'_>)> {
    Game { act, asked: Vec::new() }
}

/// One step. Gives the entities whose colliders were asked for.
fn step(world: &mut World, act: impl FnMut(&mut Tick<'_>)) -> Vec<EntityId> {
    let mut game = game(act);
    assert_eq!(world.step(&mut game), []);
    game.asked
}

/// The contacts that the logic hears in so many steps: the ids, and whether it started.
fn heard(world: &mut World, steps: usize) -> Vec<(u64, u64, bool)> {
    let mut heard = Vec::new();
    let plain = |contact: &Contact| (contact.entities[0].0, contact.entities[1].0, contact.started);
    (0..steps).for_each(|_| drop(step(world, |tick| heard.extend(tick.contacts.iter().map(plain)))));
    heard
}

fn tagged(tag: &str, position: [f32; 3]) -> Entity {
    let mut entity = Entity::at(position);
    entity.tag = tag.to_owned();
    entity
}

fn weightless(entities: impl IntoIterator<Item = (EntityId, Entity)>) -> World {
    let mut world = World::new(Settings { gravity: [0.0; 3], ..Settings::default() }).unwrap();
    world.entities.extend(entities);
    world
}

/// A ball that rests on a floor, and whose contact has been heard.
fn resting_ball() -> World {
    let mut world = World::default();
    world.entities.extend([(A, Entity::at([0.0, 0.5, 0.0])), (FLOOR, tagged("plane", [0.0; 3]))]);
    assert_eq!(heard(&mut world, 5), [(1, 9, true)]);
    world
}

#[track_caller]
fn assert_close(found: [f32; 3], expected: [f64; 3]) {
    (0..3).for_each(|axis| assert_near(Some(found[axis].into()), expected[axis], 1e-4));
}

#[test]
fn logic_runs_first_and_then_whole_steps_from_an_accumulator() {
    let mut world = weightless([(A, Entity::default())]);
    let mut seen = Vec::new();
    let mut logic = game(|tick| {
        seen.push((tick.steps_due, tick.entities[&A].position[0].round()));
        tick.entities.get_mut(&A).unwrap().velocity[0] = 60.0;
    });
    for millis in [100, 10, 10, 10, 10, 10, 0] {
        world.tick(Duration::from_millis(millis), &mut logic);
    }
    drop(logic);
    assert_eq!(seen, [(6, 0.0), (0, 6.0), (1, 6.0), (0, 7.0), (1, 7.0), (1, 8.0), (0, 9.0)]);
    (0..10_000).for_each(|_| drop(world.tick(Duration::from_micros(100), &mut Idle)));
    assert_eq!(world.steps(), 9 + 60);
}

#[test]
fn velocity_goes_in_and_after_the_first_sight_position_only_comes_out() {
    let mut world = weightless([(A, Entity::at([5.0, 0.0, 0.0]))]);
    step(&mut world, |_| {});
    step(&mut world, |tick| {
        let entity = tick.entities.get_mut(&A).unwrap();
        entity.position = [100.0; 3];
        entity.velocity = [0.0, 6.0, 0.0];
    });
    assert_close(world.entities[&A].position, [5.0, 0.1, 0.0]);
}

#[test]
fn the_collider_is_asked_for_at_spawn_and_again_after_a_respawn() {
    let mut world = weightless([(A, Entity::default())]);
    assert_eq!(step(&mut world, |_| {}), [A]);
    assert_eq!(step(&mut world, |tick| tick.entities.get_mut(&A).unwrap().tag = "cube".into()), []);
    assert_eq!(step(&mut world, |tick| tick.remove(A)), []);
    assert_eq!(step(&mut world, |tick| drop(tick.entities.insert(A, Entity::default()))), [A]);
}

#[test]
fn the_default_collider_is_a_ball_and_a_capsule_stands_along_y() {
    let mut world = weightless([(A, Entity::default())]);
    world.step(&mut Idle);
    step(&mut world, |tick| drop(tick.entities.insert(B, tagged("capsule", [20.0, 0.0, 0.0]))));
    step(&mut world, |tick| {
        let hit = |origin, direction| tick.cast_ray(origin, direction, 9.0, None).unwrap().point;
        assert_close(hit([3.0, 4.0, 0.0], [-3.0, -4.0, 0.0]), [0.3, 0.4, 0.0]);
        assert_close(hit([20.0, 5.0, 0.0], [0.0, -1.0, 0.0]), [20.0, 2.25, 0.0]);
        assert_close(hit([25.0, 0.0, 0.0], [-1.0, 0.0, 0.0]), [20.25, 0.0, 0.0]);
    });
}

#[test]
fn an_entity_leaves_by_request_or_by_vanishing_and_is_not_respawned_in_that_tick() {
    let mut world = weightless([A, B, C].map(|id| (id, Entity::at([5.0 * id.0 as f32, 0.0, 0.0]))));
    step(&mut world, |_| {});
    let asked = step(&mut world, |tick| {
        let old = tick.entities[&A].clone();
        tick.remove(A);
        tick.entities.insert(A, old);
        tick.entities.remove(&B);
        tick.entities.insert(C, Entity::at([30.0, 0.0, 0.0]));
    });
    assert_eq!(asked, []);
    let look = |tick: &Tick<'_>| tick.cast_ray([0.0; 3], [1.0, 0.0, 0.0], 99.0, None);
    assert_eq!(step(&mut world, |tick| assert_eq!(look(tick), None)), [A, C]);
    assert_close(world.entities[&C].position, [30.0, 0.0, 0.0]);
}

#[test]
fn contacts_arrive_one_tick_later_once_each_and_in_the_order_of_their_ids() {
    let mut world = World::default();
    world.entities.insert(FLOOR, tagged("plane", [0.0; 3]));
    step(&mut world, |_| {});
    for id in [C, A, B] {
        world.entities.insert(id, Entity::at([-5.0 * id.0 as f32, 0.5, 0.0]));
        world.tick(Duration::ZERO, &mut Idle);
    }
    assert_eq!(heard(&mut world, 1), []);
    assert_eq!(heard(&mut world, 1), [(1, 9, true), (2, 9, true), (3, 9, true)]);
    assert_eq!(heard(&mut world, 30), []);

    // A tick of many steps keeps all that happened in them, and a tick of none repeats nothing.
    world.entities.get_mut(&B).unwrap().velocity = [0.0, 3.0, 0.0];
    world.tick(Duration::from_secs(1), &mut Idle);
    let mut starts = Vec::new();
    let mut logic =
        game(|tick| starts.push(Vec::from_iter(tick.contacts.iter().map(|contact| contact.started))));
    (0..2).for_each(|_| drop(world.tick(Duration::ZERO, &mut logic)));
    drop(logic);
    assert_eq!(starts, [vec![false, true], vec![]]);
}

#[test]
fn despawning_during_a_contact_sends_no_stop() {
    for id in [A, FLOOR] {
        let mut world = resting_ball();
        step(&mut world, |tick| tick.remove(id));
        assert_eq!(heard(&mut world, 30), []);
    }
}

#[test]
fn events_do_not_cross_a_hand_off() {
    let mut here = resting_ball();
    let mut there = weightless([]);
    step(&mut here, |tick| {
        drop(tick.entities.insert(B, tagged("cube", [5.0, 0.5, 0.0]).moving([3.0, 0.0, 0.0])))
    });
    assert_eq!(here.contacts().len(), 1);
    let before = here.entities[&B].clone();
    there.entities.extend([A, B].map(|id| (id, here.hand_off(id).unwrap())));
    assert_eq!(step(&mut there, |tick| assert_eq!(tick.contacts, [])), [A, B]);
    assert_eq!((heard(&mut here, 5), heard(&mut there, 5)), (vec![], vec![]));
    assert_eq!((&there.entities[&B].tag, there.entities[&B].velocity), (&before.tag, before.velocity));
}

#[test]
fn a_tick_can_push_turn_teleport_and_cast_rays() {
    let mut world = weightless([(A, Entity::default()), (B, Entity::at([0.0, 0.0, 9.0]))]);
    let mut logic = game(|tick| {
        tick.apply_force(A, [10.0, 0.0, 0.0]);
        tick.apply_impulse(A, [0.0, 2.0, 0.0]);
        // The ball's moment of inertia is 0.1.
        tick.apply_torque(B, [0.0, 1.0, 0.0]);
        tick.apply_torque_impulse(B, [0.0, 0.2, 0.0]);
    });
    world.tick(Duration::from_millis(100), &mut logic);
    // Forces last for one tick.
    world.tick(Duration::from_secs(1), &mut Idle);
    assert_close(world.entities[&A].velocity, [1.0, 2.0, 0.0]);
    assert_close(world.entities[&B].angular_velocity, [0.0, 3.0, 0.0]);

    step(&mut world, |tick| tick.teleport(B, [0.0, 0.0, -4.0], [0.0, 0.0, 0.0, 1.0]));
    step(&mut world, |tick| {
        let cast = |reach, except| tick.cast_ray([0.0; 3], [0.0, 0.0, -2.0], reach, except);
        let hit = cast(9.0, None).unwrap();
        assert_eq!((hit.entity, cast(3.0, None), cast(9.0, Some(B))), (B, None, None));
        assert_close([hit.distance, hit.point[2], hit.normal[2]], [3.5, -3.5, 1.0]);
    });
}

#[test]
fn a_snapshot_resumes_bit_for_bit() {
    let mut world = resting_ball();
    for index in 0..60u8 {
        let position = [f32::from(index % 3) * 0.9, 2.0 + f32::from(index) * 0.4, f32::from(index % 2) * 0.7];
        world
            .entities
            .insert(EntityId(10 + u64::from(index)), tagged(["cube", ""][usize::from(index % 2)], position));
    }
    let play = |world: &mut World| {
        let mut log = Vec::new();
        let mut logic = game(|tick| {
            tick.apply_force(A, [3.0, 0.0, 0.0]);
            if tick.steps_before.is_multiple_of(7) {
                let id = tick.entities.keys().nth(5).copied().unwrap();
                tick.remove(id);
                tick.entities.insert(EntityId(100 + tick.steps_before), Entity::at([0.2, 9.0, 0.1]));
                tick.join(JointId(1), Joint::new(JointKind::Ball, EntityId(10), Some(EntityId(11))));
            }
            log.push(format!("{:?} {:?}", tick.contacts, tick.entities));
        });
        (0..70).for_each(|_| assert_eq!(world.tick(Duration::from_millis(23), &mut logic), []));
        drop(logic);
        log
    };
    play(&mut world);
    let snapshot = world.snapshot();
    assert!(play(&mut World::restore(&snapshot).unwrap()) == play(&mut world));

    assert!(matches!(World::restore(&snapshot[..snapshot.len() / 2]), Err(SnapshotError::Damaged(_))));
    assert!(matches!(World::restore(b"muster world/0"), Err(SnapshotError::OtherVersion)));
}

#[test]
fn what_is_impossible_is_refused_by_field_and_the_tick_goes_on() {
    let mut world =
        weightless([(A, Entity::default()), (B, tagged("flat", [0.0; 3])), (C, Entity::at([f32::NAN; 3]))]);
    let refusals = world.step(&mut game(|tick| {
        tick.apply_force(A, [f32::INFINITY; 3]);
        tick.apply_impulse(A, [1.0, 0.0, 0.0]);
        tick.join(JointId(0), Joint::new(JointKind::Hinge, A, None));
        tick.apply_impulse(FLOOR, [0.0; 3]);
    }));
    let plain = |refusal: &Refusal| (refusal.entity.unwrap(), refusal.flaw.field);
    let expected = [(B, "shape.ball.radius"), (C, "position"), (A, "force"), (A, "axis"), (FLOOR, "body")];
    assert_eq!(Vec::from_iter(refusals.iter().map(plain)), expected);
    assert_eq!((world.entities.len(), world.entities[&A].velocity), (1, [1.0, 0.0, 0.0]));
}

#[test]
fn a_spring_rings_on() {
    for hertz in [0.5, 5.0, 30.0] {
        let rate = std::f32::consts::TAU * hertz;
        let mut world = weightless([(A, Entity::at([1.1, 0.0, 0.0]))]);
        let mut spring = Joint::new(JointKind::Spring, A, None);
        spring.to_anchor = Some([0.0; 3]);
        spring.rest_length = Some(1.0);
        spring.stiffness = Some(rate * rate);
        step(&mut world, |tick| tick.join(JointId(1), spring.clone()));
        heard(&mut world, 299);
        let bob = &world.entities[&A];
        assert_near(Some(libm::hypotf(bob.position[0] - 1.0, bob.velocity[0] / rate).into()), 0.1, 0.001);
    }
}

#[test]
fn bullets_meet() {
    for speed in (20..=1000).step_by(7) {
        let bullet =
            |side: f32| tagged("bullet", [5.0 * side, 0.0, 0.0]).moving([-side * speed as f32, 0.0, 0.0]);
        let mut world = weightless([(A, bullet(-1.0)), (B, bullet(1.0))]);
        assert!(heard(&mut world, 20).contains(&(1, 2, true)), "at {speed} m/s");
        assert!(world.entities[&A].position[0] < world.entities[&B].position[0], "at {speed} m/s");
    }
}
