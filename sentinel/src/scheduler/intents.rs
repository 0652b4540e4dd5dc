//! Compiled intents, by hash.

use std::sync::Arc;

use anyhow::{Context, bail};
use bytes::Bytes;
use muster_engine::{InputError, Intent, MODELS};
use muster_protocol::Hash;
use muster_sentinel_core::{Age, JobState};
use tokio::task::spawn_blocking;

use crate::attempt::in_time;
use crate::cache::Cache;
use crate::store::{Store, intents};

/// Of all the cached intents together.
const COMPILED_BYTES_MAX: usize = 64 << 20;
const TEXT_BYTES_MAX: usize = 16 << 20;

pub struct Intents {
    store: Store,
    compiled: Cache<Hash, Arc<Intent>>,
    texts: Cache<Hash, Bytes>,
}

impl Intents {
    pub fn new(store: Store) -> Self {
        let compiled = Cache::new(compiled_bytes, COMPILED_BYTES_MAX);
        Self { store, compiled, texts: Cache::new(Bytes::len, TEXT_BYTES_MAX) }
    }

    pub(super) async fn put(&self, hash: Hash, intent: Arc<Intent>) {
        *self.texts.lock(hash).await = Some(intent.canonical().to_owned().into());
        *self.compiled.lock(hash).await = Some(intent);
    }

    pub(crate) fn trim(&self) {
        self.compiled.trim();
        self.texts.trim();
    }

    /// The text that a job's hash covers. It is not compiled, so it may be any release's.
    pub(crate) async fn canonical(&self, hash: Hash) -> anyhow::Result<Bytes> {
        self.find_text(hash).await?.context("the job has no intent")
    }

    async fn find_text(&self, hash: Hash) -> anyhow::Result<Option<Bytes>> {
        let mut cached = self.texts.lock(hash).await;
        if cached.is_none() {
            let read = async { intents::get(&mut *self.store.read().await?, hash).await };
            *cached = in_time(read).await?.map(Bytes::from);
        }
        Ok(cached.clone())
    }

    pub(crate) async fn find(&self, hash: Hash) -> anyhow::Result<Option<Arc<Intent>>> {
        let mut cached = self.compiled.lock(hash).await;
        if cached.is_none()
            && let Some(text) = self.find_text(hash).await?
        {
            *cached = Some(Arc::new(spawn_blocking(move || Intent::from_canonical(&text, MODELS)).await??));
        }
        Ok(cached.clone())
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

/// Roughly.
fn compiled_bytes(intent: &Arc<Intent>) -> usize {
    2000 * intent.variant_names().len() + 10 * intent.canonical().len()
}
