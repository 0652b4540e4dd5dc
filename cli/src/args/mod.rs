//! The command line. Every flag also has a `MUSTER_*` variable.

mod accounts;
mod archives;
mod backup;
mod burst;
mod data;
mod hosted;
mod local;
mod node;
mod serve;
mod teams;
mod webhooks;
mod when;
#[cfg(feature = "physics")]
mod worlds;

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use muster_engine::Setting;
use muster_node::Jit;
use muster_protocol::node::SLOTS_MAX;
use reqwest::Url;

pub(crate) use self::accounts::*;
pub(crate) use self::archives::*;
pub(crate) use self::backup::*;
pub(crate) use self::burst::*;
pub(crate) use self::data::*;
pub(crate) use self::hosted::*;
pub(crate) use self::local::*;
pub(crate) use self::node::*;
pub(crate) use self::serve::*;
pub(crate) use self::teams::*;
pub(crate) use self::webhooks::*;
#[cfg(feature = "physics")]
pub(crate) use self::worlds::*;

/// Monte-Carlo simulation on whatever machines you can gather, with one answer from all of them.
#[derive(Parser)]
#[command(
    name = "muster",
    version,
    after_help = "Exit codes: 0 done, 1 the job or request failed, 2 bad usage or input."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) logging: Logging,
}

#[derive(clap::Args)]
#[command(next_display_order = 100, next_help_heading = "Logging")]
pub(crate) struct Logging {
    /// What to log: error, warn, info, debug, or a tracing filter
    #[arg(
        long,
        env = "MUSTER_LOG",
        global = true,
        value_name = "FILTER",
        default_value = "warn,muster=info,sqlx=error"
    )]
    pub(crate) log: String,
    /// How to write the log
    #[arg(
        long,
        env = "MUSTER_LOG_FORMAT",
        global = true,
        value_enum,
        ignore_case = true,
        default_value = "text"
    )]
    pub(crate) log_format: LogFormat,
    /// An OTLP/HTTP receiver, to which sentinels and nodes send each job's trace
    #[arg(long, env = "MUSTER_OTLP_URL", global = true, value_name = "URL", value_parser = http_url)]
    pub(crate) otlp_url: Option<Url>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a job in this process
    Run(Run),
    /// Write a commented starter job
    Init(Init),
    /// Validate a job file, try a few iterations, test that they repeat and estimate the run time and the cost
    Check(Check),
    /// Show one iteration's inputs, metrics and trace
    Replay(Replay),
    /// Print every iteration's inputs and metrics as CSV
    Samples(Samples),
    /// Take an order from the Python package
    #[command(hide = true)]
    Bridge(AnyJob),
    /// Rank distributions by how well they fit the columns of a CSV file, and print the lines to paste
    Fit(Fit),
    /// Import the game's tables for the combat model, and look into them
    #[command(subcommand)]
    Data(DataCommand),
    /// Start a private Postgres, a sentinel and a node, in the foreground
    Up(Box<Up>),
    /// Start the control plane alone
    Sentinel(Box<Sentinel>),
    /// Start a worker, which makes outbound connections only
    Node(Box<Node>),
    /// Submit nodes to Slurm while jobs need them, and withdraw them as the queue empties
    Slurm(Box<Slurm>),
    /// Submit a job, show its progress and print its result
    Submit(Submit),
    /// Show how a job stands, and why it waits
    Status(OneJob),
    /// Show a job's progress until it ends, and print its result
    Watch(JobResult),
    /// Print a job's result, or its figures so far
    Result(Revision),
    /// Run more iterations of a completed job, on top of those that are done
    Extend(Extend),
    /// Stop a job; its figures so far stay readable
    Cancel(OneJob),
    /// Delete jobs that have ended, with their results and the files that only they need
    Delete(Delete),
    /// Redo what a caught node did for a flagged job, and print the new revision
    Recompute(Recompute),
    #[command(flatten)]
    Archives(ArchiveCommand),
    /// List or search jobs, newest first
    Jobs(Jobs),
    /// List nodes
    Nodes(Nodes),
    /// Ask a node to hand in what it runs and exit
    Drain(OneNode),
    /// End a node's quarantine (admins only)
    Reinstate(OneNode),
    #[command(flatten)]
    Accounts(AccountCommand),
    /// Let users or teams run their jobs on your nodes, commands included
    Allow(Grant),
    /// Take that right away, and stop the work that is under way
    Disallow(Grant),
    /// Create, change and list teams, whose members see each other's jobs
    #[command(subcommand)]
    Team(TeamCommand),
    /// Have an address told whenever one of your jobs ends
    #[command(subcommand)]
    Webhook(WebhookCommand),
    /// Create, look into and push live physics worlds
    #[cfg(feature = "physics")]
    #[command(subcommand)]
    World(WorldCommand),
    /// Print the OpenAPI document of the HTTP API
    Openapi,
    /// Bring a database's schema up to date, as a sentinel does when it starts
    Migrate(Database),
    /// Save a fleet in one file, also while it runs
    Backup(Backup),
    /// Put a backup into a data folder or a database
    Restore(Restore),
    /// Check the database, migrations, LISTEN, beacon and clock, with a sentinel's flags
    Doctor(Box<Sentinel>),
    /// Look at, or delete, the servers that sentinels have rented
    #[command(subcommand)]
    Burst(Box<BurstCommand>),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long, env = "MUSTER_JSON", value_parser = BoolishValueParser::new())]
    pub(crate) json: bool,
}

#[derive(clap::Args)]
pub(crate) struct ResultFormat {
    #[command(flatten)]
    pub(crate) plain: Format,
    /// Print the table of variants as CSV, whatever --json says
    #[arg(long, env = "MUSTER_CSV", value_parser = BoolishValueParser::new())]
    pub(crate) csv: bool,
    /// Also write a report to this file: one web page with the charts, which opens with no network
    #[arg(long, env = "MUSTER_HTML", value_name = "FILE")]
    pub(crate) html: Option<std::path::PathBuf>,
    /// Combat: show this variant beside the baseline, by spell and aura; given twice, those two [default: the best]
    #[arg(long, env = "MUSTER_COMPARE", value_name = "VARIANT", allow_hyphen_values = true)]
    pub(crate) compare: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// Change a key of the job, as in inputs.price=4. An empty value takes the key out
    #[arg(long, env = "MUSTER_SET", value_name = "KEY=VALUE")]
    pub(crate) set: Vec<Setting>,
}

/// Each takes the place of what a job file says.
#[derive(clap::Args)]
pub(crate) struct Overrides {
    #[command(flatten)]
    pub(crate) settings: Settings,
    /// Run every variant out, or race them
    #[arg(long, env = "MUSTER_STRATEGY", value_parser = ["all", "tournament"], ignore_case = true)]
    pub(crate) strategy: Option<String>,
    /// Combat: run without what is not modelled, and list that in the result's warnings
    #[arg(long, env = "MUSTER_ALLOW_UNMODELLED", value_parser = BoolishValueParser::new())]
    pub(crate) allow_unmodelled: bool,
    /// Combat: take numbers from this pack, which `muster data import` made
    #[arg(long, env = "MUSTER_PACK", value_name = "FILE")]
    pub(crate) pack: Option<PathBuf>,
    /// Keys of a job file, which Python gives as keywords.
    #[arg(skip)]
    pub(crate) keys: serde_json::Map<String, serde_json::Value>,
}

#[derive(clap::Args, Clone)]
pub(crate) struct Compiling {
    /// Combat: whose rotations become machine code. It changes the speed, never the result
    #[arg(long, env = "MUSTER_JIT", default_value = "own", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["none", "own", "all"]).map(|word| jit(&word)))]
    pub(crate) jit: Jit,
}

fn jit(word: &str) -> Jit {
    match word.to_ascii_lowercase().as_str() {
        "none" => Jit::None,
        "all" => Jit::All,
        _ => Jit::Own,
    }
}

#[derive(clap::Args)]
pub(crate) struct Server {
    /// The sentinel [default: that of `muster login`, or else a `muster up` on this machine]
    #[arg(long, env = "MUSTER_URL", value_parser = http_url)]
    pub(crate) url: Option<Url>,
    /// An API token [default: that of `muster login`, or the admin's for a `muster up` on this machine]
    #[arg(long, env = "MUSTER_TOKEN", hide_env_values = true)]
    pub(crate) token: Option<String>,
    /// Which `muster up` to use, if several run [default: the one started last]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) network: Network,
}

#[derive(clap::Args)]
pub(crate) struct Network {
    /// Allow plain HTTP to another machine, as nobody else can read or change this network's traffic
    #[arg(long, env = "MUSTER_PRIVATE_NETWORK", value_parser = BoolishValueParser::new())]
    pub(crate) private_network: bool,
}

/// The given count, or one for each core.
pub(crate) fn or_cores(count: Option<u32>) -> u32 {
    count.unwrap_or_else(|| crate::allotment::cores().min(SLOTS_MAX))
}

fn http_url(text: &str) -> Result<Url, &'static str> {
    let url = text.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with http:// or https://")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_flag_has_its_variable() {
        let command = super::Args::command();
        command.clone().debug_assert();
        let commands =
            command.get_subcommands().flat_map(|command| command.get_subcommands().chain([command]));
        for flag in commands.flat_map(clap::Command::get_opts) {
            let expected = format!("MUSTER_{}", flag.get_id().as_str().to_uppercase());
            assert_eq!(flag.get_env().and_then(|name| name.to_str()), Some(expected.as_str()));
        }
    }
}
