//! Takes jobs in: from HTTP, read before they are stored, and from SQL, read afterwards.

use std::sync::Arc;

use bytes::Bytes;
use muster_engine::{Document, InputError, Intent, JobFile, MODELS, NoFiles, Planner};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{JobState, JobTerms};

use super::Scheduler;
use crate::store::{Db, intents, jobs, rounds};

/// Why a submission made no job.
pub(crate) enum Refusal {
    /// With the line and column, where they are known.
    BadJobFile(Box<InputError>, Option<(usize, usize)>),
    KeyReused,
}

struct ReadJob {
    name: Option<String>,
    terms: JobTerms,
    intent: Arc<Intent>,
}

impl Scheduler {
    pub(crate) async fn submit(
        &self,
        owner: OwnerId,
        idempotency_key: Option<&str>,
        file: Bytes,
    ) -> anyhow::Result<Result<JobId, Refusal>> {
        let request = Hash::of(&file);
        let read = match self.read(file).await? {
            Ok(read) => read,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut db = self.store.begin().await?;
        let Some(id) = jobs::insert(&mut db, owner, idempotency_key, request).await? else {
            return Ok(jobs::repeated(&mut db, owner, idempotency_key, request)
                .await?
                .ok_or(Refusal::KeyReused));
        };
        start(&mut db, JobState::new(id, owner, read.terms), read.name.as_deref(), read.intent).await?;
        db.commit().await?;
        self.to_dispatch.post_all();
        Ok(Ok(id))
    }

    /// Does nothing unless the job came through SQL and is still unread.
    pub(super) async fn admit(&self, id: JobId) -> anyhow::Result<()> {
        let Some(file) = jobs::unread_file(&mut *self.store.connection().await?, id).await? else {
            return Ok(());
        };
        let read = self.read(file.into()).await?;
        let mut db = self.store.begin().await?;
        let Some(owner) = jobs::lock_unread(&mut db, id).await? else { return Ok(()) };
        match read {
            Ok(read) => {
                start(&mut db, JobState::new(id, owner, read.terms), read.name.as_deref(), read.intent)
                    .await?
            }
            Err(refusal) => {
                let failure = Failure::new(refusal.to_string()).tidied();
                jobs::end_unread(&mut db, id, JobStatus::Failed, Some(failure)).await?;
            }
        }
        db.commit().await?;
        self.to_dispatch.post_all();
        Ok(())
    }

    async fn read(&self, file: Bytes) -> anyhow::Result<Result<ReadJob, Refusal>> {
        let read = tokio::task::spawn_blocking(move || {
            let document =
                Document::decode(&file).map_err(|error| Refusal::BadJobFile(error.into(), None))?;
            let JobFile { name, schedule, intent, .. } = JobFile::read(&document, MODELS, &mut NoFiles)
                .map_err(|error| Refusal::BadJobFile(error.clone().into(), document.position(&error)))?;
            Ok(ReadJob { name, terms: JobTerms::new(&intent, schedule), intent: Arc::new(intent) })
        })
        .await?;
        if let Ok(read) = &read {
            self.intents.0.lock().put(read.terms.intent_hash, read.intent.clone());
        }
        Ok(read)
    }
}

/// Gives a locked job its terms and its first round.
pub(super) async fn start(
    db: &mut Db,
    mut job: JobState,
    name: Option<&str>,
    intent: Arc<Intent>,
) -> sqlx::Result<()> {
    intents::insert(db, job.terms.intent_hash, intent.canonical()).await?;
    jobs::set_terms(db, job.id, name, &job.terms).await?;
    let planner = Planner::new(intent);
    let round = planner.round().expect("every intent has at least one iteration");
    job.begin_round(round);
    rounds::insert(db, &job, round).await?;
    jobs::save(db, &[job]).await
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::BadJobFile(error, Some((line, column))) => {
                write!(formatter, "{error} (line {line}, column {column})")
            }
            Self::BadJobFile(error, None) => error.fmt(formatter),
            Self::KeyReused => formatter.write_str("this Idempotency-Key was used for another job file"),
        }
    }
}
