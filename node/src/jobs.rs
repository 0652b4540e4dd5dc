//! What a slot needs before it can run a claim: the job's intent, fetched once and checked by hash.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use lru::LruCache;
use muster_engine::{Host, Intent, MODELS};
use muster_node_core::{Backoff, CallError};
use muster_protocol::node::Claim;
use muster_protocol::{Failure, Hash, JobId, Problem};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::client::Client;

const CACHED_JOBS_MAX: NonZeroUsize = NonZeroUsize::new(16).unwrap();
const RETRY_DELAY_MAX: Duration = Duration::from_secs(2);

pub(crate) struct Job {
    pub(crate) id: JobId,
    pub(crate) intent: Intent,
    pub(crate) host: Host,
}

pub(crate) enum LoadError {
    /// The sentinel knows of no claim of ours on this job: it has ended, or the push was not its own.
    NoClaim,
    Failed(Failure),
}

/// Slots that want the same job at once share one download.
type Loading = Arc<OnceCell<Arc<Job>>>;

pub(crate) struct Jobs {
    client: Client,
    guard_program: Option<PathBuf>,
    cache: Mutex<LruCache<(JobId, Hash), Loading>>,
}

impl Jobs {
    pub(crate) fn new(client: Client, guard_program: Option<PathBuf>) -> Self {
        Self { client, guard_program, cache: Mutex::new(LruCache::new(CACHED_JOBS_MAX)) }
    }

    pub(crate) fn cached(&self, claim: &Claim) -> Option<Arc<Job>> {
        self.cache.lock().get(&(claim.job_id, claim.intent_hash))?.get().cloned()
    }

    /// Waits out a sentinel that is down.
    pub(crate) async fn load(&self, claim: &Claim) -> Result<Arc<Job>, LoadError> {
        let loading =
            self.cache.lock().get_or_insert((claim.job_id, claim.intent_hash), Arc::default).clone();
        loading.get_or_try_init(|| self.download(claim)).await.cloned()
    }

    async fn download(&self, claim: &Claim) -> Result<Arc<Job>, LoadError> {
        let canonical =
            self.fetch(format!("/v1/jobs/{}/work_context", claim.job_id), claim.intent_hash).await?;
        let intent = tokio::task::spawn_blocking(move || Intent::from_canonical(&canonical, MODELS)).await;
        let intent =
            intent.map_err(failed)?.map_err(|error| failed(format!("cannot read the intent: {error}")))?;
        // The claim came by push, so its word on the engine version is not taken.
        if intent.kind().engine_version != claim.engine_version {
            return Err(LoadError::NoClaim);
        }
        let host = Host { guard_program: self.guard_program.clone(), ..Host::default() };
        Ok(Arc::new(Job { id: claim.job_id, intent, host }))
    }

    async fn fetch(&self, path: String, expected: Hash) -> Result<Bytes, LoadError> {
        let mut backoff = Backoff::new(self.client.now().as_nanos() as u64);
        loop {
            match self.client.fetch(path.clone()).await {
                Ok(bytes) => {
                    let found = Hash::of(&bytes);
                    let mismatch = || failed(format!("{path}: expected the hash {expected}, found {found}"));
                    return if found == expected { Ok(bytes) } else { Err(mismatch()) };
                }
                Err(CallError::Refused(problem)) if problem.code == Problem::NO_CLAIM => {
                    return Err(LoadError::NoClaim);
                }
                Err(error) => tracing::debug!(%error, path, "will fetch again"),
            }
            tokio::time::sleep(backoff.delay(RETRY_DELAY_MAX)).await;
        }
    }
}

fn failed(cause: impl ToString) -> LoadError {
    LoadError::Failed(Failure::new(cause.to_string()))
}
