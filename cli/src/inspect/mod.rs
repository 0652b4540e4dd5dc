//! Commands that look at single iterations. They always run the model on this machine.

mod check;
mod quote;
mod replay;
mod samples;

use std::path::Path;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use muster_engine::{
    Chunk, Halt, Host, Intent, MODELS, Round, Samples, Trace, Watch, Workspace, sample_intent,
};
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobRound, User};

pub(crate) use self::check::check;
pub(crate) use self::replay::replay;
pub(crate) use self::samples::samples;
use crate::args::AnyJob;
use crate::client::Client;
use crate::error::BadInput;
use crate::ids::{self, FileOrId};
use crate::job_file::Loaded;
use crate::{archives, job_file, local, render};

/// A job that is ready to run here.
pub(crate) struct Subject {
    /// Its file or id, as the user gave it.
    source: String,
    pub(crate) intent: Arc<Intent>,
    pub(crate) host: Host,
    /// The sentinel that has run it, if one has.
    client: Option<Client>,
}

/// A job file or an archive.
pub(crate) fn load(args: &AnyJob) -> anyhow::Result<Loaded> {
    if archives::is_archive(&args.source) {
        return archives::load(&args.source, &args.overrides.settings.set, args.allow_commands);
    }
    Ok(job_file::load_whole(&args.source, &args.overrides)?)
}

impl Subject {
    fn of(path: &Path, loaded: Loaded) -> Self {
        let source = path.to_string_lossy().into_owned();
        Self { source, intent: loaded.job.intent.into(), host: loaded.host, client: None }
    }

    pub(crate) async fn find(args: AnyJob) -> anyhow::Result<Self> {
        let FileOrId::Id(start) = FileOrId::of(&args.source) else {
            return Ok(Self::of(&args.source, load(&args)?));
        };
        let unchangeable =
            BadInput("--set cannot change a submitted job; `muster get` writes its file".to_owned());
        ensure!(args.overrides.settings.set.is_empty(), unchangeable);
        let client = Client::new(args.server)?;
        let id = ids::job(&client, &start).await?;
        Self::download(client, id, args.allow_commands).await
    }

    async fn download(client: Client, id: JobId, allows_commands: bool) -> anyhow::Result<Self> {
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
            host.artifacts.insert(hash.clone(), client.artifact(path, hash).await?);
        }
        Ok(Self { source: id.to_string(), intent: intent.into(), host, client: Some(client) })
    }

    pub(crate) fn variant(&self, name: &str) -> Result<u32, BadInput> {
        self.intent.variant_number(name).map_err(|error| BadInput(format!("--variant: {error}")))
    }

    /// The chunk of one iteration. A steered one depends on the rounds before its own.
    pub(crate) async fn chunk_of(&self, variant: u32, iteration: u64) -> anyhow::Result<Chunk> {
        let last = self.intent.iterations() - 1;
        ensure!(
            iteration <= last,
            BadInput(format!("--iteration: the job's iterations go from 0 to {last}"))
        );
        if let Some(chunk) = self.intent.chunk_of(variant, iteration, None) {
            return Ok(chunk);
        }
        let round = match &self.client {
            Some(client) => {
                let path = format!("/v1/jobs/{}/iterations/{iteration}/round", self.source);
                let JobRound { number, variants, start, end, steering } =
                    serde_json::from_str(&client.get(&path).await?)?;
                Some(Round { number, variants, start, end, steering })
            }
            None => {
                eprintln!(
                    "iteration {iteration} was steered by the ones before it, so those run again first"
                );
                let round = local::round_of(self.intent.clone(), &self.host, iteration);
                round.map_err(|failure| anyhow!(render::local_failure(failure, &self.source)))?
            }
        };
        let chunk = self.intent.chunk_of(variant, iteration, round.as_ref());
        Ok(chunk
            .ok_or_else(|| BadInput(format!("--iteration: the job stops before iteration {iteration}")))?)
    }

    pub(crate) fn workspace(&self) -> Workspace {
        Workspace::new(self.host.clone())
    }

    fn sample(
        &self,
        workspace: &mut Workspace,
        chunk: &Chunk,
        trace: Option<&mut Trace>,
        mut see: impl FnMut(Samples<'_>) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let watch = Watch::default();
        let mut seen = Ok(());
        let outcome = sample_intent(&self.intent, chunk, workspace, &watch, trace, |samples| {
            seen = see(samples).inspect_err(|_| watch.cancel());
        });
        match outcome {
            Err(Halt::Failed(failure)) => bail!(render::local_failure(failure, &self.source)),
            Ok(()) | Err(Halt::Cancelled) => Ok(seen?),
        }
    }
}
