//! Commands that save a fleet and bring it back.

use std::cmp::Ordering;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};

#[derive(Args)]
pub(crate) struct Backup {
    /// The file to write, which must not exist yet
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) fleet: Fleet,
}

#[derive(Args)]
pub(crate) struct Restore {
    /// What `muster backup` wrote, or `pg_dump --format=custom`
    pub(crate) file: PathBuf,
    /// Set aside the fleet that is there; nothing is deleted
    #[arg(long, env = "MUSTER_REPLACE", value_parser = BoolishValueParser::new())]
    pub(crate) replace: bool,
    #[command(flatten)]
    pub(crate) fleet: Fleet,
}

/// Where a fleet is kept.
pub(crate) enum Fleet {
    Unnamed,
    Folder(PathBuf),
    Database(String),
}

#[derive(Args)]
struct FleetFlags {
    /// The data folder of a `muster up` [default: for a backup, the one started last; else as for `muster up`]
    #[arg(long, env = "MUSTER_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The database of a `muster sentinel`
    #[arg(long, env = "MUSTER_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

/// By hand, since clap's conflicts cannot let one flag overrule the other's variable.
impl FromArgMatches for Fleet {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = FleetFlags::from_arg_matches(matches)?;
        let precedence = matches.value_source("data_dir").cmp(&matches.value_source("database_url"));
        match (precedence, flags.data_dir, flags.database_url) {
            (Ordering::Greater, Some(folder), _) => Ok(Self::Folder(folder)),
            (Ordering::Less, _, Some(url)) => Ok(Self::Database(url)),
            (_, None, None) => Ok(Self::Unnamed),
            _ => {
                let message =
                    "both a data folder and a database are named; give either --data-dir or --database-url";
                Err(clap::Error::raw(ErrorKind::ArgumentConflict, message))
            }
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|fleet| *self = fleet)
    }
}

impl Args for Fleet {
    fn augment_args(command: Command) -> Command {
        FleetFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        FleetFlags::augment_args_for_update(command)
    }
}
