//! A world's bodies on request: from its nodes where they answer, and from Postgres where they do not.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::StreamExt;
use muster_protocol::WorldId;
use muster_worlds::api::{Bodies, BodyState};
use muster_worlds::link::decode;
use muster_worlds::{Entry, Frame, Roster};
use tokio::time::{Instant, timeout_at};

use super::audience::{Item, News};
use super::{Outcome, SectorMessage, Worlds};
use crate::store::tokens::Owner;
use crate::store::worlds::log::{self, Tail};
use crate::store::worlds::views::WorldView;

const FRAME_WAIT: Duration = Duration::from_millis(500);

impl Worlds {
    /// Each body once, with every command that was acknowledged before the call.
    pub(crate) async fn bodies(
        &self,
        owner: Owner,
        id: WorldId,
        only: Option<BTreeSet<u64>>,
        has_detail: bool,
    ) -> Outcome<Bodies> {
        let frames = self.ask_for_frames(&self.view(owner, id).await?).await;
        let live = frames.iter().all(Option::is_some);
        let latest = frames.iter().flatten().map(|frame| frame.tick).max();
        // Frames have no detail, so for that they only bring the checkpoints' motions up to date.
        let (bases, motions) =
            if has_detail { (vec![None; frames.len()], frames) } else { (frames, Vec::new()) };
        let mut rosters = self.rosters(id, (0..).zip(bases).collect()).await?;
        for (roster, frame) in rosters.iter_mut().zip(motions) {
            for (id, motion) in frame.into_iter().flat_map(|frame| frame.bodies) {
                roster.bodies.entry(id).and_modify(|body| body.motion = motion);
            }
        }
        let tick = rosters.iter().map(|roster| roster.tick).chain(latest).max().unwrap_or(0);
        let all = rosters.into_iter().flat_map(|roster| roster.bodies.into_values());
        let wanted = all.filter(|body| only.as_ref().is_none_or(|only| only.contains(&body.id)));
        let trim = |body| {
            if has_detail { body } else { BodyState { collider: None, tag: None, force: None, ..body } }
        };
        let mut bodies: Vec<_> = wanted.map(trim).collect();
        bodies.sort_by_key(|body| body.id);
        Ok(Bodies { tick, live, bodies })
    }

    /// For each sector, one that has all of its log so far, or else the latest that came in time.
    async fn ask_for_frames(&self, WorldView { world, marks }: &WorldView) -> Vec<Option<Frame>> {
        let mut news = self.news(world.id);
        let deadline = Instant::now() + FRAME_WAIT;
        let mut waiting: BTreeSet<u32> =
            (0..).zip(&world.sectors).filter_map(|(index, sector)| sector.node.map(|_| index)).collect();
        let mut frames = vec![None; marks.len()];
        self.tell_sectors(world.id, waiting.iter().copied(), &SectorMessage::Watch(0));
        while !waiting.is_empty()
            && let Ok(Some(News { sector, epoch, item })) = timeout_at(deadline, news.next()).await
        {
            if let Item::Frame(frame) = item
                && waiting.contains(&sector)
                && epoch >= world.sectors[sector as usize].epoch
                && let Some(frame) = decode::<Frame>(&frame)
            {
                if frame.applied >= marks[sector as usize].logged {
                    waiting.remove(&sector);
                } else {
                    self.tell_sectors(world.id, [sector], &SectorMessage::Watch(0));
                }
                frames[sector as usize] = Some(frame);
            }
        }
        frames
    }

    /// Brings these sectors to one moment of the logs, each from its frame or else from its checkpoint.
    pub(super) async fn rosters(
        &self,
        id: WorldId,
        frames: BTreeMap<u32, Option<Frame>>,
    ) -> anyhow::Result<Vec<Roster>> {
        let known = frames.iter().map(|(&sector, frame)| (sector, frame.as_ref().map(|frame| frame.applied)));
        let known = BTreeMap::from_iter(known);
        let tails = log::tails(&mut *self.store.read().await?, id, &known).await?;
        let rosters =
            frames.into_iter().zip(tails).map(|((sector, frame), tail)| catch_up(sector, frame, tail));
        tokio::task::spawn_blocking(|| rosters.collect::<Result<_, _>>()).await?.map_err(anyhow::Error::msg)
    }
}

fn catch_up(sector: u32, frame: Option<Frame>, tail: Tail) -> Result<Roster, String> {
    let mut roster = match frame.filter(|_| !tail.follows_checkpoint) {
        Some(frame) => Roster::of_frame(sector, &frame),
        None => Roster::of_checkpoint(sector, tail.checkpoint_tick as u64, tail.portable.as_deref())?,
    };
    for json in &tail.entries {
        roster.apply(Entry::from_json(json)?);
    }
    Ok(roster)
}
