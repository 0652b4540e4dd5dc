//! What a backup takes from the data folder of a `muster up`, and how a restore puts it there.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Context, bail};
use walkdir::WalkDir;

use super::archive::{Archive, SavedFile};
use super::database::Database;
use super::load::load;
use crate::error::BadInput;
use crate::up::find_running;
use crate::up::folder::Folder;
use crate::up::postgres::Postgres;

const POSTGRES: &str = "postgres";
/// `muster up` keeps its tokens under this name while it is not ready, and reads them from it.
const LAST_ENV: &str = "env.last";
const ENV: &str = "env";
/// What a fleet needs beside its database: its tokens, its own node's key, and the certificate that nodes pin.
pub(super) const CARRIED: [&str; 3] = [ENV, "node/identity.json", "tls"];

/// A data folder whose database runs for as long as this lives.
pub(super) struct Opened {
    pub(super) database_url: String,
    pub(super) files: Vec<SavedFile>,
    _started: Option<Started>,
}

/// In this order, so that Postgres has stopped before the folder is unlocked.
struct Started {
    postgres: Postgres,
    _folder: Folder,
}

pub(super) fn open(path: &Path) -> anyhow::Result<Opened> {
    if let Some(up) = find_running(Some(path)) {
        return Ok(Opened { database_url: up.database_url, files: read_files(path)?, _started: None });
    }
    if !path.join(POSTGRES).join("data/PG_VERSION").exists() {
        let advice = "give the --data-dir of a `muster up`, or a --database-url";
        bail!(BadInput(format!("there is no fleet in {}; {advice}", path.display())));
    }
    let folder = Folder::lock(path)?;
    let started = Started { postgres: Postgres::start(&folder.path.join(POSTGRES), &[])?, _folder: folder };
    Ok(Opened { database_url: started.postgres.url(), files: read_files(path)?, _started: Some(started) })
}

/// The new database is built apart, and nothing in the folder is touched until it is whole.
pub(super) async fn restore(archive: &Archive, path: &Path, aside: Option<&str>) -> anyhow::Result<()> {
    let folder = Folder::lock(path).context("cannot restore")?;
    let path = &folder.path;
    let is_taken = [POSTGRES, LAST_ENV].into_iter().chain(CARRIED).any(|part| path.join(part).exists());
    if is_taken && aside.is_none() {
        let advice = "give another --data-dir, or --replace to set that fleet aside";
        bail!("{} holds a fleet already; {advice}", path.display());
    }

    let fresh = tempfile::Builder::new().prefix("restoring-").tempdir_in(path)?;
    let postgres = Postgres::start(&fresh.path().join(POSTGRES), &[])?;
    load(archive, &Database::new(&postgres.url())?, None).await?;
    drop(postgres);

    let aside = aside.filter(|_| is_taken).map(|name| path.join(name));
    if let Some(aside) = &aside {
        set_aside(path, archive, aside).with_context(|| format!("cannot fill {}", aside.display()))?;
        eprintln!("The fleet that was there is now the data folder {}.", aside.display());
    }
    move_in(archive, fresh.path(), path).with_context(|| format!("cannot fill {}", path.display()))?;
    eprintln!("Restored the fleet. Start it with `muster up --data-dir {}`.", path.display());
    Ok(())
}

/// A part that the backup lacks still serves, so it is copied and stays.
fn set_aside(folder: &Path, archive: &Archive, aside: &Path) -> anyhow::Result<()> {
    let is_replaced = |part: &&str| archive.files.iter().any(|file| file.name.starts_with(part));
    let mut moved = Vec::from_iter(CARRIED.into_iter().filter(is_replaced));
    let mut copied = read_files(folder)?;
    copied.retain(|file| !moved.iter().any(|part| file.name.starts_with(part)));
    moved.extend(moved.contains(&ENV).then_some(LAST_ENV));

    Postgres::stop_leftover(&folder.join(POSTGRES))?;
    make_folder(aside)?;
    write_files(&copied, aside)?;
    for part in [POSTGRES].into_iter().chain(moved).filter(|part| folder.join(part).exists()) {
        let target = aside.join(part);
        make_folder(target.parent().unwrap_or(aside))?;
        fs::rename(folder.join(part), target)?;
    }
    Ok(File::open(aside)?.sync_all()?)
}

/// The database goes last, so that a folder that has it has everything.
fn move_in(archive: &Archive, fresh: &Path, folder: &Path) -> anyhow::Result<()> {
    write_files(&archive.files, folder)?;
    fs::rename(fresh.join(POSTGRES), folder.join(POSTGRES))?;
    Ok(File::open(folder)?.sync_all()?)
}

fn make_folder(path: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn read_files(folder: &Path) -> anyhow::Result<Vec<SavedFile>> {
    let env = if folder.join(ENV).exists() { ENV } else { LAST_ENV };
    let parts = CARRIED.map(|part| folder.join(if part == ENV { env } else { part }));
    let mut files = Vec::new();
    for entry in
        parts.iter().filter(|part| part.exists()).flat_map(|part| WalkDir::new(part).follow_links(true))
    {
        let path = entry?.into_path();
        if path.is_file() {
            let contents = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let name = path.strip_prefix(folder)?;
            files.push(SavedFile {
                name: if name == Path::new(LAST_ENV) { ENV.into() } else { name.to_owned() },
                contents,
            });
        }
    }
    Ok(files)
}

fn write_files(files: &[SavedFile], folder: &Path) -> anyhow::Result<()> {
    for SavedFile { name, contents } in files {
        // The addresses in it are another folder's, so it must not pass for this one's.
        let path = folder.join(if name == Path::new(ENV) { Path::new(LAST_ENV) } else { name });
        let parent = path.parent().unwrap_or(folder);
        make_folder(parent)?;
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
        file.write_all(contents)?;
        file.sync_all()?;
        File::open(parent)?.sync_all()?;
    }
    Ok(())
}
