//! Compiled intents, by hash.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, bail};
use lru::LruCache;
use muster_engine::{InputError, Intent, MODELS};
use muster_protocol::Hash;
use muster_sentinel_core::{Age, JobState};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::store::{Store, intents};

const CACHED_MAX: NonZeroUsize = NonZeroUsize::new(64).unwrap();

pub struct Intents {
    store: Store,
    cache: Mutex<LruCache<Hash, Arc<Intent>>>,
}

impl Intents {
    pub fn new(store: Store) -> Self {
        Self { store, cache: Mutex::new(LruCache::new(CACHED_MAX)) }
    }

    pub(super) fn put(&self, hash: Hash, intent: Arc<Intent>) {
        self.cache.lock().put(hash, intent);
    }

    /// The text that a job's hash covers. It is not compiled, so it may be any release's.
    pub(crate) async fn canonical(&self, hash: Hash) -> anyhow::Result<String> {
        if let Some(intent) = self.cache.lock().get(&hash) {
            return Ok(intent.canonical().to_owned());
        }
        let stored = intents::get(&mut *self.store.read().await?, hash).await?;
        Ok(String::from_utf8(stored.context("the job has no intent")?)?)
    }

    pub(crate) async fn find(&self, hash: Hash) -> anyhow::Result<Option<Arc<Intent>>> {
        if let Some(intent) = self.cache.lock().get(&hash) {
            return Ok(Some(intent.clone()));
        }
        let Some(canonical) = intents::get(&mut *self.store.read().await?, hash).await? else {
            return Ok(None);
        };
        let intent = Arc::new(spawn_blocking(move || Intent::from_canonical(&canonical, MODELS)).await??);
        self.put(hash, intent.clone());
        Ok(Some(intent))
    }

    /// Of a job that runs under this sentinel's method and engine version.
    pub(super) async fn of_current(&self, job: &JobState) -> anyhow::Result<Arc<Intent>> {
        if let Age::Retired(version) | Age::Later(version) = job.terms.age() {
            bail!("job {} has {version}, and this sentinel has not", job.id);
        }
        Ok(self.of_any(job).await??)
    }

    /// An earlier release may have allowed what this one refuses.
    pub(super) async fn of_any(&self, job: &JobState) -> anyhow::Result<Result<Arc<Intent>, InputError>> {
        match self.find(job.terms.intent_hash).await {
            Ok(intent) => intent.context("the job has no intent").map(Ok),
            Err(error) => error.downcast().map(Err),
        }
    }
}
