//! From the start of an id to the one thing that has it.

use std::path::Path;

use anyhow::{Context, bail};
use muster_protocol::{IdStart, JobId};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::Client;
use crate::error::BadInput;
use crate::hosted;
use crate::render::printable;

const LISTED_MAX: usize = 8;

/// What an argument stands for that may be either. A file comes first.
pub(crate) enum FileOrId<'a> {
    File(&'a Path),
    Id(IdStart),
}

impl<'a> FileOrId<'a> {
    pub(crate) fn of(argument: &'a Path) -> Self {
        let start = argument.to_str().and_then(|text| text.parse().ok());
        // `muster get ID ID` makes a folder of that name.
        start.filter(|_| !argument.exists() || argument.is_dir()).map_or(Self::File(argument), Self::Id)
    }
}

pub(crate) async fn job(client: &Client, start: &IdStart) -> anyhow::Result<JobId> {
    find(client, "job", start, async || {
        hosted::list(client, "jobs", "before", &format!("&id={start}"), LISTED_MAX + 1).await
    })
    .await
}

/// `list` gives objects with an `id`, and is not needed for a whole one.
pub(crate) async fn find<Id: DeserializeOwned>(
    client: &Client,
    noun: &str,
    start: &IdStart,
    list: impl AsyncFnOnce() -> anyhow::Result<Value>,
) -> anyhow::Result<Id> {
    if let Some(id) = start.whole() {
        return Ok(serde_json::from_value(json!(id))?);
    }
    let listed = list().await?;
    let starts_so = |item: &&Value| item["id"].as_str().is_some_and(|id| start.is_start_of(id));
    let found =
        Vec::from_iter(listed.as_array().context("the sentinel sent no list")?.iter().filter(starts_so));
    match found[..] {
        [] => bail!("there is no {noun} at {} whose id starts with {start}", client.endpoint.url()),
        [only] => Ok(serde_json::from_value(only["id"].clone())?),
        _ => {
            let line = |item: &&Value| {
                let words = ["id", "name", "label"].map(|key| item[key].as_str());
                format!("\n  {}", printable(&Vec::from_iter(words.into_iter().flatten()).join("  ")))
            };
            let lines = String::from_iter(found.iter().take(LISTED_MAX).map(line));
            let more = if found.len() > LISTED_MAX { "\n  and more" } else { "" };
            bail!(BadInput(format!(
                "several {noun}s have an id that starts with {start}; give more digits:{lines}{more}"
            )))
        }
    }
}
