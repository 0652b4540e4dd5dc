//! A Postgres whose clock is the simulation's, and two sentinels that take a step only when told to.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join, maybe_done};
use muster_beacon::{Beacon, Transport};
use muster_node_core::{Call, Reply};
use muster_protocol::node::Deployment;
use muster_protocol::{DeploymentId, Hash, JobId, NodeId, Verdicts};
use muster_sentinel::scheduler::{
    Announcer, Dispatcher, Intents, Planners, Planning, Reach, Settler, Wanted, heartbeat, reclaim, withdraw,
};
use muster_sentinel::{Clock, Files, Store};
use muster_sentinel_core::{BatchSignature, Timing};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;
use tokio::task::unconstrained;
use tokio::time::timeout;
use uuid::Uuid;

use crate::support::Postgres;

/// Most of a seed's time is Postgres's. Planning the invariants takes longer than checking them.
const SETTINGS: [&str; 6] = [
    "fsync=off",
    "synchronous_commit=off",
    "update_process_title=off",
    "jit=off",
    "plan_cache_mode=force_generic_plan",
    "autovacuum=off",
];
const LOCK_POLL: Duration = Duration::from_millis(2);

/// These come before Postgres's own on the search path, so the sentinel's SQL reads them unchanged.
const VIRTUAL_CLOCK: &str = "
    CREATE SCHEMA simulated;
    CREATE SEQUENCE simulated.micros MINVALUE 0;
    CREATE FUNCTION simulated.now() RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$ BEGIN
        RETURN timestamptz '2030-01-01' + (SELECT last_value FROM simulated.micros) * interval '1 microsecond';
    END $$;
    CREATE FUNCTION simulated.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT simulated.now()';
    ALTER ROLE CURRENT_USER SET search_path = simulated, pg_catalog";

const EMPTY: &str = "
    DELETE FROM muster.claims; DELETE FROM muster.reports; DELETE FROM muster.audits; DELETE FROM muster.evidence;
    DELETE FROM muster.contributions; DELETE FROM muster.quarantines; DELETE FROM muster.jobs; DELETE FROM muster.nodes;
    UPDATE muster.deployment SET swept_at = NULL;
    INSERT INTO muster.owners (name) VALUES ('user'), ('stranger') ON CONFLICT DO NOTHING";

/// What a sentinel can be told to do.
#[derive(Clone)]
pub(super) enum Task {
    Serve { node: NodeId, number: u64, call: Call },
    Dispatch(Wanted<NodeId>),
    Plan(Wanted<JobId>),
    Cron,
}

pub(super) struct Cluster {
    pub(super) db: PgConnection,
    pub(super) beacon: Arc<Beacon>,
    pub(super) sentinels: Vec<Sentinel>,
    store: Store,
    _postgres: Postgres,
    _folder: TempDir,
}

pub(super) struct Sentinel {
    store: Store,
    timing: Timing,
    pub(super) announcer: Arc<Announcer>,
    dispatcher: Dispatcher,
    settler: Arc<Settler>,
    planning: Planning,
}

pub(super) struct Race {
    pub(super) replies: [Option<Reply>; 2],
    /// How many of the two came to a job's lock.
    pub(super) waiters: i64,
}

impl Cluster {
    pub(super) async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let postgres = Postgres::start(&folder.path().join("postgres"), &SETTINGS).unwrap();
        let mut db = PgConnection::connect(&postgres.url()).await.unwrap();
        sqlx::raw_sql(VIRTUAL_CLOCK).execute(&mut db).await.unwrap();
        let store = Store::open(&postgres.url()).await.unwrap();
        let beacon = Arc::new(Beacon::connect(Transport::Builtin).await.unwrap());
        Self { db, beacon, sentinels: Vec::new(), store, _postgres: postgres, _folder: folder }
    }

    /// With no job and no node, at time zero.
    pub(super) async fn reset(&mut self, timing: Timing) {
        sqlx::raw_sql(EMPTY).execute(&mut self.db).await.unwrap();
        self.set_time(Duration::ZERO).await;
        let clock = Arc::new(Clock::new(&self.store).await.unwrap());
        let announcer = || Arc::new(Announcer::new(self.beacon.clone(), clock.clone()));
        self.sentinels = [announcer(), announcer()].map(|own| Sentinel::new(&self.store, own, timing)).into();
    }

    /// Dead rows slow every step. But afterwards each statement is planned again, so this is not for every seed.
    pub(super) async fn vacuum(&mut self) {
        sqlx::raw_sql("VACUUM").execute(&mut self.db).await.unwrap();
    }

    pub(super) async fn set_time(&mut self, now: Duration) {
        let set = sqlx::query("SELECT setval('simulated.micros', $1)").bind(now.as_micros() as i64);
        set.execute(&mut self.db).await.unwrap();
    }

    /// Only a repeatable job gets spare copies, and a node is known to be quick only once it has reported on that job.
    pub(super) async fn owes_copies_to(&mut self, quick_nodes: &[NodeId]) -> bool {
        let sql = "SELECT EXISTS (
                       SELECT FROM muster.jobs JOIN muster.contributions ON job_id = id
                       WHERE finished_at IS NULL AND node_id = ANY($1) AND recent_iterations > 0
                   ) AND bool_and(is_repeatable) FROM muster.jobs";
        sqlx::query_scalar(sql).bind(quick_nodes).fetch_one(&mut self.db).await.unwrap()
    }

    /// A line for each unfinished job and each claim on an open chunk. A race may go another way in a replay.
    pub(super) async fn open_work(&mut self) -> String {
        let sql = "SELECT to_json(jobs)::text FROM muster.jobs WHERE finished_at IS NULL
                   UNION ALL SELECT to_json(claims)::text FROM muster.claims WHERE is_chunk_open";
        let lines: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut self.db).await.unwrap();
        lines.join("\n")
    }

    /// Holds every job's lock until each sentinel has finished its task or waits. So whatever they do before
    /// they lock, both have done it before either writes.
    pub(super) async fn race(&mut self, tasks: &[Task; 2]) -> Race {
        let mut gate = self.db.begin().await.unwrap();
        sqlx::query("SELECT FROM muster.jobs ORDER BY id FOR NO KEY UPDATE")
            .execute(&mut *gate)
            .await
            .unwrap();
        let [first, second] = &mut self.sentinels[..] else { unreachable!() };
        let mut first = pin!(maybe_done(first.run(&tasks[0])));
        let mut second = pin!(maybe_done(second.run(&tasks[1])));
        let mut waiters = 0;
        for task in [&mut first, &mut second] {
            while timeout(LOCK_POLL, task.as_mut()).await.is_err() {
                if count_waiting(&mut gate).await > waiters {
                    waiters += 1;
                    break;
                }
            }
        }
        gate.rollback().await.unwrap();
        join(&mut first, &mut second).await;
        Race { replies: [first, second].map(|task| task.take_output().unwrap()), waiters }
    }
}

async fn count_waiting(db: &mut PgConnection) -> i64 {
    sqlx::query_scalar("SELECT count(*) FROM pg_locks WHERE NOT granted").fetch_one(db).await.unwrap()
}

impl Sentinel {
    fn new(store: &Store, announcer: Arc<Announcer>, timing: Timing) -> Self {
        let intents = Arc::new(Intents::new(store.clone()));
        Self {
            store: store.clone(),
            timing,
            dispatcher: Dispatcher::new(store.clone(), announcer.clone(), timing),
            settler: Arc::new(Settler::new(store.clone(), intents.clone(), announcer.clone(), timing)),
            planning: Planning::new(
                Arc::new(Planners::new(store.clone(), intents)),
                Arc::new(Files::new(store.clone())),
                announcer.clone(),
            ),
            announcer,
        }
    }

    /// Nothing here makes the database fail, so neither may a step.
    pub(super) async fn run(&mut self, task: &Task) -> Option<Reply> {
        match task {
            Task::Serve { node, call, .. } => return Some(self.serve(*node, call).await),
            Task::Dispatch(wanted) => self.dispatcher.dispatch(wanted.clone()).await.unwrap(),
            Task::Plan(wanted) => self.plan(wanted.clone()).await,
            Task::Cron => {
                reclaim::sweep(&self.store, &self.announcer, self.timing).await.unwrap();
                self.announcer.to_dispatch.post_rescan();
                self.announcer.to_plan.post_rescan();
            }
        }
        None
    }

    /// What its last step has asked of the others.
    pub(super) fn follow_ups(&self) -> impl Iterator<Item = Task> + use<> {
        let plan = unconstrained(self.announcer.to_plan.take()).now_or_never();
        let dispatch = unconstrained(self.announcer.to_dispatch.take()).now_or_never();
        plan.map(Task::Plan).into_iter().chain(dispatch.map(Task::Dispatch))
    }

    pub(super) async fn plan(&mut self, Wanted { mut items, reach }: Wanted<JobId>) {
        if reach != Reach::Named {
            withdraw::withdraw_doubted(&self.store, &self.announcer).await.unwrap();
            items.extend(self.planning.waiting_jobs().await.unwrap());
        }
        for job in items {
            if let Err(error) = self.planning.plan(job).await {
                assert!(error.to_string().contains("had reports withdrawn"), "{error:#}");
            }
        }
    }

    pub(super) async fn serve(&self, node: NodeId, call: &Call) -> Reply {
        match call {
            Call::Heartbeat(beat) => Reply::Heartbeat(
                heartbeat(&self.store, &self.announcer, self.timing, node, beat).await.unwrap(),
            ),
            Call::Complete(completions) => {
                let completion_hashes = vec![Hash::of(b"signatures are checked before this step")];
                let signature =
                    BatchSignature { id: Uuid::now_v7(), node, completion_hashes, signature: Vec::new() };
                let verdicts = self.settler.complete(signature, completions.clone()).await.unwrap();
                Reply::Completed(Verdicts { verdicts })
            }
            _ => Reply::Discovered(Deployment {
                id: DeploymentId(Uuid::nil()),
                time: 0,
                protocol_versions: vec![1],
                beacon: String::new(),
            }),
        }
    }
}
