use std::path::{Path, PathBuf};

use muster_protocol::JobId;
use muster_protocol::accounts::{NewAccount, NewToken};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgPool};
use tempfile::TempDir;
use tokio::process::Command;

use super::api::JOIN_TOKEN;
use super::postgres::Postgres;
use super::{Api, Finished, Process, Upstream, muster, until};

/// A Postgres and a sentinel.
pub(crate) struct Stack {
    pub(crate) api: Api,
    pub(crate) sentinel: Process,
    pub(crate) db: PgPool,
    pub(crate) postgres: Postgres,
    postgres_folder: PathBuf,
    flags: Vec<String>,
    home: TempDir,
}

impl Stack {
    /// `flags` are the sentinel's, with spaces between.
    pub(crate) async fn start(flags: &str) -> Self {
        // Tests kill processes, never the machine, so the page cache is durable enough.
        Self::start_on(None, &["fsync=off"], flags).await
    }

    /// With fsync on, for benchmarks.
    pub(crate) async fn start_durable(flags: &str) -> Self {
        Self::start_on(None, &[], flags).await
    }

    /// With the database on `disk`, if one is given, and with these Postgres settings.
    pub(crate) async fn start_on(disk: Option<&Path>, settings: &[&str], flags: &str) -> Self {
        let home = TempDir::new().unwrap();
        let postgres_folder = disk.unwrap_or(home.path()).join("postgres");
        super::template::copy_into(&postgres_folder);
        let postgres = Postgres::start(&postgres_folder, settings).unwrap();
        let flags = flags.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let api = Api::on_free_port();
        let sentinel = api.serve(muster(home.path()).arg("sentinel").args(&flags), &postgres.url()).await;
        let db = PgPool::connect_lazy(&postgres.url()).unwrap();
        Self { api, sentinel, db, postgres, postgres_folder, flags, home }
    }

    pub(crate) async fn another_sentinel(&self) -> (Api, Process) {
        let api = Api::on_free_port();
        let process = api.serve(&mut self.sentinel_command(), &self.postgres.url()).await;
        (api, process)
    }

    /// Restarts the sentinel with another way to the database.
    pub(crate) async fn move_sentinel_to(&mut self, database_url: &str) {
        self.sentinel.kill().await;
        self.sentinel = self.api.serve(&mut self.sentinel_command(), database_url).await;
    }

    pub(crate) fn postgres_socket(&self) -> Upstream {
        Upstream::Socket(Path::new(self.postgres.url().split_once("host=").unwrap().1).join(".s.PGSQL.5432"))
    }

    /// The server and, if it answers, its children.
    pub(crate) async fn postgres_processes(&mut self) -> Vec<Pid> {
        if !self.postgres.is_running() {
            return Vec::new();
        }
        let pid_file = std::fs::read_to_string(self.postgres_folder.join("data/postmaster.pid")).unwrap();
        let children = sqlx::query_scalar("SELECT pid FROM pg_stat_activity").fetch_all(&self.db).await;
        let server = pid_file.lines().next().unwrap().parse().unwrap();
        std::iter::once(server).chain(children.unwrap_or_default()).map(Pid::from_raw).collect()
    }

    /// SIGKILL.
    pub(crate) async fn kill_postgres(&mut self) {
        self.postgres_processes()
            .await
            .into_iter()
            .for_each(|pid| kill(pid, Signal::SIGKILL).unwrap_or_default());
        until("Postgres to die", async || !self.postgres.is_running()).await;
    }

    pub(crate) fn postgres_log(&self) -> String {
        std::fs::read_to_string(self.postgres_folder.join("postgres.log")).unwrap()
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
        command
            .args(["node", "--name", name, "--data-dir", name])
            .env("MUSTER_SLOTS", "1")
            .env("MUSTER_SHARE", "true");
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

    pub(crate) async fn until_listening(&self, nodes: usize) {
        until("nodes to listen", async || {
            self.count("muster.nodes WHERE beacon IS NOT NULL").await == nodes as i64
        })
        .await;
    }

    pub(crate) async fn command_node(&self, name: &str) -> Process {
        self.start_node(name, self.node_command(name).args(["--allow-commands", "--drain-secs", "1"])).await
    }

    pub(crate) async fn submit_script(&self, file: &str, script: &str) -> JobId {
        self.write("job.toml", file);
        self.write("model.py", script);
        self.cli(&["submit", "job.toml", "--detach"]).await.stdout.trim().parse().unwrap()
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

    /// Adds an owner who is no admin.
    pub(crate) async fn owner(&self, name: &str) -> Api {
        let user: NewAccount = create(&self.api, "/v1/users", json!({ "name": name })).await;
        self.api.with_token(user.token.secret)
    }

    /// A new, reusable one.
    pub(crate) async fn join_token(&self, owner: &Api) -> String {
        create::<NewToken>(owner, "/v1/tokens", json!({ "kind": "join" })).await.secret
    }

    /// `rows` is what follows `FROM`.
    pub(crate) async fn count(&self, rows: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}")))
            .fetch_one(&self.db)
            .await
            .unwrap()
    }

    pub(crate) async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&self.db).await.unwrap();
    }

    pub(crate) async fn until_any(&self, rows: &str) {
        until(rows, async || self.count(rows).await > 0).await;
    }
}

async fn create<T: DeserializeOwned>(api: &Api, path: &str, body: Value) -> T {
    let response = api.request(reqwest::Method::POST, path).json(&body).send().await.unwrap();
    response.error_for_status().unwrap().json().await.unwrap()
}
