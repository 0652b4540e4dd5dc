//! Lists, which a sentinel gives page by page.

use anyhow::Context;
use chrono::SecondsFormat;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::args::{self, Format};
use crate::client::Client;
use crate::render;

const PAGE_MAX: usize = 1000;

pub(crate) async fn jobs(args: args::Jobs) -> anyhow::Result<()> {
    let times = [args.since.map(|since| since.start), args.until.map(|until| until.end)];
    let [since, until] = times.map(|time| Some(time?.to_rfc3339_opts(SecondsFormat::Millis, true)));
    let status = args.status.map(|status| status.to_ascii_lowercase());
    let filters = [
        ("name", args.job_name),
        ("owner", args.owner),
        ("status", status),
        ("since", since),
        ("until", until),
    ];
    let filter = String::from_iter(
        filters.into_iter().filter_map(|(key, text)| Some(format!("&{key}={}", escape(&text?)))),
    );
    let jobs = list(&Client::new(args.server)?, "jobs", "before", &filter, args.limit as usize).await?;
    if !filter.is_empty() && !args.format.json && jobs.as_array().is_some_and(Vec::is_empty) {
        return render::print("no job that you may see matches");
    }
    print_list(jobs, args.format, render::jobs)
}

/// As one part of a URL's path or query.
pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Kept as plain JSON, so that `--json` passes on fields that this release does not know.
pub(crate) async fn list(
    client: &Client,
    noun: &str,
    cursor: &str,
    filter: &str,
    limit: usize,
) -> anyhow::Result<Value> {
    let mut items = Vec::new();
    let mut position = String::new();
    while items.len() < limit {
        let size = PAGE_MAX.min(limit - items.len());
        let mut page: Value =
            serde_json::from_str(&client.get(&format!("/v1/{noun}?limit={size}{filter}{position}")).await?)?;
        items.append(page.get_mut(noun).and_then(Value::as_array_mut).context("the sentinel sent no list")?);
        let Some(next) = page["next"].as_str() else { break };
        position = format!("&{cursor}={next}");
    }
    Ok(items.into())
}

pub(crate) fn print_list<T: DeserializeOwned>(
    items: Value,
    format: Format,
    table: fn(&[T]) -> String,
) -> anyhow::Result<()> {
    if format.json {
        render::print(items)
    } else {
        render::print(table(&serde_json::from_value::<Vec<T>>(items)?))
    }
}
