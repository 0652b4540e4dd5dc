//! Archives, and the commands that take a job from one or from a fleet.

mod diff;
mod fetch;
mod findings;
mod get;
mod open;
mod recompute;
mod rerun;
mod save;
mod show;
mod verify;
mod whole_file;

pub(crate) use self::diff::diff_json;
pub(crate) use self::open::{Archive, is_archive};
pub(crate) use self::rerun::load;
pub(crate) use self::save::Saving;
use crate::args::ArchiveCommand;

pub(crate) async fn execute(command: ArchiveCommand) -> anyhow::Result<()> {
    match command {
        ArchiveCommand::Get(args) => get::get(args).await,
        ArchiveCommand::Rerun(args) => rerun::rerun(args).await,
        ArchiveCommand::Diff(args) => diff::diff(args).await,
        ArchiveCommand::Receipt(args) => fetch::fetch(args).await,
        ArchiveCommand::Show(args) => show::show(args).await,
        ArchiveCommand::Verify(args) => verify::verify(&args),
    }
}
