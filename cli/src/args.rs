//! The command line. Every flag also has a `MUSTER_*` variable.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Parser, Subcommand, ValueEnum, value_parser};
use muster_protocol::JobId;
use muster_protocol::node::SLOTS_MAX;
use reqwest::Url;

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
    /// What to log: error, warn, info, debug, or a tracing filter
    #[arg(long, env = "MUSTER_LOG", global = true, value_name = "FILTER", display_order = 100)]
    #[arg(default_value = "warn,muster=info,sqlx=error")]
    pub(crate) log: String,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a job in this process
    Run(Run),
    /// Write a commented starter job
    Init(Init),
    /// Validate a job file, try a few iterations, test that they repeat and estimate the run time
    Check(Check),
    /// Show one iteration's inputs, metrics and trace
    Replay(Replay),
    /// Print every iteration's inputs and metrics as CSV
    Samples(Samples),
    /// Start a private Postgres, a sentinel and a node, in the foreground
    Up(Up),
    /// Start the control plane alone
    Sentinel(Sentinel),
    /// Start a worker, which makes outbound connections only
    Node(Node),
    /// Submit a job, show its progress and print its result
    Submit(Submit),
    /// Show how a job stands, and why it waits
    Status(OneJob),
    /// Show a job's progress until it ends, and print its result
    Watch(JobResult),
    /// Print a job's result, or its figures so far
    Result(JobResult),
    /// Stop a job; its figures so far stay readable
    Cancel(OneJob),
    /// List jobs, newest first
    Jobs(Jobs),
    /// List nodes
    Nodes(Nodes),
    /// Ask a node to hand in what it runs and exit
    Drain(Drain),
}

#[derive(clap::Args)]
pub(crate) struct Run {
    /// A job file, TOML or JSON; `-` reads standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
}

#[derive(clap::Args)]
pub(crate) struct Init {
    /// The kind of model
    #[arg(value_enum, ignore_case = true, default_value = "formula")]
    pub(crate) kind: StarterKind,
    /// Where to write `job.toml` and the model; no file is overwritten
    #[arg(default_value = ".")]
    pub(crate) dir: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum StarterKind {
    /// Expressions over random inputs
    Formula,
    /// A program in any language; the starter is in Python
    Command,
    /// A WebAssembly module; the starter is in Rust
    Wasm,
}

#[derive(clap::Args)]
pub(crate) struct Check {
    /// A job file, TOML or JSON; `-` reads standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Replay {
    /// The iteration's index, counted from 0
    #[arg(long, env = "MUSTER_ITERATION", value_name = "N")]
    pub(crate) iteration: u64,
    /// The variant's name
    #[arg(
        long,
        env = "MUSTER_VARIANT",
        value_name = "NAME",
        default_value = "baseline",
        allow_hyphen_values = true
    )]
    pub(crate) variant: String,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) job: AnyJob,
}

#[derive(clap::Args)]
pub(crate) struct Samples {
    /// How many of each variant [default: the job's `iterations`]
    #[arg(long, env = "MUSTER_ITERATIONS", value_name = "N")]
    pub(crate) iterations: Option<u64>,
    /// Only this variant [default: one after another]
    #[arg(long, env = "MUSTER_VARIANT", value_name = "NAME", allow_hyphen_values = true)]
    pub(crate) variant: Option<String>,
    #[command(flatten)]
    pub(crate) job: AnyJob,
}

#[derive(clap::Args)]
pub(crate) struct AnyJob {
    /// A job file, or a submitted job's id; either way it runs on this machine
    #[arg(value_name = "FILE|ID")]
    pub(crate) source: PathBuf,
    /// Run the job's program even if the job is another owner's
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Up {
    /// Where the database, the node's identity and the `env` file live [default: in your data folder]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) sentinel: SentinelOptions,
    /// Chunks to run at once; 0 starts no node [default: one for each core]
    #[arg(long, env = "MUSTER_SLOTS", value_name = "N", value_parser = value_parser!(u32).range(..=SLOTS_MAX as i64))]
    pub(crate) slots: Option<u32>,
    #[command(flatten)]
    pub(crate) node: NodeOptions,
}

#[derive(clap::Args)]
pub(crate) struct Sentinel {
    /// A Postgres database; Muster keeps to its `muster` schema
    #[arg(long, env = "MUSTER_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub(crate) database_url: String,
    #[command(flatten)]
    pub(crate) options: SentinelOptions,
}

#[derive(clap::Args)]
pub(crate) struct SentinelOptions {
    /// Where to serve HTTP
    #[arg(long, env = "MUSTER_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7411", value_parser = address)]
    pub(crate) listen: SocketAddr,
    /// What carries pushes to nodes
    #[arg(long, env = "MUSTER_BEACON", value_enum, ignore_case = true, default_value = "builtin")]
    pub(crate) beacon: BeaconKind,
    /// The NATS server, for `--beacon nats`
    #[arg(
        long,
        env = "MUSTER_NATS_URL",
        value_name = "URL",
        hide_env_values = true,
        required_if_eq("beacon", "nats")
    )]
    pub(crate) nats_url: Option<String>,
    /// How nodes reach NATS, if not by --nats-url
    #[arg(long, env = "MUSTER_NATS_NODE_URL", value_name = "URL", hide_env_values = true)]
    pub(crate) nats_node_url: Option<String>,
    /// Centrifugo as nodes and clients reach it, for `--beacon centrifugo`
    #[arg(long, env = "MUSTER_CENTRIFUGO_URL", value_name = "URL", value_parser = http_url)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_url: Option<Url>,
    /// Centrifugo's internal port, which serves its API [default: --centrifugo-url]
    #[arg(long, env = "MUSTER_CENTRIFUGO_API_URL", value_name = "URL", value_parser = http_url)]
    pub(crate) centrifugo_api_url: Option<Url>,
    /// Centrifugo's `http_api.key`
    #[arg(long, env = "MUSTER_CENTRIFUGO_API_KEY", value_name = "KEY", hide_env_values = true)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_api_key: Option<String>,
    /// Centrifugo's `client.token.hmac_secret_key`
    #[arg(long, env = "MUSTER_CENTRIFUGO_TOKEN_SECRET", value_name = "SECRET", hide_env_values = true)]
    #[arg(required_if_eq("beacon", "centrifugo"))]
    pub(crate) centrifugo_token_secret: Option<String>,
    /// How long a token for Centrifugo lasts before it must be refreshed
    #[arg(long, env = "MUSTER_CENTRIFUGO_TOKEN_SECS", value_name = "S", default_value_t = 300)]
    #[arg(value_parser = value_parser!(u64).range(2..=86_400))]
    pub(crate) centrifugo_token_secs: u64,
    /// How long a finished job keeps its chunks; its result stays for good
    #[arg(long, env = "MUSTER_RETENTION_SECS", value_name = "S", default_value_t = 7 * 86_400)]
    pub(crate) retention_secs: u32,
    /// How long a silent node keeps its chunks
    #[arg(long, env = "MUSTER_LEASE_SECS", value_name = "S", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub(crate) lease_secs: u64,
    /// An API token to give the admin [default: made at the first start]
    #[arg(long, env = "MUSTER_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = token)]
    pub(crate) admin_token: Option<String>,
    /// A reusable join token to accept from nodes [default: made at the first start]
    #[arg(long, env = "MUSTER_JOIN_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = token)]
    pub(crate) join_token: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum BeaconKind {
    /// The sentinel streams to nodes itself
    Builtin,
    /// A NATS server, on a private network
    Nats,
    /// Centrifugo, whose tokens suit the open internet
    Centrifugo,
}

#[derive(clap::Args)]
pub(crate) struct Node {
    /// The sentinel
    #[arg(long, env = "MUSTER_URL", value_parser = http_url)]
    pub(crate) url: Url,
    /// Needed the first time, to enrol
    #[arg(long, env = "MUSTER_JOIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub(crate) join_token: Option<String>,
    /// Where the node's identity and cache live [default: in your data folder]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// Chunks to run at once [default: one for each core]
    #[arg(long, env = "MUSTER_SLOTS", value_name = "N", value_parser = value_parser!(u32).range(1..=SLOTS_MAX as i64))]
    pub(crate) slots: Option<u32>,
    #[command(flatten)]
    pub(crate) options: NodeOptions,
}

#[derive(clap::Args)]
pub(crate) struct NodeOptions {
    /// The name that the node enrols under [default: the host's]
    #[arg(long, env = "MUSTER_NAME", value_parser = name)]
    pub(crate) name: Option<String>,
    /// Run its owner's command models, which are programs with all your rights
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    /// Disk space for models' files
    #[arg(long, env = "MUSTER_CACHE_MB", value_name = "MB", default_value_t = 1024)]
    pub(crate) cache_mb: u32,
    /// How long running chunks may take after SIGINT or SIGTERM
    #[arg(long, env = "MUSTER_DRAIN_SECS", value_name = "S", default_value_t = 20)]
    #[arg(value_parser = value_parser!(u64).range(..=86_400))]
    pub(crate) drain_secs: u64,
}

#[derive(clap::Args)]
pub(crate) struct Submit {
    /// A job file, TOML or JSON; `-` reads standard input
    pub(crate) file: PathBuf,
    /// Print the job's id and leave it running
    #[arg(long, env = "MUSTER_DETACH", value_parser = BoolishValueParser::new())]
    pub(crate) detach: bool,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct OneJob {
    /// The job, as `muster jobs` lists it
    pub(crate) id: JobId,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct JobResult {
    /// The job, as `muster jobs` lists it
    pub(crate) id: JobId,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Jobs {
    /// Only jobs with this status
    #[arg(long, env = "MUSTER_STATUS", value_parser = ["pending", "running", "completed", "failed", "cancelled"])]
    pub(crate) status: Option<String>,
    /// How many to list
    #[arg(long, env = "MUSTER_LIMIT", value_name = "N", default_value_t = 50, value_parser = value_parser!(u32).range(1..))]
    pub(crate) limit: u32,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Nodes {
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Drain {
    /// The node's name, or the start of its id
    pub(crate) node: String,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// It changes the speed, never the result [default: one for each core]
    #[arg(long, env = "MUSTER_THREADS", value_name = "N", value_parser = value_parser!(u32).range(1..=SLOTS_MAX as i64))]
    pub(crate) threads: Option<u32>,
}

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long, env = "MUSTER_JSON", value_parser = BoolishValueParser::new())]
    pub(crate) json: bool,
}

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct ResultFormat {
    #[command(flatten)]
    pub(crate) plain: Format,
    /// Print the table of variants as CSV
    #[arg(long, env = "MUSTER_CSV", value_parser = BoolishValueParser::new())]
    pub(crate) csv: bool,
}

#[derive(clap::Args)]
pub(crate) struct Server {
    /// The sentinel [default: a `muster up` on this machine]
    #[arg(long, env = "MUSTER_URL", value_parser = http_url)]
    pub(crate) url: Option<Url>,
    /// An API token [default: the admin's, for a `muster up` on this machine]
    #[arg(long, env = "MUSTER_TOKEN", hide_env_values = true)]
    pub(crate) token: Option<String>,
    /// Which `muster up` to use, if several run [default: the one started last]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
}

/// The given count, or one for each core.
pub(crate) fn or_cores(count: Option<u32>) -> u32 {
    count.unwrap_or_else(|| {
        std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32).min(SLOTS_MAX)
    })
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1)
        .parse()
        .map_err(|_| "expected an address and a port, like 127.0.0.1:7411")
}

fn http_url(text: &str) -> Result<Url, &'static str> {
    let url = text.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with http:// or https://")
}

fn token(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte));
    (is_plain && text.len() >= 16)
        .then(|| text.to_owned())
        .ok_or("expected 16 or more letters, digits or -_.+/=")
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = (1..=100).contains(&text.len()) && !text.contains(char::is_control);
    is_plain.then(|| text.to_owned()).ok_or("expected 1 to 100 bytes without control characters")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_flag_has_its_variable() {
        let command = super::Args::command();
        command.clone().debug_assert();
        for flag in command.get_subcommands().flat_map(clap::Command::get_opts) {
            let expected = format!("MUSTER_{}", flag.get_id().as_str().to_uppercase());
            assert_eq!(flag.get_env().and_then(|name| name.to_str()), Some(expected.as_str()));
        }
    }
}
