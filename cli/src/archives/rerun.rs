//! `muster rerun`.

use std::path::Path;

use anyhow::{bail, ensure};
use muster_engine::{Document, Host, JobFile, MODELS, Setting};
use muster_protocol::source;
use muster_source::KeptFiles;
use reqwest::Method;

use super::open::Unpacked;
use crate::args::Rerun;
use crate::client::Client;
use crate::error::BadInput;
use crate::hosted;
use crate::ids::{self, FileOrId};
use crate::job_file::{Loaded, local_host, point_at};
use crate::local::{self, Named};

pub(super) async fn rerun(args: Rerun) -> anyhow::Result<()> {
    let settings = &args.settings.set;
    let start = match FileOrId::of(&args.job) {
        FileOrId::Id(start) => start,
        FileOrId::File(file) => {
            ensure!(
                !args.detach,
                BadInput("--detach is for a fleet's job, and an archive runs on this machine".to_owned())
            );
            let mut loaded = load(file, settings, args.allow_commands)?;
            loaded.host.allows_jit = args.here.compiling.jit.allows(false);
            return local::run_loaded(loaded, Named { file, settings }, &args.here, &args.format).await;
        }
    };
    ensure!(
        args.here.save.is_none(),
        BadInput("--save is for a job on this machine; `muster receipt` saves a fleet's".to_owned())
    );
    hosted::check_report(&args.format, args.detach)?;
    let client = Client::new(args.server)?;
    let id = ids::job(&client, &start).await?;
    let changes = source::Rerun {
        set: settings.iter().map(Setting::to_string).collect(),
        allow_commands: args.allow_commands,
    };
    let job = hosted::create_job(
        &client,
        client.request(Method::POST, &format!("/v1/jobs/{id}/rerun")).json(&changes),
    )
    .await?;
    hosted::follow_new(&client, job.id, args.detach, &args.format).await
}

/// An archive's job, ready to run here.
pub(crate) fn load(path: &Path, settings: &[Setting], allows_commands: bool) -> anyhow::Result<Loaded> {
    let Unpacked { job: restored, contents } = Unpacked::read(path)?;
    let mut source = restored.source;
    let name = path.display().to_string();
    let document = Document::decode(source.text.as_bytes())?.with_settings(settings);
    let refuse = |error| point_at(&name, &document, &error);
    let job = JobFile::read(&document, MODELS, &mut KeptFiles { hashes: &source.files, contents: &contents })
        .map_err(refuse)?;
    if job.intent.kind().needs_trust && !allows_commands {
        let advice = "read it first, with `muster get`, and add --allow-commands";
        bail!(BadInput(format!("this would run the archive's program with all your rights; {advice}")));
    }
    let host = Host { artifacts: contents.clone(), ..local_host() };
    job.intent.check_artifacts(&host).map_err(refuse)?;
    source.files.retain(|path, _| !job.intent.artifacts().contains_key(path));
    Ok(Loaded { job, host, source: Some(source), included: contents })
}
