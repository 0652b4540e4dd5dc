use rapier3d::prelude::{
    GenericJoint, GenericJointBuilder, JointAxesMask, JointAxis, MotorModel, Pose, SpringJointBuilder, Vector,
};
use serde::{Deserialize, Serialize};

use crate::EntityId;
use crate::flaw::{Flaw, PLACES, require, unit, within};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointId(pub u64);

/// Points and axes are in the world's own axes, as the bodies stand when it is made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Joint<Body = EntityId> {
    pub kind: JointKind,
    pub body: Body,
    /// None is the world itself.
    pub to: Option<Body>,
    /// The pivot, or a spring's end on `body`. By default, that body's position.
    pub anchor: Option<[f32; 3]>,
    /// For a hinge or a slider.
    pub axis: Option<[f32; 3]>,
    /// For a hinge in radians, or a slider in metres, from where it starts.
    pub limits: Option<[f32; 2]>,
    /// A spring's other end. By default, the position of `to`.
    pub to_anchor: Option<[f32; 3]>,
    /// By default, the length that it starts with.
    pub rest_length: Option<f32>,
    /// In newtons a metre.
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    /// The positions and rotations of `body` and `to` when it was made. By default, as they stand now.
    #[cfg_attr(feature = "openapi", schema(ignore, value_type = Object))]
    pub poses: Option<[([f32; 3], [f32; 4]); 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    Fixed,
    Hinge,
    Slider,
    Ball,
    Spring,
}

impl<Body: PartialEq> Joint<Body> {
    /// Those that users write.
    pub const KEYS: [&'static str; 10] = [
        "kind",
        "body",
        "to",
        "anchor",
        "axis",
        "limits",
        "to_anchor",
        "rest_length",
        "stiffness",
        "damping",
    ];

    pub fn new(kind: JointKind, body: Body, to: Option<Body>) -> Self {
        Self {
            kind,
            body,
            to,
            anchor: Default::default(),
            axis: Default::default(),
            limits: Default::default(),
            to_anchor: Default::default(),
            rest_length: Default::default(),
            stiffness: Default::default(),
            damping: Default::default(),
            poses: Default::default(),
        }
    }

    pub(crate) fn between<T>(&self, body: T, to: Option<T>) -> Joint<T> {
        let Self { kind, anchor, axis, limits, to_anchor, rest_length, stiffness, damping, poses, .. } =
            *self;
        Joint { kind, body, to, anchor, axis, limits, to_anchor, rest_length, stiffness, damping, poses }
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.flaws().next().map_or(Ok(()), Err)
    }

    pub(crate) fn flaws(&self) -> impl Iterator<Item = Flaw> + use<Body> {
        let has_axis = matches!(self.kind, JointKind::Hinge | JointKind::Slider);
        let is_spring = self.kind == JointKind::Spring;
        let for_springs =
            |field, is_given: bool| require(is_spring || !is_given, field, "only a spring has this");
        let [low, high] = self.limits.unwrap_or_default();
        let checks = [
            require(self.to.as_ref() != Some(&self.body), "to", "a body cannot be joined to itself"),
            within("anchor", &self.anchor.unwrap_or_default(), PLACES),
            require(
                has_axis == self.axis.is_some(),
                "axis",
                "a hinge or a slider needs one, and no other joint has one",
            ),
            self.axis.map_or(Ok(()), |axis| unit("axis", axis).map(drop)),
            require(has_axis || self.limits.is_none(), "limits", "only a hinge or a slider has them"),
            within("limits", &[low, high], PLACES).and(require(
                low <= high,
                "limits",
                "the lower one comes first",
            )),
            for_springs("to_anchor", self.to_anchor.is_some()).and(within(
                "to_anchor",
                &self.to_anchor.unwrap_or_default(),
                PLACES,
            )),
            require(
                !is_spring || self.to.is_some() || self.to_anchor.is_some(),
                "to_anchor",
                "a spring to the world needs one",
            ),
            for_springs("rest_length", self.rest_length.is_some()).and(within(
                "rest_length",
                self.rest_length.as_slice(),
                0.0..=1e6,
            )),
            require(
                is_spring == self.stiffness.is_some(),
                "stiffness",
                "a spring needs one, and no other joint has one",
            ),
            within("stiffness", self.stiffness.as_slice(), 1e-6..=1e12),
            for_springs("damping", self.damping.is_some()).and(within(
                "damping",
                self.damping.as_slice(),
                0.0..=1e12,
            )),
        ];
        checks.into_iter().filter_map(Result::err)
    }

    /// Rapier's first body is `to`, so that angles and travel are those of `body`.
    pub(crate) fn build(&self, body: &Pose, to: &Pose) -> Result<GenericJoint, Flaw> {
        self.check()?;
        let anchor = self.anchor.map_or(body.translation, Vector::from);
        let (locked, free) = match self.kind {
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, JointAxis::LinX),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, JointAxis::AngX),
            JointKind::Spring => {
                let far = self.to_anchor.map_or(to.translation, Vector::from);
                let length = self.rest_length.unwrap_or(anchor.distance(far));
                let spring = SpringJointBuilder::new(
                    length,
                    self.stiffness.unwrap_or_default(),
                    self.damping.unwrap_or_default(),
                );
                let spring = spring
                    .local_anchor1(to.inverse_transform_point(far))
                    .local_anchor2(body.inverse_transform_point(anchor));
                return Ok(spring.spring_model(MotorModel::ForceBased).build().into());
            }
        };
        let axis = unit("axis", self.axis.unwrap_or([1.0, 0.0, 0.0]))?;
        let frame = Pose::from_parts(anchor, GenericJoint::complete_ang_frame(axis.into()));
        let joint = GenericJointBuilder::new(locked)
            .local_frame1(to.inverse() * frame)
            .local_frame2(body.inverse() * frame);
        // Jointed bodies often overlap at the pivot, and their contact would fight the joint.
        let joint = joint.contacts_enabled(false);
        Ok(self.limits.map_or(joint, |limits| joint.limits(free, limits)).build())
    }
}
