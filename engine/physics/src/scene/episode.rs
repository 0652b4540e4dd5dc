//! One iteration: the scene with its draws filled in, in a world of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use muster_engine_core::{Halt, Stream, Trace, Watch};

use super::Impossible;
use super::frames::Camera;
use super::log::Log;
use super::meshes::Meshes;
use super::parts::{Layout, Length};
use super::readings::Observer;
use super::script::Script;
use super::{Opening, Scene};
use crate::world::{FineWorld, Timing};
use crate::{Entity, EntityId, Logic, Settings, World};

/// These bound the time of one iteration, at some minutes.
const STEPS_MAX: f64 = 5e7;
const BODY_STEPS_MAX: f64 = 1e9;
/// A scene is not given up for a need that lasts fewer steps.
const BURST_STEPS: u64 = 1000;

pub(super) struct Episode<'a> {
    settings: Settings,
    length: Length,
    entities: BTreeMap<EntityId, Entity>,
    script: Script<'a>,
}

/// Those who see a replay.
struct Audience<'a> {
    log: Log<'a>,
    camera: Option<Camera<'a>>,
}

enum Stop {
    Invalid(Impossible),
    Halted(Halt),
}

impl<'a> Episode<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        meshes: &Meshes,
        values: &[f64],
        mut jitter: Stream,
    ) -> Result<Self, Impossible> {
        let settings = *scene.settings.with(values)?;
        let length = scene.length.with(values)?.into_owned();
        scene.check_duration(length.duration)?;
        let mut colliders = Vec::new();
        let mut entities = BTreeMap::new();
        for group in &scene.groups {
            let blame = |why| format!("{}.{}.{why}", group.section(), group.name);
            let collider = group.collider.with(values).and_then(|collider| meshes.fill_in(group, collider));
            colliders.push(collider.map_err(blame)?);
            let first = group.motion.with(values).map_err(blame)?.entity();
            match group.grid.as_ref().map(|grid| grid.with(values)).transpose().map_err(blame)? {
                Some(layout) => lay_out(&layout, &first, group.members.clone(), &mut jitter, &mut entities),
                None => drop(entities.insert(EntityId(group.members.start), first)),
            }
        }
        let script = Script::new(scene, colliders, values, length.duration)?;
        Ok(Self { settings, length, entities, script })
    }

    pub(super) fn into_opening(mut self) -> Opening {
        let name = |(id, entity): (EntityId, Entity)| {
            let collider = self.script.collider(id, &entity);
            (id, Entity { tag: self.script.name(id), ..entity }, collider)
        };
        let bodies = self.entities.into_iter().map(name).collect();
        Opening { settings: self.settings, bodies, joints: self.script.joints }
    }

    /// Gives the scene's outputs.
    pub(super) fn play(
        mut self,
        halves_step: bool,
        watch: &Watch,
        trace: Option<&mut Trace>,
    ) -> Result<Result<Vec<f64>, Impossible>, Halt> {
        let mut world = match self.open(halves_step) {
            Ok(world) => world,
            Err(impossible) => return Ok(Err(impossible)),
        };
        let mut audience = trace.map(|trace| Audience {
            log: Log::new(&mut trace.lines, self.length.step.is_some()),
            camera: trace.frames.as_mut().map(|film| Camera::new(&self.script, &world, film)),
        });
        let outcome = self.run(&mut world, watch, audience.as_mut());
        if let Some(Audience { log, camera }) = audience {
            log.finish(&world);
            camera.into_iter().for_each(|camera| camera.finish(&world));
        }
        match outcome {
            Ok(readings) => Ok(Ok(readings)),
            Err(Stop::Invalid(impossible)) => Ok(Err(impossible)),
            Err(Stop::Halted(halt)) => Err(halt),
        }
    }

    fn open(&mut self, halves_step: bool) -> Result<FineWorld, Impossible> {
        let mut world = World::new(self.settings).map_err(|flaw| flaw.to_string())?;
        world.entities = std::mem::take(&mut self.entities);
        let timing = Timing {
            duration: self.length.duration as f32,
            step: self.length.step,
            period: self.script.shortest_period(),
            halves_step,
        };
        FineWorld::new(world, timing, &mut self.script).map_err(|refusal| self.script.blame(&refusal))
    }

    fn run(
        &mut self,
        world: &mut FineWorld,
        watch: &Watch,
        mut audience: Option<&mut Audience<'_>>,
    ) -> Result<Vec<f64>, Stop> {
        let mut observer = Observer::new(self.script.scene, world, &self.settings, &self.length);
        let mut now = 0.0;
        let mut hopeless_steps = 0;
        while now < self.length.duration && !(self.length.until_rest && observer.is_at_rest()) {
            let longest = f64::from(world.longest_step());
            let step = now..step_end(now, self.script.next_cue(now), longest);
            hopeless_steps = if self.can_finish(world, now, longest) { 0 } else { hopeless_steps + 1 };
            if hopeless_steps > BURST_STEPS {
                return Err(Stop::Invalid(too_fine(longest)));
            }
            self.take_step(world, &step, &mut observer).map_err(Stop::Invalid)?;
            if let Some(Audience { log, camera }) = &mut audience {
                log.note(&self.script, world, &step, longest);
                camera.iter_mut().for_each(|camera| camera.shoot(world, step.end));
            }
            watch.advance(0).map_err(Stop::Halted)?;
            now = step.end;
        }
        Ok(observer.readings(world))
    }

    fn take_step(
        &mut self,
        world: &mut FineWorld,
        step: &Range<f64>,
        observer: &mut Observer,
    ) -> Result<(), Impossible> {
        if self.script.acts_in(step) {
            world.act(&mut self.script).map_err(|refusal| self.script.blame(&refusal))?;
            if self.script.is_cue(step.start) {
                observer.note_jumps(world);
            }
        }
        world.step((step.end - step.start) as f32).map_err(|refusal| self.script.blame(&refusal))?;
        observer.observe(world, step, self.script.will_push(step.start));
        Ok(())
    }

    fn can_finish(&self, world: &FineWorld, now: f64, step: f64) -> bool {
        let steps = world.legs() as f64 + (self.length.duration - now) / step;
        steps <= STEPS_MAX && steps * world.movers().len() as f64 <= BODY_STEPS_MAX
    }
}

/// The time until the cue is split evenly, so that no sliver of a step is left before it.
fn step_end(now: f64, cue: f64, longest: f64) -> f64 {
    let steps = libm::ceil((cue - now) / longest * (1.0 - 1e-6));
    if steps <= 1.0 { cue } else { now + (cue - now) / steps }
}

fn too_fine(step: f64) -> Impossible {
    format!(
        "steps of {step:.1e} s would be more than {STEPS_MAX:e}, or {BODY_STEPS_MAX:e} for all moving bodies together; \
         shorten `duration`, or set a longer `step`, under which too stiff a spring acts as a rod"
    )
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
        let place = [index % across, index / (across * deep), index / across % deep];
        let mut entity = first.clone();
        for axis in 0..3 {
            let shake = layout.jitter[axis] * (2.0 * jitter.uniform() - 1.0) as f32;
            entity.position[axis] += place[axis] as f32 * layout.spacing[axis]
                + (place[1] % 2) as f32 * layout.stagger[axis]
                + shake;
        }
        entities.insert(EntityId(id), entity);
    }
}
