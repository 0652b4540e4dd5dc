//! `muster get`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use muster_protocol::JobId;
use muster_protocol::source::RestoredJob;
use muster_source::{Contents, check_paths};
use serde_json::json;

use super::open::Unpacked;
use crate::args::Get;
use crate::client::Client;
use crate::error::BadInput;
use crate::ids::{self, FileOrId};
use crate::job_file::write_files;
use crate::render::{self, printable};

pub(super) async fn get(args: Get) -> anyhow::Result<()> {
    let Unpacked { job: RestoredJob { source, submitted }, contents } = match FileOrId::of(&args.job) {
        FileOrId::File(path) => Unpacked::read(path)?,
        FileOrId::Id(start) => {
            let client = Client::new(args.server)?;
            download(&client, ids::job(&client, &start).await?).await?
        }
    };
    let mut files = BTreeMap::new();
    for written in submitted.iter().chain([&source]) {
        check_paths(written).map_err(|reason| BadInput(printable(&reason)))?;
        for (path, hash) in &written.files {
            files.insert(
                path.as_str(),
                &**contents.get(&hash.to_string()).context("one of the job's files is missing")?,
            );
        }
        files.insert(&written.file_name, written.text.as_bytes());
    }
    check_hidden(files.keys().copied(), &args.dir)?;
    write_files(&args.dir, &files)?;

    let place = |name: &str| args.dir.strip_prefix(".").unwrap_or(&args.dir).join(name);
    let job_file = place(&source.file_name);
    if args.format.json {
        return render::print(
            json!({ "job_file": job_file, "files": Vec::from_iter(files.into_keys().map(place)) }),
        );
    }
    files
        .keys()
        .filter(|&&name| name != source.file_name)
        .for_each(|name| eprintln!("wrote {}", printable(&place(name).to_string_lossy())));
    if let Some(submitted) = &submitted {
        eprintln!(
            "{} is what was submitted, and lacks changes that were made beside it",
            printable(&submitted.file_name)
        );
    }
    render::print(printable(&job_file.to_string_lossy()))
}

async fn download(client: &Client, id: JobId) -> anyhow::Result<Unpacked> {
    let job: RestoredJob = serde_json::from_str(&client.get(&format!("/v1/jobs/{id}/source")).await?)?;
    let mut contents = Contents::new();
    for (path, hash) in &job.source.files {
        contents.insert(hash.to_string(), client.artifact(path, &hash.to_string()).await?);
    }
    Ok(Unpacked { job, contents })
}

/// Someone else's `.bashrc` or `.git/hooks` must not land among the user's own.
fn check_hidden<'a>(mut paths: impl Iterator<Item = &'a str>, folder: &Path) -> anyhow::Result<()> {
    let is_hidden =
        |path: &&str| path.split('/').any(|part| part.starts_with('.')) && !folder.join(path).exists();
    let is_in_use = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if let Some(path) = paths.find(is_hidden).filter(|_| is_in_use) {
        bail!(BadInput(format!(
            "the job has the hidden file {}, so name a new or empty folder for it",
            printable(path)
        )));
    }
    Ok(())
}
