//! Users' files on their way to and from the database.

use anyhow::Context;
use muster_protocol::Hash;
use tokio::sync::{Mutex, MutexGuard};

use crate::attempt::in_time_for;
use crate::cache::Cache;
use crate::limits::Limits;
use crate::refusal::Refusal;
use crate::spool::Spool;
use crate::store::owners::quotas::Quota;
use crate::store::tokens::Owner;
use crate::store::{Store, artifacts, owners};

/// Of temporary files.
const CACHED_BYTES_MAX: usize = 512 << 20;

pub struct Files {
    store: Store,
    cache: Cache<Hash, Spool>,
    /// One transfer at a time leaves the other connections to leases.
    transfer: Mutex<()>,
    memory: Mutex<()>,
}

impl Files {
    pub fn new(store: Store) -> Self {
        let cache = Cache::new(Spool::len, CACHED_BYTES_MAX);
        Self { store, cache, transfer: Mutex::default(), memory: Mutex::default() }
    }

    /// The caller has checked the hash.
    pub(crate) async fn put(
        &self,
        limits: &Limits,
        owner: Owner,
        hash: Hash,
        contents: Spool,
    ) -> Result<(), Refusal> {
        let _transfer = self.transfer.lock().await;
        let bytes = contents.len();
        let store = async {
            let mut db = self.store.begin().await?;
            artifacts::store(&mut db, hash, contents).await.map(|()| db)
        };
        let mut db = in_time_for(bytes, store).await?;
        if !owners::lock(&mut db, owner.id).await? {
            return Err(Refusal::OwnerRevoked);
        }
        if artifacts::note_upload(&mut db, owner.id, hash).await? {
            limits.check(&mut db, owner, Quota::ArtifactBytes).await?;
        }
        Ok(db.commit().await?)
    }

    /// Makes stored files the owner's too, as if they had uploaded them. The caller has checked the right to them.
    pub(crate) async fn adopt(&self, limits: &Limits, owner: Owner, hashes: &[Hash]) -> Result<(), Refusal> {
        let mut db = self.store.begin().await?;
        if !owners::lock(&mut db, owner.id).await? {
            return Err(Refusal::OwnerRevoked);
        }
        let mut has_new = false;
        for &hash in hashes {
            has_new |= artifacts::note_upload(&mut db, owner.id, hash).await?;
        }
        if has_new {
            limits.check(&mut db, owner, Quota::ArtifactBytes).await?;
        }
        Ok(db.commit().await?)
    }

    /// The caller has checked the right to it.
    pub(crate) async fn get(&self, hash: Hash) -> anyhow::Result<Spool> {
        let mut cached = self.cache.lock(hash).await;
        if cached.is_none() {
            let _transfer = self.transfer.lock().await;
            let read = async { artifacts::get(&mut *self.store.read().await?, hash).await };
            *cached = in_time_for(muster_engine::ARTIFACT_BYTES_MAX, read).await?;
        }
        cached.clone().with_context(|| format!("the file {hash} has been deleted"))
    }

    /// For whoever must have large files in memory whole: one at a time.
    pub(crate) async fn room_in_memory(&self) -> MutexGuard<'_, ()> {
        self.memory.lock().await
    }

    pub(crate) fn trim(&self) {
        self.cache.trim();
    }
}
