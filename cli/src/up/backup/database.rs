//! A database, as Postgres's own client programs reach it.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStdout, Command};
use tokio::task::JoinHandle;

use crate::error::BadInput;
use crate::up::programs::{self, Installation};

/// What to install where any version would do.
const MAJOR_SUGGESTED: u32 = 17;
const CONNECT_SECS: &str = "10";
const SURVEY: &str = "SELECT json_build_object(
    'major', current_setting('server_version_num')::int / 10000,
    'is_taken', EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('muster')),
    'has_sentinels', EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'muster'))";

pub(super) struct Database {
    /// For messages.
    pub(super) name: String,
    /// Without the password, since every user of a machine can read a program's arguments.
    url: Url,
    password: Option<String>,
}

#[derive(serde::Deserialize)]
pub(super) struct Survey {
    major: u32,
    /// The schema `muster` has tables.
    pub(super) is_taken: bool,
    pub(super) has_sentinels: bool,
}

/// A running `pg_dump`.
pub(super) struct Dump {
    pub(super) major: u32,
    pub(super) output: ChildStdout,
    pub(super) program: Program,
}

impl Database {
    pub(super) fn new(url: &str) -> Result<Self, BadInput> {
        let url = url.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let refusal =
            || BadInput("--database-url must look like postgres://USER:PASSWORD@HOST/DATABASE".to_owned());
        let mut url = url.ok_or_else(refusal)?;

        let query = url.query().unwrap_or_default().to_owned();
        let in_query = query.split('&').find_map(|pair| pair.strip_prefix("password="));
        let password =
            in_query.or(url.password()).map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        let others = Vec::from_iter(query.split('&').filter(|pair| !pair.starts_with("password="))).join("&");
        url.set_query(Some(others.as_str()).filter(|others| !others.is_empty()));
        // This fails only for a URL that can have no password.
        url.set_password(None).ok();
        Ok(Self { name: url.to_string(), url, password })
    }

    pub(super) async fn survey(&self) -> anyhow::Result<Survey> {
        let ask = async {
            let mut psql = self.psql(&clients(None)?.folder);
            let mut psql =
                Program::start(psql.args(["--tuples-only", "--command", SURVEY]).stdout(Stdio::piped()))?;
            let mut answer = String::new();
            psql.output().read_to_string(&mut answer).await?;
            psql.succeeded().await?;
            anyhow::Ok(serde_json::from_str(&answer)?)
        };
        ask.await.with_context(|| format!("cannot use {}", self.name))
    }

    /// It reads one snapshot, so sentinels can go on.
    pub(super) async fn dump(&self) -> anyhow::Result<Dump> {
        let survey = self.survey().await?;
        ensure!(survey.is_taken, "{} holds no fleet", self.name);
        let Installation { folder, major } = clients(Some(survey.major))?;
        let mut pg_dump = self.command(&folder.join("pg_dump"));
        let mut program =
            Program::start(pg_dump.args(["--format=custom", "--schema=muster"]).stdout(Stdio::piped()))?;
        Ok(Dump { major, output: program.output(), program })
    }

    pub(super) fn psql(&self, folder: &Path) -> Command {
        let mut psql = self.command(&folder.join("psql"));
        psql.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]);
        psql
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.args(["--no-password", "--dbname", self.url.as_str()]).stdin(Stdio::null());
        command.env("PGCONNECT_TIMEOUT", CONNECT_SECS);
        command.envs(self.password.iter().map(|password| ("PGPASSWORD", password)));
        command
    }
}

/// The oldest from `major_min` on, since more versions can read what it writes. With no such bound, the newest.
pub(super) fn clients(major_min: Option<u32>) -> anyhow::Result<Installation> {
    let installed = programs::installations("pg_dump");
    let found = match major_min {
        Some(min) => installed.filter(|found| found.major >= min).min_by_key(|found| found.major),
        None => installed.max_by_key(|found| found.major),
    };
    found.with_context(|| {
        let version = major_min.map(|major| format!(" {major} or later")).unwrap_or_default();
        let advice =
            programs::how_to_install("pg_dump", "postgresql-client", major_min.unwrap_or(MAJOR_SUGGESTED));
        format!("this needs psql, pg_dump and pg_restore from Postgres{version}. {advice}")
    })
}

/// It is killed when dropped.
pub(super) struct Program {
    pub(super) child: Child,
    name: String,
    said: JoinHandle<String>,
}

impl Program {
    pub(super) fn start(command: &mut Command) -> anyhow::Result<Self> {
        let name = command.as_std().get_program().display().to_string();
        let child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let mut child = child.with_context(|| format!("cannot run {name}"))?;
        let mut errors = child.stderr.take().expect("it is piped");
        let said = tokio::spawn(async move {
            let mut bytes = Vec::new();
            drop(errors.read_to_end(&mut bytes).await);
            String::from_utf8_lossy(&bytes).trim().to_owned()
        });
        Ok(Self { child, name, said })
    }

    pub(super) fn output(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("it is piped")
    }

    /// Waits for its end, and passes its warnings on.
    pub(super) async fn succeeded(mut self) -> anyhow::Result<()> {
        let status = self.child.wait().await?;
        let said = self.said.await?;
        match (status.success(), said.is_empty()) {
            (true, true) => {}
            (true, false) => eprintln!("{said}"),
            (false, true) => bail!("{} ended with {status}", self.name),
            (false, false) => bail!("{said}"),
        }
        Ok(())
    }
}
