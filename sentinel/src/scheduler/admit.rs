//! Takes jobs in: from HTTP, read before they are stored, and from SQL, read afterwards.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use muster_engine::{
    Document, Host, InputError, Intent, JOB_ARTIFACT_BYTES_MAX, JobFile, MODELS, NoFiles, Planner,
};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{JobState, JobTerms};
use tokio::task::spawn_blocking;

use super::{Announcer, Intents};
use crate::limits::Limits;
use crate::refusal::Refusal;
use crate::store::jobs::{Labels, UnreadJob};
use crate::store::owners::quotas::Quota;
use crate::store::tokens::Owner;
use crate::store::{Db, Store, artifacts, jobs, owners};

pub(crate) struct Submission {
    pub(crate) owner: Owner,
    pub(crate) idempotency_key: Option<String>,
    pub(crate) file: Bytes,
}

struct ReadJob {
    labels: Labels,
    terms: JobTerms,
    intent: Arc<Intent>,
}

pub(crate) async fn submit(
    store: &Store,
    intents: &Intents,
    announcer: &Announcer,
    limits: &Limits,
    Submission { owner, idempotency_key, file }: Submission,
) -> Result<JobId, Refusal> {
    let started = Instant::now();
    let key = idempotency_key.as_deref();
    let request = Hash::of(&file);
    let job = read(store, intents, owner.id, &file).await?;
    let mut db = store.begin().await?;
    let Some(id) = jobs::insert(&mut db, owner.id, key, request).await? else {
        if !owners::lock(&mut db, owner.id).await? {
            return Err(Refusal::OwnerRevoked);
        }
        let reused = Refusal::KeyReused("this Idempotency-Key was used for another job file");
        return jobs::repeated(&mut db, owner.id, key, request).await?.ok_or(reused);
    };
    limits.check(&mut db, owner, Quota::UnfinishedJobs).await?;
    start(&mut db, &JobState::new(id, owner.id, job.terms), job.intent, Some(&job.labels)).await?;
    db.commit().await?;
    tracing::trace!(target: "job_span", job = %id, secs = started.elapsed().as_secs_f64(), "submit");
    announcer.to_dispatch.post_all();
    Ok(id)
}

/// Does nothing unless the job came through SQL and is still unread.
pub(super) async fn admit_unread(
    store: &Store,
    intents: &Intents,
    announcer: &Announcer,
    id: JobId,
) -> anyhow::Result<()> {
    let Some(UnreadJob { owner, file }) = jobs::unread(&mut *store.read().await?, id).await? else {
        return Ok(());
    };
    let job = read(store, intents, owner, file.as_bytes()).await;
    let mut db = store.begin().await?;
    match job {
        Ok(job) if jobs::lock_unread(&mut db, id).await? => {
            start(&mut db, &JobState::new(id, owner, job.terms), job.intent, Some(&job.labels)).await?;
        }
        Ok(_) => {}
        Err(Refusal::BadJobFile(error)) => {
            let failure = Failure::new(error.to_string()).tidied();
            jobs::end_unread(&mut db, id, JobStatus::Failed, Some(failure)).await?;
        }
        Err(trouble) => return Err(trouble.into()),
    }
    db.commit().await?;
    tracing::trace!(target: "job_span", job = %id, through = "SQL", "submit");
    announcer.to_dispatch.post_all();
    Ok(())
}

/// Gives a locked job its terms and its first round.
pub(super) async fn start(
    db: &mut Db,
    job: &JobState,
    intent: Arc<Intent>,
    labels: Option<&Labels>,
) -> sqlx::Result<()> {
    let planner = Planner::new(intent);
    let round = planner.round().expect("every intent has at least one iteration");
    jobs::start(db, job, planner.intent().canonical(), round, labels).await
}

async fn read(store: &Store, intents: &Intents, owner: OwnerId, file: &[u8]) -> Result<ReadJob, Refusal> {
    let document = Arc::new(Document::decode(file).map_err(|error| Refusal::BadJobFile(error.into()))?);
    let refuse = |error| Refusal::BadJobFile(document.place(error));
    let text = document.clone();
    let job = spawn_blocking(move || JobFile::read(&text, MODELS, &mut NoFiles)).await?.map_err(refuse)?;
    let intent = Arc::new(job.intent);
    check_files(store, owner, intent.clone()).await?.map_err(refuse)?;
    let terms = JobTerms::new(&intent, job.schedule);
    intents.put(terms.intent_hash, intent.clone());
    Ok(ReadJob { labels: Labels { name: job.name, metric_order: job.metric_order }, terms, intent })
}

/// The owner must have uploaded every file, and the model must find nothing wrong with the job.
async fn check_files(
    store: &Store,
    owner: OwnerId,
    intent: Arc<Intent>,
) -> anyhow::Result<Result<(), InputError>> {
    let hashes = intent.artifacts().values().map(|hash| hash.parse()).collect::<Result<Vec<Hash>, _>>()?;
    if !hashes.is_empty() {
        let sizes = artifacts::sizes(&mut *store.read().await?, owner, &hashes).await?;
        let mut files = intent.artifacts().keys().zip(&hashes);
        if let Some((path, hash)) = files.find(|(_, hash)| !sizes.contains_key(hash)) {
            let message = format!("this file has not been uploaded; PUT it to /v1/artifacts/{hash}");
            return Ok(Err(InputError::new(message).under(&["artifacts", path])));
        }
        if sizes.values().sum::<usize>() > JOB_ARTIFACT_BYTES_MAX {
            let message = format!("a job's files may hold {} MiB together", JOB_ARTIFACT_BYTES_MAX >> 20);
            return Ok(Err(InputError::new(message).under(&["artifacts"])));
        }
    }
    // A program's files can be anything, so there is nothing to look for in them.
    if intent.kind().needs_trust {
        return Ok(Ok(()));
    }
    let mut host = Host::default();
    for hash in hashes {
        let contents = artifacts::get(&mut *store.read().await?, hash, Some(owner)).await?;
        host.artifacts.extend(contents.map(|contents| (hash.to_string(), contents.into())));
    }
    Ok(spawn_blocking(move || intent.check_artifacts(&host)).await?)
}
