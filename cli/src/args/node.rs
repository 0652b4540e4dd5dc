//! Commands that start nodes.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::parser::ValueSource;
use clap::{ArgAction, Command, CommandFactory, ValueEnum, value_parser};
use muster_node::Hours;
use muster_protocol::node::SLOTS_MAX;
use reqwest::Url;

use super::{Server, http_url};

const IDLE_DEFAULT: &str = "30s";

#[derive(clap::Args)]
pub(crate) struct Node {
    /// Manage a service of your system's, in place of running here
    #[arg(value_enum, ignore_case = true)]
    pub(crate) service: Option<ServiceAction>,
    /// The sentinel
    #[arg(long, env = "MUSTER_URL", value_parser = http_url, required_unless_present = "service")]
    pub(crate) url: Option<Url>,
    #[command(flatten)]
    pub(crate) network: super::Network,
    /// Needed the first time, to enrol and to recognise the sentinel's certificate
    #[arg(long, env = "MUSTER_JOIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub(crate) join_token: Option<String>,
    /// Where the node's identity and cache live [default: in your data folder]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// Chunks to run at once [default: one for each core that it may use]
    #[arg(long, env = "MUSTER_SLOTS", value_name = "N", value_parser = value_parser!(u32).range(1..=SLOTS_MAX as i64))]
    pub(crate) slots: Option<u32>,
    /// Exit after so long without work [without a time: 30s]
    #[arg(long, env = "MUSTER_UNTIL_IDLE", value_name = "TIME", value_parser = time)]
    #[arg(num_args = 0..=1, default_missing_value = IDLE_DEFAULT)]
    pub(crate) until_idle: Option<Duration>,
    /// Hand in its work and exit within so long, like 4h
    #[arg(long, env = "MUSTER_TIME_LIMIT", value_name = "TIME", value_parser = time)]
    pub(crate) time_limit: Option<Duration>,
    #[command(flatten)]
    pub(crate) options: NodeOptions,
}

#[derive(clap::Args, Clone)]
pub(crate) struct NodeOptions {
    /// The name that the node enrols under [default: the host's]
    #[arg(long, env = "MUSTER_NAME", value_parser = name)]
    pub(crate) name: Option<String>,
    /// Serve everyone, its owner first [default: on for `muster up`; otherwise it serves its owner only]
    #[arg(long, env = "MUSTER_SHARE", value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(crate) share: Option<bool>,
    /// Do nothing but recompute strangers' chunks
    #[arg(long, env = "MUSTER_AUDIT_ONLY", value_parser = BoolishValueParser::new())]
    pub(crate) audit_only: bool,
    /// Run command models, which are programs with all your rights: its owner's, and those that `muster allow` lets in
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    #[command(flatten)]
    pub(crate) compiling: super::Compiling,
    /// Disk space for models' files
    #[arg(long, env = "MUSTER_CACHE_MB", value_name = "MB", default_value_t = 1024)]
    pub(crate) cache_mb: u32,
    /// How long running chunks may take after SIGINT or SIGTERM
    #[arg(long, env = "MUSTER_DRAIN_SECS", value_name = "S", default_value_t = 20)]
    #[arg(value_parser = value_parser!(u64).range(..=86_400))]
    pub(crate) drain_secs: u64,
    /// How its chunks rank among the machine's programs
    #[arg(long, env = "MUSTER_PRIORITY", value_enum, ignore_case = true, default_value = "low")]
    pub(crate) priority: Priority,
    /// Work only at these times of the machine's own, like "mon-fri 18-8, sat-sun"
    #[arg(long, env = "MUSTER_HOURS", value_name = "TIMES")]
    pub(crate) hours: Option<Hours>,
    /// Rest while the machine is on battery
    #[arg(long, env = "MUSTER_MAINS_ONLY", value_parser = BoolishValueParser::new())]
    pub(crate) mains_only: bool,
    /// Rest while other programs use this much of the machine's cores [without a number: 25]
    #[arg(long, env = "MUSTER_GIVE_WAY", value_name = "PERCENT", value_parser = percent)]
    #[arg(num_args = 0..=1, default_missing_value = "25")]
    pub(crate) give_way: Option<u32>,
    /// Run fewer chunks at once if they would take more memory than this [default: what Slurm has given it]
    #[arg(long, env = "MUSTER_MEMORY_MB", value_name = "MB", value_parser = value_parser!(u32).range(64..))]
    pub(crate) memory_mb: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Priority {
    /// Other programs go first
    Low,
    Normal,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ServiceAction {
    /// Enrol, and run with these flags in the background, now and after each restart
    Install,
    /// Stop and remove that service. The node keeps its identity
    Uninstall,
}

#[derive(clap::Args)]
pub(crate) struct Slurm {
    /// The most nodes to have in Slurm's queue at once
    #[arg(long, env = "MUSTER_NODES", value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=1000))]
    pub(crate) nodes: u32,
    /// The cores that each asks for
    #[arg(long, env = "MUSTER_CORES", value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=SLOTS_MAX as i64))]
    pub(crate) cores: u32,
    /// The time that each asks for
    #[arg(long, env = "MUSTER_TIME_LIMIT", value_name = "TIME", default_value = "1h", value_parser = time)]
    pub(crate) time_limit: Duration,
    /// How long each stays without work
    #[arg(long, env = "MUSTER_UNTIL_IDLE", value_name = "TIME", default_value = IDLE_DEFAULT, value_parser = time)]
    pub(crate) until_idle: Duration,
    /// The sentinel as the cluster's machines reach it [default: as this command does]
    #[arg(long, env = "MUSTER_NODE_URL", value_name = "URL", value_parser = http_url)]
    pub(crate) node_url: Option<Url>,
    /// For the nodes' identities and logs; the cluster's machines must see it too [default: in your data folder]
    #[arg(long, env = "MUSTER_FOLDER", value_name = "DIR")]
    pub(crate) folder: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) server: Server,
    #[command(flatten, next_help_heading = "For each node")]
    pub(crate) options: NodeOptions,
    /// Further arguments for sbatch, such as --partition=short
    #[arg(last = true, value_name = "SBATCH_ARGUMENT", help_heading = "For sbatch")]
    pub(crate) sbatch: Vec<OsString>,
}

/// The flags of `Group` that this process was given, also through variables, for a node that it starts.
pub(crate) fn flags_given<Group: clap::Args>(except: &[&str]) -> Vec<String> {
    let all = super::Args::command().get_matches();
    let Some((_, matches)) = all.subcommand() else { return Vec::new() };
    let spell = |flag: &clap::Arg| {
        let name = flag.get_long().filter(|name| !except.contains(name))?;
        let id = flag.get_id().as_str();
        matches.value_source(id).filter(|&source| source != ValueSource::DefaultValue)?;
        match flag.get_action() {
            ArgAction::SetTrue => matches.get_flag(id).then(|| format!("--{name}")),
            _ => Some(format!("--{name}={}", matches.get_raw(id)?.next_back()?.display())),
        }
    };
    Group::augment_args(Command::new("node")).get_arguments().filter_map(spell).collect()
}

/// A bare number, or `30:00`, would be minutes to Slurm and something else to others.
fn time(text: &str) -> Result<Duration, &'static str> {
    let is_sensible = |time: &Duration| (1..=366 * 86_400).contains(&time.as_secs());
    let time = humantime::parse_duration(&text.to_ascii_lowercase()).ok().filter(is_sensible);
    time.ok_or("expected a time from 1s to a year, like 90s, 45m or 4h")
}

fn percent(text: &str) -> Result<u32, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (1..=100).contains(percent));
    percent.ok_or("expected a percentage from 1 to 100")
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = (1..=100).contains(&text.len()) && !text.contains(muster_engine::disturbs_text);
    is_plain.then(|| text.to_owned()).ok_or("expected 1 to 100 bytes without control characters")
}
