//! A simulated machine, around the real state machine of a node.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use muster_beacon::{Channel, Subscription};
use muster_node_core::{Machine, Settings};
use muster_protocol::{ClaimId, NodeId, NodeKey};

use super::cluster::Cluster;
use crate::support::all_features;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Sound,
    /// It fails chunks for as long as faults last.
    Broken,
    Stranger,
    /// A stranger, half of whose reports are wrong.
    Liar,
    /// It states no features.
    Outdated,
}

pub(super) struct Node {
    pub(super) id: NodeId,
    pub(super) kind: Kind,
    pub(super) iteration_time: Duration,
    pub(super) pushes: Subscription,
    /// Counts its restarts.
    pub(super) life: u64,
    /// Nothing reaches it before this.
    pub(super) frozen_until: Duration,
    pub(super) memory: Memory,
    settings: Settings,
}

/// All that a crash loses.
pub(super) struct Memory {
    pub(super) machine: Machine,
    pub(super) wake_at: Duration,
    /// The numbers of the calls that have had no answer.
    pub(super) awaited: BTreeSet<u64>,
    /// When each began.
    pub(super) running: BTreeMap<ClaimId, Duration>,
}

impl Node {
    pub(super) async fn enrol(
        cluster: &mut Cluster,
        kind: Kind,
        iteration_time: Duration,
        random: &mut fastrand::Rng,
    ) -> Self {
        let settings = Settings {
            key: NodeKey::from_seed(&std::array::from_fn(|_| random.u8(..))),
            enrolment: None,
            slots: random.u32(1..3),
            share: true,
            audit_only: false,
            engine_versions: vec!["formula/1".to_owned()],
            features: if kind == Kind::Outdated { Vec::new() } else { all_features() },
            seed: random.u64(..),
            drain_limit: Duration::from_secs(1),
        };
        let id = settings.key.id();
        let name = format!("{kind:?}").to_lowercase();
        let owner = if matches!(kind, Kind::Stranger | Kind::Liar) { "stranger" } else { "admin" };
        let sql = "INSERT INTO muster.nodes (id, name, owner_id) SELECT $1, $2, id FROM muster.owners WHERE name = $3";
        sqlx::query(sql).bind(id).bind(name).bind(owner).execute(&mut cluster.db).await.unwrap();
        let pushes = cluster.beacon.subscribe(&Channel::of_node(id));
        let memory = Memory::new(&settings);
        Self { id, kind, iteration_time, pushes, life: 0, frozen_until: Duration::ZERO, memory, settings }
    }

    pub(super) fn crash(&mut self, back_at: Duration) {
        self.memory = Memory::new(&self.settings);
        self.frozen_until = back_at;
        self.life += 1;
    }
}

impl Memory {
    fn new(settings: &Settings) -> Self {
        let machine = Machine::new(settings.clone());
        Self { machine, wake_at: Duration::ZERO, awaited: BTreeSet::new(), running: BTreeMap::new() }
    }
}
