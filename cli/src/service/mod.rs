//! `muster node install`: a node that the system starts for this user.

mod launchd;
mod systemd;
mod task_scheduler;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use muster_node::Config;

use crate::args::{Logging, Node, flags_given};
use crate::error::BadInput;
use crate::tool;

/// After the node's own drain, before the system kills it.
const STOP_MARGIN: Duration = Duration::from_secs(15);

/// What a service runs.
struct Service {
    /// The program, and then its arguments.
    words: Vec<String>,
    /// The installer's, so that command models find the same tools.
    path_variable: String,
    data_dir: String,
    stop_limit: Duration,
}

/// What runs services on one system.
trait Manager {
    /// Where the service's description is kept.
    fn file(&self) -> anyhow::Result<PathBuf>;
    fn describe(&self, service: &Service) -> Vec<u8>;
    /// Now, and after each restart. Gives what the user should know.
    fn start(&self, file: &Path, service: &Service) -> anyhow::Result<String>;
    fn stop(&self, file: &Path) -> anyhow::Result<()>;
}

pub(crate) async fn install(config: Config) -> anyhow::Result<()> {
    let stays = config.manners.idle_limit.or(config.manners.time_limit).is_none();
    ensure!(
        stays,
        BadInput("--until-idle and --time-limit are for batch systems, and a service stays".to_owned())
    );
    let manager = manager()?;
    let file = manager.file()?;
    let service = Service::of(&config)?;
    // It has the identity's lock.
    let was_stopped = file.exists() && manager.stop(&file).is_ok();
    if let Err(error) = muster_node::enrol(&config).await {
        if was_stopped {
            manager.start(&file, &service).context("the service that was there did not start again")?;
        }
        return Err(error);
    }
    let written = fs::create_dir_all(file.parent().unwrap_or(&file))
        .and_then(|()| fs::write(&file, manager.describe(&service)));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    let advice =
        manager.start(&file, &service).with_context(|| format!("cannot start {}", file.display()))?;
    eprintln!("The node is enrolled and started, as {} describes it.\n{advice}", file.display());
    Ok(())
}

pub(crate) fn uninstall() -> anyhow::Result<()> {
    let manager = manager()?;
    let file = manager.file()?;
    ensure!(file.exists(), "no node is installed for this user: there is no {}", file.display());
    if let Err(error) = manager.stop(&file) {
        eprintln!("warning: {error:#}");
    }
    fs::remove_file(&file).with_context(|| format!("cannot delete {}", file.display()))?;
    eprintln!("The service is removed. Its node stays enrolled until `muster revoke`.");
    Ok(())
}

fn manager() -> anyhow::Result<&'static dyn Manager> {
    Ok(match std::env::consts::OS {
        "linux" => &systemd::Systemd,
        "macos" => &launchd::Launchd,
        "windows" => &task_scheduler::TaskScheduler,
        other => bail!("Muster knows no services on {other}; have your system run `muster node`"),
    })
}

impl Service {
    /// It holds no join token, since the node has enrolled by then.
    fn of(config: &Config) -> anyhow::Result<Self> {
        let text = |path: PathBuf| {
            path.to_str().map(str::to_owned).with_context(|| format!("{path:?} is not Unicode"))
        };
        let data_dir = text(std::path::absolute(&config.data_dir)?)?;
        let mut words =
            vec![text(std::env::current_exe()?)?, "node".to_owned(), format!("--data-dir={data_dir}")];
        words.extend(flags_given::<Node>(&["join-token", "data-dir", "name"]));
        words.extend(flags_given::<Logging>(&[]));
        let path_variable = std::env::var("PATH").unwrap_or_default();
        if let Some(word) = words.iter().chain([&path_variable]).find(|word| word.contains(char::is_control))
        {
            bail!(BadInput(format!("a service cannot be given {word:?}, which has a control character")));
        }
        Ok(Self { words, path_variable, data_dir, stop_limit: config.drain_limit + STOP_MARGIN })
    }
}

fn run(program: &str, arguments: &[&str]) -> anyhow::Result<()> {
    tool::run(Command::new(program).args(arguments)).map(drop)
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
