//! Turns a command into entries in the logs of the sectors that it is for.

use std::collections::{BTreeMap, BTreeSet};

use muster_engine::physics::{BodyKind, Joint};
use muster_protocol::{Hash, WorldId};
use muster_worlds::api::Stored;
use muster_worlds::{BODIES_MAX, Body, Command, Entry, JOINTS_MAX, TEMPLATES_MAX, Templates};
use serde_json::Value;

use super::{KEY_REUSED, Outcome, SectorMessage, Worlds, no_world};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::tokens::Owner;
use crate::store::worlds::bodies::{self, Place};
use crate::store::worlds::{self, LockedWorld, LogPlace, keys, log, templates};

/// What a sector's log may hold beyond its checkpoint, and what one command may add to all logs.
const BACKLOG_BYTES_MAX: u64 = 64 << 20;

impl Worlds {
    /// Answers after the commit.
    pub(crate) async fn command(
        &self,
        owner: Owner,
        id: WorldId,
        key: Option<&str>,
        tree: Value,
    ) -> Outcome<Stored> {
        let known = self.templates(owner, id, Some(&Command::template_names(&tree))).await?;
        let is_large = tree.get("bodies").is_some();
        let read = move || (Command::read(&tree, &known), Hash::of(tree.to_string().as_bytes()));
        let (command, request) = if is_large { tokio::task::spawn_blocking(read).await? } else { read() };
        let command = command.map_err(|error| Refusal::BadCommand(error.into()))?;

        let mut db = self.store.begin().await?;
        let mut writer = LogWriter::open(&mut db, id).await?;
        if let Some(key) = key
            && let Some(first) = keys::find(writer.db, id, key).await?
        {
            return if first.request == request { Ok(first.answer) } else { Err(KEY_REUSED) };
        }
        let answered = keys::Answered { request, answer: writer.record(command).await? };
        let sectors = writer.close().await?;
        if let Some(key) = key {
            keys::insert(&mut db, id, key, &answered).await?;
        }
        db.commit().await?;
        self.tell_sectors(id, sectors, &SectorMessage::Logged);
        Ok(answered.answer)
    }

    /// Those with these names, or all.
    pub(crate) async fn templates(
        &self,
        owner: Owner,
        id: WorldId,
        names: Option<&[&str]>,
    ) -> Outcome<Templates> {
        let mut db = self.store.read().await?;
        if !worlds::exists(&mut db, id, owner.scope()).await? {
            return Err(no_world(id));
        }
        Ok(if names == Some(&[]) { Templates::new() } else { templates::get(&mut db, id, names).await? })
    }
}

/// Writes commands to a world's logs, under its lock.
pub(super) struct LogWriter<'a> {
    db: &'a mut Db,
    world: LockedWorld,
    /// The sectors whose logs have grown.
    written: BTreeSet<u32>,
    written_bytes: u64,
}

impl<'a> LogWriter<'a> {
    pub(super) async fn open(db: &'a mut Db, id: WorldId) -> Outcome<Self> {
        let world = worlds::lock(db, id).await?.ok_or_else(|| no_world(id))?;
        Ok(Self { db, world, written: BTreeSet::new(), written_bytes: 0 })
    }

    /// Gives the sectors to tell after the commit.
    pub(super) async fn close(self) -> Outcome<BTreeSet<u32>> {
        worlds::save(self.db, &self.world).await?;
        Ok(self.written)
    }

    pub(super) async fn record(&mut self, command: Command) -> Outcome<Stored> {
        let world = self.world.id;
        match command {
            Command::Spawn(bodies) => return self.spawn(bodies).await,
            Command::Join(joint) => return self.join(joint).await,
            Command::Steer(id, steering) => {
                let place = self.find(id).await?;
                if let Some(objection) = steering.objection(place.kind) {
                    return Err(Refusal::Conflict(format!("body {id}: {objection}")));
                }
                self.write_where(place, &Entry::Steer(id, steering)).await?;
            }
            Command::Remove(id) => {
                let place = self.find(id).await?;
                bodies::delete(self.db, world, &[id]).await?;
                self.world.body_count -= 1;
                self.write_where(place, &Entry::Remove(id)).await?;
            }
            Command::Unjoin(id) => {
                let sector = bodies::delete_joint(self.db, world, id).await?;
                let sector = sector.ok_or_else(|| Refusal::NotFound(format!("there is no joint {id}")))?;
                self.write(sector, &Entry::Unjoin(id)).await?;
            }
            Command::Template(name, body) => {
                within(templates::put(self.db, world, &name, &body).await?, TEMPLATES_MAX, "templates")?;
            }
        }
        Ok(Stored::default())
    }

    async fn spawn(&mut self, new: Vec<Body>) -> Outcome<Stored> {
        let LockedWorld { plan, last_id, body_count, .. } = &mut self.world;
        let ids = Vec::from_iter(*last_id + 1..=*last_id + new.len() as u64);
        *last_id += new.len() as u64;
        *body_count += new.len() as u64;
        within(*body_count, BODIES_MAX, "bodies")?;

        let mut by_sector = BTreeMap::<u32, Vec<Body>>::new();
        let mut fixed = Vec::new();
        for (body, &id) in new.into_iter().zip(&ids) {
            let sector = plan.cuts.sector_of(body.motion.position);
            let body = Body { id, ..body };
            fixed.extend(body.is_fixed().then(|| (sector, Body { is_copy: true, ..body.clone() })));
            by_sector.entry(sector).or_default().push(body);
        }
        for sector in 0..plan.cuts.sector_count() {
            let mut added = by_sector.remove(&sector).unwrap_or_default();
            let kinds = Vec::from_iter(added.iter().map(|body| (body.id, body.collider.body_kind())));
            added.extend(fixed.iter().filter(|(home, _)| *home != sector).map(|(_, copy)| copy.clone()));
            if !added.is_empty() {
                let arrival = self.write(sector, &Entry::Add(added)).await?;
                bodies::insert(self.db, arrival, &kinds).await?;
            }
        }
        Ok(Stored { id: ids.first().copied(), ids })
    }

    async fn join(&mut self, joint: Box<Joint>) -> Outcome<Stored> {
        let mut ends = Vec::new();
        for end in [joint.body].into_iter().chain(joint.to) {
            ends.push((end.0, self.find(end.0).await?));
        }
        ends.retain(|(_, place)| place.kind != BodyKind::Fixed);
        let refuse = |reason: &str| Refusal::Conflict(reason.to_owned());
        let dynamic = ends.iter().find(|(_, place)| place.kind == BodyKind::Dynamic);
        let sector = dynamic.ok_or_else(|| refuse("one of a joint's bodies must be dynamic"))?.1.sector;
        if ends.iter().any(|(_, place)| place.sector != sector) {
            return Err(refuse("a joint cannot hold bodies that are in different sectors"));
        }
        self.world.last_id += 1;
        let LockedWorld { id: world, last_id: id, .. } = self.world;
        within(bodies::insert_joint(self.db, world, sector, id, &joint).await?, JOINTS_MAX, "joints")?;
        let joined = self.write(sector, &Entry::Join(id, joint)).await?;
        // An offer of these bodies that is under way was made without the joint, and will be refused.
        bodies::settle(self.db, joined, &Vec::from_iter(ends.iter().map(|&(id, _)| id))).await?;
        Ok(Stored { id: Some(id), ..Stored::default() })
    }

    async fn find(&mut self, id: u64) -> Outcome<Place> {
        bodies::find(self.db, self.world.id, id)
            .await?
            .ok_or_else(|| Refusal::NotFound(format!("there is no body {id}")))
    }

    /// A fixed body is in every sector.
    async fn write_where(&mut self, place: Place, entry: &Entry) -> Outcome<()> {
        let all = 0..self.world.plan.cuts.sector_count();
        for sector in if place.kind == BodyKind::Fixed { all } else { place.sector..place.sector + 1 } {
            self.write(sector, entry).await?;
        }
        Ok(())
    }

    async fn write(&mut self, sector: u32, entry: &Entry) -> Outcome<LogPlace> {
        let entry = log::EncodedEntry::from(entry);
        self.written_bytes += entry.json.len() as u64;
        let appended = log::append(self.db, self.world.id, sector, &[entry]).await?;
        self.written.insert(sector);
        if appended.backlog_bytes.max(self.written_bytes) > BACKLOG_BYTES_MAX {
            let limit = BACKLOG_BYTES_MAX >> 20;
            let rule =
                format!("a world may have {limit} MiB of commands that no node has saved yet; let it run");
            return Err(Refusal::OverQuota(rule));
        }
        Ok(appended.last)
    }
}

fn within(count: u64, limit: u64, what: &str) -> Outcome<()> {
    if count <= limit {
        Ok(())
    } else {
        Err(Refusal::Conflict(format!("a world may have {limit} {what} at most")))
    }
}
