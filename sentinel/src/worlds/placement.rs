//! Leases sectors that have no node to the nodes whose links end at this sentinel.

use std::sync::Arc;
use std::time::Duration;

use muster_protocol::NodeId;
use muster_worlds::link::Lease;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::Worlds;
use crate::store::worlds::keys;
use crate::store::worlds::leases::{self, Candidate, Vacancy};

const INTERVAL: Duration = Duration::from_millis(250);
/// With no world running, only one that another sentinel creates or resumes can come unannounced.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// A longer gap between two looks means that nodes may have had nobody to renew with.
const OUTAGE_MIN: Duration = Duration::from_secs(3);
const PRUNE_INTERVAL: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(super) struct Host {
    pub(super) node: NodeId,
    pub(super) slots: u32,
    pub(super) logics: Arc<[String]>,
    pub(super) grants: mpsc::UnboundedSender<Lease>,
}

impl Worlds {
    /// Never ends by itself.
    pub(crate) async fn keep_placing(self: Arc<Self>) {
        let [mut steady_since, mut looked_at, mut pruned_at] = [Instant::now(); 3];
        let mut interval = INTERVAL;
        loop {
            drop(timeout(interval, self.to_place.notified()).await);
            let look = self.scheduler.attempt("look for worlds without a node", self.vacancies());
            let Some(vacancies) = look.await else { continue };
            interval = if vacancies.is_some() { INTERVAL } else { IDLE_INTERVAL };
            let mut vacancies = vacancies.unwrap_or_default();
            if std::mem::replace(&mut looked_at, Instant::now()).elapsed() > OUTAGE_MIN {
                steady_since = looked_at;
            }
            // After an outage, nodes that have ticked on get a whole lease in which to come back.
            let is_steady = steady_since.elapsed() >= self.scheduler.timing.lease;
            vacancies.retain(|vacancy| is_steady || vacancy.lapsed.is_none());
            self.scheduler.attempt("place worlds", self.place(&vacancies)).await;
            if pruned_at.elapsed() > PRUNE_INTERVAL {
                pruned_at = Instant::now();
                self.scheduler.attempt("prune idempotency keys", self.prune_keys()).await;
            }
        }
    }

    /// None if no world is meant to run.
    async fn vacancies(&self) -> anyhow::Result<Option<Vec<Vacancy>>> {
        let mut db = self.scheduler.store.read().await?;
        let are_needed = leases::are_needed(&mut db).await?;
        Ok(if are_needed { Some(leases::vacancies(&mut db).await?) } else { None })
    }

    async fn place(&self, vacancies: &[Vacancy]) -> anyhow::Result<()> {
        let hosts: Vec<_> =
            if vacancies.is_empty() { return Ok(()) } else { self.hosts.lock().values().cloned().collect() };
        let nodes = Vec::from_iter(hosts.iter().map(|host| host.node));
        let candidates = leases::candidates(&mut *self.scheduler.store.read().await?, &nodes).await?;
        let with_host =
            |candidate: Candidate| Some((hosts.iter().find(|host| host.node == candidate.node)?, candidate));
        let mut candidates: Vec<_> = candidates.into_iter().filter_map(with_host).collect();

        for vacancy in vacancies {
            let fit = candidates.iter_mut().filter(|(host, candidate)| may_host(host, candidate, vacancy));
            let best = fit.max_by_key(|(host, candidate)| {
                (candidate.standing.owner == vacancy.owner, u64::from(host.slots) - candidate.hosted)
            });
            let Some((host, candidate)) = best else { continue };
            let mut db = self.scheduler.store.begin().await?;
            let Some(lease) = leases::grant(&mut db, vacancy, host.node, self.scheduler.timing.lease).await?
            else {
                continue;
            };
            db.commit().await?;
            tracing::info!(world = %lease.world, lease.sector, lease.epoch, node = ?host.node, "leased a sector");
            candidate.hosted += 1;
            // If its link has just ended, the lease runs out like any other.
            host.grants.send(lease).unwrap_or_default();
        }
        Ok(())
    }

    async fn prune_keys(&self) -> anyhow::Result<()> {
        let mut db = self.scheduler.store.begin().await?;
        keys::prune_some(&mut db).await?;
        Ok(db.commit().await?)
    }
}

/// A node that let the lease lapse is passed over. If it lives, it renews, or says that it has lost the sector.
fn may_host(host: &Host, Candidate { standing, hosted, .. }: &Candidate, vacancy: &Vacancy) -> bool {
    (standing.owner == vacancy.owner || (standing.is_trusted && standing.shares))
        && !standing.is_quarantined_from(vacancy.owner)
        && *hosted < u64::from(host.slots)
        && vacancy.lapsed != Some(host.node)
        && vacancy.logic.as_ref().is_none_or(|logic| host.logics.contains(logic))
}
