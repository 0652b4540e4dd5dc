//! Takes jobs in: from HTTP, read before they are stored, and from SQL, read afterwards.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use muster_engine::{
    Document, Host, InputError, Intent, JOB_ARTIFACT_BYTES_MAX, JOB_FILE_BYTES_MAX, JobFile, MODELS, NoFiles,
    Planner,
};
use muster_protocol::api::JobStatus;
use muster_protocol::source::Source;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{JobState, JobTerms};
use tokio::task::spawn_blocking;

use super::{Announcer, Intents};
use crate::attempt::in_time;
use crate::files::Files;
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
    pub(crate) written: Written,
}

/// What the job's author wrote.
pub(crate) enum Written {
    TheFile,
    Apart(Option<Source>),
}

struct ReadJob {
    labels: Labels,
    terms: JobTerms,
    intent: Arc<Intent>,
    files: Vec<Hash>,
}

pub(crate) async fn submit(
    store: &Store,
    intents: &Intents,
    files: &Files,
    announcer: &Announcer,
    limits: &Limits,
    Submission { owner, idempotency_key, file, written }: Submission,
) -> Result<JobId, Refusal> {
    let started = Instant::now();
    let key = idempotency_key.as_deref();
    let request = Hash::of(&file);
    let job = read(store, intents, files, owner.id, &file, written).await?;
    let mut db = store.begin().await?;
    let Some(id) = jobs::insert(&mut db, owner.id, key, request).await? else {
        if !owners::lock(&mut db, owner.id).await? {
            return Err(Refusal::OwnerRevoked);
        }
        let reused = Refusal::KeyReused("this Idempotency-Key was used for another job file");
        return jobs::repeated(&mut db, owner.id, key, request).await?.ok_or(reused);
    };
    limits.check(&mut db, owner, Quota::UnfinishedJobs).await?;
    admit(&mut db, id, owner.id, job).await?;
    db.commit().await?;
    tracing::trace!(target: "job_span", job = %id, secs = started.elapsed().as_secs_f64(), "submit");
    announcer.to_dispatch.post_all();
    Ok(id)
}

/// Does nothing unless the job came through SQL and is still unread.
pub(super) async fn admit_unread(
    store: &Store,
    intents: &Intents,
    files: &Files,
    announcer: &Announcer,
    id: JobId,
) -> anyhow::Result<()> {
    let unread = in_time(async { jobs::unread(&mut *store.read().await?, id).await }).await?;
    let Some(UnreadJob { owner, file }) = unread else { return Ok(()) };
    let job = read(store, intents, files, owner, file.as_bytes(), Written::TheFile).await;
    let commit = async {
        let mut db = store.begin().await?;
        match job {
            Ok(job) if jobs::lock_unread(&mut db, id).await? => admit(&mut db, id, owner, job).await?,
            Ok(_) => {}
            Err(Refusal::BadJobFile(error)) => {
                let failure = Failure::new(error.to_string()).tidied();
                jobs::end_unread(&mut db, id, JobStatus::Failed, Some(failure)).await?;
            }
            Err(trouble) => return Err(trouble),
        }
        Ok(db.commit().await?)
    };
    in_time(commit).await?;
    tracing::trace!(target: "job_span", job = %id, through = "SQL", "submit");
    announcer.to_dispatch.post_all();
    Ok(())
}

async fn admit(db: &mut Db, id: JobId, owner: OwnerId, job: ReadJob) -> sqlx::Result<()> {
    artifacts::keep_for(db, id, owner, &job.files).await?;
    start(db, &JobState::new(id, owner, job.terms), job.intent, Some(&job.labels)).await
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

async fn read(
    store: &Store,
    intents: &Intents,
    files: &Files,
    owner: OwnerId,
    file: &[u8],
    written: Written,
) -> Result<ReadJob, Refusal> {
    let document = Arc::new(Document::decode(file).map_err(|error| Refusal::BadJobFile(error.into()))?);
    let refuse = |error| Refusal::BadJobFile(document.place(error));
    let text = document.clone();
    let job = spawn_blocking(move || JobFile::read(&text, MODELS, &mut NoFiles)).await?.map_err(refuse)?;
    let intent = Arc::new(job.intent);
    let parse = |(path, hash): (&String, &String)| Ok((path.clone(), hash.parse()?));
    let named = intent.artifacts().iter().map(parse).collect::<anyhow::Result<BTreeMap<_, _>>>()?;
    check_uploads(store, owner, &named).await?.map_err(|error| refuse(error.under(&["artifacts"])))?;
    let mut hashes = Vec::from_iter(named.into_values());
    check_files(files, &hashes, intent.clone()).await?.map_err(refuse)?;
    let source = match written {
        Written::TheFile => Some(Source {
            file_name: String::new(),
            text: document.text().to_owned(),
            files: Default::default(),
        }),
        Written::Apart(source) => source,
    };
    if let Some(source) = &source {
        check_source(store, owner, source)
            .await?
            .map_err(|error| Refusal::BadJobFile(error.under(&["source"]).into()))?;
        hashes.extend(source.files.values());
    }
    let terms = JobTerms::new(&intent, job.schedule);
    intents.put(terms.intent_hash, intent.clone()).await;
    Ok(ReadJob {
        labels: Labels { name: job.name, metric_order: job.metric_order, source },
        terms,
        intent,
        files: hashes,
    })
}

async fn check_source(
    store: &Store,
    owner: OwnerId,
    source: &Source,
) -> anyhow::Result<Result<(), InputError>> {
    // A file in UTF-16 grows by half in UTF-8.
    let bytes_max = 2 * JOB_FILE_BYTES_MAX;
    if source.text.len() > bytes_max {
        return Ok(Err(InputError::new(format!("its text may hold {} MiB at most", bytes_max >> 20))));
    }
    if source.files.len() > Source::FILES_MAX {
        return Ok(Err(InputError::new(format!("it may have {} files at most", Source::FILES_MAX))));
    }
    if let Err(reason) = muster_source::check_paths(source) {
        return Ok(Err(InputError::new(reason)));
    }
    Ok(check_uploads(store, owner, &source.files).await?.map_err(|error| error.under(&["files"])))
}

/// The owner must have uploaded every file.
async fn check_uploads(
    store: &Store,
    owner: OwnerId,
    named: &BTreeMap<String, Hash>,
) -> anyhow::Result<Result<(), InputError>> {
    if named.is_empty() {
        return Ok(Ok(()));
    }
    let hashes = Vec::from_iter(named.values().copied());
    let sizes = in_time(async { artifacts::sizes(&mut *store.read().await?, owner, &hashes).await }).await?;
    if let Some((path, hash)) = named.iter().find(|(_, hash)| !sizes.contains_key(hash)) {
        let message = format!("this file has not been uploaded; PUT it to /v1/artifacts/{hash}");
        return Ok(Err(InputError::new(message).under(&[path])));
    }
    if sizes.values().sum::<usize>() > JOB_ARTIFACT_BYTES_MAX {
        let message = format!("a job's files may hold {} MiB together", JOB_ARTIFACT_BYTES_MAX >> 20);
        return Ok(Err(InputError::new(message)));
    }
    Ok(Ok(()))
}

/// The model must find nothing wrong with the job.
async fn check_files(
    files: &Files,
    hashes: &[Hash],
    intent: Arc<Intent>,
) -> anyhow::Result<Result<(), InputError>> {
    // A program's files can be anything, so there is nothing to look for in them.
    if intent.kind().needs_trust {
        return Ok(Ok(()));
    }
    let mut host = Host::default();
    let _room = if hashes.is_empty() { None } else { Some(files.room_in_memory().await) };
    for &hash in hashes {
        host.artifacts.insert(hash.to_string(), files.get(hash).await?.whole()?.into());
    }
    Ok(spawn_blocking(move || intent.check_artifacts(&host)).await?)
}
