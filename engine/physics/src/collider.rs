use rapier3d::prelude as rapier;
use serde::{Deserialize, Serialize};

use crate::Shape;
use crate::flaw::{Flaw, MASSES, PLACES, require, within};
use crate::shape::Built;

const GROUPS: u8 = 32;

/// All about a body that is settled when it is spawned. The default is a dynamic ball, a metre across, of 1 kg.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Collider {
    pub shape: Shape,
    /// By default a plane is fixed, and anything else dynamic.
    pub kind: Option<BodyKind>,
    pub mass: f32,
    /// In the body's own axes. By default, that of a uniform solid.
    pub center_of_mass: Option<[f32; 3]>,
    /// A contact has the geometric mean of its two.
    pub friction: f32,
    /// A contact has the larger of its two.
    pub restitution: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// From 0 to 31. Two bodies touch if each is in a group that the other collides with. None is all.
    pub groups: Option<Vec<u8>>,
    pub collides_with: Option<Vec<u8>>,
    /// It reports contacts, and stops nothing.
    pub sensor: bool,
    /// It is too fast to be seen by moving bodies at each step alone. Fixed ones always see it.
    pub bullet: bool,
    /// It may be frozen while it moves under 5 cm/s, which saves time and can stop a slow drift.
    pub can_sleep: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    Dynamic,
    /// It moves at its velocity, whatever it meets.
    Kinematic,
    Fixed,
}

impl Default for Collider {
    fn default() -> Self {
        Self::new(Shape::Ball { radius: 0.5 })
    }
}

impl Collider {
    pub const KEYS: [&str; 13] = [
        "shape",
        "kind",
        "mass",
        "center_of_mass",
        "friction",
        "restitution",
        "linear_damping",
        "angular_damping",
        "groups",
        "collides_with",
        "sensor",
        "bullet",
        "can_sleep",
    ];

    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            kind: None,
            mass: 1.0,
            center_of_mass: None,
            friction: 0.5,
            restitution: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            groups: None,
            collides_with: None,
            sensor: false,
            bullet: false,
            can_sleep: false,
        }
    }

    pub fn body_kind(&self) -> BodyKind {
        self.kind.unwrap_or(if matches!(self.shape, Shape::Plane { .. }) {
            BodyKind::Fixed
        } else {
            BodyKind::Dynamic
        })
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.flaws().next().map_or(Ok(()), Err)?;
        self.shape.check_files()
    }

    /// At most one for each field.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = Flaw> {
        let are_groups = |groups: &Option<Vec<u8>>| groups.iter().flatten().all(|&group| group < GROUPS);
        let is_loose_plane =
            matches!(self.shape, Shape::Plane { .. }) && self.body_kind() == BodyKind::Dynamic;
        let checks = [
            self.shape.check(),
            require(!is_loose_plane, "kind", "a plane is endless, so it cannot be dynamic"),
            within("mass", &[self.mass], MASSES),
            within("center_of_mass", &self.center_of_mass.unwrap_or_default(), PLACES),
            within("friction", &[self.friction], 0.0..=100.0),
            within("restitution", &[self.restitution], 0.0..=1.0),
            within("linear_damping", &[self.linear_damping], 0.0..=1e6),
            within("angular_damping", &[self.angular_damping], 0.0..=1e6),
            require(are_groups(&self.groups), "groups", "groups go from 0 to 31"),
            require(are_groups(&self.collides_with), "collides_with", "groups go from 0 to 31"),
        ];
        checks.into_iter().filter_map(Result::err)
    }

    pub(crate) fn build(&self) -> Result<(rapier::RigidBodyBuilder, rapier::ColliderBuilder), Flaw> {
        self.check()?;
        let body = match self.body_kind() {
            BodyKind::Dynamic => rapier::RigidBodyBuilder::dynamic(),
            BodyKind::Kinematic => rapier::RigidBodyBuilder::kinematic_velocity_based(),
            BodyKind::Fixed => rapier::RigidBodyBuilder::fixed(),
        };
        let body = body
            .linear_damping(self.linear_damping)
            .angular_damping(self.angular_damping)
            .ccd_enabled(self.bullet)
            .can_sleep(self.can_sleep)
            .allow_fast_rotation(true)
            .gyroscopic_forces_enabled(true);

        let Built { shape, mut inertia } = self.shape.build()?;
        inertia.set_mass(self.mass, true);
        inertia.local_com = self.center_of_mass.map_or(inertia.local_com, Into::into);
        let collider = rapier::ColliderBuilder::new(shape)
            .friction(self.friction)
            .friction_combine_rule(rapier::CoefficientCombineRule::GeometricMean)
            .restitution(self.restitution)
            .restitution_combine_rule(rapier::CoefficientCombineRule::Max)
            .collision_groups(self.interaction_groups())
            .sensor(self.sensor)
            .active_events(rapier::ActiveEvents::COLLISION_EVENTS);
        Ok((
            body,
            if self.body_kind() == BodyKind::Dynamic { collider.mass_properties(inertia) } else { collider },
        ))
    }

    /// Whether the two would push each other apart.
    pub(crate) fn can_hit(&self, other: &Self) -> bool {
        [self, other].iter().any(|collider| collider.body_kind() == BodyKind::Dynamic)
            && !(self.sensor || other.sensor)
            && self.interaction_groups().test(other.interaction_groups())
    }

    fn interaction_groups(&self) -> rapier::InteractionGroups {
        let mask = |groups: &Option<Vec<u8>>| {
            let bits = groups
                .as_ref()
                .map_or(u32::MAX, |groups| groups.iter().fold(0, |bits, group| bits | 1 << group));
            rapier::Group::from_bits_retain(bits)
        };
        rapier::InteractionGroups::new(
            mask(&self.groups),
            mask(&self.collides_with),
            rapier::InteractionTestMode::And,
        )
    }
}
