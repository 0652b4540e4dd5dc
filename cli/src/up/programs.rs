//! Finds the installed Postgres programs.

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

/// The folder that holds `initdb` and `postgres`. An existing database needs its own `major` version.
pub(super) fn find(major: Option<u32>) -> anyhow::Result<PathBuf> {
    let suits = |folder: &PathBuf| {
        let found = folder.join("initdb").is_file().then(|| major_version(folder)).flatten();
        found.is_some_and(|found| major.map_or(found >= MAJOR_MIN, |major| found == major))
    };
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).filter_map(|folder| {
        // A link to `initdb` leads to the folder that has the server too.
        Some(folder.join("initdb").canonicalize().ok()?.parent()?.to_owned())
    });
    let configured = std::iter::once_with(|| output_of(Command::new("pg_config").arg("--bindir"))).flatten();
    let found = on_path.chain(configured.map(PathBuf::from)).chain(usual_folders()).find(suits);
    found.with_context(|| {
        let (wanted, debian, brew) = match major {
            Some(major) => (format!("this database needs Postgres {major}"), format!("-{major}"), major),
            None => (format!("`muster up` needs Postgres {MAJOR_MIN} or later"), String::new(), 17),
        };
        format!(
            "{wanted}, and none is installed. Install it with one of:\n  sudo apt-get install postgresql{debian}\n  \
             brew install postgresql@{brew}\n  conda install -c conda-forge postgresql={brew}"
        )
    })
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

/// Reads it from a line like `postgres (PostgreSQL) 15.18`.
fn major_version(folder: &Path) -> Option<u32> {
    let line = output_of(Command::new(folder.join("postgres")).arg("--version"))?;
    line.split_whitespace().nth(2)?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
