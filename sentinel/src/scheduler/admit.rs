//! Takes jobs in: from HTTP, read before they are stored, and from SQL, read afterwards.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use muster_engine::{
    Document, Host, InputError, Intent, JOB_ARTIFACT_BYTES_MAX, JobFile, MODELS, NoFiles, Planner,
};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{Backlog, JobState, JobTerms};
use tokio::task::spawn_blocking;

use super::Scheduler;
use crate::limits::{Excess, Quota};
use crate::store::jobs::{Inserted, Labels};
use crate::store::tokens::Owner;
use crate::store::{Db, Write, artifacts, claims, intents, jobs, owners, rounds};

/// Why a submission made no job.
pub(crate) enum Refusal {
    /// With the line and column, where they are known.
    BadJobFile(Box<InputError>, Option<(usize, usize)>),
    KeyReused,
    OwnerRevoked,
    OverQuota(Excess),
}

struct ReadJob {
    labels: Labels,
    terms: JobTerms,
    intent: Arc<Intent>,
}

impl Scheduler {
    pub(crate) async fn submit(
        &self,
        owner: Owner,
        idempotency_key: Option<&str>,
        file: Bytes,
    ) -> anyhow::Result<Result<JobId, Refusal>> {
        let (request, started) = (Hash::of(&file), Instant::now());
        let read = match self.read(owner.id, file).await? {
            Ok(read) => read,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut db = self.store.begin().await?;
        let Some(Inserted { id, now, is_alone }) =
            jobs::insert(&mut db, owner.id, idempotency_key, request).await?
        else {
            if !owners::lock(&mut db, owner.id).await? {
                return Ok(Err(Refusal::OwnerRevoked));
            }
            return Ok(jobs::repeated(&mut db, owner.id, idempotency_key, request)
                .await?
                .ok_or(Refusal::KeyReused));
        };
        if let Err(excess) = self.limits.check(&mut db, owner, Quota::UnfinishedJobs).await? {
            return Ok(Err(Refusal::OverQuota(excess)));
        }
        let mut backlog = first_round(JobState::new(id, owner.id, read.terms), &read.intent);
        // With nobody to share the fleet with, its first claims can go into this commit.
        let (turn, mut claims) = (self.first_claims_turn.try_lock().ok().filter(|_| is_alone), Vec::new());
        if turn.is_some() {
            claims = self.carve_first_claims(&mut db, &mut backlog, now).await?;
        }
        store(&backlog, Some(&read.labels), &read.intent).and(claims::insert(&claims)).run(&mut db).await?;
        self.own_submissions.note(id);
        db.commit().await?;
        self.hand_out(&claims, &[], |_| &backlog.job.terms, now, started);
        if backlog.job.has_work {
            self.to_dispatch.post_all();
        }
        tracing::trace!(target: "job_span", job = %id, secs = started.elapsed().as_secs_f64(), "submit");
        Ok(Ok(id))
    }

    /// Does nothing unless the job came through SQL and is still unread.
    pub(super) async fn admit(&self, id: JobId) -> anyhow::Result<()> {
        let Some((owner, file)) = jobs::unread_file(&mut *self.store.read().await?, id).await? else {
            return Ok(());
        };
        let read = self.read(owner, file.into()).await?;
        let mut db = self.store.begin().await?;
        match read {
            Ok(read) if jobs::lock_unread(&mut db, id).await? => {
                start(&mut db, JobState::new(id, owner, read.terms), Some(&read.labels), read.intent).await?;
            }
            Ok(_) => {}
            Err(refusal) => {
                let failure = Failure::new(refusal.to_string()).tidied();
                jobs::end_unread(&mut db, id, JobStatus::Failed, Some(failure)).await?;
            }
        }
        db.commit().await?;
        self.to_dispatch.post_all();
        tracing::trace!(target: "job_span", job = %id, through = "SQL", "submit");
        Ok(())
    }

    async fn read(&self, owner: OwnerId, file: Bytes) -> anyhow::Result<Result<ReadJob, Refusal>> {
        let document = match Document::decode(&file) {
            Ok(document) => Arc::new(document),
            Err(error) => return Ok(Err(Refusal::BadJobFile(error.into(), None))),
        };
        let refuse =
            |error: InputError| Ok(Err(Refusal::BadJobFile(error.clone().into(), document.position(&error))));
        let text = document.clone();
        let job = match spawn_blocking(move || JobFile::read(&text, MODELS, &mut NoFiles)).await? {
            Ok(job) => job,
            Err(error) => return refuse(error),
        };
        let intent = Arc::new(job.intent);
        if let Err(error) = self.check_files(owner, &intent).await? {
            return refuse(error);
        }
        let terms = JobTerms::new(&intent, job.schedule);
        self.intents.put(terms.intent_hash, intent.clone());
        let labels = Labels { name: job.name, metric_order: job.metric_order };
        Ok(Ok(ReadJob { labels, terms, intent }))
    }

    /// The owner must have uploaded every file, and the model must find nothing wrong with the job.
    async fn check_files(
        &self,
        owner: OwnerId,
        intent: &Arc<Intent>,
    ) -> anyhow::Result<Result<(), InputError>> {
        let hashes =
            intent.artifacts().iter().map(|(_, hash)| hash.parse()).collect::<Result<Vec<Hash>, _>>()?;
        if hashes.is_empty() && !intent.kind().needs_trust {
            let intent = intent.clone();
            return Ok(spawn_blocking(move || intent.check_artifacts(&Host::default())).await?);
        }
        let mut db = self.store.read().await?;
        let sizes = artifacts::sizes(&mut db, owner, &hashes).await?;
        if let Some(((path, _), hash)) =
            intent.artifacts().iter().zip(&hashes).find(|(_, hash)| !sizes.contains_key(hash))
        {
            let message = format!("this file has not been uploaded; PUT it to /v1/artifacts/{hash}");
            return Ok(Err(InputError::new(message).under(&["artifacts", path])));
        }
        if sizes.values().sum::<usize>() > JOB_ARTIFACT_BYTES_MAX {
            let message = format!("a job's files may hold {} MiB together", JOB_ARTIFACT_BYTES_MAX >> 20);
            return Ok(Err(InputError::new(message).under(&["artifacts"])));
        }
        // A program's files can be anything, so there is nothing to look for in them.
        if intent.kind().needs_trust {
            return Ok(Ok(()));
        }
        let (mut host, intent) = (Host::default(), intent.clone());
        for hash in hashes {
            let contents = artifacts::get(&mut db, hash, Some(owner)).await?;
            host.artifacts.extend(contents.map(|contents| (hash.to_string(), contents.into())));
        }
        Ok(spawn_blocking(move || intent.check_artifacts(&host)).await?)
    }
}

/// Gives a locked job its terms and its first round.
pub(super) async fn start(
    db: &mut Db,
    job: JobState,
    labels: Option<&Labels>,
    intent: Arc<Intent>,
) -> sqlx::Result<()> {
    store(&first_round(job, &intent), labels, &intent).run(db).await
}

fn first_round(mut job: JobState, intent: &Arc<Intent>) -> Backlog {
    let round =
        Planner::new(intent.clone()).round().cloned().expect("every intent has at least one iteration");
    job.begin_round(&round);
    Backlog::new(job, round)
}

fn store<'a>(
    Backlog { job, round, .. }: &'a Backlog,
    labels: Option<&'a Labels>,
    intent: &'a Intent,
) -> Write<'a> {
    intents::insert(job.terms.intent_hash, intent.canonical())
        .and(jobs::start(job, labels))
        .and(rounds::insert(job, round))
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::BadJobFile(error, Some((line, column))) => {
                write!(formatter, "{error} (line {line}, column {column})")
            }
            Self::BadJobFile(error, None) => error.fmt(formatter),
            Self::KeyReused => formatter.write_str("this Idempotency-Key was used for another job file"),
            Self::OwnerRevoked => formatter.write_str("this user is revoked"),
            Self::OverQuota(excess) => formatter.write_str(&excess.0),
        }
    }
}
