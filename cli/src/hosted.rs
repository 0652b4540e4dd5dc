//! The commands that talk to a sentinel.

use std::time::Duration;

use anyhow::{Context, bail};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use muster_engine::{Extension, Host};
use muster_protocol::api::{Job, JobStatus, Node, NodeStatus};
use muster_protocol::{JobId, Problem};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::args::{self, Format, ResultFormat};
use crate::client::{Client, is_passing};
use crate::error::BadInput;
use crate::render::{self, ProgressBar};
use crate::{job_file, report};

const RECONNECT_DELAY: Duration = Duration::from_millis(500);
const PAGE_MAX: usize = 1000;

pub(crate) async fn submit(args: args::Submit) -> anyhow::Result<()> {
    let loaded = job_file::load(&args.file, &args.overrides)?;
    render::check_compared(&args.format.compare, &Vec::from_iter(loaded.job.intent.variant_names()))?;
    check_report(&args.format, args.detach)?;
    let client = Client::new(args.server)?;
    let job = send_job(&client, &loaded).await?;
    if args.detach {
        return render::print(job.id);
    }
    eprintln!("submitted job {}; Ctrl-C stops watching and leaves it running", job.id);
    follow(&client, job.id, &args.format).await
}

pub(crate) async fn watch(args: args::JobResult) -> anyhow::Result<()> {
    check_report(&args.format, false)?;
    let client = Client::new(args.server)?;
    client.get(&format!("/v1/jobs/{}", args.id)).await?;
    follow(&client, args.id, &args.format).await
}

pub(crate) async fn result(args::Revision { revision, job: args }: args::Revision) -> anyhow::Result<()> {
    check_report(&args.format, false)?;
    let client = Client::new(args.server)?;
    let job: Job = serde_json::from_str(&client.get(&format!("/v1/jobs/{}", args.id)).await?)?;
    let Some(revision) = revision else { return print_result(&client, &job, &args.format).await };
    let json = client.get(&format!("/v1/jobs/{}/revisions/{revision}", job.id)).await?;
    show(&client, &Job { failure: None, ..job }, &json, &args.format).await
}

pub(crate) async fn recompute(args::Recompute { detach, job: args }: args::Recompute) -> anyhow::Result<()> {
    check_report(&args.format, detach)?;
    let client = Client::new(args.server)?;
    let id = args.id;
    let job: Job = serde_json::from_str(&client.get(&format!("/v1/jobs/{id}")).await?)?;
    if job.status != JobStatus::Completed || !job.flagged {
        let state = if job.flagged { job.status.to_string() } else { "not flagged".to_owned() };
        bail!("job {id} is {state}; only a completed job that is flagged can be recomputed");
    }
    client.send(client.request(Method::POST, &format!("/v1/jobs/{id}/recompute"))).await?;
    eprintln!("recomputing job {id} as revision {}", job.revision + 1);
    if detach { Ok(()) } else { follow(&client, id, &args.format).await }
}

pub(crate) async fn extend(
    args::Extend { iterations, target_error, detach, job: args }: args::Extend,
) -> anyhow::Result<()> {
    check_report(&args.format, detach)?;
    let client = Client::new(args.server)?;
    let target_error = target_error.map(|text| text.parse::<f64>().map_or(text.into(), Value::from));
    let request = client.request(Method::POST, &format!("/v1/jobs/{}/extend", args.id));
    let job: Job =
        client.send_once(&request.json(&Extension { iterations, target_error })).await?.json().await?;
    eprintln!("extending job {} as revision {}", job.id, job.revision);
    if detach { Ok(()) } else { follow(&client, job.id, &args.format).await }
}

pub(crate) async fn status(args: args::OneJob) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    print_job(&client.get(&format!("/v1/jobs/{}", args.id)).await?, args.format)?;
    if args.format.json {
        return Ok(());
    }
    let contributions: Vec<_> =
        serde_json::from_str(&client.get(&format!("/v1/jobs/{}/contributions", args.id)).await?)?;
    render::contributions(&contributions).map_or(Ok(()), render::print)
}

pub(crate) async fn cancel(args: args::OneJob) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let response = client.send(client.request(Method::POST, &format!("/v1/jobs/{}/cancel", args.id))).await?;
    print_job(&response.text().await?, args.format)
}

/// Stops at the first that it cannot delete.
pub(crate) async fn delete(args: args::Delete) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    for id in args.ids {
        client.send_once(&client.request(Method::DELETE, &format!("/v1/jobs/{id}"))).await?;
        eprintln!("deleted job {id}");
    }
    Ok(())
}

pub(crate) async fn jobs(args: args::Jobs) -> anyhow::Result<()> {
    let filter = args.status.map(|status| format!("&status={status}")).unwrap_or_default();
    let jobs = list(&Client::new(args.server)?, "jobs", "before", &filter, args.limit as usize).await?;
    print_list(jobs, args.format, render::jobs)
}

pub(crate) async fn nodes(args: args::Nodes) -> anyhow::Result<()> {
    print_list(
        list(&Client::new(args.server)?, "nodes", "after", "", usize::MAX).await?,
        args.format,
        render::nodes,
    )
}

pub(crate) async fn drain(args: args::OneNode) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let is_running = |node: &Node| !matches!(node.status, NodeStatus::Offline | NodeStatus::Revoked);
    let node = find_node(&client, &args.node, "running", is_running).await?;
    client.send(client.request(Method::POST, &format!("/v1/nodes/{}/drain", node.id))).await?;
    render::print(format!("node {:.12} ({}) is draining", node.id, node.name))
}

pub(crate) async fn reinstate(args: args::OneNode) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let is_quarantined = |node: &Node| node.status == NodeStatus::Quarantined;
    let node = find_node(&client, &args.node, "quarantined", is_quarantined).await?;
    client.send(client.request(Method::POST, &format!("/v1/nodes/{}/reinstate", node.id))).await?;
    render::print(format!("node {:.12} ({}) is out of quarantine, and on probation", node.id, node.name))
}

/// The one node that has this name or start of an id, among those that are `such`.
pub(crate) async fn find_node(
    client: &Client,
    name: &str,
    such: &str,
    is_such: impl Fn(&Node) -> bool,
) -> anyhow::Result<Node> {
    let mut nodes: Vec<Node> = serde_json::from_value(list(client, "nodes", "after", "", usize::MAX).await?)?;
    let is_named =
        |node: &Node| node.name == name || (!name.is_empty() && node.id.to_string().starts_with(name));
    nodes.retain(|node| is_such(node) && is_named(node));
    if nodes.len() != 1 {
        bail!(BadInput(format!(
            "{} {such} nodes match {name:?}; `muster nodes` lists their ids",
            nodes.len()
        )));
    }
    Ok(nodes.remove(0))
}

pub(crate) async fn send_job(client: &Client, loaded: &job_file::Loaded) -> anyhow::Result<Job> {
    upload(client, &loaded.host).await?;
    let request = client.request(Method::POST, "/v1/jobs").header("content-type", "application/json");
    let request =
        request.header("idempotency-key", format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?));
    Ok(client.send(request.body(loaded.job.json().to_owned())).await?.json().await?)
}

/// Sends the files that the sentinel does not have from us yet.
async fn upload(client: &Client, host: &Host) -> anyhow::Result<()> {
    for (hash, contents) in &host.artifacts {
        let path = format!("/v1/artifacts/{hash}");
        if client.send(client.request(Method::HEAD, &path)).await.is_err_and(|error| !is_passing(&error)) {
            client.send(client.request(Method::PUT, &path).body(contents.to_vec())).await?;
        }
    }
    Ok(())
}

async fn follow(client: &Client, id: JobId, format: &ResultFormat) -> anyhow::Result<()> {
    let bar = ProgressBar::new();
    let show = |job: &Job| bar.show(job.progress.done, job.progress.planned, job.waiting.as_deref());
    let job = wait(client, id, show, |news| bar.say(news)).await?;
    drop(bar);
    print_result(client, &job, format).await?;
    if job.status == JobStatus::Cancelled {
        bail!("job {id} was cancelled");
    }
    Ok(())
}

/// Outlasts sentinels that die meanwhile: the job is in the database, not in them.
pub(crate) async fn wait(
    client: &Client,
    id: JobId,
    show: impl Fn(&Job),
    say: impl Fn(&str),
) -> anyhow::Result<Job> {
    loop {
        match wait_for_end(client, id, &show).await {
            Err(error) if is_passing(&error) => say("lost the sentinel; trying again"),
            ended => return ended,
        }
        tokio::time::sleep(RECONNECT_DELAY).await;
    }
}

async fn wait_for_end(client: &Client, id: JobId, show: impl Fn(&Job)) -> anyhow::Result<Job> {
    let response = client.send(client.request(Method::GET, &format!("/v1/jobs/{id}/events"))).await?;
    let mut events = response.bytes_stream().eventsource();
    loop {
        let job: Job = serde_json::from_str(&events.next().await.context("the stream ended")??.data)?;
        if job.status.has_ended() {
            return Ok(job);
        }
        show(&job);
    }
}

/// A failed job's figures are printed as far as it got, and its failure is still the error.
async fn print_result(client: &Client, job: &Job, format: &ResultFormat) -> anyhow::Result<()> {
    let path = format!("/v1/jobs/{}/result", job.id);
    let print = async |path: &str| show(client, job, &client.get(path).await?, format).await;
    let Some(failure) = &job.failure else { return print(&path).await };
    if job.progress.done > 0 {
        let has_none = |error: &anyhow::Error| {
            error.downcast_ref::<Problem>().is_some_and(|problem| problem.code == Problem::JOB_FAILED)
        };
        let printed = print(&format!("{path}?even_if_failed=true")).await;
        if let Some(error) = printed.err().filter(|error| !has_none(error)) {
            eprintln!("warning: cannot show its figures so far: {error}");
        }
    }
    bail!(render::failure(failure, &job.id.to_string()))
}

fn check_report(format: &ResultFormat, detaches: bool) -> Result<(), BadInput> {
    if detaches && format.html.is_some() {
        let why =
            "--html needs the result, which --detach does not wait for; use `muster watch ID --html FILE`";
        return Err(BadInput(why.to_owned()));
    }
    report::check(format.html.as_deref())
}

async fn show(client: &Client, job: &Job, result: &str, format: &ResultFormat) -> anyhow::Result<()> {
    let name = job.name.as_deref();
    if let Some(path) = &format.html {
        let intent = &client.get(&format!("/v1/jobs/{}/intent", job.id)).await?;
        let failure = job.failure.as_ref().map(|failure| failure.message.as_str());
        report::write(path, report::Contents { name, intent, result, failure })?;
    }
    render::print_result(name, result, format)
}

fn print_job(json: &str, format: Format) -> anyhow::Result<()> {
    if format.json { render::print(json) } else { render::print(render::job(&serde_json::from_str(json)?)) }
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
