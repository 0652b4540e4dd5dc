//! Compiled intents, by hash.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Context;
use lru::LruCache;
use muster_engine::{InputError, Intent, MODELS};
use muster_protocol::Hash;
use muster_sentinel_core::JobState;
use parking_lot::Mutex;

use super::Scheduler;
use crate::store::intents;

const CACHED_MAX: NonZeroUsize = NonZeroUsize::new(64).unwrap();

pub(crate) struct Cache(Mutex<LruCache<Hash, Arc<Intent>>>);

impl Default for Cache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CACHED_MAX)))
    }
}

impl Cache {
    pub(crate) fn get(&self, hash: Hash) -> Option<Arc<Intent>> {
        self.0.lock().get(&hash).cloned()
    }

    pub(super) fn put(&self, hash: Hash, intent: Arc<Intent>) {
        self.0.lock().put(hash, intent);
    }
}

impl Scheduler {
    pub(crate) async fn intent(&self, hash: Hash) -> anyhow::Result<Option<Arc<Intent>>> {
        if let Some(intent) = self.intents.get(hash) {
            return Ok(Some(intent));
        }
        let Some(canonical) = intents::get(&mut *self.store.read().await?, hash).await? else {
            return Ok(None);
        };
        let intent =
            Arc::new(tokio::task::spawn_blocking(move || Intent::from_canonical(&canonical, MODELS)).await??);
        self.intents.put(hash, intent.clone());
        Ok(Some(intent))
    }

    pub(super) async fn intent_of(&self, job: &JobState) -> anyhow::Result<Arc<Intent>> {
        self.intent(job.terms.intent_hash).await?.context("the job has no intent")
    }

    /// For a job of an earlier release, which may have allowed what this one refuses.
    pub(super) async fn retired_intent(
        &self,
        job: &JobState,
    ) -> anyhow::Result<Result<Arc<Intent>, InputError>> {
        match self.intent_of(job).await {
            Ok(intent) => Ok(Ok(intent)),
            Err(error) => error.downcast().map(Err),
        }
    }
}
