//! Keeps a world's [`Audience`] supplied, from its nodes and from Postgres, while it has viewers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use muster_protocol::WorldId;
use muster_worlds::Roster;
use muster_worlds::api::World;
use tokio::time::{Instant, timeout};

use super::audience::{Audience, News, Viewer};
use super::lifecycle::explain;
use super::{SectorMessage, Worlds};
use crate::attempt::attempt;
use crate::store::worlds::views;

/// For asking nodes for frames, and Postgres for the world's status.
const INTERVAL: Duration = Duration::from_millis(250);

impl Worlds {
    pub(crate) fn add_viewer(self: &Arc<Self>, world: World, rate: u32) -> Viewer {
        let mut audiences = self.audiences.lock();
        let audience = audiences.entry(world.id).or_insert_with(|| {
            let audience = Arc::new(Audience::new(world.clone()));
            tokio::spawn(self.clone().supply(audience.clone(), self.news(world.id), world));
            audience
        });
        audience.add(rate)
    }

    async fn supply(self: Arc<Self>, audience: Arc<Audience>, news: impl Stream<Item = News>, world: World) {
        let follow = async {
            while attempt("show a world", self.refresh(world.id, &audience)).await != Some(false) {
                tokio::time::sleep(INTERVAL).await;
            }
            self.audiences.lock().remove(&world.id);
        };
        tokio::select! {
            () = news.for_each(async |news| audience.take(news)) => {}
            () = self.keep_asking(&world, &audience) => {}
            () = follow => {}
        }
    }

    /// Ends when the last viewer has gone.
    async fn keep_asking(&self, world: &World, audience: &Audience) {
        loop {
            let has_newcomer = timeout(INTERVAL, audience.arrivals.notified()).await.is_ok();
            let mut audiences = self.audiences.lock();
            let Some(rate) = audience.highest_rate() else { return drop(audiences.remove(&world.id)) };
            drop(audiences);
            for wanted in [rate].into_iter().chain(has_newcomer.then_some(0)).filter(|_| rate > 0) {
                self.tell_sectors(world.id, 0..world.sectors.len() as u32, &SectorMessage::Watch(wanted));
            }
        }
    }

    /// Says whether the world is still there.
    async fn refresh(&self, id: WorldId, audience: &Audience) -> anyhow::Result<bool> {
        let Some(view) = views::one(&mut *self.store.read().await?, None, id).await? else {
            return Ok(false);
        };
        let silent = audience.silent_sectors(&view);
        let marks = view.marks.clone();
        audience.announce(explain(view));
        if !silent.is_empty() && audience.highest_rate() > Some(0) {
            let asked_at = Instant::now();
            let rosters = self.rosters(id, silent.iter().map(|&sector| (sector, None)).collect()).await?;
            let frames = silent.into_iter().zip(rosters.iter().map(Roster::frame));
            audience.show_stored(frames.collect(), &marks, asked_at);
        }
        Ok(true)
    }
}
