//! Commands that fetch and check receipts.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use muster_protocol::JobId;

use super::{Format, Server, Threads};

#[derive(clap::Subcommand)]
pub(crate) enum ReceiptCommand {
    /// Save a completed job's intent, signed reports and result as one file
    Receipt(Receipt),
    /// Check a receipt, without any server
    Verify(Verify),
}

#[derive(clap::Args)]
pub(crate) struct Receipt {
    /// The job, as `muster jobs` lists it
    pub(crate) id: JobId,
    /// The file to write, whole or not at all; `-` is standard output
    #[arg(short, long, env = "MUSTER_OUTPUT", value_name = "FILE")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Verify {
    /// A receipt; `-` reads standard input
    pub(crate) file: PathBuf,
    /// Also compute this many chunks again, picked at random, or all
    #[arg(long, env = "MUSTER_RECOMPUTE", value_name = "N|all", default_value = "0", value_parser = recompute)]
    pub(crate) recompute: Extent,
    /// Let --recompute run the receipt's command model, which is a program with all your rights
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
