//! The commands about a sentinel's jobs.

mod lists;
mod nodes;
mod sending;

use std::time::Duration;

use anyhow::{Context, bail};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use muster_engine::Extension;
use muster_protocol::api::{Job, JobStatus};
use muster_protocol::{IdStart, JobId, Problem};
use reqwest::Method;
use serde_json::Value;

pub(crate) use self::lists::{escape, jobs, list, print_list};
pub(crate) use self::nodes::{drain, managed_nodes, nodes, reinstate};
pub(crate) use self::sending::{create_job, send_job};
use crate::args::{self, Format, ResultFormat};
use crate::client::{Client, is_passing};
use crate::error::BadInput;
use crate::render::{self, ProgressBar};
use crate::{ids, job_file, report};

const RECONNECT_DELAY: Duration = Duration::from_millis(500);

pub(crate) async fn submit(args: args::Submit) -> anyhow::Result<()> {
    let loaded = job_file::load(&args.file, &args.overrides)?;
    render::check_compared(&args.format.compare, &Vec::from_iter(loaded.job.intent.variant_names()))?;
    check_report(&args.format, args.detach)?;
    let client = Client::new(args.server)?;
    let job = send_job(&client, &loaded).await?;
    follow_new(&client, job.id, args.detach, &args.format).await
}

pub(crate) async fn follow_new(
    client: &Client,
    id: JobId,
    detaches: bool,
    format: &ResultFormat,
) -> anyhow::Result<()> {
    if detaches {
        return render::print(id);
    }
    eprintln!("submitted job {id}; Ctrl-C stops watching and leaves it running");
    follow(client, id, format).await
}

pub(crate) async fn watch(args: args::JobResult) -> anyhow::Result<()> {
    check_report(&args.format, false)?;
    let client = Client::new(args.server)?;
    let job = look_up(&client, &args.id).await?;
    follow(&client, job.id, &args.format).await
}

pub(crate) async fn result(args::Revision { revision, job: args }: args::Revision) -> anyhow::Result<()> {
    check_report(&args.format, false)?;
    let client = Client::new(args.server)?;
    let job = look_up(&client, &args.id).await?;
    let Some(revision) = revision else { return print_result(&client, &job, &args.format).await };
    let json = client.get(&format!("/v1/jobs/{}/revisions/{revision}", job.id)).await?;
    show(&client, &Job { failure: None, ..job }, &json, &args.format).await
}

pub(crate) async fn recompute(args::Recompute { detach, job: args }: args::Recompute) -> anyhow::Result<()> {
    check_report(&args.format, detach)?;
    let client = Client::new(args.server)?;
    let job = look_up(&client, &args.id).await?;
    let id = job.id;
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
    let id = ids::job(&client, &args.id).await?;
    let request = client.request(Method::POST, &format!("/v1/jobs/{id}/extend"));
    let job: Job =
        client.send_once(&request.json(&Extension { iterations, target_error })).await?.json().await?;
    eprintln!("extending job {} as revision {}", job.id, job.revision);
    if detach { Ok(()) } else { follow(&client, job.id, &args.format).await }
}

pub(crate) async fn status(args: args::OneJob) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let id = ids::job(&client, &args.id).await?;
    print_job(&client.get(&format!("/v1/jobs/{id}")).await?, args.format)?;
    if args.format.json {
        return Ok(());
    }
    let contributions: Vec<_> =
        serde_json::from_str(&client.get(&format!("/v1/jobs/{id}/contributions")).await?)?;
    render::contributions(&contributions).map_or(Ok(()), render::print)
}

pub(crate) async fn cancel(args: args::OneJob) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let id = ids::job(&client, &args.id).await?;
    let response = client.send(client.request(Method::POST, &format!("/v1/jobs/{id}/cancel"))).await?;
    print_job(&response.text().await?, args.format)
}

/// Stops at the first that it cannot delete.
pub(crate) async fn delete(args: args::Delete) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    // All are found first, since a start that fits two jobs would fit one once the other is gone.
    let mut found = Vec::new();
    for start in &args.ids {
        found.push(ids::job(&client, start).await?);
    }
    for id in found {
        client.send_once(&client.request(Method::DELETE, &format!("/v1/jobs/{id}"))).await?;
        eprintln!("deleted job {id}");
    }
    Ok(())
}

/// The job that an id starts, as it stands.
async fn look_up(client: &Client, start: &IdStart) -> anyhow::Result<Job> {
    let id = ids::job(client, start).await?;
    Ok(serde_json::from_str(&client.get(&format!("/v1/jobs/{id}")).await?)?)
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

pub(crate) fn check_report(format: &ResultFormat, detaches: bool) -> Result<(), BadInput> {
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
