//! Commands that look at single iterations. They always run the model on this machine.

mod check;
mod replay;
mod samples;

use std::ops::Range;
use std::path::Path;

use anyhow::{bail, ensure};
use muster_engine::{
    Halt, Host, Intent, MODELS, Samples, Trace, Watch, Workspace, content_hash, sample_intent,
};
use muster_protocol::JobId;
use muster_protocol::api::{Job, User};
use reqwest::Method;

pub(crate) use self::check::check;
pub(crate) use self::replay::replay;
pub(crate) use self::samples::samples;
use crate::args::{AnyJob, Overrides};
use crate::client::Client;
use crate::error::BadInput;
use crate::{job_file, render};

/// A job that is ready to run here.
struct Subject {
    /// Its file or id, as the user gave it.
    source: String,
    intent: Intent,
    host: Host,
}

impl Subject {
    fn from_file(path: &Path, overrides: &Overrides) -> anyhow::Result<Self> {
        let loaded = job_file::load_whole(path, overrides)?;
        Ok(Self { source: path.to_string_lossy().into_owned(), intent: loaded.job.intent, host: loaded.host })
    }

    async fn find(args: AnyJob) -> anyhow::Result<Self> {
        match args.source.to_str().and_then(|text| text.parse().ok()).filter(|_| !args.source.exists()) {
            Some(id) => Self::download(&Client::new(args.server)?, id, args.allow_commands).await,
            None => Self::from_file(&args.source, &args.overrides),
        }
    }

    async fn download(client: &Client, id: JobId, allows_commands: bool) -> anyhow::Result<Self> {
        let job: Job = serde_json::from_str(&client.get(&format!("/v1/jobs/{id}")).await?)?;
        let intent =
            Intent::from_canonical(client.get(&format!("/v1/jobs/{id}/intent")).await?.as_bytes(), MODELS)?;
        let theirs = job.engine_version.unwrap_or_default();
        let ours = intent.kind().engine_version;
        ensure!(theirs == ours, "the job ran under engine version {theirs}, and this binary has {ours}");
        if intent.kind().needs_trust && !allows_commands {
            let user: User = serde_json::from_str(&client.get("/v1/me").await?)?;
            if user.name != job.owner {
                bail!(BadInput(format!(
                    "this would run a program of {}'s with your rights; add --allow-commands",
                    job.owner
                )));
            }
        }
        let mut host = job_file::local_host();
        for (path, hash) in intent.artifacts() {
            let contents = client
                .send(client.request(Method::GET, &format!("/v1/artifacts/{hash}")))
                .await?
                .bytes()
                .await?;
            ensure!(content_hash(&contents) == *hash, "{path} arrived with another hash than the job's");
            host.artifacts.insert(hash.clone(), contents.as_ref().into());
        }
        Ok(Self { source: id.to_string(), intent, host })
    }

    fn variant(&self, name: &str) -> Result<u32, BadInput> {
        self.intent.variant_number(name).map_err(|error| BadInput(format!("--variant: {error}")))
    }

    fn workspace(&self) -> Workspace {
        Workspace::new(self.host.clone())
    }

    fn sample(
        &self,
        workspace: &mut Workspace,
        variant: u32,
        iterations: Range<u64>,
        trace: Option<&mut Trace>,
        mut see: impl FnMut(Samples<'_>) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let watch = Watch::default();
        let mut seen = Ok(());
        let outcome = sample_intent(&self.intent, variant, iterations, workspace, &watch, trace, |samples| {
            seen = see(samples).inspect_err(|_| watch.cancel());
        });
        match outcome {
            Err(Halt::Failed(failure)) => bail!(render::local_failure(failure, &self.source)),
            Ok(()) | Err(Halt::Cancelled) => Ok(seen?),
        }
    }
}
