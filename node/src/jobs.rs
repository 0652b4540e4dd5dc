//! What a slot needs before it can run a claim: the job's intent and files, fetched once and checked by hash.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use lru::LruCache;
use muster_engine::{Host, Intent, JOB_ARTIFACT_BYTES_MAX, MODELS, ModelKind, needs_guard};
use muster_node_core::{Backoff, CallError};
use muster_protocol::node::Claim;
use muster_protocol::node::OWN_JOB_HEADER;
use muster_protocol::{Failure, Hash, JobId, Problem};
use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use crate::artifacts::DiskCache;
use crate::client::Client;
use crate::{Config, Jit};

const CACHED_JOBS_MAX: NonZeroUsize = NonZeroUsize::new(16).unwrap();
/// Past this, the files of the jobs used longest ago leave memory.
const CACHED_BYTES_MAX: usize = JOB_ARTIFACT_BYTES_MAX;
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
    allows_commands: bool,
    jit: Jit,
    disk: DiskCache,
    cache: Mutex<LruCache<(JobId, Hash), Loading>>,
}

impl Jobs {
    pub(crate) fn new(client: Client, config: &Config) -> Self {
        let disk = DiskCache { folder: config.data_dir.join("artifacts"), bytes_max: config.cache_bytes };
        Self {
            client,
            guard_program: config.guard_program.clone(),
            allows_commands: config.allows_commands,
            jit: config.jit,
            disk,
            cache: Mutex::new(LruCache::new(CACHED_JOBS_MAX)),
        }
    }

    pub(crate) fn cached(&self, claim: &Claim) -> Option<Arc<Job>> {
        self.cache.lock().get(&(claim.job_id, claim.intent_hash))?.get().cloned()
    }

    pub(crate) fn forget(&self, job: JobId) {
        let mut cache = self.cache.lock();
        while let Some(key) = cache.iter().map(|(&key, _)| key).find(|key| key.0 == job) {
            cache.pop(&key);
        }
    }

    /// Waits out a sentinel that is down.
    pub(crate) async fn load(&self, claim: &Claim) -> Result<Arc<Job>, LoadError> {
        let loading =
            self.cache.lock().get_or_insert((claim.job_id, claim.intent_hash), Arc::default).clone();
        let job = loading.get_or_try_init(|| self.download(claim)).await?.clone();
        let mut cache = self.cache.lock();
        let size = |loading: &Loading| {
            loading.get().map_or(0, |job| job.host.artifacts.values().map(|file| file.len()).sum())
        };
        while cache.len() > 1
            && cache.iter().map(|(_, loading)| size(loading)).sum::<usize>() > CACHED_BYTES_MAX
        {
            cache.pop_lru();
        }
        Ok(job)
    }

    async fn download(&self, claim: &Claim) -> Result<Arc<Job>, LoadError> {
        let (headers, canonical) =
            self.fetch(format!("/v1/jobs/{}/work_context", claim.job_id), claim.intent_hash).await?;
        let intent = spawn_blocking(move || Intent::from_canonical(&canonical, MODELS)).await;
        let intent =
            intent.map_err(failed)?.map_err(|error| failed(format!("cannot read the intent: {error}")))?;
        // The claim came by push, so its word on the engine version is not taken.
        if intent.kind().engine_version != claim.engine_version {
            return Err(LoadError::NoClaim);
        }
        let allows_jit = self.jit.allows(headers.get(OWN_JOB_HEADER).is_some_and(|is_own| is_own == "true"));
        // No command starts without a guard, whatever a sentinel sends.
        let guard_program =
            self.guard_program.clone().filter(|_| self.allows_commands || !intent.kind().needs_trust);
        let mut host = Host { guard_program, allows_jit, ..Host::default() };
        for hash in intent.artifacts().values() {
            host.artifacts.insert(hash.clone(), self.artifact(claim.job_id, hash).await?);
        }
        Ok(Arc::new(Job { id: claim.job_id, intent, host }))
    }

    /// From memory if another job has it, or else from disk, or else from the sentinel.
    async fn artifact(&self, job: JobId, name: &str) -> Result<Arc<[u8]>, LoadError> {
        let in_memory =
            self.cache.lock().iter().find_map(|(_, other)| other.get()?.host.artifacts.get(name).cloned());
        if let Some(contents) = in_memory {
            return Ok(contents);
        }
        let hash = name.parse().map_err(failed)?;
        let disk = self.disk.clone();
        if let Some(contents) = spawn_blocking(move || disk.get(hash)).await.map_err(failed)? {
            return Ok(contents.into());
        }
        let contents: Arc<[u8]> =
            self.fetch(format!("/v1/jobs/{job}/artifacts/{hash}"), hash).await?.1.as_ref().into();
        let disk = self.disk.clone();
        let kept = contents.clone();
        if let Err(error) = spawn_blocking(move || disk.put(hash, &kept)).await.map_err(failed)? {
            tracing::warn!("cannot keep a model's file on disk: {error}");
        }
        Ok(contents)
    }

    async fn fetch(&self, path: String, expected: Hash) -> Result<(HeaderMap, Bytes), LoadError> {
        let mut backoff = Backoff::new(self.client.now().as_nanos() as u64);
        loop {
            match self.client.fetch(path.clone()).await {
                Ok((headers, bytes)) => {
                    let found = Hash::of(&bytes);
                    let mismatch = || failed(format!("{path}: expected the hash {expected}, found {found}"));
                    return if found == expected { Ok((headers, bytes)) } else { Err(mismatch()) };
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

pub(crate) fn can_run(config: &Config, kind: &ModelKind) -> bool {
    (config.allows_commands || !kind.needs_trust) && (config.guard_program.is_some() || !needs_guard(kind))
}

fn failed(cause: impl ToString) -> LoadError {
    LoadError::Failed(Failure::new(cause.to_string()))
}
