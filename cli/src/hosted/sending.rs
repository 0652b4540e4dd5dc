//! Sends a job to a sentinel, with its files and its source.

use muster_protocol::api::Job;
use muster_protocol::source::Submission;
use reqwest::{Method, RequestBuilder};

use crate::client::{Client, is_passing};
use crate::job_file::Loaded;

pub(crate) async fn send_job(client: &Client, loaded: &Loaded) -> anyhow::Result<Job> {
    for (hash, contents) in loaded.host.artifacts.iter().chain(&loaded.included) {
        let path = format!("/v1/artifacts/{hash}");
        if client.send(client.request(Method::HEAD, &path)).await.is_err_and(|error| !is_passing(&error)) {
            client.send(client.request(Method::PUT, &path).body(contents.to_vec())).await?;
        }
    }
    let submission = Submission { job: loaded.job.json().to_owned(), source: loaded.source.clone() };
    let request = client.request(Method::POST, "/v1/jobs").header("content-type", Submission::CONTENT_TYPE);
    create_job(client, request.json(&submission)).await
}

/// With a key, so that a request which is sent again makes no second job.
pub(crate) async fn create_job(client: &Client, request: RequestBuilder) -> anyhow::Result<Job> {
    let key = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
    Ok(client.send(request.header("idempotency-key", key)).await?.json().await?)
}
