//! Commands that take a job from a fleet or from an archive.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use muster_protocol::IdStart;

use super::{Format, Here, ResultFormat, Server, Settings, Threads};

#[derive(clap::Subcommand)]
pub(crate) enum ArchiveCommand {
    /// Write a job's file as it was submitted, with its files
    Get(Get),
    /// Run a job again, with changes: a fleet's job on that fleet, and an archive on this machine
    Rerun(Rerun),
    /// Show what differs between two completed jobs, and each figure's change
    Diff(Diff),
    /// Save a completed job as an archive, with its nodes' signatures
    Receipt(Receipt),
    /// Print the result in an archive, without any server
    Show(Show),
    /// Check an archive, without any server
    Verify(Verify),
}

#[derive(clap::Args)]
pub(crate) struct Get {
    /// The start of a job's id, or an archive
    #[arg(value_name = "ID|FILE")]
    pub(crate) job: PathBuf,
    /// Where to write it; no file is overwritten
    #[arg(default_value = ".")]
    pub(crate) dir: PathBuf,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Rerun {
    /// The start of a job's id, or an archive
    #[arg(value_name = "ID|FILE")]
    pub(crate) job: PathBuf,
    #[command(flatten)]
    pub(crate) settings: Settings,
    /// Run the job's program even if the job is another owner's, or from an archive
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    /// On a fleet: print the new job's id and leave it running
    #[arg(long, env = "MUSTER_DETACH", value_parser = BoolishValueParser::new())]
    pub(crate) detach: bool,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
    #[command(flatten)]
    pub(crate) server: Server,
    #[command(flatten, next_help_heading = "For an archive")]
    pub(crate) here: Here,
}

#[derive(clap::Args)]
pub(crate) struct Diff {
    /// The start of a job's id, or an archive
    #[arg(value_name = "A")]
    pub(crate) before: PathBuf,
    /// Another. Each change is this one's figure minus A's
    #[arg(value_name = "B")]
    pub(crate) after: PathBuf,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Show {
    /// An archive, or the start of a job's id
    #[arg(value_name = "FILE|ID")]
    pub(crate) job: PathBuf,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Receipt {
    /// The job's id, or the start of it
    pub(crate) id: IdStart,
    /// The file to write, whole or not at all; `-` is standard output
    #[arg(short, long, env = "MUSTER_OUTPUT", value_name = "FILE")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Verify {
    /// An archive; `-` reads standard input
    pub(crate) file: PathBuf,
    /// Also compute this many chunks again, picked at random, or all
    #[arg(long, env = "MUSTER_RECOMPUTE", value_name = "N|all", default_value = "0", value_parser = recompute)]
    pub(crate) recompute: Extent,
    /// Let --recompute run the archive's command model, which is a program with all your rights
    #[arg(long, env = "MUSTER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_commands: bool,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Sample(usize),
    All,
}

fn recompute(text: &str) -> Result<Extent, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(Extent::All);
    }
    text.parse().map(Extent::Sample).map_err(|_| "expected a number of chunks, or `all`")
}
