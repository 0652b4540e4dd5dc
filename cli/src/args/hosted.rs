//! Commands about a sentinel's jobs and nodes.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::value_parser;
use muster_protocol::IdStart;

use super::when::When;
use super::{Format, ResultFormat, Server};

#[derive(clap::Args)]
pub(crate) struct Submit {
    /// A job file: TOML, JSON or a SimC profile; `-` reads standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) overrides: super::Overrides,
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
    /// The job's id, or the start of it
    pub(crate) id: IdStart,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Delete {
    /// The jobs' ids, or the starts of them
    #[arg(required = true, value_name = "ID")]
    pub(crate) ids: Vec<IdStart>,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct JobResult {
    /// The job's id, or the start of it
    pub(crate) id: IdStart,
    #[command(flatten)]
    pub(crate) format: ResultFormat,
    #[command(flatten)]
    pub(crate) server: Server,
}

#[derive(clap::Args)]
pub(crate) struct Revision {
    /// An earlier revision of a job that was extended or recomputed [default: the latest]
    #[arg(long, env = "MUSTER_REVISION", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) revision: Option<u32>,
    #[command(flatten)]
    pub(crate) job: JobResult,
}

#[derive(clap::Args)]
pub(crate) struct Recompute {
    /// Leave it running
    #[arg(long, env = "MUSTER_DETACH", value_parser = BoolishValueParser::new())]
    pub(crate) detach: bool,
    #[command(flatten)]
    pub(crate) job: JobResult,
}

#[derive(clap::Args)]
pub(crate) struct Extend {
    /// How many each variant is to have in all. With a target that is not yet met, this is the ceiling
    #[arg(long, env = "MUSTER_ITERATIONS", value_name = "N", value_parser = whole_number)]
    #[arg(required_unless_present = "target_error")]
    pub(crate) iterations: Option<u64>,
    /// Go on until the objective is this precise: a number, or a percentage like 0.5%
    #[arg(long, env = "MUSTER_TARGET_ERROR", value_name = "ERROR")]
    pub(crate) target_error: Option<String>,
    /// Leave it running
    #[arg(long, env = "MUSTER_DETACH", value_parser = BoolishValueParser::new())]
    pub(crate) detach: bool,
    #[command(flatten)]
    pub(crate) job: JobResult,
}

/// As a job file writes it: `1000000`, `1_000_000` or `1e6`.
fn whole_number(text: &str) -> Result<u64, &'static str> {
    let number =
        text.replace('_', "").parse::<f64>().ok().filter(|number| *number >= 1.0 && number.fract() == 0.0);
    number.map(|number| number as u64).ok_or("expected a whole number, like 1000000 or 1e6")
}

#[derive(clap::Args)]
pub(crate) struct Jobs {
    /// Only jobs with this in their name, in any letter case
    #[arg(long = "name", env = "MUSTER_JOB_NAME", value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) job_name: Option<String>,
    /// Only this user's jobs
    #[arg(long, env = "MUSTER_OWNER", value_name = "NAME")]
    pub(crate) owner: Option<String>,
    /// Only jobs with this status
    #[arg(long, env = "MUSTER_STATUS", value_parser = ["pending", "running", "completed", "failed", "cancelled"], ignore_case = true)]
    pub(crate) status: Option<String>,
    /// Only jobs submitted since then: a day or a time in UTC, like 2030-01-31 or "2030-01-31 14:00", or an age like 7d
    #[arg(long, env = "MUSTER_SINCE", value_name = "WHEN")]
    pub(crate) since: Option<When>,
    /// Only jobs submitted until then. A day counts whole
    #[arg(long, env = "MUSTER_UNTIL", value_name = "WHEN")]
    pub(crate) until: Option<When>,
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
pub(crate) struct OneNode {
    /// The node's name, or the start of its id
    pub(crate) node: String,
    #[command(flatten)]
    pub(crate) server: Server,
}
