//! Leases sectors that have no node to the nodes whose links end at this sentinel.
//!
//! A node opens its link only when it is summoned, so that a large fleet need not hold two connections each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use muster_protocol::NodeId;
use tokio::time::{Instant, timeout};

use super::{Host, Worlds};
use crate::attempt::attempt;
use crate::scheduler::Announcer;
use crate::store::worlds::keys;
use crate::store::worlds::leases::{self, Candidate, Summons, Vacancy};

const INTERVAL: Duration = Duration::from_millis(250);
/// With no world running, only one that another sentinel creates or resumes can come unannounced.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// A longer gap between two looks means that nodes may have had nobody to renew with.
const OUTAGE_MIN: Duration = Duration::from_secs(3);
const PRUNE_INTERVAL: Duration = Duration::from_secs(4);
/// How many nodes are summoned besides one for each vacancy, in case some do not come.
const SPARE_NODES: usize = 8;
const SUMMONS_LENGTH: Duration = Duration::from_secs(10);
/// Without this wait, the first node to come would get every sector.
const GATHERING_MAX: Duration = Duration::from_secs(1);

impl Worlds {
    /// Never ends by itself.
    pub(crate) async fn keep_placing(self: Arc<Self>, announcer: Arc<Announcer>) {
        let [mut steady_since, mut looked_at, mut pruned_at] = [Instant::now(); 3];
        let mut interval = INTERVAL;
        loop {
            drop(timeout(interval, self.to_place.notified()).await);
            let look = attempt("look for worlds without a node", self.vacancies());
            let Some(vacancies) = look.await else { continue };
            interval = if vacancies.is_some() { INTERVAL } else { IDLE_INTERVAL };
            let mut vacancies = vacancies.unwrap_or_default();
            if std::mem::replace(&mut looked_at, Instant::now()).elapsed() > OUTAGE_MIN {
                steady_since = looked_at;
            }
            // After an outage, nodes that have ticked on get a whole lease in which to come back.
            let is_steady = steady_since.elapsed() >= self.timing.lease;
            vacancies.retain(|vacancy| is_steady || vacancy.lapsed.is_none());
            attempt("summon nodes", self.summon(&vacancies, &announcer)).await;
            attempt("place worlds", self.place(&vacancies)).await;
            if pruned_at.elapsed() > PRUNE_INTERVAL {
                pruned_at = Instant::now();
                attempt("prune idempotency keys", self.store.write(async |db| keys::prune_some(db).await))
                    .await;
            }
        }
    }

    /// None if no world is meant to run.
    async fn vacancies(&self) -> anyhow::Result<Option<Vec<Vacancy>>> {
        let mut db = self.store.read().await?;
        let are_needed = leases::are_needed(&mut db).await?;
        Ok(if are_needed { Some(leases::vacancies(&mut db).await?) } else { None })
    }

    async fn summon(&self, vacancies: &[Vacancy], announcer: &Announcer) -> sqlx::Result<()> {
        let mut by_need: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for vacancy in vacancies {
            by_need.entry((vacancy.owner, vacancy.logic.as_deref())).or_default().push(vacancy);
        }
        let mut awaited = BTreeSet::new();
        for ((owner, logic), alike) in by_need {
            let summons = Summons {
                owner,
                logic,
                except: alike.iter().filter_map(|vacancy| vacancy.lapsed).collect(),
                count: alike.len() + SPARE_NODES,
                length: SUMMONS_LENGTH,
            };
            awaited.extend(self.store.write(async |db| leases::summon(db, summons).await).await?);
        }
        awaited.iter().for_each(|&node| announcer.push_poll(node));
        drop(timeout(GATHERING_MAX, self.until_linked(awaited)).await);
        Ok(())
    }

    async fn until_linked(&self, nodes: BTreeSet<NodeId>) {
        let linked = || BTreeSet::from_iter(self.hosts.lock().values().map(|host| host.node));
        while !nodes.is_subset(&linked()) {
            self.to_place.notified().await;
        }
    }

    async fn place(&self, vacancies: &[Vacancy]) -> anyhow::Result<()> {
        let hosts: Vec<_> =
            if vacancies.is_empty() { return Ok(()) } else { self.hosts.lock().values().cloned().collect() };
        let nodes = Vec::from_iter(hosts.iter().map(|host| host.node));
        let candidates = leases::candidates(&mut *self.store.read().await?, &nodes).await?;
        let with_host =
            |candidate: Candidate| Some((hosts.iter().find(|host| host.node == candidate.node)?, candidate));
        let mut candidates: Vec<_> = candidates.into_iter().filter_map(with_host).collect();

        for vacancy in vacancies {
            let fit = candidates.iter_mut().filter(|(host, candidate)| may_host(host, candidate, vacancy));
            let best = fit.max_by_key(|(host, candidate)| {
                (candidate.trust.owner == vacancy.owner, u64::from(host.slots) - candidate.hosted)
            });
            let Some((host, candidate)) = best else { continue };
            let mut db = self.store.begin().await?;
            let Some(lease) = leases::grant(&mut db, vacancy, host.node, self.timing.lease).await? else {
                continue;
            };
            db.commit().await?;
            tracing::info!(world = %lease.world, lease.sector, lease.epoch, node = ?host.node, "leased a sector");
            candidate.hosted += 1;
            let has_just_left = host.grants.send(lease).is_err();
            if has_just_left {
                self.store.write(async |db| leases::release(db, lease, host.node).await).await?;
            }
        }
        Ok(())
    }
}

/// A node that let the lease lapse is passed over. If it lives, it renews, or says that it has lost the sector.
fn may_host(host: &Host, Candidate { trust, hosted, .. }: &Candidate, vacancy: &Vacancy) -> bool {
    (trust.owner == vacancy.owner || (trust.is_trusted && trust.shares))
        && !trust.is_quarantined_from(vacancy.owner)
        && *hosted < u64::from(host.slots)
        && vacancy.lapsed != Some(host.node)
        && vacancy.logic.as_ref().is_none_or(|logic| host.logics.contains(logic))
}
