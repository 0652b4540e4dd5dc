//! What is settled when a world is made.

use muster_engine_core::{Document, Field, FileSource, InputError, JobFile};
use muster_engine_physics::{EntityId, Mesh, Opening, PHYSICS, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::command::{blame, is_name};
use crate::{Body, Command, Motion};
use muster_engine_core::PlacedError;

const SECTORS_MAX: usize = 64;
/// A body is handed off once it is this share of the margin past a border, so that one on it stays put.
const SLACK: f32 = 0.1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    #[serde(flatten)]
    pub settings: Settings,
    /// The name under which its nodes have registered their `on_tick`.
    pub logic: Option<String>,
    pub cuts: Cuts,
}

/// Where a world is cut on each axis, in rising order. The outer sectors have no far side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Cuts {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub z: Vec<f32>,
    /// A body that reaches this near to another sector appears there as a stand-in.
    pub margin: f32,
}

/// The body of `POST /v1/worlds`, read.
pub struct NewWorld {
    pub name: Option<String>,
    pub plan: Plan,
    /// Its scene, for a world whose ids start at 1.
    pub commands: Vec<Command>,
}

impl Default for Cuts {
    fn default() -> Self {
        Self { x: Vec::new(), y: Vec::new(), z: Vec::new(), margin: 2.0 }
    }
}

impl Cuts {
    fn axes(&self) -> [&[f32]; 3] {
        [&self.x, &self.y, &self.z]
    }

    pub fn sector_count(&self) -> u32 {
        self.axes().iter().fold(1, |count: u32, cuts| count.saturating_mul(cuts.len() as u32 + 1))
    }

    /// X runs fastest, then Y, and then Z.
    pub fn sector_of(&self, position: [f32; 3]) -> u32 {
        let cells = self.axes().into_iter().zip(position).rev();
        cells.fold(0, |sector, (cuts, place)| {
            sector * (cuts.len() + 1) + cuts.partition_point(|&cut| cut <= place)
        }) as u32
    }

    /// The sectors that a cube about `position` overlaps.
    pub(crate) fn sectors_near(&self, position: [f32; 3], reach: f32) -> impl Iterator<Item = u32> + use<> {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let cell = |place: f32| self.axes()[axis].partition_point(|&cut| cut <= place) as u32;
            cell(position[axis] - reach)..=cell(position[axis] + reach)
        });
        let width = self.x.len() as u32 + 1;
        let height = self.y.len() as u32 + 1;
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| z * height + y));
        rows.flat_map(move |row| xs.clone().map(move |x| row * width + x))
    }

    pub(crate) fn has_left(&self, sector: u32, position: [f32; 3]) -> bool {
        self.sectors_near(position, SLACK * self.margin).all(|near| near != sector)
    }

    fn read(field: Field<'_>) -> Result<Self, InputError> {
        let cuts: Self = field.parse()?;
        for (key, axis) in ["x", "y", "z"].into_iter().zip(cuts.axes()) {
            if !axis.is_sorted_by(|a, b| a < b) || axis.iter().any(|cut| cut.abs() > 1e6) {
                return Err(field.error("cuts go in rising order, from -1e6 to 1e6").deeper(&[key]));
            }
        }
        if !(1e-3..=1e4).contains(&cuts.margin) {
            return Err(field.error("must be from 0.001 to 10000").deeper(&["margin"]));
        }
        if cuts.sector_count() as usize > SECTORS_MAX {
            return Err(field.error(format!("a world may have {SECTORS_MAX} sectors at most")));
        }
        Ok(cuts)
    }
}

impl NewWorld {
    pub fn read(tree: &Value) -> Result<Self, PlacedError> {
        let text =
            tree.get("scene").map(|scene| scene.as_str().map_or_else(|| scene.to_string(), str::to_owned));
        let opening = text.map(|text| {
            let document = Document::decode(text.as_bytes())?;
            open_scene(&document).map_err(|error| PlacedError {
                position: document.position(&error).filter(|_| tree["scene"].is_string()),
                error: Box::new(error.under(&["scene"])),
            })
        });
        Ok(Self::with_scene(Field::root(tree), opening.transpose()?)?)
    }

    fn with_scene(root: Field<'_>, opening: Option<Opening>) -> Result<Self, InputError> {
        let table = root.table(&[&Settings::KEYS[..], &["name", "logic", "cuts", "scene"]].concat())?;
        let mut settings = json!(opening.as_ref().map(|opening| opening.settings).unwrap_or_default());
        Settings::KEYS.into_iter().for_each(|key| {
            table.get(key).into_iter().for_each(|given| settings[key] = given.value().clone())
        });
        let settings: Settings = root.parse_in_place(&settings)?;
        settings.check().map_err(|flaw| blame(root, &flaw))?;
        let text = |key, is_fit: fn(&str) -> bool, rule| {
            table.optional(key, |field| {
                if is_fit(field.text()?) { field.text().map(str::to_owned) } else { Err(field.error(rule)) }
            })
        };
        let is_label =
            |name: &str| (1..=200).contains(&name.len()) && !name.contains(muster_engine_core::disturbs_text);
        Ok(Self {
            name: text("name", is_label, "a name has 1 to 200 bytes and no control characters")?,
            plan: Plan {
                settings,
                logic: text("logic", is_name, "a logic's name has 1 to 64 letters, digits, `_` and `-`")?,
                cuts: table.optional("cuts", Cuts::read)?.unwrap_or_default(),
            },
            commands: opening.map(commands).unwrap_or_default(),
        })
    }
}

/// A physics job's file will do, and so will its `[model]` table alone.
fn open_scene(document: &Document) -> Result<Opening, InputError> {
    let file = document.tree()?;
    let model = Field::root(&file).open_table()?.require("model")?.open_table()?;
    if let Some(pushes) = model.get("pushes") {
        return Err(pushes.error("a world has no script; push its bodies with commands"));
    }
    let mut job = json!({ "iterations": 1, "metrics": { "end_time": "end_time" } });
    ["seed", "inputs", "correlations", "model"]
        .into_iter()
        .for_each(|key| file.get(key).into_iter().for_each(|value| job[key] = value.clone()));
    job["model"]["duration"] = 1.into();
    job["model"]["kind"] = model.get("kind").map_or(PHYSICS.name.into(), |kind| kind.value().clone());
    let job = JobFile::read(&Document::decode(job.to_string().as_bytes())?, &[PHYSICS], &mut NoMeshes)?;
    Opening::of(&job.intent).map_err(|reason| InputError::new(reason).under(&["model"]))
}

struct NoMeshes;

impl FileSource for NoMeshes {
    fn hash(&mut self, _path: &str) -> Result<String, String> {
        Err(Mesh::NOT_IN_WORLDS.to_owned())
    }
}

fn commands(opening: Opening) -> Vec<Command> {
    let bodies = opening.bodies.into_iter().map(|(_, entity, collider)| Body {
        motion: Motion::of(&entity),
        collider,
        tag: entity.tag,
        ..Body::default()
    });
    let joints = opening.joints.into_iter().map(|mut joint| {
        joint.body = EntityId(joint.body.0 + 1);
        joint.to = joint.to.map(|to| EntityId(to.0 + 1));
        Command::Join(joint.into())
    });
    [Command::Spawn(bodies.collect())].into_iter().chain(joints).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_numbers_its_sectors_and_knows_their_neighbours() {
        let cuts = Cuts { x: vec![0.0, 10.0], z: vec![0.0], ..Cuts::default() };
        assert_eq!(cuts.sector_count(), 6);
        assert_eq!(
            [[-1.0, 9.0, -1.0], [0.0, 0.0, -1.0], [99.0, 0.0, 0.0]].map(|place| cuts.sector_of(place)),
            [0, 1, 5]
        );
        assert_eq!(Vec::from_iter(cuts.sectors_near([9.0, 0.0, 1.0], 2.0)), [1, 2, 4, 5]);
        assert_eq!(cuts.sectors_near([5.0; 3], f32::INFINITY).count(), 6);
        assert_eq!([0.1, 0.3].map(|x| cuts.has_left(0, [x, 0.0, -5.0])), [false, true]);
    }
}
