//! Commands for the combat model's data packs.

use std::path::PathBuf;

use clap::Subcommand;

use super::Format;

#[derive(Subcommand)]
pub(crate) enum DataCommand {
    /// Make a pack from a folder of the game's DB2 tables, exported as CSV
    Import(Import),
    /// List the talents in a talent string of patch 10.0 or later
    Talents(Talents),
}

#[derive(clap::Args)]
pub(crate) struct Import {
    /// Holds files such as SpellEffect.csv
    pub(crate) dir: PathBuf,
    /// Where to write the pack
    #[arg(short, long, env = "MUSTER_OUTPUT", value_name = "FILE", default_value = "pack.json")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Talents {
    /// A talent string, or a SimC profile that has one
    #[arg(value_name = "STRING|FILE")]
    pub(crate) source: String,
    /// A pack of the string's own patch
    #[arg(long, env = "MUSTER_PACK", value_name = "FILE", default_value = "pack.json")]
    pub(crate) pack: PathBuf,
    #[command(flatten)]
    pub(crate) format: Format,
}
