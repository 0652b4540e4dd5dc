//! The HTTP API. Handlers parse, authorize, call the scheduler or the store, and reply.

mod artifacts;
mod audits;
mod auth;
mod diff;
mod enrol;
mod error;
mod extract;
mod fleet;
mod grants;
mod health;
mod jobs;
pub(crate) mod links;
pub(crate) mod portal;
mod queues;
mod quote;
mod receipts;
pub(crate) mod routes;
mod search;
mod sources;
mod spooled;
mod streams;
mod teams;
mod tokens;
mod users;
mod waiting;
mod watch;
mod webhooks;
mod work;
#[cfg(feature = "physics")]
mod worlds;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use muster_beacon::Beacon;
use muster_protocol::{DeploymentId, Hash, JobId, NodeId, OwnerId};
use muster_sentinel_core::Timing;
use tokio_util::sync::CancellationToken;

use self::queues::Queues;
use self::streams::Streams;
use crate::attempt::attempt;
use crate::limits::Rate;
use crate::scheduler::{Announcer, Intents, Planners, Results, Settler};
use crate::store::{Store, deployment};
use crate::{Clock, Config, Files, Limits};

/// Requests a second, for one read-only link.
const LINK_RATE: NonZeroU32 = NonZeroU32::new(100).unwrap();
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);

/// What handlers share.
pub(crate) type Api = Arc<ApiState>;

pub(crate) struct ApiState {
    pub(crate) store: Store,
    pub(crate) beacon: Arc<Beacon>,
    pub(crate) clock: Arc<Clock>,
    intents: Arc<Intents>,
    pub(crate) planners: Arc<Planners>,
    pub(crate) files: Arc<Files>,
    results: Arc<Results>,
    pub(crate) announcer: Arc<Announcer>,
    settler: Arc<Settler>,
    #[cfg(feature = "physics")]
    pub(crate) worlds: Arc<crate::worlds::Worlds>,
    pub(crate) deployment: DeploymentId,
    pub(crate) timing: Timing,
    pub(crate) is_listening: Arc<AtomicBool>,
    pub(crate) stopping: CancellationToken,
    /// Of the sentinel's own certificate, for the tokens that it makes.
    fingerprint: Option<Hash>,
    limits: Limits,
    burst_policy: Option<crate::burst::Policy>,
    streams: Arc<Streams>,
    queues: Queues,
    user_rate: Rate<OwnerId>,
    node_rate: Rate<NodeId>,
    link_rate: Rate<JobId>,
}

impl ApiState {
    pub(crate) async fn new(store: Store, beacon: Arc<Beacon>, config: &Config) -> anyhow::Result<Api> {
        let timing = Timing::new(config.lease);
        let deployment = deployment::id(&mut *store.read().await?).await?;
        let clock = Arc::new(Clock::new(&store).await?);
        let intents = Arc::new(Intents::new(store.clone()));
        let announcer = Arc::new(Announcer::new(beacon.clone(), clock.clone()));
        let planners = Arc::new(Planners::new(store.clone(), intents.clone()));
        let stopping = CancellationToken::new();
        Ok(Arc::new(Self {
            settler: Arc::new(Settler::new(store.clone(), intents.clone(), announcer.clone(), timing)),
            #[cfg(feature = "physics")]
            worlds: Arc::new(crate::worlds::Worlds::new(store.clone(), deployment, config).await?),
            streams: Arc::new(Streams::new(store.clone(), config.limits, stopping.clone())),
            files: Arc::new(Files::new(store.clone())),
            results: Arc::new(Results::new(planners.clone())),
            planners,
            queues: Queues::new(config.database_connections),
            is_listening: Arc::default(),
            fingerprint: config.certificates.fingerprint(),
            limits: config.limits,
            burst_policy: config.burst.as_ref().map(|burst| burst.policy),
            user_rate: Rate::new(config.limits.user_rate),
            node_rate: Rate::new(config.limits.node_rate),
            link_rate: Rate::new(LINK_RATE),
            store,
            beacon,
            clock,
            intents,
            announcer,
            deployment,
            timing,
            stopping,
        }))
    }

    /// Never ends by itself.
    pub(crate) async fn keep_house(self: Api) {
        loop {
            tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
            attempt("look after open streams", self.streams.tend()).await;
            self.intents.trim();
            self.planners.trim();
            self.files.trim();
            self.results.trim();
            self.user_rate.forget_the_idle();
            self.node_rate.forget_the_idle();
            self.link_rate.forget_the_idle();
        }
    }
}
