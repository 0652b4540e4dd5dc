//! `muster diff`.

use std::path::Path;

use muster_engine::JobResult;
use muster_source::{Diff, Side};

use super::Archive;
use crate::args::{self, Server};
use crate::client::Client;
use crate::ids::{self, FileOrId};
use crate::render;

pub(super) async fn diff(args: args::Diff) -> anyhow::Result<()> {
    let json = diff_json(&args.before, &args.after, args.server).await?;
    if args.format.json {
        render::print(json)
    } else {
        render::print(render::diff(&serde_json::from_str(&json)?))
    }
}

/// Each is an archive or a job's id. A sentinel compares two of its own jobs, which saves fetching them.
pub(crate) async fn diff_json(before: &Path, after: &Path, server: Server) -> anyhow::Result<String> {
    match (FileOrId::of(before), FileOrId::of(after)) {
        (FileOrId::File(before), FileOrId::File(after)) => {
            compare(&Archive::read(before)?, &Archive::read(after)?)
        }
        (FileOrId::Id(before), FileOrId::Id(after)) => {
            let client = Client::new(server)?;
            let before = ids::job(&client, &before).await?;
            let after = ids::job(&client, &after).await?;
            client.get(&format!("/v1/jobs/{before}/diff/{after}")).await
        }
        (before, after) => {
            let client = Client::new(server)?;
            compare(&archive(&client, before).await?, &archive(&client, after).await?)
        }
    }
}

async fn archive(client: &Client, job: FileOrId<'_>) -> anyhow::Result<Archive> {
    match job {
        FileOrId::File(path) => Archive::read(path),
        FileOrId::Id(start) => Archive::download(client, ids::job(client, &start).await?).await,
    }
}

fn compare(before: &Archive, after: &Archive) -> anyhow::Result<String> {
    let was = serde_json::from_str(&before.result)?;
    let is = serde_json::from_str(&after.result)?;
    Ok(serde_json::to_string(&Diff::of(side(before, &was), side(after, &is))?)?)
}

fn side<'a>(archive: &'a Archive, result: &'a JobResult) -> Side<'a> {
    Side { intent: &archive.header.intent, result, planner: archive.planner.as_deref() }
}
