use rapier3d::prelude as rapier;
use serde::{Deserialize, Serialize};

use crate::flaw::{Flaw, MASSES, PLACES, SIZES, require, unit, within};

const HULL_POINTS_MAX: usize = 256;
const GROUPS: u8 = 32;

/// All about a body that is settled when it is spawned. The default is a dynamic ball, a metre across, of 1 kg.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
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

/// About the body's position. Capsules and cylinders stand along its Y axis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    Ball {
        radius: f32,
    },
    /// `half_height` is that of the part between the caps.
    Capsule {
        radius: f32,
        half_height: f32,
    },
    Cuboid {
        half_extents: [f32; 3],
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    /// All that is behind it is solid.
    Plane {
        #[serde(default = "up")]
        normal: [f32; 3],
    },
    ConvexHull {
        points: Vec<[f32; 3]>,
    },
}

fn up() -> [f32; 3] {
    [0.0, 1.0, 0.0]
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
        self.flaws().next().map_or(Ok(()), Err)
    }

    /// At most one for each field.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = Flaw> {
        let are_groups = |groups: &Option<Vec<u8>>| groups.iter().flatten().all(|&group| group < GROUPS);
        let is_loose_plane =
            matches!(self.shape, Shape::Plane { .. }) && self.body_kind() == BodyKind::Dynamic;
        let checks = [
            self.shape.build().map(drop),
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

        let shape = self.shape.build()?;
        let mut inertia = shape.mass_properties(1.0);
        inertia.set_mass(self.mass, true);
        inertia.local_com = self.center_of_mass.map_or(inertia.local_com, Into::into);
        let mask = |groups: &Option<Vec<u8>>| {
            let bits = groups
                .as_ref()
                .map_or(u32::MAX, |groups| groups.iter().fold(0, |bits, group| bits | 1 << group));
            rapier::Group::from_bits_retain(bits)
        };
        let groups = rapier::InteractionGroups::new(
            mask(&self.groups),
            mask(&self.collides_with),
            rapier::InteractionTestMode::And,
        );
        let collider = rapier::ColliderBuilder::new(shape)
            .friction(self.friction)
            .friction_combine_rule(rapier::CoefficientCombineRule::GeometricMean)
            .restitution(self.restitution)
            .restitution_combine_rule(rapier::CoefficientCombineRule::Max)
            .collision_groups(groups)
            .sensor(self.sensor)
            .active_events(rapier::ActiveEvents::COLLISION_EVENTS);
        Ok((
            body,
            if self.body_kind() == BodyKind::Dynamic { collider.mass_properties(inertia) } else { collider },
        ))
    }
}

impl Shape {
    /// How far from the body's position it extends, at most.
    pub fn reach(&self) -> f32 {
        let length = |point: &[f32; 3]| rapier::Vector::from(*point).length();
        match self {
            Self::Ball { radius } => *radius,
            Self::Capsule { radius, half_height } => radius + half_height,
            Self::Cuboid { half_extents } => length(half_extents),
            Self::Cylinder { radius, half_height } => length(&[*radius, *half_height, 0.0]),
            Self::Plane { .. } => f32::INFINITY,
            Self::ConvexHull { points } => points.iter().map(length).fold(0.0, f32::max),
        }
    }

    fn build(&self) -> Result<rapier::SharedShape, Flaw> {
        Ok(match *self {
            Self::Ball { radius } => {
                within("shape.ball.radius", &[radius], SIZES)?;
                rapier::SharedShape::ball(radius)
            }
            Self::Capsule { radius, half_height } => {
                within("shape.capsule.radius", &[radius], SIZES)?;
                within("shape.capsule.half_height", &[half_height], SIZES)?;
                rapier::SharedShape::capsule_y(half_height, radius)
            }
            Self::Cuboid { half_extents: [x, y, z] } => {
                within("shape.cuboid.half_extents", &[x, y, z], SIZES)?;
                rapier::SharedShape::cuboid(x, y, z)
            }
            Self::Cylinder { radius, half_height } => {
                within("shape.cylinder.radius", &[radius], SIZES)?;
                within("shape.cylinder.half_height", &[half_height], SIZES)?;
                rapier::SharedShape::cylinder(half_height, radius)
            }
            Self::Plane { normal } => {
                rapier::SharedShape::halfspace(unit("shape.plane.normal", normal)?.into())
            }
            Self::ConvexHull { ref points } => hull(points)?,
        })
    }
}

fn hull(points: &[[f32; 3]]) -> Result<rapier::SharedShape, Flaw> {
    const FIELD: &str = "shape.convex_hull.points";
    require((4..=HULL_POINTS_MAX).contains(&points.len()), FIELD, "a hull has from 4 to 256 points")?;
    within(FIELD, points.as_flattened(), -SIZES.end()..=*SIZES.end())?;
    let points: Vec<rapier::Vector> = points.iter().map(|&point| point.into()).collect();
    // The farthest point from the first, the farthest from their line, and the farthest from that plane.
    let farthest = |measure: &dyn Fn(rapier::Vector) -> f32| {
        let offsets = points.iter().map(|&point| point - points[0]);
        offsets.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
    };
    let along = farthest(&|offset| offset.length());
    let normal = along.cross(farthest(&|offset| along.cross(offset).length())).normalize_or_zero();
    let depth = normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs();
    let hull = (depth >= SIZES.start().max(1e-3 * along.length()))
        .then(|| rapier::SharedShape::convex_hull(&points));
    hull.flatten().ok_or_else(|| Flaw {
        field: FIELD,
        reason: "the points must enclose a solid, and not lie in one plane".to_owned(),
    })
}
