//! What a scene does to its world: the colliders, the joints and the pushes.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::ops::Range;

use super::Impossible;
use super::Scene;
use super::parts::Push;
use crate::{BodyKind, Collider, Entity, EntityId, Joint, JointId, Logic, Refusal, Tick};

pub(super) struct Script<'a> {
    pub(super) scene: &'a Scene,
    /// Those that are not yet made.
    pub(super) joints: Vec<Joint>,
    /// By group.
    colliders: Vec<Cow<'a, Collider>>,
    pushes: Vec<TimedPush<'a>>,
    /// The times at which a step must end, in order: where a push begins or ends, and the scene's end.
    cues: Vec<f64>,
    /// The one that the next tick is for. None before the first.
    step: Option<Range<f64>>,
}

struct TimedPush<'a> {
    push: Cow<'a, Push>,
    bodies: Range<u64>,
    /// Empty if it has nothing that lasts.
    span: Range<f64>,
}

impl<'a> Script<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        colliders: Vec<Cow<'a, Collider>>,
        values: &[f64],
        duration: f64,
    ) -> Result<Self, Impossible> {
        let members = |name: &str| scene.group(name).map_or(0..0, |group| group.members.clone());
        let id = |name: &str| EntityId(members(name).start);
        let mut joints = Vec::new();
        for (name, joint) in &scene.joints {
            let joint = joint.with(values).map_err(|why| format!("joints.{name}.{why}"))?;
            joints.push(joint.between(id(&joint.body), joint.to.as_deref().map(id)));
        }
        let mut pushes = Vec::new();
        for (name, push) in &scene.pushes {
            let push = push.with(values).map_err(|why| format!("pushes.{name}.{why}"))?;
            let until = if push.lasts() { push.until.unwrap_or(duration) } else { push.at };
            let span = snap(push.at)..snap(until.max(push.at));
            pushes.push(TimedPush { bodies: members(&push.body), span, push });
        }
        let edges = pushes.iter().flat_map(|push| [push.span.start, push.span.end]);
        let mut cues: Vec<_> = edges.filter(|&time| time < duration).chain([duration]).collect();
        cues.sort_by(f64::total_cmp);
        Ok(Self { scene, joints, colliders, pushes, cues, step: None })
    }

    pub(super) fn shortest_period(&self) -> Option<f32> {
        self.pushes.iter().filter_map(|timed| timed.push.period).reduce(f32::min)
    }

    /// For a time before the end.
    pub(super) fn next_cue(&self, now: f64) -> f64 {
        self.cues[self.cues.partition_point(|&cue| cue <= now)]
    }

    pub(super) fn is_cue(&self, time: f64) -> bool {
        self.cues.contains(&time)
    }

    pub(super) fn will_push(&self, now: f64) -> bool {
        self.pushes.iter().any(|timed| now < timed.span.end || now <= timed.span.start)
    }

    /// Whether the step that comes next needs a tick.
    pub(super) fn acts_in(&mut self, step: &Range<f64>) -> bool {
        self.step = Some(step.clone());
        self.pushes.iter().any(|timed| timed.concerns(step))
    }

    pub(super) fn collider_of(&self, id: EntityId) -> &Collider {
        &self.colliders[self.scene.group_of(id)]
    }

    pub(super) fn name(&self, id: EntityId) -> String {
        let group = &self.scene.groups[self.scene.group_of(id)];
        if group.grid.is_some() {
            format!("{}[{}]", group.name, id.0 - group.members.start)
        } else {
            group.name.clone()
        }
    }

    pub(super) fn blame(&self, refusal: &Refusal) -> Impossible {
        let whose = refusal.entity.map(|id| format!("{}.", self.name(id))).unwrap_or_default();
        format!("{whose}{}", refusal.flaw)
    }

    fn apply(&self, timed: &TimedPush<'_>, step: &Range<f64>, tick: &mut Tick<'_>) {
        let TimedPush { push, bodies, span } = timed;
        let is_on = span.contains(&step.start);
        // The middle of the step, so that whole periods add up to nothing.
        let elapsed = (step.start + step.end) / 2.0 - span.start;
        let wave = push.period.map_or(1.0, |period| libm::cos(TAU * elapsed / f64::from(period)) as f32);
        let lasting = |vector: [f32; 3]| vector.map(|part| if is_on { part * wave } else { 0.0 });
        let is_taken_over = self.pushes.iter().any(|other| {
            other.push.velocity.is_some() && other.bodies == *bodies && other.span.contains(&step.start)
        });
        for id in bodies.clone().map(EntityId) {
            // A kinematic body stops when its push does, and a dynamic one goes on.
            let stops = self.collider_of(id).body_kind() == BodyKind::Kinematic && !is_taken_over;
            if let Some((velocity, entity)) = push.velocity.zip(tick.entities.get_mut(&id))
                && (is_on || stops)
            {
                entity.velocity = lasting(velocity);
            }
            push.force.into_iter().for_each(|force| tick.apply_force(id, lasting(force)));
            push.torque.into_iter().for_each(|torque| tick.apply_torque(id, lasting(torque)));
            if step.start == span.start {
                push.impulse.into_iter().for_each(|impulse| tick.apply_impulse(id, impulse));
                push.torque_impulse.into_iter().for_each(|impulse| tick.apply_torque_impulse(id, impulse));
            }
        }
    }
}

/// To the microsecond, so that a push at 0.3 follows straight on one until 0.1 + 0.2.
fn snap(secs: f64) -> f64 {
    libm::round(secs * 1e6) / 1e6
}

impl TimedPush<'_> {
    /// The step after its last takes its force off.
    fn concerns(&self, step: &Range<f64>) -> bool {
        (self.span.start..=self.span.end).contains(&step.start)
    }
}

impl Scene {
    fn group_of(&self, id: EntityId) -> usize {
        self.groups.partition_point(|group| group.members.end <= id.0)
    }
}

impl Logic for Script<'_> {
    fn on_tick(&mut self, tick: &mut Tick<'_>) {
        self.joints.drain(..).zip(0..).for_each(|(joint, id)| tick.join(JointId(id), joint));
        let Some(step) = &self.step else { return };
        for timed in self.pushes.iter().filter(|timed| timed.concerns(step)) {
            self.apply(timed, step, tick);
        }
    }

    fn collider(&mut self, id: EntityId, _: &Entity) -> Collider {
        self.collider_of(id).clone()
    }
}
