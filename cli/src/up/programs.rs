//! Finds the installed Postgres programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

const MAJOR_MIN: u32 = 14;
/// Each holds one folder per version, with a `bin` inside: Debian's, Red Hat's, Homebrew's and Postgres.app's.
const VERSIONED_FOLDERS: [(&str, &str); 6] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
    ("/Applications/Postgres.app/Contents/Versions", ""),
];

pub(crate) struct Installation {
    /// It holds the programs.
    pub(crate) folder: PathBuf,
    pub(crate) major: u32,
}

/// The folder that holds `initdb` and `postgres`, for a new database.
pub(super) fn for_new_database() -> anyhow::Result<PathBuf> {
    let found = installations("initdb").find(|found| found.major >= MAJOR_MIN);
    found.map(|found| found.folder).with_context(|| {
        format!(
            "`muster up` needs Postgres {MAJOR_MIN} or later, and none is installed. Install it with one of:\n  \
             sudo apt-get install postgresql\n  brew install postgresql@17\n  conda install -c conda-forge postgresql"
        )
    })
}

/// Only the `major` version that made the database in `data` can open it.
pub(super) fn for_database(data: &Path, major: u32) -> anyhow::Result<PathBuf> {
    let found = installations("initdb").find(|found| found.major == major);
    found.map(|found| found.folder).with_context(|| {
        format!(
            "the database in {} was made by Postgres {major}, and no other version can open it. {}",
            data.display(),
            how_to_install("initdb", "postgresql", major)
        )
    })
}

/// For a version that may be older or newer than the system's own, and must not take its place.
pub(super) fn how_to_install(program: &str, debian_package: &str, major: u32) -> String {
    let majors = BTreeSet::from_iter(installations(program).map(|found| found.major));
    let found = match Vec::from_iter(majors.iter().map(u32::to_string)).join(" and ") {
        none if none.is_empty() => "no Postgres".to_owned(),
        some => format!("only Postgres {some}"),
    };
    format!(
        "Muster finds {found} here. Install Postgres {major} with one of these, and try again:\n  \
         sudo apt-get install postgresql-common && sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh \
         && sudo apt-get install {debian_package}-{major}\n  \
         brew install postgresql@{major}\n  \
         conda create -p ~/postgres-{major} -c conda-forge postgresql={major} && export PATH=$PATH:~/postgres-{major}/bin"
    )
}

/// Those that have `program`: first the ones on `PATH`, in its order.
pub(crate) fn installations(program: &str) -> impl Iterator<Item = Installation> {
    let path = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let on_path = path.into_iter().filter_map(move |folder| {
        // A link to one program leads to the folder that has the others too.
        Some(folder.join(program).canonicalize().ok()?.parent()?.to_owned())
    });
    let configured = std::iter::once_with(|| output_of(Command::new("pg_config").arg("--bindir"))).flatten();
    let folders = on_path.chain(configured.map(PathBuf::from)).chain(usual_folders());
    folders
        .filter_map(move |folder| Some(Installation { major: major_version(&folder.join(program))?, folder }))
}

/// Newest first.
fn usual_folders() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (parent, prefix) in VERSIONED_FOLDERS {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        let versions = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        folders.extend(versions.map(|entry| entry.path().join("bin")));
    }
    folders.sort_by(|a, b| b.cmp(a));
    folders
}

/// Reads it from a line like `initdb (PostgreSQL) 15.18`.
fn major_version(program: &Path) -> Option<u32> {
    let line = output_of(Command::new(program).arg("--version"))?;
    line.split_whitespace().nth(2)?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
