//! Results for those who read them. However many readers there are, each result is made or fetched once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use muster_engine::Failure;
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobStatus};
use muster_sentinel_core::JobState;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{Planners, figures};
use crate::attempt::in_time_for;
use crate::cache::Cache;
use crate::spool::Spool;
use crate::store::{jobs, results};

/// Of temporary files.
const CACHED_BYTES_MAX: usize = 256 << 20;
/// About what the largest result takes.
const LARGEST_BYTES: usize = 256 << 20;
/// Provisional figures serve for this many times as long as they took to make, which leaves time for planning.
const REUSE_FACTOR: u32 = 4;

pub(crate) struct Results {
    planners: Arc<Planners>,
    cache: Cache<Edition, Figures>,
}

/// All that a result's text depends on, apart from a running job's progress.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Edition {
    job: JobId,
    source: Source,
    /// What to do about it, if it rests on a caught node.
    remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Revision(u32),
    FailedJob,
    Reports { generation: u32, has_ended: bool },
}

struct Figures {
    json: Spool,
    chunks_done: u64,
    reuse_until: Instant,
}

impl Results {
    pub(crate) fn new(planners: Arc<Planners>) -> Self {
        Self { planners, cache: Cache::new(|figures: &Figures| figures.json.len(), CACHED_BYTES_MAX) }
    }

    pub(crate) fn trim(&self) {
        self.cache.trim();
    }

    /// The stored result of one of the job's revisions.
    pub(crate) async fn of_revision(
        self: &Arc<Self>,
        job: &Job,
        state: &JobState,
        revision: u32,
    ) -> anyhow::Result<Option<Spool>> {
        let recomputed =
            jobs::notes(&mut *self.planners.store.read().await?, job.id).await?.recomputed_revision as u32;
        let remedy = if revision < recomputed {
            Some(format!("revision {recomputed} replaces this one"))
        } else {
            remedy(job)
        };
        self.get(Edition { job: job.id, source: Source::Revision(revision), remedy }, state).await
    }

    /// The job's result or else its figures so far. None if it ended under a retired version with neither,
    /// or if its failure voids them.
    pub(crate) async fn latest(
        self: &Arc<Self>,
        job: &Job,
        state: &JobState,
    ) -> anyhow::Result<Option<Spool>> {
        let edition = |source| Edition { job: job.id, source, remedy: remedy(job) };
        let has_ended = job.status.has_ended();
        let stored = match &job.failure {
            Some(failure) if Failure::voids_figures(&failure.message) => return Ok(None),
            Some(_) => self.get(edition(Source::FailedJob), state).await?,
            None if has_ended => self.get(edition(Source::Revision(job.revision)), state).await?,
            None => None,
        };
        match stored {
            None => {
                self.get(edition(Source::Reports { generation: state.generation, has_ended }), state).await
            }
            stored => Ok(stored),
        }
    }

    /// In a task of its own, so that a reader who hangs up does not leave the work to be begun again.
    async fn get(self: &Arc<Self>, edition: Edition, state: &JobState) -> anyhow::Result<Option<Spool>> {
        let mut cached = self.cache.lock(edition.clone()).await;
        let is_stored = !matches!(edition.source, Source::Reports { .. });
        let is_fresh = |figures: &&Figures| {
            is_stored || figures.chunks_done >= state.chunks_done || Instant::now() < figures.reuse_until
        };
        if let Some(figures) = cached.as_ref().filter(is_fresh) {
            return Ok(Some(figures.json.clone()));
        }
        let results = self.clone();
        let state = state.clone();
        let task = tokio::spawn(async move {
            let started = Instant::now();
            let json = results.make(&edition, &state).await?;
            let reuse_until = Instant::now() + REUSE_FACTOR * started.elapsed();
            *cached = json.clone().map(|json| Figures { json, chunks_done: state.chunks_done, reuse_until });
            Ok(json)
        });
        task.await?
    }

    async fn make(&self, edition: &Edition, state: &JobState) -> anyhow::Result<Option<Spool>> {
        let store = &self.planners.store;
        let json = match edition.source {
            Source::Revision(revision) => {
                in_time_for(LARGEST_BYTES, async {
                    results::get(&mut *store.read().await?, state.id, revision).await
                })
                .await?
            }
            Source::FailedJob => {
                in_time_for(LARGEST_BYTES, async {
                    results::of_failed(&mut *store.read().await?, state.id).await
                })
                .await?
            }
            Source::Reports { .. } => figures::so_far(&self.planners, state).await?,
        };
        match (json, &edition.remedy) {
            (Some(json), Some(remedy)) => Ok(Some(Spool::of(&flagged(&json.whole()?, remedy)?)?)),
            (json, _) => Ok(json),
        }
    }
}

fn remedy(job: &Job) -> Option<String> {
    Some(match job.status {
        _ if !job.flagged => return None,
        JobStatus::Completed => format!("`muster recompute {}` replaces them", job.id),
        _ => "do not rely on them".to_owned(),
    })
}

/// The figures stay the text that they were. Read as a `JobResult`, an earlier release's would gain
/// defaults that look like findings, and a later one's would lose fields.
fn flagged(json: &[u8], remedy: &str) -> serde_json::Result<Vec<u8>> {
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_slice(json)?;
    let text_of = |key: &str| fields.get(key).map_or("null", |field| field.get());
    let mut audit: BTreeMap<String, Value> = serde_json::from_str(text_of("audit"))?;
    let mut warnings: Vec<String> = serde_json::from_str(text_of("warnings"))?;
    audit.insert("flagged".to_owned(), true.into());
    warnings.push(format!("some reports come from a node that has since failed an audit; {remedy}"));
    let audit = to_raw_value(&audit)?;
    let warnings = to_raw_value(&warnings)?;
    fields.insert("audit".to_owned(), &audit);
    fields.insert("warnings".to_owned(), &warnings);
    serde_json::to_vec(&fields)
}
