use muster_engine::JobResult;
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobStatus, Node, NodePage, NodeStatus};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use tokio::process::Command;

use super::{Process, eventually, free_port, http, reference};

pub(crate) const JOIN_TOKEN: &str = "join-token-of-the-tests";
const ADMIN_TOKEN: &str = "admin-token-of-the-tests";

/// One sentinel's API, with one token.
#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) url: String,
    pub(crate) token: String,
    http: reqwest::Client,
}

impl Api {
    pub(crate) fn on_free_port() -> Self {
        Self { url: format!("http://127.0.0.1:{}", free_port()), token: ADMIN_TOKEN.to_owned(), http: http() }
    }

    pub(crate) fn with_token(&self, token: String) -> Self {
        Self { token, ..self.clone() }
    }

    pub(crate) fn port(&self) -> u16 {
        self.url.rsplit_once(':').unwrap().1.parse().unwrap()
    }

    pub(crate) async fn serve(&self, sentinel: &mut Command, database_url: &str) -> Process {
        sentinel.args(["--database-url", database_url, "--listen", self.url.trim_start_matches("http://")]);
        let mut process =
            Process::start(sentinel.args(["--admin-token", ADMIN_TOKEN, "--join-token", JOIN_TOKEN]));
        process.logs("listening on").await;
        process
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        self.request(Method::GET, path)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .json()
            .await
            .unwrap()
    }

    pub(crate) async fn submit(&self, file: &str) -> JobId {
        let response = self.request(Method::POST, "/v1/jobs").body(file.to_owned()).send().await.unwrap();
        assert_eq!(response.status(), 201, "{:?}", response.text().await);
        response.json::<Job>().await.unwrap().id
    }

    pub(crate) async fn cancel(&self, id: JobId) {
        self.request(Method::POST, &format!("/v1/jobs/{id}/cancel"))
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
    }

    pub(crate) async fn job(&self, id: JobId) -> Job {
        self.get(&format!("/v1/jobs/{id}")).await
    }

    /// Gives up on a job that stands still, however long it takes to run.
    pub(crate) async fn ended(&self, id: JobId) -> Job {
        let mut done = 0;
        loop {
            let job = eventually("the job to go on", async || {
                // The database may be on its way back.
                let response = self.request(Method::GET, &format!("/v1/jobs/{id}")).send().await.unwrap();
                let job = Some(response).filter(|response| response.status() != 503)?.json().await.ok();
                job.filter(|job: &Job| {
                    job.status.has_ended() || job.progress.done > done + job.progress.planned / 10
                })
            })
            .await;
            if job.status.has_ended() {
                return job;
            }
            done = job.progress.done;
        }
    }

    pub(crate) async fn result(&self, id: JobId) -> JobResult {
        let job = self.ended(id).await;
        assert_eq!(job.status, JobStatus::Completed, "{job:?}");
        self.get(&format!("/v1/jobs/{id}/result")).await
    }

    /// In one request, which the sentinel holds until the job ends.
    pub(crate) async fn awaited_result(&self, id: JobId) -> JobResult {
        let result: JobResult = self.get(&format!("/v1/jobs/{id}/result?wait=100")).await;
        assert!(!result.provisional);
        result
    }

    /// Waits for the job, whose file this is, and holds its whole result to the reference.
    pub(crate) async fn assert_reference(&self, id: JobId, file: &str) {
        assert_eq!(self.result(id).await, reference(file));
    }

    /// The same for a job that strangers may have run, whose result says how much.
    pub(crate) async fn assert_digest(&self, id: JobId, file: &str) -> JobResult {
        let result = self.result(id).await;
        assert_eq!(result.digest, reference(file).digest);
        result
    }

    /// The node of that name, once it has sent a heartbeat.
    pub(crate) async fn node(&self, name: &str) -> Node {
        eventually(name, async || {
            let page: NodePage = self.get("/v1/nodes?limit=1000").await;
            page.nodes.into_iter().find(|node| node.name == name && node.last_seen_at.is_some())
        })
        .await
    }

    pub(crate) async fn node_becomes(&self, name: &str, status: NodeStatus) -> Node {
        eventually(name, async || Some(self.node(name).await).filter(|node| node.status == status)).await
    }

    /// `name` is without `muster_`, and with its labels.
    pub(crate) async fn metric(&self, name: &str) -> u64 {
        let text = self.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("muster_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    }

    pub(crate) async fn completions(&self, outcome: &str) -> u64 {
        self.metric(&format!("completions_total{{outcome=\"{outcome}\"}}")).await
    }
}
