//! Reads what a client asks of a world. HTTP and the stream give the same JSON, with its `type`.

use std::collections::{BTreeMap, BTreeSet};

use muster_engine_core::{Field, InputError, suggestion};
use muster_engine_physics::{Collider, Flaw, Joint};
use serde_json::{Map, Value};

use crate::body::TAG_BYTES_MAX;
use crate::{Body, Motion, Steering};

const SPAWNS_MAX: usize = 10_000;
/// In one command. A short one could otherwise name a template's hull ten thousand times.
const HULL_POINTS_MAX: usize = 100_000;
const IDS: std::ops::RangeInclusive<u64> = 0..=1 << 53;
const STEERINGS: [(&str, [&str; 2]); 4] = [
    ("force", ["force", "torque"]),
    ("impulse", ["impulse", "torque_impulse"]),
    ("velocity", ["velocity", "angular_velocity"]),
    ("pose", ["position", "rotation"]),
];
const OTHER_TYPES: [&str; 5] = ["spawn", "remove", "join", "unjoin", "template"];

pub type Templates = BTreeMap<String, Map<String, Value>>;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// They have no ids yet.
    Spawn(Vec<Body>),
    Steer(u64, Box<Steering>),
    Remove(u64),
    Join(Box<Joint>),
    Unjoin(u64),
    Template(String, Map<String, Value>),
}

impl Command {
    /// The templates that [`Self::read`] will need.
    pub fn template_names(tree: &Value) -> Vec<&str> {
        let bodies = tree["bodies"].as_array().into_iter().flatten().chain([tree]);
        let names = bodies.filter_map(|body| body["template"].as_str()).filter(|name| is_name(name));
        Vec::from_iter(BTreeSet::from_iter(names))
    }

    pub fn read(tree: &Value, templates: &Templates) -> Result<Self, InputError> {
        let root = Field::root(tree);
        let types = Vec::from_iter(
            STEERINGS.map(|(name, _)| name).into_iter().chain(OTHER_TYPES).map(|name| (name, name)),
        );
        let kind = root.open_table()?.require("type")?.word(&types)?;
        let table = |keys: &[&str]| root.table(&[keys, &["type"]].concat());
        if let Some((_, [first, second])) = STEERINGS.into_iter().find(|(name, _)| *name == kind) {
            let table = table(&[first, second, "body"])?;
            let steering: Box<Steering> = root.parse()?;
            steering.check().map_err(|flaw| blame(root, &flaw))?;
            if *steering == Steering::default() {
                return Err(root.error(format!("give `{first}`, `{second}` or both")));
            }
            return Ok(Self::Steer(table.require("body")?.integer(IDS)?, steering));
        }
        match kind {
            "remove" => Ok(Self::Remove(table(&["body"])?.require("body")?.integer(IDS)?)),
            "unjoin" => Ok(Self::Unjoin(table(&["joint"])?.require("joint")?.integer(IDS)?)),
            "join" => {
                table(&Joint::<u64>::KEYS)?;
                let joint: Box<Joint> = root.parse_in_place(&without(tree, &["type"]).into())?;
                joint.check().map_err(|flaw| blame(root, &flaw)).map(|()| Self::Join(joint))
            }
            "template" => {
                let name = root.open_table()?.require("name")?;
                if !is_name(name.text()?) {
                    return Err(name.error("a template's name has 1 to 64 letters, digits, `_` and `-`"));
                }
                body(root, &["type", "name"], templates)?;
                Ok(Self::Template(name.text()?.to_owned(), without(tree, &["type", "name"])))
            }
            _ if tree.get("bodies").is_some() => {
                many(table(&["bodies"])?.require("bodies")?, templates).map(Self::Spawn)
            }
            _ => Ok(Self::Spawn(vec![body(root, &["type", "template"], templates)?])),
        }
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub(crate) fn blame(table: Field<'_>, flaw: &Flaw) -> InputError {
    table.error(&flaw.reason).deeper(&Vec::from_iter(flaw.field.split('.')))
}

fn without(table: &Value, keys: &[&str]) -> Map<String, Value> {
    let entries = table.as_object().into_iter().flatten().filter(|(key, _)| !keys.contains(&key.as_str()));
    entries.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn many(list: Field<'_>, templates: &Templates) -> Result<Vec<Body>, InputError> {
    let fields = list.list()?;
    let mut hull_points = 0;
    if !(1..=SPAWNS_MAX).contains(&fields.len()) {
        return Err(list.error(format!("a command spawns from 1 to {SPAWNS_MAX} bodies")));
    }
    let read = |field| {
        let body = body(field, &["template"], templates)?;
        hull_points += body.collider.shape.point_count();
        let too_many = || list.error(format!("one command's hulls may have {HULL_POINTS_MAX} points in all"));
        if hull_points <= HULL_POINTS_MAX { Ok(body) } else { Err(too_many()) }
    };
    fields.into_iter().map(read).collect()
}

fn body(field: Field<'_>, other_keys: &[&str], templates: &Templates) -> Result<Body, InputError> {
    let table = field.table(&[&Collider::KEYS[..], &Motion::KEYS, &["tag"], other_keys].concat())?;
    let template = table.optional("template", |wanted| {
        let name = wanted.text()?;
        let known = templates.keys().map(String::as_str);
        templates
            .get(name)
            .ok_or_else(|| wanted.error(format!("there is no template `{name}`{}", suggestion(name, known))))
    })?;
    let mut merged = template.cloned().unwrap_or_default();
    merged.extend(without(field.value(), other_keys));
    let tag = merged.remove("tag").map_or(Ok(String::new()), |tag| match tag {
        Value::String(tag) if tag.len() <= TAG_BYTES_MAX => Ok(tag),
        _ => Err(field.error(format!("expected text of {TAG_BYTES_MAX} bytes at most")).deeper(&["tag"])),
    })?;
    let merged = Value::Object(merged);
    let body = Body {
        motion: field.parse_in_place(&merged)?,
        collider: field.parse_in_place(&merged)?,
        tag,
        ..Body::default()
    };
    body.check().map_err(|flaw| blame(field, &flaw)).map(|()| body)
}
