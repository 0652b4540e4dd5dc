//! One iteration: the scene with its draws filled in, in a world of its own.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use muster_engine_core::{Halt, Stream, Trace, Watch};

use super::frames::Camera;
use super::parts::{Layout, Push, steps};
use super::read::{BODY_STEPS_MAX, too_long};
use super::readings::{Observer, secs};
use super::{Opening, Scene};
use crate::{
    BodyKind, Collider, Entity, EntityId, Joint, JointId, Logic, STEPS_PER_SECOND, Settings, Tick, World,
};

const TRACE_LINES_MAX: usize = 10_000;

/// Why an iteration is invalid.
pub(super) type Impossible = String;

pub(super) struct Episode<'a> {
    world: World,
    script: Script<'a>,
    observer: Observer,
    steps: u64,
    until_rest: bool,
}

/// What the scene does to its world.
pub(super) struct Script<'a> {
    pub(super) scene: &'a Scene,
    /// By group.
    pub(super) colliders: Vec<Cow<'a, Collider>>,
    joints: Vec<Joint>,
    /// Each with its bodies and its steps.
    pushes: Vec<(Cow<'a, Push>, Range<u64>, Range<u64>)>,
}

impl<'a> Episode<'a> {
    pub(super) fn new(scene: &'a Scene, values: &[f64], mut jitter: Stream) -> Result<Self, Impossible> {
        let (settings, length) = (scene.settings.with(values)?, scene.length.with(values)?);
        let mut world = World::new(*settings).map_err(|flaw| flaw.to_string())?;
        let mut script = Script { scene, colliders: Vec::new(), joints: Vec::new(), pushes: Vec::new() };
        let total = steps(length.duration);
        if scene.body_count() * total > BODY_STEPS_MAX {
            return Err(too_long());
        }
        for group in &scene.groups {
            let blame = |why| {
                format!("{}.{}.{why}", if group.grid.is_some() { "grids" } else { "bodies" }, group.name)
            };
            script.colliders.push(group.collider.with(values).map_err(blame)?);
            let first = group.motion.with(values).map_err(blame)?.entity();
            match group.grid.as_ref().map(|grid| grid.with(values)).transpose().map_err(blame)? {
                Some(layout) => {
                    lay_out(&layout, &first, group.members.clone(), &mut jitter, &mut world.entities)
                }
                None => drop(world.entities.insert(EntityId(group.members.start), first)),
            }
        }
        let members = |name: &str| scene.group(name).map_or(0..0, |group| group.members.clone());
        for (name, joint) in &scene.joints {
            let (joint, id) = (joint.with(values).map_err(|why| format!("joints.{name}.{why}"))?, |name| {
                EntityId(members(name).start)
            });
            script.joints.push(
                joint.between(id(&joint.body), joint.to.as_deref().map(|to| EntityId(members(to).start))),
            );
        }
        for (name, push) in &scene.pushes {
            let push = push.with(values).map_err(|why| format!("pushes.{name}.{why}"))?;
            let (bodies, start) = (members(&push.body), steps(push.at));
            let end = if push.lasts() { push.until.map_or(total, steps) } else { start + 1 };
            script.pushes.push((push, bodies, start..end));
        }

        let moving = scene
            .groups
            .iter()
            .zip(&script.colliders)
            .filter(|(_, collider)| collider.body_kind() != BodyKind::Fixed);
        let rest_speed = length.rest_speed.unwrap_or(0.01 * settings.length_scale);
        let observer = Observer::new(
            scene,
            &world,
            &settings,
            moving.map(|(group, _)| group.members.clone()).collect(),
            rest_speed,
        );
        Ok(Self { world, script, observer, steps: total, until_rest: length.until_rest })
    }

    pub(super) fn into_opening(mut self, settings: Settings) -> Opening {
        let name = |(id, entity): (EntityId, Entity)| {
            let collider = self.script.collider(id, &entity);
            (id, Entity { tag: self.script.name(id), ..entity }, collider)
        };
        let bodies = self.world.entities.into_iter().map(name).collect();
        Opening { settings, bodies, joints: self.script.joints }
    }

    /// Gives the scene's outputs.
    pub(super) fn play(
        mut self,
        watch: &Watch,
        mut trace: Option<&mut Trace>,
    ) -> Result<Result<Vec<f64>, Impossible>, Halt> {
        let last_push = self.script.pushes.iter().map(|(.., steps)| steps.end).max().unwrap_or(0);
        let (mut lines, film) = trace.as_mut().map(|trace| (&mut trace.lines, trace.frames.as_mut())).unzip();
        let mut camera = film.flatten().map(|film| Camera::new(&self.script, &self.world, self.steps, film));
        while self.world.steps() < self.steps && !(self.until_rest && self.observer.is_at_rest(&self.world)) {
            if let Some(refusal) = self.world.step(&mut self.script).pop() {
                let whose = refusal.entity.map(|id| format!("{}.", self.script.name(id))).unwrap_or_default();
                return Ok(Err(format!("{whose}{}", refusal.flaw)));
            }
            self.observer.observe(&self.world, self.world.steps() <= last_push);
            lines.iter_mut().for_each(|lines| self.explain(lines));
            camera.iter_mut().for_each(|camera| camera.shoot(&self.world));
            watch.advance(0)?;
        }
        camera.into_iter().for_each(|camera| camera.finish(&self.world));
        Ok(Ok(self.observer.readings(&self.world, self.steps)))
    }

    fn explain(&self, lines: &mut Vec<String>) {
        for contact in self.world.contacts().iter().take(TRACE_LINES_MAX.saturating_sub(lines.len())) {
            let ([a, b], verb) = (
                contact.entities.map(|id| self.script.name(id)),
                if contact.started { "touches" } else { "leaves" },
            );
            lines.push(format!("{:>8.3}  {a} {verb} {b}", secs(self.world.steps())));
        }
    }
}

/// X runs fastest, then Z, and then Y, so a layer is whole before the next.
fn lay_out(
    layout: &Layout,
    first: &Entity,
    ids: Range<u64>,
    jitter: &mut Stream,
    entities: &mut BTreeMap<EntityId, Entity>,
) {
    let [across, _, deep] = layout.count.map(u64::from);
    for (id, index) in ids.zip(0u64..) {
        let (place, mut entity) =
            ([index % across, index / (across * deep), index / across % deep], first.clone());
        for axis in 0..3 {
            let shake = layout.jitter[axis] * (2.0 * jitter.uniform() - 1.0) as f32;
            entity.position[axis] += place[axis] as f32 * layout.spacing[axis]
                + (place[1] % 2) as f32 * layout.stagger[axis]
                + shake;
        }
        entities.insert(EntityId(id), entity);
    }
}

impl Script<'_> {
    pub(super) fn name(&self, id: EntityId) -> String {
        let group = &self.scene.groups[self.scene.group_of(id)];
        if group.grid.is_some() {
            format!("{}[{}]", group.name, id.0 - group.members.start)
        } else {
            group.name.clone()
        }
    }
}

impl Scene {
    pub(super) fn group_of(&self, id: EntityId) -> usize {
        self.groups.partition_point(|group| group.members.end <= id.0)
    }
}

impl Logic for Script<'_> {
    fn on_tick(&mut self, tick: &mut Tick<'_>) {
        self.joints.drain(..).zip(0..).for_each(|(joint, id)| tick.join(JointId(id), joint));
        let step = tick.steps_before;
        for (push, bodies, steps) in
            self.pushes.iter().filter(|(.., steps)| (steps.start..=steps.end).contains(&step))
        {
            // The middle of the step, so that whole periods add up to nothing.
            let elapsed = ((step - steps.start) as f32 + 0.5) / STEPS_PER_SECOND as f32;
            let wave = push.period.map_or(1.0, |period| libm::cosf(std::f32::consts::TAU * elapsed / period));
            let lasting =
                |vector: [f32; 3]| vector.map(|part| if step < steps.end { part * wave } else { 0.0 });
            for id in bodies.clone().map(EntityId) {
                if let Some((velocity, entity)) = push.velocity.zip(tick.entities.get_mut(&id)) {
                    // A kinematic body stops when its push does, and a dynamic one goes on.
                    let is_kinematic =
                        self.colliders[self.scene.group_of(id)].body_kind() == BodyKind::Kinematic;
                    let is_taken_over = || {
                        self.pushes.iter().any(|(other, their, steps)| {
                            other.velocity.is_some() && their == bodies && steps.contains(&step)
                        })
                    };
                    if step < steps.end || (is_kinematic && !is_taken_over()) {
                        entity.velocity = lasting(velocity);
                    }
                }
                push.force.into_iter().for_each(|force| tick.apply_force(id, lasting(force)));
                push.torque.into_iter().for_each(|torque| tick.apply_torque(id, lasting(torque)));
                if step == steps.start {
                    push.impulse.into_iter().for_each(|impulse| tick.apply_impulse(id, impulse));
                    push.torque_impulse
                        .into_iter()
                        .for_each(|impulse| tick.apply_torque_impulse(id, impulse));
                }
            }
        }
    }

    fn collider(&mut self, id: EntityId, _: &Entity) -> Collider {
        self.colliders[self.scene.group_of(id)].clone().into_owned()
    }
}
