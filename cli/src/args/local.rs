//! Commands that run jobs on this machine.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ValueEnum, value_parser};
use muster_protocol::node::SLOTS_MAX;

use super::{Compiling, Format, Overrides, ResultFormat, Server};

#[derive(clap::Args)]
pub(crate) struct Run {
    /// A job file: TOML, JSON or a SimC profile; `-` reads standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) overrides: Overrides,
    #[command(flatten)]
    pub(crate) here: Here,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
}

/// How a job runs on this machine.
#[derive(clap::Args)]
pub(crate) struct Here {
    /// Also write an archive, which `muster show`, `get`, `verify`, `rerun` and `diff` read with no server
    #[arg(long, env = "MUSTER_SAVE", value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Whether to go on from where an interrupted run of the same job was
    #[arg(long, env = "MUSTER_RESUME", value_enum, ignore_case = true, default_value = "auto")]
    pub(crate) resume: Resume,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    pub(crate) compiling: Compiling,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Resume {
    /// Unless a command model now gives other numbers
    Auto,
    /// Even then
    Always,
    /// Start from the beginning
    Never,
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
    /// A World of Warcraft character
    Combat,
    /// A scene of rigid bodies; the starter throws a die
    Physics,
}

#[derive(clap::Args)]
pub(crate) struct Check {
    /// A job file: TOML, JSON or a SimC profile; `-` reads standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) overrides: Overrides,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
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
    /// Write a physics scene's poses to this file, as JSON Lines
    #[arg(long, env = "MUSTER_FRAMES", value_name = "FILE")]
    pub(crate) frames: Option<PathBuf>,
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
pub(crate) struct Fit {
    /// A CSV file, as any spreadsheet saves it
    pub(crate) file: PathBuf,
    /// The heading of the column to fit [default: each that has numbers]
    #[arg(long, env = "MUSTER_COLUMN", value_name = "HEADING")]
    pub(crate) column: Option<String>,
    /// The decimal mark, for a file in which it cannot be told
    #[arg(long, env = "MUSTER_DECIMAL", value_name = "MARK", value_parser = [".", ","])]
    pub(crate) decimal: Option<String>,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(clap::Args)]
pub(crate) struct AnyJob {
    /// A job file, an archive, or a submitted job's id; each runs on this machine
    #[arg(value_name = "FILE|ID")]
    pub(crate) source: PathBuf,
    #[command(flatten)]
    pub(crate) overrides: Overrides,
    /// Run the job's program even if the job is another owner's, or from an archive
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// How many to run on. It changes the speed, never the result [default: one for each core]
    #[arg(long, env = "MUSTER_THREADS", value_name = "N", value_parser = value_parser!(u32).range(1..=SLOTS_MAX as i64))]
    pub(crate) threads: Option<u32>,
}
