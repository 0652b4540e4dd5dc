//! Reads the `[model]` table of a physics job.

use muster_engine_core::{Field, InputError, ModelSetup, Table, suggestion};

use super::parts::{Layout, Length, Motion, Push};
use super::varying::{Reader, Varying};
use super::{Group, Scene, readings};
use crate::{BodyKind, Collider, Joint, STEPS_PER_SECOND, Settings};

const BODIES_MAX: u64 = 10_000;
/// For each of the tables of named things.
const ENTRIES_MAX: usize = 256;
/// Bounds the time of one iteration, before it is known how fine its steps will be.
const BODY_STEPS_MAX: f64 = 1e8;
const SECTIONS: [&str; 6] = ["kind", "templates", "bodies", "grids", "joints", "pushes"];

impl Scene {
    pub(super) fn read(setup: &mut ModelSetup<'_, '_>) -> Result<Self, InputError> {
        let root = setup.table.table(&[&SECTIONS[..], &Settings::KEYS, &Length::KEYS].concat())?;
        let table = setup.table;
        let mut reader = Reader { setup, quantities: Vec::new() };
        let mut scene = Self {
            settings: reader.read(&[table], &Settings::KEYS)?,
            length: reader.read(&[table], &Length::KEYS)?,
            groups: groups(root, &mut reader)?,
            joints: Vec::new(),
            pushes: Vec::new(),
            quantities: Vec::new(),
            outputs: Vec::new(),
        };
        if scene.groups.is_empty() {
            return Err(table.error("a scene needs a body, as in `[model.bodies.ball]`"));
        }
        if !scene.length.is_drawn("duration")
            && let Err(reason) = scene.check_duration(scene.length.sample.duration)
        {
            return Err(root.require("duration")?.error(reason));
        }
        for (name, field) in entries(root, "joints")? {
            scene.check_ends(field.table(&Joint::<String>::KEYS)?)?;
            scene
                .joints
                .push((name.to_owned(), reader.read::<Joint<String>>(&[field], &Joint::<String>::KEYS)?));
        }
        for (name, field) in entries(root, "pushes")? {
            let body = field.table(&Push::KEYS)?.require("body")?;
            let push: Varying<Push> = reader.read(&[field], &Push::KEYS)?;
            let Push { force, torque, impulse, torque_impulse, .. } = push.sample;
            match scene.find(body)?.collider.sample.body_kind() {
                BodyKind::Fixed => {
                    return Err(
                        body.error("a fixed body cannot be pushed; make it kinematic, and set its velocity")
                    );
                }
                BodyKind::Kinematic if force.or(torque).or(impulse).or(torque_impulse).is_some() => {
                    return Err(body.error("a kinematic body feels no force or impulse; set its velocity"));
                }
                _ => scene.pushes.push((name.to_owned(), push)),
            }
        }
        scene.outputs = readings::names(&scene.groups);
        let Reader { setup, quantities } = reader;
        if let Some(taken) = setup.input_names.iter().find(|name| scene.outputs.contains(name)) {
            return Err(setup
                .table
                .error(format!("`{taken}` is both an input and something that the scene measures")));
        }
        Ok(Self { quantities, ..scene })
    }

    pub(super) fn check_duration(&self, secs: f64) -> Result<(), String> {
        let bodies = self.groups.last().map_or(0, |group| group.members.end);
        if bodies as f64 * secs * f64::from(STEPS_PER_SECOND) <= BODY_STEPS_MAX {
            return Ok(());
        }
        Err(format!("bodies times steps may be {BODY_STEPS_MAX} at most, at 60 steps a second"))
    }

    pub(super) fn group(&self, name: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.name == name)
    }

    fn find(&self, field: Field<'_>) -> Result<&Group, InputError> {
        let name = field.text()?;
        let known = self.groups.iter().map(|group| group.name.as_str());
        self.group(name)
            .ok_or_else(|| field.error(format!("there is no body `{name}`{}", suggestion(name, known))))
    }

    fn check_ends(&self, joint: Table<'_>) -> Result<(), InputError> {
        let body = joint.require("body")?;
        let mut can_move = false;
        for end in [body].into_iter().chain(joint.get("to")) {
            let group = self.find(end)?;
            if group.grid.is_some() {
                return Err(end.error("a joint holds single bodies, and this is a grid"));
            }
            can_move |= group.collider.sample.body_kind() == BodyKind::Dynamic;
        }
        if can_move { Ok(()) } else { Err(body.error("one of a joint's bodies must be dynamic")) }
    }
}

fn entries<'a>(root: Table<'a>, key: &str) -> Result<std::vec::IntoIter<(&'a str, Field<'a>)>, InputError> {
    let entries = root.entries_of(key)?;
    if entries.len() > ENTRIES_MAX {
        return Err(root.require(key)?.error(format!("a scene may have {ENTRIES_MAX} of these at most")));
    }
    Ok(entries)
}

fn groups(root: Table<'_>, reader: &mut Reader<'_, '_, '_>) -> Result<Vec<Group>, InputError> {
    let body_keys = [&Collider::KEYS[..], &Motion::KEYS].concat();
    let templates: Vec<_> = entries(root, "templates")?.collect();
    for (_, template) in &templates {
        template.table(&body_keys)?;
        let mut trial = Reader { setup: &mut *reader.setup, quantities: Vec::new() };
        trial.read::<Collider>(&[*template], &Collider::KEYS)?;
        trial.read::<Motion>(&[*template], &Motion::KEYS)?;
    }

    let mut groups: Vec<Group> = Vec::new();
    let bodies = entries(root, "bodies")?.map(|body| (body, false));
    for ((name, field), is_grid) in bodies.chain(entries(root, "grids")?.map(|grid| (grid, true))) {
        let is_word =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_word || name.len() > 64 || groups.iter().any(|group| group.name == name) {
            return Err(field.error("a body or a grid needs a name of its own: up to 64 letters, digits and `_`, starting with a letter"));
        }
        let table = field
            .table(&[&body_keys[..], &["template"], if is_grid { &Layout::KEYS } else { &[] }].concat())?;
        let template = table.optional("template", |wanted| {
            let name = wanted.text()?;
            let known = templates.iter().map(|(name, _)| *name);
            let found = templates.iter().find(|(known, _)| *known == name).map(|(_, template)| *template);
            found.ok_or_else(|| {
                wanted.error(format!("there is no template `{name}`{}", suggestion(name, known)))
            })
        })?;
        let layers: Vec<_> = template.into_iter().chain([field]).collect();
        let grid: Option<Varying<Layout>> =
            is_grid.then(|| reader.read(&[field], &Layout::KEYS)).transpose()?;
        let first = groups.last().map_or(0, |group| group.members.end);
        let members =
            first..first + grid.as_ref().map_or(1, |grid| grid.sample.count.map(u64::from).iter().product());
        if members.end > BODIES_MAX {
            return Err(field.error(format!("a scene may have {BODIES_MAX} bodies at most")));
        }
        let collider = reader.read(&layers, &Collider::KEYS)?;
        let motion = reader.read(&layers, &Motion::KEYS)?;
        let mesh_hash = mesh_file(&layers).map(|file| reader.setup.attach(file)).transpose()?;
        groups.push(Group { name: name.to_owned(), collider, motion, grid, members, mesh_hash });
    }
    Ok(groups)
}

fn mesh_file<'a>(layers: &[Field<'a>]) -> Option<Field<'a>> {
    let child = |field: Field<'a>, key: &str| field.open_table().ok()?.get(key);
    let shape = layers.iter().rev().find_map(|layer| child(*layer, "shape"))?;
    child(child(shape, "mesh")?, "file")
}
