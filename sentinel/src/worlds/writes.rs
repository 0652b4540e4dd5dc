//! What a node writes: hand-offs, checkpoints and failures. Each is fenced by its lease, in its own commit.

use std::collections::BTreeMap;

use muster_worlds::link::{Census, Lease, Notice, Offer, Report};
use muster_worlds::{BODIES_MAX, Body, Checkpoint, Entry, SectorInfo};
use tokio::sync::mpsc;

use super::SectorMessage;
use super::held_lease::{HeldLease, tidy};
use crate::attempt::attempt;
use crate::store::Db;
use crate::store::worlds::{self, LockedWorld, bodies, checkpoints, leases, log};

/// Keeps ticks exact in JSON.
const TICK_MAX: u64 = 1 << 53;

impl HeldLease {
    /// Ends when the node has no more to say.
    pub(super) async fn keep_writing(&self, mut reports: mpsc::Receiver<Report>) {
        while let Some(report) = reports.recv().await {
            match report {
                Report::Offer(offer) => {
                    attempt("hand bodies off", self.hand_off(offer)).await;
                }
                Report::Checkpoint { checkpoint, census, is_last } => {
                    attempt("store a checkpoint", self.store(&checkpoint, census)).await;
                    if is_last {
                        return;
                    }
                }
                Report::Failed(reason) => {
                    attempt("pause a world that failed", self.fail(&tidy(&reason))).await;
                    return;
                }
                _ => {}
            }
        }
    }

    /// Locks the world. None if this node may no longer write, or if what it has `applied` is out of the log's reach.
    async fn fence(&self, db: &mut Db, applied: Option<u64>) -> anyhow::Result<Option<LockedWorld>> {
        let Lease { world, sector, epoch } = self.lease;
        let locked = worlds::lock(db, world).await?;
        if !leases::is_held(db, self.lease, self.caller.node).await? {
            tracing::info!(%world, sector, epoch, node = ?self.caller.node, "refused a late write");
            return Ok(None);
        }
        let Some(applied) = applied else { return Ok(locked) };
        Ok(if log::reaches_back(db, self.place(applied)).await? { locked } else { None })
    }

    async fn hand_off(&self, Offer { applied, bodies: offered }: Offer) -> anyhow::Result<()> {
        let Lease { world, sector, .. } = self.lease;
        anyhow::ensure!(offered.len() <= Offer::BODIES_MAX, "a node offered too many at once");
        let mut db = self.worlds.store.begin().await?;
        let Some(locked) = self.fence(&mut db, Some(applied)).await? else { return Ok(()) };
        let mut offered = BTreeMap::from_iter(offered.into_iter().map(|body| (body.id, body)));
        let held =
            bodies::held(&mut db, self.place(applied), &Vec::from_iter(offered.keys().copied())).await?;

        let mut arrivals = BTreeMap::<u32, Vec<Body>>::new();
        for body in held
            .iter()
            .filter_map(|id| offered.remove(id))
            .filter(|body| !body.is_copy && body.check().is_ok())
        {
            arrivals.entry(locked.plan.cuts.sector_of(body.motion.position)).or_default().push(body);
        }
        arrivals.remove(&sector);
        let neighbours = Vec::from_iter(arrivals.keys().copied());
        let mut released = Vec::new();
        let mut position = 0;
        for (to, arriving) in arrivals {
            let ids = Vec::from_iter(arriving.iter().map(|body| body.id));
            // Commands that came while the offer was on its way are not in it, so they follow the bodies.
            let mut entries = vec![(&Entry::Add(arriving)).into()];
            entries.extend(log::steering(&mut db, self.place(applied), &ids).await?);
            let arrival = log::append(&mut db, world, to, &entries).await?.last;
            bodies::settle(&mut db, arrival, &ids).await?;
            released.extend(ids);
        }
        if !released.is_empty() {
            let entry = (&Entry::Release(released)).into();
            position = log::append(&mut db, world, sector, &[entry]).await?.last.position;
        }
        db.commit().await?;
        self.worlds.tell_sectors(world, neighbours.into_iter().chain([sector]), &SectorMessage::Logged);
        self.tell(Notice::OfferClosed(position)).await;
        Ok(())
    }

    async fn store(
        &self,
        checkpoint: &Checkpoint,
        Census { turn, mut born, gone }: Census,
    ) -> anyhow::Result<()> {
        let Lease { world, sector, .. } = self.lease;
        let applied = checkpoint.applied;
        anyhow::ensure!(checkpoint.tick < TICK_MAX, "a node sent a tick that no world reaches");
        let mut db = self.worlds.store.begin().await?;
        // Before the world's lock, so that commands do not wait for megabytes. A late one is rolled back.
        checkpoints::put(&mut db, self.lease, checkpoint, self.caller.is_trusted).await?;
        let Some(mut locked) = self.fence(&mut db, Some(applied)).await? else { return Ok(()) };
        log::trim(&mut db, self.place(applied)).await?;
        if !born.is_empty() || !gone.is_empty() {
            let gone = bodies::held(&mut db, self.place(applied), &gone).await?;
            bodies::delete(&mut db, world, &gone).await?;
            locked.body_count -= gone.len() as u64;
            let own_ids = SectorInfo::new(world, sector).own_ids;
            born.retain(|(id, _)| own_ids.contains(id));
            born.truncate((2 * BODIES_MAX).saturating_sub(locked.body_count) as usize);
            locked.body_count += bodies::insert(&mut db, self.place(applied), &born).await?;
            worlds::save(&mut db, &locked).await?;
        }
        db.commit().await?;
        self.tell(Notice::Saved(turn)).await;
        Ok(())
    }

    /// Another node would most likely fail in the same way, so the world waits for its owner.
    async fn fail(&self, reason: &str) -> anyhow::Result<()> {
        let mut db = self.worlds.store.begin().await?;
        if self.fence(&mut db, None).await?.is_some() {
            worlds::set_paused(&mut db, self.lease.world, true, Some(reason)).await?;
        }
        Ok(db.commit().await?)
    }
}
