use std::path::Path;

use muster_engine::JobResult;
use muster_protocol::JobId;
use muster_protocol::api::{Job, JobStatus, Node, NodePage, NodeStatus};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, PgPool};
use tempfile::TempDir;
use tokio::process::Command;

use super::postgres::Postgres;
use super::{Finished, Process, eventually, free_port, http, muster, reference, until};

pub(super) const JOIN_TOKEN: &str = "join-token-of-the-tests";
const ADMIN_TOKEN: &str = "admin-token-of-the-tests";

/// A Postgres and a sentinel.
pub(crate) struct Stack {
    pub(crate) api: Api,
    pub(crate) sentinel: Process,
    pub(crate) db: PgPool,
    pub(crate) postgres: Postgres,
    flags: Vec<String>,
    home: TempDir,
}

/// One sentinel's API, with one token.
#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) url: String,
    pub(crate) token: String,
    http: reqwest::Client,
}

impl Stack {
    pub(crate) async fn start(flags: &[&str]) -> Self {
        let home = TempDir::new().unwrap();
        // Tests kill processes, never the machine, so the page cache is durable enough.
        let postgres = Postgres::start(&home.path().join("postgres"), &["fsync=off"]).unwrap();
        let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
        let api = Api::on_free_port();
        let sentinel = api.serve(muster(home.path()).arg("sentinel").args(&flags), &postgres.url()).await;
        let db = PgPool::connect_lazy(&postgres.url()).unwrap();
        Self { api, sentinel, db, postgres, flags, home }
    }

    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    /// `muster sentinel` with the stack's flags, for [`Api::serve`].
    pub(crate) fn sentinel_command(&self) -> Command {
        let mut command = muster(self.home());
        command.arg("sentinel").args(&self.flags);
        command
    }

    /// On the port that it had.
    pub(crate) async fn start_sentinel_again(&mut self) {
        self.sentinel = self.api.serve(&mut self.sentinel_command(), &self.postgres.url()).await;
    }

    /// A node of one slot. The same name gives the same identity.
    pub(crate) fn node_command(&self, name: &str) -> Command {
        let mut command = muster(self.home());
        command.args(["node", "--name", name, "--data-dir", name]).env("MUSTER_SLOTS", "1");
        command.env("MUSTER_URL", &self.api.url).env("MUSTER_JOIN_TOKEN", JOIN_TOKEN);
        command
    }

    pub(crate) async fn node(&self, name: &str) -> Process {
        self.start_node(name, &mut self.node_command(name)).await
    }

    pub(crate) async fn start_node(&self, name: &str, command: &mut Command) -> Process {
        let mut process = Process::start(command);
        process.logs("hearing pushes").await;
        until("the node to be online", async || self.api.node(name).await.beacon.is_some()).await;
        process
    }

    pub(crate) fn client(&self, arguments: &[&str]) -> Command {
        let mut command = muster(self.home());
        command.args(arguments).env("MUSTER_URL", &self.api.url).env("MUSTER_TOKEN", &self.api.token);
        command
    }

    pub(crate) async fn cli(&self, arguments: &[&str]) -> Finished {
        Process::run(&mut self.client(arguments)).await
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.home().join(name), contents).unwrap();
    }

    /// Adds an owner who is no admin, and whose join token is their API token with `join-` before it.
    pub(crate) async fn owner(&self, name: &str) -> Api {
        let token = format!("token-of-the-owner-{name}");
        let add = "WITH owner AS (INSERT INTO muster.owners (name) VALUES ($1) RETURNING id)
                   INSERT INTO muster.tokens (hash, kind, owner_id)
                   SELECT sha256((prefix || $2)::bytea), kind, id
                   FROM owner, (VALUES ('', 'api'), ('join-', 'join')) AS kinds (prefix, kind)";
        sqlx::query(add).bind(name).bind(&token).execute(&self.db).await.unwrap();
        Api { token, ..self.api.clone() }
    }

    /// `rows` is what follows `FROM`.
    pub(crate) async fn count(&self, rows: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}")))
            .fetch_one(&self.db)
            .await
            .unwrap()
    }

    pub(crate) async fn until_any(&self, rows: &str) {
        until(rows, async || self.count(rows).await > 0).await;
    }
}

impl Api {
    pub(crate) fn on_free_port() -> Self {
        Self { url: format!("http://127.0.0.1:{}", free_port()), token: ADMIN_TOKEN.to_owned(), http: http() }
    }

    pub(crate) fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub(crate) async fn serve(&self, sentinel: &mut Command, database_url: &str) -> Process {
        sentinel.args(["--database-url", database_url, "--listen", self.address()]);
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

    pub(crate) async fn ended(&self, id: JobId) -> Job {
        eventually("the job to end", async || Some(self.job(id).await).filter(|job| job.status.has_ended()))
            .await
    }

    pub(crate) async fn result(&self, id: JobId) -> JobResult {
        let job = self.ended(id).await;
        assert_eq!(job.status, JobStatus::Completed, "{job:?}");
        self.get(&format!("/v1/jobs/{id}/result")).await
    }

    /// Waits for the job, whose file this is, and holds its whole result to the reference.
    pub(crate) async fn assert_reference(&self, id: JobId, file: &str) {
        assert_eq!(self.result(id).await, reference(file));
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
